//! CETraS: nodes are removed with weight 1/importance, and the survivors' paths are restored.

use std::sync::Arc;

use itertools::Itertools;
use petgraph::graph::NodeIndex;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{NodeId, Sample, Subgraph};
use crate::text::{counted, grouped};

/// One draw that orders all nodes, so that a larger sample contains every smaller one.
#[derive(Debug, Clone)]
pub struct Sampler {
    subgraph: Arc<Subgraph>,
    /// Positions, the last to be removed first.
    order: Vec<usize>,
    /// Each node's next step on a shortest path to the seed.
    parents: Vec<Option<usize>>,
    /// The listed part of `order`.
    listed: Vec<usize>,
}

/// Even the smallest sample costs more than the budget.
#[derive(Debug, Clone, thiserror::Error)]
#[error(
    "the smallest sample ({}: the seed, with any pins) takes {}, over the budget of {}",
    counted(smallest.node_count(), "node"),
    counted(*tokens, "token"),
    grouped(*budget)
)]
pub struct OverBudget {
    pub smallest: Sample,
    pub tokens: usize,
    pub budget: usize,
}

impl Sampler {
    pub fn new(subgraph: impl Into<Arc<Subgraph>>, rng_seed: u64) -> Self {
        let subgraph = subgraph.into();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(rng_seed);
        // Exponential clocks of rate 1/importance ring in the order of a weighted draw.
        let mut clock = |importance: f64| -(-rng.random::<f64>()).ln_1p() * importance;
        let lifetimes = subgraph.nodes().map(|node| clock(node.importance())).collect_vec();
        let by_lifetime = |a: &usize, b: &usize| lifetimes[*b].total_cmp(&lifetimes[*a]);
        let order = (0..lifetimes.len()).sorted_by(by_lifetime).collect();

        // Of several shortest paths, that through the longest-lived nodes adds the fewest.
        let graph = subgraph.graph();
        let parent = |at: NodeIndex| {
            let neighbours = graph.neighbors_undirected(at);
            let nearer = neighbours.filter(|&other| graph[other].layer < graph[at].layer);
            nearer.map(NodeIndex::index).min_by(by_lifetime)
        };
        let parents = graph.node_indices().map(parent).collect();
        Self { subgraph, order, parents, listed: Vec::new() }
    }

    /// Listed addresses come before other nodes, up to half of any target.
    pub fn favouring(mut self, is_listed: impl Fn(&str) -> bool) -> Self {
        let address = |at: usize| self.subgraph.graph()[NodeIndex::new(at)].address();
        let listed = self.order.iter().copied().filter(|&at| address(at).is_some_and(&is_listed));
        self.listed = listed.collect();
        self
    }

    pub fn subgraph(&self) -> &Arc<Subgraph> {
        &self.subgraph
    }

    /// `target` survivors, the seed and the pins among them, and their paths to the seed.
    pub fn sample(&self, target: usize, pins: &[NodeId]) -> Sample {
        let mut survives = vec![false; self.order.len()];
        survives[0] = true;
        for at in pins.iter().filter_map(|&pin| self.subgraph.position(pin)) {
            survives[at.index()] = true;
        }
        let fixed = survives.iter().filter(|&&survives| survives).count();
        let target = target.clamp(1, self.order.len());
        // What fills each place does not depend on the target, which keeps the samples nested.
        let (mut listed, mut others, mut favoured) = (self.listed.iter(), self.order.iter(), 0);
        for place in fixed + 1..=target {
            let due = favoured < place / 2;
            let favourite = if due { listed.find(|&&at| !survives[at]) } else { None };
            favoured += usize::from(favourite.is_some());
            if let Some(&at) = favourite.or_else(|| others.find(|&&at| !survives[at])) {
                survives[at] = true;
            }
        }

        // A parent comes before its children, so one pass from the end restores whole paths.
        let mut kept = survives;
        for (at, parent) in self.parents.iter().enumerate().rev() {
            if let Some(parent) = *parent {
                kept[parent] |= kept[at];
            }
        }
        let listed_left_out = self.listed.iter().filter(|&&at| !kept[at]).count();
        Sample { subgraph: self.subgraph.clone(), kept, target: Some(target), listed_left_out }
    }

    /// The largest sample whose `cost` in tokens is at most `budget`.
    pub fn fit(
        &self,
        budget: usize,
        pins: &[NodeId],
        mut cost: impl FnMut(&Sample) -> usize,
    ) -> Result<Sample, OverBudget> {
        let mut best = self.sample(1, pins);
        let tokens = cost(&best);
        if tokens > budget {
            return Err(OverBudget { smallest: best, tokens, budget });
        }
        // Doubling, then halving, never writes out a sample much larger than the answer.
        let (mut fits, mut fails) = (1, self.order.len() + 1);
        while fits + 1 < fails {
            let target = match fails > self.order.len() {
                true => (fits * 2).min(self.order.len()),
                false => fits.midpoint(fails),
            };
            let sample = self.sample(target, pins);
            match cost(&sample) <= budget {
                true => (fits, best) = (target, sample),
                false => fails = target,
            }
        }
        Ok(best)
    }
}
