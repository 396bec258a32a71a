//! CSV, TSV, xlsx and plain lists, WalletExplorer's among them.

use std::cell::LazyCell;

use anyhow::Result;
use itertools::Itertools;

use super::collector::{Collector, Entry};
use super::dates::{DateOrder, Readings};
use super::fields;
use crate::label::{ANY_SERVICE, Rules};
use crate::source::table::{Document, Row, Table, bare_address};

const SAMPLE_ROWS: usize = 200;

pub(super) fn read(document: &Document, collector: &mut Collector) -> Result<()> {
    collector.describe("table", None);
    if let Document::Text(text) = document {
        collector.expect(text.len());
    }
    for table in document.tables(collector.options.column.as_deref())? {
        collector.enter(table.sheet())?;
        read_table(&table, collector)?;
    }
    Ok(())
}

fn read_table(table: &Table, collector: &mut Collector) -> Result<()> {
    let columns = Columns::find(table, collector.rules);
    let wallet = table.titles.iter().find_map(exported_wallet);
    if wallet.is_some() {
        collector.describe("WalletExplorer", Some("WalletExplorer"));
    }
    // WalletExplorer names services only; other wallets go by a number in brackets.
    let of_services = wallet.is_some_and(|name| !name.starts_with('['))
        || columns.name.is_some_and(|column| table.heading(column) == "service");
    let order = LazyCell::new(|| date_order(table, [columns.date, columns.designated]));

    for row in table.rows() {
        let row = row?;
        let cell = |column: Option<usize>| column.map_or("", |column| row.cell(column));
        let address = bare_address(row.cell(table.column));
        if fields::is_other_chain(cell(columns.currency), address) {
            collector.skip();
            continue;
        }
        let date = collector.date(row.line, cell(columns.date), || *order);
        let designated = collector.date(row.line, cell(columns.designated), || *order);
        let mut categories = columns.categories.iter().map(|&column| row.cell(column));
        let category = match columns.categories.len() {
            0 | 1 => categories.next(),
            _ => collector.rules.gravest(categories),
        };
        let fallback = if of_services { ANY_SERVICE } else { "" };
        collector.add(Entry {
            line: row.line,
            address,
            name: wallet.unwrap_or(cell(columns.name)),
            category: category.filter(|category| !category.is_empty()).unwrap_or(fallback),
            abuse: false,
            reference: cell(columns.reference),
            date,
            designated,
        })?;
    }
    Ok(())
}

/// The name in the title of a WalletExplorer export: `#Wallet Name (number), …`.
fn exported_wallet(title: &Row) -> Option<&str> {
    let (name, _) = title.cell(0).strip_prefix("#Wallet ")?.split_once(" (")?;
    Some(name)
}

/// The order on which all of a table's telling dates agree.
fn date_order(table: &Table, columns: [Option<usize>; 2]) -> Option<DateOrder> {
    let of_row = |row: Row| columns.map(|column| Readings::of(row.cell(column?)).order());
    let orders = table.rows().flatten().flat_map(of_row).flatten();
    orders.dedup().exactly_one().ok()
}

struct Columns {
    name: Option<usize>,
    categories: Vec<usize>,
    reference: Option<usize>,
    date: Option<usize>,
    designated: Option<usize>,
    currency: Option<usize>,
}

impl Columns {
    /// By their headings, and failing that by what they hold.
    fn find(table: &Table, rules: &Rules) -> Self {
        let sample = table.rows().flatten().take(SAMPLE_ROWS).collect_vec();
        let width = sample.iter().chain(&table.header).map(Row::width).max().unwrap_or(0);
        let others = || (0..width).filter(|&column| column != table.column);
        let headed = |names: &[&str]| {
            let columns =
                names.iter().flat_map(|&name| others().filter(move |&c| table.heading(c) == name));
            columns.collect_vec()
        };
        let mostly = |column: usize, test: &dyn Fn(&str) -> bool| {
            let cells = || sample.iter().map(|row| row.cell(column)).filter(|c| !c.is_empty());
            cells().filter(|cell| test(cell)).count() * 2 > cells().count()
        };
        let find = |names: &[&str], test: &dyn Fn(&str) -> bool| {
            headed(names).first().copied().or_else(|| others().find(|&c| mostly(c, test)))
        };

        let is_date = |cell: &str| {
            let date = Readings::of(cell).date(Some(DateOrder::DayFirst));
            date.is_some() && cell.parse::<u64>().is_err()
        };
        let designated = headed(fields::DESIGNATED).first().copied();
        let date = find(fields::DATE, &is_date).filter(|&column| Some(column) != designated);
        let reference = find(fields::REFERENCE, &|cell| cell.starts_with("http"));
        let currency = find(fields::CURRENCY, &fields::is_bitcoin);
        let mut categories = headed(fields::CATEGORY);
        if categories.is_empty() {
            categories.extend(find(&[], &|cell| rules.meaning(cell).is_some()));
        }
        let is_free = |column: &usize| {
            !categories.contains(column)
                && ![date, designated, reference, currency].contains(&Some(*column))
        };
        let is_text = |&column: &usize| mostly(column, &|cell| cell.contains(char::is_alphabetic));
        let name = headed(fields::NAME).first().copied();
        let name = name.or_else(|| others().filter(is_free).find(is_text));
        Self { name, categories, reference, date, designated, currency }
    }
}
