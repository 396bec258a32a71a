//! DEMON (Coscia et al., 2012): each node sorts its own neighbours into groups, and groups that
//! mostly agree are merged.

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;

use super::Sets;
use crate::community::lists::Lists;
use crate::community::methods::{moves, rng_for};
use crate::community::{Graph, Options};
use crate::progress::Progress;

pub fn demon(graph: &Graph, options: &Options, progress: &Progress) -> Sets {
    progress.stage("Grouping each node's neighbours", graph.node_count() as u64);
    let views =
        graph.nodes().into_par_iter().map(|ego| groups_around(graph, ego, options, progress));
    let mut groups =
        views.flat_map_iter(|view| [view].into_iter().flatten_ok()).collect::<Sets>()?;
    loop {
        let before = groups.len();
        groups = merged(groups, graph, options.parameters.demon_merge_share.get(), progress)?;
        if groups.len() == before {
            return Ok(groups);
        }
    }
}

fn groups_around(graph: &Graph, ego: u32, options: &Options, progress: &Progress) -> Sets {
    progress.advance(1);
    let least = options.parameters.demon_min_size.get();
    let neighbours = graph.neighbours(ego);
    if neighbours.len() + 1 < least {
        return Ok(Vec::new());
    }
    let around = graph.among(neighbours);
    let labels = match around.edge_count() {
        0 => around.nodes().collect(),
        _ => moves::label_propagation(&around, &mut rng_for(options, ego), progress)?,
    };
    let with_ego = |group: &[u32]| {
        group.iter().map(|&at| neighbours[at as usize]).chain([ego]).sorted_unstable().collect()
    };
    let groups = Lists::by_label(labels.len(), &labels);
    Ok(groups.iter().filter(|group| group.len() + 1 >= least).map(with_ego).collect())
}

/// From the largest down, each group joins the community that holds most of it, if that is at
/// least `share` of it.
fn merged(mut groups: Vec<Vec<u32>>, graph: &Graph, share: f64, progress: &Progress) -> Sets {
    progress.stage("Merging groups", groups.len() as u64);
    groups.sort_by_key(|group| Reverse(group.len()));
    let mut communities: Vec<Vec<u32>> = Vec::new();
    // Each node's communities, ascending.
    let mut homes: Vec<Vec<u32>> = vec![Vec::new(); graph.node_count()];
    for mut group in groups {
        progress.check()?;
        progress.advance(1);
        let needed = (share * group.len() as f64).ceil() as usize;
        // A match holds one of any `len - needed + 1` members, so the hubs' long lists stay unread.
        group.sort_by_key(|&node| homes[node as usize].len());
        let rarest = &group[..=group.len() - needed];
        let candidates = rarest.iter().flat_map(|&node| &homes[node as usize]).sorted_unstable();
        let held = |community: &u32| {
            group.iter().filter(|&&n| homes[n as usize].binary_search(community).is_ok()).count()
        };
        let best = candidates.dedup().map(|c| (held(c), Reverse(*c))).max();
        let home = match best {
            Some((held, Reverse(community))) if held >= needed => community,
            _ => {
                communities.push(Vec::new());
                communities.len() as u32 - 1
            }
        };
        for node in group {
            if let Err(at) = homes[node as usize].binary_search(&home) {
                homes[node as usize].insert(at, home);
                communities[home as usize].push(node);
            }
        }
    }
    Ok(communities)
}
