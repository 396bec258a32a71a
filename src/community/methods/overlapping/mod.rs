//! Methods whose communities may share nodes, and need not cover the graph.

mod bigclam;
mod cliques;
mod demon;

pub use bigclam::bigclam;
pub use cliques::{clique_counts, percolate};
pub use demon::demon;

use crate::progress::Cancelled;

type Sets = Result<Vec<Vec<u32>>, Cancelled>;
