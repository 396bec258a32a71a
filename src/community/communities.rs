use std::cmp::Reverse;
use std::sync::OnceLock;

use super::Kind;
use super::lists::Lists;

/// What a method found. Communities are numbered from 0: the largest first, then by their members.
#[derive(Debug, Clone)]
pub struct Communities {
    kind: Kind,
    nodes: usize,
    members: Lists,
    /// Built on first use, so that a local method's cost does not grow with the graph.
    memberships: OnceLock<Lists>,
}

impl Communities {
    /// Nodes with the same label form a community. Labels are below the number of nodes.
    pub fn from_labels(labels: &[u32]) -> Self {
        let mut sizes = vec![0u32; labels.len()];
        let mut order = Vec::new();
        for &label in labels {
            if sizes[label as usize] == 0 {
                order.push(label);
            }
            sizes[label as usize] += 1;
        }
        order.sort_by_key(|&label| Reverse(sizes[label as usize]));
        let mut number = sizes;
        order.iter().zip(0..).for_each(|(&label, rank)| number[label as usize] = rank);
        let pairs = labels.iter().map(|&label| number[label as usize]).zip(0..);
        Self::new(Kind::Disjoint, labels.len(), Lists::grouped(order.len(), pairs))
    }

    /// Sets of the nodes `0..nodes`. Empty and repeated sets are dropped.
    pub fn from_sets(kind: Kind, nodes: usize, mut sets: Vec<Vec<u32>>) -> Self {
        sets.retain(|set| !set.is_empty());
        for set in &mut sets {
            set.sort_unstable();
            set.dedup();
        }
        sets.sort_unstable_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        sets.dedup();
        Self::new(kind, nodes, sets.into_iter().collect())
    }

    fn new(kind: Kind, nodes: usize, members: Lists) -> Self {
        Self { kind, nodes, members, memberships: OnceLock::new() }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// In ascending order.
    pub fn members(&self, community: u32) -> &[u32] {
        &self.members[community]
    }

    /// Each community's members.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        self.members.iter()
    }

    /// The communities that hold a node, ascending: exactly one if they are disjoint, else any
    /// number, none included.
    pub fn of(&self, node: u32) -> &[u32] {
        &self.memberships.get_or_init(|| self.members.transposed(self.nodes))[node]
    }
}

impl PartialEq for Communities {
    fn eq(&self, other: &Self) -> bool {
        self.members == other.members
    }
}
