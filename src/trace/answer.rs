//! A finished trace. It names everything in full, so it can be shown and kept without its ledger.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{CoinId, Question, Reason, Stop, Tip};
use crate::chain::{Gap, Ledger, Sats, TxIndex, Txid};
use crate::label::{Label, Standing};
use crate::text;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub question: Question,
    pub traced_sats: Sats,
    /// One for each reason that took any value.
    pub ends: Vec<End>,
    /// In the order of the trace: each comes after all that lead to it.
    pub steps: Vec<Step>,
    pub coins: Vec<TracedCoin>,
    /// Of a starting address.
    pub history: Option<Fetched>,
    pub tip: Option<Tip>,
    pub simulated: bool,
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct End {
    pub reason: Reason,
    pub sats: Sats,
    /// Coins, or for fees transactions.
    pub count: usize,
}

/// How much of an address's history the source holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fetched {
    pub held: u64,
    pub total: Option<u64>,
}

/// A transaction, and when it was mined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    pub txid: Txid,
    pub height: Option<u32>,
    pub time: Option<i64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub at: Moment,
    pub inputs: usize,
    pub outputs: usize,
    pub traced_sats: Sats,
    /// The traced part of its fee.
    pub fee_sats: Sats,
    pub change: Option<Change>,
    /// The CoinJoin that it may be.
    pub coinjoin: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// `None` where the analyst says that there is none.
    pub vout: Option<u32>,
    pub by_analyst: bool,
    pub reasons: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TracedCoin {
    /// `None` where the source does not name the transaction that made it.
    pub id: Option<CoinId>,
    pub address: Option<String>,
    pub value_sats: Sats,
    pub traced_sats: Sats,
    /// The part of that with which the trace starts here.
    pub fresh_sats: Sats,
    pub made: Option<Moment>,
    pub spent: Option<Moment>,
    /// The places in `steps` that it comes from and goes to.
    pub from: Option<usize>,
    pub to: Option<usize>,
    pub stop: Option<Stop>,
    /// The gravest label of its address.
    pub label: Option<Label>,
    pub service: Option<Box<Service>>,
    /// The kind of CoinJoin that stopped it.
    pub coinjoin: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Service {
    pub label: Label,
    /// Where the coin's own address has no label: the labelled one that it shares a wallet with.
    pub same_wallet_as: Option<String>,
    /// Where most of the coin's later spend went, if that is the same service's address.
    pub swept_to: Option<String>,
    /// Where the paying transaction looks like the service's own sweep: the traced coins that it
    /// gathered, by their place in `coins`. A guess.
    pub possible_deposits: Vec<usize>,
}

impl Trace {
    /// Whether its places all exist and lead onward. One that is read from a case may not.
    pub fn is_sound(&self) -> bool {
        let mut entered = vec![false; self.steps.len()];
        let sound = |coin: &TracedCoin| {
            let deposits = coin.service.iter().flat_map(|service| &service.possible_deposits);
            let onward = coin.to.is_none_or(|to| {
                coin.from < Some(to) && entered.get_mut(to).map(|seen| *seen = true).is_some()
            });
            onward
                && coin.from.is_none_or(|from| from < self.steps.len())
                && deposits.max().is_none_or(|&at| at < self.coins.len())
        };
        self.coins.iter().all(sound) && !entered.contains(&false)
    }

    pub fn ended(&self, reason: Reason) -> Sats {
        self.ends.iter().filter(|end| end.reason == reason).map(|end| end.sats).sum()
    }

    /// The places in `coins` of those that end, by reason and then the largest first.
    pub fn ending_coins(&self) -> Vec<usize> {
        let mut ending: Vec<usize> =
            (0..self.coins.len()).filter(|&at| self.coins[at].stop.is_some()).collect();
        ending.sort_by_key(|&at| {
            let coin = &self.coins[at];
            (coin.stop.map(Stop::reason), Reverse(coin.traced_sats))
        });
        ending
    }

    /// An end's value by service, by kind of CoinJoin or by cause, the largest first.
    pub fn parts(&self, reason: Reason) -> Vec<(&str, Sats)> {
        let parts = self.coins.iter().filter_map(|coin| {
            let stop = coin.stop.filter(|stop| stop.reason() == reason)?;
            let service = coin.service.as_ref().map(|service| &service.label.name);
            Some((
                service.or(coin.coinjoin.as_ref()).map_or(stop.why(), String::as_str),
                coin.traced_sats,
            ))
        });
        let totals = parts.into_grouping_map().sum().into_iter();
        totals.sorted_by_key(|&(name, sats)| (Reverse(sats), name)).collect()
    }

    /// Each listed address that the coins pass, other than the start, the largest amount first.
    pub fn listed_on_path(&self) -> Vec<String> {
        let start = self.question.start.to_string();
        let listed = self.coins.iter().filter(|coin| coin.is_listed() && coin.owner() != start);
        let passes =
            listed.into_group_map_by(|&coin| coin.owner()).into_iter().map(|(address, coins)| {
                let by_step = |step: fn(&TracedCoin) -> Option<usize>| {
                    coins
                        .iter()
                        .map(|&coin| (step(coin), coin.traced_sats))
                        .into_grouping_map()
                        .sum()
                };
                // What a step hands back to the address, as change, has passed it already.
                let (mut put_in, taken) = (by_step(|coin| coin.to), by_step(|coin| coin.from));
                put_in.remove(&None);
                let new = taken.iter().filter_map(|(step, sats)| {
                    sats.checked_sub(put_in.get(step).copied().unwrap_or_default())
                });
                (Reverse(new.sum::<Sats>()), address, coins[0].label.as_ref())
            });
        let spell = |(sats, address, label): (Reverse<Sats>, _, Option<&Label>)| {
            Some(format!("{} through {address}: {}", sats.0, label?))
        };
        passes.sorted().filter_map(spell).collect()
    }

    /// An end's part of all that ended, from 0 to 1.
    pub fn share(&self, sats: Sats) -> f64 {
        super::share(sats, self.ends.iter().map(|end| end.sats).sum())
    }

    /// Other ends in words, if they differ from these.
    pub fn contrast(&self, other: &[End]) -> String {
        let amounts = |ends: &[End]| ends.iter().map(|end| (end.reason, end.sats)).collect_vec();
        match amounts(other) == amounts(&self.ends) {
            true => "the same".into(),
            false => {
                other.iter().map(|end| format!("{} {}", end.reason.name(), end.sats)).join(", ")
            }
        }
    }

    /// The overrides and stops that name nothing on the path, as a mistyped one does.
    pub fn unused_overrides(&self) -> Vec<String> {
        let is_step = |txid, vout: Option<u32>| {
            self.steps.iter().any(|step| {
                step.at.txid == txid && vout.is_none_or(|vout| (vout as usize) < step.outputs)
            })
        };
        let change = self.question.change.iter().filter(|&(&txid, &vout)| !is_step(txid, vout));
        let change = change.map(|(&txid, vout)| {
            vout.map_or(txid.to_string(), |vout| CoinId { txid, vout }.to_string())
        });
        let stops = self
            .question
            .stops
            .iter()
            .filter(|&&id| self.coins.iter().all(|coin| coin.id != Some(id)));
        change.chain(stops.map(ToString::to_string)).collect()
    }

    /// Every setting in words.
    pub fn terms(&self) -> Vec<String> {
        let Question { direction, scope, payments, change, stops, .. } = &self.question;
        let own = [(change.len(), "change override"), (stops.len(), "chosen stop")];
        let own = own.into_iter().filter(|own| own.0 > 0).map(|(n, noun)| text::counted(n, noun));
        let terms = std::iter::once(direction.to_string()).chain(scope.terms());
        terms.chain(payments.terms()).chain(own).collect()
    }
}

impl End {
    pub fn counted(&self) -> String {
        text::counted(self.count, if self.reason == Reason::Fee { "transaction" } else { "coin" })
    }
}

impl TracedCoin {
    pub fn is_listed(&self) -> bool {
        self.label.as_ref().is_some_and(|label| label.standing == Standing::Listed)
    }

    pub fn owner(&self) -> &str {
        self.address.as_deref().unwrap_or("no address")
    }

    /// What ended it, in a few words.
    pub fn ending(&self) -> Option<String> {
        let reason = self.stop?.reason().name();
        Some(match (&self.service, &self.coinjoin) {
            (Some(service), _) if service.same_wallet_as.is_some() => {
                format!("{reason}: {} (inferred)", service.label.name)
            }
            (Some(service), _) => format!("{reason}: {}", service.label.name),
            (None, Some(kind)) => kind.clone(),
            (None, None) => reason.into(),
        })
    }
}

impl Moment {
    pub(super) fn of(ledger: &Ledger, tx: TxIndex) -> Self {
        let tx = ledger.transaction(tx);
        Self { txid: tx.txid, height: tx.height, time: tx.time }
    }

    /// `2017-05-12 14:03 UTC, block 466,054`, or as much of it as is known.
    pub fn when(&self) -> String {
        let block = match self.height {
            Some(height) => format!("block {}", text::grouped(height)),
            None => "no block known".into(),
        };
        match self.time {
            Some(time) => format!("{}, {block}", text::date_time(time)),
            None => block,
        }
    }
}

impl Fetched {
    pub fn of(ledger: &Ledger, address: &str) -> Self {
        let history = ledger.history(address);
        Self { held: history.held, total: history.total }
    }

    pub fn is_whole(self) -> bool {
        crate::chain::History { held: self.held, total: self.total }.is_whole()
    }

    pub(super) fn gap(self, address: &str) -> Option<Gap> {
        let gap = || Gap::missing(format!("the address's history is partial: {self}"));
        (!self.is_whole()).then(|| gap().about(address))
    }
}

impl std::fmt::Display for Fetched {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.total {
            Some(total) => {
                let total = text::counted(total.max(self.held), "transaction");
                write!(f, "{} of {total} fetched", text::grouped(self.held))
            }
            None => {
                write!(f, "{} seen, of an unknown number", text::counted(self.held, "transaction"))
            }
        }
    }
}
