//! A number in prose, with its unit and its hedge.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use crate::llm::Measure;

/// Words such as "about" and "more than", as a part of a pattern.
pub(super) const HEDGE: &str = "about|around|approximately|approx|roughly|nearly|almost|~|≈\
    |over|above|more than|greater than|at least|exceed(?:s|ing)?|>|under|below|less than|fewer than|at most|up to|<";

static HEDGED: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?:^|\W)({HEDGE})\s*$")));
static UNIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:\s?(?<scale>k|thousand|m|million|billion)\b)?(?:\s?(?<unit>%|(?:btc|bitcoin|sat|satoshi|s|sec|second|minute|hour|day|week|month|year|usd|dollar)s?\b))?",
    )
});

#[derive(Debug, Clone)]
pub(super) struct Figure {
    /// The number and its unit, in the sentence.
    pub span: Range<usize>,
    value: f64,
    /// What its last digit is worth.
    step: f64,
    unit: Unit,
    hedge: Hedge,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Unit {
    None,
    Sats(f64),
    Seconds(f64),
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Hedge {
    None,
    About,
    Above,
    Below,
    /// Also "over", which can mean "during".
    AtLeast,
    AtMost,
}

impl Figure {
    pub fn read(sentence: &str, digits: Range<usize>) -> Option<Self> {
        let number = sentence[digits.clone()].replace(',', "").to_lowercase();
        let (mantissa, exponent) = number.split_once('e').unwrap_or((&number, "0"));
        let decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        let suffix = UNIT.captures(&sentence[digits.end..])?;
        let word = |name| suffix.name(name).map_or(String::new(), |w| w.as_str().to_lowercase());
        let scale = match word("scale").as_str() {
            "" => 1.0,
            "k" | "thousand" => 1e3,
            "billion" => 1e9,
            _ => 1e6,
        };
        Some(Self {
            span: digits.start..digits.end + suffix[0].len(),
            value: number.parse::<f64>().ok()? * scale,
            step: 10f64.powf(exponent.parse::<f64>().ok()? - decimals as f64) * scale,
            unit: unit(&word("unit")),
            hedge: hedge(&sentence[..digits.start]),
        })
    }

    pub fn is_bound(&self) -> bool {
        !matches!(self.hedge, Hedge::None | Hedge::About)
    }

    /// For where its subject is a guess: "over 1" is true of nearly any figure of the graph.
    pub fn without_bound(&self) -> Self {
        Self { hedge: if self.is_bound() { Hedge::None } else { self.hedge }, ..self.clone() }
    }

    /// The measures that its unit alone suggests.
    pub fn implied(&self) -> &'static [Measure] {
        match self.unit {
            Unit::Sats(_) => &[Measure::InValue, Measure::OutValue, Measure::DiffValue],
            Unit::Seconds(_) => &[Measure::TimeRange],
            Unit::None | Unit::Other => &[],
        }
    }

    /// Whether it says `truth`. `None` if its unit is not one of that measure.
    pub fn states(&self, measure: Measure, truth: u64) -> Option<bool> {
        let truth = truth as f64;
        match self.unit {
            // LLM4TG is in BTC and the compact format in satoshis. "Over 5" is true of nearly any
            // number of satoshis, so a bound counts as satoshis only if it is large for BTC.
            Unit::None if measure.is_money() => {
                let may_be_sats = self.hedge == Hedge::None || self.value >= 100_000.0;
                let may_be_btc = self.value < 100_000.0 || self.hedge == Hedge::None;
                Some((may_be_btc && self.is(truth / 1e8)) || (may_be_sats && self.is(truth)))
            }
            Unit::None => Some(self.is(truth)),
            Unit::Sats(per_unit) if measure.is_money() => Some(self.is(truth / per_unit)),
            Unit::Seconds(per_unit) if measure == Measure::TimeRange => {
                Some(self.is(truth / per_unit))
            }
            _ => None,
        }
    }

    /// True of a figure that is rounded or cut short, if it is within a twentieth.
    pub fn is(&self, truth: f64) -> bool {
        let (error, size) = ((self.value - truth).abs(), truth.abs());
        let rounded = error <= size * 1e-12 || (error < self.step * 0.999 && error <= size * 0.05);
        match self.hedge {
            Hedge::None => rounded,
            Hedge::About => rounded || error <= size * 0.1 || error <= self.step / 2.0,
            Hedge::Above => truth > self.value,
            Hedge::Below => truth < self.value,
            Hedge::AtLeast => rounded || truth > self.value,
            Hedge::AtMost => rounded || truth < self.value,
        }
    }
}

fn unit(word: &str) -> Unit {
    const DAY: f64 = 86_400.0;
    match word.trim_end_matches('s') {
        _ if word.is_empty() => Unit::None,
        "btc" | "bitcoin" => Unit::Sats(1e8),
        "sat" | "satoshi" => Unit::Sats(1.0),
        "" | "sec" | "second" => Unit::Seconds(1.0),
        "minute" => Unit::Seconds(60.0),
        "hour" => Unit::Seconds(3600.0),
        "day" => Unit::Seconds(DAY),
        "week" => Unit::Seconds(7.0 * DAY),
        "month" => Unit::Seconds(30.44 * DAY),
        "year" => Unit::Seconds(365.25 * DAY),
        _ => Unit::Other,
    }
}

fn hedge(before: &str) -> Hedge {
    let Some(words) = HEDGED.captures(super::last_words(before)) else { return Hedge::None };
    match words[1].to_lowercase().as_str() {
        "over" | "at least" => Hedge::AtLeast,
        "at most" | "up to" => Hedge::AtMost,
        "above" | "more than" | "greater than" | ">" => Hedge::Above,
        word if word.starts_with("exceed") => Hedge::Above,
        "under" | "below" | "less than" | "fewer than" | "<" => Hedge::Below,
        _ => Hedge::About,
    }
}
