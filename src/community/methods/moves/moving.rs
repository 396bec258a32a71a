//! Moving single nodes between communities.

use std::hint::{black_box, select_unpredictable};
use std::ops::Range;

use super::level::{Level, Link};
use crate::progress::{Cancelled, Progress};

pub const UNTIL_STABLE: usize = usize::MAX;

/// Nodes whose neighbours are fetched into the cache together.
const BATCH: usize = 256;
/// A level with fewer nodes stays in the cache anyway.
const CACHED_NODES: usize = 100_000;

/// A community, as the node that is choosing sees it.
#[derive(Clone, Copy, Default)]
pub struct Offer {
    /// Its volume, without that node.
    pub total: u32,
    /// The node's edges into it.
    pub weight: u32,
}

/// How a node ranks the offers. Being alone scores 0.
pub trait Rule: Copy {
    fn score(self, offer: Offer, volume: u32) -> i64;

    /// What one edge adds to a score.
    fn edge_score(self) -> i64;

    /// Edges that count for a node's present community, beside its links.
    fn loyal_edges(self, _volume: u32, _links: usize) -> u32 {
        0
    }
}

/// The gain in modularity, scaled to a whole number so that no rounding can make moves cycle.
#[derive(Clone, Copy)]
pub struct Modularity {
    pub ends: i64,
}

impl Rule for Modularity {
    fn score(self, offer: Offer, volume: u32) -> i64 {
        i64::from(offer.weight) * self.ends - i64::from(volume) * i64::from(offer.total)
    }

    fn edge_score(self) -> i64 {
        self.ends
    }
}

/// Moves each node to its best offer, in rounds, until none moves. Says whether it came to that.
pub fn settle<L: Link>(
    level: &Level<L>,
    community: &mut [u32],
    rule: impl Rule,
    rounds: usize,
    progress: &Progress,
) -> Result<bool, Cancelled> {
    let mut state = State::new(level, community);
    let mut moved = true;
    for _ in 0..rounds {
        moved = false;
        for start in (0..level.len()).step_by(BATCH) {
            if start % (64 * BATCH) == 0 {
                progress.check()?;
            }
            moved |= state.visit(start..level.len().min(start + BATCH), rule);
        }
        if !moved {
            break;
        }
    }
    community.iter_mut().zip(state.seats).for_each(|(label, seat)| *label = seat.community);
    Ok(!moved)
}

#[derive(Clone, Copy)]
struct Seat {
    community: u32,
    /// The lead of that community over the next best, in edges. Neighbours that move wear it
    /// down, and only then is the node visited again, which spares the hubs most visits.
    lead: i32,
}

struct State<'a, L> {
    level: &'a Level<L>,
    seats: Vec<Seat>,
    /// By community. Weights are 0 between visits.
    offers: Vec<Offer>,
    touched: Vec<u32>,
    /// Where the search for an empty community goes on.
    vacant: usize,
}

impl<'a, L: Link> State<'a, L> {
    fn new(level: &'a Level<L>, community: &[u32]) -> Self {
        let mut offers = vec![Offer::default(); level.len()];
        community.iter().zip(&level.volume).for_each(|(&c, &v)| offers[c as usize].total += v);
        let seats = community.iter().map(|&community| Seat { community, lead: 0 }).collect();
        Self { level, seats, offers, touched: vec![0; level.len() + 1], vacant: 0 }
    }

    /// Whether any of the nodes moved.
    fn visit(&mut self, nodes: Range<usize>, rule: impl Rule) -> bool {
        let due = self.seats[nodes.clone()].iter().filter(|seat| seat.lead <= 0).count();
        if due == 0 {
            return false;
        }
        if due > BATCH / 4 && self.level.len() > CACHED_NODES {
            self.prefetch(nodes.clone());
        }
        let mut moved = false;
        for node in nodes {
            if self.seats[node].lead <= 0 {
                moved |= self.choose(node, rule);
            }
        }
        moved
    }

    /// In loops without branches the processor waits for many cache misses at once.
    fn prefetch(&mut self, nodes: Range<usize>) {
        let links = self.level.links.span(nodes);
        // Long lists overlap their own misses, and would not stay in the cache.
        if links.len() <= 64 * BATCH {
            let ahead = &mut self.touched[..links.len()];
            ahead.iter_mut().zip(links).for_each(|(c, link)| *c = self.seats[link.to()].community);
            black_box(ahead.iter().fold(0, |all, &c| all ^ self.offers[c as usize].total));
        }
    }

    #[inline]
    fn choose(&mut self, node: usize, rule: impl Rule) -> bool {
        let (seats, offers) = (&mut self.seats[..], &mut self.offers[..]);
        let (links, volume) = (&self.level.links[node as u32], self.level.volume[node]);
        let mut found = 0;
        for link in links {
            let other = seats[link.to()].community;
            let offer = &mut offers[other as usize];
            self.touched[found] = other;
            found += usize::from(offer.weight == 0);
            offer.weight += link.weight();
        }

        let own = seats[node].community;
        let stay = &mut offers[own as usize];
        stay.total -= volume;
        stay.weight += rule.loyal_edges(volume, links.len());
        let (mut best, mut top, mut second) = (own, rule.score(*stay, volume), 0);
        stay.weight = 0;
        for &other in &self.touched[..found] {
            let offer = &mut offers[other as usize];
            let score = rule.score(*offer, volume);
            offer.weight = 0;
            second = second.max(score.min(top));
            best = select_unpredictable(score > top, other, best);
            top = top.max(score);
        }
        if top < 0 {
            while offers[self.vacant].total > 0 {
                self.vacant = (self.vacant + 1) % offers.len();
            }
            best = self.vacant as u32;
        }
        offers[best as usize].total += volume;
        let lead = (top - second).max(0) as f64 / rule.edge_score() as f64;
        seats[node] = Seat { community: best, lead: lead as i32 + 1 };

        if best != own {
            for link in links {
                let seat = &mut seats[link.to()];
                let worn = u32::from(seat.community != best) + u32::from(seat.community == own);
                seat.lead = seat.lead.saturating_sub((link.weight() * worn) as i32);
            }
        }
        best != own
    }
}
