//! Traces and exposures, as the template reads them.

use itertools::Itertools;
use serde_json::{Value, json};

use super::diagram::Diagram;
use super::{KeptExposure, KeptTrace, Movement, more};
use crate::text::date_time;
use crate::trace::{
    Direction, Finding, Hop, Path, Reason, Stop, Trace, TracedCoin, Variant, percent,
};

/// Past these a report says how many more there are. The case holds them all.
const DETAILED_COINS: usize = 6;
const PARTS: usize = 50;
const LISTED_COINS: usize = 2_000;
const LISTED_STEPS: usize = 2_000;
const COINS_PER_STEP: usize = 200;

pub(super) fn trace(kept: &KeptTrace, trace: &Trace, movements: &[&Movement]) -> Value {
    let ends = trace.ends.iter().map(|end| {
        let share = trace.share(end.sats);
        let parts = trace.parts(end.reason);
        let named = parts.iter().take(PARTS).map(|(name, sats)| (name, sats.to_string()));
        json!({
            "parts": named.collect_vec(), "more_parts": more(parts.len(), PARTS, "name"),
            "reason": end.reason, "name": end.reason.name(), "amount": end.sats.to_string(),
            "share": percent(share), "width": 100.0 * share, "count": end.counted(),
        })
    });
    let ending = trace.ending_coins().into_iter().map(|at| &trace.coins[at]).collect_vec();
    let notable =
        |coin: &&&TracedCoin| coin.stop.is_some_and(|stop| stop.reason() <= Reason::Coinjoin);
    let detailed =
        ending.iter().filter(notable).sorted_by_key(|coin| std::cmp::Reverse(coin.traced_sats));
    let detailed = detailed.take(DETAILED_COINS).map(|coin| {
        json!({ "amount": coin.traced_sats.to_string(), "ending": coin.ending(), "facts": trace.coin_facts(coin) })
    });
    let moves = movements.iter().map(|movement| {
        json!({ "since": date_time(movement.since), "moves": movement.moves.iter().map(ToString::to_string).collect_vec() })
    });
    let variant = |Variant { name, answer }: &Variant<Vec<_>>| json!({ "name": name, "answer": trace.contrast(answer) });
    let rule = trace.question.scope.rule;
    json!({
        "start": trace.question.start,
        "direction": trace.question.direction,
        "amount": trace.traced_sats.to_string(),
        "terms": trace.terms().join(", "),
        "rule": rule,
        "rule_meaning": rule.meaning(),
        "conserves": rule.conserves(),
        "history": trace.history.map(|history| history.to_string()),
        "traced_at": date_time(kept.traced_at),
        "ends": ends.collect_vec(),
        "listed": trace.listed_on_path(),
        "diagram": Diagram::new(trace),
        "detailed": detailed.collect_vec(),
        "ending": ending.iter().take(LISTED_COINS).map(|found| coin(trace, found)).collect_vec(),
        "more_ending": more(ending.len(), LISTED_COINS, "coin"),
        "steps": steps(trace),
        "more_steps": more(trace.steps.len(), LISTED_STEPS, "transaction"),
        "variants": kept.variants.iter().map(variant).collect_vec(),
        "movements": moves.collect_vec(),
        "gaps": trace.gaps.len(),
    })
}

/// A step's number in spend order.
fn number(trace: &Trace, step: usize) -> usize {
    match trace.question.direction {
        Direction::Forward => step + 1,
        Direction::Backward => trace.steps.len() - step,
    }
}

fn steps(trace: &Trace) -> Vec<Value> {
    let forward = trace.question.direction == Direction::Forward;
    let mut outputs = vec![Vec::new(); trace.steps.len()];
    for coin in &trace.coins {
        let maker = if forward { coin.from } else { coin.to };
        maker.into_iter().for_each(|step| outputs[step].push(coin));
    }
    let nearest = trace.steps.iter().zip(outputs).enumerate().take(LISTED_STEPS);
    let in_spend_order = nearest.sorted_by_key(|(at, _)| number(trace, *at));
    let view = in_spend_order.map(|(at, (step, outputs))| {
        json!({
            "number": number(trace, at),
            "txid": step.at.txid,
            "when": step.at.when(),
            "shape": format!("{} in, {} out", step.inputs, step.outputs),
            "coinjoin": step.coinjoin,
            "outputs": outputs.iter().take(COINS_PER_STEP).map(|found| coin(trace, found)).collect_vec(),
            "more": more(outputs.len(), COINS_PER_STEP, "output"),
        })
    });
    view.collect()
}

fn coin(trace: &Trace, coin: &TracedCoin) -> Value {
    let spender = if trace.question.direction == Direction::Forward { coin.to } else { coin.from };
    json!({
        "address": coin.owner(),
        "output": coin.id.map(|id| id.to_string()),
        "vout": coin.id.map(|id| id.vout),
        "when": coin.made.map(|made| made.when()),
        "value": coin.value_sats.to_string(),
        "traced": coin.traced_sats.to_string(),
        "spent_in": spender.map(|step| number(trace, step)),
        "reason": coin.stop.map(Stop::reason),
        "ending": coin.ending(),
        "why": coin.stop.map(Stop::why),
        "label": coin.label.as_ref().map(ToString::to_string),
        "listed": coin.is_listed(),
        "change": trace.change_of(coin),
    })
}

pub(super) fn exposure(KeptExposure { exposure, variants }: &KeptExposure, saved_at: i64) -> Value {
    let wallet = exposure.wallet.as_ref().map(|wallet| {
        json!({
            "summary": wallet.summary(), "listed": wallet.listed,
            "label": wallet.label.to_string(), "joined_by": wallet.joined_by,
        })
    });
    let variants = variants
        .iter()
        .map(|variant| json!({ "name": variant.name, "answer": variant.answer.to_string() }));
    json!({
        "address": exposure.address,
        "headline": exposure.headline(),
        "implicates": exposure.class.is_some_and(|class| class.implicates()),
        "terms": exposure.terms(),
        "screened_at": date_time(saved_at),
        "labels": exposure.labels.iter().map(ToString::to_string).collect_vec(),
        "wallet": wallet,
        "community": exposure.community.map(|community| community.summary()),
        "findings": exposure.findings.iter().map(finding).collect_vec(),
        "variants": variants.collect_vec(),
        "gaps": exposure.gaps.len(),
    })
}

fn finding(finding: &Finding) -> Value {
    let hop = |hop: &Hop| {
        json!({
            "output": hop.output(), "when": hop.at.when(), "to": hop.to,
            "value": hop.value_sats.to_string(), "remarks": hop.remarks(),
        })
    };
    let path = |path: &Path| {
        json!({
            "listed": path.listed, "label": path.label.to_string(), "timing": path.timing(),
            "amount": path.sats.to_string(), "hops": path.hops.iter().map(hop).collect_vec(),
        })
    };
    json!({
        "title": finding.title(),
        "amount": finding.amount(),
        "counts": finding.kind.is_exposure(),
        "caveat": finding.caveat(),
        "paths": finding.paths.iter().map(path).collect_vec(),
        "more": more(finding.transactions, finding.paths.len(), "transaction"),
    })
}
