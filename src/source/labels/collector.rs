use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Result, bail};
use itertools::Itertools;
use jiff::civil::Date;
use rayon::prelude::*;
use serde::Serialize;

use super::Options;
use super::dates::{DateOrder, Readings};
use crate::chain::Address;
use crate::label::{Claim, List, ListBuilder, ListProvenance, Rules, Standing};
use crate::progress::Progress;
use crate::text::counted;

/// Checksums are most of the work, so they are verified a batch at a time, on every core.
const BATCH: usize = 1 << 15;
const MAX_REJECTIONS_KEPT: usize = 10_000;
const MAX_TEXT_CHARS: usize = 500;

/// A list as it was read.
#[derive(Debug)]
pub struct Reading {
    pub list: List,
    pub provenance: ListProvenance,
    /// The first of those that `provenance` counts.
    pub rejections: Vec<Rejection>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Rejection {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    pub line: u64,
    pub reason: String,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.sheet {
            Some(sheet) => write!(f, "{sheet}, row {}: {}", self.line, self.reason),
            None => write!(f, "line {}: {}", self.line, self.reason),
        }
    }
}

/// One entry of a list, in any format. Empty text means "not given".
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Entry<'a> {
    pub line: u64,
    pub address: &'a str,
    pub name: &'a str,
    pub category: &'a str,
    pub abuse: bool,
    pub reference: &'a str,
    pub date: Option<Date>,
    pub designated: Option<Date>,
}

/// Where every reader puts its entries, to be checked and counted in one way.
pub(super) struct Collector<'a> {
    pub provenance: ListProvenance,
    pub options: &'a Options,
    pub rules: &'a Rules,
    progress: &'a Progress,
    file_category: &'a str,
    sheet: Option<String>,
    builder: ListBuilder,
    unchecked: Vec<(u64, Box<str>, u32)>,
    rejections: Vec<Rejection>,
    overridden: u64,
    /// The line and cause of the first date that could not be read, and how many there are.
    undated: Option<(u64, &'static str, u64)>,
}

impl<'a> Collector<'a> {
    pub fn new(name: &str, options: &'a Options, rules: &'a Rules, progress: &'a Progress) -> Self {
        progress.stage(format!("Reading {name}"), 0);
        Self {
            provenance: ListProvenance {
                name: name.into(),
                title: name.into(),
                ..Default::default()
            },
            options,
            rules,
            progress,
            file_category: rules.file_category(name).unwrap_or_default(),
            sheet: None,
            builder: ListBuilder::default(),
            unchecked: Vec::new(),
            rejections: Vec::new(),
            overridden: 0,
            undated: None,
        }
    }

    /// Names the format, and the publisher's title for the list if it has one.
    pub fn describe(&mut self, format: &str, title: Option<&str>) {
        self.provenance.format = format.into();
        if let Some(title) = title.map(tidy).filter(|title| !title.is_empty()) {
            self.provenance.title = title.into();
        }
    }

    pub fn expect(&mut self, bytes: usize) {
        self.builder.expect(bytes);
    }

    /// The lines that follow are rows of this sheet.
    pub fn enter(&mut self, sheet: Option<&str>) -> Result<()> {
        self.check()?;
        self.sheet = sheet.map(Into::into);
        Ok(())
    }

    pub fn add(&mut self, entry: Entry) -> Result<()> {
        let own = entry.category.trim();
        let category = match self.options.category.as_deref() {
            Some(given) => {
                self.overridden += u64::from(!own.is_empty() && !own.eq_ignore_ascii_case(given));
                given
            }
            None if own.is_empty() => self.file_category,
            None => own,
        };
        let claim = self.builder.claim(Claim {
            name: tidy(entry.name),
            category: tidy(category),
            abuse: entry.abuse && self.options.category.is_none(),
            reference: tidy(entry.reference),
            date: entry.date,
            designated: entry.designated,
        });
        self.unchecked.push((entry.line, entry.address.trim().into(), claim));
        if self.unchecked.len() == BATCH {
            self.check()?;
        }
        Ok(())
    }

