//! A subgraph for scripts: whole satoshis, with addresses and txids.

use serde::Serialize;

use super::attributes::Identifiers;
use crate::chain::{Gap, History, Sats, Txid};
use crate::subgraph::{Detail, Kind, Node, NodeId, Sample};

#[derive(Serialize)]
struct Graph<'a> {
    layers: Vec<JsonLayer>,
    nodes: Vec<JsonNode<'a>>,
    edges: Vec<JsonEdge>,
    gaps: &'a [Gap],
}

#[derive(Serialize)]
struct JsonLayer {
    layer: u32,
    kind: Kind,
    kept: usize,
    size: usize,
    uncut: usize,
}

#[derive(Serialize)]
struct JsonNode<'a> {
    id: NodeId,
    layer: u32,
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    txid: Option<Txid>,
    in_degree: u32,
    out_degree: u32,
    in_sats: Sats,
    out_sats: Sats,
    #[serde(flatten)]
    detail: JsonDetail,
}

#[derive(Serialize)]
#[serde(untagged)]
enum JsonDetail {
    Address { time_range: u64, whole_history: Option<bool> },
    Transaction { time: Option<i64>, in_nodes: Vec<NodeId>, out_nodes: Vec<NodeId> },
}

#[derive(Serialize)]
struct JsonEdge {
    from: NodeId,
    to: NodeId,
    sats: Option<Sats>,
}

pub(super) fn write(sample: &Sample, identifiers: Identifiers, gaps: &[Gap]) -> String {
    let layers = (0..).zip(sample.subgraph().layers()).zip(sample.kept_by_layer());
    let layers = layers.map(|((layer, whole), kept)| JsonLayer {
        layer,
        kind: Kind::of_layer(layer),
        kept,
        size: whole.size,
        uncut: whole.uncut,
    });
    let edges = sample.edges().map(|e| JsonEdge { from: e.from, to: e.to, sats: e.sats });
    let graph = Graph {
        layers: layers.collect(),
        nodes: sample.nodes().map(|node| json_node(node, sample, identifiers)).collect(),
        edges: edges.collect(),
        gaps,
    };
    serde_json::to_string_pretty(&graph).expect("every key is a string") + "\n"
}

fn json_node<'a>(node: &'a Node, sample: &Sample, identifiers: Identifiers) -> JsonNode<'a> {
    let named = identifiers == Identifiers::Shown;
    JsonNode {
        id: node.id,
        layer: node.layer,
        kind: node.kind(),
        address: node.address().filter(|_| named),
        txid: node.txid().filter(|_| named),
        in_degree: node.in_degree,
        out_degree: node.out_degree,
        in_sats: node.in_sats,
        out_sats: node.out_sats,
        detail: match &node.detail {
            &Detail::Address { time_range, history, .. } => {
                JsonDetail::Address { time_range, whole_history: history.map(History::is_whole) }
            }
            Detail::Transaction { time, in_nodes, out_nodes, .. } => JsonDetail::Transaction {
                time: *time,
                in_nodes: sample.shown(in_nodes).collect(),
                out_nodes: sample.shown(out_nodes).collect(),
            },
        },
    }
}
