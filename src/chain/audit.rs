//! What a ledger lacks, as a few lines however large it is.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{
    AddressIndex, BlockAudit, BlockTally, Gap, Ledger, Name, ReportedHistory, Script, Transaction,
};
use crate::text::{counted, grouped};

/// More partial histories than this are summed up in one gap.
const HISTORIES_NAMED: usize = 3;

type Test = fn(&Transaction<AddressIndex>) -> bool;

/// Each reads as "no time for 3 of 20 transactions".
const FLAWS: [(&str, Test); 5] = [
    ("no prevouts, and so unknown payers and input amounts, in", Transaction::lacks_prevouts),
    ("inputs or outputs left out of", Transaction::omits_coins),
    ("more paid out than in, so probably inputs left out, in", |tx| {
        let inputs_known = !(tx.coinbase || tx.lacks_prevouts() || tx.omitted_inputs > 0);
        inputs_known && tx.output_sats() > tx.input_sats()
    }),
    ("no time for", |tx| tx.time.is_none()),
    ("coins of bare public keys (P2PK), which an address look-up may omit, in", |tx| {
        tx.inputs.iter().any(|input| input.script == Script::PublicKey)
            || tx.outputs.iter().any(|output| output.script == Script::PublicKey)
    }),
];

pub(super) fn flawed_transactions(transactions: &[Transaction<AddressIndex>]) -> Vec<Gap> {
    let flaws: Vec<[bool; FLAWS.len()]> =
        transactions.par_iter().map(|tx| FLAWS.map(|(_, test)| test(tx))).collect();
    let all = counted(transactions.len(), "transaction");
    let gaps = FLAWS.iter().enumerate().filter_map(|(flaw, (words, _))| {
        let mut flawed = transactions.iter().zip(&flaws).filter(|(_, has)| has[flaw]);
        let count = flawed.clone().count();
        let example = flawed.next()?.0.txid;
        let gap = Gap::missing(format!("{words} {} of {all}", grouped(count)));
        Some(gap.about(if count == 1 { example.to_string() } else { format!("such as {example}") }))
    });
    gaps.collect()
}

/// The gaps of the histories of which fewer transactions are `held` than were reported.
pub fn partial_histories(
    reported: &BTreeMap<Name, ReportedHistory>,
    held: impl Fn(&str) -> u64,
) -> Vec<Gap> {
    let partial: Vec<_> = reported
        .iter()
        .map(|(name, reported)| (name, held(name), reported.total))
        .filter(|(_, held, total)| held < total)
        .collect();
    let share =
        |held: u64, total: u64| format!("{} of {}", grouped(held), counted(total, "transaction"));
    if partial.len() <= HISTORIES_NAMED {
        let gap = |(name, held, total)| {
            Gap::missing(format!("a partial history: {}", share(held, total))).about(name)
        };
        return partial.into_iter().map(gap).collect();
    }
    let held = partial.iter().map(|(_, held, _)| held).sum();
    let total = partial.iter().fold(0, |sum: u64, (.., total)| sum.saturating_add(*total));
    let summary = format!("{}: {}", counted(partial.len(), "partial history"), share(held, total));
    let each = partial
        .iter()
        .map(|(name, held, total)| format!("{name}: {} of {}", grouped(*held), grouped(*total)));
    vec![Gap::missing(summary).about_some(each)]
}

pub(super) fn blocks(ledger: &Ledger) -> BlockAudit {
    let coverage = ledger.coverage();
    // The demo's blocks follow no consensus rules, and its world has no later ones.
    if coverage.blocks.is_empty() || coverage.simulated {
        return BlockAudit::default();
    }
    let mut held = BTreeMap::<u32, BlockTally>::new();
    for (_, tx) in ledger.transactions() {
        // One with no height lies beyond every block.
        held.entry(tx.height.unwrap_or(u32::MAX)).or_default().add(tx);
    }
    BlockAudit::new(&coverage.blocks, &held)
}
