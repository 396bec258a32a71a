//! Level 3: how often is the class right?

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use serde::Serialize;

use super::share::{Share, ratio};
use crate::label::Class;
use crate::llm::Guess;

const CLASSES: usize = Class::ALL.len();
const RESAMPLES: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Prediction {
    pub truth: Class,
    /// Best first. An empty one is wrong.
    pub ranking: Vec<Guess>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct Score {
    pub n: usize,
    pub top1_correct: usize,
    pub top3_correct: usize,
    pub accuracy: f64,
    pub top3: f64,
    pub macro_precision: f64,
    pub macro_recall: f64,
    pub macro_f1: f64,
    /// What always naming the commonest class would score, and the three commonest.
    pub majority_class_accuracy: f64,
    pub top3_majority: f64,
    pub intervals: Intervals,
    /// Of the classes that were asked about. The macro scores are their means.
    pub per_class: BTreeMap<Class, OfClass>,
    /// For each of them, how often the first choice was each of the eight, and then none.
    pub confusion: BTreeMap<Class, [usize; CLASSES + 1]>,
}

/// At 95%: Wilson's for the first two, and by bootstrap for the others.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(super) struct Intervals {
    pub accuracy: [f64; 2],
    pub top3: [f64; 2],
    pub macro_precision: [f64; 2],
    pub macro_recall: [f64; 2],
    pub macro_f1: [f64; 2],
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(super) struct OfClass {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub support: usize,
}

/// By true class, then by first choice.
struct Confusion([[usize; CLASSES + 1]; CLASSES]);

impl Prediction {
    fn is_within(&self, places: usize) -> bool {
        self.ranking.iter().take(places).contains(&Guess::Class(self.truth))
    }

    /// Its row and column in the confusion matrix.
    fn cell(&self) -> (usize, usize) {
        match self.ranking.first() {
            Some(Guess::Class(class)) => (self.truth as usize, *class as usize),
            _ => (self.truth as usize, CLASSES),
        }
    }
}

impl Score {
    pub fn of(predictions: &[Prediction], rng_seed: u64) -> Self {
        let n = predictions.len();
        let [top1, top3]: [Share; 2] =
            [1, 3].map(|places| predictions.iter().map(|one| one.is_within(places)).collect());
        let cells = predictions.iter().map(Prediction::cell).sorted().collect_vec();
        let confusion = Confusion::of(&cells);
        let per_class: BTreeMap<_, _> = confusion.classes().collect();
        let supports = per_class.values().map(|class| class.support).sorted().rev();
        let commonest = |classes| ratio(supports.clone().take(classes).sum(), n);
        let [macro_precision, macro_recall, macro_f1] = confusion.means();
        let [precision, recall, f1] = bootstrap(&cells, rng_seed);
        Self {
            n,
            top1_correct: top1.correct,
            top3_correct: top3.correct,
            accuracy: ratio(top1.correct, n),
            top3: ratio(top3.correct, n),
            macro_precision,
            macro_recall,
            macro_f1,
            majority_class_accuracy: commonest(1),
            top3_majority: commonest(3),
            intervals: Intervals {
                accuracy: top1.interval,
                top3: top3.interval,
                macro_precision: precision,
                macro_recall: recall,
                macro_f1: f1,
            },
            confusion: per_class
                .keys()
                .map(|&class| (class, confusion.0[class as usize]))
                .collect(),
            per_class,
        }
    }

    /// The five main scores, each with its name and interval.
    pub fn main(&self) -> [(&'static str, f64, [f64; 2]); 5] {
        let within = &self.intervals;
        [
            ("accuracy", self.accuracy, within.accuracy),
            ("top 3", self.top3, within.top3),
            ("precision", self.macro_precision, within.macro_precision),
            ("recall", self.macro_recall, within.macro_recall),
            ("F1", self.macro_f1, within.macro_f1),
        ]
    }
}

impl OfClass {
    pub const NAMES: [&str; 3] = ["precision", "recall", "F1"];

    pub fn scores(&self) -> [f64; 3] {
        [self.precision, self.recall, self.f1]
    }
}

impl Confusion {
    fn of<'a>(cells: impl IntoIterator<Item = &'a (usize, usize)>) -> Self {
        let mut counts = [[0; CLASSES + 1]; CLASSES];
        cells.into_iter().for_each(|&(truth, named)| counts[truth][named] += 1);
        Self(counts)
    }

    fn classes(&self) -> impl Iterator<Item = (Class, OfClass)> {
        Class::ALL.into_iter().zip(&self.0).filter_map(|(class, row)| {
            let (right, support) = (row[class as usize], row.iter().sum());
            let named = self.0.iter().map(|row| row[class as usize]).sum();
            let (precision, recall) = (ratio(right, named), ratio(right, support));
            let f1 = ratio(2 * right, named + support);
            (support > 0).then_some((class, OfClass { precision, recall, f1, support }))
        })
    }

    fn means(&self) -> [f64; 3] {
        let classes = self.classes().map(|(_, class)| class.scores()).collect_vec();
        let sum = |at: usize| classes.iter().map(|scores| scores[at]).sum::<f64>();
        [0, 1, 2].map(|at| sum(at) / classes.len().max(1) as f64)
    }
}

fn bootstrap(cells: &[(usize, usize)], rng_seed: u64) -> [[f64; 2]; 3] {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(rng_seed);
    let resample = |_| Confusion::of(cells.iter().filter_map(|_| cells.choose(&mut rng))).means();
    let means = (0..RESAMPLES).map(resample).collect_vec();
    [0, 1, 2].map(|at| {
        let sorted = means.iter().map(|means| means[at]).sorted_by(f64::total_cmp).collect_vec();
        [sorted[RESAMPLES / 40], sorted[RESAMPLES - 1 - RESAMPLES / 40]]
    })
}
