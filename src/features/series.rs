//! The series of amounts, counts and gaps in one address's history.

use std::cell::RefCell;

use foldhash::HashMap;
use itertools::Itertools;

use super::summary::{Summary, rounded};
use crate::chain::{AddressIndex, Ledger, TxIndex};

const DAY: i64 = 86_400;
const SATS_PER_BTC: f64 = 1e8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Side {
    In,
    Out,
    Both,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Series {
    Coins(Side),
    /// The coins of one transaction and direction, summed.
    Payments(Side),
    CoinShares(Side),
    PaymentShares(Side),
    Gaps,
    DailyAmounts(Side),
    DailyAmountsByLife(Side),
    DailyCounts(Side),
    DailyCountsByLife(Side),
    DailyMeansByLife(Side),
    Rates(Side),
    Paces(Side),
    Drifts(Side),
}

impl Series {
    /// Follows "the minimum of".
    pub fn words(self) -> String {
        let (side, words) = match self {
            Self::Coins(side) => (side, "the BTC in each coin _"),
            Self::Payments(side) => (side, "the BTC _ in each transaction"),
            Self::CoinShares(side) => (side, "each coin's share of all the BTC _"),
            Self::PaymentShares(side) => (side, "each transaction's share of all the BTC _"),
            Self::Gaps => (Side::Both, "the days between successive times of activity"),
            Self::DailyAmounts(side) => (side, "the BTC _ on each active day"),
            Self::DailyAmountsByLife(side) => (side, "the BTC _ on each active day / lifetime"),
            Self::DailyCounts(side) => (side, "the number of coins _ on each active day"),
            Self::DailyCountsByLife(side) => {
                (side, "the number of coins _ on each active day / lifetime")
            }
            Self::DailyMeansByLife(side) => (side, "each active day's BTC per coin _ / lifetime"),
            Self::Rates(side) => (side, "the BTC in a coin _ / days since the one before"),
            Self::Paces(side) => (side, "1 / days between successive times with coins _"),
            Self::Drifts(side) => (side, "the change per second in the mean BTC per coin _"),
        };
        let verb = match side {
            Side::In => "received",
            Side::Out => "spent",
            Side::Both => "received or spent",
        };
        words.replace('_', verb)
    }
}

/// One input or output of the address: an edge of BABD's graph.
#[derive(Debug, Clone, Copy)]
struct Coin {
    tx: TxIndex,
    side: Side,
    sats: f64,
    time: Option<i64>,
}

pub(super) struct Activity {
    /// By time, the undated first, then in ledger order.
    coins: Vec<Coin>,
    summaries: RefCell<HashMap<Series, Summary>>,
}

impl Activity {
    pub fn new(ledger: &Ledger, address: AddressIndex) -> Self {
        let coins = ledger.activity(address).iter().flat_map(|&index| {
            let tx = ledger.transaction(index);
            let inputs = tx.inputs.iter().map(|coin| (coin.owner, Side::Out, coin.value));
            let outputs = tx.outputs.iter().map(|coin| (coin.owner, Side::In, Some(coin.value)));
            let own = inputs.chain(outputs).filter(move |(owner, ..)| *owner == Some(address));
            own.map(move |(_, side, value)| Coin {
                tx: index,
                side,
                sats: value.unwrap_or_default().0 as f64,
                time: tx.time,
            })
        });
        Self {
            coins: coins.sorted_by_key(|coin| coin.time).collect(),
            summaries: Default::default(),
        }
    }

    pub fn undated(&self) -> usize {
        self.coins.partition_point(|coin| coin.time.is_none())
    }

    /// UTC days from the first activity to the last, both included.
    pub fn lifetime(&self) -> f64 {
        let days = self.coins.iter().filter_map(day).minmax().into_option();
        days.map_or(0.0, |(first, last)| (last - first + 1) as f64)
    }

    pub fn summary(&self, series: Series) -> Summary {
        *self.summaries.borrow_mut().entry(series).or_insert_with(|| {
            let (values, unit) = self.values(series);
            Summary::new(&values, unit)
        })
    }

    /// The series, and what to divide it by.
    fn values(&self, series: Series) -> (Vec<f64>, f64) {
        let btc = SATS_PER_BTC;
        let by_life = |(values, unit): (Vec<f64>, f64)| (values, unit * self.lifetime());
        match series {
            Series::Coins(side) => (on(side, &self.coins).map(|coin| coin.sats).collect(), btc),
            Series::Payments(side) => {
                let coins = on(side, &self.coins).copied().collect_vec();
                (coins.chunk_by(|a, b| (a.tx, a.side) == (b.tx, b.side)).map(sum).collect(), btc)
            }
            Series::CoinShares(side) => (shares(&self.values(Series::Coins(side)).0), 1.0),
            Series::PaymentShares(side) => (shares(&self.values(Series::Payments(side)).0), 1.0),
            Series::Gaps => (self.steps(Side::Both, |_, _, seconds| seconds), DAY as f64),
            Series::DailyAmounts(side) => (self.daily(side, sum), btc),
            Series::DailyCounts(side) => (self.daily(side, |coins| coins.len() as f64), 1.0),
            Series::DailyAmountsByLife(side) => by_life(self.values(Series::DailyAmounts(side))),
            Series::DailyCountsByLife(side) => by_life(self.values(Series::DailyCounts(side))),
            Series::DailyMeansByLife(side) => {
                by_life((self.daily(side, |coins| sum(coins) / coins.len().max(1) as f64), btc))
            }
            // Of several coins at one time, the authors' code sees only the last.
            Series::Rates(side) => {
                (self.steps(side, |_, now, seconds| sum(last(now)) * DAY as f64 / seconds), btc)
            }
            Series::Paces(side) => (self.steps(side, |_, _, seconds| DAY as f64 / seconds), 1.0),
            Series::Drifts(side) => (self.drifts(side), btc),
        }
    }

    /// One figure for each day on which the address did anything, on either side.
    fn daily(&self, side: Side, figure: impl Fn(&[Coin]) -> f64) -> Vec<f64> {
        let days = self.coins[self.undated()..].chunk_by(|a, b| day(a) == day(b));
        days.map(|coins| figure(&on(side, coins).copied().collect_vec())).collect()
    }

    /// One figure for each two successive times, from their coins and the seconds between them.
    fn steps(&self, side: Side, mut figure: impl FnMut(&[Coin], &[Coin], f64) -> f64) -> Vec<f64> {
        let coins = on(side, &self.coins[self.undated()..]).copied().collect_vec();
        let time = |coins: &[Coin]| coins[0].time.unwrap_or_default();
        let pairs = coins.chunk_by(|a, b| a.time == b.time).tuple_windows();
        pairs.map(|(then, now)| figure(then, now, time(now).abs_diff(time(then)) as f64)).collect()
    }

    /// Here the authors' code sees every coin spent, but only the last received at each time.
    fn drifts(&self, side: Side) -> Vec<f64> {
        let seen = |coins: &[Coin]| {
            let coins = if side == Side::In { last(coins) } else { coins };
            (sum(coins), coins.len() as f64)
        };
        let (mut total, mut count) = (0.0, 0.0);
        self.steps(side, |then, now, seconds| {
            let (then, now) = (seen(then), seen(now));
            (total, count) = (total + then.0, count + then.1);
            ((total + now.0) / (count + now.1) - total / count) / seconds
        })
    }
}

fn on(side: Side, coins: &[Coin]) -> impl Iterator<Item = &Coin> {
    coins.iter().filter(move |coin| side == Side::Both || coin.side == side)
}

fn day(coin: &Coin) -> Option<i64> {
    Some(coin.time?.div_euclid(DAY))
}

fn sum(coins: &[Coin]) -> f64 {
    coins.iter().map(|coin| coin.sats).sum()
}

fn last(coins: &[Coin]) -> &[Coin] {
    &coins[coins.len() - 1..]
}

fn shares(amounts: &[f64]) -> Vec<f64> {
    let total = amounts.iter().sum::<f64>().max(1.0);
    amounts.iter().map(|amount| rounded(amount / total, 5)).collect()
}
