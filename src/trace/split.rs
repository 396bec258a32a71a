//! How each rule carries traced value from one side of a transaction to the other.

use std::cmp::Reverse;
use std::ops::Range;

use super::Rule;
use crate::chain::Sats;

/// The traced part of a coin.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Portion {
    pub sats: Sats,
    /// Which of the coin's satoshis are traced, in order. Only FIFO keeps them.
    stretches: Vec<Range<u64>>,
}

impl Portion {
    pub fn whole(value: Sats, rule: Rule) -> Self {
        let mut portion = Self::default();
        match rule {
            Rule::Fifo => portion.extend(0..value.0),
            Rule::Proportional | Rule::Poison => portion.sats = value,
        }
        portion
    }

    fn extend(&mut self, stretch: Range<u64>) {
        self.sats += Sats(stretch.end - stretch.start);
        match self.stretches.last_mut() {
            Some(last) if last.end == stretch.start => last.end = stretch.end,
            _ => self.stretches.push(stretch),
        }
    }
}

/// Divides what arrives in some of the `near` coins, given in their order, among the `far` coins.
/// The far coins must be worth at least as much as the near ones.
pub(super) fn split(
    rule: Rule,
    near: &[Sats],
    arrivals: &[(usize, Portion)],
    far: &[Sats],
) -> Vec<Portion> {
    match rule {
        Rule::Proportional => by_size(arrivals.iter().map(|(_, portion)| portion.sats).sum(), far),
        Rule::Fifo => by_position(near, arrivals, far),
        Rule::Poison => far.iter().map(|&value| Portion::whole(value, rule)).collect(),
    }
}

/// The satoshis that rounding leaves over go to the largest remainders, so that none is lost.
fn by_size(traced: Sats, far: &[Sats]) -> Vec<Portion> {
    let total = u128::from(far.iter().copied().sum::<Sats>().0).max(1);
    let exact = |at: usize| u128::from(traced.0) * u128::from(far[at].0);
    let mut shares: Vec<u64> = (0..far.len()).map(|at| (exact(at) / total) as u64).collect();
    let left_over = traced.0 - shares.iter().sum::<u64>();
    let mut order: Vec<usize> = (0..far.len()).collect();
    order.sort_by_cached_key(|&at| Reverse(exact(at) % total));
    for at in order.into_iter().take(left_over as usize) {
        shares[at] += 1;
    }
    shares.into_iter().map(|share| Portion { sats: Sats(share), stretches: Vec::new() }).collect()
}

fn by_position(near: &[Sats], arrivals: &[(usize, Portion)], far: &[Sats]) -> Vec<Portion> {
    let (near, far) = (bounds(near), bounds(far));
    let mut portions = vec![Portion::default(); far.len() - 1];
    let mut slot = 0;
    for (coin, portion) in arrivals {
        for stretch in &portion.stretches {
            let (mut start, end) = (near[*coin] + stretch.start, near[*coin] + stretch.end);
            while start < end {
                while far[slot + 1] <= start {
                    slot += 1;
                }
                let cut = end.min(far[slot + 1]);
                portions[slot].extend(start - far[slot]..cut - far[slot]);
                start = cut;
            }
        }
    }
    portions
}

/// Where each coin begins when they are laid end to end, and where the last one ends.
fn bounds(values: &[Sats]) -> Vec<u64> {
    let ends = values.iter().scan(Sats::ZERO, |end, &value| {
        *end += value;
        Some(end.0)
    });
    std::iter::once(0).chain(ends).collect()
}
