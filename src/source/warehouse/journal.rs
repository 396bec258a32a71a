//! What was loaded, whether each load finished, and what the last audit found.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::audit::Audit;
use super::client::{Client, Given};
use super::schema::MARKERS;
use super::wire::encode;
use crate::chain::{Coverage, Gap};
use crate::http::HttpError;
use crate::progress::Progress;

#[derive(Default)]
pub struct Journal {
    sequence: u64,
    /// The gaps of each source's last load, or `None` if that load has not finished.
    loads: BTreeMap<String, Option<Vec<Gap>>>,
    pub simulated: bool,
    pub audit: Audit,
}

impl Journal {
    pub fn read(client: &Client, progress: &Progress) -> Result<Self> {
        let (host, database) = (client.host(), &client.database);
        let absent = |error: &HttpError| error.status().is_some_and(|status| status == 404);
        match client.row::<u64>("SELECT uniqExact(marker) FROM markers", Given::nothing(), progress)
        {
            Err(error) if error.downcast_ref().is_some_and(absent) => {
                bail!(
                    "{host} has no warehouse in {database}, or a shard lacks its tables; `hoplens warehouse load` makes one"
                )
            }
            markers => ensure!(
                markers? == MARKERS,
                "{host} reaches only a part of {database}: a shard is gone or was emptied"
            ),
        }
        let mut journal = Self::default();
        let sql = "SELECT sequence, source, finished, simulated, gaps FROM loads ORDER BY sequence";
        client.for_each(
            sql,
            Given::nothing(),
            progress,
            |row: (u64, String, bool, bool, String)| {
                let (sequence, source, finished, simulated, gaps) = row;
                journal.sequence = sequence;
                journal.simulated |= simulated;
                journal
                    .loads
                    .insert(source, finished.then(|| serde_json::from_str(&gaps)).transpose()?);
                Ok(())
            },
        )?;
        let sql = "SELECT sequence, audit FROM audits ORDER BY sequence DESC LIMIT 1";
        if let Some((sequence, audit)) =
            client.rows::<(u64, String)>(sql, Given::nothing(), progress)?.pop()
        {
            journal.sequence = journal.sequence.max(sequence);
            journal.audit = serde_json::from_str(&audit).context("the warehouse's last audit")?;
        }
        Ok(journal)
    }

    pub fn is_empty(&self) -> bool {
        self.loads.is_empty()
    }

    pub fn unfinished(&self) -> Vec<String> {
        self.loads
            .iter()
            .filter(|(_, gaps)| gaps.is_none())
            .map(|(source, _)| source.clone())
            .collect()
    }

    /// The last height, if the warehouse is the whole chain from genesis to that block.
    pub fn whole_through(&self) -> Option<u32> {
        self.audit.whole_through.filter(|_| self.unfinished().is_empty())
    }

    /// What every result from the warehouse must carry, but for the gaps of its blocks.
    pub fn coverage(&self) -> Coverage {
        let summary =
            "a load into the warehouse has not finished, so any part of it may be missing";
        let unfinished =
            self.unfinished().into_iter().map(|source| Gap::failure(summary).about(source));
        let gaps = self.loads.values().flatten().flatten().cloned().chain(unfinished).collect();
        Coverage { gaps, simulated: self.simulated, ..Coverage::default() }
    }

    /// Records that a load has begun or, with its gaps, finished.
    pub fn note(
        &mut self,
        client: &Client,
        source: &str,
        gaps: Option<Vec<Gap>>,
        progress: &Progress,
    ) -> Result<()> {
        self.sequence += 1;
        let json = serde_json::to_string(&gaps)?;
        let row = (self.sequence, source.to_owned(), gaps.is_some(), self.simulated, json);
        self.loads.insert(source.into(), gaps);
        client.insert("loads", encode([&row]), progress)
    }

    pub fn audit_again(&mut self, client: &Client, progress: &Progress) -> Result<()> {
        self.audit = Audit::run(client, self.simulated, progress)?;
        self.sequence += 1;
        client.insert(
            "audits",
            encode([&(self.sequence, serde_json::to_string(&self.audit)?)]),
            progress,
        )
    }
}
