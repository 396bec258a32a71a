//! Methods that spread a score from one seed, and cut where the conductance is lowest. Their cost
//! depends on ε, not on the size of the graph.

mod heat_kernel;
mod pagerank;

use foldhash::HashMap;

use crate::community::Graph;
use crate::community::quality::conductance;
pub use heat_kernel::{heat_kernel, heat_kernel_steps};
pub use pagerank::pagerank;

type Scores = HashMap<u32, f64>;

/// A hub shares its score among so many that, at the usual ε, none of them would be seen.
fn epsilon_at(graph: &Graph, seed: u32, epsilon: f64) -> f64 {
    epsilon.min(0.1 / f64::from(graph.degree(seed)))
}

/// Ranks the nodes by score per edge, the seed first, and gives the leading ones with the lowest
/// conductance. They hold at most half of the graph's volume: past that, the measure is the rest's.
pub fn sweep(graph: &Graph, seed: u32, scores: &Scores) -> Vec<u32> {
    let others = scores.iter().filter(|(node, _)| **node != seed);
    let mut ranked: Vec<_> = others.map(|(&n, s)| (s / f64::from(graph.degree(n)), n)).collect();
    ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let mut members: Vec<u32> = [seed].into_iter().chain(ranked.iter().map(|r| r.1)).collect();
    let rank: HashMap<u32, usize> = members.iter().copied().zip(0..).collect();

    let (mut cut, mut volume) = (0, 0);
    let (mut lowest, mut size) = (f64::INFINITY, 1);
    for (at, &node) in members.iter().enumerate() {
        let neighbours = graph.neighbours(node);
        volume += neighbours.len() as u32;
        if volume as usize > graph.edge_count() {
            break;
        }
        let inner = match neighbours.len() > 16 * at {
            true => members[..at].iter().filter(|&&member| graph.has_edge(member, node)).count(),
            false => neighbours.iter().filter(|n| rank.get(n).is_some_and(|&r| r < at)).count(),
        };
        cut = cut + neighbours.len() as u32 - 2 * inner as u32;
        let conductance = conductance(graph, cut, volume);
        if conductance < lowest {
            (lowest, size) = (conductance, at + 1);
        }
    }
    members.truncate(size);
    members
}
