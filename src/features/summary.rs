//! The statistics that BABD takes of a series.

use itertools::Itertools;

/// All zero for an empty series.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Summary {
    pub count: f64,
    pub sum: f64,
    pub mean: f64,
    pub min: f64,
    pub max: f64,
    pub range: f64,
    /// Of the population.
    pub deviation: f64,
}

impl Summary {
    /// Of `values / unit`. Dividing last keeps sums of satoshis exact.
    pub fn new(values: &[f64], unit: f64) -> Self {
        let Some((&min, &max)) = values.iter().minmax().into_option() else {
            return Self::default();
        };
        let (count, sum) = (values.len() as f64, values.iter().sum::<f64>());
        let mean = if min == max { min } else { sum / count };
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
        let [sum, mean, min, max, range, deviation] =
            [sum, mean, min, max, max - min, variance.sqrt()].map(|figure| figure / unit);
        Self { count, sum, mean, min, max, range, deviation }
    }

    pub fn standard_error(self) -> f64 {
        self.deviation / self.count.sqrt()
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Statistic {
    Sum,
    Mean,
    Min,
    Max,
    Range,
    RelativeRange,
    Deviation,
}

impl Statistic {
    pub fn of(self, summary: Summary) -> f64 {
        match self {
            Self::Sum => summary.sum,
            Self::Mean => summary.mean,
            Self::Min => summary.min,
            Self::Max => summary.max,
            Self::Range => summary.range,
            Self::RelativeRange => rounded(summary.range / summary.sum, 6),
            Self::Deviation => summary.deviation,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Mean => "mean",
            Self::Min => "minimum",
            Self::Max => "maximum",
            Self::Range => "range",
            Self::RelativeRange => "range, over the sum,",
            Self::Deviation => "standard deviation",
        }
    }
}

/// As Python rounds: on the exact decimal value, where scaling first would move ties.
pub(super) fn rounded(value: f64, decimals: usize) -> f64 {
    format!("{value:.decimals$}").parse().unwrap_or(value)
}
