//! Tells a CoinJoin by its protocol's shape. Equal outputs alone prove nothing: payouts have them.

use std::fmt;

use serde::Serialize;

use crate::chain::{Sats, Transaction};

const WASABI_MIN_PAYERS: usize = 24;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    JoinMarket,
    Whirlpool,
    #[strum(to_string = "Wasabi 1")]
    Wasabi1,
    #[strum(to_string = "Wasabi 2")]
    Wasabi2,
}

/// The inputs of one are never merged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct CoinJoin {
    pub protocol: Protocol,
    /// The commonest output value, and how many addresses receive it.
    pub denomination: Sats,
    pub equal_outputs: usize,
    /// An ordinary payment can have this shape too, so its edges stay and a trace goes on.
    pub only_possible: bool,
}

impl fmt::Display for CoinJoin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { protocol, denomination, equal_outputs, only_possible } = self;
        let doubt = if *only_possible { "possible " } else { "" };
        write!(f, "{doubt}{protocol} CoinJoin: {equal_outputs} outputs of {denomination}")
    }
}

pub fn coinjoin<Owner: Ord>(tx: &Transaction<Owner>) -> Option<CoinJoin> {
    if tx.inputs.len() < 2 || tx.outputs.len() < 3 {
        return None;
    }
    let repeated = repeated_values(tx);
    let &(equal, denomination) = repeated.iter().max()?;
    let stakes = stakes(tx);
    if stakes.len() < equal {
        return None;
    }
    let outputs = tx.output_count();
    let funded = can_fund(&stakes, equal, denomination);
    let crowded = stakes.len() >= WASABI_MIN_PAYERS;
    let in_denominations: usize = repeated.iter().map(|&(count, _)| count).sum();
    let near_a_tenth = (8_000_000..=12_000_000).contains(&denomination.0);

    let (protocol, only_possible) = match equal {
        5..=8 if tx.input_count() == equal && outputs == equal => (Protocol::Whirlpool, false),
        _ if !funded => return None,
        // A payout can repeat round amounts, but hardly a power of two or three.
        _ if crowded && repeated.len() >= 3 && 2 * in_denominations >= outputs && !near_a_tenth => {
            (Protocol::Wasabi2, !repeated.iter().any(|&(_, value)| is_odd_denomination(value)))
        }
        _ if crowded && repeated.iter().filter(|r| is_odd_denomination(r.1)).count() >= 3 => {
            (Protocol::Wasabi2, false)
        }
        10.. if crowded && near_a_tenth && 2 * outputs >= 3 * equal => (Protocol::Wasabi1, false),
        _ if outputs == 2 * equal || outputs == 2 * equal - 1 => (Protocol::JoinMarket, equal == 2),
        _ => return None,
    };
    Some(CoinJoin { protocol, denomination, equal_outputs: equal, only_possible })
}

/// Each value that goes to several addresses, after their number.
fn repeated_values<Owner: Ord>(tx: &Transaction<Owner>) -> Vec<(usize, Sats)> {
    let paid = tx.outputs.iter().filter(|output| output.value > Sats::ZERO);
    let mut paid: Vec<_> = paid.filter_map(|out| Some((out.value, out.owner.as_ref()?))).collect();
    paid.sort_unstable();
    paid.dedup();
    let equal = paid.chunk_by(|a, b| a.0 == b.0).filter(|equal| equal.len() > 1);
    equal.map(|equal| (equal.len(), equal[0].0)).collect()
}

/// What each paying address puts in. A coin of unknown value could be any.
fn stakes<Owner: Ord>(tx: &Transaction<Owner>) -> Vec<Sats> {
    let mut coins: Vec<_> = (tx.inputs.iter())
        .filter_map(|input| Some((input.owner.as_ref()?, input.value.unwrap_or(Sats::ALL_MONEY))))
        .collect();
    coins.sort_unstable();
    coins.chunk_by(|a, b| a.0 == b.0).map(|own| own.iter().map(|coin| coin.1).sum()).collect()
}

