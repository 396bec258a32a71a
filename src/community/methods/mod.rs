//! The detection methods.

mod embedding;
mod estimate;
mod local;
mod moves;
mod overlapping;
#[cfg(test)]
mod tests;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Rng;

use super::{Communities, Graph, Method, Options};
use crate::progress::{Cancelled, Progress};
pub use estimate::Estimate;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum DetectError {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error("{0} finds the community around one node, and needs a seed in the graph")]
    NoSeed(Method),
    #[error("{0}, which is more than communities.parameters.max_megabytes allows")]
    TooLarge(Box<Estimate>),
    #[error("the numerical solver failed: {0}")]
    Numerical(String),
}

/// The same graph and options give the same communities, on any number of threads.
pub fn detect(
    graph: &Graph,
    options: &Options,
    progress: &Progress,
) -> Result<Communities, DetectError> {
    let Options { method, parameters, .. } = *options;
    progress.stage(format!("Finding communities ({method})"), 0);
    let estimate = Estimate::of(graph, options);
    if !estimate.fits_memory() {
        return Err(DetectError::TooLarge(estimate.into()));
    }
    let rng = &mut rng_for(options, 0);
    let seed = options.seed.filter(|seed| graph.nodes().contains(seed));
    let seed = seed.ok_or(DetectError::NoSeed(method));
    let epsilon = parameters.local_epsilon.get();
    let labelled = |labels: Vec<u32>| Communities::from_labels(&labels);
    let sets = |sets| Communities::from_sets(method.kind(), graph.node_count(), sets);
    Ok(match method {
        Method::Louvain => labelled(moves::louvain(graph, rng, progress)?),
        Method::Leiden => labelled(moves::leiden(graph, rng, progress)?),
        Method::LabelPropagation => labelled(moves::label_propagation(graph, rng, progress)?),
        Method::Spectral => labelled(embedding::spectral(graph, options, progress)?),
        Method::Node2vec => labelled(embedding::node2vec(graph, options, progress)?),
        Method::Cpm => {
            sets(overlapping::percolate(graph, parameters.cpm_clique_size.get(), progress)?)
        }
        Method::Demon => sets(overlapping::demon(graph, options, progress)?),
        Method::Bigclam => {
            sets(overlapping::bigclam(graph, parameters.bigclam_max_rounds.get(), rng, progress)?)
        }
        Method::Ppr => {
            let (seed, alpha) = (seed?, parameters.ppr_alpha.get());
            let scores = local::pagerank(graph, seed, alpha, epsilon, progress)?;
            sets(vec![local::sweep(graph, seed, &scores)])
        }
        Method::HeatKernel => {
            let (seed, time) = (seed?, parameters.heat_kernel_time.get());
            let scores = local::heat_kernel(graph, seed, time, epsilon, progress)?;
            sets(vec![local::sweep(graph, seed, &scores)])
        }
    })
}

/// The draws for the piece of work that belongs to one node, whichever thread does it.
fn rng_for(options: &Options, node: u32) -> Rng {
    Rng::seed_from_u64(options.rng_seed ^ u64::from(node).rotate_left(32))
}
