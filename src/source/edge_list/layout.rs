//! How the lines of an edge list are laid out, as its first lines show.

use anyhow::{Result, bail};
use itertools::{Either, Itertools};

use crate::source::table::Lines;
use crate::text::{abbreviated, counted, keyword};

/// How many lines may be titles and headings.
const PREAMBLE: usize = 4;
const HEADINGS: [[&str; 2]; 9] = [
    ["source", "target"],
    ["source", "destination"],
    ["src", "dst"],
    ["srcid", "dstid"],
    ["from", "to"],
    ["payer", "payee"],
    ["sender", "receiver"],
    ["node1", "node2"],
    ["u", "v"],
];

pub struct Layout {
    /// None for any run of spaces and tabs.
    separator: Option<char>,
    /// Which two cells of a line are its nodes.
    columns: [usize; 2],
    width: usize,
    /// The nodes are whole numbers, so a word among them is a mistake.
    pub numbered: bool,
    /// The last of the leading lines that were taken for titles, with no known heading to prove it.
    guessed_titles: Option<u64>,
}

impl Layout {
    /// Also gives the offset of the first edge.
    pub fn of(text: &str) -> Result<(Self, usize)> {
        let lines =
            text.split('\n').filter(|line| !is_blank(line)).take(PREAMBLE + 1).collect_vec();
        let heading =
            lines.iter().enumerate().find_map(|(at, line)| Some((at, named_columns(line)?)));
        let has_numbers = |line: &&str| cells(line, separator_of(line)).take(2).any(is_number);
        let (first, columns) = match heading {
            Some((at, columns)) => (at + 1, columns),
            None => (lines.iter().position(|line| is_numbered(line, [0, 1])).unwrap_or(0), [0, 1]),
        };
        // A line of two cells with a number in it is more likely a bad edge than a title.
        let is_edge = |line| has_numbers(line) && cells(line, separator_of(line)).count() <= 2;
        let first = if heading.is_none() && lines[..first].iter().any(is_edge) { 0 } else { first };
        let Some(&line) = lines.get(first) else {
            bail!("the graph is empty: no line holds an edge")
        };

        let numbered = lines[first..].iter().any(|line| is_numbered(line, columns));
        // Among names a space may be part of one, but among numbers tabs and spaces get mixed.
        let spaced = |&separator: &char| separator == '\t' && numbered && heading.is_none();
        let headed = heading.and_then(|(at, _)| separator_of(lines[at]));
        let separator = headed.filter(|&separator| line.contains(separator)).or(separator_of(line));
        let separator = separator.filter(|separator| !spaced(separator));
        let guessed =
            (heading.is_none() && first > 0).then(|| Lines::new(text).of(lines[first - 1]));
        let width = cells(line, separator).count();
        let layout = Self { separator, columns, width, numbered, guessed_titles: guessed };
        Ok((layout, line.as_ptr() as usize - text.as_ptr() as usize))
    }

    pub fn notes(&self) -> Vec<String> {
        let titles = self
            .guessed_titles
            .map(|line| format!("the text up to line {line} is read as a heading"));
        let [a, b] = self.columns.map(|column| column + 1);
        let rest = format!("only columns {a} and {b} are read: edges have no weights");
        titles.into_iter().chain((self.width > 2).then_some(rest)).collect()
    }

    /// None for a blank line or a comment.
    pub fn edge<'a, T>(
        &self,
        line: &'a str,
        node: impl Fn(&'a str) -> Option<T>,
    ) -> Result<Option<(T, T)>, String> {
        if is_blank(line) {
            return Ok(None);
        }
        let (mut ends, mut width) = ([""; 2], 0);
        for cell in cells(line, self.separator) {
            if let Some(end) = self.columns.iter().position(|&column| column == width) {
                ends[end] = cell;
            }
            width += 1;
        }
        if ends.iter().any(|end| end.is_empty() || is_spreadsheet_error(end)) {
            return Err(format!("an edge needs two nodes, not `{}`", abbreviated(line.trim())));
        }
        if width != self.width {
            let found = counted(width, "column");
            return Err(format!("it has {found}, but the first edge has {}", self.width));
        }
        let node = |cell| {
            node(cell).ok_or_else(|| format!("`{}` is not a node's number", abbreviated(cell)))
        };
        Ok(Some((node(ends[0])?, node(ends[1])?)))
    }
}

fn is_blank(line: &str) -> bool {
    let first = line.bytes().find(|byte| !b" \t,;|\"\x1a".contains(byte));
    match first {
        Some(b'#') => !is_spreadsheet_error(line),
        _ => matches!(first, None | Some(b'%' | b'`')),
    }
}

/// Such a cell looks like a comment, or like a name, but stands where a node was lost.
fn is_spreadsheet_error(text: &str) -> bool {
    let errors = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"];
    text.starts_with('#') && errors.iter().any(|error| text.starts_with(error))
}

/// Also as pandas and NumPy write one, `7.0` or `7.000000e+00`, unless digits were rounded away
/// or the point may mark thousands.
pub fn whole_number(cell: &str) -> Option<u64> {
    cell.parse().ok().or_else(|| {
        let number =
            cell.parse().ok().filter(|x: &f64| x.fract() == 0.0 && (0.0..1e15).contains(x))?;
        let digits = cell.split(['e', 'E']).next()?.bytes().filter(u8::is_ascii_digit).count();
        let exact = number < 10f64.powi(digits as i32) && !cell.ends_with(".000");
        exact.then_some(number as u64)
    })
}

fn separator_of(line: &str) -> Option<char> {
    let before_attributes = line.split(['{', '#']).next().unwrap_or_default().trim_end();
    ['\t', ';', '|', ','].into_iter().find(|&separator| before_attributes.contains(separator))
}

fn cells(line: &str, separator: Option<char>) -> impl Iterator<Item = &str> {
    match separator {
        // NetworkX ends each line with the edge's attributes, in braces.
        None => {
            Either::Left(line.split_ascii_whitespace().take_while(|c| !c.starts_with(['#', '{'])))
        }
        Some(separator) => {
            // A separator within quotes is part of its cell.
            let mut quoted = false;
            Either::Right(line.split(move |c| {
                quoted ^= c == '"';
                c == separator && !quoted
            }))
        }
    }
    .map(|cell| cell.trim_ascii().trim_matches('"'))
}

fn is_number(cell: &str) -> bool {
    cell.starts_with(|c: char| c.is_ascii_digit()) && cell.parse::<f64>().is_ok()
}

fn is_numbered(line: &str, columns: [usize; 2]) -> bool {
    columns.iter().all(|&column| cells(line, separator_of(line)).nth(column).is_some_and(is_number))
}

fn named_columns(line: &str) -> Option<[usize; 2]> {
    let words = cells(line, separator_of(line)).take(100).map(keyword).collect_vec();
    let column = |heading: &str| words.iter().position(|word| word == heading);
    HEADINGS.iter().find_map(|[a, b]| Some([column(a)?, column(b)?]))
}
