//! The scores of all runs of one level.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::{Marking, Prediction, Records, Trial, level1, level2, level3, recorded, skipped};
use crate::chain::Gap;
use crate::source::table::{self, Document};
use crate::text::{counted, grouped};

/// More would make no table, and most likely a column was mistaken for the runs' names.
const MAX_RUNS: usize = 500;

#[derive(Debug, Clone, Serialize)]
pub struct Scores {
    level: u8,
    /// What was measured, in a phrase.
    pub setup: String,
    pub(super) runs: Runs,
    pub gaps: Vec<Gap>,
}

/// By name.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub(super) enum Runs {
    Level1(BTreeMap<String, Run<level1::Score>>),
    Level2(BTreeMap<String, Run<level2::Score>>),
    Level3(BTreeMap<String, Run<level3::Score>>),
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Run<S> {
    /// Why its score is no measure of accuracy.
    pub plumbing_only: Option<String>,
    /// In US dollars, if the model has prices.
    pub cost: Option<f64>,
    #[serde(flatten)]
    pub score: S,
}

impl<S> Run<S> {
    pub fn new(score: S) -> Self {
        Self { plumbing_only: None, cost: None, score }
    }
}

impl Runs {
    fn level(&self) -> u8 {
        match self {
            Self::Level1(_) => 1,
            Self::Level2(_) => 2,
            Self::Level3(_) => 3,
        }
    }

    /// Each one without its score.
    pub fn outlines(&self) -> Vec<(&str, Run<()>)> {
        fn outline<'a, S>((name, run): (&'a String, &Run<S>)) -> (&'a str, Run<()>) {
            (name, Run { plumbing_only: run.plumbing_only.clone(), cost: run.cost, score: () })
        }
        match self {
            Self::Level1(runs) => runs.iter().map(outline).collect(),
            Self::Level2(runs) => runs.iter().map(outline).collect(),
            Self::Level3(runs) => runs.iter().map(outline).collect(),
        }
    }
}

impl Scores {
    /// A file of `eval run`, or one of recorded replies or grades.
    pub fn read(path: &Path, rng_seed: u64) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().display().to_string();
        let read = || Self::parse(name, &Document::decode(table::read(path)?)?, rng_seed);
        read().with_context(|| path.display().to_string())
    }

    pub(super) fn parse(name: String, document: &Document, rng_seed: u64) -> Result<Self> {
        if let Document::Text(text) = document
            && Records::are_in(text.as_bytes())
        {
            return Self::of_records(&Records::parse(text.as_bytes()), rng_seed);
        }
        let (runs, problems) = recorded::read(document, rng_seed)?;
        match runs.outlines().len() {
            0 => bail!("nothing can be scored: {}", problems.first().map_or("no rows", |p| p)),
            count => ensure!(count <= MAX_RUNS, "it names more than {MAX_RUNS} runs"),
        }
        let (level, gaps) = (runs.level(), skipped(&problems));
        Ok(Self { level, setup: format!("level {level}, as recorded in {name}"), runs, gaps })
    }

    /// Of classifiers, by name.
    pub fn of_predictions(
        setup: String,
        runs: &[(String, Vec<Prediction>)],
        plumbing_only: Option<&str>,
        rng_seed: u64,
    ) -> Self {
        let run = |(name, predictions): &(String, Vec<Prediction>)| {
            let run = Run::new(level3::Score::of(predictions, rng_seed));
            (name.clone(), Run { plumbing_only: plumbing_only.map(Into::into), ..run })
        };
        Self { level: 3, setup, runs: Runs::Level3(runs.iter().map(run).collect()), gaps: vec![] }
    }

    fn of_records(records: &Records, rng_seed: u64) -> Result<Self> {
        let first = records.answered().chain(records.trials.values()).next();
        let first = first.context("it holds no reply")?;
        let is_foreign = |trial: &&Trial| trial.setup != first.setup;
        if let Some(other) = records.answered().find(is_foreign) {
            bail!("it mixes two runs: {}; and {}", first.setup, other.setup);
        }
        let one_format = records.trials.keys().map(|key| &key.format).all_equal();
        let name = |trial: &&Trial| run_name(&trial.key.model, &trial.key.format, one_format);
        let trials: BTreeMap<_, _> =
            records.trials.values().into_group_map_by(name).into_iter().collect();
        let runs = match first.marking {
            Marking::Level1 { .. } => Runs::Level1(runs(&trials, quizzes)),
            Marking::Level2 { .. } => Runs::Level2(runs(&trials, |all| overviews(all, records))),
            Marking::Level3 { .. } => Runs::Level3(runs(&trials, |all| classes(all, rng_seed))),
        };
        let mut gaps = skipped(&records.problems);
        let widest = records.answered().max_by_key(|trial| trial.planned);
        gaps.extend(widest.into_iter().flat_map(|trial| trial.gaps.clone()));
        gaps.extend(trials.iter().flat_map(|(name, trials)| shortfalls(name, trials)));
        Ok(Self { level: runs.level(), setup: first.setup.clone(), runs, gaps })
    }
}

