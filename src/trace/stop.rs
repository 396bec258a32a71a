//! Why a coin is followed no further.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoStaticStr};

/// The heads under which every traced satoshi is counted.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    EnumIter,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    Service,
    Coinjoin,
    Unspent,
    /// Only a backward trace reaches a coinbase.
    Mined,
    Fee,
    NotFollowed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Service,
    Coinjoin,
    Mined,
    ReportedUnspent,
    NoSpendInHistory,
    Unspendable,
    SpentAfterHeight,
    SpendUnknown,
    SpendMissing,
    OriginMissing,
    Incomplete,
    Circular,
    NoHeight,
    Depth,
    Dust,
    Analyst,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::Service => "service",
            Self::Coinjoin => "CoinJoin",
            Self::Unspent => "unspent",
            Self::Mined => "mined",
            Self::Fee => "fees",
            Self::NotFollowed => "not followed",
        }
    }
}

impl Stop {
    pub fn reason(self) -> Reason {
        match self {
            Self::Service => Reason::Service,
            Self::Coinjoin => Reason::Coinjoin,
            Self::Mined => Reason::Mined,
            Self::ReportedUnspent
            | Self::NoSpendInHistory
            | Self::Unspendable
            | Self::SpentAfterHeight => Reason::Unspent,
            _ => Reason::NotFollowed,
        }
    }

    /// Whether it is the analyst's own limit, and no lack of the source.
    pub(super) fn is_chosen(self) -> bool {
        matches!(self, Self::Depth | Self::Dust | Self::Analyst)
    }

    pub fn why(self) -> &'static str {
        match self {
            Self::Service => "a service pools its customers' coins",
            Self::Coinjoin => "a CoinJoin hides which output belongs to which input",
            Self::Mined => "created by a coinbase",
            Self::ReportedUnspent => "reported unspent by the source",
            Self::NoSpendInHistory => "no spend in the address's whole history",
            Self::Unspendable => "burned in an OP_RETURN output",
            Self::SpentAfterHeight => "spent only after the chosen block",
            Self::SpendUnknown => "the source holds no spend, and does not rule one out",
            Self::SpendMissing => "spent, but the spend is not loaded",
            Self::OriginMissing => "the transaction before is not loaded",
            Self::Incomplete => "the next transaction's amounts are incomplete or impossible",
            Self::Circular => "the source's records spend in a circle",
            Self::NoHeight => "the next transaction is not known to lie within the chosen blocks",
            Self::Depth => "the depth limit is reached",
            Self::Dust => "the traced amount is dust",
            Self::Analyst => "the analyst stopped here",
        }
    }
}
