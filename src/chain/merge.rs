//! Many copies of a transaction, from sources that each know a part, become one.

use std::cmp::Reverse;
use std::mem;

use foldhash::HashMap;
use rayon::prelude::*;

use super::blocks::REPEATED_COINBASES;
use super::{Gap, Input, Name, Outpoint, Parent, Script, Transaction, Txid, is_stand_in};
use crate::text::counted;

/// Leaves one transaction per txid, in txid order, whatever order the copies came in.
pub(super) fn merge_copies(transactions: &mut Vec<Transaction>) -> Option<Gap> {
    transactions.par_sort_unstable_by(|a, b| {
        a.txid.cmp(&b.txid).then_with(|| (lacks(a), a).cmp(&(lacks(b), b)))
    });
    let mut disputed = Vec::new();
    let mut other_ids = HashMap::default();
    transactions.dedup_by(|copy, kept| {
        if copy.txid != kept.txid {
            return false;
        }
        if contradict(kept, copy) {
            disputed.push(kept.txid);
        }
        absorb(kept, copy);
        if let Some(id) = copy.explorer_id
            && *kept.explorer_id.get_or_insert(id) != id
        {
            other_ids.insert(id, kept.txid);
        }
        true
    });
    name_parents_by_txid(transactions, &other_ids);
    disputed.dedup();
    let summary = format!(
        "copies of {} contradict each other; the fullest was kept",
        counted(disputed.len(), "transaction")
    );
    (!disputed.is_empty()).then(|| Gap::missing(summary).about_some(disputed))
}

/// Orders copies from the fullest. Blockchain.com's come later, since its times are those of first
/// sight and not of the block.
fn lacks(tx: &Transaction) -> impl Ord {
    let known = tx.inputs.iter().filter(|input| input.value.is_some()).count();
    (Reverse(known + tx.outputs.len()), tx.height.is_none(), tx.explorer_id.is_some())
}

fn contradict(a: &Transaction, b: &Transaction) -> bool {
    let differ = |a: &Option<Name>, b: &Option<Name>| matches!((a, b), (Some(a), Some(b)) if a != b && !is_stand_in(a) && !is_stand_in(b));
    let whole = |tx: &Transaction| tx.omitted_inputs == 0;
    let inputs_differ = a.inputs.len() != b.inputs.len()
        || a.inputs.iter().zip(&b.inputs).any(|(a, b)| {
            a.value.zip(b.value).is_some_and(|(a, b)| a != b) || differ(&a.owner, &b.owner)
        });
    let outputs_differ = b.outputs.iter().any(|b| {
        a.output(b.vout).is_some_and(|a| a.value != b.value || differ(&a.owner, &b.owner))
    });
    let moved = a
        .height
        .zip(b.height)
        .is_some_and(|(a, b)| a != b && !REPEATED_COINBASES.contains(&(a.min(b), a.max(b))));
    (whole(a) && whole(b) && inputs_differ)
        || outputs_differ
        || a.output_count() != b.output_count()
        || moved
}

/// Adds to `kept` what only `copy` knows, and changes nothing that it knew.
fn absorb(kept: &mut Transaction, copy: &mut Transaction) {
    if kept.height.is_none() && copy.height.is_some() {
        (kept.height, kept.time) = (copy.height, copy.time.or(kept.time));
    }
    kept.time = kept.time.or(copy.time);
    absorb_inputs(kept, copy);
    let listed = kept.outputs.len();
    for output in copy.outputs.drain(..) {
        match kept.outputs[..listed].binary_search_by_key(&output.vout, |known| known.vout) {
            Ok(at) => {
                let known = &mut kept.outputs[at];
                known.spent = known.spent.max(output.spent);
                learn_lock((&mut known.owner, &mut known.script), output.owner, output.script);
            }
            Err(_) if kept.omitted_outputs > 0 => {
                kept.omitted_outputs -= 1;
                kept.outputs.push(output);
            }
            Err(_) => {}
        }
    }
    kept.outputs.sort_by_key(|output| output.vout);
}

fn absorb_inputs(kept: &mut Transaction, copy: &mut Transaction) {
    if kept.omitted_inputs > 0 && copy.omitted_inputs == 0 {
        mem::swap(&mut kept.inputs, &mut copy.inputs);
        mem::swap(&mut kept.omitted_inputs, &mut copy.omitted_inputs);
        kept.coinbase = copy.coinbase;
    }
    if copy.omitted_inputs == 0 {
        if kept.inputs.len() == copy.inputs.len() {
            kept.inputs.iter_mut().zip(copy.inputs.drain(..)).for_each(|(a, b)| learn(a, b));
        }
        return;
    }
    // A partial list has no positions, so only its outpoints tell which inputs it holds.
    let places: HashMap<Outpoint, usize> =
        kept.inputs.iter().zip(0..).filter_map(|(input, at)| Some((input.spends?, at))).collect();
    let named_alike = places.len() == kept.inputs.len() && kept.explorer_id == copy.explorer_id;
    for input in copy.inputs.drain(..) {
        let Some(outpoint) = input.spends else { continue };
        if let Some(&at) = places.get(&outpoint) {
            learn(&mut kept.inputs[at], input);
        } else if kept.omitted_inputs > 0 && named_alike {
            kept.omitted_inputs -= 1;
            kept.inputs.push(input);
        }
    }
}

/// Fills what an input lacks from another account of it.
pub(super) fn learn(input: &mut Input, other: Input) {
    input.value = input.value.or(other.value);
    let worth =
        |spends: Option<Outpoint>| spends.map(|coin| matches!(coin.parent, Parent::Txid(_)));
    if worth(other.spends) > worth(input.spends) {
        input.spends = other.spends;
    }
    learn_lock((&mut input.owner, &mut input.script), other.owner, other.script);
}

fn learn_lock(known: (&mut Option<Name>, &mut Script), owner: Option<Name>, script: Script) {
    let worth = |name: &Option<Name>| name.as_deref().map(|name| !is_stand_in(name));
    if worth(&owner) > worth(known.0) {
        *known.0 = owner;
    }
    *known.1 = script.max(*known.1);
}

/// Blockchain.com has renumbered its transactions, so old and new files name one parent differently.
fn name_parents_by_txid(transactions: &mut [Transaction], txids: &HashMap<u64, Txid>) {
    if txids.is_empty() {
        return;
    }
    for input in transactions.iter_mut().flat_map(|tx| &mut tx.inputs) {
        if let Some(Outpoint { parent, .. }) = &mut input.spends
            && let Parent::ExplorerId(id) = parent
            && let Some(&txid) = txids.get(id)
        {
            *parent = Parent::Txid(txid);
        }
    }
}
