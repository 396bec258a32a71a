//! Reading GraphML: BASD's files, and ours, which also state what a sample's edges cannot show.

mod document;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use itertools::Itertools;
use petgraph::graph::{NodeIndex, UnGraph};

use super::attributes::{self as names, figures};
use super::layered::count;
use super::{btc, llm4tg, notes};
use crate::chain::{Address, Gap};
use crate::subgraph::{Detail, Edge, Kind, Layer, Node, NodeId, Subgraph};
use crate::text::counted;
use document::{Document, Item};

pub(super) fn read(text: &str) -> Result<Subgraph> {
    let document = &Document::parse(text)?;
    let items: Vec<(NodeId, &Item)> =
        document.nodes().map(|item| anyhow::Ok((id(&item.id)?, item))).try_collect()?;
    ensure!(!items.is_empty(), "no GraphML nodes; LLM4TG, compact and GraphML can be read");
    let mut edges = edges(document)?;
    let layers = layers(document, &items, &edges)?;
    let stated_gaps = document.of_graph(names::GAPS).unwrap_or_default();
    let mut gaps: Vec<Gap> = stated_gaps.lines().filter_map(notes::read).collect();
    if layers.len() < items.len() {
        let strays = counted(items.len() - layers.len(), "node");
        gaps.push(Gap::missing(format!("left out for want of a path to n0: {strays}")));
        edges.retain(|edge| layers.contains_key(&edge.from));
    }

    let blank = items.iter().filter_map(|(id, _)| Some(Node::blank(*id, *layers.get(id)?)));
    let counted_from_edges = Subgraph::from_edges(blank.collect(), edges.clone())?;
    let items: HashMap<NodeId, &Item> = items.into_iter().collect();
    let mut nodes = counted_from_edges.nodes().cloned().collect_vec();
    for node in &mut nodes {
        let id = node.id;
        overlay(node, |name| document.of(items[&id], name)).with_context(|| id.to_string())?;
    }
    if document.of(items[&nodes[0].id], names::TIME_RANGE).is_none() {
        gaps.extend(bare_edges(&edges));
    }
    let sizes = match document.of_graph(names::LAYER_SIZES) {
        Some(sizes) => {
            sizes.split_whitespace().map(|n| count(n).map(Layer::whole)).try_collect()?
        }
        None => counted_from_edges.layers().to_vec(),
    };
    Subgraph::new(nodes, edges, sizes, gaps)
}

/// NetworkX and Gephi can leave bare numbers.
fn id(text: &str) -> Result<NodeId> {
    text.parse().map(NodeId).or_else(|_| text.parse())
}

/// Parallel edges become one, with their values summed.
fn edges(document: &Document) -> Result<Vec<Edge>> {
    let mut edges = BTreeMap::new();
    for item in document.edges() {
        let (from, to) = (id(&item.source)?, id(&item.target)?);
        let located = || format!("the edge from {from} to {to}");
        let sats = document.of(item, names::EDGE_VALUE).map(btc::read);
        let sats = sats.transpose().with_context(located)?;
        let time = document.of(item, names::EDGE_TIME).map(whole);
        let time = time.transpose().with_context(located)?;
        let add = |edge: &mut Edge| edge.sats = edge.sats.zip(sats).map(|(a, b)| a + b);
        edges.entry((from, to)).and_modify(add).or_insert(Edge { from, to, sats, time });
    }
    Ok(edges.into_values().collect())
}

/// As every node states it or else, for those connected to `n0`, their distance from it.
fn layers(
    document: &Document,
    items: &[(NodeId, &Item)],
    edges: &[Edge],
) -> Result<HashMap<NodeId, u32>> {
    let places: HashMap<NodeId, u32> = items.iter().map(|(id, _)| *id).zip(0..).collect();
    if let Some((id, _)) = items.iter().duplicates_by(|(id, _)| *id).next() {
        bail!("{id} appears twice");
    }
    let place = |id| places.get(&id).copied().with_context(|| format!("there is no node {id}"));
    let ends: Vec<_> =
        edges.iter().map(|edge| anyhow::Ok((place(edge.from)?, place(edge.to)?))).try_collect()?;
    let stated: Option<HashMap<NodeId, u32>> = items
        .iter()
        .map(|(id, item)| Some((*id, whole(document.of(item, names::LAYER)?).ok()?)))
        .map(|stated| stated.filter(|(_, layer)| (*layer as usize) < items.len()))
        .collect();
    if let Some(stated) = stated {
        return Ok(stated);
    }
    let mut graph = UnGraph::<NodeId, ()>::with_capacity(items.len(), ends.len());
    for (id, _) in items {
        graph.add_node(*id);
    }
    for (from, to) in ends {
        graph.add_edge(from.into(), to.into(), ());
    }
    let seed = NodeIndex::from(place(NodeId(0)).context("the seed must be n0")?);
    let distances = petgraph::algo::dijkstra(&graph, seed, None, |_| 1);
    Ok(distances.into_iter().map(|(at, distance)| (graph[at], distance)).collect())
}

/// Lays what the file states over what was counted from the edges.
fn overlay<'a>(node: &mut Node, stated: impl Fn(&str) -> Option<&'a str>) -> Result<()> {
    let kind = node.kind();
    let figure = |at: usize| match (stated(figures(kind)[at]), kind) {
        (None, Kind::Transaction) => bail!("a transaction needs `{}`", figures(kind)[at]),
        (text, _) => Ok(text),
    };
    node.in_degree = figure(0)?.map_or(Ok(node.in_degree), whole)?;
    node.out_degree = figure(1)?.map_or(Ok(node.out_degree), whole)?;
    node.in_sats = figure(2)?.map_or(Ok(node.in_sats), btc::read)?;
    node.out_sats = figure(3)?.map_or(Ok(node.out_sats), btc::read)?;
    match &mut node.detail {
        Detail::Address { name, time_range, .. } => {
            *time_range = stated(names::TIME_RANGE).map_or(Ok(*time_range), whole)?;
            *name = stated(names::ADDRESS).map(|text| match text.parse::<Address>() {
                Ok(address) => address.as_str().into(),
                Err(_) => crate::text::plain_line(text).into(),
            });
        }
        Detail::Transaction { txid, time, in_nodes, out_nodes } => {
            *txid = stated(names::TXID).map(str::parse).transpose()?;
            *time = stated(names::BLOCK_TIME).and_then(|time| whole(time).ok());
            for (name, ids) in names::ID_LISTS.into_iter().zip([in_nodes, out_nodes]) {
                if let Some(list) = stated(name) {
                    *ids = llm4tg::read_ids(list)?;
                }
            }
        }
    }
    Ok(())
}

fn bare_edges(edges: &[Edge]) -> impl Iterator<Item = Gap> {
    let no_value = edges.iter().filter(|edge| edge.sats.is_none()).count();
    let no_time = edges.iter().filter(|edge| edge.time.is_none()).count();
    let lacks = [(no_value, names::EDGE_VALUE), (no_time, names::EDGE_TIME)];
    lacks.into_iter().filter(|(count, _)| *count > 0).map(|(count, name)| {
        let edges = counted(count, "edge");
        Gap::missing(format!("no {name} for {edges}, so the addresses' figures are too low"))
    })
}

/// igraph writes every number as a float.
fn whole<T: std::str::FromStr>(text: &str) -> Result<T> {
    count(text).or_else(|error| count(&text.parse::<f64>().map_err(|_| error)?.to_string()))
}
