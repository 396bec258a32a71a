use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex::{Captures, Regex};

use super::Outcome::*;
use super::*;
use crate::chain::{Ledger, Records, ReportedHistory, Sats, Transaction, sketch};
use crate::community::EvidenceClass;
use crate::community::{Analysis, UserGraph};
use crate::config::Config;
use crate::label::{Label, Labels, Standing};
use crate::progress::Progress;
use crate::wallet::Rules;

fn address(name: &str) -> String {
    sketch::address(name).to_string()
}

/// `<name>` stands for an address.
fn alerts(text: &str) -> Alerts {
    let text =
        Regex::new(r"<(\w+)>").unwrap().replace_all(text, |name: &Captures| address(&name[1]));
    Alerts::read("alerts.csv", text.as_bytes().into(), None).unwrap()
}

/// A thief with a second address, a victim, payees near and far, and two strangers.
fn transactions() -> Vec<Transaction> {
    let ransom = sketch::transaction(1, &[("victim", 90_000)], &[("thief", 90_000)]);
    let own = sketch::transaction(2, &[], &[("mate", 10_000)]);
    let payees = [("small", 20_000), ("large", 79_454), ("dusted", 546)];
    let split = sketch::spending(3, &[(&ransom, 0), (&own, 0)], &payees);
    let onward = sketch::spending(4, &[(&split, 1)], &[("far", 79_000)]);
    let apart =
        sketch::transaction(5, &[("twin1", 5_000), ("twin2", 5_000)], &[("passing", 9_000)]);
    let all = [ransom, own, split, onward, apart];
    all.map(|tx| tx.map_owners(|name| address(name).into())).into()
}

fn screen(list: &str, listed: &[&str]) -> Queue {
    let mut records = Records::from(transactions());
    for (name, total) in [("twin1", 1), ("twin2", 900), ("dusted", 1), ("unused", 0)] {
        records
            .coverage
            .histories
            .insert(address(name).into(), ReportedHistory { total, as_of: None });
    }
    let mut labels = Labels::default();
    for name in listed {
        let (standing, category) = (Standing::Listed, Some("theft".into()));
        let label = Label {
            standing,
            name: "=Thief".into(),
            category,
            source: "Court".into(),
            date: None,
            designated: None,
        };
        labels.add(&address(name), label);
    }
    let (config, users) =
        (Config::default(), UserGraph::new(Arc::new(Ledger::new(records)), &Rules::default()));
    let scope = config.trace.exposure_scope();
    let alerts = alerts(list);
    let exposures = exposures(&alerts, &users, &labels, &scope);
    let analysis = Analysis::new(
        users.into(),
        labels.into(),
        config.detection(),
        scope.dust_sats,
        &Progress::default(),
    );
    Queue::new(alerts, exposures, &analysis.unwrap(), &HashMap::default())
}

fn outcomes(queue: &Queue) -> Vec<Outcome> {
    queue.alerts.rows.iter().map(|alert| queue.outcome(alert)).collect()
}

#[test]
fn rows_are_ranked_by_their_evidence() {
    let names = ["thief", "mate", "large", "small", "victim", "far", "passing", "dusted", "twin1"];
    let list = names.iter().rev().map(|name| format!("<{name}>\n")).join("");
    let queue = screen(&format!("address\noops\n{list}"), &["thief"]);
    let ranked = queue.ranked().into_iter().map(|at| &queue.alerts.rows[at]).collect_vec();
    assert_eq!(
        ranked.iter().map(|alert| alert.address.clone()).collect_vec()[..9],
        names.map(address)
    );
    assert_eq!(
        ranked.iter().map(|alert| queue.outcome(alert)).collect_vec(),
        [
            Listed, Exposed, Exposed, Exposed, Exposed, Exposed, Incomplete, NoneFound, NoneFound,
            Invalid
        ]
    );
    let red = ranked.iter().filter(|alert| queue.result(alert).is_some_and(Screened::implicates));
    assert_eq!(red.count(), 2);
    assert!(queue.reason(ranked[4]).contains("possible victim"));
    assert!(queue.reason(ranked[7]).contains("inbound dust, not exposure"));
}

#[test]
fn only_a_whole_history_gives_none_found() {
    let queue = screen("<twin1>\n<unused>\n<twin2>\n<passing>\n<absent>", &["thief"]);
    assert_eq!(outcomes(&queue), [NoneFound, NoneFound, Incomplete, Incomplete, Incomplete]);
    assert_eq!(queue.reason(&queue.alerts.rows[2]), "1 of 900 transactions searched");
    assert_eq!(outcomes(&screen("<twin1>", &[])), [Incomplete]);
    assert_eq!(outcomes(&screen("<absent>", &["absent"])), [Listed]);
}

