use anyhow::{Result, bail, ensure};
use foldhash::HashMap;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Detail, Node, NodeId};
use crate::chain::{Gap, Sats, Txid};

/// What one address paid into one transaction, or received from it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    /// Unknown in LLM4TG and compact text, and for an input without its prevout.
    pub sats: Option<Sats>,
    pub time: Option<i64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layer {
    /// The count in the layer's header. A sampled file holds fewer.
    pub size: usize,
    /// Its size had the node cap not cut it.
    pub uncut: usize,
}

impl Layer {
    pub fn whole(size: usize) -> Self {
        Self { size, uncut: size }
    }
}

/// The hop layers around a seed: addresses in the even ones, transactions in the odd ones.
#[derive(Debug, Clone)]
pub struct Subgraph {
    /// Nodes are in the order of layer and id, so the seed comes first.
    graph: DiGraph<Node, Edge>,
    positions: HashMap<NodeId, NodeIndex>,
    pub(super) layers: Vec<Layer>,
    pub(super) gaps: Vec<Gap>,
}

impl Subgraph {
    /// Takes the nodes as they are, and refuses parts that do not fit together.
    pub fn new(
        mut nodes: Vec<Node>,
        mut edges: Vec<Edge>,
        layers: Vec<Layer>,
        gaps: Vec<Gap>,
    ) -> Result<Self> {
        nodes.sort_by_key(|node| (node.layer, node.id));
        edges.sort_by_key(|edge| (edge.from, edge.to));
        edges.dedup_by_key(|edge| (edge.from, edge.to));
        let seeds = nodes.iter().take_while(|node| node.layer == 0).count();
        ensure!(seeds == 1, "layer 0 must hold one address, the seed, but it holds {seeds}");
        for (layer, run) in (0..).zip(nodes.chunk_by(|a, b| a.layer == b.layer)) {
            let held = run.len();
            ensure!(run[0].layer == layer, "layer {layer} is empty, but a later one is not");
            let size = layers.get(layer as usize).map_or(0, |layer| layer.size);
            ensure!(held <= size, "layer {layer} is said to have {size} nodes, but holds {held}");
        }

        let mut graph = DiGraph::with_capacity(nodes.len(), edges.len());
        let mut positions = HashMap::default();
        for node in nodes {
            let id = node.id;
            ensure!(positions.insert(id, graph.add_node(node)).is_none(), "{id} appears twice");
        }
        for edge in edges {
            let Edge { from, to, .. } = edge;
            match (positions.get(&from), positions.get(&to)) {
                (Some(&a), Some(&b)) if graph[a].layer.abs_diff(graph[b].layer) == 1 => {
                    graph.add_edge(a, b, edge)
                }
                _ => bail!("{from} is linked to {to}, which is not in a layer next to it"),
            };
        }
        Ok(Self { graph, positions, layers, gaps })
    }

    /// For text that has no edges but the transactions' id lists.
    pub fn from_lists(nodes: Vec<Node>, layers: Vec<Layer>, gaps: Vec<Gap>) -> Result<Self> {
        let held: foldhash::HashSet<NodeId> = nodes.iter().map(|node| node.id).collect();
        let ends = nodes.iter().flat_map(|node| {
            let inputs = node.in_nodes().iter().map(|&payer| (payer, node.id));
            inputs.chain(node.out_nodes().iter().map(|&payee| (node.id, payee)))
        });
        let edges = ends
            .filter(|(from, to)| held.contains(from) && held.contains(to))
            .map(|(from, to)| Edge { from, to, sats: None, time: None });
        let edges = edges.collect();
        Self::new(nodes, edges, layers, gaps)
    }

