use serde::Deserialize;

use crate::label::Rules;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LabelSettings {
    pub stale_after_days: u32,
    pub downloads: Vec<Download>,
    pub rules: Rules,
}

/// A list that `labels update` fetches.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Download {
    pub name: String,
    pub url: String,
    /// For a list of bare addresses.
    pub category: Option<String>,
}
