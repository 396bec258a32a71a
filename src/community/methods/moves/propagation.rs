//! Label propagation (Raghavan et al., 2007): each node takes its neighbours' commonest label.

use super::Labels;
use super::level::Level;
use super::moving::{Offer, Rule, UNTIL_STABLE, settle};
use crate::progress::Progress;

pub fn labels(core: &Level<u32>, progress: &Progress) -> Labels {
    let mut labels: Vec<u32> = core.nodes().collect();
    // At first every vote is a tie, and the larger side winning would flood the graph with one
    // label. Later it is what draws the chains of change addresses into their communities.
    settle(core, &mut labels, Majority { larger_wins_ties: false }, 1, progress)?;
    settle(core, &mut labels, Majority { larger_wins_ties: true }, UNTIL_STABLE, progress)?;
    Ok(labels)
}

#[derive(Clone, Copy)]
struct Majority {
    larger_wins_ties: bool,
}

impl Rule for Majority {
    fn score(self, offer: Offer, _: u32) -> i64 {
        let tie = if self.larger_wins_ties { offer.total } else { !offer.total };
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
