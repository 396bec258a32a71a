//! Moving single nodes between communities.

use std::collections::VecDeque;

use super::level::{Level, Link};
use crate::progress::{Cancelled, Progress};

/// Moves nodes while that raises modularity, revisiting only those whose neighbours moved.
pub fn settle<L: Link>(
    level: &Level<L>,
    community: &mut [u32],
    progress: &Progress,
) -> Result<(), Cancelled> {
    let mut totals = vec![0i64; level.len()];
    community.iter().zip(&level.volume).for_each(|(&c, &v)| totals[c as usize] += i64::from(v));
    let (mut weights, mut touched) = (vec![0u32; level.len()], Vec::new());
    let mut queue: VecDeque<u32> = level.nodes().collect();
    let mut queued = vec![true; level.len()];
    while let Some(node) = queue.pop_front() {
        if node % 4096 == 0 {
            progress.check()?;
        }
        queued[node as usize] = false;
        for link in &level.links[node] {
            let other = community[link.to()] as usize;
            if weights[other] == 0 {
                touched.push(other);
            }
            weights[other] += link.weight();
        }
        let own = community[node as usize] as usize;
        let volume = i64::from(level.volume[node as usize]);
        totals[own] -= volume;
        let gain = |c: usize| i64::from(weights[c]) * level.ends - volume * totals[c];
        let best = touched.iter().fold(own, |best, &c| if gain(c) > gain(best) { c } else { best });
        touched.drain(..).for_each(|c| weights[c] = 0);
        totals[best] += volume;
        if best != own {
            community[node as usize] = best as u32;
            for other in level.links[node].iter().map(|link| link.to()) {
                if community[other] as usize != best && !std::mem::replace(&mut queued[other], true)
                {
                    queue.push_back(other as u32);
                }
            }
        }
    }
    Ok(())
}
