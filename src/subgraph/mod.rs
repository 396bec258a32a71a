//! The hop layers around a seed, and their CETraS samples.

mod cetras;
mod extract;
mod graph;
mod links;
mod missing;
mod node;
mod sample;
pub mod sketch;
#[cfg(test)]
mod tests;

pub use cetras::{OverBudget, Sampler};
pub use extract::{Extraction, Reach, extract};
pub use graph::{Edge, Layer, Subgraph};
pub use missing::ledger_gaps;
pub use node::{Detail, Kind, Node, NodeId};
pub use sample::Sample;
