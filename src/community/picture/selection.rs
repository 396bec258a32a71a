//! Which members of a large community are drawn.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use crate::community::{EvidenceClass, Graph, Roster};

/// At most `limit` members, ascending. Each comes with its whole path, so nothing floats loose.
pub fn choose(roster: &Roster, limit: usize) -> Vec<u32> {
    if roster.nodes.len() <= limit {
        return roster.graph.nodes().collect();
    }
    let class = |&member: &u32| roster.classes[member as usize];
    let mut chosen = Chosen { roster, members: BTreeSet::new() };
    let listed = roster.order.iter().take_while(|at| class(at) == Some(EvidenceClass::Listed));
    chosen.members.extend(listed.take(limit.div_ceil(2)));
    for (a, b) in bridges(roster, &chosen.members, limit) {
        chosen.add(&[a, b], limit * 3 / 4);
    }
    let hubs = roster
        .graph
        .nodes()
        .k_smallest_by_key(limit / 6 + 1, |&member| (Reverse(roster.graph.degree(member)), member));
    hubs.for_each(|hub| chosen.add(&[hub], limit));

    let by_class = roster.order.chunk_by(|a, b| class(a) == class(b)).collect_vec();
    for rank in 0..limit {
        let turn = by_class.iter().filter_map(|members| members.get(rank));
        turn.for_each(|&member| chosen.add(&[member], limit));
    }
    chosen.members.into_iter().collect()
}

/// Each member's path, and as few other edges as keep together what `among` connects.
pub fn backbone(roster: &Roster, members: &[u32], among: &Graph) -> Graph {
    let paths = members.iter().zip(0..).filter_map(|(&member, at)| {
        Some((at, members.binary_search(&roster.path(member).nth(1)?).ok()? as u32))
    });
    let length = |at: u32| roster.path(members[at as usize]).take(members.len()).count();
    let others = among.edges().sorted_by_cached_key(|&(a, b)| length(a) + length(b));
    let mut joined = UnionFind::new(members.len());
    Graph::from_edges(members.len(), paths.chain(others).filter(|&(a, b)| joined.union(a, b)))
}

struct Chosen<'a> {
    roster: &'a Roster,
    members: BTreeSet<u32>,
}

impl Chosen<'_> {
    /// Adds the members with their paths, or nothing if that would pass `limit`.
    fn add(&mut self, members: &[u32], limit: usize) {
        let paths = members.iter().flat_map(|&member| {
            self.roster.path(member).take_while(|at| !self.members.contains(at)).take(limit + 1)
        });
        let new = paths.collect_vec();
        if self.members.len() + new.len() <= limit {
            self.members.extend(new);
        }
    }
}

/// Edges where the surroundings of two listed members meet: the fewest and nearest that join them.
fn bridges(roster: &Roster, listed: &BTreeSet<u32>, longest: usize) -> Vec<(u32, u32)> {
    if listed.len() < 2 {
        return Vec::new();
    }
    let ends = roster.graph.nodes().map(|member| {
        let (distance, end) = roster.path(member).take(longest).enumerate().last()?;
        listed.contains(&end).then_some((end, distance))
    });
    let ends = ends.collect_vec();
    let meetings = roster.graph.edges().filter_map(|(a, b)| {
        let ((left, near), (right, far)) = (ends[a as usize]?, ends[b as usize]?);
        (left != right).then_some((near + far, (a, b), (left, right)))
    });
    let mut joined = UnionFind::new(roster.nodes.len());
    let needed =
        meetings.sorted_unstable().filter(|&(_, _, (left, right))| joined.union(left, right));
    needed.map(|(_, edge, _)| edge).collect()
}
