//! Each API's routes, with the paging that its documentation or source describes.

use hoplens::chain::TxIndex;
use serde_json::{Value, json};

use super::chain::{Chain, block_hash, height_of};
use super::{Dialect, Request, Response};

pub fn answer(chain: &Chain, request: &Request) -> Response {
    let response = match chain.dialect {
        Dialect::BlockchainCom => blockchain_com(chain, request).map(Response::json),
        Dialect::Core => core(chain, request),
        _ => esplora(chain, request),
    };
    response.unwrap_or(Response::new(404, "not found"))
}

fn esplora(chain: &Chain, request: &Request) -> Option<Response> {
    let over_electrum = chain.dialect == Dialect::Electrum;
    let split = |address| -> (Vec<_>, Vec<_>) {
        chain.history(address).into_iter().partition(|tx| chain.is_confirmed(tx))
    };
    let after = |list: &[TxIndex], cursor| {
        let cursor = chain.find(cursor)?;
        list.iter().position(|&tx| tx == cursor).map(|at| at + 1)
    };
    Some(Response::json(match request.route()[..] {
        ["address", address] => {
            let (confirmed, waiting) = split(address);
            json!({"address": address, "chain_stats": {"tx_count": confirmed.len()},
                "mempool_stats": {"tx_count": waiting.len()}})
        }
        ["address", address, "txs"] if chain.dialect == Dialect::Blockstream => {
            let (confirmed, waiting) = split(address);
            chain.list(waiting.iter().take(50).chain(confirmed.iter().take(25)))
        }
        ["address", address, "txs"] => {
            let history = chain.history(address);
            let start = match request.parameter("after_txid").map(|txid| after(&history, txid)) {
                Some(None) if !over_electrum => return Some(Response::new(422, "unknown txid")),
                start => start.flatten().unwrap_or(0),
            };
            chain.list(history[start..].iter().take(if over_electrum { 10 } else { 50 }))
        }
        ["address", address, "txs", "chain", cursor] if !over_electrum => {
            let (confirmed, _) = split(address);
            let start = after(&confirmed, cursor).unwrap_or(confirmed.len());
            chain.list(confirmed[start..].iter().take(25))
        }
        ["tx", txid] => chain.spell(chain.find(txid)?),
        ["tx", txid, "outspends"] => {
            let at = chain.find(txid)?;
            let outspend = |vout| match chain.ledger.spend_of(at, vout) {
                Some(by) if !over_electrum => {
                    let txid = chain.ledger.transaction(by.tx).txid;
                    json!({"spent": true, "txid": txid, "vin": by.input})
                }
                spend => json!({"spent": spend.is_some()}),
            };
            chain.ledger.transaction(at).outputs.iter().map(|o| outspend(o.vout)).collect()
        }
        ["blocks", "tip", "height"] => chain.tip().into(),
        ["block-height", height] => {
            let height = height.parse().ok()?;
            return chain.block(height).map(|_| Response::new(200, block_hash(height)));
        }
        ["block", hash] => chain.header(height_of(hash)?)?,
        ["block", hash, "txs", start] => {
            let (block, start) = (chain.block(height_of(hash)?)?, start.parse::<usize>().ok()?);
            if !over_electrum && start % 25 != 0 {
                return Some(Response::new(400, "start index must be a multiple of 25"));
            }
            let rest = block.get(start..).filter(|rest| !rest.is_empty())?;
            chain.list(rest.iter().take(if over_electrum { 10 } else { 25 }))
        }
        _ => return None,
    }))
}

fn blockchain_com(chain: &Chain, request: &Request) -> Option<Value> {
    let number = |name| request.parameter(name)?.parse::<usize>().ok();
    Some(match request.route()[..] {
        ["rawaddr", address] => {
            let history = chain.history(address);
            let page = history.iter().skip(number("offset")?).take(number("limit")?.min(50));
            json!({"address": address, "n_tx": history.len(), "txs": chain.list(page)})
        }
        ["rawtx", name] => chain.spell(chain.find(name)?),
        ["latestblock"] => chain.header(chain.tip())?,
        ["block-height", height] => {
            let main = chain.whole_block(height.parse().ok()?)?;
            let orphan =
                json!({"height": main["height"], "time": 1, "main_chain": false, "tx": []});
            json!({"blocks": [orphan, main]})
        }
        ["blocks", milliseconds] => {
            let end = milliseconds.parse::<i64>().ok()? / 1000;
            let listed =
                |block: &Value| (end - 86_400..=end).contains(&block["time"].as_i64().unwrap());
            (0..=chain.tip()).rev().filter_map(|at| chain.header(at)).filter(listed).collect()
        }
        _ => return None,
    })
}

fn core(chain: &Chain, request: &Request) -> Option<Response> {
    let call: Value = serde_json::from_str(&request.body).ok()?;
    let first = &call["params"][0];
    let height = first.as_u64().map(|height| height as u32).or_else(|| height_of(first.as_str()?));
    let result = match call["method"].as_str()? {
        "getblockcount" => Some(chain.tip().into()),
        "getblockhash" => chain.block(height?).and(Some(block_hash(height?).into())),
        "getblockheader" => chain.header(height?),
        "getblock" if call["params"][1] == 3 => chain.whole_block(height?),
        _ => return None,
    };
    let refusal = json!({"result": null, "error": {"code": -8, "message": "out of range"}});
    Some(match result {
        Some(result) => Response::json(json!({"result": result, "error": null, "id": call["id"]})),
        None => Response::new(500, refusal.to_string()),
    })
}
