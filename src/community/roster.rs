//! One community's members, each with its class and its way to a listed wallet.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::iter::successors;

use itertools::Itertools;

use super::{Analysis, EvidenceClass, Graph, Route};

/// Members are numbered by their place in `nodes`, which `graph` follows.
#[derive(Debug)]
pub struct Roster {
    pub number: u32,
    /// Ascending.
    pub nodes: Vec<u32>,
    pub graph: Graph,
    pub classes: Vec<Option<EvidenceClass>>,
    /// The strongest evidence first, then the nearest, then the best connected.
    pub order: Vec<u32>,
    pub tally: BTreeMap<EvidenceClass, usize>,
    /// The next member on a shortest path to a listed one or, failing that, to the largest hub.
    /// Those point to themselves.
    toward: Vec<u32>,
}

const UNREACHED: u32 = u32::MAX;

impl Roster {
    pub fn new(analysis: &Analysis, number: u32) -> Self {
        let nodes = analysis.communities.members(number).to_vec();
        let graph = analysis.users.graph.among(&nodes);
        let classes = nodes.iter().map(|&node| analysis.member_class(number, node)).collect_vec();
        let by_degree = graph.nodes().sorted_by_key(|&at| Reverse(graph.degree(at))).collect_vec();
        let listed =
            by_degree.iter().filter(|&&at| classes[at as usize] == Some(EvidenceClass::Listed));

        let mut toward = vec![UNREACHED; nodes.len()];
        let mut distance = vec![0; nodes.len()];
        spread(&graph, listed.copied().collect(), &mut toward, &mut distance);
        for &hub in &by_degree {
            if toward[hub as usize] == UNREACHED {
                spread(&graph, VecDeque::from([hub]), &mut toward, &mut distance);
            }
        }
        let mut order = by_degree;
        order.sort_by_key(|&at| {
            let class = classes[at as usize];
            (class.is_none(), class, distance[at as usize])
        });
        let mut tally = BTreeMap::new();
        classes.iter().flatten().for_each(|&class| *tally.entry(class).or_default() += 1);
        Self { number, nodes, graph, classes, order, tally, toward }
    }

    /// A member, and each further one up to the nearest listed member or the hub.
    pub fn path(&self, member: u32) -> impl Iterator<Item = u32> {
        successors(Some(member), |&at| Some(self.toward[at as usize]).filter(|&next| next != at))
    }

    /// The transactions behind a member's class. For one that only shares the community, those
    /// along its path; `None` if the community holds no path to a listed member.
    pub fn route(&self, analysis: &Analysis, member: u32) -> Option<Route> {
        let Analysis { users, evidence, .. } = analysis;
        if let Some((_, address)) = evidence.strongest(self.nodes[member as usize]) {
            return evidence.route(users, address);
        }
        let path = self.path(member).collect_vec();
        let nodes = path.iter().rev().map(|&at| self.nodes[at as usize]).collect_vec();
        (self.classes[*path.last()? as usize] == Some(EvidenceClass::Listed))
            .then(|| evidence.route_along(users, &nodes))
    }
}

fn spread(graph: &Graph, mut queue: VecDeque<u32>, toward: &mut [u32], distance: &mut [u32]) {
    queue.iter().for_each(|&root| toward[root as usize] = root);
    while let Some(at) = queue.pop_front() {
        for &next in graph.neighbours(at) {
            if toward[next as usize] == UNREACHED {
                toward[next as usize] = at;
                distance[next as usize] = distance[at as usize] + 1;
                queue.push_back(next);
            }
        }
    }
}
