//! The paper's comparison of methods on one graph.

use std::time::Instant;

use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use serde::Serialize;

use super::{Communities, DetectError, Graph, Kind, Method, Options, Quality, detect};
use crate::progress::Progress;

/// One run of a method, timed and measured.
#[derive(Debug)]
pub struct Detection {
    pub communities: Communities,
    pub quality: Quality,
    /// Of the method alone, without the measures.
    pub seconds: f64,
}

impl Detection {
    pub fn run(graph: &Graph, options: &Options, progress: &Progress) -> Result<Self, DetectError> {
        let start = Instant::now();
        let communities = detect(graph, options, progress)?;
        let seconds = start.elapsed().as_secs_f64();
        Ok(Self { quality: Quality::of(graph, &communities), communities, seconds })
    }
}

/// A method's figures. A local method's are over all the seeds.
#[derive(Debug, Clone, Serialize)]
pub struct Score {
    pub method: Method,
    pub kind: Kind,
    /// For a local method, the mean for one seed.
    pub detect_seconds: f64,
    pub communities: usize,
    /// The nodes in any community. A method can score well by leaving most of them out.
    pub covered_nodes: usize,
    pub modularity: Option<f64>,
    pub mean_conductance: Option<f64>,
}

impl Score {
    /// Runs a local method once for each of `seeds`, and any other once.
    pub fn of(
        graph: &Graph,
        options: &Options,
        seeds: &[u32],
        progress: &Progress,
    ) -> Result<Self, DetectError> {
        let (method, kind) = (options.method, options.method.kind());
        let seeds = if kind == Kind::Local {
            seeds.iter().copied().map(Some).collect()
        } else {
            vec![None]
        };
        let (mut seconds, mut modularity, mut conductances) = (0.0, None, Vec::new());
        let mut covered = vec![false; graph.node_count()];
        for &seed in &seeds {
            let run = Detection::run(graph, &Options { seed, ..*options }, progress)?;
            seconds += run.seconds / seeds.len() as f64;
            modularity = run.quality.modularity;
            conductances.extend(run.quality.cohesion.iter().map(|one| one.conductance));
            run.communities.iter().flatten().for_each(|&node| covered[node as usize] = true);
        }
        let communities = conductances.len();
        Ok(Self {
            method,
            kind,
            detect_seconds: seconds,
            communities,
            covered_nodes: covered.into_iter().filter(|&covered| covered).count(),
            modularity,
            mean_conductance: (communities > 0)
                .then(|| conductances.iter().sum::<f64>() / communities as f64),
        })
    }
}

/// Up to `count` different nodes that have an edge.
pub fn random_seeds(graph: &Graph, count: usize, rng_seed: u64) -> Vec<u32> {
    let linked = graph.nodes().filter(|&node| graph.degree(node) > 0).collect_vec();
    linked.sample(&mut Xoshiro256PlusPlus::seed_from_u64(rng_seed), count).copied().collect()
}
