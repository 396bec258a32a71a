//! Methods that maximise modularity.

mod level;
mod moving;

use super::Rng;
use crate::community::Graph;
use crate::progress::{Cancelled, Progress};
use level::{Level, Link, renumber};

/// Louvain (Blondel et al., 2008), refined at every level on the way back down.
pub fn louvain(graph: &Graph, rng: &mut Rng, progress: &Progress) -> Result<Vec<u32>, Cancelled> {
    let (core, place) = Level::without_leaves(graph, rng);
    let community = core.connected_parts(&louvain_from(&core, progress)?);
    Ok(place.iter().map(|&node| community[node as usize]).collect())
}

fn louvain_from<L: Link>(level: &Level<L>, progress: &Progress) -> Result<Vec<u32>, Cancelled> {
    let mut community: Vec<u32> = level.nodes().collect();
    moving::settle(level, &mut community, progress)?;
    let count = renumber(&mut community);
    if count < level.len() {
        let above = louvain_from(&level.merged(&community, count), progress)?;
        community.iter_mut().for_each(|label| *label = above[*label as usize]);
        moving::settle(level, &mut community, progress)?;
    }
    Ok(community)
}
