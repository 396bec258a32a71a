//! The transactions that a replay server holds, and their spelling in each API.

use std::collections::HashMap;

use hoplens::chain::{
    Ledger, Name, Outpoint, Parent, Sats, Script, Transaction, TxIndex, Txid, sketch,
};
use serde_json::{Value, json};

use super::Dialect;

pub struct Chain {
    pub ledger: Ledger,
    pub dialect: Dialect,
    /// Real files' own JSON, which is served as it is.
    pub native: HashMap<String, Value>,
}

pub fn block_hash(height: u32) -> String {
    format!("{height:064x}")
}

pub fn height_of(hash: &str) -> Option<u32> {
    u32::from_str_radix(hash, 16).ok()
}

impl Chain {
    /// Keeps the transactions within `value` that are spelled as this dialect spells them.
    pub fn adopt(&mut self, value: &Value) {
        let id = match self.dialect {
            Dialect::BlockchainCom => value["hash"].as_str().filter(|_| value["out"].is_array()),
            Dialect::Core => value["txid"].as_str().filter(|_| value["hash"].is_string()),
            _ => value["txid"].as_str().filter(|_| value["status"].is_object()),
        };
        match (id, value) {
            (Some(id), _) => drop(self.native.insert(id.into(), value.clone())),
            (_, Value::Array(items)) => items.iter().for_each(|item| self.adopt(item)),
            (_, Value::Object(members)) => members.values().for_each(|item| self.adopt(item)),
            _ => {}
        }
    }

    /// Newest first, and so the unconfirmed before the rest.
    pub fn history(&self, address: &str) -> Vec<TxIndex> {
        let activity = self.ledger.find_address(address).map(|at| self.ledger.activity(at));
        activity.unwrap_or_default().iter().rev().copied().collect()
    }

    pub fn is_confirmed(&self, tx: &TxIndex) -> bool {
        self.ledger.transaction(*tx).height.is_some()
    }

    /// By txid or `tx_index`.
    pub fn find(&self, name: &str) -> Option<TxIndex> {
        match name.parse() {
            Ok(txid) => self.ledger.find_transaction(txid),
            Err(_) => {
                let mut all = self.ledger.transactions().map(|(at, _)| at);
                all.find(|&at| Ok(self.explorer_id(at)) == name.parse())
            }
        }
    }

    pub fn tip(&self) -> u32 {
        self.ledger.transactions().filter_map(|(_, tx)| tx.height).max().unwrap_or(0)
    }

    /// With the coinbase first; `None` if nothing is held at that height.
    pub fn block(&self, height: u32) -> Option<Vec<TxIndex>> {
        let held = self.ledger.transactions().filter(|(_, tx)| tx.height == Some(height));
        let mut block: Vec<_> = held.map(|(at, _)| at).collect();
        block.sort_by_key(|&at| !self.ledger.transaction(at).coinbase);
        (!block.is_empty()).then_some(block)
    }

    pub fn header(&self, height: u32) -> Option<Value> {
        let block = self.block(height)?;
        let (hash, size) = (block_hash(height), block.len());
        let previous = height.checked_sub(1).map(block_hash);
        let time = self.ledger.transaction(block[0]).time;
        Some(match self.dialect {
            Dialect::BlockchainCom => json!({"hash": hash, "prev_block": previous,
                "height": height, "time": time, "n_tx": size, "main_chain": true}),
            Dialect::Core => json!({"hash": hash, "previousblockhash": previous,
                "height": height, "time": time, "nTx": size}),
            _ => json!({"id": hash, "previousblockhash": previous,
                "height": height, "timestamp": time, "tx_count": size}),
        })
    }

    pub fn whole_block(&self, height: u32) -> Option<Value> {
        let mut block = self.header(height)?;
        block["tx"] = self.list(&self.block(height)?);
        Some(block)
    }

