//! Transactions with `vin` and `vout`: Esplora's, in satoshis, and Bitcoin Core's, in BTC.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::etl::sole;
use super::record::Record;
use crate::chain::{Transaction, Txid};
use crate::source::files::coin::{self, Lock};
use crate::source::files::scalar::{Height, Loose, ParentId, Text, Time};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an input")]
pub struct Vin<'a> {
    txid: Loose<ParentId>,
    vout: Loose<u32>,
    prevout: Option<Coin<'a>>,
    is_coinbase: Loose<bool>,
    coinbase: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an output")]
pub struct Coin<'a> {
    value: Loose<f64>,
    n: Loose<u32>,
    scriptpubkey: Option<Text<'a>>,
    scriptpubkey_type: Option<Text<'a>>,
    scriptpubkey_address: Option<Text<'a>>,
    #[serde(rename = "scriptPubKey")]
    core_script: Option<Box<CoreScript<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "a script")]
struct CoreScript<'a> {
    hex: Option<Text<'a>>,
    #[serde(rename = "type")]
    kind: Option<Text<'a>>,
    address: Option<Text<'a>>,
    /// Before Bitcoin Core 22.
    addresses: Option<Vec<Text<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a confirmation status")]
pub struct Status {
    confirmed: Option<bool>,
    block_height: Loose<Height>,
    block_time: Loose<Time>,
}

pub fn transaction(txid: Txid, record: &Record, outputs: &[Coin]) -> Result<Transaction> {
    let inputs = record.vin.as_deref().unwrap_or_default();
    let coins = || outputs.iter().chain(inputs.iter().filter_map(|input| input.prevout.as_ref()));
    let from_core = coins().any(|coin| coin.core_script.is_some());
    let amount = match (from_core, coins().any(Coin::is_from_esplora)) {
        (true, false) => coin::bitcoins,
        (false, true) => coin::satoshis,
        _ => bail!("its scripts are neither Esplora's nor Bitcoin Core's, so its unit is unknown"),
    };
    let coinbase = matches!(inputs, [only] if only.is_coinbase());
    let inputs = coin::each(inputs, |_, input| {
        let spends = coin::outpoint(input.txid.get(), input.vout.0);
        let prevout = input.prevout.as_ref();
        let value = prevout.and_then(|coin| coin.value.0).map(amount).transpose()?;
        prevout.map(Coin::lock).unwrap_or_default().input(spends, value)
    })?;
    let outputs = coin::each(outputs, |position, output| {
        let value = amount(output.value.0.context("an output has no value")?)?;
        output.lock().output(output.n.0.unwrap_or(position), value, None)
    })?;
    let status = record.status.as_ref().filter(|status| status.confirmed != Some(false));
    Ok(Transaction {
        height: status.and_then(|status| status.block_height.get()),
        time: status.and_then(|status| status.block_time.get()).or(record.blocktime.get()),
        ..coin::transaction(txid, (!coinbase).then_some(inputs), outputs, [None, None])?
    })
}

impl Vin<'_> {
    fn is_coinbase(&self) -> bool {
        self.is_coinbase.0 == Some(true)
            || self.coinbase.is_some()
            || self.txid.get() == Some(Txid([0; 32]))
    }
}

impl Coin<'_> {
    fn is_from_esplora(&self) -> bool {
        let members = [&self.scriptpubkey, &self.scriptpubkey_type, &self.scriptpubkey_address];
        members.iter().any(|member| member.is_some())
    }

    fn lock(&self) -> Lock<'_> {
        match &self.core_script {
            Some(script) => Lock {
                address: script.address.as_deref().or(sole(&script.addresses)),
                script_hex: script.hex.as_deref(),
                kind: script.kind.as_deref(),
            },
            None => Lock {
                address: self.scriptpubkey_address.as_deref(),
                script_hex: self.scriptpubkey.as_deref(),
                kind: self.scriptpubkey_type.as_deref(),
            },
        }
    }
}
