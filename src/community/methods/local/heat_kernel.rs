//! The heat kernel by relaxation (Kloster and Gleich, 2014).

use foldhash::HashMapExt;

use super::{Scores, epsilon_at};
use crate::community::Graph;
use crate::progress::{Cancelled, Progress};

/// Where a walk from `seed` ends, if its length has a Poisson distribution with mean `time`. No
/// node's score is short by more than `epsilon` per edge.
pub fn heat_kernel(
    graph: &Graph,
    seed: u32,
    time: f64,
    epsilon: f64,
    progress: &Progress,
) -> Result<Scores, Cancelled> {
    let epsilon = epsilon_at(graph, seed, epsilon);
    let chances = heat_kernel_steps(time, epsilon);
    let mut scores = Scores::new();
    let mut walkers = vec![(seed, 1.0)];
    for (step, chance) in chances.iter().enumerate() {
        progress.check()?;
        let mut next = Scores::with_capacity(walkers.len());
        for (node, mass) in walkers {
            *scores.entry(node).or_default() += chance * mass;
            let share = mass / f64::from(graph.degree(node));
            graph.neighbours(node).iter().for_each(|&n| *next.entry(n).or_default() += share);
        }
        // Half of the error is for the steps left out; those taken share the other half.
        let still_walking: f64 = chances[step + 1..].iter().sum();
        let least = epsilon / (2.0 * chances.len() as f64 * still_walking);
        let matters = |&(node, mass): &(u32, f64)| {
            mass >= least && mass >= least * f64::from(graph.degree(node))
        };
        walkers = next.into_iter().filter(matters).collect();
        // Sums must not depend on the order of a hash table.
        walkers.sort_unstable_by_key(|&(node, _)| node);
    }
    Ok(scores)
}

/// The chance of each length of walk, up to where all longer ones make less than half of ε.
pub fn heat_kernel_steps(time: f64, epsilon: f64) -> Vec<f64> {
    let (mut chances, mut chance) = (Vec::new(), (-time).exp());
    // Past twice the mean, each chance is less than half of the one before.
    while chances.len() as f64 <= 2.0 * time || chance > epsilon / 4.0 {
        chances.push(chance);
        chance *= time / chances.len() as f64;
    }
    chances
}
