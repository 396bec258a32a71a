//! The detection methods.

mod modularity;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Rng;

use super::{Communities, Graph, Method, Options};
use crate::progress::{Cancelled, Progress};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum DetectError {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// The same graph and options give the same communities, on any number of threads.
pub fn detect(
    graph: &Graph,
    options: &Options,
    progress: &Progress,
) -> Result<Communities, DetectError> {
    let rng = &mut Rng::seed_from_u64(options.rng_seed);
    progress.stage(format!("Finding communities ({})", options.method), 0);
    Ok(match options.method {
        Method::Louvain => Communities::from_labels(&modularity::louvain(graph, rng, progress)?),
    })
}
