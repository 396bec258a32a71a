//! Amounts span many orders of magnitude, so every figure is put on a logarithmic scale.

use itertools::Itertools;

use super::Rows;

/// Fitted to the examples alone, so that nothing is learnt from the queries.
pub(super) struct Scale(Vec<Axis>);

struct Axis {
    /// The smallest size above zero. It makes BTC and satoshis come out the same.
    unit: f64,
    mean: f64,
    spread: f64,
}

impl Scale {
    pub fn of<'a>(rows: impl Iterator<Item = &'a Vec<f64>> + Clone) -> Self {
        let width = rows.clone().next().map_or(0, Vec::len);
        let column = |at: usize| rows.clone().map(|row| row[at]).collect_vec();
        Self((0..width).map(|at| Axis::of(&column(at))).collect())
    }

    pub fn apply<'a>(&self, rows: impl IntoIterator<Item = &'a Vec<f64>>) -> Rows {
        let scaled =
            |(&figure, axis): (&f64, &Axis)| (log(figure, axis.unit) - axis.mean) / axis.spread;
        rows.into_iter().map(|row| row.iter().zip(&self.0).map(scaled).collect()).collect()
    }
}

impl Axis {
    fn of(figures: &[f64]) -> Self {
        let sizes = figures.iter().map(|figure| figure.abs()).filter(|&size| size > 0.0);
        let (unit, count) = (sizes.reduce(f64::min).unwrap_or(1.0), figures.len() as f64);
        let logs = figures.iter().map(|&figure| log(figure, unit));
        let mean = logs.clone().sum::<f64>() / count;
        let spread = (logs.map(|log| (log - mean).powi(2)).sum::<f64>() / count).sqrt();
        Self { unit, mean, spread: if spread > 1e-9 { spread } else { 1.0 } }
    }
}

fn log(figure: f64, unit: f64) -> f64 {
    (figure.abs() / unit).min(f64::MAX).ln_1p().copysign(figure)
}
