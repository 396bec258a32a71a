//! Level 2's grades, which a person gives.

use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::eval::{Grade, Graded, Journal, Key, Marking, Record};
use crate::llm::Reading;
use crate::workflow::Context;

pub struct Grading {
    journal: Journal,
    /// Those of one graph are together, in an order that does not give their models away.
    pub traits: Vec<Trait>,
}

pub struct Trait {
    key: Key,
    place: usize,
    pub reading: Reading,
    /// What the model was shown, in LLM4TG.
    pub graph: String,
    pub grade: Option<Grade>,
}

impl Trait {
    pub fn item(&self) -> &str {
        &self.key.item
    }
}

impl Grading {
    /// With the traits that have no grade yet, or with `all`.
    pub fn open(context: &Context, file: &Path, all: bool) -> Result<Self> {
        ensure!(file.exists(), "{}: there is no such file", file.display());
        let (journal, records) = Journal::open(file)?;
        let mut traits = Vec::new();
        for trial in records.answered() {
            let Marking::Level2 { traits: readings, graph } = &trial.marking else { continue };
            traits.extend(readings.iter().cloned().enumerate().map(|(place, reading)| {
                let grade = records.grades.get(&(trial.key.clone(), place)).copied();
                Trait { key: trial.key.clone(), place, reading, graph: graph.clone(), grade }
            }));
        }
        ensure!(!traits.is_empty(), "{}: it holds no level 2 reply to grade", file.display());
        traits.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(context.config.rng_seed));
        let wanted = traits.into_iter().filter(|one| all || one.grade.is_none());
        Ok(Self { journal, traits: wanted.sorted_by(|a, b| a.item().cmp(b.item())).collect() })
    }

    /// It is on the disk when this returns.
    pub fn give(&mut self, at: usize, grade: Grade) -> Result<()> {
        let one = &mut self.traits[at];
        self.journal.append(&Record::Grade(Graded {
            key: one.key.clone(),
            place: one.place,
            grade,
        }))?;
        one.grade = Some(grade);
        Ok(())
    }
}