pub(super) fn run_name(model: &str, format: &str, one_format: bool) -> String {
    if one_format { model.into() } else { format!("{model} {format}") }
}

/// A model that never answered has no score.
fn runs<S>(
    trials: &BTreeMap<String, Vec<&Trial>>,
    score: impl Fn(&[&Trial]) -> S,
) -> BTreeMap<String, Run<S>> {
    let run = |(name, trials): (&String, &Vec<&Trial>)| {
        let answered = trials.iter().copied().filter(|trial| trial.is_answered()).collect_vec();
        let plumbing_only = answered.iter().find_map(|trial| trial.plumbing_only.clone());
        let cost = trials.iter().filter_map(|trial| trial.reply.cost).sum1();
        (!answered.is_empty())
            .then(|| (name.clone(), Run { plumbing_only, cost, score: score(&answered) }))
    };
    trials.iter().filter_map(run).collect()
}

fn quizzes(trials: &[&Trial]) -> level1::Score {
    let sheet = |trial: &&Trial| match &trial.marking {
        Marking::Level1 { marks } => level1::sheet(marks),
        _ => None,
    };
    level1::Score::of(&trials.iter().map(sheet).collect_vec())
}

fn overviews(trials: &[&Trial], records: &Records) -> level2::Score {
    let grades = trials.iter().flat_map(|trial| {
        (0..trial.traits().len()).filter_map(|at| records.grades.get(&(trial.key.clone(), at)))
    });
    let checks = level2::Checks::of(&trials.iter().map(|trial| trial.traits()).collect_vec());
    level2::Score::of(&grades.copied().collect_vec(), Some(checks))
}

fn classes(trials: &[&Trial], rng_seed: u64) -> level3::Score {
    let prediction = |trial: &&Trial| match &trial.marking {
        Marking::Level3 { truth, ranking } => {
            Some(Prediction { truth: *truth, ranking: ranking.clone() })
        }
        _ => None,
    };
    level3::Score::of(&trials.iter().filter_map(prediction).collect_vec(), rng_seed)
}

/// The questions that have no answer, and each reply that is of no use.
fn shortfalls(run: &str, trials: &[&Trial]) -> Vec<Gap> {
    let (answered, failed): (Vec<&Trial>, Vec<_>) =
        trials.iter().partition(|one| one.is_answered());
    let planned = trials.iter().map(|trial| trial.planned).max().unwrap_or(0);
    let unanswered = (answered.len() < planned).then(|| {
        let (answered, planned) = (grouped(answered.len()), counted(planned, "question"));
        let gap = Gap::failure(format!(
            "{run} has answered {answered} of {planned}; the same run goes on from there"
        ));
        let cause = failed.first().and_then(|trial| trial.reply.problem.as_ref());
        cause.into_iter().fold(gap, Gap::about)
    });
    let malformed = answered.iter().filter(|trial| !trial.marking.is_well_formed()).map(|trial| {
        let cause =
            trial.reply.problem.as_deref().unwrap_or("it is not the JSON that was asked for");
        Gap::missing(format!("{run} gave no usable reply"))
            .about(format!("{}: {cause}", trial.key.item))
    });
    unanswered.into_iter().chain(malformed).collect()
}
