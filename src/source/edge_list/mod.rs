//! A graph as a text file of pairs of nodes, which are whole numbers or names.

mod layout;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::hash::Hash;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;

use super::table::{self, Document, Lines};
use crate::community::Graph;
use crate::progress::Progress;
use layout::{Layout, whole_number};

const PIECE_BYTES: usize = 1 << 20;

#[derive(Debug, PartialEq)]
pub struct EdgeList {
    pub graph: Graph,
    /// Ascending, so that the order of the lines does not matter.
    names: Names,
    /// What the file held that is not in the graph.
    pub notes: Vec<String>,
}

#[derive(Debug, PartialEq)]
enum Names {
    Numbers(Vec<u64>),
    Words(Vec<String>),
}

impl EdgeList {
    pub fn read(path: &Path, progress: &Progress) -> Result<Self> {
        progress.stage("Reading the edge list", 0);
        let read = || match Document::decode(table::read(path)?)? {
            Document::Text(text) => Self::parse(text),
            Document::Workbook(_) => bail!("an edge list is text: save this workbook as CSV"),
        };
        read().with_context(|| path.display().to_string())
    }

    fn parse(text: String) -> Result<Self> {
        let (layout, start) = Layout::of(&text)?;
        let notes = layout.notes();
        let (names, edges) = if layout.numbered {
            let pairs = pairs(&text, start, &layout, whole_number)?;
            drop(text);
            let (numbers, edges) = numbered_by_table(&pairs).unwrap_or_else(|| numbered(&pairs));
            (Names::Numbers(numbers), edges)
        } else {
            let (words, edges) = numbered(&pairs(&text, start, &layout, Some)?);
            (Names::Words(words.into_iter().map_into().collect()), edges)
        };
        let nodes = match &names {
            Names::Numbers(all) => all.len(),
            Names::Words(all) => all.len(),
        };
        let graph = Graph::from_edges(nodes, edges);
        ensure!(graph.edge_count() > 0, "the graph is empty: no line joins two different nodes");
        Ok(Self { graph, names, notes })
    }

    pub fn name(&self, node: u32) -> Cow<'_, str> {
        match &self.names {
            Names::Numbers(all) => all[node as usize].to_string().into(),
            Names::Words(all) => all[node as usize].as_str().into(),
        }
    }

    pub fn node_of(&self, name: &str) -> Option<u32> {
        let found = match &self.names {
            Names::Numbers(all) => all.binary_search(&name.parse().ok()?),
            Names::Words(all) => all.binary_search_by(|word| word.as_str().cmp(name)),
        };
        found.ok().map(|node| node as u32)
    }
}

/// The edges from `start` on, piece by piece. The first bad line is the error.
fn pairs<'a, T: Send>(
    text: &'a str,
    start: usize,
    layout: &Layout,
    node: impl Fn(&'a str) -> Option<T> + Sync,
) -> Result<Vec<Vec<(T, T)>>> {
    let (mut pieces, mut rest) = (Vec::new(), &text[start..]);
    while !rest.is_empty() {
        let beyond = rest.as_bytes().get(PIECE_BYTES..).unwrap_or_default();
        let end = memchr::memchr(b'\n', beyond).map_or(rest.len(), |at| PIECE_BYTES + at);
        pieces.push(&rest[..end]);
        rest = &rest[end..];
    }
    let parse = |piece: &'a str| {
        let mut pairs =
            Vec::with_capacity(memchr::memchr_iter(b'\n', piece.as_bytes()).count() + 1);
        for line in piece.split('\n') {
            pairs.extend(layout.edge(line, &node).map_err(|fault| (line, fault))?);
        }
        Ok(pairs)
    };
    let parsed: Vec<Result<_, (&str, String)>> = pieces.into_par_iter().map(parse).collect();
    let parsed = parsed.into_iter().try_collect();
    parsed.map_err(|(line, fault)| anyhow!("line {}: {fault}", Lines::new(text).of(line)))
}

type Numbered<T> = (Vec<T>, Vec<(u32, u32)>);

/// The distinct nodes in order, and the edges by their places in that order.
fn numbered<T: Copy + Ord + Hash>(pairs: &[Vec<(T, T)>]) -> Numbered<T> {
    let distinct: HashSet<T> = pairs.iter().flatten().flat_map(|&(a, b)| [a, b]).collect();
    let names = distinct.into_iter().sorted_unstable().collect_vec();
    let place: HashMap<T, u32> = names.iter().copied().zip(0..).collect();
    (names, placed(pairs, |name| place[&name]))
}

/// The same without hashing, if the numbers are small enough to index a table.
fn numbered_by_table(pairs: &[Vec<(u64, u64)>]) -> Option<Numbered<u64>> {
    let highest = pairs.iter().flatten().map(|&(a, b)| a.max(b)).max()?;
    if highest > 4 * pairs.iter().map(Vec::len).sum::<usize>() as u64 {
        return None;
    }
    let mut used = vec![false; highest as usize + 1];
    pairs.iter().flatten().for_each(|&(a, b)| (used[a as usize], used[b as usize]) = (true, true));
    let names = (0..=highest).filter(|&name| used[name as usize]).collect_vec();
    if names.len() == used.len() {
        return Some((names, placed(pairs, |name| name as u32)));
    }
    let mut place = vec![0; used.len()];
    names.iter().zip(0..).for_each(|(&name, at)| place[name as usize] = at);
    Some((names, placed(pairs, |name| place[name as usize])))
}

fn placed<T: Copy>(pairs: &[Vec<(T, T)>], place: impl Fn(T) -> u32) -> Vec<(u32, u32)> {
    let mut edges = Vec::with_capacity(pairs.iter().map(Vec::len).sum());
    pairs.iter().for_each(|some| edges.extend(some.iter().map(|&(a, b)| (place(a), place(b)))));
    edges
}
