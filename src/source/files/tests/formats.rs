use super::*;
use crate::chain::{Ledger, Outpoint, Parent, Sats, Script, Transaction};

const TAPROOT_SCRIPT: &str = "5120667bdd93c7c029767fd516d2ea292624b938fefefa175ac9f1220cf508963ff3";
const TAPROOT: &str = "bc1pveaamy78cq5hvl74zmfw52fxyjun3lh7lgt44j03ygx02zyk8lesgk06f6";

fn records(json: Value) -> Result<Records> {
    parse(json.to_string().as_bytes())
}

fn one(json: Value) -> Transaction {
    let [tx] = records(json).unwrap().transactions.try_into().unwrap();
    tx
}

fn gaps(json: Value) -> String {
    Ledger::new(records(json).unwrap()).gaps().iter().join("\n")
}

fn core(value: f64, script: Value) -> Value {
    json!({"txid": txid(1), "vin": [{"coinbase": "00"}], "vout": [{"n": 0, "value": value, "scriptPubKey": script}]})
}

fn etl(height: u32, output: Value) -> Value {
    json!({"hash": txid(height), "block_number": height, "block_timestamp": 1_485_352_980, "is_coinbase": true, "outputs": [output]})
}

fn explorer(input: Value) -> Value {
    json!({"hash": txid(1), "time": 1_485_352_980, "vin_sz": 1, "inputs": [input], "out": [{"n": 0, "addr": "B", "value": 9}]})
}

#[test]
fn every_format_gives_the_same_payment() {
    let expected = one(esplora(1));
    assert_eq!((expected.fee(), expected.height), (Some(Sats(1)), Some(7)));
    let coin = |owner, btc| json!({"value": btc, "scriptPubKey": {"address": owner}});
    let block = json!({"height": 7, "time": 1_485_352_980, "nTx": 1, "tx": [{
        "txid": txid(1), "hash": txid(2),
        "vin": [{"txid": txid(1001), "vout": 1, "prevout": coin("A", 0.000_000_3)}],
        "vout": [coin("B", 0.000_000_29)],
    }]});
    assert_eq!(one(json!({"result": block, "error": null, "id": 1})), expected);
    for time in ["2017-01-25 14:03:00 UTC", "2017-01-25T15:03:00+01:00", "1485352980000"] {
        let big_query = json!({
            "hash": txid(1), "block_number": "7", "block_timestamp": time, "is_coinbase": "false",
            "inputs": [{"spent_transaction_hash": txid(1001), "spent_output_index": "1", "addresses": ["A"], "value": "3E+1"}],
            "outputs": [{"index": "0", "addresses": [" B "], "value": "29"}],
        });
        assert_eq!(one(big_query), expected, "{time}");
    }
}

#[test]
fn cores_decimals_are_rounded_and_its_whole_numbers_are_btc() {
    assert_eq!(one(core(0.29, json!({}))).output_sats(), Sats(29_000_000));
    let mut whole = core(0.0, json!({}));
    whole["vout"][0]["value"] = json!(50);
    assert_eq!(one(whole).output_sats(), Sats(5_000_000_000));
}

#[test]
fn an_amount_whose_unit_is_in_doubt_is_refused() {
    let refused = |json, cause: &str| assert!(refusal(records(json)).contains(cause), "{cause}");
    refused(etl(1, json!({"address": "A", "value": 50.0})), "unit is unknown");
    refused(json!({"txid": txid(1), "vin": [], "vout": [{"value": "50"}]}), "unit is unknown");
    refused(etl(1, json!({"addresses": ["A"], "value": 0.29})), "0.29 is not a possible number");
    refused(etl(1, json!({"addresses": ["A"], "value": -1})), "negative");
    refused(core(29_000_000.0, json!({})), "more than there is");
}

#[test]
fn a_script_gives_the_address_that_an_old_exporter_did_not_know() {
    let stand_in =
        json!({"addresses": ["nonstandard01"], "script_hex": TAPROOT_SCRIPT, "value": 30_000});
    for json in [
        core(0.0003, json!({"address": TAPROOT})),
        core(0.0003, json!({"address": TAPROOT.to_uppercase()})),
        core(0.0003, json!({"hex": TAPROOT_SCRIPT})),
        etl(1, stand_in),
    ] {
        let output = &one(json).outputs[0];
        assert_eq!((output.owner.as_deref(), output.value), (Some(TAPROOT), Sats(30_000)));
    }
    assert_eq!(one(etl(1, json!({"addresses": ["A", "B"], "value": 1}))).outputs[0].owner, None);
}

#[test]
fn a_bare_key_is_told_from_its_address() {
    let mut tx = explorer(json!({}));
    tx["out"] = json!([
        {"n": 0, "addr": "A", "value": 5_000_000_000u64, "script": format!("41{}ac", "04".repeat(65))},
        {"n": 1, "addr": "A", "value": 1094, "script": format!("76a914{}88ac", "00".repeat(20))},
        {"n": 2, "value": 0, "script": "6a00"},
    ]);
    let scripts = one(tx.clone()).outputs.iter().map(|output| output.script).collect_vec();
    assert_eq!(scripts, [Script::PublicKey, Script::Ordinary, Script::Data]);
    assert!(gaps(tx).contains("(P2PK), which an address look-up may omit"));
}

