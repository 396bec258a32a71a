//! Leiden (Traag et al., 2019): only the well-connected parts of a community are merged, so that
//! the level above can still take it apart.

use std::mem::take;

use super::level::{Level, Link, handed_down, renumber, summed};
use super::moving::{Modularity, Offer, Rule, UNTIL_STABLE, settle};
use super::{Labels, ROUNDS_UP};
use crate::progress::Progress;

pub fn improved<L: Link>(level: &Level<L>, mut community: Vec<u32>, progress: &Progress) -> Labels {
    let rule = Modularity { ends: level.ends };
    settle(level, &mut community, rule, ROUNDS_UP, progress)?;
    renumber(&mut community);
    let mut part = refined(level, &community, rule);
    let count = renumber(&mut part);
    if count < level.len() {
        let mut start = vec![0; count];
        part.iter().zip(community).for_each(|(&part, label)| start[part as usize] = label);
        community = handed_down(&improved(&level.merged(&part, count), start, progress)?, part);
    }
    settle(level, &mut community, rule, UNTIL_STABLE, progress)?;
    Ok(community)
}

/// Starts every node alone, and lets each that still is join the best part of its community.
fn refined<L: Link>(level: &Level<L>, community: &[u32], rule: Modularity) -> Vec<u32> {
    let totals = summed(level.volume.iter().copied(), community, level.len());
    let inner = level.links.pooled(&Vec::from_iter(level.nodes()), level.len(), |node, link| {
        (link, community[link.to()] == community[node as usize])
    });
    // Each part's edges to the rest of its community.
    let mut ties: Vec<u32> = inner.iter().map(|all| all.iter().map(|l| l.weight()).sum()).collect();
    let mut offers: Vec<_> = level.volume.iter().map(|&total| Offer { total, weight: 0 }).collect();
    let mut part: Vec<u32> = level.nodes().collect();
    for (node, links) in inner.iter().enumerate() {
        let (volume, whole) = (level.volume[node], totals[community[node] as usize]);
        let well_connected = |part: usize, volume: u32| {
            rule.score(Offer { total: whole - volume, weight: ties[part] }, volume) >= 0
        };
        if offers[node].total != volume || !well_connected(node, volume) {
            continue;
        }
        links.iter().for_each(|link| offers[part[link.to()] as usize].weight += link.weight());
        let (mut best, mut top) = (None, -1);
        for other in links.iter().map(|link| part[link.to()] as usize) {
            let offer = Offer { weight: take(&mut offers[other].weight), ..offers[other] };
            let score = rule.score(offer, volume);
            if score > top && well_connected(other, offer.total) {
                (best, top) = (Some((other, offer.weight)), score);
            }
        }
        if let Some((best, weight)) = best {
            part[node] = best as u32;
            offers[best].total += volume;
            ties[best] = ties[best] + ties[node] - 2 * weight;
        }
    }
    part
}
