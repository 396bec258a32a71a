//! Whether a member's place in its community is more than the luck of one run.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;

use itertools::Itertools;

use super::{Analysis, Communities, DetectError, Graph, Options, detect};
use crate::progress::Progress;

/// However small the graph, a wallet with fewer neighbours is no hub.
const HUB_MIN_DEGREE: u32 = 10;

/// The same method, run again.
#[derive(Debug)]
pub struct Stability {
    reseeded: Vec<Communities>,
    without_hubs: Communities,
    is_hub: Vec<bool>,
}

/// Where one community went in each of those runs.
#[derive(Debug)]
pub struct Successors {
    reseeded: Vec<BTreeSet<u32>>,
    without_hubs: BTreeSet<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stays {
    pub under_seeds: usize,
    pub seeds: usize,
    /// `None` for a hub itself.
    pub without_hubs: Option<bool>,
}

impl fmt::Display for Stays {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hubs = match self.without_hubs {
            Some(true) => "stays without hubs",
            Some(false) => "leaves without hubs",
            None => "itself a hub",
        };
        write!(f, "stays under {}/{} seeds; {hubs}", self.under_seeds, self.seeds)
    }
}

impl Stability {
    /// Runs under `seeds` other random seeds, and once without the services and the best-connected
    /// `hub_share` of the wallets. Listed wallets and a local method's seed are never removed.
    pub fn test(
        analysis: &Analysis,
        seeds: usize,
        hub_share: f64,
        progress: &Progress,
    ) -> Result<Self, DetectError> {
        let (graph, options) = (&analysis.users.graph, analysis.options);
        let reseeded = (1..=seeds as u64).map(|offset| {
            let rng_seed = options.rng_seed.wrapping_add(offset);
            detect(graph, &Options { rng_seed, ..options }, progress)
        });
        let reseeded = reseeded.try_collect()?;
        let is_hub = hubs(analysis, hub_share);
        let edges = graph.edges().filter(|&(a, b)| !is_hub[a as usize] && !is_hub[b as usize]);
        let without_hubs =
            detect(&Graph::from_edges(graph.node_count(), edges), &options, progress)?;
        Ok(Self { reseeded, without_hubs, is_hub })
    }

    /// An illegal community goes where its listed wallets go, another where most of its members do.
    pub fn successors(&self, analysis: &Analysis, number: u32) -> Successors {
        let within = |run: &Communities| match analysis.illegal(number) {
            Some(illegal) => {
                let nodes = illegal.listed.iter().map(|&at| analysis.users.wallets.of(at).0);
                nodes.flat_map(|node| run.of(node)).copied().collect()
            }
            None => {
                let members = analysis.communities.members(number).iter();
                let counts = members.flat_map(|&node| run.of(node)).counts().into_iter();
                let most = counts.max_by_key(|&(community, count)| (count, Reverse(community)));
                most.map(|(&community, _)| community).into_iter().collect()
            }
        };
        let reseeded = self.reseeded.iter().map(within).collect();
        Successors { reseeded, without_hubs: within(&self.without_hubs) }
    }

    pub fn of(&self, successors: &Successors, node: u32) -> Stays {
        let stays = |(run, successors): &(&Communities, &BTreeSet<u32>)| {
            run.of(node).iter().any(|community| successors.contains(community))
        };
        Stays {
            under_seeds: self.reseeded.iter().zip(&successors.reseeded).filter(stays).count(),
            seeds: self.reseeded.len(),
            without_hubs: (!self.is_hub[node as usize])
                .then(|| stays(&(&self.without_hubs, &successors.without_hubs))),
        }
    }
}

fn hubs(analysis: &Analysis, share: f64) -> Vec<bool> {
    let Analysis { users, evidence, options, .. } = analysis;
    let degrees = users.graph.nodes().map(|node| users.graph.degree(node));
    let count = (share * users.graph.node_count() as f64).ceil() as usize;
    let least = degrees.k_largest(count).last().unwrap_or(0).max(HUB_MIN_DEGREE);
    let is_hub = |node| users.graph.degree(node) >= least || evidence.service(node).is_some();
    let mut hubs = users.graph.nodes().map(is_hub).collect_vec();
    for node in evidence.listed().iter().map(|&at| users.wallets.of(at).0).chain(options.seed) {
        hubs[node as usize] = false;
    }
    hubs
}
