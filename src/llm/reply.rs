use std::fmt;

use serde::{Deserialize, Serialize};

use super::Count;
use crate::text::grouped;

/// What came of asking one model. Its text is foreign.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub model: String,
    pub host: String,
    pub status: Status,
    pub text: String,
    /// Why it is not complete.
    pub problem: Option<String>,
    /// What else a reader should know, such as a setting that the server would not take.
    pub notes: Vec<String>,
    pub seconds: f64,
    /// The prompt, as counted before it was sent.
    pub counted: Count,
    /// As the server counted.
    pub usage: Option<Usage>,
    /// In US dollars, if the model has prices. Without `usage` it is an estimate.
    pub cost: Option<f64>,
}

/// Only a complete reply votes or is scored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Complete,
    /// There is text, and a problem with it.
    Incomplete,
    Failed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub input_tokens: usize,
    pub output_tokens: usize,
}

impl Reply {
    /// Time, the server's counts and cost, on one line.
    pub fn accounts(&self) -> String {
        let mut parts = vec![format!("{:.1} s", self.seconds)];
        parts.extend(self.usage.map(|usage| usage.to_string()));
        let about = if self.usage.is_some() { "" } else { "about " };
        parts.extend(self.cost.map(|cost| format!("{about}{}", dollars(cost))));
        parts.join(" · ")
    }

    /// An estimate of the prompt beside the server's count, once there is one.
    pub fn counts(&self) -> Option<String> {
        let usage = self.usage.filter(|_| self.counted.estimate)?;
        Some(format!("prompt: {}; {} by the server", self.counted, grouped(usage.input_tokens)))
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in, {} out", grouped(self.input_tokens), grouped(self.output_tokens))
    }
}

/// To the cent, and finer for small amounts.
pub fn dollars(amount: f64) -> String {
    let decimals = match amount {
        0.0 | 0.1.. => 2,
        0.01.. => 3,
        _ => 4,
    };
    format!("${amount:.decimals$}")
}
