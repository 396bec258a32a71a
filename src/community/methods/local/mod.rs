//! Methods that spread a score from one seed, and cut where the conductance is lowest. Their cost
//! depends on ε, not on the size of the graph.

mod heat_kernel;
mod pagerank;

use foldhash::{HashMap, HashSet, HashSetExt};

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
///
/// A leaf goes with its neighbour whatever its own score, since that always narrows the cut.
pub fn sweep(graph: &Graph, seed: u32, scores: &Scores) -> Vec<u32> {
    let is_leaf = |node: u32| node != seed && graph.degree(node) == 1;
    let others = scores.iter().filter(|&(&node, _)| node != seed && !is_leaf(node));
    let mut ranked: Vec<_> = others.map(|(&n, s)| (s / f64::from(graph.degree(n)), n)).collect();
    ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let order = [seed].into_iter().chain(ranked.into_iter().map(|(_, node)| node));

    let (mut members, mut inside) = (Vec::new(), HashSet::with_capacity(scores.len()));
    let (mut cut, mut volume) = (0, 0);
    let (mut lowest, mut size) = (f64::INFINITY, 0);
    for node in order {
        let (neighbours, before) = (graph.neighbours(node), members.len());
        members.extend(neighbours.iter().filter(|&&other| is_leaf(other)));
        let leaves = (members.len() - before) as u32;
        volume += graph.degree(node) + leaves;
        if volume as usize > graph.edge_count() && node != seed {
            break;
        }
        let inner = neighbours.iter().filter(|&other| inside.contains(other)).count() as u32;
        cut = cut + graph.degree(node) - leaves - 2 * inner;
        members.push(node);
        inside.insert(node);
        let conductance = conductance(graph, cut, volume);
        if conductance < lowest {
            (lowest, size) = (conductance, members.len());
        }
    }
    members.truncate(size);
    members
}
