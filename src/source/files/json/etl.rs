//! The rows of bitcoin-etl and of BigQuery's `crypto_bitcoin.transactions`, in satoshis.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::record::Record;
use crate::chain::{Transaction, Txid};
use crate::source::files::coin::{self, Lock};
use crate::source::files::scalar::{Loose, Text};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an output")]
pub struct Output<'a> {
    index: Loose<u32>,
    script_hex: Option<Text<'a>>,
    #[serde(rename = "type")]
    kind: Option<Text<'a>>,
    addresses: Option<Vec<Text<'a>>>,
    value: Loose<f64>,
}

pub fn transaction(txid: Txid, record: &Record, outputs: &[Output]) -> Result<Transaction> {
    // AWS's rows have the same members but `address`, and count in BTC.
    ensure!(
        outputs.iter().any(|output| output.addresses.is_some())
            || outputs.iter().all(|output| output.value.0 == Some(0.0)),
        "its outputs lack bitcoin-etl's `addresses`, so its unit is unknown"
    );
    let inputs = coin::each(record.inputs.as_deref().unwrap_or_default(), |_, input| {
        let spends = coin::outpoint(input.spent_transaction_hash.get(), input.spent_output_index.0);
        let address = sole(&input.addresses);
        let lock = Lock { address, script_hex: None, kind: input.kind.as_deref() };
        lock.input(spends, input.value.0.map(coin::satoshis).transpose()?)
    })?;
    let outputs = coin::each(outputs, |position, output| {
        let lock = Lock {
            address: sole(&output.addresses),
            script_hex: output.script_hex.as_deref(),
            kind: output.kind.as_deref(),
        };
        let value = coin::satoshis(output.value.0.context("an output has no value")?)?;
        lock.output(output.index.0.unwrap_or(position), value, None)
    })?;
    let inputs = (record.is_coinbase.0 != Some(true)).then_some(inputs);
    Ok(Transaction {
        height: record.block_number.get(),
        time: record.block_timestamp.get(),
        ..coin::transaction(txid, inputs, outputs, [record.input_count.0, record.output_count.0])?
    })
}

/// A bare multisig script lists the address of each key, and belongs to none of them.
pub fn sole<'a>(addresses: &'a Option<Vec<Text>>) -> Option<&'a str> {
    match addresses.as_deref()? {
        [only] => Some(only),
        _ => None,
    }
}
