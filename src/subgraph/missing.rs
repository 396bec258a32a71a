//! What an extracted subgraph lacks, in words that name no address.

use super::{Extraction, Kind, Node, Reach, Subgraph};
use crate::chain::{Gap, History, Ledger, partial_histories};
use crate::text::{counted, grouped};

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
    let alone = (reach.hops == 0)
        .then(|| Gap::limit("with 0 hops, the seed's figures count none of its transactions"));
    cap.into_iter().chain(alone).chain(tree)
}

/// Only the seed and the addresses before `last_layer` were asked for their transactions.
pub(super) fn histories(subgraph: &Subgraph, last_layer: u32) -> Vec<Gap> {
    let opened = subgraph.nodes().filter(|node| node.layer < last_layer.max(1));
    let opened: Vec<History> = opened.filter_map(Node::history).collect();
    let Some((seed, others)) = opened.split_first() else { return Vec::new() };
    let mut gaps = Vec::new();
    if !seed.is_whole() {
        gaps.push(Gap::missing(match seed.total {
            Some(total) => {
                format!("the seed has {} of {}", grouped(seed.held), counted(total, "transaction"))
            }
            None => format!(
                "the seed's history is not loaded: it is seen in {}, and may have more",
                counted(seed.held, "transaction")
            ),
        }));
    }
    let lacking = others.iter().filter(|history| !history.is_whole());
    let absent = lacking.clone().filter(|history| history.total.is_none()).count();
    for (count, held) in [(absent, "no history"), (lacking.count() - absent, "part of the history")]
    {
        if count > 0 {
            let all = counted(opened.len(), "address");
            let among = format!("{} of {all} before layer {last_layer}", grouped(count));
            gaps.push(Gap::missing(format!("{held} is loaded for {among}")));
        }
    }
    gaps
}

/// The ledger's gaps, less the one that only repeats what a subgraph says of its seed's history.
pub fn ledger_gaps<'a>(ledger: &'a Ledger, seed: &str) -> impl Iterator<Item = Gap> + use<'a> {
    let reported = ledger.coverage().histories.get_key_value(seed);
    let reported = reported.map(|(name, history)| (name.clone(), *history)).into_iter().collect();
    let repeat = partial_histories(&reported, |name| ledger.history(name).held);
    ledger.gaps().iter().filter(move |gap| !repeat.contains(gap)).cloned()
}
