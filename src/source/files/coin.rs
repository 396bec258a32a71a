//! The rules for owners and amounts that every format shares.

use anyhow::{Result, ensure};
use bitcoin::hex::FromHex;

use crate::chain::{
    Address, Coverage, Input, Name, Outpoint, Output, Parent, Sats, Script, Transaction, Txid,
    is_stand_in,
};

/// The longest address has 90 characters.
const MAX_NAME_BYTES: usize = 128;

/// What a source says about a coin's locking script.
#[derive(Debug, Clone, Copy, Default)]
pub struct Lock<'a> {
    pub address: Option<&'a str>,
    pub script_hex: Option<&'a str>,
    pub kind: Option<&'a str>,
}

impl Lock<'_> {
    pub fn input(self, spends: Option<Outpoint>, value: Option<Sats>) -> Result<Input> {
        Ok(Input { spends, owner: self.owner()?, value, script: self.script() })
    }

    pub fn output(self, vout: u32, value: Sats, spent: Option<bool>) -> Result<Output> {
        Ok(Output { vout, owner: self.owner()?, value, script: self.script(), spent })
    }

    /// Old exporters give no name, or a made-up one, to kinds of address newer than they are.
    fn owner(self) -> Result<Option<Name>> {
        let given = self.address.map(str::trim_ascii).filter(|name| !name.is_empty());
        if given.is_none_or(is_stand_in)
            && let Some(script) = self.script_hex.and_then(|hex| Vec::from_hex(hex).ok())
            && let Some(address) = Address::from_script(&script)
        {
            return Ok(Some(address.as_str().into()));
        }
        given.map(name).transpose()
    }

    fn script(self) -> Script {
        let hex = self.script_hex.unwrap_or_default().as_bytes();
        match (hex, hex.len(), self.kind) {
            ([b'6', b'a' | b'A', ..], ..) | (.., Some("nulldata" | "op_return")) => Script::Data,
            ([b'2', b'1', .., b'a' | b'A', b'c' | b'C'], 70, _)
            | ([b'4', b'1', .., b'a' | b'A', b'c' | b'C'], 134, _)
            | (.., Some("pubkey" | "p2pk")) => Script::PublicKey,
            _ => Script::Ordinary,
        }
    }
}

/// An owner as the source spells it, but for upper-case bech32.
pub fn name(text: &str) -> Result<Name> {
    // Without an early exit the compiler checks many bytes at a time.
    let printable = text.bytes().fold(true, |all, byte| all & byte.is_ascii_graphic());
    ensure!(printable && text.len() <= MAX_NAME_BYTES, "\"{text:.100}\" is not an address");
    Ok(if text.starts_with("BC1") { text.to_ascii_lowercase().into() } else { text.into() })
}

pub fn outpoint(txid: Option<Txid>, vout: Option<u32>) -> Option<Outpoint> {
    Some(Outpoint { parent: Parent::Txid(txid?), vout: vout? })
}

/// An amount that its format gives in BTC.
pub fn bitcoins(amount: f64) -> Result<Sats> {
    Ok(Sats::from_btc(amount)?)
}

/// An amount that its format gives in satoshis. Every possible one is exact as an `f64`.
pub fn satoshis(amount: f64) -> Result<Sats> {
    let sats = amount as u64;
    ensure!(amount >= 0.0, "the amount {amount} is negative");
    ensure!(
        sats as f64 == amount,
        "{amount} is not a possible number of satoshis, which this format counts in"
    );
    Ok(Sats(sats))
}

/// A transaction of the coins that a source lists, of `stated` inputs and outputs if it says so.
/// `inputs` is `None` for a coinbase.
pub fn transaction(
    txid: Txid,
    inputs: Option<Vec<Input>>,
    mut outputs: Vec<Output>,
    stated: [Option<u32>; 2],
) -> Result<Transaction> {
    outputs.sort_by_key(|output| output.vout);
    ensure!(outputs.is_sorted_by(|a, b| a.vout < b.vout), "it lists an output twice");
    let least_outputs = outputs.last().map_or(1, |last| last.vout.saturating_add(1));
    let omitted = |stated: Option<u32>, least: u32, listed: usize| {
        stated.unwrap_or(0).max(least).saturating_sub(listed as u32)
    };
    let tx = Transaction {
        txid,
        explorer_id: None,
        height: None,
        time: None,
        coinbase: inputs.is_none(),
        omitted_inputs: inputs.as_ref().map_or(0, |inputs| omitted(stated[0], 1, inputs.len())),
        omitted_outputs: omitted(stated[1], least_outputs, outputs.len()),
        inputs: inputs.unwrap_or_default(),
        outputs,
    };
    let moved = tx.input_sats().max(tx.output_sats());
    ensure!(moved <= Sats::ALL_MONEY, "it moves {moved}, which is more than there is");
    Ok(tx)
}

/// Converts numbered items into a list with no spare room, since millions of these are kept.
pub fn each<T, U>(
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    mut convert: impl FnMut(u32, T) -> Result<U>,
) -> Result<Vec<U>> {
    let items = items.into_iter();
    let mut converted = Vec::with_capacity(items.len());
    for (position, item) in (0..).zip(items) {
        converted.push(convert(position, item)?);
    }
    Ok(converted)
}

/// Exporters write blocks row by row, so a row says that its block has at least `position` before it.
pub fn cover_row(coverage: &mut Coverage, tx: &Transaction, position: Option<u32>) {
    if let Some(height) = tx.height {
        coverage.add_block(height, position.map(|position| position.saturating_add(1)));
    }
}
