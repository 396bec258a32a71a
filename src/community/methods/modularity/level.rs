//! A graph whose nodes stand for groups of the original's nodes.

use std::ops::Range;

use petgraph::unionfind::UnionFind;
use rand::seq::SliceRandom;

use crate::community::Graph;
use crate::community::lists::Lists;
use crate::community::methods::Rng;

/// One end of an edge. The lowest and largest level needs no weights.
pub trait Link: Copy {
    fn to(self) -> usize;
    fn weight(self) -> u32;
}

impl Link for u32 {
    fn to(self) -> usize {
        self as usize
    }

    fn weight(self) -> u32 {
        1
    }
}

impl Link for (u32, u32) {
    fn to(self) -> usize {
        self.0 as usize
    }

    fn weight(self) -> u32 {
        self.1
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
    /// Folds each leaf into its neighbour, whose community is always the best for it, and orders
    /// the rest by degree. Also gives each original node's place.
    pub fn without_leaves(graph: &Graph, rng: &mut Rng) -> (Self, Vec<u32>) {
        let host = |node: u32| match *graph.neighbours(node) {
            [other] if other < node || graph.degree(other) > 1 => Some(other),
            _ => None,
        };
        let mut order: Vec<u32> = graph.nodes().filter(|&node| host(node).is_none()).collect();
        order.shuffle(rng);
        order.sort_by_key(|&node| graph.degree(node));
        let mut place = vec![u32::MAX; graph.node_count()];
        order.iter().zip(0..).for_each(|(&node, at)| place[node as usize] = at);
        let placed = |&other: &u32| Some(place[other as usize]).filter(|&at| at != u32::MAX);
        let links: Lists =
            order.iter().map(|&node| graph.neighbours(node).iter().filter_map(placed)).collect();
        let volume = order.iter().zip(links.iter());
        let volume = volume.map(|(&node, kept)| 2 * graph.degree(node) - kept.len() as u32);
        let volume = volume.collect();
        for node in graph.nodes() {
            if let Some(host) = host(node) {
                place[node as usize] = place[host as usize];
            }
        }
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
        let mut links = Lists::with_capacity(count, 0);
        let mut volume = Vec::with_capacity(count);
        let (mut weights, mut touched) = (vec![0; count], Vec::new());
        for (members, own) in Lists::by_label(count, group).iter().zip(0..) {
            for link in members.iter().flat_map(|&node| &self.links[node]) {
                let other = group[link.to()];
                if other != own {
                    if weights[other as usize] == 0 {
                        touched.push(other);
                    }
                    weights[other as usize] += link.weight();
                }
            }
            links.push(touched.drain(..).map(|to| (to, std::mem::take(&mut weights[to as usize]))));
            volume.push(members.iter().map(|&node| self.volume[node as usize]).sum());
        }
        Level { links, volume, ends: self.ends }
    }

    /// Splits each community into its connected parts, which never lowers modularity.
    pub fn connected_parts(&self, community: &[u32]) -> Vec<u32> {
        let mut parts = UnionFind::new(self.len());
        for node in self.nodes() {
            for link in self.links[node].iter().filter(|link| link.to() > node as usize) {
                if community[link.to()] == community[node as usize] {
                    parts.union(node, link.to() as u32);
                }
            }
        }
        parts.into_labeling()
    }
}

/// Numbers the labels from 0 as they first appear, and returns how many there are.
pub fn renumber(labels: &mut [u32]) -> usize {
    let (mut number, mut count) = (vec![u32::MAX; labels.len()], 0);
    for label in labels {
        if number[*label as usize] == u32::MAX {
            number[*label as usize] = count;
            count += 1;
        }
        *label = number[*label as usize];
    }
    count as usize
}
