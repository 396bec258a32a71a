//! An axis that is linear, logarithmic or a row of names, so that every plot has one type.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

use crate::text::grouped;

#[derive(Debug, Clone)]
pub struct Axis {
    pub(super) title: String,
    kind: Kind,
}

#[derive(Debug, Clone, PartialEq)]
enum Kind {
    Linear,
    Logarithmic,
    Names(Vec<String>),
}

impl Axis {
    /// It always includes zero.
    pub fn linear(title: impl Into<String>) -> Self {
        Self { title: title.into(), kind: Kind::Linear }
    }

    /// Values of zero or less are left out.
    pub fn logarithmic(title: impl Into<String>) -> Self {
        Self { title: title.into(), kind: Kind::Logarithmic }
    }

    /// The names stand at 0, 1, 2…
    pub fn names(names: impl IntoIterator<Item: ToString>) -> Self {
        let names = names.into_iter().map(|name| name.to_string()).collect();
        Self { title: String::new(), kind: Kind::Names(names) }
    }

    pub(super) fn holds(&self, value: f64) -> bool {
        value.is_finite() && (self.kind != Kind::Logarithmic || value > 0.0)
    }

    /// In pixels, for its names to stand side by side.
    pub(super) fn names_width(&self) -> u32 {
        let Kind::Names(names) = &self.kind else { return 0 };
        let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        (names.len() * 8 * longest.clamp(15, 40)) as u32
    }

    pub(super) fn spanning(&self, values: impl Iterator<Item = f64>) -> Scale<'_> {
        let held = values.filter(|&value| self.holds(value));
        let (low, high) = held.minmax().into_option().unwrap_or((1.0, 1.0));
        let span = match &self.kind {
            Kind::Linear if low == 0.0 && high == 0.0 => 0.0..1.0,
            Kind::Linear => (low * 1.05).min(0.0)..(high * 1.05).max(0.0),
            Kind::Logarithmic => {
                10f64.powf((low.log10() - 0.01).floor().max(low.log10() - 1.0))
                    ..(high * 1.5).max(low * 10.0)
            }
            Kind::Names(names) => -0.5..names.len().max(1) as f64 - 0.5,
        };
        Scale { axis: self, span }
    }
}

pub(super) struct Scale<'a> {
    axis: &'a Axis,
    pub span: Range<f64>,
}

impl Ranged for Scale<'_> {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        let bend = |x: f64| if self.axis.kind == Kind::Logarithmic { x.log10() } else { x };
        RangedCoordf64::from(bend(self.span.start)..bend(self.span.end)).map(&bend(*value), pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let Range { start, end } = self.span;
        match &self.axis.kind {
            _ if hint.max_num_points() == 0 => Vec::new(),
            Kind::Linear => RangedCoordf64::from(start..end).key_points(hint),
            Kind::Logarithmic => {
                let powers = start.log10().ceil() as i32..=end.log10().floor() as i32;
                powers.map(|power| 10f64.powi(power)).collect()
            }
            Kind::Names(names) => (0..names.len()).map(|at| at as f64).collect(),
        }
    }

    fn range(&self) -> Range<f64> {
        self.span.clone()
    }
}

impl ValueFormatter<f64> for Scale<'_> {
    fn format_ext(&self, &value: &f64) -> String {
        match &self.axis.kind {
            Kind::Names(names) => names.get(value as usize).map(super::label).unwrap_or_default(),
            _ if value >= 1000.0 => grouped(value.round() as u64),
            // Single precision drops the noise of summed steps.
            _ => (value as f32 + 0.0).to_string(),
        }
    }
}
