//! The transactions of Blockchain.com's Data API, in satoshis.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::record::{Input, Record};
use crate::chain::{Outpoint, Parent, Transaction, Txid};
use crate::source::files::coin::{self, Lock};
use crate::source::files::scalar::{Loose, Text};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an output")]
pub struct Coin<'a> {
    tx_index: Loose<u64>,
    n: Loose<u32>,
    value: Loose<f64>,
    addr: Option<Text<'a>>,
    script: Option<Text<'a>>,
    spent: Loose<bool>,
}

pub fn transaction(
    txid: Txid,
    record: &Record,
    outputs: &[Coin],
    may_be_coinbase: bool,
) -> Result<Transaction> {
    let inputs = record.inputs.as_deref().unwrap_or_default();
    let coinbase = may_be_coinbase
        && record.vin_sz.0.is_none_or(|count| count == 1)
        && matches!(inputs, [only] if mints(only, record.fee.0));
    let inputs = coin::each(inputs, |_, input| {
        let Some(coin) = &input.prev_out else { return Lock::default().input(None, None) };
        let spends = explorer_id(coin.tx_index).zip(coin.n.0);
        let spends = spends.map(|(id, vout)| Outpoint { parent: Parent::ExplorerId(id), vout });
        coin.lock().input(spends, coin.value.0.map(coin::satoshis).transpose()?)
    })?;
    let outputs = coin::each(outputs, |position, output| {
        let value = coin::satoshis(output.value.0.context("an output has no value")?)?;
        output.lock().output(output.n.0.unwrap_or(position), value, output.spent.0)
    })?;
    let stated = [record.vin_sz.0, record.vout_sz.0];
    Ok(Transaction {
        explorer_id: explorer_id(record.tx_index),
        height: record.block_height.get(),
        time: record.time.get(),
        ..coin::transaction(txid, (!coinbase).then_some(inputs), outputs, stated)?
    })
}

fn explorer_id(tx_index: Loose<u64>) -> Option<u64> {
    tx_index.0.filter(|&id| id != 0)
}

/// The format marks a coinbase only by its lack of a prevout, so a payment whose prevout was left
/// out is told from one by its fee or its signature.
fn mints(input: &Input, fee: Option<f64>) -> bool {
    if let Some(coin) = &input.prev_out {
        return coin.n.0 == Some(u32::MAX);
    }
    // A coinbase's script has 2 to 100 bytes, and its witness one item of 32 at most.
    let signed_script = input.script.as_deref().is_some_and(|hex| {
        let pushes_signature = matches!(hex.get(..4), Some("4630" | "4730" | "4830" | "4930"));
        pushes_signature || !(4..=200).contains(&hex.len())
    });
    let signed_witness = input.witness.is_some_and(|json| json.get().len() > 100);
    !signed_script && !signed_witness && fee.is_none_or(|fee| fee <= 0.0)
}

impl Coin<'_> {
    fn lock(&self) -> Lock<'_> {
        Lock { address: self.addr.as_deref(), script_hex: self.script.as_deref(), kind: None }
    }
}
