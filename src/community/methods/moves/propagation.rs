//! Label propagation (Raghavan et al., 2007): each node takes its neighbours' commonest label.

use super::Labels;
use super::level::Level;
use super::moving::{Offer, Rule, UNTIL_STABLE, settle};
use crate::progress::Progress;

/// Who wins a tied vote.
#[derive(Clone, Copy)]
enum Ties {
    Smaller,
    Larger,
    Present,
}

pub fn labels(core: &Level<u32>, progress: &Progress) -> Labels {
    let mut labels: Vec<u32> = core.nodes().collect();
    // At first most votes are ties, and larger winners would flood the graph with one label.
    settle(core, &mut labels, Ties::Smaller, 8, progress)?;
    // Then they draw in the chains of change addresses, but not for ever along an endless one.
    if !settle(core, &mut labels, Ties::Larger, 64, progress)? {
        settle(core, &mut labels, Ties::Present, UNTIL_STABLE, progress)?;
    }
    Ok(labels)
}

impl Rule for Ties {
    fn score(self, offer: Offer, _: u32) -> i64 {
        let tie = match self {
            Self::Smaller => !offer.total,
            Self::Larger => offer.total,
            Self::Present => 0,
        };
        i64::from(offer.weight) * self.edge_score() + i64::from(tie)
    }

    fn edge_score(self) -> i64 {
        1 << u32::BITS
    }

    /// The folded leaves, which carry the node's own label.
    fn loyal_edges(self, volume: u32, links: usize) -> u32 {
        (volume - links as u32) / 2
    }
}
