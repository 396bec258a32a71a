//! Esplora in its three dialects: Blockstream's, mempool.space's, and mempool's over Electrum.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, ensure};
use bitcoin::BlockHash;
use serde::Deserialize;

use super::asker::{Asker, Fault, Query};
use super::blocks::{Block, Header, about_block};
use super::pages::{History, Pages, read_text, read_transaction};
use super::spends::Spending;
use crate::chain::{Parent, Records, ReportedHistory, Transaction, Txid};
use crate::source::backend::Shortfall;
use crate::source::files;

/// The fewest that any dialect puts on a full page.
pub(super) const SHORTEST_PAGE: usize = 10;
/// Blockstream's first page can be longer by its unconfirmed transactions alone.
const CONFIRMED_PAGE: usize = 25;
/// Above what a block's weight allows.
const MAX_BLOCK_TRANSACTIONS: u32 = 50_000;

#[derive(Deserialize)]
struct Counts {
    chain_stats: Count,
    mempool_stats: Count,
}

#[derive(Deserialize)]
struct Count {
    tx_count: u32,
}

pub(super) async fn history(
    asker: &Asker<'_>,
    history: &mut History<'_>,
    cap: u32,
) -> Result<(), Fault> {
    let query = Query::get(format!("address/{}/txs", history.address), history.what()).kept();
    let (page, time) = match asker.dated(query, |body| history.read_page(body)).await {
        Ok(first) => first,
        // This is how an overlong history is refused, and its length is worth knowing.
        Err(fault) if matches!(fault.status(), Some(400 | 413 | 500)) => {
            count(asker, history).await.ok();
            return Err(fault);
        }
        Err(fault) => return Err(fault),
    };
    asker.link.may_omit_keys.fetch_or(history.address.starts_with('1'), Relaxed);
    asker.trail.longest_page.fetch_max(page.len().min(CONFIRMED_PAGE), Relaxed);
    let short = (1..asker.longest_page).contains(&page.len());
    history.pages.add(page);
    if short {
        history.reported = Some(ReportedHistory { total: history.pages.held(), as_of: Some(time) });
        return Ok(());
    }
    // Counted after the first page, so that a payment in between shows as lacking, not as held.
    let (on_chain, total) = count(asker, history).await?;
    loop {
        let (held, transactions) = (history.pages.held(), &history.pages.transactions);
        let confirmed = transactions.iter().filter(|tx| tx.height.is_some()).count() as u64;
        if confirmed > total {
            return Err(history.miscounted(asker));
        }
        if held >= cap.into() || (confirmed >= on_chain && (confirmed > 0 || held >= total)) {
            return Ok(());
        }
        let page = match transactions.last() {
            Some(last) => page_after(asker, history, last).await?,
            None => return Err(history.stuck(true, asker)),
        };
        let was_empty = page.is_empty();
        match history.pages.add(page) {
            true => {}
            // Blockstream's dialect can't page through unconfirmed transactions.
            false if held >= total || on_chain == 0 => return Ok(()),
            false => return Err(history.stuck(was_empty, asker)),
        }
    }
}

/// The confirmed transactions, and all of them.
async fn count(asker: &Asker<'_>, history: &mut History<'_>) -> Result<(u64, u64), Fault> {
    let query = Query::get(format!("address/{}", history.address), history.what());
    let read = |body: &[u8]| Ok(serde_json::from_slice::<Counts>(body)?);
    let (counts, time) = asker.dated(query.continuing("count"), read).await?;
    let on_chain = u64::from(counts.chain_stats.tx_count);
    let total = on_chain + u64::from(counts.mempool_stats.tx_count);
    history.reported = Some(ReportedHistory { total, as_of: Some(time) });
    Ok((on_chain, total))
}