    /// A date that cannot be read is left out and noted. `order` is asked only if it matters.
    pub fn date(
        &mut self,
        line: u64,
        text: &str,
        order: impl FnOnce() -> Option<DateOrder>,
    ) -> Option<Date> {
        let readings = Readings::of(text);
        let (order, cause) = match readings.is_ambiguous() {
            true => (
                self.options.date_order.or_else(order),
                "could be day or month first: say which with `hoplens labels add --date-order`",
            ),
            false => (None, "is not a date: write it as YYYY-MM-DD"),
        };
        let date = readings.date(order);
        if date.is_none() && !text.is_empty() {
            self.undated.get_or_insert((line, cause, 0)).2 += 1;
        }
        date
    }

    /// Counts an entry that is about something other than a Bitcoin address.
    pub fn skip(&mut self) {
        self.provenance.skipped += 1;
    }

    /// Notes travel as gaps, so they hold no address and no more than a word of the file.
    pub fn note(&mut self, note: String) {
        self.provenance.notes.push(note);
    }

    fn check(&mut self) -> Result<()> {
        self.progress.check()?;
        let parsed: Vec<Result<Address, _>> =
            self.unchecked.par_iter().map(|(_, text, _)| text.parse()).collect();
        for ((line, text, claim), parsed) in self.unchecked.drain(..).zip(parsed) {
            match parsed {
                Ok(address) => self.builder.push(address.as_str(), claim),
                Err(error) => {
                    self.provenance.rejected += 1;
                    if self.rejections.len() < MAX_REJECTIONS_KEPT {
                        let reason = match text.is_empty() {
                            true => "the address is missing".into(),
                            false => error.to_string(),
                        };
                        self.rejections.push(Rejection { sheet: self.sheet.clone(), line, reason });
                    }
                }
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Reading> {
        self.check()?;
        let list = std::mem::take(&mut self.builder).finish();
        if list.entries().len() == 0 {
            match self.rejections.first() {
                Some(first) => bail!("it holds no valid Bitcoin address ({first})"),
                None => bail!("it holds no Bitcoin address"),
            }
        }
        let newest = || list.claims().iter().filter_map(|claim| claim.date).max();
        self.provenance.date = self.provenance.date.or_else(newest);
        self.count(&list);
        if let Some((line, cause, count)) = self.undated {
            let labels = counted(count, "label");
            self.note(format!("no date for {labels}: the one at line {line} {cause}"));
        }
        if self.overridden > 0 {
            let labels = counted(self.overridden, "label");
            self.note(format!("--category replaced the list's own category on {labels}"));
        }
        Ok(Reading { list, provenance: self.provenance, rejections: self.rejections })
    }

    fn count(&mut self, list: &List) {
        let rules = self.rules;
        let standings: Vec<_> = list.claims().par_iter().map(|c| rules.standing(c)).collect();
        let (mut bare, mut unknown, mut unknown_categories) = (0, 0, BTreeSet::new());
        for (_, entries) in &list.entries().chunk_by(|&(address, _)| address) {
            let gravest = entries.map(|(_, claim)| claim).min_by_key(|&claim| standings[claim]);
            let Some(claim) = gravest else { continue };
            self.provenance.addresses += 1;
            match (standings[claim], &*list.claims()[claim].category) {
                (Standing::Listed, _) => self.provenance.listed += 1,
                (Standing::Service, _) => self.provenance.services += 1,
                (Standing::Other, "") => bare += 1,
                (Standing::Other, category) if rules.meaning(category).is_none() => {
                    unknown += 1;
                    unknown_categories.insert(category);
                }
                (Standing::Other, _) => {}
            }
        }
        if bare > 0 {
            self.note(format!(
                "no category for {}: shown, but never listed; `hoplens labels add --category` sets one",
                counted(bare, "address")
            ));
        }
        if unknown > 0 {
            let names = unknown_categories.iter().take(5).map(|name| as_word(name)).join(", ");
            self.note(format!(
                "unknown category ({names}) for {}: shown, but never listed; \
                 see [labels.rules.categories] in the config",
                counted(unknown, "address")
            ));
        }
    }
}

/// On one line, and of a length that a screen can hold.
fn tidy(text: &str) -> Box<str> {
    let mut tidy = text.split_whitespace().join(" ");
    if let Some((end, _)) = tidy.char_indices().nth(MAX_TEXT_CHARS) {
        tidy.replace_range(end.., "…");
    }
    tidy.into()
}

/// Too short to be an address, a host's path or an instruction.
fn as_word(text: &str) -> String {
    text.chars().filter(|&c| c.is_alphanumeric() || " _-".contains(c)).take(24).collect()
}
