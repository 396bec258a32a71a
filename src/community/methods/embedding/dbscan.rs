//! DBSCAN (Ester et al., 1996) for vectors of length 1.
//!
//! No index helps in this many dimensions, so all pairs are compared, as matrix products.
//! smartcore's version numbers clusters in 16 bits and cannot be cancelled.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::Watch;
use crate::community::methods::DetectError;

const TILE: usize = 256;

/// The clusters for each of several ascending radii, at little more than the cost of one.
///
/// A point with `min_points` within the radius, itself included, is a core point. Core points
/// within reach of each other form a cluster; another point joins the first core point that
/// reaches it, or stays alone.
pub fn labels_by_radius(
    points: &[f32],
    width: usize,
    radii: &[f64],
    min_points: usize,
    watch: &Watch,
) -> Result<Vec<Vec<u32>>, DetectError> {
    let least = radii.iter().map(|radius| (1.0 - radius * radius / 2.0) as f32).collect();
    let pairs = Pairs { points, width, least, watch };
    let (count, rings) = (points.len() / width, radii.len());
    watch.stage("Comparing vectors", 2 * count.div_ceil(TILE));
    let core_from = core_from(&pairs, min_points)?;

    let reached_by: Vec<_> = (0..count * rings).map(|_| AtomicU32::new(u32::MAX)).collect();
    let linked = pairs.fold(
        || vec![UnionFind::<u32>::new(count); rings],
        |links, a, b, ring| {
            if let Some(links) = links.get_mut(ring.max(core_from[a]).max(core_from[b])) {
                links.union(a as u32, b as u32);
            }
            for (core, border) in [(a, b), (b, a)] {
                for ring in ring.max(core_from[core])..core_from[border] {
                    reached_by[border * rings + ring].fetch_min(core as u32, Relaxed);
                }
            }
        },
    )?;

    let mut clusters = UnionFind::new(count);
    let labels = |ring: usize| {
        for links in &linked {
            (0..count as u32).for_each(|point| _ = clusters.union(point, links[ring].find(point)));
        }
        let label = |point: usize| match reached_by[point * rings + ring].load(Relaxed) {
            u32::MAX => clusters.find(point as u32),
            core => clusters.find(core),
        };
        (0..count).map(label).collect()
    };
    Ok((0..rings).map(labels).collect())
}

/// For each point, the first radius at which it is a core point; past the last if there is none.
fn core_from(pairs: &Pairs, min_points: usize) -> Result<Vec<usize>, DetectError> {
    let (count, rings) = (pairs.points.len() / pairs.width, pairs.least.len());
    let counted = pairs.fold(
        || vec![0u32; count * rings],
        |near, a, b, ring| {
            near[a * rings + ring] += 1;
            near[b * rings + ring] += 1;
        },
    )?;
    let first = |point: usize| {
        let mut within = 1;
        let too_few = |ring: &usize| {
            within += counted.iter().map(|near| near[point * rings + ring] as usize).sum::<usize>();
            within < min_points
        };
        (0..rings).take_while(too_few).count()
    };
    Ok((0..count).map(first).collect())
}

struct Pairs<'a> {
    points: &'a [f32],
    width: usize,
    /// For each radius, the least dot product of two points within it.
    least: Vec<f32>,
    watch: &'a Watch<'a>,
}

impl Pairs<'_> {
    /// Visits each near pair once, with the first radius that holds it, and returns every thread's state.
    fn fold<T: Send>(
        &self,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, usize, usize, usize) + Sync,
    ) -> Result<Vec<T>, DetectError> {
        let tile = |points| {
            MatRef::from_row_major_slice(points, <[f32]>::len(points) / self.width, self.width)
        };
        let tiles: Vec<_> = self.points.chunks(TILE * self.width).map(tile).collect();
        let threads = rayon::current_num_threads().min(tiles.len());
        let share = |thread: usize| {
            let (mut state, mut products) = (start(), vec![0.0; TILE * TILE]);
            for high in (thread..tiles.len()).step_by(threads) {
                self.watch.step()?;
                // Each band meets the next half of the others, round the end, so all take as long.
                for ahead in 0..=tiles.len() / 2 {
                    let low = (high + ahead) % tiles.len();
                    if 2 * ahead == tiles.len() && low < high {
                        continue;
                    }
                    self.compare(tiles[low], tiles[high], &mut products, |a, b, ring| {
                        if low != high || a < b {
                            visit(&mut state, low * TILE + a, high * TILE + b, ring);
                        }
                    });
                }
            }
            Ok(state)
        };
        (0..threads).into_par_iter().map(share).collect()
    }

    fn compare(
        &self,
        left: MatRef<f32>,
        right: MatRef<f32>,
        products: &mut [f32],
        mut near: impl FnMut(usize, usize, usize),
    ) {
        let (rows, columns) = (left.nrows(), right.nrows());
        let products = &mut products[..rows * columns];
        let all = MatMut::from_column_major_slice_mut(products, rows, columns);
        matmul(all, Accum::Replace, left, right.transpose(), 1.0, Par::Seq);
        let widest = self.least[self.least.len() - 1];
        let ring = |product: f32| self.least.iter().filter(|&&least| product < least).count();
        for (run, some) in products.chunks(32).enumerate() {
            // Nearly all pairs are far apart, and a test without early exit is done by SIMD.
            if some.iter().fold(false, |any, &product| any | (product >= widest)) {
                let found = (32 * run..).zip(some).filter(|&(_, &product)| product >= widest);
                found.for_each(|(at, &product)| near(at % rows, at / rows, ring(product)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::community::Communities;
    use crate::progress::Progress;

    #[test]
    fn clusters_borders_and_noise_follow_the_radius_on_any_number_of_threads() {
        // On a circle: two dense arcs, a point that only the first arc's end reaches, and a stray.
        let arc = |from: f32| (0..400).map(move |step| from + step as f32 / 400.0);
        let angles = arc(0.0).chain(arc(1.5)).chain([-0.099, 4.0]);
        let points: Vec<f32> = angles.flat_map(|angle| [angle.cos(), angle.sin()]).collect();
        for threads in [1, 3] {
            let watch = Watch { progress: &Progress::default(), reports: false };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let all = pool.install(|| labels_by_radius(&points, 2, &[0.05, 0.1, 0.6], 5, &watch));
            let sizes = |labels: &Vec<u32>| {
                Vec::from_iter(Communities::from_labels(labels).iter().map(<[u32]>::len))
            };
            let sizes: Vec<_> = all.unwrap().iter().map(sizes).collect();
            assert_eq!(sizes, [vec![400, 400, 1, 1], vec![401, 400, 1], vec![801, 1]]);
        }
    }
}
