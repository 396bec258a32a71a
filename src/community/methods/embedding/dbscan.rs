//! DBSCAN (Ester et al., 1996) for vectors of length 1.
//!
//! No index helps in this many dimensions, so all pairs are compared, as matrix products.
//! smartcore's version numbers clusters in 16 bits and cannot be cancelled.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::{Labels, Watch};
use crate::community::methods::DetectError;

const TILE: usize = 256;

/// A point with `min_points` within `radius`, itself included, is a core point. Core points within
/// reach of each other form a cluster; another point joins the first core point that reaches it,
/// or stays alone.
pub fn labels(
    points: &[f32],
    width: usize,
    radius: f64,
    min_points: usize,
    watch: &Watch,
) -> Labels {
    let count = points.len() / width;
    let pairs = Pairs { points, width, least: (1.0 - radius * radius / 2.0) as f32, watch };
    watch.stage("Comparing vectors", 2 * count.div_ceil(TILE));

    let counted = pairs.fold(
        || vec![0u32; count],
        |near, a, b| {
            near[a] += 1;
            near[b] += 1;
        },
    )?;
    let near = |point: usize| 1 + counted.iter().map(|near| near[point] as usize).sum::<usize>();
    let core: Vec<bool> = (0..count).map(|point| near(point) >= min_points).collect();

    let reached_by: Vec<_> = (0..count).map(|_| AtomicU32::new(u32::MAX)).collect();
    let linked = pairs.fold(
        || UnionFind::<u32>::new(count),
        |clusters, a, b| match (core[a], core[b]) {
            (true, true) => _ = clusters.union(a as u32, b as u32),
            (true, false) => _ = reached_by[b].fetch_min(a as u32, Relaxed),
            (false, true) => _ = reached_by[a].fetch_min(b as u32, Relaxed),
            (false, false) => {}
        },
    )?;
    let mut clusters = UnionFind::new(count);
    let borders = reached_by.into_iter().map(AtomicU32::into_inner).collect();
    for links in linked.into_iter().map(UnionFind::into_labeling).chain([borders]) {
        for (other, point) in links.into_iter().zip(0..).filter(|&(other, _)| other != u32::MAX) {
            clusters.union(point, other);
        }
    }
    Ok(clusters.into_labeling())
}

struct Pairs<'a> {
    points: &'a [f32],
    width: usize,
    /// The least dot product of two points within the radius.
    least: f32,
    watch: &'a Watch<'a>,
}

impl Pairs<'_> {
    /// Visits each near pair once, and returns every thread's state.
    fn fold<T: Send>(
        &self,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, usize, usize) + Sync,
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
                    self.compare(tiles[low], tiles[high], &mut products, |a, b| {
                        if low != high || a < b {
                            visit(&mut state, low * TILE + a, high * TILE + b);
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
        mut near: impl FnMut(usize, usize),
    ) {
        let (rows, columns) = (left.nrows(), right.nrows());
        let products = &mut products[..rows * columns];
        let all = MatMut::from_column_major_slice_mut(products, rows, columns);
        matmul(all, Accum::Replace, left, right.transpose(), 1.0, Par::Seq);
        for (run, some) in products.chunks(32).enumerate() {
            // Nearly all pairs are far apart, and a test without early exit is done by SIMD.
            if some.iter().fold(false, |any, &product| any | (product >= self.least)) {
                let found = (32 * run..).zip(some).filter(|&(_, &product)| product >= self.least);
                found.for_each(|(at, _)| near(at % rows, at / rows));
            }
        }
    }
}
