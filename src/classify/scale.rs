//! Amounts span many orders of magnitude, so every figure is put on a logarithmic scale.

use itertools::Itertools;

use super::Rows;

/// Fitted to the examples alone, so that nothing is learnt from the queries.
pub(super) struct Scale(Vec<Axis>);

struct Axis {
    column: usize,
    /// The smallest size above zero. It makes BTC and satoshis come out the same.
    unit: f64,
    mean: f64,
    /// `None` if it never varies.
    spread: Option<f64>,
}

impl Scale {
    pub fn of<'a>(rows: impl Iterator<Item = &'a Vec<f64>> + Clone) -> Self {
        let width = rows.clone().next().map_or(0, Vec::len);
        let column = |at: usize| rows.clone().map(|row| row[at]).collect_vec();
        Self((0..width).map(|at| Axis::of(at, &column(at))).collect())
    }

    /// Without the figures that never vary, unless all are such. A tree of a forest stops growing
    /// where it has drawn only those.
    pub fn varying(mut self) -> Self {
        if self.0.iter().any(|axis| axis.spread.is_some()) {
            self.0.retain(|axis| axis.spread.is_some());
        }
        self
    }

    pub fn apply<'a>(&self, rows: impl IntoIterator<Item = &'a Vec<f64>>) -> Rows {
        let scaled = |row: &[f64], axis: &Axis| {
            (log(row[axis.column], axis.unit) - axis.mean) / axis.spread.unwrap_or(1.0)
        };
        rows.into_iter().map(|row| self.0.iter().map(|axis| scaled(row, axis)).collect()).collect()
    }
}

impl Axis {
    fn of(column: usize, figures: &[f64]) -> Self {
        let sizes = figures.iter().map(|figure| figure.abs()).filter(|&size| size > 0.0);
        let (unit, count) = (sizes.reduce(f64::min).unwrap_or(1.0), figures.len() as f64);
        let logs = figures.iter().map(|&figure| log(figure, unit));
        let mean = logs.clone().sum::<f64>() / count;
        let spread = (logs.map(|log| (log - mean).powi(2)).sum::<f64>() / count).sqrt();
        Self { column, unit, mean, spread: (spread > 1e-9).then_some(spread) }
    }
}

fn log(figure: f64, unit: f64) -> f64 {
    (figure.abs() / unit).min(f64::MAX).ln_1p().copysign(figure)
}
