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
        let (tallies, overlapping) = match communities.kind() {
            Kind::Disjoint => (tally_disjoint(graph, communities), 0.0),
            Kind::Overlapping | Kind::Local => tally_sets(graph, communities),
        };
        let ends = 2.0 * graph.edge_count() as f64;
        let surplus =
            |one: &Tally| f64::from(one.inner) / ends - (f64::from(one.volume) / ends).powi(2);
        let mean = |sum: f64| (!tallies.is_empty()).then(|| sum / tallies.len() as f64);
        let modularity = match communities.kind() {
            Kind::Disjoint => (ends > 0.0).then(|| tallies.iter().map(surplus).sum()),
            Kind::Overlapping => mean(overlapping),
            Kind::Local => None,
        };
        let cohesion = |&Tally { volume, inner }| Cohesion {
            inner_edges: inner / 2,
            cut_edges: volume - inner,
            conductance: conductance(graph, volume - inner, volume),
        };
        let cohesion: Vec<_> = tallies.iter().map(cohesion).collect();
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

/// The ends of edges at a community's members: all, and those of edges that stay inside.
#[derive(Clone, Copy, Default)]
struct Tally {
    volume: u32,
    inner: u32,
}

/// One pass in the graph's own order, which is much faster than going by community.
fn tally_disjoint(graph: &Graph, communities: &Communities) -> Vec<Tally> {
    let mut labels = vec![0u32; graph.node_count()];
    for (members, label) in communities.iter().zip(0..) {
        members.iter().for_each(|&node| labels[node as usize] = label);
    }
    let mut tallies = vec![Tally::default(); communities.len()];
    for (neighbours, &label) in graph.adjacency().iter().zip(&labels) {
        let tally = &mut tallies[label as usize];
        tally.volume += neighbours.len() as u32;
        tally.inner += neighbours.iter().filter(|&&n| labels[n as usize] == label).count() as u32;
    }
    tallies
}

/// Also sums equation 4 over overlapping communities.
fn tally_sets(graph: &Graph, communities: &Communities) -> (Vec<Tally>, f64) {
    let (mut inside, mut score) = (vec![false; graph.node_count()], 0.0);
    let tally = |members: &[u32]| {
        members.iter().for_each(|&node| inside[node as usize] = true);
        let inner: Vec<_> =
            members.iter().map(|&n| inner_degree(graph, n, members, &inside)).collect();
        members.iter().for_each(|&node| inside[node as usize] = false);
        if communities.kind() == Kind::Overlapping {
            score += overlapping_score(graph, communities, members, &inner);
        }
        let volume = members.iter().map(|&node| graph.degree(node)).sum();
        Tally { volume, inner: inner.iter().sum() }
    };
    (communities.iter().map(tally).collect(), score)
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
