use std::cmp::Reverse;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::{Document, Grid, Row};
use crate::chain::Address;
use crate::text::keyword;

/// The rows of a grid that has a column of addresses.
#[derive(Debug)]
pub struct Table<'a> {
    grid: Grid<'a>,
    /// The line of the first row of data.
    start: u64,
    /// The rows above the header.
    pub titles: Vec<Row>,
    pub header: Option<Row>,
    /// The column of addresses.
    pub column: usize,
}

impl Document {
    /// Every table of addresses: one in a text, and one for each sheet that has any. `column` is
    /// the heading or number of their column, where the user names it.
    pub fn tables(&self, column: Option<&str>) -> Result<Vec<Table<'_>>> {
        if let Self::Text(text) = self
            && column.is_none()
            && is_run_of_addresses(text)
        {
            let grid = Grid::Words(text);
            return Ok(vec![Table { grid, start: 0, titles: Vec::new(), header: None, column: 0 }]);
        }
        let grids = self.grids(|sample| scores(sample).into_iter().max())?;
        let tables = grids.into_iter().filter_map(|grid| Table::find(grid, column).transpose());
        let tables: Vec<_> = tables.try_collect()?;
        match column {
            _ if !tables.is_empty() => Ok(tables),
            Some(column) => bail!("it has no column {column}"),
            None => bail!("no column of Bitcoin addresses was found in it"),
        }
    }
}

impl<'a> Table<'a> {
    fn find(grid: Grid<'a>, wanted: Option<&str>) -> Result<Option<Self>> {
        let sample = grid.sample();
        let scores = scores(&sample);
        let likeliest = (0..scores.len()).rev().max_by_key(|&column| scores[column]);
        let Some(likeliest) = likeliest.filter(|&column| scores[column] > Score::default()) else {
            return grid.rows().try_for_each(|row| row.map(drop)).map(|()| None);
        };
        let mut table = Self::around(grid, &sample, likeliest);
        let columns = 0..scores.len();
        let is_headed = |column: usize, heading: &str| table.heading(column) == keyword(heading);
        let is_rival = |&column: &usize| scores[column].valid * 2 > scores[likeliest].valid;
        let rivals = columns.clone().filter(is_rival).collect_vec();
        let column = match wanted {
            Some(wanted) => (columns.clone().find(|&column| is_headed(column, wanted)))
                .or(columns.clone().find(|&column| wanted.parse() == Ok(column + 1))),
            None if rivals.len() < 2 => Some(likeliest),
            None => match rivals.iter().filter(|&&c| is_headed(c, "address")).exactly_one() {
                Ok(&column) => Some(column),
                Err(_) => bail!(
                    "more than one column holds addresses ({}): choose one with --column",
                    rivals.iter().map(|&column| table.column_name(column)).join(", ")
                ),
            },
        };
        let Some(column) = column else { return Ok(None) };
        table.column = column;
        Ok(Some(table))
    }

    /// Tells apart what lies above the first address: titles, a header, and rows of bad data.
    fn around(grid: Grid<'a>, sample: &[Row], column: usize) -> Self {
        let first =
            sample.iter().position(|row| looks_like_address(bare_address(row.cell(column))));
        let (above, data) = sample.split_at(first.unwrap_or(sample.len()));
        let header = (0..above.len())
            .filter_map(|at| Some((heading_rank(&above[at], column, data)?, Reverse(at))))
            .max()
            .map(|(_, Reverse(at))| at);
        let is_title = |row: &&Row| match row.filled().exactly_one() {
            Ok(only) => only.contains([' ', '=']) || row.cell(column).is_empty(),
            Err(_) => false,
        };
        let titles = header.unwrap_or_else(|| above.iter().take_while(is_title).count());
        let skipped = &above[..titles + usize::from(header.is_some())];
        Self {
            grid,
            start: skipped.last().map_or(0, |row| row.line + 1),
            titles: above[..titles].to_vec(),
            header: header.map(|at| above[at].clone()),
            column,
        }
    }