async fn page_after(
    asker: &Asker<'_>,
    history: &History<'_>,
    last: &Transaction,
) -> Result<Vec<Transaction>, Fault> {
    let (address, cursor) = (history.address, last.txid);
    let query = |route| Query::get(route, history.what()).continuing(cursor);
    let read = |body: &[u8]| history.read_page(body);
    let by_route = last.height.is_some() && !asker.link.lacks_chain_route.load(Relaxed);
    if by_route {
        match asker.ask(query(format!("address/{address}/txs/chain/{cursor}")), read).await {
            Err(fault) if matches!(fault.status(), Some(400 | 404 | 405)) => {}
            page => return page,
        }
    }
    let query = query(format!("address/{address}/txs")).with("after_txid", cursor);
    let page = asker.ask(query, read).await.map_err(|fault| match fault.status() {
        Some(422) => asker.inconsistent(&history.what(), "no longer knows a listed transaction"),
        _ => fault,
    })?;
    asker.link.lacks_chain_route.fetch_or(by_route, Relaxed);
    Ok(page)
}

pub(super) async fn transaction(asker: &Asker<'_>, name: Parent) -> Result<Transaction, Fault> {
    let Parent::Txid(txid) = name else { return Err(Shortfall::Unknown.into()) };
    let query = Query::get(format!("tx/{txid}"), format!("transaction {txid}")).kept();
    asker.ask(query, |body| read_transaction(body, name)).await.map_err(Fault::or_unknown)
}

#[derive(Deserialize)]
struct Outspend {
    spent: bool,
    /// mempool over Electrum does not say.
    txid: Option<Txid>,
}

/// One for each output, in order.
pub(super) async fn spendings(asker: &Asker<'_>, txid: Txid) -> Result<Vec<Spending>, Fault> {
    let query = Query::get(format!("tx/{txid}/outspends"), format!("the spends of {txid}")).kept();
    let read = |body: &[u8]| {
        let outspends: Vec<Outspend> = serde_json::from_slice(body)?;
        ensure!(!outspends.is_empty(), Shortfall::Unknown);
        Ok(outspends)
    };
    let outspends = asker.ask(query, read).await.map_err(Fault::or_unknown)?;
    let spending =
        |(vout, Outspend { spent, txid })| Spending { vout, spent, by: txid.map(Parent::Txid) };
    Ok((0..).zip(outspends).map(spending).collect())
}

pub(super) async fn tip(asker: &Asker<'_>) -> Result<u32, Fault> {
    asker.ask(Query::get("blocks/tip/height".into(), "the newest block".into()), read_text).await
}

pub(super) async fn header(asker: &Asker<'_>, height: u32) -> Result<Header, Fault> {
    let query = Query::get(format!("block-height/{height}"), about_block(height)).kept();
    let hash: BlockHash = asker.ask(query, read_text).await.map_err(Fault::or_unknown)?;
    let query = Query::get(format!("block/{hash}"), about_block(height)).continuing("header");
    asker.ask(query, |body| serde_json::from_slice::<Header>(body)?.at(height)).await
}

pub(super) async fn block(asker: &Asker<'_>, height: u32) -> Result<Block, Fault> {
    let header = header(asker, height).await?;
    if !(1..=MAX_BLOCK_TRANSACTIONS).contains(&header.size) {
        return Err(asker.inconsistent(&about_block(height), "gives an impossible block size"));
    }
    let read = |body: &[u8]| {
        let page = files::parse(body)?.transactions;
        let belongs = |tx: &Transaction| tx.height.is_none_or(|at| at == height);
        ensure!(page.iter().all(belongs), "it holds a transaction of another block");
        Ok(page)
    };
    let (mut pages, mut start, mut step) = (Pages::default(), 0, SHORTEST_PAGE);
    while start < header.size as usize {
        let query = Query::get(format!("block/{}/txs/{start}", header.hash), about_block(height));
        let page = asker.ask(query.continuing(start), read).await?;
        // mempool over Electrum leaves out what it fails to load, so a short page is no shorter step.
        step = step.max(page.len());
        start += step;
        if !pages.add(page) {
            break;
        }
    }
    let place = |tx| Transaction { height: Some(height), time: Some(header.time), ..tx };
    let records = Records::from(pages.transactions.into_iter().map(place).collect::<Vec<_>>());
    Ok(Block { header, records })
}
