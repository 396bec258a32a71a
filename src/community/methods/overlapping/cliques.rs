//! Clique percolation (Palla et al., 2005): cliques of k nodes that share k − 1 are one community.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use petgraph::unionfind::UnionFind;
use rand::seq::IndexedRandom;

use super::Sets;
use crate::community::Graph;
use crate::community::lists::Lists;
use crate::community::methods::Rng;
use crate::progress::{Cancelled, Progress};

/// Cliques are never stored or compared with each other: each joins its k faces as it is found.
pub fn percolate(graph: &Graph, k: usize, progress: &Progress) -> Sets {
    progress.stage("Listing cliques", graph.node_count() as u64);
    let mut search = Search { upward: upward(graph), k, faces: Faces::new(k - 1), progress };
    for node in graph.nodes() {
        let candidates = search.upward[node].to_vec();
        search.extend(&mut vec![node], &candidates)?;
        progress.advance(1);
    }
    let Faces { size, nodes, joined, .. } = search.faces;
    let roots = joined.into_labeling();
    let pairs =
        nodes.chunks(size).zip(&roots).flat_map(|(f, &root)| f.iter().map(move |&n| (root, n)));
    let communities = Lists::grouped(roots.len(), pairs);
    Ok(communities.iter().filter(|set| !set.is_empty()).map(<[u32]>::to_vec).collect())
}

/// About how many cliques there are of each size up to `k`: one random way down the search from
/// each edge (Knuth, 1975). Up to triangles the counts are exact.
pub fn clique_counts(graph: &Graph, k: usize, rng: &mut Rng) -> Vec<f64> {
    let mut counts = vec![0.0; k + 1];
    counts[1..=2].copy_from_slice(&[graph.node_count() as f64, graph.edge_count() as f64]);
    let upward = upward(graph);
    for all in upward.iter() {
        for &second in all {
            let (mut candidates, mut ways) = (common(all, &upward[second]), 1.0);
            for count in &mut counts[3..] {
                let Some(&next) = candidates.choose(rng) else { break };
                ways *= candidates.len() as f64;
                *count += ways;
                candidates = common(&candidates, &upward[next]);
            }
        }
    }
    counts
}

/// Each node's neighbours of higher degree. Even a hub has few, and each clique is met once.
fn upward(graph: &Graph) -> Lists {
    let rank = |node: u32| (graph.degree(node), node);
    let above =
        |node| graph.neighbours(node).iter().copied().filter(move |&n| rank(n) > rank(node));
    graph.nodes().map(above).collect()
}

fn common(some: &[u32], sorted: &[u32]) -> Vec<u32> {
    some.iter().copied().filter(|node| sorted.binary_search(node).is_ok()).collect()
}

struct Search<'a> {
    upward: Lists,
    k: usize,
    faces: Faces,
    progress: &'a Progress,
}

impl Search<'_> {
    fn extend(&mut self, clique: &mut Vec<u32>, candidates: &[u32]) -> Result<(), Cancelled> {
        if clique.len() + candidates.len() < self.k {
            return Ok(());
        }
        self.progress.check()?;
        for &next in candidates {
            clique.push(next);
            match clique.len() == self.k {
                true => self.faces.join(clique),
                false => self.extend(clique, &common(candidates, &self.upward[next]))?,
            }
            clique.pop();
        }
        Ok(())
    }
}

/// The cliques of k − 1 nodes that are part of a larger one, numbered as they are met.
struct Faces {
    size: usize,
    /// One face after another, each in the order of the search.
    nodes: Vec<u32>,
    numbers: HashTable<u32>,
    joined: UnionFind<u32>,
}

impl Faces {
    fn new(size: usize) -> Self {
        Self { size, nodes: Vec::new(), numbers: HashTable::new(), joined: UnionFind::new_empty() }
    }

    fn join(&mut self, clique: &[u32]) {
        let first = self.without(clique, 0);
        for left_out in 1..clique.len() {
            let other = self.without(clique, left_out);
            self.joined.union(first, other);
        }
    }

    fn without(&mut self, clique: &[u32], left_out: usize) -> u32 {
        let start = self.nodes.len();
        self.nodes.extend(clique[..left_out].iter().chain(&clique[left_out + 1..]));
        let face = |number: &u32| &self.nodes[*number as usize * self.size..][..self.size];
        let hash = |face: &[u32]| FixedState::default().hash_one(face);
        let new = &self.nodes[start..];
        let entry = self.numbers.entry(hash(new), |old| face(old) == new, |old| hash(face(old)));
        let number = *entry.or_insert_with(|| self.joined.new_set()).get();
        self.nodes.truncate(self.joined.len() * self.size);
        number
    }
}
