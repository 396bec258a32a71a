//! Transactions in ClickHouse, for more of the chain than one machine's memory holds.

mod audit;
mod body;
mod client;
mod journal;
mod keys;
mod loader;
mod query;
mod reader;
mod room;
mod schema;
mod wire;

use std::ops::RangeInclusive;

use anyhow::Result;

use crate::chain::{Gap, Records, Totals, partial_histories};
use crate::config::{Location, Warehousing};
use crate::http::Http;
use crate::progress::Progress;
use client::Client;
use journal::Journal;
pub use loader::Loader;
pub use reader::Reader;
pub use schema::Cluster;

/// What `docs/warehouse-import.sql` calls itself in the journal.
const SQL_IMPORT: &str = "SQL import";

pub struct Warehouse {
    client: Client,
    journal: Journal,
}

/// A server and account that will not pass a part of a result for the whole.
pub struct Connection(Client);

impl Connection {
    pub fn new(
        http: &Http,
        location: &Location,
        settings: &Warehousing,
        progress: &Progress,
    ) -> Result<Self> {
        let mut client = Client::new(http, location, settings)?;
        progress.stage(format!("Connecting to {}", client.host()), 0);
        client.forbid_partial_results(progress)?;
        Ok(Self(client))
    }

    pub fn open(self, progress: &Progress) -> Result<Warehouse> {
        Ok(Warehouse { journal: Journal::read(&self.0, progress)?, client: self.0 })
    }

    /// Creates the tables first, unless they are there.
    pub fn create(self, cluster: Option<&Cluster>, progress: &Progress) -> Result<Warehouse> {
        schema::create(&self.0, cluster, progress)?;
        self.open(progress)
    }
}

impl Warehouse {
    pub fn is_simulated(&self) -> bool {
        self.journal.simulated
    }

    pub fn transaction_count(&self) -> u64 {
        self.journal.audit.totals.transactions
    }

    /// Only for speed: if it fails, the server still merges by itself, in time.
    pub fn compact(&self, cluster: Option<&Cluster>, progress: &Progress) -> Result<()> {
        schema::compact(&self.client, cluster, progress)
    }

    pub fn last_height(&self) -> Option<u32> {
        self.journal.audit.totals.heights.map(|(_, last)| last)
    }

    pub fn gaps(&self) -> Vec<Gap> {
        [self.journal.coverage().gaps, self.journal.audit.gaps.clone()].concat()
    }

    /// What it held at its last audit, and what it lacks.
    pub fn totals(&self, progress: &Progress) -> Result<(Totals, Vec<Gap>)> {
        progress.stage("Counting addresses", 0);
        let (addresses, exact) = query::address_count(&self.client, progress)?;
        let mut gaps = self.gaps();
        gaps.extend(self.partial_histories(progress)?);
        gaps.extend((!exact).then(|| Gap::limit("the number of addresses is an estimate")));
        Ok((Totals { addresses, ..self.journal.audit.totals.clone() }, gaps))
    }

    /// Takes stock after rows were added by SQL. A load that was killed stays a gap.
    pub fn audit(&mut self, progress: &Progress) -> Result<()> {
        self.journal.audit_again(&self.client, progress)?;
        for source in self.journal.unfinished() {
            let killed = Gap::missing("a load into the warehouse never finished").about(&source);
            let gaps = Vec::from_iter((source != SQL_IMPORT).then_some(killed));
            self.journal.note(&self.client, &source, Some(gaps), progress)?;
        }
        Ok(())
    }

    fn partial_histories(&self, progress: &Progress) -> Result<Vec<Gap>> {
        let reported = query::reported_histories(&self.client, None, progress)?.histories;
        if reported.is_empty() {
            return Ok(Vec::new());
        }
        let keys: Vec<_> = reported.keys().map(|name| keys::address(name)).collect();
        let activities = query::activity(&self.client, &keys, 1, progress)?;
        let held: foldhash::HashMap<_, _> =
            activities.into_iter().map(|(key, count, _)| (key, count)).collect();
        Ok(partial_histories(&reported, |name| {
            held.get(&keys::address(name)).copied().unwrap_or(0)
        }))
    }

    fn blocks(
        &self,
        ranges: impl IntoIterator<Item = RangeInclusive<u32>>,
        progress: &Progress,
    ) -> Result<Records> {
        let mut records = Records { transactions: Vec::new(), coverage: self.journal.coverage() };
        records.coverage.merge(query::reported_histories(&self.client, None, progress)?);
        for heights in ranges {
            records.transactions.extend(query::blocks(&self.client, heights.clone(), progress)?);
            records.coverage.blocks.extend(query::claimed_blocks(&self.client, heights, progress)?);
        }
        Ok(records)
    }
}
