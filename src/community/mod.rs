//! Communities of the user graph: detection, quality and evidence.

mod analysis;
mod communities;
mod comparison;
mod evidence;
mod graph;
mod lists;
mod methods;
mod options;
mod picture;
mod quality;
mod roster;
mod stability;
mod user_graph;

pub use analysis::{Analysis, Illegal, Listing, Membership, listed_among};
pub use communities::Communities;
pub use comparison::{Detection, Score, random_seeds};
pub use evidence::{Evidence, EvidenceClass, Route, Step, StepKind};
pub use graph::Graph;
pub use methods::{DetectError, Estimate, detect};
pub use options::{Count, Kind, Method, Options, Parameters, Positive};
pub use picture::{Picture, Spot};
pub use quality::{Cohesion, Quality};
pub use roster::Roster;
pub use stability::{Stability, Stays, Successors};
pub use user_graph::UserGraph;
