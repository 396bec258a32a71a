//! The queries that read the warehouse. Each takes any number of keys.
//!
//! `PREWHERE` spares the other columns where a key is absent, as it is on all shards but one.
//! `GLOBAL IN` would make ClickHouse 18 read the whole table.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use foldhash::HashSet;

use super::client::{Client, Given};
use super::keys::{self, Place};
use super::schema::Index;
use super::wire::{Blob, Wire};
use crate::chain::{Coverage, ReportedHistory, Transaction};
use crate::progress::Progress;
use crate::text::{counted, grouped};

/// The rows in the blocks of [`within`].
pub const WITHIN: &str =
    "place >= (SELECT min(first) FROM given) AND place <= (SELECT max(last) FROM given)";
/// Past this many index rows, counting addresses exactly would take the server gigabytes.
const EXACT_COUNT_ROWS: u64 = 100_000_000;

pub fn within(heights: RangeInclusive<u32>) -> Given {
    Given::new("first UInt64, last UInt64", [&keys::places(heights)])
}

pub fn places(
    client: &Client,
    index: Index,
    keys: &[u64],
    progress: &Progress,
) -> Result<Vec<Place>> {
    let sql = format!("SELECT DISTINCT place FROM {index} PREWHERE key IN given");
    client.rows(&sql, Given::new("key UInt64", keys), progress)
}

/// An address's key, its number of transactions, and the newest of them with their coin counts.
pub type Activity = (u64, u64, Vec<(Place, u32)>);

pub fn activity(
    client: &Client,
    keys: &[u64],
    newest: u64,
    progress: &Progress,
) -> Result<Vec<Activity>> {
    let sql = "SELECT key, uniqExact(place), \
            arraySlice(arrayReverseSort(groupUniqArray((place, coins))), 1, (SELECT max(newest) FROM given)) \
        FROM by_address PREWHERE key IN (SELECT key FROM given) GROUP BY key";
    let rows: Vec<_> = keys.iter().map(|&key| (key, newest as i64)).collect();
    client.rows(sql, Given::new("key UInt64, newest Int64", &rows), progress)
}

/// Every copy of the transactions at these places, which the indexes have named.
pub fn transactions(
    client: &Client,
    places: &[Place],
    progress: &Progress,
) -> Result<Vec<Transaction>> {
    if places.is_empty() {
        return Ok(Vec::new());
    }
    let found =
        bodies(client, "PREWHERE place IN given", Given::new("place UInt64", places), progress)?;
    let came: HashSet<Place> = found.iter().map(keys::place).collect();
    let absent = places.iter().filter(|place| !came.contains(place)).count();
    ensure!(
        absent == 0,
        "the warehouse lacks {} that its indexes name; load them again",
        counted(absent, "transaction")
    );
    Ok(found)
}

/// The transactions of these blocks, unless they are more than the config allows.
pub fn blocks(
    client: &Client,
    heights: RangeInclusive<u32>,
    progress: &Progress,
) -> Result<Vec<Transaction>> {
    let sql = format!("SELECT count() FROM transactions WHERE {WITHIN}");
    let rows: u64 = client.row(&sql, within(heights.clone()), progress)?;
    let most = client.settings.max_transactions;
    ensure!(
        rows <= most,
        "{} are more than warehouse.max_transactions ({}): choose fewer with --day or --blocks",
        counted(rows, "transaction"),
        grouped(most)
    );
    progress.stage("Reading the warehouse", rows);
    bodies(client, &format!("WHERE {WITHIN}"), within(heights), progress)
}

fn bodies(
    client: &Client,
    condition: &str,
    given: Given,
    progress: &Progress,
) -> Result<Vec<Transaction>> {
    let mut found = Vec::new();
    let sql = format!("SELECT body FROM transactions {condition}");
    client.for_each(&sql, given, progress, |Blob(body)| {
        found.push(Transaction::take(&mut &body[..]).context("the warehouse holds a damaged row")?);
        progress.advance(1);
        Ok(())
    })?;
    Ok(found)
}

pub fn claimed_blocks(
    client: &Client,
    heights: RangeInclusive<u32>,
    progress: &Progress,
) -> Result<BTreeMap<u32, Option<u32>>> {
    let sql = "SELECT height, max(size) FROM blocks \
        WHERE height >= (SELECT min(first) FROM given) AND height <= (SELECT max(last) FROM given) GROUP BY height";
    let given = Given::new("first UInt32, last UInt32", [&heights.into_inner()]);
    let rows: Vec<(u32, u32)> = client.rows(sql, given, progress)?;
    Ok(rows.into_iter().map(|(height, size)| (height, (size > 0).then_some(size))).collect())
}

/// What the sources said of these addresses' histories, or of all.
pub fn reported_histories(
    client: &Client,
    keys: Option<&[u64]>,
    progress: &Progress,
) -> Result<Coverage> {
    let (condition, given) = match keys {
        Some(keys) => ("WHERE key IN given", Given::new("key UInt64", keys)),
        None => ("", Given::nothing()),
    };
    let mut coverage = Coverage::default();
    let sql = format!("SELECT address, total, as_of FROM histories {condition}");
    for (address, total, as_of) in client.rows::<(String, u64, i64)>(&sql, given, progress)? {
        let history = ReportedHistory { total, as_of: (as_of > 0).then_some(as_of) };
        coverage.add_history(address.into(), history);
    }
    Ok(coverage)
}

/// The number of addresses, and whether it is exact.
pub fn address_count(client: &Client, progress: &Progress) -> Result<(u64, bool)> {
    let rows: u64 = client.row("SELECT count() FROM by_address", Given::nothing(), progress)?;
    let exact = rows <= EXACT_COUNT_ROWS;
    let sql =
        format!("SELECT {}(key) FROM by_address", if exact { "uniqExact" } else { "uniqCombined" });
    Ok((client.row(&sql, Given::nothing(), progress)?, exact))
}
