//! The lowest eigenpairs of a graph's normalised Laplacian.
//!
//! faer's Lanczos solver follows a single vector, so it misses repeated eigenvalues, which stars
//! and twin chains are full of, and it cannot be cancelled. This is subspace iteration with a
//! Chebyshev filter (Zhou and Saad, 2007), and faer does the dense steps.

use std::mem::swap;

use faer::{Mat, MatRef, Side};
use rand::RngExt;
use rayon::prelude::*;

use super::Watch;
use crate::community::Graph;
use crate::community::methods::{DetectError, Rng};

const MAX_ROUNDS: usize = 12;
const MAX_DEGREE: f64 = 40.0;
/// A filter that favours one direction by more than this would drown the others in rounding.
const MAX_GROWTH: f64 = 1e8;
/// As a share of the highest value wanted, which along long chains is itself tiny.
const TOLERANCE: f64 = 1e-3;

pub struct Spectrum {
    /// Ascending.
    pub values: Vec<f64>,
    /// One column for each value.
    pub vectors: Mat<f64>,
}

/// How many vectors are iterated: a few to spare, or for a small graph all, which is exact.
pub fn block_width(nodes: usize, wanted: usize) -> usize {
    let width = wanted + 7;
    if nodes <= 4 * width { nodes } else { width }
}

/// At least `wanted` pairs, or all, of a connected graph.
pub fn lowest(
    graph: &Graph,
    wanted: usize,
    rng: &mut Rng,
    watch: &Watch,
) -> Result<Spectrum, DetectError> {
    let nodes = graph.node_count();
    let scales = graph.nodes().map(|node| f64::from(graph.degree(node)).sqrt().recip()).collect();
    let laplacian = Laplacian { graph, scales, width: block_width(nodes, wanted) };
    let start = (0..nodes * laplacian.width).map(|_| rng.random::<f64>() - 0.5).collect();
    watch.stage("Finding eigenvectors", MAX_ROUNDS * MAX_DEGREE as usize);
    let mut spectrum = laplacian.within(start)?;
    if laplacian.width == nodes {
        return Ok(spectrum);
    }
    for _ in 0..MAX_ROUNDS {
        let Spectrum { values, vectors } = spectrum;
        let block = laplacian.filtered(by_rows(vectors), values[values.len() - 1], watch)?;
        spectrum = laplacian.within(block)?;
        let mut changes = values.iter().zip(&spectrum.values).take(wanted);
        if changes.all(|(old, new)| (old - new).abs() < TOLERANCE * values[wanted - 1]) {
            break;
        }
    }
    Ok(spectrum)
}

/// Blocks of vectors are stored by node, so that an edge costs one fetch from memory.
struct Laplacian<'a> {
    graph: &'a Graph,
    scales: Vec<f64>,
    width: usize,
}

impl Laplacian<'_> {
    /// `out = factor * (L - shift) * block - out`
    fn apply(&self, block: &[f64], factor: f64, shift: f64, out: &mut [f64]) {
        let row = |node: usize| &block[node * self.width..][..self.width];
        out.par_chunks_mut(self.width).with_min_len(4096).enumerate().for_each(|(node, out)| {
            out.iter_mut().zip(row(node)).for_each(|(o, x)| *o = factor * (1.0 - shift) * x - *o);
            for &other in self.graph.neighbours(node as u32) {
                let weight = factor * self.scales[node] * self.scales[other as usize];
                out.iter_mut().zip(row(other as usize)).for_each(|(o, x)| *o -= weight * x);
            }
        });
    }

    /// Damps what belongs to eigenvalues from `cutoff` to 2, the highest possible.
    fn filtered(
        &self,
        mut block: Vec<f64>,
        cutoff: f64,
        watch: &Watch,
    ) -> Result<Vec<f64>, DetectError> {
        let cutoff = cutoff.clamp(1e-9, 1.5);
        let (centre, radius) = (1.0 + cutoff / 2.0, 1.0 - cutoff / 2.0);
        let degree = (MAX_GROWTH.acosh() / (centre / radius).acosh()).min(MAX_DEGREE) as usize;
        let mut previous = vec![0.0; block.len()];
        for step in 0..degree {
            watch.step()?;
            self.apply(&block, if step == 0 { 1.0 } else { 2.0 } / radius, centre, &mut previous);
            swap(&mut block, &mut previous);
        }
        Ok(block)
    }

    /// The best eigenpairs within the span of a block (Rayleigh–Ritz).
    fn within(&self, mut block: Vec<f64>) -> Result<Spectrum, DetectError> {
        let basis = by_rows(self.matrix(&block).qr().compute_thin_Q());
        block.fill(0.0);
        self.apply(&basis, 1.0, 0.0, &mut block);
        let small = self.matrix(&basis).transpose() * self.matrix(&block);
        let eigen = small.self_adjoint_eigen(Side::Lower);
        let eigen = eigen.map_err(|error| DetectError::Numerical(format!("{error:?}")))?;
        let values = eigen.S().column_vector().iter().copied().collect();
        Ok(Spectrum { values, vectors: self.matrix(&basis) * eigen.U() })
    }

    fn matrix<'b>(&self, block: &'b [f64]) -> MatRef<'b, f64> {
        MatRef::from_row_major_slice(block, self.graph.node_count(), self.width)
    }
}

fn by_rows(matrix: Mat<f64>) -> Vec<f64> {
    let mut block = Vec::with_capacity(matrix.nrows() * matrix.ncols());
    matrix.row_iter().for_each(|row| block.extend(row.iter()));
    block
}
