//! Places nodes so that distances on the page follow distances in the graph: stress, lowered pair
//! by pair with a shrinking step.

use itertools::Itertools;
use petgraph::algo::dijkstra;
use petgraph::graph::UnGraph;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::community::Graph;

const ROUNDS: i32 = 40;
const LAST_STEP: f64 = 0.05;

type Point = [f64; 2];

/// A point in the unit square for each node.
pub fn places(graph: &Graph, rng_seed: u64) -> Vec<Point> {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(rng_seed);
    let mut points: Vec<Point> = graph.nodes().map(|_| rng.random()).collect();
    let mut pairs = distances(graph);
    let first_step = pairs.iter().map(|pair| pair.2 * pair.2).fold(1.0, f64::max);
    for round in 0..=ROUNDS {
        let step = first_step * (LAST_STEP / first_step).powf(f64::from(round) / f64::from(ROUNDS));
        pairs.shuffle(rng);
        for &(a, b, wanted) in &pairs {
            let apart = [0, 1].map(|axis| points[a][axis] - points[b][axis]);
            let length = (apart[0] * apart[0] + apart[1] * apart[1]).sqrt().max(1e-9);
            let pull = (step / (wanted * wanted)).min(1.0) * (length - wanted) / length / 2.0;
            for axis in [0, 1] {
                points[a][axis] -= pull * apart[axis];
                points[b][axis] += pull * apart[axis];
            }
        }
    }
    lay_flat(&mut points);
    stretch(&mut points);
    points
}

/// For each pair. An edge between two hubs is longer, to leave room for their leaves.
fn distances(graph: &Graph) -> Vec<(usize, usize, f64)> {
    let length = |a, b| f64::from(graph.degree(a).min(graph.degree(b))).sqrt();
    let mut weighted =
        UnGraph::<(), f64>::from_edges(graph.edges().map(|(a, b)| (a, b, length(a, b))));
    while weighted.node_count() < graph.node_count() {
        weighted.add_node(());
    }
    let from = |node| dijkstra(&weighted, node, None, |edge| *edge.weight());
    let reached = weighted.node_indices().map(from).collect_vec();
    let unconnected = reached.iter().flat_map(|all| all.values().copied()).fold(1.0, f64::max);
    let pairs = weighted.node_indices().tuple_combinations().map(|(a, b)| {
        (a.index(), b.index(), reached[a.index()].get(&b).copied().unwrap_or(unconnected))
    });
    pairs.collect()
}

/// Turns the direction of the widest spread along `x`, as screens are wider than tall.
fn lay_flat(points: &mut [Point]) {
    let mean =
        |value: &dyn Fn(&Point) -> f64| points.iter().map(value).sum::<f64>() / points.len() as f64;
    let centre = [mean(&|point| point[0]), mean(&|point| point[1])];
    let moment = |a: usize, b: usize| mean(&|p| (p[a] - centre[a]) * (p[b] - centre[b]));
    let (sin, cos) = ((2.0 * moment(0, 1)).atan2(moment(0, 0) - moment(1, 1)) / 2.0).sin_cos();
    for [x, y] in points {
        (*x, *y) = (*x * cos + *y * sin, *y * cos - *x * sin);
    }
}

/// A chain stays a line: a spread of under two edges is not blown up.
fn stretch(points: &mut [Point]) {
    for axis in [0, 1] {
        let spread = points.iter().map(|point| point[axis]).minmax().into_option();
        let (low, high) = spread.unwrap_or_default();
        for point in points.iter_mut() {
            let place = 0.5 + (point[axis] - (low + high) / 2.0) / (high - low).max(2.0);
            point[axis] = place.clamp(0.0, 1.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_runs_from_side_to_side_in_order() {
        let points = places(&Graph::from_edges(9, (0..8).map(|node| (node, node + 1))), 1);
        let xs = points.iter().map(|point| point[0]).collect_vec();
        assert!(xs.is_sorted() || xs.iter().rev().is_sorted(), "{xs:?}");
        assert!((xs[0] - xs[8]).abs() > 0.999);
    }

    #[test]
    fn leaves_lie_nearer_their_own_hub() {
        let leaves = (2..22).map(|leaf| (leaf % 2, leaf));
        let points = places(&Graph::from_edges(22, leaves.chain([(0, 1)])), 1);
        let apart = |a: usize, b: usize| (points[a][0] - points[b][0]).abs();
        assert!((2..22).all(|leaf| apart(leaf, leaf % 2) < apart(leaf, 1 - leaf % 2)));
    }

    #[test]
    fn lone_nodes_get_a_place() {
        assert_eq!(places(&Graph::from_edges(1, []), 1), [[0.5, 0.5]]);
        assert!(
            places(&Graph::from_edges(4, [(0, 1)]), 1).as_flattened().iter().all(|v| *v <= 1.0)
        );
    }
}