    pub fn list<'a>(&self, transactions: impl IntoIterator<Item = &'a TxIndex>) -> Value {
        transactions.into_iter().map(|&at| self.spell(at)).collect()
    }

    pub fn spell(&self, at: TxIndex) -> Value {
        let tx = self.ledger.named(at);
        match (self.native.get(&tx.txid.to_string()), self.dialect) {
            (Some(native), _) => native.clone(),
            (_, Dialect::BlockchainCom) => self.with_prev_outs(at, &tx),
            _ => self.with_vin(&tx),
        }
    }

    fn with_vin(&self, tx: &Transaction) -> Value {
        let coin = |owner: &Option<Name>, value: Sats, kind| match self.dialect {
            Dialect::Core => json!({"value": value.btc(),
                "scriptPubKey": {"hex": script(kind), "address": owner}}),
            _ => {
                json!({"value": value, "scriptpubkey": script(kind), "scriptpubkey_address": owner})
            }
        };
        let inputs = tx.inputs.iter().map(|input| {
            json!({"txid": input.spends.map(|coin| self.parent_txid(coin)),
                "vout": input.spends.map(|coin| coin.vout),
                "prevout": input.value.map(|value| coin(&input.owner, value, input.script))})
        });
        let vin = match (tx.coinbase, self.dialect) {
            (false, _) => inputs.collect(),
            (true, Dialect::Core) => json!([{"coinbase": "0100"}]),
            (true, _) => json!([{"is_coinbase": true, "prevout": null}]),
        };
        let vout: Value = tx.outputs.iter().map(|o| coin(&o.owner, o.value, o.script)).collect();
        let mut spelled = json!({"txid": tx.txid, "vin": vin, "vout": vout});
        if self.dialect != Dialect::Core {
            spelled["status"] = json!({"confirmed": tx.height.is_some(),
                "block_height": tx.height, "block_time": tx.time});
        }
        spelled
    }

    fn with_prev_outs(&self, at: TxIndex, tx: &Transaction) -> Value {
        let inputs = tx.inputs.iter().map(|input| {
            let parent = input.spends.and_then(|coin| self.ledger.find_parent(coin.parent));
            json!({"prev_out": {"addr": input.owner, "value": input.value,
                "tx_index": parent.map(|parent| self.explorer_id(parent)),
                "n": input.spends.map(|coin| coin.vout)}})
        });
        let inputs = if tx.coinbase { json!([{"script": "0100"}]) } else { inputs.collect() };
        let out = tx.outputs.iter().map(|output| {
            let spend = self.ledger.spend_of(at, output.vout);
            let spenders = spend.iter().map(|by| json!({"tx_index": self.explorer_id(by.tx)}));
            json!({"n": output.vout, "addr": output.owner, "value": output.value,
                "script": script(output.script), "spent": spend.is_some(),
                "spending_outpoints": spenders.collect::<Value>()})
        });
        json!({"hash": tx.txid, "tx_index": self.explorer_id(at), "block_height": tx.height,
            "time": tx.time, "inputs": inputs, "out": out.collect::<Value>()})
    }

    fn explorer_id(&self, at: TxIndex) -> u64 {
        let tx = self.ledger.transaction(at);
        tx.explorer_id.unwrap_or(u64::from_be_bytes(tx.txid.0[..8].try_into().unwrap()) >> 16)
    }

    /// A parent that is known only by its `tx_index` gets a made-up txid.
    fn parent_txid(&self, coin: Outpoint) -> Txid {
        match (self.ledger.find_parent(coin.parent), coin.parent) {
            (Some(at), _) => self.ledger.transaction(at).txid,
            (_, Parent::Txid(txid)) => txid,
            (_, Parent::ExplorerId(id)) => sketch::txid(id as u32),
        }
    }
}

fn script(kind: Script) -> String {
    match kind {
        Script::Ordinary => String::new(),
        Script::PublicKey => format!("21{}ac", "02".repeat(33)),
        Script::Data => "6a".into(),
    }
}
