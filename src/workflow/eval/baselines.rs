//! The classic classifiers, on the references and queries that the models get.

use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use super::Selection;
use crate::chain::Gap;
use crate::classify::{Learner, Ranked, Trainer};
use crate::eval::{Figures, Prediction, SIMULATED, Scores};
use crate::label::Class;
use crate::llm::references::Material;
use crate::llm::{Guess, Task};
use crate::progress::Progress;
use crate::subgraph::{Sample, Sampler};
use crate::text::counted;
use crate::workflow::Context;

/// What the learners are trained and tested on.
#[derive(Default)]
struct Exercise {
    setup: String,
    simulated: bool,
    gaps: Vec<Gap>,
    training: Vec<(Class, Vec<f64>)>,
    test: Vec<(Class, Vec<f64>)>,
    /// Empty if there are only figures.
    training_graphs: Vec<(Class, Sample)>,
    test_graphs: Vec<Sample>,
}

/// `selection.data` can also be a table of labelled figures. With no `learners`, all are trained.
pub fn baselines(
    context: &Context,
    selection: &Selection,
    learners: &[Learner],
    progress: &Progress,
) -> Result<Scores> {
    let mut exercise = match Path::new(&selection.data) {
        path if path.is_file() => of_table(context, path, selection)?,
        _ => of_set(context, selection, progress)?,
    };
    let chosen = |learner: &Learner| learners.is_empty() || learners.contains(learner);
    let mut learners = Learner::ALL.into_iter().filter(chosen).collect_vec();
    if exercise.training_graphs.is_empty() && learners.len() > 1 {
        let left_out = learners.pop_if(|last| *last == Learner::Gnn);
        exercise
            .gaps
            .extend(left_out.map(|_| Gap::missing("the GNN is left out: it needs graphs")));
    }
    let (settings, rng_seed) = (&context.config.classifiers, context.config.rng_seed);
    let trainer = Trainer { settings, rng_seed, progress };
    progress.stage("Training", learners.len() as u64);
    let run = |&learner: &Learner| {
        let predictions = exercise.predictions(&trainer, learner)?;
        progress.advance(1);
        Ok((learner.to_string(), predictions))
    };
    let runs = learners.par_iter().map(run).collect::<Result<Vec<_>>>()?;
    let plumbing_only = exercise.simulated.then_some(SIMULATED);
    let mut scores = Scores::of_predictions(exercise.setup, &runs, plumbing_only, rng_seed);
    scores.gaps = exercise.gaps;
    Ok(scores)
}

impl Exercise {
    fn predictions(&self, trainer: &Trainer, learner: Learner) -> Result<Vec<Prediction>> {
        let (truths, queries): (Vec<Class>, Vec<_>) = self.test.iter().cloned().unzip();
        let rankings = match learner == Learner::Gnn && !self.training_graphs.is_empty() {
            true => trainer.rank_graphs(&self.training_graphs, &self.test_graphs),
            false => trainer.rank_rows(learner, &self.training, &queries),
        };
        let prediction = |(truth, ranking): (Class, Vec<Ranked>)| Prediction {
            truth,
            ranking: ranking.iter().map(|ranked| Guess::Class(ranked.class)).collect(),
        };
        Ok(truths.into_iter().zip(rankings?).map(prediction).collect())
    }
}

fn of_set(context: &Context, selection: &Selection, progress: &Progress) -> Result<Exercise> {
    let drawn = selection.draw(context, Task::Classify, progress)?;
    let (examples, queries) = (&drawn.split.examples, &drawn.split.queries);
    let sample = |material: &Material| match material {
        Material::Graph(graph) => {
            Some(Sampler::new(graph.clone(), context.config.rng_seed).sample(drawn.nodes?, &[]))
        }
        Material::Features(_) => None,
    };
    let lacks_reference = |class: &Class| examples.iter().all(|example| example.class != *class);
    let untaught =
        queries.iter().map(|item| item.class).filter(lacks_reference).sorted().dedup().join(", ");
    let untaught =
        (!untaught.is_empty()).then(|| Gap::missing(format!("no reference for {untaught}")));
    Ok(Exercise {
        setup: format!("classifiers {}", drawn.setup),
        simulated: drawn.simulated,
        gaps: drawn.split.gaps.iter().cloned().chain(untaught).collect(),
        training: examples.iter().map(|one| (one.class, one.material.point())).collect(),
        test: queries.iter().map(|item| (item.class, item.material.point())).collect(),
        training_graphs: examples
            .iter()
            .filter_map(|one| Some((one.class, sample(&one.material)?)))
            .collect(),
        test_graphs: queries.iter().filter_map(|item| sample(&item.material)).collect(),
    })
}

fn of_table(context: &Context, path: &Path, selection: &Selection) -> Result<Exercise> {
    ensure!(
        selection.references.is_none(),
        "a table holds its own references: leave --references out"
    );
    let Figures { columns, mut training, mut test, gaps } =
        Figures::read(path, context.config.rng_seed)?;
    let mut met = [0; Class::ALL.len()];
    training.retain(|(class, _)| {
        met[*class as usize] += 1;
        selection.per_class.is_none_or(|most| met[*class as usize] <= most)
    });
    test.truncate(selection.limit.unwrap_or(usize::MAX));
    ensure!(!test.is_empty(), "{}: no row is left to test on", path.display());
    let (name, rows) =
        (path.file_name().unwrap_or_default().display(), counted(training.len(), "training row"));
    let figures = match columns.len() {
        ..=10 => columns.join(", "),
        count => counted(count, "column"),
    };
    let setup = format!("classifiers on {name}: {rows} of {figures}");
    Ok(Exercise { setup, gaps, training, test, ..Exercise::default() })
}
