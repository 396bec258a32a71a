//! OFAC's list of Specially Designated Nationals, as `sdn.csv` and as `sdnlist.txt`.

use std::sync::LazyLock;

use anyhow::Result;
use itertools::Itertools;
use jiff::civil::Date;
use regex::Regex;

use super::collector::{Collector, Entry};
use super::fields::is_on_bitcoin;
use crate::source::table::{Document, Lines, Row};
use crate::text::counted;

pub(super) const TITLE: &str = "OFAC SDN list";
/// OFAC's word for an empty cell.
const NULL: &str = "-0-";
/// `sdn.csv` cuts an entry's remarks off at this many characters.
const REMARKS_LIMIT: usize = 1000;

static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"Digital\s+Currency\s+Address\s+-\s+([0-9A-Z]+)\s*([0-9A-Za-z]*)")
        .expect("a fixed pattern")
});

/// A sanctioned person or organisation.
#[derive(Default)]
pub(super) struct Party<'a> {
    pub name: &'a str,
    pub programmes: Vec<&'a str>,
    pub designated: Option<Date>,
}

impl Party<'_> {
    /// As OFAC writes it: `NAME [PROGRAMME] [PROGRAMME]`.
    fn label(&self) -> String {
        let programmes = self.programmes.iter().map(|programme| format!(" [{programme}]")).join("");

        format!("{}{programmes}", self.name)
    }

    pub fn add(&self, currency: &str, address: &str, line: u64, to: &mut Collector) -> Result<()> {
        if !is_on_bitcoin(currency, address) {
            to.skip();
            return Ok(());
        }
        let (name, date, designated) = (&self.label(), to.provenance.date, self.designated);
        to.add(Entry {
            line,
            address,
            name,
            category: "sanctions",
            date,
            designated,
            ..Entry::default()
        })
    }
}

pub(super) fn is_table(text: &str) -> bool {
    text.lines().take(10).any(|line| line.matches(NULL).count() >= 3) && MENTION.is_match(text)
}

pub(super) fn read_table(document: &Document, collector: &mut Collector) -> Result<()> {
    collector.describe("OFAC sdn.csv", Some(TITLE));
    let nulls = |sample: &[Row]| sample.iter().flat_map(Row::cells).filter(|&c| c == NULL).count();
    let mut cut = 0;
    for row in document.grids(nulls)?.into_iter().flat_map(|grid| grid.rows()) {
        let row = row?;
        let remarks = row.cell(11);
        let programmes = row.cell(3).split("] [").collect();
        let party = Party { name: row.cell(1), programmes, designated: None };
        for mention in MENTION.captures_iter(remarks) {
            party.add(&mention[1], &mention[2], row.line, collector)?;
        }
        // Spaces at the cut are lost with the cell's other outer spaces.
        let at_limit = (REMARKS_LIMIT - 2..=REMARKS_LIMIT).contains(&remarks.chars().count());
        cut += u64::from(at_limit && remarks.contains("Digital Currency"));
    }
    if cut > 0 {
        collector.note(format!(
            "sdn.csv cuts off the addresses of {} after 1,000 characters: SDN.XML has them all",
            counted(cut, "sanctioned party")
        ));
    }
    Ok(())
}

pub(super) fn is_prose(text: &str) -> bool {
    text.contains("].\n\n")
        && text.contains("Specially Designated Nationals")
        && MENTION.is_match(text)
}

/// Each paragraph is a party: its name, its particulars, then its programmes in brackets.
pub(super) fn read_prose(text: &str, collector: &mut Collector) -> Result<()> {
    collector.describe("OFAC sdnlist.txt", Some(TITLE));
    let mut lines = Lines::new(text);
    for paragraph in text.split("\n\n") {
        let brackets = paragraph.split('[').skip(1);
        let party = Party {
            name: paragraph.split(['(', ';']).next().unwrap_or_default().trim(),
            programmes: brackets.filter_map(|rest| Some(rest.split_once(']')?.0)).collect(),
            designated: None,
        };
        for mention in MENTION.captures_iter(paragraph) {
            party.add(&mention[1], &mention[2], lines.of(&mention[2]), collector)?;
        }
    }
    Ok(())
}
