//! From a ransom payment to its cash-out, and from a sanctioned address to a defensible answer.

use hoplens::chain::Transaction;
use hoplens::chain::sketch::{address, spending, transaction, txid};
use serde_json::Value;

use crate::replay::{Dialect, Replay, Response};
use crate::support::{Home, data};

pub const WANNACRY: &str = "12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw";

fn ends(trace: &Value) -> Vec<(&str, u64)> {
    let ends = trace["ends"].as_array().unwrap().iter();
    ends.map(|end| (end["reason"].as_str().unwrap(), end["sats"].as_u64().unwrap())).collect()
}

/// Owners are spelled by short names.
fn addressed(transactions: &[Transaction]) -> Vec<Transaction> {
    transactions.iter().map(|tx| tx.map_owners(|name| address(name).as_str().into())).collect()
}

fn ransom() -> Vec<Transaction> {
    let paid = transaction(1, &[], &[("ransom", 100_000_000)]);
    let outputs = [("kept", 20_000_000), ("deposit", 50_000_000), ("mixing", 29_900_000)];
    let split = spending(2, &[(&paid, 0)], &outputs);
    let sweep = spending(3, &[(&split, 1)], &[("hot", 49_990_000)]);
    let payout = spending(4, &[(&sweep, 0)], &[("customer", 49_980_000)]);
    let others = transaction(5, &[], &["p1", "p2", "p3", "p4"].map(|name| (name, 29_900_000)));
    let coins = [(&split, 2), (&others, 0), (&others, 1), (&others, 2), (&others, 3)];
    let mix = spending(6, &coins, &["m1", "m2", "m3", "m4", "m5"].map(|name| (name, 29_899_000)));
    vec![paid, split, sweep, payout, others, mix]
}

/// A home that has the ransom's labels installed, and a server that knows its transactions.
pub fn setting(exchange: &str) -> (Home, Replay) {
    let (home, server) = (Home::new(), Replay::new(Dialect::Blockstream, addressed(&ransom())));
    home.write("config.toml", server.config());
    let [ransom, deposit] = ["ransom", "deposit"].map(address);
    let labels = format!(
        "address,label,category\n{ransom},Locker,ransomware\n{deposit},{exchange},exchange\n"
    );
    home.text(&["labels", "add", &home.write("known.csv", labels)]);
    (home, server)
}

pub const LIVE: [&str; 4] = ["--from", "replay", "--case", "one.hoplens"];

#[test]
fn a_ransom_is_followed_on_a_server_exported_and_replayed_without_it() {
    let (home, server) = setting("Bourse");
    let start = address("ransom").to_string();
    let payments =
        home.json(&["trace", &start, "--from", "replay", "--payments", "--amount", "1btc"]);
    assert_eq!(payments["payments"][0]["confirmations"], 6);

    let coin = format!("{}:0", payments["payments"][0]["txid"].as_str().unwrap());
    let trace = home.json(&[&["trace", &coin, "--export", "freeze.csv"], &LIVE[..]].concat());
    let expected = [
        ("service", 50_000_000),
        ("coinjoin", 29_900_000),
        ("unspent", 20_000_000),
        ("fee", 100_000),
    ];
    assert_eq!((trace["traced_sats"].as_u64(), ends(&trace)), (Some(100_000_000), expected.into()));
    assert_eq!(trace["deposits"][0]["spent_by"], txid(3).to_string());
    assert!(!trace.to_string().contains(address("customer").as_str()));
    let freeze = std::fs::read_to_string(home.path().join("freeze.csv")).unwrap();
    let deposit = format!("service,50000000,{},{},1,", address("deposit"), txid(2));
    assert!(freeze.contains(&deposit) && freeze.lines().count() == 5, "{freeze}");

    let asked = server.requests().len();
    let again = home.json(&["trace", &coin, "--case", "one.hoplens"]);
    assert_eq!((ends(&again), server.requests().len()), (expected.into(), asked));
}

#[test]
fn the_next_day_shows_what_moved_and_keeps_the_overrides() {
    let (home, server) = setting("Bourse");
    let (start, change) = (address("ransom").to_string(), format!("{}:0", txid(2)));
    home.text(&[&["trace", &start, "--change", &change], &LIVE[..]].concat());
    let mut later = ransom();
    later.push(spending(9, &[(&later[1], 0)], &[("away", 19_000_000)]));
    server.replace(addressed(&later));
    let trace = home.json(&[&["trace", &start], &LIVE[..]].concat());
    let moved = &trace["movement"]["moves"][0];
    assert_eq!((&moved["kind"], &moved["traced_sats"]), (&"spent".into(), &20_000_000.into()));
    assert_eq!(trace["steps"][0]["change"]["by_analyst"], true);
}

