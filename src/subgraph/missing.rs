//! What an extracted subgraph lacks, in words that name no address.

use super::{Detail, Extraction, Kind, Node, Reach, Subgraph};
use crate::chain::{AddressIndex, Gap, History, Transaction};
use crate::text::{counted, grouped};

/// Partial histories beyond this many are summed up in one gap.
const NAMED_HISTORIES: usize = 5;

/// Where the node cap stopped the growth.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cut {
    pub layer: u32,
    pub kept: usize,
    pub uncut: usize,
}

pub(super) fn limits(reach: Reach, cut: Option<Cut>) -> impl Iterator<Item = Gap> {
    let cap = cut.map(|Cut { layer, kept, uncut }| {
        Gap::limit(format!(
            "the cap of {} cut layer {layer} to {} of {}{}",
            counted(reach.max_nodes, "node"),
            grouped(kept),
            counted(uncut, Kind::of_layer(layer).into()),
            if layer < reach.hops { ", and no later layer was opened" } else { "" },
        ))
    });
    let tree = (reach.extraction == Extraction::Basd).then(|| {
        Gap::limit(
            "a BASD tree keeps one coin of the link that found each node, \
             so an address's figures can be lower than the chain's",
        )
    });
    cap.into_iter().chain(tree)
}

/// Only the seed and the addresses before `last_layer` were asked for their transactions.
pub(super) fn histories(subgraph: &Subgraph, last_layer: u32) -> Vec<Gap> {
    let opened = subgraph.nodes().filter(|node| node.layer < last_layer.max(1));
    let opened: Vec<(&Node, History)> = opened
        .filter_map(|node| match node.detail {
            Detail::Address { history, .. } => Some((node, history?)),
            Detail::Transaction { .. } => None,
        })
        .collect();
    let (mut gaps, mut absent, mut more_partial) = (Vec::new(), 0, 0);
    for &(node, history) in opened.iter().filter(|(_, history)| !history.is_whole()) {
        let (id, held) = (node.id, history.held);
        let summary = match history.total {
            Some(total) if gaps.len() < NAMED_HISTORIES => {
                format!("{id} has {} of {}", grouped(held), counted(total, "transaction"))
            }
            None if node.layer == 0 => format!(
                "the seed's history is not loaded: it is seen in {}, and may have more",
                counted(held, "transaction")
            ),
            Some(_) => {
                more_partial += 1;
                continue;
            }
            None => {
                absent += 1;
                continue;
            }
        };
        gaps.push(Gap::missing(summary).about(node.address().unwrap_or_default()));
    }
    if more_partial > 0 {
        gaps.push(Gap::missing(format!("{} in part", counted(more_partial, "more history"))));
    }
    if absent > 0 {
        gaps.push(Gap::missing(format!(
            "no history is loaded for {} of the {} before layer {last_layer}",
            grouped(absent),
            counted(opened.len(), "address"),
        )));
    }
    gaps
}

pub(super) fn transaction_details<'a>(
    transactions: impl Iterator<Item = &'a Transaction<AddressIndex>> + Clone,
) -> impl Iterator<Item = Gap> {
    let partial = transactions.clone().filter(|tx| tx.lacks_prevouts() || tx.omits_coins()).count();
    let undated = transactions.filter(|tx| tx.time.is_none()).count();
    let faults = [
        (partial, "with inputs or outputs left out, so values and links are missing"),
        (undated, "with no time, so time ranges can be too short"),
    ];
    faults.into_iter().filter(|(count, _)| *count > 0).map(|(count, fault)| {
        Gap::missing(format!("the graph has {} {fault}", counted(count, "transaction")))
    })
}
