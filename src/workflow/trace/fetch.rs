//! Asks a live source for what a trace still lacks, the largest coins first.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;

use super::{Ground, exposure_questions};
use crate::chain::{Address, Gap, Sats};
use crate::progress::Progress;
use crate::source::Load;
use crate::text::counted;
use crate::trace::{Heuristic, Question, Scope, Start, Want};
use crate::wallet::Rules;
use crate::workflow::{Context, labels};

/// Under a budget, a coin this many times smaller than the largest waits for a later round.
const WAITS_BELOW: u64 = 10;
/// Past a service the paths fan out to all of its customers.
const HOPS_THROUGH: u32 = 4;

/// The payment that is looked for can lie deep in a history, so a trace's start gets a long one.
pub fn load_start(load: &mut Load, start: &Start, progress: &Progress) {
    if let Start::Address(address) = start {
        load.seed_history(address.as_str(), progress);
    }
}

/// A cancelled load still gives what has come by then.
pub fn gather(
    context: &Context,
    load: &mut Load,
    questions: &[Question],
    rules: &Rules,
    progress: &Progress,
) -> Result<Ground> {
    for question in questions {
        match &question.start {
            Start::Address(address) => load.histories(&[address.as_str()], progress),
            Start::Transaction(txid) => load.transactions(&[*txid], progress),
            Start::Coin(coin) => load.transactions(&[coin.txid], progress),
        }
    }
    let current_height = load.tip(progress);
    let allowed = context.config.trace.max_fetched_transactions;
    let limit = load.ledger().transaction_count() + allowed;
    let mut asked = BTreeSet::new();
    loop {
        let (ledger, source) = (load.ledger(), load.source().name().into());
        let labels = labels::for_ledger(context, &ledger, &Progress::default())?.into();
        let (rules, gaps) = (rules.clone(), Vec::new());
        let mut ground = Ground { ledger, labels, rules, source, current_height, gaps };
        if !load.source().is_live() || progress.check().is_err() {
            return Ok(ground);
        }
        let mut wants = wants(&ground, questions);
        wants.retain(|(want, _)| !asked.contains(want));
        let Some(&(_, largest)) = wants.first() else { return Ok(ground) };
        let room = limit.saturating_sub(ground.ledger.transaction_count());
        if room == 0 {
            let fetched = counted(allowed, "transaction");
            ground.gaps.push(Gap::limit(format!("fetching stopped after {fetched}")));
            return Ok(ground);
        }
        let least = load.source().budget().map_or(0, |_| largest.0 / WAITS_BELOW);
        let (mut spends, mut parents) = (Vec::new(), Vec::new());
        for (want, _) in wants.into_iter().take_while(|(_, sats)| sats.0 >= least).take(room) {
            match want {
                Want::Spend(coin) => spends.push((coin.txid, coin.vout)),
                Want::Parent(parent) => parents.push(parent),
            }
            asked.insert(want);
        }
        load.parents(&parents, progress);
        load.spends(&spends, progress);
    }
}

/// What is left of the budget looks a little way past services and CoinJoins, so that a path
/// through one can be shown as such.
pub fn gather_around(
    context: &Context,
    load: &mut Load,
    address: &Address,
    scope: &Scope,
    rules: &Rules,
    progress: &Progress,
) -> Result<Ground> {
    let ground = gather(context, load, &exposure_questions(address, scope), rules, progress)?;
    if !load.source().is_live() || !ground.gaps.is_empty() {
        return Ok(ground);
    }
    let mut open = scope.clone();
    open.depth = Some(scope.depth.map_or(HOPS_THROUGH, |depth| depth.min(HOPS_THROUGH)));
    open.without.extend([Heuristic::Services, Heuristic::Coinjoins]);
    gather(context, load, &exposure_questions(address, &open), rules, progress)
}

fn wants(ground: &Ground, questions: &[Question]) -> Vec<(Want, Sats)> {
    let wallets = ground.wallets(questions.first().and_then(|first| first.scope.at_height));
    let tracer = ground.tracer(&wallets);
    let mut wants: Vec<_> = questions.iter().flat_map(|question| tracer.wants(question)).collect();
    wants.sort_by_key(|&(want, sats)| (Reverse(sats), want));
    wants
}