/// Whether so many parties could each have brought the denomination, less a maker's earnings.
/// In a payout, one large coin usually funds all the equal outputs.
fn can_fund(stakes: &[Sats], parties: usize, denomination: Sats) -> bool {
    let share = denomination.0 - denomination.0 / 20;
    let brought: Sats = stakes.iter().map(|stake| Sats(stake.0.min(share))).sum();
    brought.0 / share >= parties as u64
}

/// Wasabi 2's denominations other than the round ones: 2ⁿ, 3ⁿ and 2·3ⁿ satoshis.
fn is_odd_denomination(Sats(value): Sats) -> bool {
    let power_of_three = |value: u64| 3u64.pow(value.ilog(3)) == value;
    value >= 5000
        && (value.is_power_of_two()
            || power_of_three(value)
            || value % 2 == 0 && power_of_three(value / 2))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::sketch::transaction;

    /// Every input and output has an address of its own.
    fn shape(inputs: &[u64], outputs: &[u64]) -> Option<(Protocol, bool)> {
        let names: Vec<String> = (0..inputs.len() + outputs.len()).map(|n| n.to_string()).collect();
        let values = inputs.iter().chain(outputs).copied();
        let coins: Vec<(&str, u64)> = names.iter().map(String::as_str).zip(values).collect();
        let (inputs, outputs) = coins.split_at(inputs.len());
        coinjoin(&transaction(1, inputs, outputs))
            .map(|found| (found.protocol, found.only_possible))
    }

    fn with_change(equal: &[u64], changes: u64) -> Vec<u64> {
        equal.iter().copied().chain((0..changes).map(|n| 70_001 + n)).collect()
    }

    #[test]
    fn each_protocol_is_known() {
        let sure = |protocol| Some((protocol, false));
        assert_eq!(shape(&[1_010_000; 5], &[1_000_000; 5]), sure(Protocol::Whirlpool));
        assert_eq!(shape(&[1_010_000; 8], &[1_000_000; 8]), sure(Protocol::Whirlpool));
        for changes in [3, 4] {
            let outputs = with_change(&[1_000_000; 4], changes);
            assert_eq!(shape(&[2_000_000; 5], &outputs), sure(Protocol::JoinMarket));
        }
        let rounds = [vec![9_870_000; 40], vec![19_740_000; 9], vec![39_480_000; 3]].concat();
        assert_eq!(shape(&[30_000_000; 55], &with_change(&rounds, 38)), sure(Protocol::Wasabi1));
        let mixed = [[2_097_152; 20], [531_441; 20], [5_000_000; 20]].concat();
        assert_eq!(shape(&[6_000_000; 60], &with_change(&mixed, 6)), sure(Protocol::Wasabi2));
    }

    #[test]
    fn two_parties_or_only_round_denominations_are_just_possible() {
        let two = with_change(&[100_000; 2], 2);
        assert_eq!(shape(&[200_000; 2], &two), Some((Protocol::JoinMarket, true)));
        let round = [[1_000_000; 20], [2_000_000; 20], [5_000_000; 20]].concat();
        assert_eq!(shape(&[6_000_000; 60], &round), Some((Protocol::Wasabi2, true)));
    }

    #[test]
    fn sweeps_and_payouts_are_not_coinjoins() {
        assert_eq!(shape(&[1_000_000; 80], &[79_000_000]), None);
        assert_eq!(shape(&[900_000_000; 2], &with_change(&[1_000_000; 90], 1)), None);
        assert_eq!(shape(&[20_000_000; 60], &with_change(&[10_000_000; 30], 1)), None);
        assert_eq!(shape(&[2_000_000; 5], &with_change(&[1_000_000; 5], 1)), None);
        let topped_up = [90_000_000, 4_000, 5_000];
        assert_eq!(shape(&topped_up, &with_change(&[1_000_000; 3], 3)), None);
    }

    #[test]
    fn equal_outputs_to_one_address_mix_nothing() {
        let outputs = [("x", 500), ("x", 500), ("y", 7), ("z", 8)];
        assert_eq!(coinjoin(&transaction(1, &[("a", 600), ("b", 600)], &outputs)), None);
    }
}
