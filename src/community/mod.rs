//! Communities of the user graph: detection, quality and evidence.

mod communities;
mod graph;
mod lists;
mod methods;
mod options;
mod quality;

pub use communities::Communities;
pub use graph::Graph;
pub use methods::{DetectError, detect};
pub use options::{Count, Kind, Method, Options, Parameters, Positive};
pub use quality::{Cohesion, Quality};
