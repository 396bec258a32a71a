//! Methods that move one node at a time. Each gives every node a label, and every community that
//! it finds is connected.

mod leiden;
mod level;
mod louvain;
mod moving;
mod parts;
mod propagation;

use super::Rng;
use crate::community::Graph;
use crate::progress::{Cancelled, Progress};
use level::{Level, handed_down};

/// Rounds of moves before a level is merged. Later rounds move few nodes, and the way back down
/// makes up for them.
const ROUNDS_UP: usize = 4;

type Labels = Result<Vec<u32>, Cancelled>;

pub fn louvain(graph: &Graph, rng: &mut Rng, progress: &Progress) -> Labels {
    on_core(graph, rng, |core| louvain::communities(core, progress))
}

pub fn leiden(graph: &Graph, rng: &mut Rng, progress: &Progress) -> Labels {
    on_core(graph, rng, |core| leiden::improved(core, core.nodes().collect(), progress))
}

pub fn label_propagation(graph: &Graph, rng: &mut Rng, progress: &Progress) -> Labels {
    on_core(graph, rng, |core| propagation::labels(core, progress))
}

fn on_core(graph: &Graph, rng: &mut Rng, find: impl FnOnce(&Level<u32>) -> Labels) -> Labels {
    let (core, place) = Level::without_leaves(graph, rng);
    Ok(handed_down(&parts::connected_parts(&core, &find(&core)?), place))
}
