//! The results that a case keeps, so that its report needs no source.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::store::case::{Case, Entry};
use crate::trace::{Direction, End, Exposure, Move, Question, Start, Trace, Variant, Verdict};

/// Under the key of its trace. It is saved at once, while the answer can take seconds.
impl Entry for Question {
    const KIND: &'static str = "trace question";
}

/// The last trace from a start in one direction. Its evidence is under the same key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KeptTrace {
    /// Unix seconds.
    pub traced_at: i64,
    /// The height of the chain then, if a server gave it.
    pub current_height: Option<u32>,
    /// A budget or a failure ended its load.
    pub cut_short: bool,
    pub variants: Vec<Variant<Vec<End>>>,
    /// The trace itself can be large, so it is stored beside the evidence.
    pub trace_sha256: String,
}

impl Entry for KeptTrace {
    const KIND: &'static str = "trace";
}

impl KeptTrace {
    pub fn key(start: &Start, direction: Direction) -> String {
        format!("trace {start} {direction}")
    }

    pub fn trace(&self, case: &Case) -> Result<Trace> {
        let damaged = "a stored trace is damaged";
        let trace: Trace =
            serde_json::from_slice(&case.bytes(&self.trace_sha256)?).context(damaged)?;
        ensure!(trace.is_sound(), damaged);
        Ok(trace)
    }
}

/// What a trace found changed since the one before.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Movement {
    /// The key of its trace.
    pub trace: String,
    /// Unix seconds.
    pub since: i64,
    pub moves: Vec<Move>,
}

impl Entry for Movement {
    const KIND: &'static str = "movement";
}

/// Its evidence is under the same key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KeptExposure {
    #[serde(flatten)]
    pub exposure: Exposure,
    pub variants: Vec<Variant<Verdict>>,
}

impl Entry for KeptExposure {
    const KIND: &'static str = "exposure";
}

impl KeptExposure {
    pub fn key(address: &str) -> String {
        format!("exposure {address}")
    }
}
