//! A subgraph as a network, under BASD's attribute names where it has them.

use foldhash::HashMap;
use itertools::Itertools;

use super::network::{self, Attributes, Network, Value};
use super::notes;
use crate::chain::Gap;
use crate::subgraph::{Detail, Kind, Node, NodeId, Sample};

pub(super) const LAYER_SIZES: &str = "layer_sizes";
pub(super) const GAPS: &str = "gaps";
pub(super) const LAYER: &str = "layer";
pub(super) const ADDRESS: &str = "address";
pub(super) const TXID: &str = "tx_hash";
pub(super) const BLOCK_TIME: &str = "tx_block_time";
pub(super) const TIME_RANGE: &str = "time_range";
pub(super) const ID_LISTS: [&str; 2] = ["in_nodes", "out_nodes"];
pub(super) const EDGE_VALUE: &str = "value";
pub(super) const EDGE_TIME: &str = "time";

/// The names of a node's in-degree, out-degree, in-value and out-value.
pub(super) fn figures(kind: Kind) -> [&'static str; 4] {
    match kind {
        Kind::Address => ["in_degree", "out_degree", "in_value", "out_value"],
        Kind::Transaction => {
            ["tx_inputs_count", "tx_outputs_count", "tx_inputs_value", "tx_outputs_value"]
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Identifiers {
    Shown,
    Withheld,
}

pub(super) fn network(sample: &Sample, identifiers: Identifiers, gaps: &[Gap]) -> Network {
    let sizes = sample.subgraph().layers().iter().map(|layer| layer.size).join(" ");
    let mut attributes = vec![(LAYER_SIZES, Value::Text(sizes))];
    if !gaps.is_empty() {
        attributes.push((GAPS, Value::Text(notes::write(gaps).trim_end().into())));
    }
    let places: HashMap<NodeId, usize> = sample.nodes().map(|node| node.id).zip(0..).collect();
    let nodes = sample.nodes().map(|node| network::Node {
        id: node.id.to_string(),
        attributes: of_node(node, sample, identifiers),
    });
    let edges = sample.edges().map(|edge| {
        let value = edge.sats.map(|sats| (EDGE_VALUE, Value::Amount(sats)));
        let time = edge.time.map(|time| (EDGE_TIME, Value::Integer(time)));
        let attributes = value.into_iter().chain(time).collect();
        network::Edge { source: places[&edge.from], target: places[&edge.to], attributes }
    });
    Network { directed: true, attributes, nodes: nodes.collect(), edges: edges.collect() }
}

fn of_node(node: &Node, sample: &Sample, identifiers: Identifiers) -> Attributes {
    let mut attributes = vec![(LAYER, Value::Integer(node.layer.into()))];
    if let Some(identifier) = node.identifier().filter(|_| identifiers == Identifiers::Shown) {
        let name = if node.kind() == Kind::Address { ADDRESS } else { TXID };
        attributes.push((name, Value::Text(identifier)));
    }
    attributes.extend(figures(node.kind()).into_iter().zip([
        Value::Integer(node.in_degree.into()),
        Value::Integer(node.out_degree.into()),
        Value::Amount(node.in_sats),
        Value::Amount(node.out_sats),
    ]));
    match &node.detail {
        Detail::Address { time_range, .. } => {
            let seconds = (*time_range).try_into().unwrap_or(i64::MAX);
            attributes.push((TIME_RANGE, Value::Integer(seconds)));
        }
        Detail::Transaction { time, in_nodes, out_nodes, .. } => {
            attributes.extend(time.map(|time| (BLOCK_TIME, Value::Integer(time))));
            for (name, ids) in ID_LISTS.into_iter().zip([in_nodes, out_nodes]) {
                // The edges say the same, unless ids dangle or are out of order.
                let mut shown = sample.shown(ids);
                let in_order = shown.clone().is_sorted_by(|a, b| a < b);
                if !in_order || shown.clone().any(|id| !sample.contains(id)) {
                    attributes.push((name, Value::Text(shown.join(" "))));
                }
            }
        }
    }
    attributes
}
