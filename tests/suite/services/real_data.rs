use hoplens::source::Span;
use serde_json::{Value, json};

use super::*;
use crate::replay::Dialect;
use crate::support::data;

fn assert_figures(ledger: &Ledger, set: &str) {
    let expected = std::fs::read(data("chain/expected.json")).unwrap();
    let expected = &serde_json::from_slice::<Value>(&expected).unwrap()[set];
    let sats: u64 = ledger.transactions().map(|(_, tx)| tx.output_sats().0).sum();
    assert_eq!(
        json!([ledger.transaction_count(), ledger.address_count(), sats]),
        json!([expected["transactions"], expected["addresses"], expected["output_sats"]])
    );
}

#[test]
#[ignore = "needs the real data"]
fn wannacry_comes_whole_from_every_explorer() {
    let addresses = [
        "115p7UMMngoj1pMvkpHijcRdfJNXj6LrLn",
        "12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw",
        "13AM4VW2dhxYgXeQepoHkHSQuy6NgaEb94",
        "16dfTuSx4f78eQ81PzTgBtBDyZ7QhNZ8Vy",
    ];
    for dialect in Dialect::EXPLORERS {
        let server = Replay::files(dialect, &data("chain/wannacry"));
        let user = User::of(&server);
        let mut load = user.open().unwrap().load();
        load.histories(&addresses, &Progress::default());
        assert_figures(&load.ledger(), "chain/wannacry");
        assert_no_failure(&load.ledger());
    }
}

#[test]
#[ignore = "needs the real data"]
fn live_layers_equal_those_of_the_files() {
    let (seed, files) = ("12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw", data("chain/wannacry"));
    let server = Replay::files(Dialect::Blockstream, &files);
    let user = User::of(&server).set("sources.replay", "own = true");
    let nodes = |from| {
        let mut shown = user.saved().json(&["show", seed, "--from", from, "--hops", "3"]);
        let mut nodes = std::mem::take(shown["nodes"].as_array_mut().unwrap());
        // The server takes what it holds for the whole chain, and the files know better.
        nodes.iter_mut().for_each(|node| node["whole_history"] = Value::Null);
        nodes
    };
    let (live, saved) = (nodes("replay"), nodes(&files));
    assert_eq!((live.len(), saved.len()), (1996, 1996));
    live.iter().zip(&saved).for_each(|(live, saved)| assert_eq!(live, saved));
}

#[test]
#[ignore = "needs the real data"]
fn a_real_address_page_is_paged_in_each_esplora_dialect() {
    let set = "chain/esplora/satoshi-genesis-txs.json";
    for dialect in [Dialect::Blockstream, Dialect::Mempool, Dialect::Electrum] {
        let server = Replay::files(dialect, &data(set));
        let ledger = User::of(&server).grow("1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa", ONE_HOP);
        assert_figures(&ledger.unwrap(), set);
    }
}

#[test]
#[ignore = "needs the real data"]
fn real_blocks_come_whole() {
    let cases = [
        ("chain/core/block-739990.json", "739990", Dialect::Core),
        ("chain/core/block-739990.json", "739990", Dialect::Blockstream),
        ("chain/blockchain-com/rawblock-170.json", "170", Dialect::BlockchainCom),
    ];
    for (set, height, dialect) in cases {
        let server = Replay::files(dialect, &data(set));
        let mut user = User::of(&server);
        user.options.span = Span::blocks(height).ok();
        let ledger = user.open().unwrap().whole().unwrap();
        assert_figures(&ledger, set);
        assert_no_failure(&ledger);
    }
}
