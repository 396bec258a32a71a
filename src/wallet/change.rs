//! Guesses which output returns to the payer, and says why.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;

use super::{coinjoin, peel_remainder};
use crate::chain::{AddressIndex, Ledger, Output, TxIndex};

/// A payment is often a multiple of this many satoshis; change seldom is.
const ROUND: u64 = 10_000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    pub vout: u32,
    /// The strongest first.
    pub reasons: Vec<ChangeReason>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum ChangeReason {
    #[strum(to_string = "goes back to a paying address")]
    BackToPayer,
    #[strum(to_string = "carries on a peel chain")]
    PeelChain,
    #[strum(to_string = "the only amount that is not round")]
    NotRound,
    #[strum(to_string = "the only address of the inputs' type")]
    SameType,
    #[strum(to_string = "the only amount below every input")]
    BelowInputs,
    #[strum(to_string = "the only address not seen before")]
    NewAddress,
}

impl ChangeReason {
    /// An address can look new only because its past is not loaded, so that alone is too little.
    fn weight(self) -> u32 {
        match self {
            Self::BackToPayer | Self::PeelChain => 3,
            Self::NotRound | Self::SameType | Self::BelowInputs => 2,
            Self::NewAddress => 1,
        }
    }
}

/// `None` where the signs are weak or disagree.
pub fn guess_change(ledger: &Ledger, index: TxIndex) -> Option<Change> {
    let tx = ledger.transaction(index);
    let several_payees = tx.payees().nth(1).is_some();
    if tx.payers().next().is_none() || !several_payees || tx.omits_coins() || coinjoin(tx).is_some()
    {
        return None;
    }
    let payers: Vec<AddressIndex> = tx.payers().copied().sorted_unstable().collect();
    let is_payer = |out: &&Output<_>| out.owner.is_some_and(|o| payers.binary_search(&o).is_ok());
    if let Some(output) = tx.outputs.iter().find(is_payer) {
        return Some(Change { vout: output.vout, reasons: vec![ChangeReason::BackToPayer] });
    }
    let weight = |change: &Change| change.reasons.iter().map(|reason| reason.weight()).sum::<u32>();
    let by_output = signs(ledger, index).into_iter().into_group_map().into_iter();
    let mut candidates = by_output
        .map(|(vout, reasons)| Change { vout, reasons })
        .sorted_by_key(|change| Reverse(weight(change)));
    let best = candidates.next()?;
    let against = candidates.next().map_or(1, |second| weight(&second));
    (weight(&best) >= 2 * against).then_some(best)
}

/// Each sign that singles out one output, with that output.
fn signs(ledger: &Ledger, index: TxIndex) -> Vec<(u32, ChangeReason)> {
    let tx = ledger.transaction(index);
    let only = |test: &dyn Fn(AddressIndex, u64) -> bool| {
        let passes = |out: &&Output<_>| out.owner.is_some_and(|owner| test(owner, out.value.0));
        tx.outputs.iter().filter(passes).exactly_one().ok().map(|output| output.vout)
    };
    let kind = |&address: &AddressIndex| address_type(ledger.address(address));
    let payers_type = tx.payers().map(kind).all_equal_value().ok();
    // With a single input every output is smaller.
    let smallest_input = tx.inputs.iter().map(|input| input.value).min().flatten();
    let smallest_input = smallest_input.filter(|_| tx.inputs.len() > 1);
    let signs = [
        (peel_remainder(ledger, index), ChangeReason::PeelChain),
        (only(&|_, value| value % ROUND != 0), ChangeReason::NotRound),
        (only(&|owner, _| Some(kind(&owner)) == payers_type), ChangeReason::SameType),
        (only(&|_, value| smallest_input.is_some_and(|s| value < s.0)), ChangeReason::BelowInputs),
        (only(&|owner, _| ledger.activity(owner)[0] == index), ChangeReason::NewAddress),
    ];
    signs.into_iter().filter_map(|(vout, reason)| Some((vout?, reason))).collect()
}

fn address_type(address: &str) -> Option<&'static str> {
    ["1", "3", "bc1q", "bc1p"].into_iter().find(|prefix| address.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::ChangeReason::*;
    use super::*;
    use crate::chain::sketch::transaction;

    fn guess(inputs: &[(&str, u64)], outputs: &[(&str, u64)]) -> Option<(u32, Vec<ChangeReason>)> {
        let earlier = transaction(0, &[], &[("1shop", 5), ("3shop", 5)]);
        let ledger = Ledger::new(vec![earlier, transaction(1, inputs, outputs)]);
        guess_change(&ledger, TxIndex(1)).map(|change| (change.vout, change.reasons))
    }

    #[test]
    fn agreeing_signs_are_all_named() {
        let inputs = [("1a", 300_000), ("1b", 300_000)];
        let found = guess(&inputs, &[("3shop", 500_000), ("1c", 98_765)]);
        assert_eq!(found, Some((1, vec![NotRound, SameType, BelowInputs, NewAddress])));
    }

    #[test]
    fn change_to_a_paying_address_settles_it() {
        let found = guess(&[("1a", 900_000)], &[("1new", 123), ("1a", 500_000)]);
        assert_eq!(found, Some((1, vec![BackToPayer])));
    }

    #[test]
    fn weak_or_opposed_signs_give_no_guess() {
        assert_eq!(guess(&[("1a", 900_000)], &[("1shop", 123), ("1new", 456)]), None);
        assert_eq!(guess(&[("1a", 900_000)], &[("1shop", 500_000), ("3shop", 456)]), None);
        assert_eq!(guess(&[("1a", 900_000)], &[("1new", 899_123)]), None);
    }
}
