use anyhow::{Result, bail, ensure};
use csv::StringRecord;

use super::layout::looks_like_address;
use super::workbook::Sheet;
use super::{Document, Lines};

pub(super) const MAX_COLUMNS: usize = 16_384;
const MAX_LINE_BYTES: usize = 16 << 20;
/// How many rows decide a table's layout.
const SAMPLE_ROWS: usize = 1000;
const SEPARATORS: [u8; 4] = *b",;\t|";

#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// Where it starts in its file or sheet, from 1.
    pub line: u64,
    cells: StringRecord,
}

impl Row {
    pub(super) fn new<'a>(line: u64, cells: impl IntoIterator<Item = &'a str>) -> Self {
        Self { line, cells: cells.into_iter().collect() }
    }

    pub(super) fn extend<'a>(&mut self, cells: impl IntoIterator<Item = &'a str>) {
        self.cells.extend(cells);
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// Without the spaces around it, and empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        let invisible = |c: char| {
            c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}' | '\u{1a}')
        };
        self.cells.get(column).unwrap_or_default().trim_matches(invisible)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|column| self.cell(column))
    }

    /// The cells that hold something.
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }
}

/// Rows of cells, with no meaning given to them yet.
#[derive(Debug, Clone, Copy)]
pub enum Grid<'a> {
    Separated(&'a str, u8),
    /// Each line's first word, then the rest of it.
    Annotated(&'a str),
    /// Each word is a row, as in a pasted list.
    Words(&'a str),
    Sheet(&'a Sheet),
}

impl Document {
    /// A workbook's sheets, or a text split in the way that `score` rates highest. What the cells
    /// should hold is a surer guide to the separator than how regular the rows look.
    pub fn grids<S: Ord>(&self, score: impl Fn(&[Row]) -> S) -> Result<Vec<Grid<'_>>> {
        let text = match self {
            Self::Workbook(sheets) => return Ok(sheets.iter().map(Grid::Sheet).collect()),
            Self::Text(text) => text,
        };
        if let Some(at) = text.split('\n').position(|line| line.len() > MAX_LINE_BYTES) {
            bail!("line {} is longer than {} MiB", at + 1, MAX_LINE_BYTES >> 20);
        }
        let separated = SEPARATORS.map(|separator| Grid::Separated(text, separator));
        let candidates = separated.into_iter().chain([Grid::Annotated(text)]);
        // Of equals the last wins, and the plainest reading should.
        Ok(candidates.rev().max_by_key(|grid| score(&grid.sample())).into_iter().collect())
    }
}

impl<'a> Grid<'a> {
    /// The rows that are not empty.
    pub fn rows(self) -> impl Iterator<Item = Result<Row>> + 'a {
        let rows: Box<dyn Iterator<Item = Result<Row>>> = match self {
            Self::Separated(text, separator) => Box::new(separated(text, separator)),
            Self::Annotated(text) => Box::new((1..).zip(text.lines()).map(|(line, text)| {
                let (word, rest) =
                    text.trim().split_once(char::is_whitespace).unwrap_or((text, ""));
                Ok(Row::new(line, [word, rest.trim_start().trim_start_matches('#')]))
            })),
            Self::Words(text) => Box::new((1..).zip(text.lines()).flat_map(|(line, text)| {
                let words = text.split(|c: char| c.is_whitespace() || ",;|".contains(c));
                words.map(move |word| Ok(Row::new(line, [word])))
            })),
            Self::Sheet(sheet) => Box::new(sheet.rows.iter().cloned().map(Ok)),
        };
        // A list copied from a chat or a wiki comes between Markdown fences.
        let is_blank = |row: &Row| row.filled().all(|cell| cell.starts_with("```"));
        rows.filter(move |row| !row.as_ref().is_ok_and(is_blank))
    }

    /// The first rows, less any that are malformed.
    pub(super) fn sample(self) -> Vec<Row> {
        self.rows().take(SAMPLE_ROWS).flatten().collect()
    }
}

fn separated(text: &str, separator: u8) -> impl Iterator<Item = Result<Row>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    let mut reader = builder.from_reader(text.as_bytes());
    let (mut lines, mut cells) = (Lines::new(text), StringRecord::new());
    let mut next = move || {
        let start = reader.position().byte() as usize;
        if !reader.read_record(&mut cells)? {
            return Ok(None);
        }
        let raw = text.get(start..reader.position().byte() as usize).unwrap_or_default();
        let raw = raw.trim_matches('\n');
        let row = Row { line: lines.of(raw), cells: cells.clone() };
        ensure!(row.width() <= MAX_COLUMNS, "line {} has over {MAX_COLUMNS} columns", row.line);
        ensure!(
            !swallows_rows(raw, separator, row.width()),
            "line {}: a quotation mark is left open, and would hide the rows after it",
            row.line
        );
        Ok(Some(row))
    };
    std::iter::from_fn(move || next().transpose())
}

/// A quoted cell may span lines, but a stray quote also makes one cell of whole rows.
fn swallows_rows(raw: &str, separator: u8, width: usize) -> bool {
    let Some((_, further)) = raw.split_once('\n') else { return false };
    let is_row = |line: &str| {
        let cells = || line.split(char::from(separator));
        cells().count() >= width && cells().any(|cell| looks_like_address(cell.trim()))
    };
    raw.matches('"').count() % 2 == 1 || further.lines().any(is_row)
}
