use std::sync::Arc;

use super::{Edge, Node, NodeId, Subgraph};
use crate::chain::Gap;
use crate::text::{counted, grouped};

/// Some or all of a subgraph's nodes. Figures and layer sizes stay those of the whole.
#[derive(Debug, Clone)]
pub struct Sample {
    pub(super) subgraph: Arc<Subgraph>,
    /// By position in the subgraph.
    pub(super) kept: Vec<bool>,
    pub(super) target: Option<usize>,
    pub(super) listed_left_out: usize,
}

impl Sample {
    /// The subgraph as it is, with a sampled file's dangling ids.
    pub fn whole(subgraph: impl Into<Arc<Subgraph>>) -> Self {
        let subgraph = subgraph.into();
        Self { kept: vec![true; subgraph.node_count()], subgraph, target: None, listed_left_out: 0 }
    }

    pub fn subgraph(&self) -> &Arc<Subgraph> {
        &self.subgraph
    }

    /// The CETraS target that gives this sample. Restored paths make the sample larger.
    pub fn target(&self) -> Option<usize> {
        self.target
    }

    pub fn node_count(&self) -> usize {
        self.kept.iter().filter(|&&kept| kept).count()
    }

    pub fn contains(&self, id: NodeId) -> bool {
        self.subgraph.position(id).is_some_and(|at| self.kept[at.index()])
    }

    /// By layer, then id.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> + Clone {
        self.subgraph.nodes().zip(&self.kept).filter_map(|(node, &kept)| kept.then_some(node))
    }

    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.subgraph.edges().filter(|edge| self.contains(edge.from) && self.contains(edge.to))
    }

    /// The part of a transaction's id list that is printed.
    pub fn shown(&self, ids: &[NodeId]) -> impl Iterator<Item = NodeId> + Clone {
        ids.iter().copied().filter(|&id| self.target.is_none() || self.contains(id))
    }

    /// How many nodes are kept in each of the subgraph's layers.
    pub fn kept_by_layer(&self) -> Vec<usize> {
        let mut kept = vec![0; self.subgraph.layers().len()];
        for node in self.nodes() {
            kept[node.layer as usize] += 1;
        }
        kept
    }

    pub fn listed_left_out(&self) -> usize {
        self.listed_left_out
    }

    /// What sampling leaves out, if anything.
    pub fn gap(&self) -> Option<Gap> {
        let kept = self.node_count();
        (kept < self.subgraph.node_count()).then(|| {
            let whole = counted(self.subgraph.stated_size(), "node");
            let listed = match self.listed_left_out {
                0 => String::new(),
                count => format!(", and leaves out {}", counted(count, "listed address")),
            };
            Gap::limit(format!("the sample keeps {} of {whole}{listed}", grouped(kept)))
        })
    }
}
