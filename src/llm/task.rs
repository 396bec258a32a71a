use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Guess;

/// What a model is asked to do.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Task {
    /// Rank the paper's eight classes, or "unknown"
    Classify,
    /// Name the two most telling traits
    Overview,
    /// Read figures off the graph, to test the model
    Metrics,
    #[value(skip)]
    Question,
}

pub(super) fn classify_schema() -> Value {
    let guess = json!({"type": "string", "enum": Guess::all().collect::<Vec<_>>()});
    object([("result", list(guess, 1, 3)), ("reason", of_type("string"))])
}

pub(super) fn overview_schema() -> Value {
    let one = object([("feature", of_type("string")), ("reason", of_type("string"))]);
    object([("result", list(one, 2, 2))])
}

/// All fields required and no others allowed, as OpenAI's strict mode demands.
pub(super) fn object(fields: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Value {
    let fields: Map<_, _> = fields.into_iter().map(|(name, field)| (name.into(), field)).collect();
    let names: Vec<&String> = fields.keys().collect();
    json!({"type": "object", "properties": fields, "required": names, "additionalProperties": false})
}

pub(super) fn of_type(name: &str) -> Value {
    json!({"type": name})
}

fn list(item: Value, least: usize, most: usize) -> Value {
    json!({"type": "array", "items": item, "minItems": least, "maxItems": most})
}
