//! A table whose columns are found by their headings.

use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::source::table::{Document, Row};
use crate::text::keyword;

pub(super) struct Headed {
    pub header: Row,
    pub rows: Vec<Row>,
}

impl Headed {
    /// From the first row that has each column, under any of its names.
    pub fn find(document: &Document, columns: &[&[&str]]) -> Result<Option<Self>> {
        let is_header = |row: &Row| columns.iter().all(|names| position(row, names).is_some());
        for grid in document.grids(|rows| rows.iter().any(is_header))? {
            let rows: Vec<Row> = grid.rows().try_collect()?;
            let mut rows = rows.into_iter();
            if let Some(header) = rows.find(is_header) {
                // Files that were joined repeat it.
                let rows = rows.filter(|row| !row.cells().eq(header.cells())).collect();
                return Ok(Some(Self { header, rows }));
            }
        }
        Ok(None)
    }

    pub fn column(&self, names: &[&str]) -> Option<usize> {
        position(&self.header, names)
    }

    /// What `read` makes of each row, and the rows that it refuses, by line.
    pub fn read<T>(&self, read: impl Fn(&Row) -> Result<T>) -> (Vec<T>, Vec<String>) {
        let read = |row: &Row| {
            let is_aligned = row.cells().skip(self.header.width()).all(str::is_empty);
            ensure!(is_aligned, "it has more cells than the header, as if a comma were not quoted");
            read(row)
        };
        let named = |row: &Row| read(row).map_err(|error| format!("line {}: {error:#}", row.line));
        self.rows.iter().map(named).partition_result()
    }
}

/// Empty where there is no such column.
pub(super) fn cell(row: &Row, column: Option<usize>) -> &str {
    column.map_or("", |column| row.cell(column))
}

fn position(header: &Row, names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| header.cells().position(|heading| keyword(heading) == *name))
}
