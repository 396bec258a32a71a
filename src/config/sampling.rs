use std::num::NonZeroUsize;

use serde::Deserialize;

use crate::format::{Encoding, Format};

/// The `[sampling]` table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sampling {
    /// The CETraS target with which the workbench opens a graph.
    pub nodes: NonZeroUsize,
    pub format: Format,
    pub encoding: Encoding,
}
