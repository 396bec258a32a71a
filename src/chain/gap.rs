use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::text::grouped;

const SUBJECTS_NAMED: usize = 5;

/// Something that a result lacks. Gaps travel with it to every screen, prompt and export.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gap {
    pub kind: GapKind,
    /// Goes into prompts, so it never holds an address, txid, path or host.
    pub summary: String,
    /// The address, txid, file, host or error concerned. Never goes into a prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
}

/// The gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GapKind {
    /// A source or model failed part-way, and commands exit with status 3.
    Failure,
    /// The source does not hold it.
    Missing,
    /// A cap, a budget or the user stopped the work.
    Limit,
}

impl Gap {
    pub fn failure(summary: impl Into<String>) -> Self {
        Self::new(GapKind::Failure, summary.into())
    }

    pub fn missing(summary: impl Into<String>) -> Self {
        Self::new(GapKind::Missing, summary.into())
    }

    pub fn limit(summary: impl Into<String>) -> Self {
        Self::new(GapKind::Limit, summary.into())
    }

    fn new(kind: GapKind, summary: String) -> Self {
        Self { kind, summary, subject: None }
    }

    pub fn about(self, subject: impl ToString) -> Self {
        Self { subject: Some(subject.to_string()), ..self }
    }

    /// Names the first few of many subjects, and counts the rest.
    pub fn about_some(self, subjects: impl IntoIterator<Item: fmt::Display>) -> Self {
        let mut subjects = subjects.into_iter();
        let mut named = subjects.by_ref().take(SUBJECTS_NAMED).join(", ");
        if let rest @ 1.. = subjects.count() {
            named += &format!(" and {} more", grouped(rest));
        }
        self.about(named)
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subject {
            Some(subject) => write!(f, "{} ({subject})", self.summary),
            None => f.write_str(&self.summary),
        }
    }
}
