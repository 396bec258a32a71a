//! Personalised PageRank by pushes (Andersen, Chung and Lang, 2006).

use std::collections::VecDeque;
use std::mem::take;

use foldhash::HashMapExt;

use super::{Scores, epsilon_at};
use crate::community::Graph;
use crate::progress::{Cancelled, Progress};

/// The PageRank of the lazy walk that returns to `seed` with chance `alpha`. No node's score is
/// short by more than `epsilon` per edge.
pub fn pagerank(
    graph: &Graph,
    seed: u32,
    alpha: f64,
    epsilon: f64,
    progress: &Progress,
) -> Result<Scores, Cancelled> {
    let epsilon = epsilon_at(graph, seed, epsilon);
    // A walk that never rests has the same PageRank with this chance, in half the pushes.
    let kept = 2.0 * alpha / (1.0 + alpha);
    let (mut scores, mut residuals) = (Scores::new(), Scores::with_capacity(1024));
    residuals.insert(seed, 1.0);
    let mut queue = VecDeque::from([seed]);
    let mut pushes = 0u32;
    while let Some(node) = queue.pop_front() {
        if pushes.is_multiple_of(1024) {
            progress.check()?;
        }
        pushes = pushes.wrapping_add(1);
        let mass = residuals.get_mut(&node).map_or(0.0, take);
        *scores.entry(node).or_default() += kept * mass;
        let share = (1.0 - kept) * mass / f64::from(graph.degree(node));
        for &other in graph.neighbours(node) {
            let residual = residuals.entry(other).or_default();
            let before = *residual;
            *residual += share;
            // Most stay below any node's limit, and their degree need not be fetched.
            if *residual >= epsilon {
                let limit = epsilon * f64::from(graph.degree(other));
                if before < limit && limit <= *residual {
                    queue.push_back(other);
                }
            }
        }
    }
    Ok(scores)
}
