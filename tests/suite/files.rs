use std::process::Command;

use hoplens::chain::Ledger;
use hoplens::progress::Progress;
use hoplens::source::files;
use serde_json::{Value, json};

use crate::support::{Home, data};

pub const EARLY_CHAIN: &str = "chain/bitcoin-etl/blocks-0-59999.jsonl.gz";
pub const CORE_BLOCK: &str = "chain/core/block-739990.json";

/// Real transactions as a Parquet file that pyarrow wrote.
pub fn parquet(home: &Home, layout: &str, set: &str) -> String {
    let out = home.write(&format!("{layout}.parquet"), "");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/write_parquet.py");
    assert!(
        Command::new("python3")
            .args([script, layout, &data(set), &out])
            .status()
            .unwrap()
            .success()
    );
    out
}

pub fn row(height: u32) -> String {
    let outputs = json!([{"addresses": ["miner"], "value": 1500}]);
    let hash = format!("{height:064x}");
    let row = json!({"hash": hash, "block_number": height, "block_timestamp": 1_485_352_980, "is_coinbase": true, "outputs": outputs});
    format!("{row}\n")
}

#[test]
fn inspect_sums_up_overlapping_files_and_names_a_missing_block() {
    let home = Home::new();
    home.write("exports/a.json", row(100) + &row(101));
    home.write("exports/b.json", row(101) + &row(103));
    let done = home.run(&["inspect", "--from", "exports"]).assert().success();
    done.stderr("gap: 1 block missing (block 102)\n").stdout(
        "Source        files\n\
         Transactions  3\n\
         Addresses     1\n\
         Paid out      0.00004500 BTC\n\
         Times         2017-01-25 14:03 UTC to 2017-01-25 14:03 UTC\n\
         Heights       100 to 103\n\
         Blocks        3\n",
    );
    let json = home.json(&["inspect", "--from", "exports"]);
    assert_eq!(
        (&json["output_sats"], &json["gaps"][0]["subject"]),
        (&json!(4500), &json!("block 102"))
    );
}

#[test]
fn a_bad_file_is_one_line_with_its_name() {
    let home = Home::new();
    home.write("cut.json", row(1) + &row(2)[..99]);
    assert!(
        home.error(&["inspect", "--from", "cut.json"], 1)
            .contains("cut.json: line 2: the JSON breaks off")
    );
    assert!(home.error(&["inspect", "--from", "gone.json"], 1).contains("gone.json"));
    assert!(home.error(&["inspect"], 2).contains("--from"));
}

#[test]
fn a_gzip_bomb_is_refused() {
    use std::io::Write;
    let mut member = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    member
        .write_all(format!("{{\"txs\":[],\"padding\":\"{}\"}}\n", " ".repeat(500_000)).as_bytes())
        .unwrap();
    let home = Home::new();
    home.write("bomb.gz", member.finish().unwrap().repeat(20_000));
    assert!(home.error(&["inspect", "--from", "bomb.gz"], 1).contains("200 times its size"));
}

#[test]
#[ignore = "needs the real data"]
fn every_real_set_gives_its_expected_figures() {
    let expected: Value =
        serde_json::from_slice(&std::fs::read(data("chain/expected.json")).unwrap()).unwrap();
    assert!(expected.as_object().unwrap().len() > 20);
    for (set, figures) in expected.as_object().unwrap() {
        let found = Home::new().json(&["inspect", "--from", &data(set)]);
        for figure in ["transactions", "addresses", "output_sats"] {
            assert_eq!(found[figure], figures[figure], "{figure} of {set}");
        }
    }
}

#[test]
#[ignore = "needs the real data"]
fn real_sets_name_their_gaps_and_no_others() {
    let sets: [(&str, &[&str]); 7] = [
        ("chain/wannacry", &[]),
        (CORE_BLOCK, &[]),
        (EARLY_CHAIN, &["the blocks end at 59,999"]),
        ("chain/blockchain-com/multiaddr.json", &["left out of 26 of 61"]),
        ("chain/blockchain-com/rawblock-blocks-early.jsonl", &["P2PK"]),
        ("chain/core/block-50001-no-prevouts.json", &["no prevouts", "P2PK"]),
        ("chain/bitcoin-etl/blocks-50001-50002-no-prevouts.jsonl", &["no prevouts", "P2PK"]),
    ];
    for (set, words) in sets {
        let ledger = Ledger::new(files::read(&[data(set).into()], &Progress::default()).unwrap());
        let gaps = ledger.gaps();
        let named = gaps.iter().zip(words).all(|(gap, words)| gap.summary.contains(words));
        assert!(named && gaps.len() == words.len(), "{set}: {gaps:?}");
    }
}

#[test]
#[ignore = "needs the real data and pyarrow"]
fn parquet_gives_the_transactions_that_it_was_written_from() {
    let read = |path: String| files::read(&[path.into()], &Progress::default()).unwrap();
    for (layout, set) in [("aws", EARLY_CHAIN), ("aws-spark", CORE_BLOCK), ("bigquery", CORE_BLOCK)]
    {
        assert!(read(parquet(&Home::new(), layout, set)) == read(data(set)), "{layout}");
    }
}
