//! Made-up transactions in a line each, for tests and benchmarks.

use bitcoin::hashes::{Hash, sha256};

use super::{Address, Input, Outpoint, Output, Parent, Sats, Script, Transaction, Txid};

/// A valid address that stands for `name`.
pub fn address(name: &str) -> Address {
    let script = bitcoin::Script::from_bytes(name.as_bytes()).to_p2sh();
    Address::from_script(script.as_bytes()).expect("a P2SH script has an address")
}

pub fn txid(number: u32) -> Txid {
    Txid(sha256::Hash::hash(&number.to_be_bytes()).to_byte_array())
}

/// Transaction `number`, in the block of that height. Without inputs it is a coinbase.
pub fn transaction(number: u32, inputs: &[(&str, u64)], outputs: &[(&str, u64)]) -> Transaction {
    let input = |&(owner, value): &(&str, u64)| Input {
        spends: None,
        owner: Some(owner.into()),
        value: Some(Sats(value)),
        script: Script::Ordinary,
    };
    let output = |(vout, &(owner, value)): (u32, &(&str, u64))| Output {
        vout,
        owner: Some(owner.into()),
        value: Sats(value),
        script: Script::Ordinary,
        spent: None,
    };
    Transaction {
        txid: txid(number),
        explorer_id: None,
        height: Some(number),
        time: Some(1_500_000_000 + 600 * i64::from(number)),
        coinbase: inputs.is_empty(),
        inputs: inputs.iter().map(input).collect(),
        outputs: (0..).zip(outputs).map(output).collect(),
        omitted_inputs: 0,
        omitted_outputs: 0,
    }
}

/// Transaction `number`, which spends the given outputs of earlier ones.
pub fn spending(
    number: u32,
    coins: &[(&Transaction, u32)],
    outputs: &[(&str, u64)],
) -> Transaction {
    let input = |&(parent, vout): &(&Transaction, u32)| {
        let coin = &parent.outputs[vout as usize];
        Input {
            spends: Some(Outpoint { parent: Parent::Txid(parent.txid), vout }),
            owner: coin.owner.clone(),
            value: Some(coin.value),
            script: coin.script,
        }
    };
    Transaction {
        coinbase: false,
        inputs: coins.iter().map(input).collect(),
        ..transaction(number, &[], outputs)
    }
}
