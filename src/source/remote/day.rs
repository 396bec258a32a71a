//! Which blocks are stamped with a day. Their times rise only roughly.

use std::ops::Range;

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::Date;

use super::asker::{Asker, Fault};
use super::blockchain_com;
use crate::chain::Gap;
use crate::config::Api;
use crate::source::backend::Shortfall;
use crate::source::span::seconds_of;

/// A block's time can run two hours ahead of the clock, and about one behind.
const MAX_SKEW_SECONDS: i64 = 3 * 3600;
/// A block is later than the median of the eleven before it, so none goes back past six in a row.
const SETTLED: u32 = 6;
/// The most blocks of another day that can lie between two of one day.
pub(super) const MAX_STRAYS: u32 = 36;
/// Ten times the usual day; a server whose times never rise is not followed past it.
const MAX_SCANNED: usize = 1500;

/// In rising order, with a gap if more blocks of the day may yet come.
pub(super) async fn heights(asker: &Asker<'_>, date: Date) -> Result<(Vec<u32>, Option<Gap>)> {
    let (subject, day) = (format!("the blocks of {date}"), seconds_of(date));
    let known = asker.link.recall(&subject, "");
    if let Some(heights) = known.and_then(|cached| serde_json::from_slice(&cached.body).ok()) {
        return Ok((heights, None));
    }
    asker.job.progress.stage(format!("Finding {subject} on {}", asker.link.service.url), 0);
    let found = match asker.link.service.api {
        Api::BlockchainCom => {
            let over = Timestamp::now().as_second() > day.end + MAX_SKEW_SECONDS;
            blockchain_com::heights_in(asker, &day).await.map(|heights| (heights, over))
        }
        _ => search(asker, &day).await,
    };
    asker.job.progress.check()?;
    let (mut heights, over) = found.with_context(|| format!("finding {subject}"))?;
    heights.sort_unstable();
    heights.dedup();
    if over && !heights.is_empty() {
        asker.link.remember(&subject, "", &serde_json::to_vec(&heights)?);
    }
    let open = Gap::missing("the source's chain ends too soon to be sure of all the day's blocks");
    Ok((heights, (!over).then_some(open)))
}

async fn search(asker: &Asker<'_>, day: &Range<i64>) -> Result<(Vec<u32>, bool), Fault> {
    let tip = super::tip(asker).await?;
    let time = async |height| match super::header(asker, height).await {
        Err(Fault::Short(Shortfall::Unknown)) => Err(asker.wrong(format!("lacks block {height}"))),
        header => header.map(|header| header.time),
    };
    let (mut low, mut high) = (0, tip);
    while low < high {
        let middle = low.midpoint(high);
        match time(middle).await? < day.start {
            true => low = middle + 1,
            false => high = middle,
        }
    }
    let mut heights = Vec::new();
    for height in (0..low).rev().take(MAX_SCANNED) {
        match time(height).await? {
            time if day.contains(&time) => heights.push(height),
            time if time < day.start - MAX_SKEW_SECONDS => break,
            _ => {}
        }
    }
    let mut later = 0;
    for height in (low..=tip).take(MAX_SCANNED) {
        let time = time(height).await?;
        heights.extend(day.contains(&time).then_some(height));
        later = if time >= day.end { later + 1 } else { 0 };
        if later == SETTLED {
            return Ok((heights, true));
        }
    }
    Ok((heights, false))
}