    /// Counts the layers, the addresses' figures and the transactions' id lists from the edges.
    pub fn from_edges(nodes: Vec<Node>, edges: Vec<Edge>) -> Result<Self> {
        let depth = nodes.iter().map(|node| node.layer as usize + 1).max().unwrap_or(0);
        let mut sizes = vec![0; depth];
        for node in &nodes {
            sizes[node.layer as usize] += 1;
        }
        let layers = sizes.into_iter().map(Layer::whole).collect();
        let mut subgraph = Self::new(nodes, edges, layers, Vec::new())?;
        subgraph.tally();
        Ok(subgraph)
    }

    fn tally(&mut self) {
        let mut spans = vec![None::<(i64, i64)>; self.node_count()];
        for index in self.graph.edge_indices() {
            let Edge { from, to, sats, time } = self.graph[index];
            for (end, other, incoming) in [(to, from, true), (from, to, false)] {
                let at = self.positions[&end];
                let node = &mut self.graph[at];
                match &mut node.detail {
                    Detail::Transaction { in_nodes, .. } if incoming => in_nodes.push(other),
                    Detail::Transaction { out_nodes, .. } => out_nodes.push(other),
                    Detail::Address { time_range, .. } => {
                        let (degree, value) = match incoming {
                            true => (&mut node.in_degree, &mut node.in_sats),
                            false => (&mut node.out_degree, &mut node.out_sats),
                        };
                        *degree += 1;
                        *value += sats.unwrap_or_default();
                        if let Some(time) = time {
                            let (first, last) = spans[at.index()].get_or_insert((time, time));
                            (*first, *last) = (time.min(*first), time.max(*last));
                            *time_range = last.abs_diff(*first);
                        }
                    }
                }
            }
        }
    }

    /// Each index is the node's place in [`nodes`](Self::nodes).
    pub fn graph(&self) -> &DiGraph<Node, Edge> {
        &self.graph
    }

    pub fn node_count(&self) -> usize {
        self.graph.node_count()
    }

    /// By layer, then id.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = &Node> + Clone {
        self.graph.raw_nodes().iter().map(|node| &node.weight)
    }

    pub fn edges(&self) -> impl ExactSizeIterator<Item = &Edge> {
        self.graph.raw_edges().iter().map(|edge| &edge.weight)
    }

    pub fn seed(&self) -> &Node {
        &self.graph[NodeIndex::new(0)]
    }

    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.position(id).map(|at| &self.graph[at])
    }

    pub fn position(&self, id: NodeId) -> Option<NodeIndex> {
        // Extracted graphs number their nodes by position, which saves the look-up.
        let guess = NodeIndex::new(id.0 as usize);
        match self.graph.node_weight(guess) {
            Some(node) if node.id == id => Some(guess),
            _ => self.positions.get(&id).copied(),
        }
    }

    pub fn find_address(&self, address: &str) -> Option<&Node> {
        self.nodes().find(|node| node.address() == Some(address))
    }

    pub fn find_transaction(&self, txid: Txid) -> Option<&Node> {
        self.nodes().find(|node| node.txid() == Some(txid))
    }

    /// The edges into and out of a node, in the order of their ends' ids.
    pub fn edges_of(&self, id: NodeId) -> Vec<Edge> {
        let both = [petgraph::Incoming, petgraph::Outgoing];
        let around = |at| both.into_iter().flat_map(move |way| self.graph.edges_directed(at, way));
        let edges = self.position(id).into_iter().flat_map(around);
        let mut edges: Vec<Edge> = edges.map(|edge| *edge.weight()).collect();
        edges.sort_by_key(|edge| (edge.from, edge.to));
        edges
    }

    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The sum of the layers' sizes, which is more than a sampled file holds.
    pub fn stated_size(&self) -> usize {
        self.layers.iter().fold(0, |sum, layer| sum.saturating_add(layer.size))
    }

    /// What the extraction, or the file, leaves out. The ledger's own gaps are not among them.
    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    pub fn with_gaps(mut self, gaps: impl IntoIterator<Item = Gap>) -> Self {
        self.gaps.extend(gaps);
        self
    }
}
