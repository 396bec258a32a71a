//! A decision tree, a random forest and gradient boosting, on smartcore's trees.

use anyhow::Result;
use itertools::{Itertools, izip};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use smartcore::ensemble::random_forest_classifier::{
    RandomForestClassifier, RandomForestClassifierParameters,
};
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::tree::decision_tree_classifier::{
    DecisionTreeClassifier, DecisionTreeClassifierParameters,
};
use smartcore::tree::decision_tree_regressor::{
    DecisionTreeRegressor, DecisionTreeRegressorParameters,
};

use super::{Rows, Targets, Trainer};

/// A few references get a leaf each. Thousands share leaves, or a tree learns their noise.
const MOST_LEAVES: usize = 200;
const BOOSTING_DEPTH: u16 = 4;
const BOOSTING_RATE: f64 = 0.2;
/// Keeps a Newton step small where a class is thought nearly impossible.
const LEAST_CURVATURE: f64 = 0.02;

fn leaf_size(rows: &Rows) -> usize {
    rows.len().div_ceil(MOST_LEAVES)
}

pub(super) fn tree(rows: &Rows, targets: &Targets, queries: &Rows) -> Result<Rows> {
    let parameters =
        DecisionTreeClassifierParameters::default().with_min_samples_leaf(leaf_size(rows));
    let known = DenseMatrix::from_2d_vec(rows)?;
    let tree = DecisionTreeClassifier::fit(&known, &targets.of_example, parameters)?;
    Ok(shares(&[tree.predict(&DenseMatrix::from_2d_vec(queries)?)?], targets))
}

/// smartcore's forest tells only the winner, so each tree is a forest of its own.
pub(super) fn forest(
    trainer: &Trainer,
    rows: &Rows,
    targets: &Targets,
    queries: &Rows,
) -> Result<Rows> {
    let (known, asked) = (DenseMatrix::from_2d_vec(rows)?, DenseMatrix::from_2d_vec(queries)?);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(trainer.rng_seed);
    let seeds = (0..trainer.settings.forest_trees.get()).map(|_| rng.random()).collect_vec();
    let classes = targets.classes.len() as u32;
    let vote = |(number, seed): (usize, u64)| -> Result<Vec<u32>> {
        trainer.progress.check()?;
        let parameters = RandomForestClassifierParameters::default()
            .with_n_trees(1)
            .with_min_samples_leaf(leaf_size(rows))
            .with_seed(seed);
        // A tied leaf names its lowest class, so the numbering turns from tree to tree.
        let turn = number as u32 % classes;
        let turned = targets.of_example.iter().map(|class| (class + turn) % classes).collect_vec();
        let votes = RandomForestClassifier::fit(&known, &turned, parameters)?.predict(&asked)?;
        Ok(votes.iter().map(|class| (class + classes - turn) % classes).collect())
    };
    Ok(shares(&seeds.into_par_iter().enumerate().map(vote).collect::<Result<Vec<_>>>()?, targets))
}

/// From each tree's class for each query.
fn shares(votes: &[Vec<u32>], targets: &Targets) -> Rows {
    let share = |query: usize, class: usize| {
        let count = votes.iter().filter(|votes| votes[query] as usize == class).count();
        count as f64 / votes.len() as f64
    };
    let classes = 0..targets.classes.len();
    (0..votes[0].len()).map(|query| classes.clone().map(|c| share(query, c)).collect()).collect()
}

/// Each round takes a Newton step on the softmax loss, with a regression tree for each class.
pub(super) fn boosting(
    trainer: &Trainer,
    rows: &Rows,
    targets: &Targets,
    queries: &Rows,
) -> Result<Rows> {
    let known = DenseMatrix::from_2d_vec(rows)?;
    let all = DenseMatrix::from_2d_vec(&[&rows[..], &queries[..]].concat())?;
    let mut scores = vec![vec![0.0; targets.classes.len()]; rows.len() + queries.len()];
    for _ in 0..trainer.settings.boosting_rounds.get() {
        trainer.progress.check()?;
        let chances = scores[..rows.len()].iter().map(|scores| softmax(scores)).collect_vec();
        let step = |class: usize| -> Result<Vec<f64>> {
            let newton = |(chances, &truth): (&Vec<f64>, &u32)| {
                let curvature = (chances[class] * (1.0 - chances[class])).max(LEAST_CURVATURE);
                ((f64::from(truth as usize == class) - chances[class]) / curvature, curvature)
            };
            let (steps, weights): (Vec<f64>, Vec<f64>) =
                izip!(&chances, &targets.of_example).map(newton).unzip();
            let parameters = DecisionTreeRegressorParameters {
                max_depth: Some(BOOSTING_DEPTH),
                min_samples_leaf: leaf_size(rows),
                seed: Some(trainer.rng_seed),
                ..Default::default()
            };
            let tree =
                DecisionTreeRegressor::fit_with_weights(&known, &steps, &weights, parameters);
            Ok(tree?.predict(&all)?)
        };
        let steps = (0..targets.classes.len()).into_par_iter().map(step);
        for (class, steps) in steps.collect::<Result<Vec<_>>>()?.into_iter().enumerate() {
            izip!(&mut scores, steps).for_each(|(row, step)| row[class] += BOOSTING_RATE * step);
        }
    }
    Ok(scores.split_off(rows.len()))
}

fn softmax(scores: &[f64]) -> Vec<f64> {
    let highest = scores.iter().copied().fold(f64::MIN, f64::max);
    let powers = scores.iter().map(|score| (score - highest).exp());
    let total: f64 = powers.clone().sum();
    powers.map(|power| power / total).collect()
}
