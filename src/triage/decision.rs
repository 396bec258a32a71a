use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Alert, Outcome, Queue};
use crate::community::EvidenceClass;
use crate::llm::Baseline;
use crate::store::case::{Case, Entry, Note};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Escalated,
    Dismissed,
}

/// The analyst's word on one row, under that row's key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub verdict: Verdict,
    /// Unix seconds.
    pub at: i64,
    /// The evidence that the analyst had.
    pub outcome: Outcome,
    pub class: Option<EvidenceClass>,
}

impl Entry for Decision {
    const KIND: &'static str = "decision";
}

impl Decision {
    pub fn new(verdict: Verdict, queue: &Queue, alert: &Alert) -> Self {
        let class = queue.result(alert).and_then(|result| result.exposure.class);
        let outcome = queue.outcome(alert);
        Self { verdict, at: jiff::Timestamp::now().as_second(), outcome, class }
    }

    /// A dismissal lapses when a later screening finds more than the analyst saw.
    pub fn has_lapsed(&self, queue: &Queue, alert: &Alert) -> bool {
        self.verdict == Verdict::Dismissed
            && queue.result(alert).is_some_and(|now| now.is_graver_than(self.class))
    }

    /// By each row's key. With `None`, the row is open again.
    pub fn save(case: &Case, decisions: &[(String, Option<Self>)]) -> Result<()> {
        case.put_all(
            decisions.iter().filter_map(|(key, decision)| Some((key, decision.as_ref()?))),
        )?;
        let reopened = decisions.iter().filter(|(_, decision)| decision.is_none());
        case.remove_all::<Self>(reopened.map(|(key, _)| key))
    }
}

/// What models last made of an address, under it as key. It changes no outcome and no rank.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opinion {
    /// Where they agree and differ, or why none answered.
    pub models: String,
    pub classifier: Option<Baseline>,
}

impl Entry for Opinion {
    const KIND: &'static str = "opinion";
}

impl fmt::Display for Opinion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.classifier {
            Some(baseline) => write!(f, "{}; {baseline}", self.models),
            None => write!(f, "{}; no {}, for want of references", self.models, Baseline::NAME),
        }
    }
}

/// What the analyst has added to a case's queues.
#[derive(Debug, Clone, Default)]
pub struct Work {
    /// By the row's key.
    pub decisions: BTreeMap<String, Decision>,
    /// By the row's subject.
    pub notes: BTreeMap<String, String>,
    /// By address.
    pub opinions: BTreeMap<String, Opinion>,
}

impl Work {
    pub fn read(case: &Case) -> Result<Self> {
        Ok(Self {
            decisions: case.all()?.into_iter().map(|saved| (saved.key, saved.value)).collect(),
            opinions: case.all()?.into_iter().map(|saved| (saved.key, saved.value)).collect(),
            notes: case
                .all::<Note>()?
                .into_iter()
                .map(|note| (note.key, note.value.text))
                .collect(),
        })
    }

    /// `None` while the row is open.
    pub fn decision(&self, queue: &Queue, alert: &Alert) -> Option<&Decision> {
        self.decisions.get(&alert.key).filter(|decision| !decision.has_lapsed(queue, alert))
    }

    /// Whether the row was dismissed, and is open again on new evidence.
    pub fn is_reopened(&self, queue: &Queue, alert: &Alert) -> bool {
        self.decisions.get(&alert.key).is_some_and(|decision| decision.has_lapsed(queue, alert))
    }
}
