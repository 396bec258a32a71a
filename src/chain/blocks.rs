//! Whether the blocks that a source gives are whole, and follow each other.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Gap, Sats, Transaction};
use crate::text::{counted, date, grouped};

/// The heights at which a coinbase appeared twice under one txid, before BIP 30 forbade it.
pub(super) const REPEATED_COINBASES: [(u32, u32); 2] = [(91_812, 91_842), (91_722, 91_880)];

/// What we hold of one block.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BlockTally {
    pub transactions: u32,
    pub coinbases: u32,
    /// Transactions that lack a prevout or leave out a coin.
    pub incomplete: u32,
    pub input_sats: Sats,
    pub output_sats: Sats,
    pub time: Option<i64>,
}

impl BlockTally {
    pub(super) fn add<Owner>(&mut self, tx: &Transaction<Owner>) {
        self.transactions += 1;
        self.coinbases += u32::from(tx.coinbase);
        self.incomplete += u32::from(tx.lacks_prevouts() || tx.omits_coins());
        self.input_sats += tx.input_sats();
        self.output_sats += tx.output_sats();
        self.time = self.time.max(tx.time);
    }

    fn is_short(self, height: u32, size: Option<u32>) -> bool {
        let repeats = u32::from(REPEATED_COINBASES.iter().any(|&(_, again)| again == height));
        let subsidy = Sats(5_000_000_000u64.checked_shr(height / 210_000).unwrap_or(0));
        // A coinbase that takes more fees than we can account for betrays the payments we lack.
        let lacks_fees = self.incomplete == 0 && self.output_sats > self.input_sats + subsidy;
        lacks_fees
            || match size {
                Some(size) => self.transactions + repeats < size,
                None => self.coinbases + repeats == 0,
            }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct BlockAudit {
    pub gaps: Vec<Gap>,
    /// The last height, if every block from genesis to it is whole and nothing later is held.
    pub whole_through: Option<u32>,
}

impl BlockAudit {
    /// Compares the blocks that a source claims, as in [`Coverage`](super::Coverage), with what is
    /// held at each height.
    pub fn new(claimed: &BTreeMap<u32, Option<u32>>, held: &BTreeMap<u32, BlockTally>) -> Self {
        let tally = |height: &u32| held.get(height).copied().unwrap_or_default();
        let holes = claimed.keys().tuple_windows().map(|(before, after)| (before + 1, after - 1));
        let short = claimed.iter().filter(|&(height, &size)| tally(height).is_short(*height, size));
        let forked = claimed.keys().filter(|height| tally(height).coinbases > 1);
        let mut gaps: Vec<Gap> = [
            ("missing", holes.filter(|(first, last)| first <= last).collect()),
            ("held only in part", runs(short.map(|(&height, _)| height))),
            (
                "held in rival versions, of which one at most is on the main chain",
                runs(forked.copied()),
            ),
        ]
        .into_iter()
        .filter_map(|(fault, runs)| gap(fault, &runs))
        .collect();
        let unbroken = gaps.is_empty()
            && claimed.contains_key(&0)
            && held
                .iter()
                .all(|(height, tally)| tally.incomplete == 0 && claimed.contains_key(height));
        let whole_through = claimed.keys().next_back().copied().filter(|_| unbroken);
        if let Some(last) = whole_through {
            let day =
                tally(&last).time.map(|time| format!(" on {}", date(time))).unwrap_or_default();
            let summary =
                format!("the blocks end at {}{day}; nothing later is known", grouped(last));
            gaps.push(Gap::missing(summary));
        }
        Self { gaps, whole_through }
    }
}

/// Rising heights as runs from a first to a last.
fn runs(heights: impl Iterator<Item = u32>) -> Vec<(u32, u32)> {
    let join =
        |a: (u32, u32), b: (u32, u32)| if a.1 + 1 == b.0 { Ok((a.0, b.1)) } else { Err((a, b)) };
    heights.map(|height| (height, height)).coalesce(join).collect()
}

fn gap(fault: &str, runs: &[(u32, u32)]) -> Option<Gap> {
    let count: u64 = runs.iter().map(|(first, last)| u64::from(last - first) + 1).sum();
    let names = runs.iter().map(|(first, last)| match first == last {
        true => format!("block {first}"),
        false => format!("blocks {first} to {last}"),
    });
    (count > 0)
        .then(|| Gap::missing(format!("{} {fault}", counted(count, "block"))).about_some(names))
}
