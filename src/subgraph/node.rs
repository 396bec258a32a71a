use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::chain::{History, Name, Sats, Txid};

/// The paper's β: how much a node's degree weighs beside its value.
const DEGREE_WEIGHT: f64 = 2.0;

/// A node's name in one subgraph, spelled `n12`. Ids read from a file need not be consecutive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("n{}", self.0))
    }
}

impl FromStr for NodeId {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let number = text.strip_prefix(['n', 'N']).and_then(|number| number.parse().ok());
        number.map(Self).ok_or_else(|| anyhow::anyhow!("`{text:.40}` is not a node id such as n12"))
    }
}

impl<'de> Deserialize<'de> for NodeId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl Serialize for NodeId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Address,
    Transaction,
}

impl Kind {
    pub fn of_layer(layer: u32) -> Self {
        if layer.is_multiple_of(2) { Self::Address } else { Self::Transaction }
    }
}

/// An address's figures count its edges in the subgraph; a transaction's are its on-chain totals.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Node {
    pub id: NodeId,
    pub layer: u32,
    pub in_degree: u32,
    pub out_degree: u32,
    pub in_sats: Sats,
    pub out_sats: Sats,
    pub detail: Detail,
}

/// The optional parts are unknown in a graph that was read from LLM4TG or compact text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Detail {
    Address {
        name: Option<Name>,
        /// Seconds from its earliest edge to its latest.
        time_range: u64,
        history: Option<History>,
    },
    Transaction {
        txid: Option<Txid>,
        time: Option<i64>,
        /// In a sampled file these can name nodes that the file does not hold.
        in_nodes: Vec<NodeId>,
        out_nodes: Vec<NodeId>,
    },
}

impl Node {
    /// A node of its layer's kind, with nothing known about it yet.
    pub fn blank(id: NodeId, layer: u32) -> Self {
        let detail = match Kind::of_layer(layer) {
            Kind::Address => Detail::Address { name: None, time_range: 0, history: None },
            Kind::Transaction => {
                Detail::Transaction { txid: None, time: None, in_nodes: vec![], out_nodes: vec![] }
            }
        };
        let zero = Sats::ZERO;
        Self { id, layer, in_degree: 0, out_degree: 0, in_sats: zero, out_sats: zero, detail }
    }

    pub fn kind(&self) -> Kind {
        Kind::of_layer(self.layer)
    }

    pub fn address(&self) -> Option<&str> {
        match &self.detail {
            Detail::Address { name, .. } => name.as_deref(),
            Detail::Transaction { .. } => None,
        }
    }

    pub fn txid(&self) -> Option<Txid> {
        match self.detail {
            Detail::Address { .. } => None,
            Detail::Transaction { txid, .. } => txid,
        }
    }

    /// Its address or txid, in full.
    pub fn identifier(&self) -> Option<String> {
        self.address().map(String::from).or_else(|| self.txid().map(|txid| txid.to_string()))
    }

    pub fn time_range(&self) -> Option<u64> {
        match self.detail {
            Detail::Address { time_range, .. } => Some(time_range),
            Detail::Transaction { .. } => None,
        }
    }

    /// How much of an address's history was at hand. A graph file does not say.
    pub fn history(&self) -> Option<History> {
        match self.detail {
            Detail::Address { history, .. } => history,
            Detail::Transaction { .. } => None,
        }
    }

    /// The addresses that pay into a transaction; empty for an address.
    pub fn in_nodes(&self) -> &[NodeId] {
        match &self.detail {
            Detail::Address { .. } => &[],
            Detail::Transaction { in_nodes, .. } => in_nodes,
        }
    }

    /// The addresses that a transaction pays; empty for an address.
    pub fn out_nodes(&self) -> &[NodeId] {
        match &self.detail {
            Detail::Address { .. } => &[],
            Detail::Transaction { out_nodes, .. } => out_nodes,
        }
    }

    /// CETraS's measure: value and degree count for a node, and distance from the seed against it.
    pub fn importance(&self) -> f64 {
        let value = (self.in_sats + self.out_sats).btc();
        let degree = f64::from(self.in_degree) + f64::from(self.out_degree);
        (value.ln_1p() + DEGREE_WEIGHT * degree.ln_1p()) / (f64::from(self.layer) + 1.0)
    }
}
