use std::ops::Range;

use petgraph::unionfind::UnionFind;

use super::Communities;
use super::lists::Lists;

/// A simple undirected graph on the nodes `0..node_count()`. Its 32-bit indices hold a billion edges.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Graph {
    neighbours: Lists,
}

impl Graph {
    /// Drops loops and repeats. Neither the order of the edges nor their direction matters.
    /// Every end must be below `nodes`.
    pub fn from_edges(nodes: usize, edges: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let edges: Vec<_> = edges.into_iter().collect();
        let both_ways = edges.iter().filter(|(a, b)| a != b).flat_map(|&(a, b)| [(a, b), (b, a)]);
        Self { neighbours: Lists::grouped(nodes, both_ways).into_sets() }
    }

    pub fn node_count(&self) -> usize {
        self.neighbours.len()
    }

    pub fn edge_count(&self) -> usize {
        self.neighbours.items().len() / 2
    }

    pub fn nodes(&self) -> Range<u32> {
        0..self.node_count() as u32
    }

    /// In ascending order.
    #[inline]
    pub fn neighbours(&self, node: u32) -> &[u32] {
        &self.neighbours[node]
    }

    #[inline]
    pub fn degree(&self, node: u32) -> u32 {
        self.neighbours(node).len() as u32
    }

    pub(super) fn adjacency(&self) -> &Lists {
        &self.neighbours
    }

    pub fn has_edge(&self, a: u32, b: u32) -> bool {
        self.neighbours(a).binary_search(&b).is_ok()
    }

    /// Each edge once, the lower node first, in ascending order.
    pub fn edges(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        self.nodes()
            .flat_map(|a| self.neighbours(a).iter().filter(move |&&b| a < b).map(move |&b| (a, b)))
    }

    pub fn components(&self) -> Communities {
        let mut components = UnionFind::new(self.node_count());
        self.edges().for_each(|(a, b)| _ = components.union(a, b));
        Communities::from_labels(&components.into_labeling())
    }

    /// The graph among `members`, which must ascend. Its node `i` is `members[i]`.
    pub fn among(&self, members: &[u32]) -> Self {
        let mut neighbours = Lists::with_capacity(members.len(), 0);
        for &member in members {
            let all = self.neighbours(member);
            // Search the longer list, so that a hub costs no more than the members do.
            if all.len() <= members.len() {
                let found = all.iter().filter_map(|other| members.binary_search(other).ok());
                neighbours.push(found.map(|at| at as u32));
            } else {
                let adjacent = |&at: &u32| self.has_edge(member, members[at as usize]);
                neighbours.push((0..members.len() as u32).filter(adjacent));
            }
        }
        Self { neighbours }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loops_repeats_order_and_direction_do_not_matter() {
        let graph = Graph::from_edges(5, [(2, 0), (1, 1), (0, 2), (3, 2), (1, 0), (2, 0)]);
        assert_eq!(graph.edges().collect::<Vec<_>>(), [(0, 1), (0, 2), (2, 3)]);
        assert_eq!((graph.node_count(), graph.edge_count(), graph.degree(4)), (5, 3, 0));
        assert_eq!(graph, Graph::from_edges(5, graph.edges()));
    }

    #[test]
    fn a_part_keeps_the_edges_among_its_members() {
        let graph = Graph::from_edges(6, [(1, 0), (1, 2), (1, 3), (1, 4), (1, 5), (4, 5), (2, 5)]);
        assert_eq!(graph.among(&[1, 4, 5]), Graph::from_edges(3, [(0, 1), (0, 2), (1, 2)]));
    }
}
