use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::classify::Ranked;
use crate::label::Class;
use crate::text::counted;

/// What a random forest makes of the query, with no model. It casts no vote.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    /// Up to three classes, each with its share of the trees.
    pub ranking: Vec<Ranked>,
    /// How many it learnt from.
    pub references: usize,
    /// How many classes those cover. It can choose no other.
    pub classes: usize,
}

impl Baseline {
    pub const NAME: &str = "random forest";

    pub fn new(
        ranking: impl IntoIterator<Item = Ranked>,
        references: usize,
        classes: usize,
    ) -> Self {
        let voted_for = ranking.into_iter().filter(|ranked| ranked.score > 0.0);
        Self { ranking: voted_for.take(3).collect(), references, classes }
    }

    /// `pool 46%` for each class.
    pub fn votes(&self) -> impl Iterator<Item = String> {
        self.ranking.iter().map(|ranked| format!("{} {:.0}%", ranked.class, 100.0 * ranked.score))
    }

    pub fn basis(&self) -> String {
        self.training() + &self.caveat()
    }

    /// Its votes and their basis, on one line.
    pub fn in_full(&self) -> String {
        format!("{self} ({})", self.training())
    }

    fn training(&self) -> String {
        format!("shares of its trees, trained on {}", counted(self.references, "reference"))
    }

    fn caveat(&self) -> String {
        match (self.classes, Class::ALL.len()) {
            (known, all) if known < all => format!("; it knows only {known} of the {all} classes"),
            _ => String::new(),
        }
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}{}", Self::NAME, self.votes().join(", "), self.caveat())
    }
}