#[test]
fn a_payment_without_prevouts_or_inputs_is_no_coinbase() {
    let changed = |mut json: Value, member: &str, value| {
        json[member] = value;
        json
    };
    for json in [
        changed(esplora(1), "vin", json!([{"txid": txid(2), "vout": 0, "prevout": null}])),
        changed(esplora(1), "vin", json!([])),
        changed(etl(1, json!({"addresses": [], "value": 1})), "is_coinbase", json!(false)),
        changed(explorer(json!({})), "fee", json!(200)),
        changed(explorer(json!({})), "inputs", json!([])),
        explorer(json!({"script": format!("4730{}", "00".repeat(70))})),
        explorer(json!({"script": "", "witness": "02"})),
    ] {
        assert!(!one(json.clone()).coinbase, "{json}");
        assert!(
            ["no prevouts", "left out of"].iter().any(|words| gaps(json.clone()).contains(words))
        );
    }
    assert!(one(explorer(json!({"script": "04ffff001d0102", "prev_out": null}))).coinbase);
    assert!(
        one(explorer(json!({"prev_out": {"n": u32::MAX, "tx_index": 0, "value": 0}}))).coinbase
    );
    assert!(one(changed(esplora(1), "vin", json!([{"is_coinbase": true, "txid": ""}]))).coinbase);
}

#[test]
fn histories_report_their_totals() {
    let tx = explorer(json!({"prev_out": {"tx_index": 5, "n": 2, "addr": "A", "value": 10}}));
    let spends = Outpoint { parent: Parent::ExplorerId(5), vout: 2 };
    assert_eq!(one(tx.clone()).inputs[0].spends, Some(spends));
    let stats =
        json!({"address": "B", "chain_stats": {"tx_count": 258}, "mempool_stats": {"tx_count": 2}});
    for json in [
        json!({"address": "B", "n_tx": 260, "txs": [tx]}),
        json!({"addresses": [{"address": "B", "n_tx": 260}], "txs": [tx]}),
        json!([stats, esplora(1)]),
    ] {
        assert_eq!(gaps(json), "a partial history: 1 of 260 transactions (B)");
    }
}

#[test]
fn a_skipped_short_or_stale_block_is_named() {
    let row = |height| etl(height, json!({"addresses": ["A"], "value": 1}));
    assert_eq!(gaps(json!([row(100), row(101), row(103)])), "1 block missing (block 102)");
    let header = json!({"type": "block", "hash": txid(0), "number": 100, "transaction_count": 2});
    assert_eq!(gaps(json!([header, row(100)])), "1 block held only in part (block 100)");
    for (member, value) in [("main_chain", json!(false)), ("confirmations", json!(-1))] {
        let stale = json!({"hash": txid(0), "height": 7, member: value, "tx": [esplora(1)]});
        let records = records(json!({"blocks": [stale]})).unwrap();
        assert!(records.transactions.is_empty() && records.coverage.blocks.is_empty());
        assert!(records.coverage.gaps[0].summary.contains("off the main chain"));
    }
}

#[test]
fn a_block_of_bare_txids_says_what_to_ask_for() {
    assert!(refusal(records(json!({"height": 1, "tx": [txid(1)]}))).contains("getblock HASH 3"));
}

#[test]
fn an_owner_cannot_steer_a_terminal() {
    assert!(
        refusal(records(core(1.0, json!({"address": "A\u{1b}[2J"})))).contains("not an address")
    );
}

proptest::proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_value_in_any_member_gives_a_sound_ledger_or_an_error(format in 0..4usize, member: usize, value in 0..9usize) {
        let mut json = [
            esplora(1),
            json!({"height": 1, "nTx": 1, "tx": [core(1.0, json!({"hex": TAPROOT_SCRIPT}))]}),
            etl(1, json!({"index": 0, "addresses": ["A"], "value": 1})),
            json!({"address": "B", "n_tx": 1, "txs": [explorer(json!({"prev_out": {"n": 0, "value": 9}}))]}),
        ][format].clone();
        let (mut node, mut path) = (&mut json, member);
        while let size @ 1.. = node.as_object().map_or(node.as_array().map_or(0, Vec::len), |map| map.len()) {
            node = match node {
                Value::Object(map) => map.values_mut().nth(path % size).unwrap(),
                list => &mut list[path % size],
            };
            path /= size;
        }
        *node = json!([null, -1, u32::MAX, u64::MAX, 1e300, "", "é", [], {}])[value].clone();
        if let Ok(records) = records(json) {
            let ledger = Ledger::new(records);
            proptest::prop_assert!(ledger.transactions().all(|(_, tx)| tx.output_sats() <= Sats::ALL_MONEY));
        }
    }
}
