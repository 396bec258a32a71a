//! What a trace is asked. A case records it, so that the answer can be computed again.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

use super::PaymentFilter;
use crate::chain::{Address, AddressError, Sats, Txid};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub start: Start,
    pub direction: Direction,
    #[serde(flatten)]
    pub scope: Scope,
    /// Which payments to a starting address are followed.
    pub payments: PaymentFilter,
    /// The analyst's word on which output of a transaction is its change, or that none is.
    pub change: BTreeMap<Txid, Option<u32>>,
    /// Coins that the analyst chose not to follow.
    pub stops: BTreeSet<CoinId>,
}

/// The rule and limits under which coins are followed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    pub rule: Rule,
    /// In hops. A hop is one transaction.
    pub depth: Option<u32>,
    /// Traced amounts up to this are dust, and are not followed.
    pub dust_sats: Sats,
    /// Later blocks and unconfirmed transactions are left out.
    pub at_height: Option<u32>,
    pub without: BTreeSet<Heuristic>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Start {
    Address(Address),
    Transaction(Txid),
    Coin(CoinId),
}

/// An output, spelled `txid:vout`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CoinId {
    pub txid: Txid,
    pub vout: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Direction {
    Forward,
    Backward,
}

/// How traced value is divided where it mixes with other coins.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, EnumIter, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Rule {
    Proportional,
    Fifo,
    Poison,
}

/// An assumption that a result can be computed without.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    EnumIter,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Heuristic {
    Wallets,
    Coinjoins,
    Services,
    Dust,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Address(#[from] AddressError),
    #[error("{0} is not an output, which is spelled txid:vout with 64 hexadecimal digits")]
    Coin(String),
    #[error("{0} is not an address, a txid (64 hexadecimal digits) or txid:vout")]
    Unknown(String),
}

impl Question {
    pub fn new(start: Start, direction: Direction, scope: Scope) -> Self {
        let (payments, change, stops) = Default::default();
        Self { start, direction, scope, payments, change, stops }
    }
}

impl Scope {
    /// No limits, and every heuristic.
    pub fn unlimited(rule: Rule) -> Self {
        Self { rule, depth: None, dust_sats: Sats::ZERO, at_height: None, without: BTreeSet::new() }
    }

    pub fn uses(&self, heuristic: Heuristic) -> bool {
        !self.without.contains(&heuristic)
    }

    pub(super) fn is_dust(&self, sats: Sats) -> bool {
        self.uses(Heuristic::Dust) && sats <= self.dust_sats
    }

    pub(super) fn covers(&self, height: Option<u32>) -> bool {
        self.at_height.is_none_or(|last| height.is_some_and(|height| height <= last))
    }

    /// Every setting in words, for a screen or a report.
    pub fn terms(&self) -> Vec<String> {
        let mut terms = vec![format!("{} rule", self.rule)];
        terms.push(match self.depth {
            Some(depth) => format!("at most {}", crate::text::counted(depth, "hop")),
            None => "any depth".into(),
        });
        if self.is_dust(Sats(1)) {
            terms.push(format!("dust up to {} sat", crate::text::grouped(self.dust_sats.0)));
        }
        terms.extend(self.at_height.map(|height| format!("as of block {height}")));
        terms.extend(self.without.iter().map(|heuristic| format!("without {}", heuristic.name())));
        terms
    }
}

impl Direction {
    pub fn reversed(self) -> Self {
        match self {
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }
}

impl Rule {
    /// Whether the ends add up to what was traced.
    pub fn conserves(self) -> bool {
        self != Self::Poison
    }

    /// The rule that a result is compared under.
    pub fn second(self) -> Self {
        match self {
            Self::Proportional => Self::Fifo,
            Self::Fifo | Self::Poison => Self::Proportional,
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Proportional => "each coin takes a share of the traced value by its size",
            Self::Fifo => "the first satoshis in are the first out, and the fee takes the last",
            Self::Poison => {
                "every coin that traced value touches counts in full, so the ends can exceed it"
            }
        }
    }
}

impl Heuristic {
    pub fn name(self) -> &'static str {
        match self {
            Self::Wallets => "co-spending",
            Self::Coinjoins => "the stop at CoinJoins",
            Self::Services => "the stop at services",
            Self::Dust => "the dust floor",
        }
    }
}

fn shown(text: &str) -> String {
    text.trim().chars().take(100).collect()
}

impl FromStr for CoinId {
    type Err = StartError;

    fn from_str(text: &str) -> Result<Self, StartError> {
        let parse = |(txid, vout): (&str, &str)| {
            Some(Self { txid: txid.parse().ok()?, vout: vout.trim().parse().ok()? })
        };
        text.split_once(':').and_then(parse).ok_or_else(|| StartError::Coin(shown(text)))
    }
}

impl FromStr for Start {
    type Err = StartError;

    fn from_str(text: &str) -> Result<Self, StartError> {
        if text.contains(':') {
            return text.parse().map(Self::Coin);
        }
        if let Ok(txid) = text.parse() {
            return Ok(Self::Transaction(txid));
        }
        match text.parse() {
            Err(AddressError::Malformed(_)) => Err(StartError::Unknown(shown(text))),
            address => Ok(Self::Address(address?)),
        }
    }
}

impl TryFrom<String> for Start {
    type Error = StartError;

    fn try_from(text: String) -> Result<Self, StartError> {
        text.parse()
    }
}

impl From<Start> for String {
    fn from(start: Start) -> Self {
        start.to_string()
    }
}

impl fmt::Display for CoinId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.txid, self.vout)
    }
}

impl fmt::Display for Start {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(address) => address.fmt(f),
            Self::Transaction(txid) => txid.fmt(f),
            Self::Coin(coin) => coin.fmt(f),
        }
    }
}
