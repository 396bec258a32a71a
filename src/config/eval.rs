use std::num::NonZeroUsize;

use serde::Deserialize;

use crate::text::keyword;

/// The `[eval]` table.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Evaluating {
    pub parallel_requests: NonZeroUsize,
    tiny_models: Vec<String>,
    pub level1: Extent,
    pub level2: Extent,
    pub level3: Extent,
    pub feature_questions: NonZeroUsize,
    pub level2_per_class: usize,
}

/// How much a level asks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Extent {
    pub questions: NonZeroUsize,
    pub nodes: NonZeroUsize,
}

impl Evaluating {
    /// By the name that its server knows it by.
    pub fn is_tiny(&self, model: &str) -> bool {
        self.tiny_models.iter().any(|tiny| keyword(model).contains(&keyword(tiny)))
    }
}
