//! Spending a request budget on a seed's hop layers.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::{Result, bail};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::backend::{Shortfall, Subject};
use super::{Load, shortfalls};
use crate::chain::{AddressIndex, Ledger, Sats, Transaction, TxIndex};
use crate::progress::{Cancelled, Progress};

/// How far and how large a subgraph grows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Reach {
    pub hops: usize,
    pub max_nodes: usize,
}

impl Load {
    /// Fetches the histories behind a seed's layers, and calls `on_layer` as each layer arrives.
    /// After [`Load::more`] it goes on where it stopped. It fails only if nothing of the seed came.
    pub fn grow(
        &mut self,
        seed: &str,
        reach: Reach,
        progress: &Progress,
        mut on_layer: impl FnMut(Arc<Ledger>),
    ) -> Result<()> {
        if !self.source.is_live() {
            return Ok(());
        }
        let settings = &self.source.0.settings;
        let deep = settings.seed_transactions.get().saturating_mul(self.rounds);
        let shallow = settings.neighbour_transactions.get();
        if self.fetch_histories(&[seed], deep, self.requests_left, true, progress) {
            self.require(seed)?;
            on_layer(self.ledger());
        }
        if self.source.0.backend.as_ref().is_some_and(|backend| backend.takes_whole_layers()) {
            for layer in (2..reach.hops).step_by(2) {
                let ledger = self.ledger();
                // A graph that is just full, with or without its seed, still counts what is cut.
                let addresses =
                    ranked_layer(&ledger, seed, layer, reach.max_nodes.saturating_add(2));
                if self.fetch_histories(&addresses, self.rounds, self.requests_left, true, progress)
                {
                    on_layer(self.ledger());
                }
            }
            return Ok(());
        }
        // First each layer leaves half for the next. What remains goes to breadth, then to depth.
        for (shared, cap) in [(true, shallow), (false, shallow), (false, deep)] {
            for layer in (2..reach.hops).step_by(2) {
                let ledger = self.ledger();
                let addresses = ranked_layer(&ledger, seed, layer, reach.max_nodes);
                if addresses.is_empty() {
                    break;
                }
                let left = self.requests_left;
                let requests = if shared && layer + 2 < reach.hops { left / 2 } else { left };
                if self.fetch_histories(&addresses, cap, requests, true, progress) && left > 0 {
                    on_layer(self.ledger());
                }
            }
            if self.requests_left == 0 || progress.check().is_err() {
                break;
            }
        }
        Ok(())
    }

    /// An empty ledger must not pass for an address that was never used.
    fn require(&self, seed: &str) -> Result<()> {
        match self.shortfall(seed).filter(|_| self.ledger().history(seed).held == 0) {
            None => Ok(()),
            Some(Shortfall::Cancelled) => Err(Cancelled.into()),
            Some(shortfall) => {
                let failure = shortfalls::failure(&Subject::History(seed.into()), &self.records());
                bail!("{seed}: {failure}: {shortfall}")
            }
        }
    }
}

/// The addresses of an even layer, by the most that can have flowed between each and the seed.
/// None if the layers up to it leave no room for its transactions.
fn ranked_layer<'a>(
    ledger: &'a Ledger,
    seed: &str,
    layer: usize,
    max_nodes: usize,
) -> Vec<&'a str> {
    let mut frontier: HashMap<_, _> =
        ledger.find_address(seed).map(|seed| (seed, Sats::ALL_MONEY)).into_iter().collect();
    let mut addresses: HashSet<AddressIndex> = frontier.keys().copied().collect();
    let mut transactions = HashSet::<TxIndex>::default();
    for _ in 0..layer / 2 {
        let mut next = HashMap::<_, Sats>::default();
        for &tx in frontier.keys().flat_map(|&address| ledger.activity(address)) {
            if !transactions.insert(tx) {
                continue;
            }
            let moved = moved(ledger.transaction(tx));
            let through = |(owner, &sats)| frontier.get(owner).map(|&flow: &Sats| flow.min(sats));
            let flow: Sats = moved.iter().filter_map(through).sum();
            for (owner, sats) in moved.into_iter().filter(|(owner, _)| !addresses.contains(owner)) {
                *next.entry(owner).or_default() += flow.min(sats);
            }
        }
        addresses.extend(next.keys());
        frontier = next;
    }
    if addresses.len() + transactions.len() >= max_nodes {
        return Vec::new();
    }
    let ranked = frontier.into_iter().map(|(at, flow)| (Reverse(flow), ledger.address(at)));
    ranked.sorted_unstable().map(|(_, name)| name).collect()
}

/// What each owner puts into or takes out of a transaction.
fn moved(tx: &Transaction<AddressIndex>) -> HashMap<AddressIndex, Sats> {
    let inputs = tx.inputs.iter().map(|input| (input.owner, input.value.unwrap_or_default()));
    let outputs = tx.outputs.iter().map(|output| (output.owner, output.value));
    let mut moved = HashMap::<_, Sats>::default();
    for (owner, sats) in inputs.chain(outputs) {
        if let Some(owner) = owner {
            *moved.entry(owner).or_default() += sats;
        }
    }
    moved
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::sketch::transaction;

    #[test]
    fn the_seeds_money_ranks_an_address_and_its_own_wealth_does_not() {
        let ledger = Ledger::new(vec![
            transaction(1, &[("exchange", 9000)], &[("seed", 10), ("change", 8990)]),
            transaction(2, &[("seed", 500)], &[("mule", 480), ("tip", 20)]),
            transaction(3, &[("mule", 480)], &[("far", 480)]),
        ]);
        assert_eq!(ranked_layer(&ledger, "seed", 2, 99), ["mule", "tip", "change", "exchange"]);
        assert_eq!(ranked_layer(&ledger, "seed", 4, 99), ["far"]);
        assert!(ranked_layer(&ledger, "seed", 2, 7).is_empty());
    }
}
