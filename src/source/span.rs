use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use itertools::Itertools;
use jiff::civil::Date;

use crate::chain::{Gap, Records};
use crate::text::counted;

const DAY_SECONDS: i64 = 86_400;

/// A stretch of the chain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Span {
    /// The blocks whose time falls on this UTC day.
    Day(Date),
    /// Both ends are included.
    Blocks { first: u32, last: u32 },
}

impl Span {
    /// `2017-01-25` or `2017/1/25`. With the year last, day and month could be either way round.
    pub fn day(text: &str) -> Result<Self, String> {
        let read = |pattern| Date::strptime(pattern, text.trim()).ok();
        let date = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d"].into_iter().find_map(read);
        match date.filter(|date| date.year() >= 1000) {
            None => Err("a day is a real date, written year first: 2017-01-25".into()),
            Some(date) if date < Date::constant(2009, 1, 3) => {
                Err("the chain begins on 2009-01-03".into())
            }
            Some(date) => Ok(Self::Day(date)),
        }
    }

    /// `100..200`, `100-200`, or one height.
    pub fn blocks(text: &str) -> Result<Self, String> {
        let ends = ["..=", "..", "-"].into_iter().find_map(|between| text.split_once(between));
        let (first, last) = ends.unwrap_or((text, text));
        match (first.trim().parse(), last.trim().parse()) {
            (Ok(first), Ok(last)) if first <= last => Ok(Self::Blocks { first, last }),
            (Ok(_), Ok(_)) => Err("the lower height comes first".into()),
            _ => Err("blocks are a height, or a range of heights such as 450000..450143".into()),
        }
    }

    /// Drops the transactions outside it, and names what the rest lack of it.
    pub fn cut(self, mut records: Records) -> Records {
        let outer = records.coverage.blocks.keys().copied().collect();
        let mut unplaced = 0;
        records.transactions.retain(|tx| {
            let inside = match self {
                Self::Day(date) => tx.time.map(|time| seconds_of(date).contains(&time)),
                Self::Blocks { first, last } => tx.height.map(|at| (first..=last).contains(&at)),
            };
            unplaced += u64::from(inside.is_none());
            inside == Some(true)
        });
        let heights: BTreeSet<_> = records.transactions.iter().filter_map(|tx| tx.height).collect();
        let ends = heights.first().copied().zip(heights.last().copied());
        let coverage = &mut records.coverage;
        coverage.blocks.retain(|height, size| {
            // A block between two of the day can be stamped with another day.
            if matches!(self, Self::Day(_)) && !heights.contains(height) {
                *size = Some(0);
            }
            ends.is_some_and(|(low, high)| (low..=high).contains(height))
        });
        if unplaced > 0 {
            let lacking = if matches!(self, Self::Day(_)) { "time" } else { "height" };
            let count = counted(unplaced, "transaction");
            coverage.gaps.push(Gap::missing(format!("{count} with no {lacking} left out")));
        }
        // The ledger itself names the holes between its blocks.
        match coverage.blocks.keys().next().zip(coverage.blocks.keys().next_back()) {
            None => coverage.gaps.push(Gap::missing(format!("no block of {self} is known whole"))),
            Some((&low, &high)) => coverage.gaps.extend(self.cut_short(low, high, outer)),
        }
        records
    }

    /// `outer` is all the blocks that the files had, by which the ends of a day are known.
    fn cut_short(self, low: u32, high: u32, outer: BTreeSet<u32>) -> Option<Gap> {
        let (early, late) = match self {
            Self::Blocks { first, last } => (first < low, high < last),
            Self::Day(_) => {
                (low > 0 && !outer.contains(&(low - 1)), !outer.contains(&high.saturating_add(1)))
            }
        };
        let held = Self::Blocks { first: low, last: high };
        let summary = match self {
            Self::Blocks { .. } => format!("of {self}, the files hold only {held}"),
            Self::Day(_) => format!("{self} may go beyond {held}, where the files stop"),
        };
        (early || late).then(|| Gap::missing(summary))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Day(date) => write!(f, "{date}"),
            Self::Blocks { first, last } if first == last => write!(f, "block {first}"),
            Self::Blocks { first, last } => write!(f, "blocks {first}..{last}"),
        }
    }
}

/// A UTC day in Unix seconds.
pub fn seconds_of(date: Date) -> Range<i64> {
    let start = date.duration_since(Date::constant(1970, 1, 1)).as_secs();
    start..start + DAY_SECONDS
}

/// Rising heights as "blocks 102, 105..110".
pub(super) fn spell_heights(heights: &[u32]) -> String {
    let spell = |run: &[u32]| match run {
        [first, .., last] => format!("{first}..{last}"),
        _ => run.iter().join(""),
    };
    let mut runs = heights.chunk_by(|a, b| a + 1 == *b).map(spell);
    let named = runs.by_ref().take(8).join(", ");
    let noun = if heights.len() == 1 { "block" } else { "blocks" };
    format!("{noun} {named}{}", if runs.next().is_some() { ", …" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::sketch::transaction;

    #[test]
    fn a_day_is_read_only_where_it_is_unambiguous() {
        for text in ["2017-01-25", " 2017/1/25 ", "20170125"] {
            assert_eq!(Span::day(text).unwrap().to_string(), "2017-01-25");
        }
        for text in ["01/02/2017", "17-01-02", "2017-02-30", "2008-12-31", ""] {
            assert!(Span::day(text).is_err(), "{text}");
        }
        assert_eq!(seconds_of(Date::constant(2017, 1, 25)), 1_485_302_400..1_485_388_800);
    }

    #[test]
    fn a_range_includes_both_ends() {
        for text in ["5..7", "5..=7", "5 - 7"] {
            assert_eq!(Span::blocks(text), Ok(Span::Blocks { first: 5, last: 7 }));
        }
        assert_eq!(Span::blocks("5").unwrap().to_string(), "block 5");
        assert!(Span::blocks("7..5").is_err() && Span::blocks("5..").is_err());
    }

    #[test]
    fn a_cut_names_the_blocks_that_the_files_lack() {
        let heights = [90, 100, 101, 103];
        let mut records = Records::from(heights.map(|at| transaction(at, &[], &[])).to_vec());
        records.coverage.blocks = heights.map(|at| (at, Some(1))).into();
        let cut = Span::Blocks { first: 99, last: 105 }.cut(records);
        assert_eq!(cut.transactions.len(), 3);
        assert_eq!(
            cut.coverage.gaps,
            [Gap::missing("of blocks 99..105, the files hold only blocks 100..103")]
        );
        assert_eq!(spell_heights(&[99, 102, 104, 105]), "blocks 99, 102, 104..105");
    }
}
