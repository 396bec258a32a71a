use anyhow::{Result, ensure};
use bitcoin::hashes::{Hash, sha256};
use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::chain::Address;
use crate::source::table::{Document, Row, Table, bare_address, is_address_heading};
use crate::text::grouped;

const MAX_ROWS: usize = 100_000;
const MAX_COLUMNS: usize = 256;

/// The analyst's list, as it was given.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Alerts {
    pub name: String,
    pub sha256: String,
    /// Of the columns beside the address, each distinct.
    pub headings: Vec<String>,
    pub rows: Vec<Alert>,
    /// How the list was read, where that was not certain.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    /// Follows the row's content, so a decision outlives the sorting or growth of its file.
    pub key: String,
    pub sheet: Option<String>,
    pub line: u64,
    /// In its usual spelling if it is valid, and otherwise as given.
    pub address: String,
    /// Why it is not valid.
    pub problem: Option<String>,
    /// Under the list's headings; empty ones at the end are left out.
    pub cells: Vec<String>,
}

impl Alerts {
    /// `column` is the heading or number of the column of addresses, if the user names it.
    pub fn read(name: &str, bytes: Vec<u8>, column: Option<&str>) -> Result<Self> {
        let mut alerts = Self {
            name: name.into(),
            sha256: sha256::Hash::hash(&bytes).to_string(),
            headings: Vec::new(),
            rows: Vec::new(),
            notes: Vec::new(),
        };
        for table in Document::decode(bytes)?.tables(column)? {
            alerts.take(&table)?;
        }
        ensure!(!alerts.rows.is_empty(), "it has a header and no rows");
        let mut seen = HashMap::<String, u32>::default();
        for alert in &mut alerts.rows {
            let repeats = seen.entry(alert.key.clone()).or_default();
            *repeats += 1;
            alert.key += &format!("-{repeats}");
        }
        Ok(alerts)
    }

    fn take(&mut self, table: &Table) -> Result<()> {
        if !is_address_heading(&table.heading(table.column)) {
            let lone = table.header.iter().filter(|header| header.width() == 1);
            let unsure = table.titles.iter().filter(|_| table.header.is_none()).chain(lone);
            let note = |row: &Row| {
                format!("line {} was read as a heading: {:.60}", row.line, row.filled().join(" "))
            };
            self.notes.extend(unsure.map(note));
        }
        // Each of this table's columns, as a place among the headings of all sheets.
        let mut places = HashMap::default();
        let headed =
            table.header.iter().flat_map(|header| header.cells().positions(|c| !c.is_empty()));
        for column in headed.filter(|&column| column != table.column) {
            self.place(table, column, &mut places)?;
        }
        for row in table.rows() {
            let row = row?;
            ensure!(
                self.rows.len() < MAX_ROWS,
                "it has more than {} rows: split it",
                grouped(MAX_ROWS)
            );
            let mut cells = Vec::new();
            for (column, cell) in row.cells().enumerate() {
                if column != table.column && !cell.is_empty() {
                    let place = self.place(table, column, &mut places)?;
                    cells.resize(cells.len().max(place + 1), String::new());
                    cells[place] = cell.into();
                }
            }
            let given = row.cell(table.column);
            let (address, problem) = match bare_address(given).parse::<Address>() {
                Ok(address) => (address.to_string(), None),
                Err(_) if given.is_empty() => {
                    (String::new(), Some("the address is missing".into()))
                }
                Err(error) => (given.into(), Some(error.to_string())),
            };
            let content =
                cells.iter().filter(|cell| !cell.is_empty()).sorted().chain([&address]).join("\0");
            let key = format!("{:.16}", sha256::Hash::hash(content.as_bytes()).to_string());
            let sheet = table.sheet().map(Into::into);
            self.rows.push(Alert { key, sheet, line: row.line, address, problem, cells });
        }
        Ok(())
    }

    fn place(
        &mut self,
        table: &Table,
        column: usize,
        places: &mut HashMap<usize, usize>,
    ) -> Result<usize> {
        if let Some(&place) = places.get(&column) {
            return Ok(place);
        }
        let mut heading = table.column_name(column);
        while places.values().any(|&place| self.headings[place] == heading) {
            heading += &format!(" ({})", column + 1);
        }
        let place = self.headings.iter().position(|known| *known == heading).unwrap_or_else(|| {
            self.headings.push(heading);
            self.headings.len() - 1
        });
        ensure!(place < MAX_COLUMNS, "it has more than {MAX_COLUMNS} columns");
        places.insert(column, place);
        Ok(place)
    }

    /// The valid ones, each once, in the order of the file.
    pub fn addresses(&self) -> Vec<&str> {
        self.rows.iter().filter_map(Alert::valid).unique().collect()
    }

    /// A row's other cells with their headings, empty ones too.
    pub fn columns<'a>(&'a self, alert: &'a Alert) -> impl Iterator<Item = (&'a str, &'a str)> {
        let cells = alert.cells.iter().map(String::as_str).chain(std::iter::repeat(""));
        self.headings.iter().map(String::as_str).zip(cells)
    }
}

impl Alert {
    pub fn valid(&self) -> Option<&str> {
        self.problem.is_none().then_some(&self.address)
    }

    /// What a note on this row is filed under. Rows of one address share theirs.
    pub fn subject(&self) -> String {
        self.valid().map_or_else(|| format!("alert {}", self.key), Into::into)
    }
}
