//! What has happened to the coins since an earlier trace of the same start.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{CoinId, Direction, Moment, Reason, Trace, TracedCoin};
use crate::chain::{Ledger, Sats, Txid};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Move {
    /// A coin with no known spend now has one.
    Spent {
        coin: CoinId,
        traced_sats: Sats,
        was_unspent: bool,
        by: Moment,
    },
    /// A payment to the starting address that is new, or newly loaded.
    Paid {
        coin: CoinId,
        sats: Sats,
    },
    Confirmed {
        txid: Txid,
        height: u32,
    },
    Reorganised {
        txid: Txid,
        from_height: u32,
        to_height: Option<u32>,
    },
    /// The source no longer gives a transaction of the path.
    Gone {
        txid: Txid,
    },
}

impl Trace {
    /// `ledger` is the one that this trace was made from.
    pub fn moves_since(&self, earlier: &Self, ledger: &Ledger) -> Vec<Move> {
        let before: BTreeMap<CoinId, &TracedCoin> =
            earlier.coins.iter().filter_map(|coin| Some((coin.id?, coin))).collect();
        let same_payments = self.question.payments == earlier.question.payments
            && self.question.scope.at_height == earlier.question.scope.at_height;
        let forward = self.question.direction == Direction::Forward;
        let moved = |now: &TracedCoin| {
            let coin = now.id?;
            match before.get(&coin) {
                None if now.from.is_none() && same_payments => {
                    Some(Move::Paid { coin, sats: now.value_sats })
                }
                Some(then) if forward && then.spent.is_none() => Some(Move::Spent {
                    coin,
                    traced_sats: then.traced_sats,
                    was_unspent: then.stop.is_some_and(|stop| stop.reason() == Reason::Unspent),
                    by: now.spent?,
                }),
                _ => None,
            }
        };
        let mut moves: Vec<Move> = self.coins.iter().filter_map(moved).collect();

        let made = earlier.coins.iter().filter_map(|coin| coin.made);
        let relied_on = made.chain(earlier.steps.iter().map(|step| step.at));
        let heights: BTreeMap<Txid, Option<u32>> =
            relied_on.map(|at| (at.txid, at.height)).collect();
        moves.extend(heights.into_iter().filter_map(|(txid, then)| {
            let now = ledger.find_transaction(txid).map(|tx| ledger.transaction(tx).height);
            match (then, now) {
                // Another question may simply not have loaded it.
                (_, None) if self.question == earlier.question => Some(Move::Gone { txid }),
                (None, Some(Some(height))) => Some(Move::Confirmed { txid, height }),
                (Some(from_height), Some(to_height)) if to_height != then => {
                    Some(Move::Reorganised { txid, from_height, to_height })
                }
                _ => None,
            }
        }));
        moves
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Spent { coin, traced_sats, was_unspent, by } => {
                let was = if *was_unspent { "was unspent" } else { "had no known spend" };
                write!(
                    f,
                    "{traced_sats} in {coin} {was}, and is spent by {} ({})",
                    by.txid,
                    by.when()
                )
            }
            Self::Paid { coin, sats } => {
                write!(f, "{sats} in {coin} is a payment that the earlier trace lacked")
            }
            Self::Confirmed { txid, height } => write!(f, "{txid} is now in block {height}"),
            Self::Reorganised { txid, from_height, to_height: Some(height) } => {
                write!(f, "{txid} was reorganised from block {from_height} to {height}")
            }
            Self::Reorganised { txid, from_height, to_height: None } => {
                write!(f, "{txid} was in block {from_height}, and is now in none")
            }
            Self::Gone { txid } => {
                write!(f, "{txid} is no longer in the source: replaced, reorganised or not loaded")
            }
        }
    }
}
