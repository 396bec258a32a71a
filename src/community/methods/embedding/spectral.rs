//! Spectral clustering (Ng, Jordan and Weiss, 2002), with k chosen by the eigengap.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::index;
use smartcore::cluster::kmeans::{KMeans, KMeansParameters};
use smartcore::error::Failed;
use smartcore::linalg::basic::matrix::DenseMatrix;

use super::{Labels, Watch, eigen};
use crate::community::methods::{DetectError, Rng};
use crate::community::{Graph, Parameters};

/// k-means runs from several starts, each fitted to a sample, so that none holds up cancelling.
const STARTS: usize = 5;
const SAMPLE: usize = 10_000;
const ROUNDING: f64 = 1e-9;

pub fn labels(graph: &Graph, parameters: &Parameters, rng: &mut Rng, watch: &Watch) -> Labels {
    let most = parameters.spectral_max_communities.get();
    let spectrum = eigen::lowest(graph, most + 1, rng, watch)?;
    let k = by_eigengap(&spectrum.values, most);
    let mut best = (f64::NEG_INFINITY, vec![0; graph.node_count()]);
    if k == 1 {
        return Ok(best.1);
    }
    let rows = spectrum.vectors.subcols(0, k).row_iter();
    let points = rows.map(|row| (row, row.norm_l2().max(f64::MIN_POSITIVE)));
    let points = points.map(|(row, length)| row.iter().map(|x| x / length).collect()).collect_vec();
    watch.stage("Running k-means", STARTS * points.len().div_ceil(SAMPLE));
    for _ in 0..STARTS {
        let labels = k_means(&points, k, rng, watch)?;
        let fit = explained(&points, &labels, k);
        if fit > best.0 {
            best = (fit, labels);
        }
    }
    Ok(best.1)
}

/// The k after which the eigenvalues jump most. One of 1 or more stands for no community: its
/// vector differs along most edges.
fn by_eigengap(values: &[f64], most: usize) -> usize {
    let gap = |k: usize| values[k] - values[k - 1];
    let possible = (2..values.len().min(most + 1)).filter(|&k| values[k - 1] < 1.0 - ROUNDING);
    possible.fold(1, |best, k| if gap(k) > gap(best) + ROUNDING { k } else { best })
}

fn k_means(points: &[Vec<f64>], k: usize, rng: &mut Rng, watch: &Watch) -> Labels {
    let failed = |error: Failed| DetectError::Numerical(error.to_string());
    let matrix = |rows: Vec<Vec<f64>>| DenseMatrix::from_2d_vec(&rows).map_err(failed);
    let sample = index::sample(rng, points.len(), points.len().min(SAMPLE));
    let sample = matrix(sample.iter().map(|at| points[at].clone()).collect())?;
    let settings = KMeansParameters { k, seed: Some(rng.random()), ..Default::default() };
    let model: KMeans<f64, u32, _, Vec<u32>> = KMeans::fit(&sample, settings).map_err(failed)?;
    let mut labels = Vec::with_capacity(points.len());
    for some in points.chunks(SAMPLE) {
        watch.step()?;
        labels.extend(model.predict(&matrix(some.to_vec())?).map_err(failed)?);
    }
    Ok(labels)
}

/// The sum of squares that the clusters' means account for. The rest is what k-means minimises.
fn explained(points: &[Vec<f64>], labels: &[u32], k: usize) -> f64 {
    let mut clusters = vec![(0.0, vec![0.0; k]); k];
    for (point, &label) in points.iter().zip(labels) {
        let (size, sum) = &mut clusters[label as usize];
        *size += 1.0;
        sum.iter_mut().zip(point).for_each(|(sum, x)| *sum += x);
    }
    let squares = |sum: &[f64]| sum.iter().map(|x| x * x).sum::<f64>();
    clusters.iter().map(|(size, sum)| squares(sum) / f64::max(*size, 1.0)).sum()
}
