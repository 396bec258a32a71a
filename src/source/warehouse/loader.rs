//! Streams records into the warehouse.

use std::collections::BTreeSet;
use std::mem;

use anyhow::{Result, ensure};
use itertools::Itertools;
use strum::{EnumCount, IntoEnumIterator};

use super::Warehouse;
use super::keys::{self, UNPLACED};
use super::schema::Index;
use super::wire::{Blob, Wire, encode};
use crate::chain::{Gap, GapKind, Parent, Records, Transaction};
use crate::progress::Progress;

const BATCH_BYTES: usize = 15 << 20;

pub struct Loader<'a> {
    warehouse: &'a mut Warehouse,
    /// Loading the same source again replaces what the journal says of it.
    source: &'a str,
    progress: &'a Progress,
    begun: bool,
    batch: Batch,
    gaps: Vec<Gap>,
}

/// Encoded rows, by table.
#[derive(Default)]
struct Batch {
    blocks: Vec<u8>,
    histories: Vec<u8>,
    indexes: [Vec<u8>; Index::COUNT],
    transactions: Vec<u8>,
    days: BTreeSet<(u64, u32)>,
}

impl<'a> Loader<'a> {
    pub fn new(warehouse: &'a mut Warehouse, source: &'a str, progress: &'a Progress) -> Self {
        Self {
            warehouse,
            source,
            progress,
            begun: false,
            batch: Batch::default(),
            gaps: Vec::new(),
        }
    }

    pub fn add(&mut self, Records { transactions, coverage }: Records) -> Result<()> {
        let journal = &mut self.warehouse.journal;
        if journal.is_empty() {
            journal.simulated = coverage.simulated;
        }
        ensure!(
            journal.simulated == coverage.simulated,
            "the demo is simulated, so it can't share a database with real sources"
        );
        for (height, size) in coverage.blocks {
            (height, size.unwrap_or(0)).put(&mut self.batch.blocks);
        }
        for (name, history) in coverage.histories {
            let row = (
                keys::address(&name),
                String::from(name),
                history.total,
                history.as_of.unwrap_or(0),
            );
            row.put(&mut self.batch.histories);
        }
        self.gaps.extend(coverage.gaps);
        for tx in &transactions {
            self.batch.add(tx)?;
            if self.batch.transactions.len() >= BATCH_BYTES {
                self.flush()?;
            }
        }
        Ok(())
    }

    /// Gives what failed in the source.
    pub fn finish(mut self) -> Result<Vec<Gap>> {
        self.flush()?;
        let Warehouse { client, journal } = self.warehouse;
        journal.audit_again(client, self.progress)?;
        // To later readers, what failed today is simply not there.
        let lasting = self.gaps.iter().map(|gap| Gap { kind: GapKind::Missing, ..gap.clone() });
        journal.note(
            client,
            self.source,
            Some(lasting.sorted().dedup().collect()),
            self.progress,
        )?;
        Ok(self.gaps.into_iter().filter(|gap| gap.kind == GapKind::Failure).collect())
    }

    /// What is claimed goes in before what is held, so that a kill leaves a gap that shows.
    fn flush(&mut self) -> Result<()> {
        let Warehouse { client, journal } = &mut *self.warehouse;
        if !mem::replace(&mut self.begun, true) {
            journal.note(client, self.source, None, self.progress)?;
        }
        let batch = mem::take(&mut self.batch);
        client.insert("blocks", batch.blocks, self.progress)?;
        client.insert("histories", batch.histories, self.progress)?;
        for (index, rows) in Index::iter().zip(batch.indexes) {
            client.insert(index.into(), rows, self.progress)?;
        }
        client.insert("transactions", batch.transactions, self.progress)
    }
}

impl Batch {
    fn add(&mut self, tx: &Transaction) -> Result<()> {
        ensure!(
            tx.height < Some(UNPLACED),
            "transaction {} has a height that no block has",
            tx.txid
        );
        let (place, name) = (keys::place(tx), keys::name(Parent::Txid(tx.txid)));
        let coins = (tx.inputs.len() + tx.outputs.len()) as u32;
        let mut link =
            |index: Index, key, place| (key, place, coins).put(&mut self.indexes[index as usize]);
        for key in tx.payers().chain(tx.payees()).map(|owner| keys::address(owner)).sorted().dedup()
        {
            link(Index::Address, key, place);
        }
        for key in tx.explorer_id.map(Parent::ExplorerId).map(keys::name).into_iter().chain([name])
        {
            link(Index::Name, key, place);
        }
        for coin in tx.inputs.iter().filter_map(|input| input.spends) {
            link(Index::Spend, keys::spend(coin), place);
        }
        let height = keys::height(place);
        if let Some(day) = tx.time.map(keys::day).filter(|&day| self.days.insert((day, height))) {
            link(Index::Day, day, keys::first_place(height));
        }
        let time = tx.time.and_then(|time| u32::try_from(time).ok()).unwrap_or(0);
        let incomplete = tx.lacks_prevouts() || tx.omits_coins();
        (place, name, time, tx.coinbase, incomplete).put(&mut self.transactions);
        (tx.input_sats(), tx.output_sats(), Blob(encode([tx]))).put(&mut self.transactions);
        Ok(())
    }
}
