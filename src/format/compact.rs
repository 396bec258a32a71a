//! The compact format: all that LLM4TG says, with a legend in place of the keys.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::Rendered;
use super::layered::{self, count};
use crate::chain::Sats;
use crate::subgraph::{Detail, Node, NodeId, Sample, Subgraph};
use crate::text::grouped;

pub(super) const LEGEND: &str = "\
Compact transaction graph. Id 7 is node n7; 5-8 is n5 to n8. Values are satoshis, times seconds.
address: id in_degree out_degree in_value out_value time_range
transaction: id in_degree out_degree in_value fee(in_value-out_value) <in_nodes >out_nodes
";

/// A range of a few characters can stand for billions of ids.
const MAX_LISTED_IDS: usize = 20_000_000;

pub(super) fn write(out: &mut Rendered, sample: &Sample) {
    out.put_lines(LEGEND);
    layered::write(out, sample, write_node);
}

fn write_node(out: &mut Rendered, node: &Node, sample: &Sample) {
    out.number(node.id.0).put(" ").number(node.in_degree).put(" ").number(node.out_degree);
    out.put(" ").number(node.in_sats.0).put(" ");
    match &node.detail {
        Detail::Address { time_range, .. } => {
            out.number(node.out_sats.0).put(" ").number(*time_range);
        }
        Detail::Transaction { in_nodes, out_nodes, .. } => {
            out.number(i128::from(node.in_sats.0) - i128::from(node.out_sats.0));
            write_ids(out, " <", sample.shown(in_nodes));
            write_ids(out, " >", sample.shown(out_nodes));
        }
    }
}

fn write_ids(out: &mut Rendered, mark: &str, ids: impl Iterator<Item = NodeId>) {
    let ranges = ids.map(|id| (id.0, id.0)).coalesce(|range, next| {
        let follows = range.1.checked_add(1) == Some(next.0);
        if follows { Ok((range.0, next.1)) } else { Err((range, next)) }
    });
    for (at, (first, last)) in ranges.enumerate() {
        out.put(if at == 0 { mark } else { "," }).number(first);
        if last > first {
            out.put("-").number(last);
        }
    }
}

pub(super) fn read(text: &str) -> Result<Subgraph> {
    let mut room = MAX_LISTED_IDS;
    layered::read(text, LEGEND, |line, layer| read_node(line, layer, &mut room))
}

fn read_node(line: &str, layer: u32, room: &mut usize) -> Result<Node> {
    let mut columns = line.split_whitespace().peekable();
    let mut next = || columns.next().context("the line has too few columns");
    let mut node = Node::blank(NodeId(count(next()?)?), layer);
    node.in_degree = count(next()?)?;
    node.out_degree = count(next()?)?;
    node.in_sats = Sats(count(next()?)?);
    match &mut node.detail {
        Detail::Address { time_range, .. } => {
            node.out_sats = Sats(count(next()?)?);
            *time_range = count(next()?)?;
        }
        Detail::Transaction { in_nodes, out_nodes, .. } => {
            let paid = i128::from(node.in_sats.0).saturating_sub(count(next()?)?);
            node.out_sats = Sats(paid.try_into().ok().context("the fee does not fit in_value")?);
            for (mark, ids) in [('<', in_nodes), ('>', out_nodes)] {
                if let Some(list) = columns.next_if(|column| column.starts_with(mark)) {
                    *ids = read_ids(&list[1..], room)?;
                }
            }
        }
    }
    match columns.next() {
        Some(column) => bail!("`{column:.40}` is a column too many"),
        None => Ok(node),
    }
}

fn read_ids(list: &str, room: &mut usize) -> Result<Vec<NodeId>> {
    let mut ids = Vec::new();
    for range in list.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last): (u32, u32) = (count(first)?, count(last)?);
        ensure!(first <= last, "the range {first}-{last} runs backwards");
        *room = room.checked_sub((last - first) as usize + 1).with_context(|| {
            format!("the id lists pass the limit of {} ids", grouped(MAX_LISTED_IDS))
        })?;
        ids.extend((first..=last).map(NodeId));
    }
    Ok(ids)
}
