//! LLM4TG, as its authors write it.

use anyhow::{Context, Result, bail};

use super::layered::{self, count};
use super::{Rendered, btc};
use crate::subgraph::{Detail, Node, NodeId, Sample, Subgraph};

pub(super) fn write(out: &mut Rendered, sample: &Sample) {
    layered::write(out, sample, write_node);
}

fn write_node(out: &mut Rendered, node: &Node, sample: &Sample) {
    out.put("n").number(node.id.0).put(" ").put(node.kind().into());
    out.put(": {in_degree: ").number(node.in_degree).put(", out_degree: ").number(node.out_degree);
    btc::write(&mut out.put(", in_value: ").text, node.in_sats);
    btc::write(&mut out.put(", out_value: ").text, node.out_sats);
    match &node.detail {
        Detail::Address { time_range, .. } => {
            out.put(", time_range: ").number(*time_range);
        }
        Detail::Transaction { in_nodes, out_nodes, .. } => {
            for (key, ids) in [(", in_nodes: [", in_nodes), (", out_nodes: [", out_nodes)] {
                out.put(key);
                for (at, id) in sample.shown(ids).enumerate() {
                    out.put(if at == 0 { "n" } else { ", n" }).number(id.0);
                }
                out.put("]");
            }
        }
    }
    out.put("}");
}

pub(super) fn read(text: &str) -> Result<Subgraph> {
    layered::read(text, "", read_node)
}

fn read_node(line: &str, layer: u32) -> Result<Node> {
    const SHAPE: &str = "expected a node such as `n0 address: {in_degree: 1, …}`";
    let (head, body) = line.split_once(':').context(SHAPE)?;
    let (id, kind) = head.split_once(char::is_whitespace).context(SHAPE)?;
    layered::expect_kind(kind.trim(), layer)?;
    let body = body.trim_start().strip_prefix('{').context(SHAPE)?;
    let mut properties = Properties::read(body.strip_suffix('}').context("the line is cut off")?)?;

    let mut node = Node::blank(id.parse()?, layer);
    node.in_degree = count(properties.take("in_degree")?)?;
    node.out_degree = count(properties.take("out_degree")?)?;
    node.in_sats = btc::read(properties.take("in_value")?)?;
    node.out_sats = btc::read(properties.take("out_value")?)?;
    match &mut node.detail {
        Detail::Address { time_range, .. } => {
            // Times that pass through a table of floats gain a decimal.
            let seconds = properties.take("time_range")?;
            *time_range = count(seconds.strip_suffix(".0").unwrap_or(seconds))?;
        }
        Detail::Transaction { in_nodes, out_nodes, .. } => {
            *in_nodes = read_ids(properties.take("in_nodes")?)?;
            *out_nodes = read_ids(properties.take("out_nodes")?)?;
        }
    }
    match properties.0.first() {
        Some((key, _)) => bail!("`{key:.40}` is repeated, or is no property of this kind of node"),
        None => Ok(node),
    }
}

pub(super) fn read_ids(list: &str) -> Result<Vec<NodeId>> {
    list.split([',', ' ']).filter(|id| !id.is_empty()).map(str::parse).collect()
}

/// The grammar allows the `key: value` pairs in any order.
struct Properties<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Properties<'a> {
    fn read(mut body: &'a str) -> Result<Self> {
        let mut pairs = Vec::with_capacity(6);
        while !body.is_empty() {
            let (key, rest) = body.split_once(':').context("a property lacks its colon")?;
            let (value, rest) = match rest.trim_start().strip_prefix('[') {
                Some(list) => list.split_once(']').context("a list lacks its `]`")?,
                None => rest.split_once(',').unwrap_or((rest, "")),
            };
            pairs.push((key.trim(), value.trim()));
            body = rest.trim_start_matches([',', ' ']);
        }
        Ok(Self(pairs))
    }

    fn take(&mut self, key: &str) -> Result<&'a str> {
        let at = self.0.iter().position(|(other, _)| other.eq_ignore_ascii_case(key));
        Ok(self.0.swap_remove(at.with_context(|| format!("`{key}` is missing"))?).1)
    }
}
