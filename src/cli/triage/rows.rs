use std::ops::RangeInclusive;
use std::str::FromStr;

use anyhow::{Result, bail};
use itertools::Itertools;

use crate::cli::output::Usage;
use crate::text::counted;
use crate::triage::{Alert, Queue};

/// Some of a queue's rows, as a flag names them.
#[derive(Debug, Clone)]
pub enum Rows {
    Numbered(Vec<RangeInclusive<usize>>),
    Remainder,
}

impl FromStr for Rows {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.eq_ignore_ascii_case("remainder") {
            return Ok(Self::Remainder);
        }
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let (first, last) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
            (1 <= first && first <= last).then_some(first..=last)
        };
        let ranges: Option<_> = text.split(',').map(range).collect();
        ranges.map(Self::Numbered).ok_or("expected rows such as 3,7,10-20, or `remainder`")
    }
}

impl Rows {
    /// Fails on a row beyond the list's `count`.
    pub fn check(&self, count: usize) -> Result<()> {
        if let Self::Numbered(ranges) = self
            && let Some(beyond) = ranges.iter().map(RangeInclusive::end).find(|&&last| last > count)
        {
            bail!(Usage(format!(
                "there is no row {beyond}: the list has {}",
                counted(count, "row")
            )));
        }
        Ok(())
    }

    pub fn of<'a>(&self, queue: &'a Queue) -> Result<Vec<&'a Alert>> {
        let rows = &queue.alerts.rows;
        let Self::Numbered(ranges) = self else {
            return Ok(rows.iter().filter(|alert| queue.outcome(alert).is_remainder()).collect());
        };
        self.check(rows.len())?;
        Ok(ranges.iter().cloned().flatten().unique().map(|number| &rows[number - 1]).collect())
    }
}
