//! Parquet files of AWS's public blockchain data, in BTC, and of BigQuery's, in satoshis.

mod column;

use std::fs::File;
use std::ops::Index;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use parquet::basic::Type;
use parquet::file::reader::{FileReader, SerializedFileReader};
use strum::{EnumCount, EnumIter, IntoEnumIterator, IntoStaticStr};

use super::Foreign;
use super::coin::{self, Lock};
use super::open::{Emit, Piece};
use super::scalar::{Height, ParentId, Time};
use crate::chain::{Records, Sats, Transaction, Txid};
use crate::progress::Progress;
use crate::source::contain::contain;
use column::{Cells, Column};

const ROWS_PER_PIECE: usize = 2048;

/// The columns that we read. `InputsValue` is `inputs.value`.
#[derive(Clone, Copy, EnumCount, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Field {
    Hash,
    BlockNumber,
    BlockTimestamp,
    Index,
    IsCoinbase,
    InputCount,
    OutputCount,
    InputsSpentTransactionHash,
    InputsSpentOutputIndex,
    InputsAddress,
    InputsAddresses,
    InputsType,
    InputsValue,
    OutputsIndex,
    OutputsScriptHex,
    OutputsAddress,
    OutputsAddresses,
    OutputsType,
    OutputsValue,
    // The table of blocks.
    Number,
    TransactionCount,
}

#[derive(Clone, Copy, PartialEq)]
enum Table {
    Aws,
    BigQuery,
    Blocks,
}

pub struct Rows {
    table: Table,
    count: usize,
    columns: Vec<Cells>,
}

pub fn pieces(path: &Path, progress: &Progress, emit: Emit) -> Result<()> {
    contain(|| read_groups(path, progress, emit)).context("the Parquet file is damaged")?
}

fn read_groups(path: &Path, progress: &Progress, emit: Emit) -> Result<()> {
    let file = SerializedFileReader::new(File::open(path)?)?;
    let schema = file.metadata().file_metadata().schema_descr();
    let names: Vec<_> = schema.columns().iter().map(|leaf| column::name(leaf)).collect();
    let leaf = |field: Field| names.iter().position(|name| name == <&str>::from(field));
    let has = |fields: &[Field]| fields.iter().all(|&field| leaf(field).is_some());
    let table = match leaf(Field::OutputsValue).filter(|_| has(&[Field::Hash, Field::IsCoinbase])) {
        Some(_) if has(&[Field::OutputsAddresses]) => Table::BigQuery,
        Some(value) if schema.column(value).physical_type() == Type::DOUBLE => Table::Aws,
        Some(_) => bail!("it has AWS's columns but not its BTC doubles, so its unit is unknown"),
        None if has(&[Field::Number, Field::TransactionCount]) => Table::Blocks,
        None => bail!(Foreign::Unknown),
    };
    for group in 0..file.num_row_groups() {
        let group = file.get_row_group(group)?;
        let open = |field| leaf(field).map(|leaf| Column::open(&*group, leaf)).transpose();
        let mut columns = Field::iter().map(open).collect::<Result<Vec<_>>>()?;
        let rows = usize::try_from(group.metadata().num_rows())?;
        let bytes_per_row = group.metadata().compressed_size() as f64 / rows as f64;
        for first in (0..rows).step_by(ROWS_PER_PIECE) {
            let count = ROWS_PER_PIECE.min(rows - first);
            let read = |column: &mut Option<Column>| {
                column.as_mut().map_or(Ok(Cells::default()), |c| c.read(count))
            };
            let columns = columns.iter_mut().map(read).collect::<Result<_>>()?;
            emit(Piece::Parquet(Rows { table, count, columns }))?;
            progress.advance((bytes_per_row * count as f64) as u64);
        }
    }
    Ok(())
}

impl Index<Field> for Rows {
    type Output = Cells;

    fn index(&self, field: Field) -> &Cells {
        &self.columns[field as usize]
    }
}

impl Rows {
    pub fn parse(&self) -> Result<Records> {
        let mut records = Records::default();
        for row in 0..self.count {
            if self.table == Table::Blocks {
                let height = self[Field::Number].get(row)?.context("a block has no number")?;
                records.coverage.add_block(height, self[Field::TransactionCount].get(row)?);
                continue;
            }
            let txid = self[Field::Hash].text(row)?.context("a row has no hash")?.parse()?;
            let tx = self.transaction(txid, row).with_context(|| format!("transaction {txid}"))?;
            coin::cover_row(&mut records.coverage, &tx, self[Field::Index].get(row)?);
            records.transactions.push(tx);
        }
        Ok(records)
    }

    fn transaction(&self, txid: Txid, row: usize) -> Result<Transaction> {
        let spent = self[Field::InputsSpentTransactionHash].row(row);
        let valued = self[Field::InputsValue].row(row);
        ensure!(spent.is_empty() || valued.is_empty() || spent == valued, "its inputs are ragged");
        let inputs = coin::each(if valued.is_empty() { spent } else { valued }, |_, at| {
            let parent =
                self[Field::InputsSpentTransactionHash].get(at)?.and_then(|ParentId(id)| id);
            let spends = coin::outpoint(parent, self[Field::InputsSpentOutputIndex].get(at)?);
            let lock = Lock {
                address: self[Field::InputsAddress]
                    .text(at)?
                    .or(self[Field::InputsAddresses].text(at)?),
                script_hex: None,
                kind: self[Field::InputsType].text(at)?,
            };
            lock.input(spends, self.amount(Field::InputsValue, at)?)
        })?;
        let outputs = coin::each(self[Field::OutputsValue].row(row), |position, at| {
            let lock = Lock {
                address: self[Field::OutputsAddress]
                    .text(at)?
                    .or(self[Field::OutputsAddresses].text(at)?),
                script_hex: self[Field::OutputsScriptHex].text(at)?,
                kind: self[Field::OutputsType].text(at)?,
            };
            let value = self.amount(Field::OutputsValue, at)?.context("an output has no value")?;
            lock.output(self[Field::OutputsIndex].get(at)?.unwrap_or(position), value, None)
        })?;
        let inputs = (self[Field::IsCoinbase].get(row)? != Some(true)).then_some(inputs);
        let stated = [self[Field::InputCount].get(row)?, self[Field::OutputCount].get(row)?];
        Ok(Transaction {
            height: self[Field::BlockNumber].get(row)?.and_then(|Height(height)| height),
            time: self[Field::BlockTimestamp].get(row)?.and_then(|Time(time)| time),
            ..coin::transaction(txid, inputs, outputs, stated)?
        })
    }

    fn amount(&self, field: Field, at: usize) -> Result<Option<Sats>> {
        let in_sats = if self.table == Table::Aws { coin::bitcoins } else { coin::satoshis };
        self[field].get(at)?.map(in_sats).transpose()
    }
}
