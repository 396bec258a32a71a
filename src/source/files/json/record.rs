//! One JSON object of any known format. It has the members of them all, so that the text is
//! parsed once; which of them are present tells what it is.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{blockchain_com, etl, node};
use crate::chain::{Gap, Records, ReportedHistory, Transaction, Txid};
use crate::source::files::coin;
use crate::source::files::scalar::{Height, Loose, ParentId, Text, Time};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
#[serde(expecting = "a whole transaction (from Bitcoin Core, `getblock HASH 3`)")]
pub struct Record<'a> {
    // A transaction from Esplora or Bitcoin Core.
    pub txid: Option<Txid>,
    pub vin: Option<Vec<node::Vin<'a>>>,
    pub vout: Option<Vec<node::Coin<'a>>>,
    pub status: Option<node::Status>,
    pub blocktime: Loose<Time>,
    in_active_chain: Loose<bool>,

    // A transaction from Blockchain.com.
    pub hash: Option<Txid>,
    pub inputs: Option<Vec<Input<'a>>>,
    pub out: Option<Vec<blockchain_com::Coin<'a>>>,
    pub tx_index: Loose<u64>,
    pub vin_sz: Loose<u32>,
    pub vout_sz: Loose<u32>,
    pub fee: Loose<f64>,
    pub block_height: Loose<Height>,
    pub time: Loose<Time>,

    // A transaction from bitcoin-etl or BigQuery, which also has `hash` and `inputs`.
    pub outputs: Option<Vec<etl::Output<'a>>>,
    pub is_coinbase: Loose<bool>,
    pub input_count: Loose<u32>,
    pub output_count: Loose<u32>,
    pub block_number: Loose<Height>,
    pub block_timestamp: Loose<Time>,
    index: Loose<u32>,

    // A block, with or without its transactions.
    tx: Option<Vec<Record<'a>>>,
    #[serde(alias = "number")]
    height: Loose<Height>,
    #[serde(alias = "nTx", alias = "tx_count", alias = "transaction_count")]
    n_tx: Loose<u32>,
    main_chain: Loose<bool>,
    stale: Loose<bool>,
    confirmations: Loose<f64>,

    // An address, which also has `n_tx`, or several.
    address: Option<Text<'a>>,
    chain_stats: Option<Box<Record<'a>>>,
    mempool_stats: Option<Box<Record<'a>>>,
    addresses: Option<Vec<Record<'a>>>,

    // Wrappers.
    txs: Option<Vec<Record<'a>>>,
    blocks: Option<Vec<Record<'a>>>,
    /// A JSON-RPC reply's content. Blockchain.com uses the name for a change in balance.
    result: Option<&'a RawValue>,
}

/// An item of `inputs`.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an input")]
pub struct Input<'a> {
    // From Blockchain.com.
    pub prev_out: Option<blockchain_com::Coin<'a>>,
    pub script: Option<Text<'a>>,
    pub witness: Option<&'a RawValue>,

    // From bitcoin-etl.
    pub spent_transaction_hash: Loose<ParentId>,
    pub spent_output_index: Loose<u32>,
    pub addresses: Option<Vec<Text<'a>>>,
    #[serde(rename = "type")]
    pub kind: Option<Text<'a>>,
    pub value: Loose<f64>,
}

impl Record<'_> {
    pub fn add_to(&self, records: &mut Records) -> Result<()> {
        match self.result.map(RawValue::get).filter(|json| json.starts_with('{')) {
            Some(reply) => serde_json::from_str::<Record>(reply)?.add_content(records),
            None => self.add_content(records),
        }
    }

    fn add_content(&self, records: &mut Records) -> Result<()> {
        if self.is_stale() {
            let gap = Gap::missing("left out a block or transaction that is off the main chain");
            let id = self.txid.or(self.hash);
            records.coverage.gaps.push(Gap { subject: id.map(|id| id.to_string()), ..gap });
        } else if let Some(tx) = self.transaction(true)? {
            if self.outputs.is_some() {
                coin::cover_row(&mut records.coverage, &tx, self.index.0);
            }
            records.transactions.push(tx);
        } else if self.tx.is_some() || (self.height.0.is_some() && self.n_tx.0.is_some()) {
            self.add_block(records)?;
        } else {
            let mut known = self.txs.is_some() || self.blocks.is_some();
            for address in self.addresses.iter().flatten().chain([self]) {
                known |= address.add_history(records)?;
            }
            if !known {
                bail!("this is not a transaction, block or address in a format that hoplens reads");
            }
            for item in self.txs.iter().chain(&self.blocks).flatten() {
                item.add_content(records)?;
            }
        }
        Ok(())
    }

    fn is_stale(&self) -> bool {
        [self.main_chain.0, self.in_active_chain.0].contains(&Some(false))
            || self.stale.0 == Some(true)
            || self.confirmations.0.is_some_and(|confirmations| confirmations < 0.0)
    }

    fn transaction(&self, may_be_coinbase: bool) -> Result<Option<Transaction>> {
        let (txid, tx) = match self {
            Self { txid: Some(txid), vout: Some(outputs), .. } => {
                (txid, node::transaction(*txid, self, outputs))
            }
            Self { hash: Some(txid), out: Some(outputs), .. } => {
                (txid, blockchain_com::transaction(*txid, self, outputs, may_be_coinbase))
            }
            Self { hash: Some(txid), outputs: Some(outputs), .. }
                if self.is_coinbase.0.is_some() || self.block_number.0.is_some() =>
            {
                (txid, etl::transaction(*txid, self, outputs))
            }
            _ => return Ok(None),
        };
        tx.map(Some).with_context(|| format!("transaction {txid}"))
    }

    fn add_block(&self, records: &mut Records) -> Result<()> {
        let listed = self.tx.as_deref().unwrap_or_default();
        for (position, item) in listed.iter().enumerate() {
            let tx = item.transaction(position == 0)?;
            let tx = tx.context("a block lists something that is not a whole transaction")?;
            let (height, time) = (self.height.get().or(tx.height), self.time.get().or(tx.time));
            records.transactions.push(Transaction { height, time, ..tx });
        }
        if let Some(height) = self.height.get() {
            records.coverage.add_block(height, self.n_tx.0.max(Some(listed.len() as u32)));
        }
        Ok(())
    }

    /// Says whether this is an address with its number of transactions.
    fn add_history(&self, records: &mut Records) -> Result<bool> {
        let counts = [Some(self), self.chain_stats.as_deref(), self.mempool_stats.as_deref()];
        let counts = counts.into_iter().flatten().filter_map(|stats| stats.n_tx.0);
        let total = counts.map(u64::from).reduce(|sum, count| sum + count);
        let (Some(address), Some(total)) = (&self.address, total) else { return Ok(false) };
        if address.get(1..4) == Some("pub") {
            let summary = "an extended key's transactions cannot be checked against their total";
            records.coverage.gaps.push(Gap::missing(summary));
        } else {
            let history = ReportedHistory { total, as_of: None };
            records.coverage.add_history(coin::name(address.trim())?, history);
        }
        Ok(true)
    }
}
