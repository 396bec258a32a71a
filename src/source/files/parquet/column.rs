//! One leaf column of a Parquet file, read as a list of cells for each row.

use std::ops::Range;

use anyhow::{Result, anyhow, bail, ensure};
use parquet::basic::{ConvertedType, Repetition};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor};

use crate::source::files::scalar::Scalar;

/// What writers call the levels that only wrap a list's items.
const WRAPPERS: [&str; 6] = ["list", "element", "item", "array", "bag", "array_element"];

/// A leaf's path without its wrappers, such as `outputs_value`.
pub fn name(leaf: &ColumnDescriptor) -> String {
    let parts = leaf.path().parts().iter().map(String::as_str);
    let parts: Vec<_> = parts.filter(|part| !WRAPPERS.contains(part)).collect();
    parts.join("_").to_ascii_lowercase()
}

pub struct Column {
    reader: ColumnReader,
    decimal_scale: Option<u32>,
    /// The definition levels from which the row's list has an item, and that item a value.
    item_level: i16,
    value_level: i16,
}

#[derive(Default)]
pub struct Cells {
    cells: Vec<Option<Cell>>,
    /// Where each row begins.
    starts: Vec<usize>,
}

enum Cell {
    Number(f64),
    Text(ByteArray),
}

impl Column {
    pub fn open(group: &dyn RowGroupReader, leaf: usize) -> Result<Self> {
        let schema = group.metadata().schema_descr();
        let column = schema.column(leaf);
        let decimal = column.converted_type() == ConvertedType::DECIMAL;
        Ok(Self {
            reader: group.get_column_reader(leaf)?,
            decimal_scale: decimal.then(|| column.type_scale().unsigned_abs()),
            item_level: item_level(schema, &column),
            value_level: column.max_def_level(),
        })
    }

    pub fn read(&mut self, rows: usize) -> Result<Cells> {
        let scale = self.decimal_scale;
        let whole = |number: i128| scaled(number, scale.unwrap_or(0));
        let bytes = |bytes: ByteArray| match scale {
            Some(_) => whole(big_endian(bytes.data())?),
            None => Ok(Cell::Text(bytes)),
        };
        let number = |number| Ok(Cell::Number(number));
        let levels = (rows, self.item_level, self.value_level);
        match &mut self.reader {
            ColumnReader::BoolColumnReader(r) => cells(r, levels, |flag| whole(flag.into())),
            ColumnReader::Int32ColumnReader(r) => cells(r, levels, |int| whole(int.into())),
            ColumnReader::Int64ColumnReader(r) => cells(r, levels, |int| whole(int.into())),
            ColumnReader::Int96ColumnReader(r) => {
                cells(r, levels, |t| whole(t.to_seconds().into()))
            }
            ColumnReader::DoubleColumnReader(r) => cells(r, levels, number),
            ColumnReader::ByteArrayColumnReader(r) => cells(r, levels, bytes),
            ColumnReader::FixedLenByteArrayColumnReader(r) => cells(r, levels, |b| bytes(b.into())),
            ColumnReader::FloatColumnReader(_) => bail!("32-bit floats cannot hold satoshis"),
        }
    }
}

/// The definition level of the outermost list around a leaf, or 0 if there is none.
fn item_level(schema: &SchemaDescriptor, leaf: &ColumnDescriptor) -> i16 {
    let (mut node, mut level) = (schema.root_schema(), 0);
    for part in leaf.path().parts() {
        let fields = if node.is_group() { node.get_fields() } else { &[] };
        let Some(field) = fields.iter().find(|field| field.name() == part) else { break };
        match field.get_basic_info().repetition() {
            Repetition::REPEATED => return level + 1,
            Repetition::OPTIONAL => level += 1,
            Repetition::REQUIRED => {}
        }
        node = field;
    }
    0
}

fn cells<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    (rows, item_level, value_level): (usize, i16, i16),
    cell: impl Fn(T::T) -> Result<Cell>,
) -> Result<Cells> {
    let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let (read, _, levels) =
        reader.read_records(rows, Some(&mut defined), Some(&mut repeated), &mut values)?;
    ensure!(read == rows, "a column ends before the others");
    // Levels that can only be 0 are not stored.
    defined.resize(levels, 0);
    repeated.resize(levels, 0);
    let mut values = values.into_iter();
    let mut column = Cells::default();
    for (defined, repeated) in defined.into_iter().zip(repeated) {
        let value = if defined == value_level { values.next() } else { None };
        if repeated == 0 {
            column.starts.push(column.cells.len());
        }
        match column.cells.last_mut() {
            // A list within the item: several addresses, of which none is the owner.
            Some(last) if repeated > 1 => *last = None,
            _ if defined >= item_level => column.cells.push(value.map(&cell).transpose()?),
            _ => {}
        }
    }
    Ok(column)
}

fn scaled(number: i128, scale: u32) -> Result<Cell> {
    let unit = 10i128.checked_pow(scale).ok_or_else(|| anyhow!("a decimal has {scale} places"))?;
    Ok(Cell::Number(match scale {
        0 => number as f64,
        _ => (number / unit) as f64 + (number % unit) as f64 / unit as f64,
    }))
}

fn big_endian(bytes: &[u8]) -> Result<i128> {
    ensure!(bytes.len() <= 16, "a decimal has more than 38 digits");
    let sign = -i128::from(bytes.first().is_some_and(|first| *first >= 0x80));
    Ok(bytes.iter().fold(sign, |number, &byte| number << 8 | i128::from(byte)))
}

impl Cells {
    /// The places of a row's cells. A column that the file lacks has none.
    pub fn row(&self, row: usize) -> Range<usize> {
        let start = |row| self.starts.get(row).copied().unwrap_or(self.cells.len());
        start(row)..start(row + 1)
    }

    pub fn text(&self, at: usize) -> Result<Option<&str>> {
        match self.cells.get(at) {
            Some(Some(Cell::Text(bytes))) => Ok(Some(str::from_utf8(bytes.data())?)),
            Some(Some(Cell::Number(number))) => bail!("expected text, not {number}"),
            _ => Ok(None),
        }
    }

    pub fn get<T: Scalar>(&self, at: usize) -> Result<Option<T>> {
        let wrong = |found: &dyn ToString| {
            anyhow!("expected {}, not {:.100}", T::EXPECTED, found.to_string())
        };
        match self.cells.get(at) {
            Some(Some(Cell::Number(number))) => {
                T::from_number(*number).ok_or_else(|| wrong(number)).map(Some)
            }
            _ => self
                .text(at)?
                .map(|text| T::from_text(text).ok_or_else(|| wrong(&text)))
                .transpose(),
        }
    }
}
