//! The structural features. They are taken on a tree, where one pass finds all shortest paths.

use itertools::Itertools;

use super::REACH;
use super::summary::Summary;
use crate::subgraph::{Kind, Subgraph};

const DAMPING: f64 = 0.85;
const RANK_TOLERANCE: f64 = 1e-10;

#[derive(Debug, Clone, Copy)]
pub(super) struct Structure {
    pub degrees: Degrees,
    pub address_degrees: Degrees,
    pub correlation: f64,
    pub betweenness: f64,
    pub mean_distance: f64,
    pub longest_distance: f64,
    pub closeness: f64,
    pub page_rank: f64,
    pub density: f64,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Degrees {
    pub inward: Summary,
    pub outward: Summary,
    pub total: Summary,
}

/// A node other than the seed, and the edges between it and the node that found it.
#[derive(Debug, Clone, Copy)]
struct Branch {
    node: usize,
    parent: usize,
    down: bool,
    up: bool,
}

impl Structure {
    pub fn of(subgraph: &Subgraph) -> Self {
        let branches = branches(subgraph);
        let size = branches.last().map_or(1, |branch| branch.node + 1);
        let edges = branches.iter().flat_map(|&Branch { node, parent, down, up }| {
            down.then_some((parent, node)).into_iter().chain(up.then_some((node, parent)))
        });
        let edges = edges.collect_vec();
        let mut degrees = vec![(0.0, 0.0); size];
        for &(from, to) in &edges {
            degrees[to].0 += 1.0;
            degrees[from].1 += 1.0;
        }
        let of_addresses =
            degrees.iter().zip(subgraph.nodes()).filter(|(_, node)| node.kind() == Kind::Address);
        let (n, Routes { all, from_seed, through_seed }) = (size as f64, routes(&branches, size));
        Self {
            degrees: Degrees::of(degrees.iter()),
            address_degrees: Degrees::of(of_addresses.map(|(degrees, _)| degrees)),
            correlation: correlation(&edges, |node| degrees[node].0 + degrees[node].1),
            betweenness: through_seed / ((n - 1.0) * (n - 2.0)),
            mean_distance: all.length / all.count,
            longest_distance: all.longest,
            closeness: (from_seed.count - 1.0) / from_seed.length,
            page_rank: seed_rank(&edges, &degrees),
            density: edges.len() as f64 / (n * (n - 1.0)),
        }
    }
}

impl Degrees {
    fn of<'a>(degrees: impl Iterator<Item = &'a (f64, f64)> + Clone) -> Self {
        let summary = |pick: fn(&(f64, f64)) -> f64| {
            Summary::new(&degrees.clone().map(pick).collect_vec(), 1.0)
        };
        Self { inward: summary(|d| d.0), outward: summary(|d| d.1), total: summary(|d| d.0 + d.1) }
    }
}

/// The breadth-first tree, as far as [`REACH`]. A parent comes before its children.
fn branches(subgraph: &Subgraph) -> Vec<Branch> {
    let graph = subgraph.graph();
    let within = graph.node_indices().skip(1).take(REACH.max_nodes);
    let branches = within.take_while(|&at| graph[at].layer <= REACH.hops).filter_map(|at| {
        let parent = graph.neighbors_undirected(at).min().filter(|&parent| parent < at)?;
        // Only the child's edges are read, since a hub has thousands.
        let linked = |way| graph.neighbors_directed(at, way).contains(&parent);
        let (down, up) = (linked(petgraph::Incoming), linked(petgraph::Outgoing));
        Some(Branch { node: at.index(), parent: parent.index(), down, up })
    });
    branches.collect()
}

/// Some directed paths, summed up.
#[derive(Debug, Clone, Copy, Default)]
struct Paths {
    count: f64,
    length: f64,
    longest: f64,
}

impl Paths {
    /// The path from a node to itself.
    const STAY: Self = Self { count: 1.0, length: 0.0, longest: 0.0 };
    const STEP: Self = Self { count: 1.0, length: 1.0, longest: 1.0 };

    /// Each of these, followed by each of the others.
    fn then(self, other: Self) -> Self {
        let count = self.count * other.count;
        let length = self.length * other.count + other.length * self.count;
        Self {
            count,
            length,
            longest: if count > 0.0 { self.longest + other.longest } else { 0.0 },
        }
    }

    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.length += other.length;
        self.longest = self.longest.max(other.longest);
    }
}

#[derive(Default)]
struct Routes {
    /// Between all ordered pairs of different nodes.
    all: Paths,
    /// With the one that stays.
    from_seed: Paths,
    through_seed: f64,
}

/// Joins each subtree to its parent, from the leaves up, and counts the paths over the joint.
fn routes(branches: &[Branch], size: usize) -> Routes {
    let (mut leaving, mut arriving) = (vec![Paths::STAY; size], vec![Paths::STAY; size]);
    let mut routes = Routes::default();
    for &Branch { node, parent, down, up } in branches.iter().rev() {
        let step = |open: bool| if open { Paths::STEP } else { Paths::default() };
        let (descending, climbing) =
            (step(down).then(leaving[node]), arriving[node].then(step(up)));
        routes.all.add(arriving[parent].then(descending));
        routes.all.add(climbing.then(leaving[parent]));
        if parent == 0 {
            routes.through_seed += (arriving[0].count - 1.0) * descending.count;
            routes.through_seed += climbing.count * (leaving[0].count - 1.0);
        }
        leaving[parent].add(descending);
        arriving[parent].add(climbing);
    }
    Routes { from_seed: leaving[0], ..routes }
}

/// Newman's assortativity without his 1/2 in the denominator, as BABD has it.
fn correlation(edges: &[(usize, usize)], degree: impl Fn(usize) -> f64) -> f64 {
    let mean = |term: fn(f64, f64) -> f64| {
        edges.iter().map(|&(a, b)| term(degree(a), degree(b))).sum::<f64>() / edges.len() as f64
    };
    let middle = mean(|j, k| (j + k) / 2.0).powi(2);
    (mean(|j, k| j * k) - middle) / (mean(|j, k| j * j + k * k) - middle)
}

/// PageRank by power iteration; petgraph's takes quadratic time for each round.
fn seed_rank(edges: &[(usize, usize)], degrees: &[(f64, f64)]) -> f64 {
    let n = degrees.len() as f64;
    let mut ranks = vec![1.0 / n; degrees.len()];
    loop {
        let sinks = ranks.iter().zip(degrees).filter(|(_, (_, out))| *out == 0.0);
        let spread = (1.0 - DAMPING + DAMPING * sinks.map(|(rank, _)| rank).sum::<f64>()) / n;
        let mut next = vec![spread; ranks.len()];
        for &(from, to) in edges {
            next[to] += DAMPING * ranks[from] / degrees[from].1;
        }
        if ranks.iter().zip(&next).map(|(a, b)| (a - b).abs()).sum::<f64>() < RANK_TOLERANCE {
            return next[0];
        }
        ranks = next;
    }
}
