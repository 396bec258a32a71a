//! Counts what the warehouse holds at each height, to find what it lacks.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::client::{Client, Given};
use super::keys::{self, UNPLACED};
use super::query::{self, WITHIN};
use crate::chain::{BlockAudit, BlockTally, Gap, Sats, Totals};
use crate::progress::Progress;
use crate::text::{counted, grouped};

/// The server holds a query's transactions in memory, to count each once.
const ROWS_PER_QUERY: u64 = 1_000_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Audit {
    /// All but the number of addresses, which is counted when asked for.
    pub totals: Totals,
    pub whole_through: Option<u32>,
    pub gaps: Vec<Gap>,
}

impl Audit {
    pub fn run(client: &Client, simulated: bool, progress: &Progress) -> Result<Self> {
        let (held, times) = tallies(client, progress)?;
        let claimed = query::claimed_blocks(client, 0..=UNPLACED, progress)?;
        let BlockAudit { mut gaps, whole_through } =
            if simulated { BlockAudit::default() } else { BlockAudit::new(&claimed, &held) };
        let heights = || held.keys().copied().filter(|&height| height != UNPLACED);
        let totals = Totals {
            transactions: held.values().map(|tally| u64::from(tally.transactions)).sum(),
            addresses: 0,
            output_sats: held.values().map(|tally| tally.output_sats).sum(),
            heights: heights().next().zip(heights().next_back()),
            times,
            blocks: claimed.len() as u64,
            histories: client.row(
                "SELECT uniqExact(address) FROM histories",
                Given::nothing(),
                progress,
            )?,
        };
        if let incomplete @ 1.. =
            held.values().map(|tally| u64::from(tally.incomplete)).sum::<u64>()
        {
            gaps.push(Gap::missing(format!(
                "the warehouse lacks prevouts or coins in {} of {}, so a history may miss some",
                grouped(incomplete),
                counted(totals.transactions, "transaction")
            )));
        }
        Ok(Self { totals, whole_through, gaps })
    }
}

type Tallies = (BTreeMap<u32, BlockTally>, Option<(i64, i64)>);

/// Each height's tally, and the first and last time of all.
fn tallies(client: &Client, progress: &Progress) -> Result<Tallies> {
    progress.stage("Checking the blocks", 0);
    let height = keys::HEIGHT_SQL;
    let sql = format!(
        "SELECT {height} AS height, count() FROM transactions GROUP BY height ORDER BY height"
    );
    let sizes: Vec<(u32, u64)> = client.rows(&sql, Given::nothing(), progress)?;
    progress.stage("Checking the blocks", sizes.iter().map(|(_, rows)| rows).sum());
    let (mut held, mut times) = (BTreeMap::new(), None);
    let mut batch_rows = 0;
    let batches = sizes.chunk_by(|(_, rows), &(next, _)| {
        batch_rows += rows;
        let full = batch_rows >= ROWS_PER_QUERY || next == UNPLACED;
        batch_rows *= u64::from(!full);
        !full
    });
    for batch in batches {
        let (first, last) = (batch[0].0, batch[batch.len() - 1].0);
        // A copy that was saved before its confirmation is not a transaction of its own.
        let unless_confirmed = match first {
            UNPLACED => format!(
                "AND name GLOBAL NOT IN (SELECT key FROM by_name WHERE place < (SELECT min(first) FROM given) \
                 AND key GLOBAL IN (SELECT name FROM transactions WHERE {WITHIN}))"
            ),
            _ => String::new(),
        };
        let sql = format!(
            "SELECT {height} AS height, toUInt32(count()), toUInt32(sum(mined)), toUInt32(sum(partial)), \
                 sum(paid_in), sum(paid_out), minIf(seen, seen > 0), max(seen) \
             FROM (SELECT place, max(coinbase) AS mined, min(incomplete) AS partial, max(time) AS seen, \
                     max(input_sats) AS paid_in, max(output_sats) AS paid_out \
                 FROM transactions WHERE {WITHIN} {unless_confirmed} GROUP BY place, name) \
             GROUP BY height"
        );
        type Row = ((u32, u32, u32, u32), (Sats, Sats), (u32, u32));
        client.for_each(&sql, query::within(first..=last), progress, |row: Row| {
            let ((height, transactions, coinbases, incomplete), (input_sats, output_sats), seen) =
                row;
            let seen = (seen.1 > 0).then_some((i64::from(seen.0), i64::from(seen.1)));
            times = [times, seen]
                .into_iter()
                .flatten()
                .reduce(|a: (i64, i64), b| (a.0.min(b.0), a.1.max(b.1)));
            let time = seen.map(|(_, last)| last);
            held.insert(
                height,
                BlockTally { transactions, coinbases, incomplete, input_sats, output_sats, time },
            );
            Ok(())
        })?;
        progress.advance(batch.iter().map(|(_, rows)| rows).sum());
    }
    Ok((held, times))
}
