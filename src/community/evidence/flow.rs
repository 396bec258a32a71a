//! Where the coins of listed wallets went. Only spends are followed, so time never runs backwards.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::iter::successors;

use foldhash::HashMap;

use crate::chain::{AddressIndex, Sats, TxIndex};
use crate::community::UserGraph;

#[derive(Debug, Clone, Copy)]
pub struct Coin {
    pub tx: TxIndex,
    pub vout: u32,
}

/// How each transaction downstream was first reached.
#[derive(Debug, Default)]
pub struct Flows(HashMap<TxIndex, Arrival>);

#[derive(Debug, Clone, Copy)]
struct Arrival {
    payer: AddressIndex,
    /// `None` where a listed wallet itself pays.
    by: Option<Coin>,
}

impl Flows {
    /// Goes breadth-first from `spends`, but not past dust, a CoinJoin or where `stops_at` says.
    /// Also gives the coins that were reached through someone else, the nearest first.
    pub fn follow(
        UserGraph { ledger, wallets, .. }: &UserGraph,
        spends: Vec<(TxIndex, AddressIndex)>,
        dust: Sats,
        stops_at: impl Fn(AddressIndex) -> bool,
    ) -> (Self, Vec<(AddressIndex, Coin)>) {
        let mut queue: VecDeque<TxIndex> = spends.iter().map(|&(tx, _)| tx).collect();
        let starts = spends.into_iter().map(|(tx, payer)| (tx, Arrival { payer, by: None }));
        let mut arrivals: HashMap<_, _> = starts.collect();
        let mut reached = Vec::new();
        while let Some(tx) = queue.pop_front() {
            let is_indirect = arrivals[&tx].by.is_some();
            for output in ledger.transaction(tx).outputs.iter().filter(|out| out.value > dust) {
                let Some(owner) = output.owner else { continue };
                let coin = Coin { tx, vout: output.vout };
                reached.extend(is_indirect.then_some((owner, coin)));
                if !stops_at(owner)
                    && let Some(spend) = ledger.spend_of(tx, output.vout)
                    && !wallets.mixes(spend.tx)
                    && let Entry::Vacant(entry) = arrivals.entry(spend.tx)
                {
                    entry.insert(Arrival { payer: owner, by: Some(coin) });
                    queue.push_back(spend.tx);
                }
            }
        }
        (Self(arrivals), reached)
    }

    /// A reached coin and those before it, back to a listed wallet's payment, each with its payer.
    pub fn back_from(&self, coin: Coin) -> impl Iterator<Item = (AddressIndex, Coin)> {
        successors(Some(coin), |coin| self.0[&coin.tx].by)
            .map(|coin| (self.0[&coin.tx].payer, coin))
    }
}
