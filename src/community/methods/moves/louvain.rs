//! Louvain (Blondel et al., 2008), with moves at every level on the way back down too.

use super::level::{Level, Link, handed_down, renumber};
use super::moving::{Modularity, UNTIL_STABLE, settle};
use super::{Labels, ROUNDS_UP};
use crate::progress::Progress;

pub fn communities<L: Link>(level: &Level<L>, progress: &Progress) -> Labels {
    let rule = Modularity { ends: level.ends };
    let mut community: Vec<u32> = level.nodes().collect();
    settle(level, &mut community, rule, ROUNDS_UP, progress)?;
    let count = renumber(&mut community);
    if count < level.len() {
        let above = communities(&level.merged(&community, count), progress)?;
        community = handed_down(&above, community);
        settle(level, &mut community, rule, UNTIL_STABLE, progress)?;
    }
    Ok(community)
}
