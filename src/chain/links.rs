//! What transactions tell about each other: the coins that they spend, and rival claims on a coin.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::merge::learn;
use super::{Gap, Input, Outpoint, Parent, Transaction, Txid};
use crate::text::counted;

/// Completes each input from the output that it spends. The transactions are in txid order.
pub(super) fn fill_prevouts(transactions: &mut [Transaction]) {
    let held = &*transactions;
    let by_explorer_id = LazyLock::new(|| {
        held.iter().filter_map(|tx| Some((tx.explorer_id?, tx))).collect::<HashMap<_, _>>()
    });
    let prevout = |input: &Input| {
        let Outpoint { parent, vout } = input.spends.filter(|_| input.is_vague())?;
        let parent = match parent {
            Parent::Txid(txid) => &held[held.binary_search_by_key(&txid, |tx| tx.txid).ok()?],
            Parent::ExplorerId(id) => by_explorer_id.get(&id)?,
        };
        let coin = parent.output(vout)?;
        Some(Input {
            spends: None,
            owner: coin.owner.clone(),
            value: Some(coin.value),
            script: coin.script,
        })
    };
    let found: Vec<_> = (held.par_iter().enumerate())
        .flat_map_iter(|(tx, spender)| {
            let inputs = spender.inputs.iter().enumerate();
            inputs.filter_map(move |(at, input)| Some((tx, at, prevout(input)?)))
        })
        .collect();
    drop(by_explorer_id);
    for (tx, at, prevout) in found {
        learn(&mut transactions[tx].inputs[at], prevout);
    }
}

/// Files saved at different times can hold both a payment and the one that replaced it. Where one
/// of two rivals is confirmed, the other never happened, and is dropped.
pub(super) fn settle_double_spends(transactions: &mut Vec<Transaction>) -> Vec<Gap> {
    let hash = |coin: Outpoint| FixedState::default().hash_one(coin);
    let mut hashes: Vec<u64> = transactions.par_iter().flat_map_iter(coins).map(hash).collect();
    hashes.par_sort_unstable();
    let repeated: HashSet<u64> =
        hashes.array_windows().filter(|[a, b]| a == b).map(|[a, _]| *a).collect();
    if repeated.is_empty() {
        return Vec::new();
    }
    let mut claims: HashMap<Outpoint, Vec<(Txid, bool)>> = HashMap::default();
    for tx in transactions.iter() {
        for coin in coins(tx).filter(|&coin| repeated.contains(&hash(coin))) {
            claims.entry(coin).or_default().push((tx.txid, tx.height.is_some()));
        }
    }
    let contests = || claims.values().filter(|rivals| rivals.len() > 1);
    let replaced: BTreeSet<Txid> = contests()
        .filter(|rivals| rivals.iter().any(|&(_, confirmed)| confirmed))
        .flatten()
        .filter_map(|&(txid, confirmed)| (!confirmed).then_some(txid))
        .collect();
    let unsettled: BTreeSet<Txid> = contests()
        .map(|rivals| rivals.iter().map(|&(txid, _)| txid).filter(|txid| !replaced.contains(txid)))
        .filter(|standing| standing.clone().count() > 1)
        .flatten()
        .collect();
    transactions.retain(|tx| !replaced.contains(&tx.txid));
    let unconfirmed = counted(replaced.len(), "unconfirmed transaction");
    let rivals = counted(unsettled.len(), "transaction");
    [
        (format!("left out {unconfirmed} whose coins a confirmed one spent"), replaced),
        (
            format!("{rivals} spend the same coins, so not all of them can be on the chain"),
            unsettled,
        ),
    ]
    .into_iter()
    .filter(|(_, txids)| !txids.is_empty())
    .map(|(summary, txids)| Gap::missing(summary).about_some(txids))
    .collect()
}

fn coins(tx: &Transaction) -> impl Iterator<Item = Outpoint> {
    tx.inputs.iter().filter_map(|input| input.spends)
}
