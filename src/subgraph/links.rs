//! The steps from one layer to the next, and how they share the room under the node cap.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::hash::Hash;

use foldhash::HashSet;
use itertools::Itertools;

use crate::chain::{AddressIndex, Sats, Transaction};

/// The coins that pass one way between a transaction and one address.
#[derive(Debug, Clone, Copy)]
pub(super) struct Flow {
    pub address: AddressIndex,
    pub is_input: bool,
    /// `None` where a prevout is missing.
    pub sum: Option<Sats>,
    pub first_coin: Option<Sats>,
}

/// The flows of the wanted addresses: outputs before inputs, each in the order of its first coin.
pub(super) fn flows(
    tx: &Transaction<AddressIndex>,
    wanted: impl Fn(AddressIndex) -> bool,
) -> Vec<Flow> {
    let outputs = tx.outputs.iter().map(|coin| (coin.owner, false, Some(coin.value)));
    let inputs = tx.inputs.iter().map(|coin| (coin.owner, true, coin.value));
    let coins = outputs.chain(inputs).enumerate().filter_map(|(at, (owner, is_input, sum))| {
        let address = owner.filter(|&owner| wanted(owner))?;
        Some((at, Flow { address, is_input, sum, first_coin: sum }))
    });
    let mut flows: Vec<(usize, Flow)> = coins.collect();
    flows.sort_unstable_by_key(|(at, flow)| (flow.is_input, flow.address, *at));
    flows.dedup_by(|(_, coin), (_, flow)| {
        let same = (coin.address, coin.is_input) == (flow.address, flow.is_input);
        if same {
            flow.sum = flow.sum.zip(coin.sum).map(|(a, b)| a + b);
        }
        same
    });
    flows.sort_unstable_by_key(|(at, _)| *at);
    flows.into_iter().map(|(_, flow)| flow).collect()
}

/// A step from a node of one layer to a node that no layer holds yet.
#[derive(Debug, Clone, Copy)]
pub(super) struct Link<Child> {
    /// The parent's place in its layer.
    pub parent: usize,
    pub child: Child,
    pub sats: Sats,
}

/// Each child's first link, which is the one that discovers it.
pub(super) fn discoveries<C: Copy + Eq + Hash>(links: &[Link<C>]) -> Vec<Link<C>> {
    let mut seen = HashSet::default();
    links.iter().filter(|link| seen.insert(link.child)).copied().collect()
}

/// The parents take turns, each with its largest link first, until `room` children are chosen.
pub(super) fn share<C: Copy + Eq + Hash>(links: &[Link<C>], room: usize) -> HashSet<C> {
    let mut turns: VecDeque<_> = links
        .chunk_by(|a, b| a.parent == b.parent)
        .map(|own| own.iter().sorted_by_key(|link| Reverse(link.sats)))
        .sorted_by_key(|own| Reverse(own.as_slice()[0].sats))
        .collect();
    let mut chosen = HashSet::default();
    while chosen.len() < room
        && let Some(mut own) = turns.pop_front()
    {
        if own.any(|link| chosen.insert(link.child)) {
            turns.push_back(own);
        }
    }
    chosen
}
