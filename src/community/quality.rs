//! The measures of Kamuhanda et al. (2023), equations 1 to 4.

use super::{Communities, Graph, Kind};

#[derive(Debug, Clone, PartialEq)]
pub struct Quality {
    /// Equation 2 for disjoint communities, equations 3 and 4 for overlapping ones. A local
    /// community has none, and neither has a graph without edges.
    pub modularity: Option<f64>,
    /// None if there is no community.
    pub mean_conductance: Option<f64>,
    /// By community number.
    pub cohesion: Vec<Cohesion>,
}

/// How one community holds together.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cohesion {
    pub inner_edges: u32,
    /// Edges with one end outside. With none, the community is cut off from the rest.
    pub cut_edges: u32,
    pub conductance: f64,
}

impl Quality {
    pub fn of(graph: &Graph, communities: &Communities) -> Self {
        let mut inside = vec![false; graph.node_count()];
        let mut inner_degrees = Vec::new();
        let mut cohesion = Vec::with_capacity(communities.len());
        let mut score = 0.0;
        for members in communities.iter() {
            members.iter().for_each(|&node| inside[node as usize] = true);
            inner_degrees.clear();
            inner_degrees.extend(members.iter().map(|&n| inner_degree(graph, n, members, &inside)));
            members.iter().for_each(|&node| inside[node as usize] = false);

            let volume: u32 = members.iter().map(|&node| graph.degree(node)).sum();
            let inner_ends: u32 = inner_degrees.iter().sum();
            let cut_edges = volume - inner_ends;
            let conductance = conductance(graph, cut_edges, volume);
            cohesion.push(Cohesion { inner_edges: inner_ends / 2, cut_edges, conductance });
            let ends = 2.0 * graph.edge_count() as f64;
            score += match communities.kind() {
                Kind::Disjoint => f64::from(inner_ends) / ends - (f64::from(volume) / ends).powi(2),
                Kind::Overlapping => overlapping_score(graph, communities, members, &inner_degrees),
                Kind::Local => 0.0,
            };
        }
        let mean = |sum: f64| (!cohesion.is_empty()).then(|| sum / cohesion.len() as f64);
        let modularity = match communities.kind() {
            Kind::Disjoint => (graph.edge_count() > 0).then_some(score),
            Kind::Overlapping => mean(score),
            Kind::Local => None,
        };
        let mean_conductance = mean(cohesion.iter().map(|one| one.conductance).sum());
        Self { modularity, mean_conductance, cohesion }
    }

    /// How many communities have zero conductance.
    pub fn cut_off(&self) -> usize {
        self.cohesion.iter().filter(|one| one.cut_edges == 0).count()
    }
}

/// Equation 1, for a set whose degrees sum to `volume`. It is 0 where it would be 0 / 0.
pub(super) fn conductance(graph: &Graph, cut_edges: u32, volume: u32) -> f64 {
    let rest = 2 * graph.edge_count() as u32 - volume;
    f64::from(cut_edges) / f64::from(volume.min(rest).max(1))
}

fn inner_degree(graph: &Graph, node: u32, members: &[u32], inside: &[bool]) -> u32 {
    let neighbours = graph.neighbours(node);
    // A hub can be in thousands of small communities, and must not be read through for each.
    let count = match neighbours.len() > 16 * members.len() {
        true => members.iter().filter(|&&member| graph.has_edge(node, member)).count(),
        false => neighbours.iter().filter(|&&other| inside[other as usize]).count(),
    };
    count as u32
}

/// Equation 4.
fn overlapping_score(graph: &Graph, all: &Communities, members: &[u32], inner: &[u32]) -> f64 {
    let size = members.len() as f64;
    let inner_ends = f64::from(inner.iter().sum::<u32>());
    if inner_ends == 0.0 {
        return 0.0;
    }
    let belonging = |(&node, &inner): (&u32, &u32)| {
        let degree = f64::from(graph.degree(node));
        (2.0 * f64::from(inner) - degree) / (degree.max(1.0) * all.of(node).len() as f64)
    };
    let density = inner_ends / (size * (size - 1.0));
    members.iter().zip(inner).map(belonging).sum::<f64>() / size * density
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(value: Option<f64>, expected: f64) {
        assert!((value.unwrap() - expected).abs() < 1e-12, "{value:?} is not {expected}");
    }

    #[test]
    fn two_triangles_with_a_bridge_and_a_lone_node() {
        let graph = Graph::from_edges(7, [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)]);
        let quality = Quality::of(&graph, &Communities::from_labels(&[0, 0, 0, 1, 1, 1, 2]));
        assert_close(quality.modularity, 6.0 / 7.0 - 0.5);
        assert_close(quality.mean_conductance, 2.0 / 7.0 / 3.0);
        assert_eq!((quality.cohesion[0].inner_edges, quality.cut_off()), (3, 1));
    }

    #[test]
    fn a_shared_node_counts_half_in_each_community() {
        // In each triangle two nodes score 1, and the shared one (2 - 1) / (3 * 2) or (1 - 2) / 6.
        let graph = Graph::from_edges(4, [(0, 1), (1, 2), (0, 2), (2, 3)]);
        let found = Communities::from_sets(Kind::Overlapping, 4, vec![vec![0, 1, 2], vec![2, 3]]);
        let expected = ((2.0 + 1.0 / 6.0) / 3.0 + (1.0 - 1.0 / 6.0) / 2.0) / 2.0;
        assert_close(Quality::of(&graph, &found).modularity, expected);
    }

    #[test]
    fn nothing_found_has_no_scores() {
        let found = Communities::from_sets(Kind::Overlapping, 2, Vec::new());
        let quality = Quality::of(&Graph::from_edges(2, [(0, 1)]), &found);
        assert_eq!((quality.modularity, quality.mean_conductance), (None, None));
    }
}
