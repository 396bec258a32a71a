//! A graph whose nodes stand for groups of the original's nodes.

use std::mem::{replace, take};
use std::ops::Range;

use rand::RngExt;

use crate::community::Graph;
use crate::community::lists::Lists;
use crate::community::methods::Rng;

/// One end of an edge. The lowest and largest level needs no weights.
pub trait Link: Copy + Default {
    fn to(self) -> usize;
    fn weight(self) -> u32;
    fn towards(self, node: u32) -> Self;
}

impl Link for u32 {
    fn to(self) -> usize {
        self as usize
    }

    fn weight(self) -> u32 {
        1
    }

    fn towards(self, node: u32) -> Self {
        node
    }
}

impl Link for (u32, u32) {
    fn to(self) -> usize {
        self.0 as usize
    }

    fn weight(self) -> u32 {
        self.1
    }

    fn towards(self, node: u32) -> Self {
        (node, self.1)
    }
}

pub struct Level<L> {
    /// Edges within a node are left out: no move changes them.
    pub links: Lists<L>,
    /// The sum of the degrees of the nodes that each stands for.
    pub volume: Vec<u32>,
    /// Twice the original's edges.
    pub ends: i64,
}

impl Level<u32> {
    /// Folds each leaf into its neighbour, whose community is always the best for it. Also gives
    /// each original node's place in the level.
    pub fn without_leaves(graph: &Graph, rng: &mut Rng) -> (Self, Vec<u32>) {
        // Places go by degree, which keeps the hubs together in the cache, and then by lot.
        const DEGREES: u32 = 128;
        const LOTS: u32 = 32;
        const FOLDED: u32 = DEGREES * LOTS;
        let mut leaves = Vec::new();
        let mut place: Vec<u32> = (graph.nodes())
            .map(|node| match *graph.neighbours(node) {
                [host] if host < node || graph.degree(host) > 1 => {
                    leaves.push((node, host));
                    FOLDED
                }
                ref all => (all.len() as u32).min(DEGREES - 1) * LOTS + rng.random::<u32>() % LOTS,
            })
            .collect();
        let mut next = vec![0; FOLDED as usize + 2];
        place.iter().for_each(|&class| next[class as usize + 1] += 1);
        (0..FOLDED as usize).for_each(|class| next[class + 1] += next[class]);
        for class in &mut place {
            let at = &mut next[*class as usize];
            *class = replace(at, *at + 1);
        }
        leaves.iter().for_each(|&(leaf, host)| place[leaf as usize] = place[host as usize]);
        let count = graph.node_count() - leaves.len();
        let links = crossing(graph.adjacency(), &place, count);
        let volume = summed(graph.nodes().map(|node| graph.degree(node)), &place, count);
        (Self { links, volume, ends: 2 * graph.edge_count() as i64 }, place)
    }
}

impl<L: Link> Level<L> {
    pub fn len(&self) -> usize {
        self.volume.len()
    }

    pub fn nodes(&self) -> Range<u32> {
        0..self.len() as u32
    }

    /// The level above, with one node for each of `count` groups.
    pub fn merged(&self, group: &[u32], count: usize) -> Level<(u32, u32)> {
        let repeated = crossing(&self.links, group, count);
        let mut links = Lists::with_capacity(count, repeated.items().len());
        let (mut weights, mut touched) = (vec![0; count], vec![0; count]);
        for list in repeated.iter() {
            let mut found = 0;
            for link in list {
                touched[found] = link.to() as u32;
                found += usize::from(weights[link.to()] == 0);
                weights[link.to()] += link.weight();
            }
            links.push(touched[..found].iter().map(|&to| (to, take(&mut weights[to as usize]))));
        }
        Level { links, volume: summed(self.volume.iter().copied(), group, count), ends: self.ends }
    }
}

/// For each group, its links to other groups, repeats included.
fn crossing<L: Link>(links: &Lists<L>, group: &[u32], count: usize) -> Lists<L> {
    links.pooled(group, count, |own, link| {
        let other = group[link.to()];
        (link.towards(other), other != own)
    })
}

pub fn summed(values: impl Iterator<Item = u32>, group: &[u32], count: usize) -> Vec<u32> {
    let mut sums = vec![0; count];
    values.zip(group).for_each(|(value, &group)| sums[group as usize] += value);
    sums
}

/// Numbers the labels from 0, and returns how many there are. They keep their order, so that
/// the level above also goes roughly by degree.
pub fn renumber(labels: &mut [u32]) -> usize {
    let (mut number, mut count) = (vec![0; labels.len()], 0);
    labels.iter().for_each(|&label| number[label as usize] = 1);
    for used in &mut number {
        count += replace(used, count);
    }
    labels.iter_mut().for_each(|label| *label = number[*label as usize]);
    count as usize
}

/// Each node's label, from those of the groups.
pub fn handed_down(labels: &[u32], mut group: Vec<u32>) -> Vec<u32> {
    group.iter_mut().for_each(|group| *group = labels[*group as usize]);
    group
}