    /// The rows of data, good or bad, without comments and repeats of the header.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row>> {
        let is_data = |row: &Row| {
            let comment = row.cell(0).starts_with('#') && (self.column == 0 || row.width() == 1);
            let header = self.header.as_ref().is_some_and(|header| header.cells().eq(row.cells()));
            row.line >= self.start && !comment && !header
        };
        self.grid.rows().filter(move |row| row.as_ref().map_or(true, is_data))
    }

    /// The name of a workbook's sheet.
    pub fn sheet(&self) -> Option<&'a str> {
        match self.grid {
            Grid::Sheet(sheet) => Some(&sheet.name),
            _ => None,
        }
    }

    /// A column's heading as a [`keyword`]; empty if it has none.
    pub fn heading(&self, column: usize) -> String {
        keyword(self.header.as_ref().map_or("", |header| header.cell(column)))
    }

    /// A column's heading as written, or else its number.
    pub fn column_name(&self, column: usize) -> String {
        match self.header.as_ref().map_or("", |header| header.cell(column)) {
            "" => format!("column {}", column + 1),
            heading => heading.into(),
        }
    }
}

/// How surely a column is that of the addresses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    valid: usize,
    headed: bool,
    similar: usize,
}

fn scores(sample: &[Row]) -> Vec<Score> {
    let mut scores = vec![Score::default(); sample.iter().map(Row::width).max().unwrap_or(0)];
    for row in sample {
        for (score, cell) in scores.iter_mut().zip(row.cells().map(bare_address)) {
            if looks_like_address(cell) {
                score.similar += 1;
                score.valid += usize::from(cell.parse::<Address>().is_ok());
            } else {
                score.headed |= is_address_heading(&keyword(cell));
            }
        }
    }
    scores
}

/// `None` for a row that cannot be the header; otherwise, the higher the surer.
fn heading_rank(row: &Row, column: usize, data: &[Row]) -> Option<(bool, usize)> {
    let heading = row.cell(column);
    let known = is_address_heading(&keyword(heading));
    let filled = row.filled().count();
    let wordlike = heading.contains(char::is_alphabetic) && !heading.contains(char::is_numeric);
    let wide = data.first().is_some_and(|first| filled >= first.filled().count().min(2));
    let resembles_data = |(at, cell): (usize, &str)| {
        cell.starts_with(char::is_numeric)
            || (!cell.is_empty() && data.iter().any(|row| row.cell(at) == cell))
    };
    let plausible = || wordlike && wide && !row.cells().enumerate().any(resembles_data);
    (known || plausible()).then_some((known, filled))
}

/// Whether a [`keyword`] is one of the usual headings of a column of addresses.
pub fn is_address_heading(keyword: &str) -> bool {
    const KINDS: [&str; 6] = ["bitcoin", "btc", "xbt", "wallet", "crypto", "deposit"];
    let noun = KINDS.iter().find_map(|kind| keyword.strip_prefix(kind)).unwrap_or(keyword);
    ["address", "addresses", "addr", "adresse", "adres"].contains(&noun)
}

/// Of any chain, and perhaps mistyped. A txid is longer.
pub(super) fn looks_like_address(text: &str) -> bool {
    (25..=63).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && text.bytes().any(|byte| byte.is_ascii_digit())
}

/// A cell without what spreadsheets and wallets wrap around an address.
pub fn bare_address(cell: &str) -> &str {
    let cell = cell.trim_matches(['"', '\'', '=', ' ']);
    match cell.split_once(':') {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("bitcoin") => {
            rest.split_once('?').map_or(rest, |(address, _)| address)
        }
        _ => cell,
    }
}

/// Several addresses to a line, and next to nothing else.
fn is_run_of_addresses(text: &str) -> bool {
    let words = Grid::Words(text).sample();
    let is_address = |word: &&Row| looks_like_address(bare_address(word.cell(0)));
    let lines = words.iter().filter(is_address).map(|word| word.line).collect_vec();
    words.first().as_ref().is_some_and(is_address)
        && lines.len() * 4 >= words.len() * 3
        && lines.windows(2).any(|pair| pair[0] == pair[1])
}
