//! Level 2: are the traits that a model names true, and worth naming?

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::share::Share;
use crate::llm::{Reading, Verdict};

/// A person's judgement of one trait.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Grade {
    High,
    AverageFlawed,
    AverageIrrelevant,
    Low,
}

impl Grade {
    pub const ALL: [Self; 4] =
        [Self::High, Self::AverageFlawed, Self::AverageIrrelevant, Self::Low];

    pub fn meaning(self) -> &'static str {
        match self {
            Self::High => "true and telling",
            Self::AverageFlawed => "telling but imprecise",
            Self::AverageIrrelevant => "true but idle",
            Self::Low => "false",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct Score {
    pub grades: BTreeMap<Grade, usize>,
    /// Of the graded traits, those that are high or only flawed.
    pub meaningful: Share,
    /// Recorded grades come without their replies.
    pub checks: Option<Checks>,
}

/// What code can tell without a person.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct Checks {
    pub well_formed: Share,
    /// Of all traits, those that cite nothing wrong.
    pub faultless_traits: Share,
    pub confirmed: usize,
    pub wrong: usize,
    pub unverifiable: usize,
}

impl Score {
    pub fn of(grades: &[Grade], checks: Option<Checks>) -> Self {
        let count = |grade| (grade, grades.iter().filter(|&&given| given == grade).count());
        Self {
            grades: Grade::ALL.map(count).into(),
            meaningful: grades.iter().map(|&grade| grade <= Grade::AverageFlawed).collect(),
            checks,
        }
    }
}

impl Checks {
    /// From each reply's traits.
    pub fn of(replies: &[&[Reading]]) -> Self {
        let traits = replies.iter().copied().flatten().collect_vec();
        let [confirmed, wrong, unverifiable] =
            Verdict::ALL.map(|verdict| traits.iter().map(|one| one.count(verdict)).sum());
        Self {
            well_formed: replies.iter().map(|traits| !traits.is_empty()).collect(),
            faultless_traits: traits.iter().map(|one| one.count(Verdict::Wrong) == 0).collect(),
            confirmed,
            wrong,
            unverifiable,
        }
    }
}
