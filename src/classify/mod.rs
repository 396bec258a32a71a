//! Classic classifiers. Each learns from labelled examples and ranks the classes for each query.

mod gnn;
mod networks;
mod scale;
#[cfg(test)]
mod tests;
mod training;
mod trees;

use std::num::{NonZeroU8, NonZeroUsize};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::label::Class;
use crate::progress::Progress;
use crate::subgraph::Sample;
use scale::Scale;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Learner {
    /// A decision tree
    Tree,
    /// A random forest
    Forest,
    /// Gradient boosting
    Boosting,
    /// A support vector machine
    Svm,
    /// A multilayer perceptron
    Mlp,
    /// A graph neural network
    Gnn,
}

impl Learner {
    pub const ALL: [Self; 6] =
        [Self::Tree, Self::Forest, Self::Boosting, Self::Svm, Self::Mlp, Self::Gnn];
}

/// The `[classifiers]` table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub ask_per_class: NonZeroUsize,
    forest_trees: NonZeroUsize,
    boosting_rounds: NonZeroUsize,
    training_steps: NonZeroUsize,
    hidden_units: NonZeroU8,
}

/// A class, and how well it suits a query. For a forest that is its share of the trees' votes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Ranked {
    pub class: Class,
    pub score: f64,
}

/// What all learners share. The same examples, in the same order, give the same rankings.
#[derive(Debug, Clone, Copy)]
pub struct Trainer<'a> {
    pub settings: &'a Settings,
    pub rng_seed: u64,
    pub progress: &'a Progress,
}

type Rows = Vec<Vec<f64>>;

/// The examples' classes, numbered from the commonest, which so wins a tie.
struct Targets {
    classes: Vec<Class>,
    of_example: Vec<u32>,
}

impl Trainer<'_> {
    /// For each query, the examples' classes, best first. Figures may be in any unit.
    pub fn rank_rows(
        &self,
        learner: Learner,
        examples: &[(Class, Vec<f64>)],
        queries: &[Vec<f64>],
    ) -> Result<Vec<Vec<Ranked>>> {
        let targets = Targets::new(examples)?;
        let known = examples.iter().map(|(_, row)| row);
        let width = examples[0].1.len();
        let is_sound = |row: &Vec<f64>| row.len() == width && row.iter().all(|x| x.is_finite());
        ensure!(!queries.is_empty(), "there is nothing to classify");
        ensure!(width > 0 && known.clone().chain(queries).all(is_sound), "a row lacks a figure");
        let scale = Scale::of(known.clone()).varying();
        let (rows, queries) = (&scale.apply(known), &scale.apply(queries));
        let scores = match learner {
            Learner::Tree => trees::tree(rows, &targets, queries),
            Learner::Forest => trees::forest(self, rows, &targets, queries),
            Learner::Boosting => trees::boosting(self, rows, &targets, queries),
            Learner::Svm => networks::svm(self, rows, &targets, queries),
            Learner::Mlp => networks::mlp(self, rows, &targets, queries),
            Learner::Gnn => bail!("a GNN needs graphs, and these are rows of figures"),
        };
        Ok(targets.rank(scores?))
    }

    /// As [`rank_rows`](Self::rank_rows), by the GNN.
    pub fn rank_graphs(
        &self,
        examples: &[(Class, Sample)],
        queries: &[Sample],
    ) -> Result<Vec<Vec<Ranked>>> {
        let targets = Targets::new(examples)?;
        let graphs = examples.iter().map(|(_, sample)| sample).collect_vec();
        Ok(targets.rank(gnn::scores(self, &graphs, &targets, queries)?))
    }
}

impl Targets {
    fn new<T>(examples: &[(Class, T)]) -> Result<Self> {
        let counts = examples.iter().counts_by(|(class, _)| *class);
        ensure!(counts.len() > 1, "a classifier needs references of two classes or more");
        let commonest_first = |class: &Class| (std::cmp::Reverse(counts[class]), *class);
        let classes = counts.keys().copied().sorted_by_key(commonest_first).collect_vec();
        let number = |(class, _): &(Class, T)| classes.iter().take_while(|c| *c != class).count();
        let of_example = examples.iter().map(|example| number(example) as u32).collect();
        Ok(Self { classes, of_example })
    }

    fn rank(&self, scores: Rows) -> Vec<Vec<Ranked>> {
        let rank = |scores: Vec<f64>| {
            let ranked = self.classes.iter().zip(scores);
            let ranked = ranked.map(|(&class, score)| Ranked { class, score });
            ranked.sorted_by(|a, b| b.score.total_cmp(&a.score)).collect()
        };
        scores.into_iter().map(rank).collect()
    }
}
