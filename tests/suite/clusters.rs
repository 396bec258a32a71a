use serde_json::{Value, json};

use crate::support::{Home, data};

fn seed() -> &'static str {
    hoplens::demo::economy().seed.as_str()
}

fn demo(home: &Home, args: &[&str]) -> Value {
    home.json(&[&["clusters", "--from", "demo"], args].concat())
}

#[test]
fn a_merge_is_explained_and_excluding_it_parts_the_wallet() {
    let home = &Home::new();
    let wallet = &demo(home, &[seed()])["wallets"][0];
    assert_eq!((&wallet["size"], &wallet["guessed"]), (&json!(3), &json!([])));
    let sibling = wallet["addresses"][1].as_str().unwrap();

    let why = demo(home, &["--why", seed(), sibling]);
    assert_eq!((&why["same_wallet"], &why["guess"]), (&json!(true), &json!(false)));
    let txid = why["transactions"][0]["txid"].as_str().unwrap();
    assert_eq!(demo(home, &["--why", seed(), sibling, "--exclude", txid])["same_wallet"], false);
}

#[test]
fn guesses_and_coinjoins_merge_only_when_asked() {
    let home = &Home::new();
    let (plain, merged) = (demo(home, &[]), demo(home, &["--merge-coinjoins"]));
    assert_eq!((&plain["guesses"], &plain["simulated"]), (&json!(0), &json!(true)));
    assert_eq!(plain["coinjoins"][0]["protocol"], "joinmarket");
    assert_eq!(merged["clusters"], plain["clusters"].as_u64().unwrap() + 1);

    let peels = demo(home, &["--guess-peels"])["guesses"].as_u64().unwrap();
    assert!(peels >= 30 && demo(home, &["--guess-change"])["guesses"].as_u64().unwrap() > peels);
    assert!(home.text(&["clusters", "--from", "demo", "--guess-change"]).contains("by a guess"));
}

#[test]
fn the_export_has_every_cluster_and_says_that_it_is_simulated() {
    let home = &Home::new();
    let summary = demo(home, &["--export", "wallets.csv"]);
    let table = std::fs::read_to_string(home.path().join("wallets.csv")).unwrap();
    assert!(table.lines().nth(1).unwrap().ends_with("false,simulated data"));
    let last = table.lines().last().unwrap().split(',').next().unwrap().parse::<u64>().unwrap();
    assert_eq!(summary["clusters"], last + 1);
}

#[test]
#[ignore = "needs the real data"]
fn histories_that_are_not_loaded_are_a_gap() {
    let (home, files) = (Home::new(), data("chain/wannacry"));
    let gaps = |args: &[&str]| {
        home.json(&[&["clusters", "--from", &files], args].concat())["gaps"].to_string()
    };
    let (whole, passing) =
        ("12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw", "1FQQ86tMuvhQ4Ruyggbb8j7iaNfUZ69gpY");
    assert!(gaps(&[]).contains("3,769 of 3,773 addresses are seen only in passing"));
    assert_eq!(gaps(&[whole]), "[]");
    assert!(gaps(&[passing]).contains("a wallet may be larger"));
    assert!(gaps(&["--why", whole, passing]).contains(passing));
}

#[test]
fn a_mistake_gets_one_line() {
    let home = Home::new();
    let error = |args: &[&str]| home.error(&[&["clusters", "--from", "demo"], args].concat(), 1);
    let absent = "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa";
    assert!(error(&["--why", seed(), absent]).contains("is not in the source"));
    assert!(error(&[&absent.replace('a', "b")]).contains("checksum"));
    assert!(error(&["--exclude", &"0".repeat(64)]).contains("is not in the source"));
}

#[test]
#[ignore = "needs the real data"]
fn plain_clusters_equal_those_computed_independently() {
    let expected = std::fs::read_to_string(data("chain/expected.json")).unwrap();
    let expected: serde_json::Map<String, Value> = serde_json::from_str(&expected).unwrap();
    for (set, figures) in expected {
        let found = Home::new().json(&["clusters", "--merge-coinjoins", "--from", &data(&set)]);
        for field in ["clusters", "largest"] {
            assert_eq!(found[field], figures[field], "{field} of {set}");
        }
    }
}

#[test]
#[ignore = "needs the real data"]
fn real_coinjoins_are_known_and_real_payouts_are_not() {
    let found = |set: &str| -> Vec<String> {
        let summary = Home::new().json(&["clusters", "--from", &data(&format!("chain/{set}"))]);
        let spell = |found: &Value| {
            let doubt = if found["only_possible"] == true { "?" } else { "" };
            format!("{}{doubt}", found["protocol"].as_str().unwrap())
        };
        let mut all: Vec<_> = summary["coinjoins"].as_array().unwrap().iter().map(spell).collect();
        all.sort();
        all.dedup();
        all
    };
    assert_eq!(found("esplora/whirlpool-coinjoin.json"), ["whirlpool"]);
    assert_eq!(found("esplora/joinmarket-coinjoin.json"), ["joinmarket?"]);
    assert_eq!(found("esplora/mempool-2024.jsonl.gz"), ["joinmarket?", "wasabi2", "whirlpool"]);
    for set in ["wannacry", "esplora/batch-withdrawal-143.json", "esplora/dust-attack-555.json"] {
        assert!(found(set).is_empty(), "{set}");
    }
}
