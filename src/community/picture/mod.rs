//! A community reduced to what can be read, and laid out.

mod layout;
mod selection;

use super::{EvidenceClass, Graph, Roster};

#[derive(Debug, Clone, PartialEq)]
pub struct Picture {
    /// In the order of their members.
    pub spots: Vec<Spot>,
    /// The edges to draw. Its node `i` is `spots[i]`.
    pub graph: Graph,
    /// Every edge among the spots. Where they would tangle, `graph` keeps only the paths.
    pub all_edges: Graph,
    /// How many members are not drawn.
    pub hidden: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spot {
    /// In the roster.
    pub member: u32,
    /// In the user graph.
    pub node: u32,
    pub class: Option<EvidenceClass>,
    /// From 0 to 1. The picture's longer direction is along `x`.
    pub x: f64,
    pub y: f64,
    /// The members that are not drawn and whose path leads here.
    pub folded: usize,
}

impl Picture {
    /// Laying out takes time by the square of this.
    pub const MAX_SPOTS: usize = 300;

    /// Draws at most `limit` members: listed ones, the paths between them, hubs, and then some
    /// of each class.
    pub fn new(roster: &Roster, limit: usize, rng_seed: u64) -> Self {
        let members = selection::choose(roster, limit.clamp(1, Self::MAX_SPOTS));
        let all_edges = roster.graph.among(&members);
        let graph = match all_edges.edge_count() > members.len() * 4 / 3 {
            true => selection::backbone(roster, &members, &all_edges),
            false => all_edges.clone(),
        };
        let places = layout::places(&graph, rng_seed);
        let spots = members.iter().zip(places).map(|(&member, [x, y])| {
            let (node, class) = (roster.nodes[member as usize], roster.classes[member as usize]);
            Spot { member, node, class, x, y, folded: 0 }
        });
        let hidden = roster.nodes.len() - members.len();
        let mut picture = Self { spots: spots.collect(), graph, all_edges, hidden };
        picture.fold(roster);
        picture
    }

    /// Remembers where each path led, so that a long chain is walked only once.
    fn fold(&mut self, roster: &Roster) {
        let mut home: Vec<Option<Option<usize>>> = vec![None; roster.nodes.len()];
        for (at, spot) in self.spots.iter().enumerate() {
            home[spot.member as usize] = Some(Some(at));
        }
        for member in roster.graph.nodes() {
            let found = roster.path(member).find_map(|at| home[at as usize]).flatten();
            for at in roster.path(member) {
                if home[at as usize].replace(found).is_some() {
                    break;
                }
                found.into_iter().for_each(|spot| self.spots[spot].folded += 1);
            }
        }
    }

    /// The spot of a member, if it is drawn.
    pub fn spot_of(&self, member: u32) -> Option<usize> {
        self.spots.binary_search_by_key(&member, |spot| spot.member).ok()
    }
}