#[test]
fn rows_that_share_a_wallet_counterparty_or_community_are_grouped() {
    let queue =
        screen("<twin1>\n<small>\n<thief>\n<twin2>\n<victim>\n<twin1>\n<large>", &["thief"]);
    let members = |id: &str| &queue.groups.iter().find(|group| group.id == id).unwrap().addresses;
    let sorted = |names: &[&str]| names.iter().map(|name| address(name)).sorted().collect_vec();
    assert_eq!(members("W1"), &sorted(&["twin1", "twin2"]));
    assert_eq!(members("P1"), &sorted(&["small", "large"]));
    assert!(sorted(&["small", "thief", "victim"]).iter().all(|one| members("C1").contains(one)));
    assert_eq!(queue.grouped(), [2, 4, 6, 1, 3, 0, 5]);
}

#[test]
fn a_decision_follows_its_row_through_another_saving_of_the_file() {
    let keys = |text| alerts(text).rows.into_iter().map(|alert| alert.key).collect_vec();
    let before = keys("id,address\n1,<a>\n2,<a>\n2,<a>");
    assert!(before.iter().all_unique());
    let after = keys("address;id\r\n<b>;0\r\n<a> ;2\r\n<a>;1");
    assert_eq!([&after[1], &after[2]], [&before[1], &before[0]]);
}

#[test]
fn a_dismissal_lapses_on_graver_evidence_only() {
    let (before, after) = (screen("<small>", &["absent"]), screen("<small>", &["thief"]));
    let alert = &before.alerts.rows[0];
    let dismissed = |queue| Decision::new(Verdict::Dismissed, queue, alert);
    assert!(dismissed(&before).has_lapsed(&after, alert));
    assert!(!dismissed(&after).has_lapsed(&after, alert));
    assert!(!dismissed(&after).has_lapsed(&before, alert));
    assert!(!Decision::new(Verdict::Escalated, &before, alert).has_lapsed(&after, alert));
}

#[test]
fn exports_keep_the_lists_columns_and_run_no_formula() {
    let list =
        "id,address,note,id,amount\n@1,<thief>,+x,7,-1.5\n2,<large>\n3,=cmd(),,,,extra\n4,<large>";
    let queue = screen(list, &["thief"]);
    let work = Work { notes: [(address("large"), "=1+1\x1b".into())].into(), ..Work::default() };
    let listing = Listing::new(&queue, &work);
    let row = &listing.rows[3];
    assert_eq!(
        (row.class, row.direction, row.duplicate_of),
        (Some(EvidenceClass::PaidByListed), Some("inbound"), Some(2))
    );
    assert!(row.inbound_sats > Sats(70_000));

    let csv = listing.csv().unwrap();
    let rows: Vec<HashMap<String, String>> =
        csv::Reader::from_reader(csv.as_bytes()).deserialize().try_collect().unwrap();
    let given = ["id", "note (given)", "id (4)", "amount"].map(|name| &rows[0][name]);
    assert_eq!(given, ["'@1", "'+x", "7", "-1.5"]);
    assert!(rows[0]["labels"].starts_with("'=Thief") && rows[0]["reason"].starts_with("'=Thief"));
    assert_eq!(
        [&rows[1]["note"], &rows[2]["address"], &rows[2]["column 6"]],
        ["'=1+1", "'=cmd()", "extra"]
    );
    assert!(rows[1]["gaps"].contains("seen only in passing"));
}

#[test]
fn a_first_line_that_could_be_a_bad_row_is_named() {
    assert_eq!(alerts("oops\n<a>").notes, ["line 1 was read as a heading: oops"]);
    assert!(alerts("Address\n<a>").notes.is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 40, ..Default::default() })]

    #[test]
    fn every_row_gets_one_outcome_whatever_the_order(
        cells in prop::collection::vec(prop_oneof!["<(thief|mate|far|twin1|absent)>", "[a-z0-9 =é]{0,30}"], 1..12),
    ) {
        let outcomes_of = |cells: &[String]| {
            let rows = cells.iter().map(|cell| format!("1,{cell}\n")).join("");
            let queue = screen(&format!("id,address\n{rows}"), &["thief"]);
            assert_eq!(queue.ranked().into_iter().sorted().collect_vec(), (0..cells.len()).collect_vec());
            outcomes(&queue)
        };
        let reversed = cells.iter().rev().cloned().collect_vec();
        prop_assert_eq!(outcomes_of(&cells), outcomes_of(&reversed).into_iter().rev().collect_vec());
    }
}
