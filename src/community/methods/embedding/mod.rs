//! Methods that place the nodes in space and cluster the points. Distances between components
//! mean nothing, so each component is placed and clustered by itself.

mod dbscan;
mod eigen;
mod node2vec;
mod spectral;

use rayon::prelude::*;

use super::{DetectError, Rng, rng_for};
use crate::community::{Graph, Options, Parameters};
use crate::progress::Progress;
pub use eigen::block_width;

type Labels = Result<Vec<u32>, DetectError>;

pub fn spectral(graph: &Graph, options: &Options, progress: &Progress) -> Labels {
    by_component(graph, options, progress, spectral::labels)
}

pub fn node2vec(graph: &Graph, options: &Options, progress: &Progress) -> Labels {
    by_component(graph, options, progress, node2vec::labels)
}

/// Reports the stages of the largest component only, since that one takes nearly all the time.
struct Watch<'a> {
    progress: &'a Progress,
    reports: bool,
}

impl Watch<'_> {
    fn stage(&self, name: &str, steps: usize) {
        if self.reports {
            self.progress.stage(name, steps as u64);
        }
    }

    fn step(&self) -> Result<(), DetectError> {
        self.progress.advance(self.reports.into());
        Ok(self.progress.check()?)
    }
}

fn by_component(
    graph: &Graph,
    options: &Options,
    progress: &Progress,
    find: fn(&Graph, &Parameters, &mut Rng, &Watch) -> Labels,
) -> Labels {
    let components = graph.components();
    let found = (0..components.len() as u32).into_par_iter().map(|component| {
        progress.check()?;
        let members = components.members(component);
        if members.len() <= 3 {
            return Ok(vec![0; members.len()]);
        }
        let watch = Watch { progress, reports: component == 0 };
        find(&graph.among(members), &options.parameters, &mut rng_for(options, members[0]), &watch)
    });
    let found: Vec<Vec<u32>> = found.collect::<Result<_, _>>()?;
    let mut labels = vec![0; graph.node_count()];
    for (members, found) in components.iter().zip(found) {
        members.iter().zip(found).for_each(|(&n, at)| labels[n as usize] = members[at as usize]);
    }
    Ok(labels)
}
