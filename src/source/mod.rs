//! Files and services that supply transactions.

pub mod backend;
mod contain;
pub mod edge_list;
pub mod files;
pub mod graph_file;
mod grow;
pub mod labels;
mod load;
mod opened;
mod originals;
mod remote;
mod shortfalls;
mod span;
pub mod table;
pub mod warehouse;

pub use backend::Shortfall;
pub use grow::Reach;
pub use load::Load;
pub use opened::{Server, Source};
pub use originals::Originals;
pub use remote::Remote;
pub use span::{Span, seconds_of};

/// What a load does with the replies of earlier runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum CacheUse {
    #[default]
    Normal,
    Offline,
    Refresh,
}
