//! What LLM4TG and the compact format share: a header for each layer, then a line for each node.

use anyhow::{Context, Result, bail, ensure};

use super::{Rendered, Subject, notes};
use crate::subgraph::{Kind, Layer, Node, Sample, Subgraph};

/// As in the authors' files, a layer with no survivor has no header.
pub(super) fn write(out: &mut Rendered, sample: &Sample, line: fn(&mut Rendered, &Node, &Sample)) {
    let mut layer = None;
    for node in sample.nodes() {
        if layer.replace(node.layer) != Some(node.layer) {
            let size = sample.subgraph().layers()[node.layer as usize].size;
            out.put("Layer ").number(node.layer).put(": ").number(size).put(" ");
            out.put(node.kind().into()).put(" nodes").end_line(Subject::Layer(node.layer));
        }
        line(out, node, sample);
        out.end_line(Subject::Node(node.id));
    }
}

/// `node` reads one line of the given layer. Lines before the first header are the `preamble`.
pub(super) fn read(
    text: &str,
    preamble: &str,
    mut node: impl FnMut(&str, u32) -> Result<Node>,
) -> Result<Subgraph> {
    let (mut nodes, mut layers, mut gaps, mut layer) = (Vec::new(), Vec::new(), Vec::new(), None);
    let mut read_line = |line: &str| {
        match layer {
            _ if line.is_empty() => {}
            _ if line.starts_with('#') => gaps.extend(notes::read(line)),
            _ if line.starts_with(['L', 'l']) => layer = Some(header(line, &mut layers)?),
            Some(layer) => nodes.push(node(line, layer)?),
            None if preamble.lines().any(|known| known == line) => {}
            None => bail!("expected `Layer 0: 1 address nodes`"),
        }
        Ok(())
    };
    for (number, line) in (1..).zip(text.lines()) {
        read_line(line.trim()).with_context(|| format!("line {number}"))?;
    }
    Subgraph::from_lists(nodes, layers, gaps)
}

fn header(line: &str, layers: &mut Vec<Layer>) -> Result<u32> {
    let words: Vec<&str> = line.split([' ', '\t', ':']).filter(|word| !word.is_empty()).collect();
    let [_, layer, size, kind, _] = words[..] else {
        bail!("expected a header such as `Layer 1: 2 transaction nodes`")
    };
    let (layer, size): (u32, u32) = (count(layer)?, count(size)?);
    expect_kind(kind, layer)?;
    let stated = Layer::whole(size as usize);
    match layers.get(layer as usize) {
        Some(&known) => ensure!(known == stated, "layer {layer} was given another size before"),
        None if layer as usize == layers.len() => layers.push(stated),
        None => bail!("layer {layer} comes before layer {}", layers.len()),
    }
    Ok(layer)
}

pub(super) fn expect_kind(word: &str, layer: u32) -> Result<()> {
    let kind = Kind::of_layer(layer);
    ensure!(word.eq_ignore_ascii_case(kind.into()), "layer {layer} holds only {kind} nodes");
    Ok(())
}

pub(super) fn count<T: std::str::FromStr>(text: &str) -> Result<T> {
    text.parse().ok().with_context(|| format!("`{text:.40}` is not a whole number in range"))
}
