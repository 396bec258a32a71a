//! A range of blocks from a server, with every block that did not come named.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use bitcoin::BlockHash;
use futures_util::{StreamExt, stream};
use serde::Deserialize;

use super::asker::{Asker, Fault};
use super::{blockchain_com, day, esplora, node};
use crate::chain::{Gap, GapKind, Records};
use crate::config::Api;
use crate::source::Span;
use crate::source::backend::Shortfall;
use crate::source::span::spell_heights;
use crate::text::{counted, grouped};

/// So many unknown heights in a row are taken for the end of the chain.
const PAST_THE_TIP: usize = 8;
const MAX_BLOCKS: u32 = 2_000_000;

/// As any of the three APIs spells it.
#[derive(Deserialize)]
pub(super) struct Header {
    #[serde(alias = "id")]
    pub hash: BlockHash,
    #[serde(alias = "prev_block")]
    previousblockhash: Option<BlockHash>,
    height: u32,
    #[serde(alias = "timestamp")]
    pub time: i64,
    #[serde(rename = "n_tx", alias = "nTx", alias = "tx_count")]
    pub size: u32,
}

impl Header {
    pub fn at(self, height: u32) -> Result<Self> {
        ensure!(self.height == height, "it is block {}, not {height}", self.height);
        Ok(self)
    }
}

pub(super) struct Block {
    pub header: Header,
    pub records: Records,
}

pub(super) fn about_block(height: u32) -> String {
    format!("block {height}")
}

pub(super) async fn fetch(asker: &Asker<'_>, span: Span) -> Result<Records> {
    let (heights, open_day) = match span {
        Span::Blocks { first, last } => {
            ensure!(
                last - first < MAX_BLOCKS,
                "a range has at most {} blocks",
                grouped(MAX_BLOCKS)
            );
            ((first..=last).collect(), None)
        }
        Span::Day(date) => day::heights(asker, date).await?,
    };
    let (progress, link) = (asker.job.progress, asker.link);
    progress.stage(format!("Fetching {span} from {}", link.service.url), heights.len() as u64);
    // Once it is set no block is begun, but those under way are finished.
    let ending = RefCell::new(None);
    let go_on = |_: &&u32| ending.borrow().is_none();
    let mut blocks = stream::iter(heights.iter().take_while(go_on))
        .map(|&height| async move { (height, block(asker, height).await) })
        .buffered(link.settings.parallel_requests.get());
    let (mut chain, mut lacking) = (Chain::default(), BTreeMap::<_, Vec<u32>>::new());
    let (mut done, mut unknown_run) = (0, 0);
    while let Some((height, block)) = blocks.next().await {
        done += 1;
        progress.advance(1);
        let shortfall = match block.map_err(Fault::shortfall) {
            Ok(block) => {
                unknown_run = 0;
                chain.add(block, asker);
                continue;
            }
            Err(shortfall) => shortfall,
        };
        unknown_run += usize::from(shortfall == Shortfall::Unknown);
        let ended = matches!(shortfall, Shortfall::Budget | Shortfall::Cancelled);
        if ended || unknown_run >= PAST_THE_TIP || asker.has_given_up() {
            ending.replace(Some(shortfall.clone()));
        }
        lacking.entry(shortfall).or_default().push(height);
    }
    if let Some(shortfall) = ending.take() {
        lacking.entry(shortfall).or_default().extend(&heights[done..]);
    }
    let Chain { mut records, last } = chain;
    let Some(last) = last else {
        progress.check()?;
        match lacking.into_keys().next() {
            Some(Shortfall::Budget) => bail!("{span}: {}; what came is cached", Shortfall::Budget),
            Some(shortfall) => bail!("{span}: {shortfall}"),
            None => return Ok(records),
        }
    };
    // A block between two of the day can be stamped with another day, and is then not missing.
    for pair in heights.windows(2).filter(|pair| pair[1] - pair[0] <= day::MAX_STRAYS) {
        records.coverage.blocks.extend((pair[0] + 1..pair[1]).map(|height| (height, Some(0))));
    }
    let gaps = lacking.iter().map(|(shortfall, heights)| gap(shortfall, heights, last.height));
    records.coverage.gaps.extend(gaps.chain(open_day));
    Ok(records)
}

async fn block(asker: &Asker<'_>, height: u32) -> Result<Block, Fault> {
    match asker.link.service.api {
        Api::Esplora => esplora::block(asker, height).await,
        Api::BlockchainCom => blockchain_com::block(asker, height).await,
        Api::Core => node::block(asker, height).await,
    }
}

fn gap(shortfall: &Shortfall, heights: &[u32], last_held: u32) -> Gap {
    let hole = *shortfall == Shortfall::Unknown && heights[0] < last_held;
    Gap {
        kind: if hole { GapKind::Failure } else { shortfall.kind() },
        summary: format!("{} not loaded: {}", spell_heights(heights), shortfall.reason()),
        subject: matches!(shortfall, Shortfall::Failed(_)).then(|| shortfall.to_string()),
    }
}

/// Blocks in rising order, each checked against its header and the block before it.
#[derive(Default)]
struct Chain {
    records: Records,
    last: Option<Header>,
}

impl Chain {
    fn add(&mut self, Block { header, mut records }: Block, asker: &Asker) {
        let (height, held) = (header.height, records.transactions.len());
        let gaps = &mut self.records.coverage.gaps;
        if held < header.size as usize {
            asker.link.forget(&about_block(height));
            let size = counted(header.size, "transaction");
            gaps.push(Gap::failure(format!(
                "block {height} came with {} of {size}",
                grouped(held)
            )));
        }
        if let Some(last) = self.last.as_ref().filter(|last| last.height + 1 == height)
            && header.previousblockhash.is_some_and(|previous| previous != last.hash)
        {
            let summary = format!("block {height} does not follow the block before it");
            gaps.push(Gap::failure(summary).about("the chain was reorganised: use --refresh"));
        }
        records.coverage.blocks.insert(height, Some(header.size));
        self.records.merge(records);
        self.last = Some(header);
    }
}
