//! Breadth-first growth of the layers, from a ledger.

use std::hash::Hash;

use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::links::{self, Link, flows};
use super::missing::{self, Cut};
use super::{Detail, Edge, Node, NodeId, Subgraph};
use crate::chain::{AddressIndex, Ledger, Sats, TxIndex};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Extraction {
    /// Every edge between the nodes; the parents of a cut layer share the room
    Full,
    /// The paper's trees: only the edge that found each node
    Basd,
}

/// How far and how large a subgraph grows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reach {
    /// The last layer.
    pub hops: u32,
    /// BASD does not count the seed, so its graphs have one node more.
    pub max_nodes: usize,
    pub extraction: Extraction,
}

impl Reach {
    /// How the paper's data set was made.
    pub const BASD: Self = Self { hops: 5, max_nodes: 3000, extraction: Extraction::Basd };

    fn capacity(self) -> usize {
        self.max_nodes.saturating_add(usize::from(self.extraction == Extraction::Basd))
    }
}

/// The subgraph around `seed`. `first`, one of the seed's transactions, becomes `n1`.
pub fn extract(
    ledger: &Ledger,
    seed: AddressIndex,
    first: Option<TxIndex>,
    reach: Reach,
) -> Subgraph {
    let mut growth = Growth {
        ledger,
        reach,
        nodes: Vec::new(),
        finders: Vec::new(),
        addresses: HashMap::default(),
        transactions: HashMap::default(),
        cut: None,
    };
    growth.add_address(seed, 0, NodeId(0));
    let (mut addresses, mut transactions) = (vec![seed], Vec::new());
    for layer in 1..=reach.hops {
        let before = growth.nodes.len();
        match layer % 2 {
            1 => transactions = growth.open_addresses(&addresses, first, layer),
            _ => addresses = growth.open_transactions(&transactions, layer),
        }
        if growth.cut.is_some() || growth.nodes.len() == before {
            break;
        }
    }
    growth.finish()
}

struct Growth<'a> {
    ledger: &'a Ledger,
    reach: Reach,
    /// A node's id is its place here.
    nodes: Vec<Node>,
    /// The node through which each node was found.
    finders: Vec<NodeId>,
    addresses: HashMap<AddressIndex, NodeId>,
    transactions: HashMap<TxIndex, NodeId>,
    cut: Option<Cut>,
}

impl Growth<'_> {
    fn open_addresses(
        &mut self,
        parents: &[AddressIndex],
        first: Option<TxIndex>,
        layer: u32,
    ) -> Vec<TxIndex> {
        let places: HashMap<AddressIndex, usize> = parents.iter().copied().zip(0..).collect();
        let activity = parents.iter().flat_map(|&parent| self.ledger.activity(parent));
        let unseen = activity.filter(|tx| !self.transactions.contains_key(tx));
        // Each transaction is read once, however many of the parents it pays.
        let mut links = Vec::new();
        for &child in unseen.sorted_unstable().dedup() {
            let is_first = Some(child) == first;
            for flow in flows(self.ledger.transaction(child), |owner| places.contains_key(&owner)) {
                let parent = places[&flow.address];
                let sats = if is_first { Sats(u64::MAX) } else { flow.sum.unwrap_or_default() };
                links.push(((parent, !is_first, !flow.is_input), Link { parent, child, sats }));
            }
        }
        links.sort_by_key(|(order, _)| *order);
        let found = self.admit(&links.into_iter().map(|(_, link)| link).collect_vec(), layer);
        for link in &found {
            self.add_transaction(link.child, layer, self.addresses[&parents[link.parent]]);
        }
        found.into_iter().map(|link| link.child).collect()
    }

    fn open_transactions(&mut self, parents: &[TxIndex], layer: u32) -> Vec<AddressIndex> {
        let links = parents.iter().enumerate().flat_map(|(parent, &tx)| {
            let unseen = |owner| !self.addresses.contains_key(&owner);
            flows(self.ledger.transaction(tx), unseen).into_iter().map(move |flow| Link {
                parent,
                child: flow.address,
                sats: flow.sum.unwrap_or_default(),
            })
        });
        let found = self.admit(&links.collect_vec(), layer);
        for link in &found {
            self.add_address(link.child, layer, self.transactions[&parents[link.parent]]);
        }
        found.into_iter().map(|link| link.child).collect()
    }

    /// The children that fit under the cap, in the order of discovery.
    fn admit<C: Copy + Eq + Hash>(&mut self, links: &[Link<C>], layer: u32) -> Vec<Link<C>> {
        let mut found = links::discoveries(links);
        let room = self.reach.capacity().saturating_sub(self.nodes.len());
        if found.len() > room {
            self.cut = Some(Cut { layer, kept: room, uncut: found.len() });
            match self.reach.extraction {
                Extraction::Basd => found.truncate(room),
                Extraction::Full => {
                    let chosen = links::share(links, room);
                    found.retain(|link| chosen.contains(&link.child));
                }
            }
        }
        found
    }

    fn add_address(&mut self, address: AddressIndex, layer: u32, finder: NodeId) {
        let (id, name) = (NodeId(self.nodes.len() as u32), self.ledger.address(address));
        let history = Some(self.ledger.history(name));
        let detail = Detail::Address { name: Some(name.into()), time_range: 0, history };
        self.nodes.push(Node { detail, ..Node::blank(id, layer) });
        self.finders.push(finder);
        self.addresses.insert(address, id);
    }

    fn add_transaction(&mut self, index: TxIndex, layer: u32, finder: NodeId) {
        let (id, tx) = (NodeId(self.nodes.len() as u32), self.ledger.transaction(index));
        self.nodes.push(Node {
            id,
            layer,
            in_degree: tx.input_count() as u32,
            out_degree: tx.output_count() as u32,
            in_sats: tx.input_sats(),
            out_sats: tx.output_sats(),
            detail: Detail::Transaction {
                txid: Some(tx.txid),
                time: tx.time,
                in_nodes: Vec::new(),
                out_nodes: Vec::new(),
            },
        });
        self.finders.push(finder);
        self.transactions.insert(index, id);
    }

    fn edges(&self) -> Vec<Edge> {
        let found = |finder, child: NodeId| self.finders[child.0 as usize] == finder;
        let mut edges = Vec::new();
        for (&index, &id) in &self.transactions {
            let tx = self.ledger.transaction(index);
            for flow in flows(tx, |owner| self.addresses.contains_key(&owner)) {
                let address = self.addresses[&flow.address];
                let sats = match self.reach.extraction {
                    Extraction::Full => flow.sum,
                    Extraction::Basd if found(id, address) || found(address, id) => flow.first_coin,
                    Extraction::Basd => continue,
                };
                let (from, to) = if flow.is_input { (address, id) } else { (id, address) };
                edges.push(Edge { from, to, sats, time: tx.time });
            }
        }
        edges
    }

    fn finish(self) -> Subgraph {
        let edges = self.edges();
        let mut subgraph = Subgraph::from_edges(self.nodes, edges)
            .expect("breadth-first growth links neighbouring layers only");
        if let Some(cut) = self.cut
            && let Some(layer) = subgraph.layers.get_mut(cut.layer as usize)
        {
            layer.uncut = cut.uncut;
        }
        let last_opened = self.cut.map_or(self.reach.hops, |cut| cut.layer);
        subgraph.gaps = missing::histories(&subgraph, last_opened);
        subgraph.gaps.extend(missing::limits(self.reach, self.cut));
        subgraph
    }
}
