//! Labelled addresses in a CSV, with any of BABD's feature columns.
//!
//! BABD's own file is too large to hold, so rows stream and only those that are wanted are parsed.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::{ByteRecord, ReaderBuilder};
use encoding_rs_io::DecodeReaderBytes;
use itertools::Itertools;

use super::Reference;
use crate::chain::Address;
use crate::features::{self, COLUMNS, Column, Features};
use crate::label::Class;
use crate::source::table::{bare_address, is_address_heading};
use crate::text::keyword;

const MAX_GIGABYTES: u64 = 4;
/// The header must lie within this many bytes of the start.
const HEAD_BYTES: u64 = 64 << 10;

/// BABD's label numbers. Five of its thirteen kinds are not among the eight classes.
const BABD_CLASSES: [Option<Class>; 13] = [
    Some(Class::Blackmail),
    None,
    Some(Class::DarknetMarket),
    Some(Class::Exchange),
    None,
    None,
    Some(Class::Gambling),
    None,
    Some(Class::MoneyLaundering),
    Some(Class::Ponzi),
    Some(Class::Pool),
    Some(Class::Tumbler),
    None,
];

pub struct Rows {
    reader: csv::Reader<Box<dyn Read>>,
    layout: Layout,
    /// The header's line.
    first_line: u64,
    cells: ByteRecord,
}

struct Layout {
    address: usize,
    label: usize,
    /// Where each of BABD's columns is in a row.
    features: [Option<usize>; features::COUNT],
}

/// One row, not yet checked.
pub struct Row<'a> {
    pub line: u64,
    cells: &'a ByteRecord,
    layout: &'a Layout,
}

impl Rows {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        ensure!(size <= MAX_GIGABYTES << 30, "it is larger than the limit of {MAX_GIGABYTES} GB");
        let (mut text, mut head) = (DecodeReaderBytes::new(file), Vec::new());
        text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        let mut start = 0;
        for line in head.split_inclusive(|byte| b"\r\n".contains(byte)) {
            if let Some((separator, layout)) = Layout::of_header(line)? {
                let first_line = 1 + head[..start].iter().filter(|&&b| b == b'\n').count() as u64;
                let rest: Box<dyn Read> = Box::new(Cursor::new(head[start..].to_vec()).chain(text));
                let reader =
                    ReaderBuilder::new().delimiter(separator).flexible(true).from_reader(rest);
                return Ok(Self { reader, layout, first_line, cells: ByteRecord::new() });
            }
            start += line.len();
        }
        bail!("not a CSV with the headings `account` (or `address`) and `label` (or `class`)")
    }

    pub fn has_features(&self) -> bool {
        self.layout.features.iter().any(Option::is_some)
    }

    pub fn bytes_read(&self) -> u64 {
        self.reader.position().byte()
    }

    /// Passes over empty rows and repeats of the header.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        let header = self.reader.byte_headers()?.clone();
        while self.reader.read_byte_record(&mut self.cells)? {
            let line = self.first_line + self.cells.position().map_or(0, |at| at.line() - 1);
            let spans_lines = memchr::memchr(b'\n', self.cells.as_slice()).is_some();
            ensure!(
                !spans_lines || self.cells.len() == header.len(),
                "line {line}: a quotation mark is left open, and would hide the rows after it"
            );
            if !self.cells.as_slice().trim_ascii().is_empty() && self.cells != header {
                return Ok(Some(Row { line, cells: &self.cells, layout: &self.layout }));
            }
        }
        Ok(None)
    }
}

impl Layout {
    /// With its separator. `None` for any line but the header.
    fn of_header(line: &[u8]) -> Result<Option<(u8, Self)>> {
        for separator in *b",;\t|" {
            let mut reader = ReaderBuilder::new().delimiter(separator).from_reader(line);
            let headings = reader.byte_headers()?.iter().map(String::from_utf8_lossy).collect_vec();
            let words = headings.iter().map(|heading| keyword(heading)).collect_vec();
            let address =
                words.iter().position(|word| word == "account" || is_address_heading(word));
            let label = ["class", "label", "category"]
                .iter()
                .find_map(|w| words.iter().position(|h| h == w));
            let (Some(address), Some(label)) = (address, label) else { continue };
            let mut features = [None; features::COUNT];
            for (at, heading) in headings.iter().enumerate() {
                // R and SQL turn the dash of `S1-6` into a point or an underscore.
                let name = heading.trim().trim_matches('"').replace([' ', '_', '.'], "-");
                if let Some(column) = Column::position(&name) {
                    ensure!(features[column].replace(at).is_none(), "two columns are {heading}");
                }
            }
            return Ok(Some((separator, Self { address, label, features })));
        }
        Ok(None)
    }
}

impl Row<'_> {
    fn cell(&self, at: usize) -> Result<&str> {
        let cell = self.cells.get(at).context("the row is cut short")?;
        Ok(str::from_utf8(cell).ok().context("a cell is not UTF-8")?.trim().trim_matches('"'))
    }

    pub fn address(&self) -> Result<Address> {
        Ok(bare_address(self.cell(self.layout.address)?).parse()?)
    }

    /// `None` for those of BABD's kinds that are not among the eight.
    pub fn class(&self) -> Result<Option<Class>> {
        let label = self.cell(self.layout.label)?;
        match number(label) {
            Ok(code) if code.fract() == 0.0 && (0.0..13.0).contains(&code) => {
                Ok(BABD_CLASSES[code as usize])
            }
            _ => Ok(Some(label.parse()?)),
        }
    }

    /// `None` where no feature has a value.
    pub fn features(&self) -> Result<Option<Features>> {
        let cells = self.layout.features.iter().flatten().filter_map(|&at| self.cells.get(at));
        let has = |mark: u8| cells.clone().any(|cell| cell.contains(&mark));
        ensure!(
            !(has(b',') && has(b'.')),
            "its numbers mix commas and points: save them ungrouped"
        );
        let value = |(at, column): (&Option<usize>, &Column)| {
            let cell = at.map_or(Ok(""), |at| self.cell(at))?;
            (!cell.is_empty()).then(|| number(cell).context(column.name)).transpose()
        };
        let values: Vec<_> = self.layout.features.iter().zip(&*COLUMNS).map(value).try_collect()?;
        Ok(values.iter().any(Option::is_some).then(|| Features::from_fn(|at| values[at])))
    }
}

/// Spreadsheets in many countries write a decimal comma.
pub fn number(cell: &str) -> Result<f64> {
    let value = match cell.split_once(',') {
        None => cell.parse(),
        Some((whole, fraction)) => {
            let could_group = (1..1000).contains(&whole.parse().map_or(0, i64::abs));
            ensure!(!could_group || fraction.len() != 3, "`{cell}` is ambiguous: use a point");
            format!("{whole}.{fraction}").parse()
        }
    };
    value
        .ok()
        .filter(|v: &f64| v.is_finite())
        .ok_or_else(|| anyhow!("`{cell:.40}` is not a number"))
}

/// The references that have features, under BABD's headings but with classes by name.
pub(super) fn write(references: &[Reference]) -> Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(["account", "label"].into_iter().chain(COLUMNS.iter().map(|c| c.name)))?;
    for reference in references {
        if let (Some(address), Some(features)) = (&reference.address, &reference.features) {
            let values = features.iter().map(|(_, value)| value).collect_vec();
            csv.serialize((address, reference.class, values))?;
        }
    }
    Ok(csv.into_inner()?)
}
