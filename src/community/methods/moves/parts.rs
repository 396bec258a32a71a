use super::level::{Level, Link};

const NONE: u32 = u32::MAX;

/// Splits each community into its connected parts, which never lowers modularity.
pub fn connected_parts<L: Link>(level: &Level<L>, community: &[u32]) -> Vec<u32> {
    let mut part = vec![NONE; level.len()];
    // From the hubs down, nearly every node at once meets its community's main part.
    let mut main = vec![NONE; level.len()];
    let meets = |part: &[u32], node, main| level.links[node].iter().any(|l| part[l.to()] == main);
    let mut unplaced = Vec::new();
    for node in level.nodes().rev() {
        let main = &mut main[community[node as usize] as usize];
        if *main == NONE {
            *main = node;
        }
        match *main == node || meets(&part, node, *main) {
            true => part[node as usize] = *main,
            false => unplaced.push(node),
        }
    }
    // A second pass in the same order is cheaper than the search below, and leaves it little.
    unplaced.retain(|&node| {
        let main = main[community[node as usize] as usize];
        if meets(&part, node, main) {
            part[node as usize] = main;
        }
        part[node as usize] == NONE
    });
    // The rest form pieces, each of which either touches the main part or stands alone.
    let mut piece = Vec::new();
    for start in unplaced {
        if part[start as usize] != NONE {
            continue;
        }
        let own = community[start as usize];
        let (mut label, mut next) = (start, 0);
        part[start as usize] = start;
        piece.push(start);
        while let Some(&node) = piece.get(next) {
            next += 1;
            for other in level.links[node].iter().map(|link| link.to()) {
                if part[other] == main[own as usize] {
                    label = part[other];
                } else if part[other] == NONE && community[other] == own {
                    part[other] = start;
                    piece.push(other as u32);
                }
            }
        }
        piece.drain(..).for_each(|node| part[node as usize] = label);
    }
    part
}
