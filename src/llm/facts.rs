//! A node's figures, and the graph's largest of each, which models find poorly on their own.

use itertools::Itertools;

use crate::chain::Sats;
use crate::subgraph::{Kind, Node, NodeId, Subgraph};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Measure {
    InDegree,
    OutDegree,
    InValue,
    OutValue,
    DiffDegree,
    DiffValue,
    TimeRange,
    Fee,
    Layer,
}

impl Measure {
    /// Those that every node states.
    pub const STATED: [Self; 4] = [Self::InDegree, Self::OutDegree, Self::InValue, Self::OutValue];
    /// Those whose maxima the paper asks for.
    pub const GLOBAL: [Self; 6] = [
        Self::InDegree,
        Self::OutDegree,
        Self::InValue,
        Self::OutValue,
        Self::DiffDegree,
        Self::DiffValue,
    ];

    /// A count, satoshis or seconds. `None` for a node of the wrong kind.
    pub fn of(self, node: &Node) -> Option<u64> {
        Some(match self {
            Self::InDegree => node.in_degree.into(),
            Self::OutDegree => node.out_degree.into(),
            Self::InValue => node.in_sats.0,
            Self::OutValue => node.out_sats.0,
            Self::DiffDegree => node.in_degree.abs_diff(node.out_degree).into(),
            Self::DiffValue => node.in_sats.0.abs_diff(node.out_sats.0),
            Self::TimeRange => node.time_range()?,
            Self::Fee if node.kind() == Kind::Address => return None,
            Self::Fee => node.in_sats.checked_sub(node.out_sats)?.0,
            Self::Layer => node.layer.into(),
        })
    }

    pub fn is_money(self) -> bool {
        matches!(self, Self::InValue | Self::OutValue | Self::DiffValue | Self::Fee)
    }

    pub fn spell(self, value: u64) -> String {
        if self.is_money() { Sats(value).to_string() } else { value.to_string() }
    }

    /// The largest value, and all the nodes that have it.
    pub fn leaders<'a>(self, nodes: impl Iterator<Item = &'a Node>) -> (u64, Vec<NodeId>) {
        let leaders = nodes.max_set_by_key(|node| self.of(node));
        let value = leaders.first().and_then(|node| self.of(node)).unwrap_or(0);
        (value, leaders.iter().map(|node| node.id).collect())
    }
}

/// One line for each maximum.
pub fn facts(subgraph: &Subgraph) -> Vec<String> {
    let fact = |measure: Measure| {
        let (value, leaders) = measure.leaders(subgraph.nodes());
        let name = match measure {
            Measure::DiffDegree => "gap between in_degree and out_degree",
            Measure::DiffValue => "gap between in_value and out_value",
            stated => stated.into(),
        };
        format!("largest {name}: {}, at {}", measure.spell(value), some_of(&leaders))
    };
    Measure::GLOBAL.map(fact).into()
}

/// `n1`, or `n1, n2, n3 and 4 more`.
pub(super) fn some_of(ids: &[NodeId]) -> String {
    let named = ids.iter().take(3).join(", ");
    match ids.len().saturating_sub(3) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
