//! The Blockchain.com Data API.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::asker::{Asker, Fault, Query};
use super::blocks::{Block, Header, about_block};
use super::pages::{History, read_transaction};
use super::spends::Spending;
use crate::chain::{Parent, ReportedHistory, Transaction, Txid};
use crate::source::backend::Shortfall;
use crate::source::files;

const PAGE: u32 = 50;

#[derive(Deserialize)]
struct Count {
    address: String,
    n_tx: u32,
}

pub(super) async fn history(
    asker: &Asker<'_>,
    history: &mut History<'_>,
    cap: u32,
) -> Result<(), Fault> {
    let (mut offset, mut total) = (0, 0);
    loop {
        let query = Query::get(format!("rawaddr/{}", history.address), history.what());
        let query = query.with("limit", PAGE).with("offset", offset);
        let query = if offset == 0 { query.kept() } else { query.continuing(offset) };
        let read = |body: &[u8]| {
            let count: Count = serde_json::from_slice(body)?;
            ensure!(count.address == history.address, "it is about another address");
            Ok((u64::from(count.n_tx), history.read_page(body)?))
        };
        let ((counted, page), time) = asker.dated(query, read).await?;
        if offset == 0 {
            total = counted;
            history.reported = Some(ReportedHistory { total, as_of: Some(time) });
        }
        // Payments since the first page push the rest down, and so repeat some.
        let (length, shifted) = (page.len() as u64, counted.saturating_sub(total));
        let grew = history.pages.add(page);
        offset += length;
        let held = history.pages.held();
        if held > counted {
            return Err(history.miscounted(asker));
        }
        if shifted >= PAGE.into() {
            return Err(asker.inconsistent(&history.what(), "has added to the history meanwhile"));
        }
        if held >= total.min(cap.into()) {
            return Ok(());
        }
        if !grew {
            return Err(history.stuck(length == 0, asker));
        }
    }
}

fn rawtx(name: Parent) -> Query {
    let name = match name {
        Parent::Txid(txid) => txid.to_string(),
        Parent::ExplorerId(id) => id.to_string(),
    };
    Query::get(format!("rawtx/{name}"), format!("transaction {name}")).kept()
}

pub(super) async fn transaction(asker: &Asker<'_>, name: Parent) -> Result<Transaction, Fault> {
    asker.ask(rawtx(name), |body| read_transaction(body, name)).await.map_err(Fault::or_unknown)
}

#[derive(Deserialize)]
struct Outputs {
    out: Vec<Output>,
}

#[derive(Deserialize)]
struct Output {
    n: u32,
    spent: bool,
    #[serde(default)]
    spending_outpoints: Vec<Spender>,
}

#[derive(Deserialize)]
struct Spender {
    tx_index: u64,
}

/// With the transaction itself, whose `tx_index` is how its spenders name it.
pub(super) async fn spendings(
    asker: &Asker<'_>,
    txid: Txid,
) -> Result<(Transaction, Vec<Spending>), Fault> {
    let name = Parent::Txid(txid);
    let read = |body: &[u8]| Ok((read_transaction(body, name)?, serde_json::from_slice(body)?));
    let (tx, Outputs { out }) = asker.ask(rawtx(name), read).await.map_err(Fault::or_unknown)?;
    let spending = |output: Output| Spending {
        vout: output.n,
        spent: output.spent,
        by: output.spending_outpoints.first().map(|by| Parent::ExplorerId(by.tx_index)),
    };
    Ok((tx, out.into_iter().map(spending).collect()))
}

#[derive(Deserialize)]
struct Listed {
    height: u32,
    time: i64,
    main_chain: Option<bool>,
}

pub(super) async fn tip(asker: &Asker<'_>) -> Result<u32, Fault> {
    let query = Query::get("latestblock".into(), "the newest block".into());
    asker.ask(query, |body| Ok(serde_json::from_slice::<Listed>(body)?.height)).await
}

/// The list was once wrapped, and is now bare.
#[derive(Deserialize)]
#[serde(untagged, expecting = "it is not a list of blocks")]
enum List {
    Wrapped { blocks: Vec<Listed> },
    Bare(Vec<Listed>),
}

/// The route lists the 24 hours before a moment, or in old versions that moment's day.
pub(super) async fn heights_in(asker: &Asker<'_>, day: &Range<i64>) -> Result<Vec<u32>, Fault> {
    let query = Query::get(format!("blocks/{}", day.end * 1000 - 1), "the blocks of a day".into());
    let read = |body: &[u8]| Ok(serde_json::from_slice(body)?);
    let (List::Wrapped { blocks } | List::Bare(blocks)) =
        asker.ask(query.with("format", "json"), read).await?;
    let wanted = |block: &&Listed| day.contains(&block.time) && block.main_chain != Some(false);
    Ok(blocks.iter().filter(wanted).map(|block| block.height).collect())
}

#[derive(Deserialize)]
struct Rivals<'a> {
    #[serde(borrow)]
    blocks: Vec<&'a serde_json::value::RawValue>,
}

pub(super) async fn block(asker: &Asker<'_>, height: u32) -> Result<Block, Fault> {
    let query = Query::get(format!("block-height/{height}"), about_block(height));
    let read = |body: &[u8]| {
        for block in serde_json::from_slice::<Rivals>(body)?.blocks {
            if serde_json::from_str::<Listed>(block.get())?.main_chain != Some(false) {
                let header = serde_json::from_str::<Header>(block.get())?.at(height)?;
                return Ok(Block { header, records: files::parse(block.get().as_bytes())? });
            }
        }
        None.context(Shortfall::Unknown)
    };
    asker.ask(query.with("format", "json").kept(), read).await.map_err(Fault::or_unknown)
}