#[test]
fn a_failing_server_leaves_coins_not_followed_and_never_unspent() {
    let (home, server) = setting("Bourse");
    let broken = format!("{}/outspend", txid(2));
    server.misbehave(move |request| {
        request.target.contains(&broken).then(|| Response::new(400, "no"))
    });
    let run =
        home.run(&["trace", &txid(1).to_string(), "--from", "replay", "--json"]).assert().code(3);
    let trace = serde_json::from_slice(&run.get_output().stdout).unwrap();
    assert_eq!(
        ends(&trace),
        [("service", 50_000_000), ("fee", 100_000), ("not_followed", 49_900_000)]
    );
}

#[test]
fn an_exposure_is_fetched_recorded_and_computed_again() {
    let (home, _server) = setting("Bourse");
    let screen =
        |name, flags: &[&str]| home.json(&[&["exposure", address(name).as_str()], flags].concat());
    let kept = screen("kept", &[&LIVE[..], &["--depth", "3", "--at-height", "5"]].concat());
    assert_eq!(
        (&kept["class"], &kept["findings"][0]["sats"]),
        (&"paid_by_listed".into(), &20_000_000.into())
    );
    assert_eq!(screen("kept", &["--case", "one.hoplens"])["scope"], kept["scope"]);
    let customer = screen("customer", &LIVE);
    assert_eq!(customer["findings"][0]["kind"], "through_service");
    assert!(customer["class"].is_null() || customer["class"] == "community_only");
}

#[test]
fn bad_starts_and_filters_get_one_line_before_any_request() {
    let (home, server) = setting("Bourse");
    let start = address("ransom").to_string();
    let error = |args: &[&str], status| {
        home.error(&[&["trace", "--from", "replay"], args].concat(), status)
    };
    assert!(error(&["1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNb"], 1).contains("checksum"));
    assert!(error(&["abc:1"], 1).contains("txid:vout"));
    assert!(error(&[&start, "--amount", "546"], 2).contains("546sat"));
    assert!(error(&[&txid(1).to_string(), "--paid", "2017-05-12"], 2).contains("need an address"));
    assert!(server.requests().is_empty());
    assert!(error(&[&format!("{}:7", txid(1))], 1).contains("not its output"));
}

#[test]
fn the_demo_reads_as_a_folded_tree() {
    let seed = hoplens::demo::economy().seed.to_string();
    insta::assert_snapshot!(Home::new().text(&["trace", &seed, "--from", "demo"]));
}

#[test]
#[ignore = "needs the real data"]
fn wannacry_is_accounted_for_to_the_satoshi() {
    for rule in ["proportional", "fifo"] {
        let trace = Home::new().json(&[
            "trace",
            WANNACRY,
            "--from",
            &data("chain/wannacry"),
            "--rule",
            rule,
        ]);
        assert_eq!(trace["traced_sats"], 1_786_713_037);
        assert_eq!(
            ends(&trace),
            [("unspent", 9_600_000), ("fee", 1_581_311), ("not_followed", 1_775_531_726)]
        );
        assert_eq!(trace["ends"][2]["count"], 4);
    }
}

#[test]
#[ignore = "needs the real data"]
fn wannacrys_cash_out_was_paid_by_a_listed_address() {
    let (chain, labels) = (data("chain/wannacry"), data("labels/tagpacks/ransomware.yaml"));
    let cash_out = "16dfTuSx4f78eQ81PzTgBtBDyZ7QhNZ8Vy";
    let found = Home::new().json(&["exposure", cash_out, "--from", &chain, "--labels", &labels]);
    assert_eq!(found["class"], "paid_by_listed");
    assert_eq!(found["findings"][0]["sats"], 902_796_322);
    assert_eq!(found["findings"][0]["paths"][0]["listed"], WANNACRY);
}

#[test]
fn an_exposure_says_when_its_lists_are_missing_or_old() {
    let (home, server) = (Home::new(), Replay::new(Dialect::Blockstream, addressed(&ransom())));
    home.write("config.toml", server.config());
    let kept = address("kept");
    let exposure = ["exposure", kept.as_str(), "--from", "replay"];
    let text = home.text(&exposure);
    assert!(text.contains("not screened") && !text.contains("no flow"), "{text}");

    let old = format!("address,category,date\n{},scam,2015-01-01\n", address("elsewhere"));
    home.text(&["labels", "add", &home.write("old.csv", old)]);
    assert!(home.json(&exposure)["gaps"].to_string().contains("older than 30 days"));
}
