//! A case of format 1, with every kind of entry, which each later version must still open.
//!
//! When this fails, mend the program and leave the file alone. Its story is made up: a ransom of
//! 1 BTC, of which a mule takes half to an exchange.

use super::open;
use crate::support::Home;

const RANSOM: &str = "33GUTubrotUxTG97x57yNqKD7W2PKJViFJ";
const CUSTOMER: &str = "38NDo8Zap28zq7iwvzy2EuqoemTjs5DoSc";
const DEPOSIT: &str = "c3b9fb78a452ce2fc90cff1608510235503e3b727683b71c7fefee54198bad63";
const EXCLUDED_MERGE: &str = "283128acef14943c127f7327ca8f57e7cd7c31ec6c5546de5d62ab16a2f9758a";
const REPLY: &str = "One round payment arrives and is split at once.";

fn copy() -> (Home, String) {
    let home = Home::new();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/format-1.hoplens");
    let path = home.write("stored.hoplens", std::fs::read(stored).unwrap());
    (home, path)
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in\n{text}");
    }
}

#[test]
fn its_screens_show_its_work() {
    let (home, path) = copy();
    let mut screen = open(&home, &path, &[]);
    screen.resize(160, 60);
    let mut shows = |keys, parts: &[&str]| assert_holds(&screen.press(keys).text(), parts);
    shows("1", &[RANSOM, "34 of 34 nodes", "pinned", "note Paid in full", "Sample ransom"]);
    shows("2", &["1. blackmail", REPLY]);
    shows("3", &["3 wallets", "Sample ransom", "1 merge excluded by you"]);
    shows("4", &["service: Sample exchange", "0.50000000 BTC", "0.29900000 BTC", "0.00100000 BTC"]);
    shows("5", &["6 of 8 open", "1 listed, 3 exposed, 3 none found, 1 invalid"]);
    shows("j", &["escalated", "note =Freeze requested"]);
    shows("j j", &["one vote: blackmail"]);
    shows("C", &["g.llm4tg", "originals from 127.0.0.1:18743", "requests to 127.0.0.1:18743"]);
}

#[test]
fn its_report_holds_its_work() {
    let (home, path) = copy();
    assert_holds(
        &home.text(&["report", &path]),
        &[
            DEPOSIT,
            "was unspent, and is spent by",
            CUSTOMER,
            "through a service",
            "among 3 wallets",
            "1 dismissed, 1 escalated",
            "=Freeze requested",
            "Paid in full",
            EXCLUDED_MERGE,
            "You are helping an investigator",
            REPLY,
            "in the case",
            "127.0.0.1:18743",
        ],
    );
}

#[test]
fn its_results_are_computed_again_from_its_evidence() {
    let (home, path) = copy();
    let trace = home.json(&["trace", RANSOM, "--case", &path]);
    let ends = trace["ends"].as_array().unwrap().iter().map(|end| end["sats"].as_u64().unwrap());
    assert_eq!(ends.collect::<Vec<_>>(), [50_000_000, 29_900_000, 20_000_000, 100_000]);
    let exposure = home.json(&["exposure", CUSTOMER, "--case", &path]);
    assert_eq!(exposure["findings"][0]["kind"], "through_service");
}
