mod formats;
mod parquet;
mod streams;

use std::fs;

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::*;
use crate::chain::sketch::txid;

/// An Esplora payment from A to B.
fn esplora(number: u32) -> Value {
    json!({
        "txid": txid(number),
        "vin": [{"txid": txid(number + 1000), "vout": 1, "prevout": {"scriptpubkey_address": "A", "value": 30}}],
        "vout": [{"scriptpubkey_address": "B", "value": 29}],
        "status": {"confirmed": true, "block_height": 7, "block_time": 1_485_352_980},
    })
}

fn read_bytes(bytes: &[u8]) -> Result<Records> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    read(&[file.path().into()], &Progress::default())
}

fn refusal(result: Result<Records>) -> String {
    format!("{:#}", result.unwrap_err())
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
