use std::sync::mpsc::channel;

use itertools::Itertools;
use serde_json::{Value, json};

use super::{address, desk};
use crate::model_server::{ModelServer, Provider};
use crate::replay::Response;
use crate::support::{Home, data};

const LIVE: [&str; 4] = ["triage", "alerts.csv", "--from", "replay"];
const CASE: [&str; 3] = ["triage", "--case", "desk.hoplens"];

fn outcomes(queue: &Value) -> Vec<&str> {
    queue["rows"].as_array().unwrap().iter().map(|row| row["outcome"].as_str().unwrap()).collect()
}

fn json_and_notes(home: &Home, args: &[&str], status: i32) -> (Value, String) {
    let output = home.run(args).arg("--json").assert().code(status).get_output().clone();
    (serde_json::from_slice(&output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn two_hundred_alerts_all_get_an_outcome_and_a_restart_refetches_nothing() {
    let (home, server) = desk(192);
    server.misbehave(|request| {
        (request.number == 150).then(|| Response::new(429, "").header("Retry-After", "0"))
    });
    let queue = home.json(&LIVE);

    let first = ["listed", "exposed", "exposed", "none_found", "none_found"];
    let expected =
        [&first[..], &["none_found", "incomplete"], &["none_found"; 185], &first, &["invalid"; 3]];
    assert_eq!(outcomes(&queue), expected.concat());
    let rows = &queue["rows"];
    assert_eq!(rows[1]["columns"], json!({"Alert ID": "A-2", "Amount": "1,5"}));
    assert_eq!(
        [&rows[1]["direction"], &rows[1]["inbound_sats"]],
        [&json!("inbound"), &json!(50_000)]
    );
    assert_eq!([&rows[193]["duplicate_of"], &rows[193]["rank"], &rows[197]["line"]], [2, 4, 201]);
    assert_eq!([&rows[4]["groups"][0], &rows[5]["groups"][0]], ["W1"; 2]);
    assert_eq!(rows[6]["reason"], "200 of 1,000 transactions searched");
    assert!(rows[197]["reason"].as_str().unwrap().contains("checksum"));
    assert!(queue["gaps"].to_string().contains("a longer indirect flow can be missed"));

    let asked = server.requests().len();
    assert_eq!(home.json(&LIVE), queue);
    assert_eq!(server.requests().len(), asked);
}

#[test]
fn a_run_that_was_killed_goes_on_where_it_stopped() {
    let (home, server) = desk(60);
    let (reached, midway) = channel();
    server.misbehave(move |request| {
        (request.number >= 80)
            .then(|| reached.send(()))
            .map(|_| Response::new(429, "").header("Retry-After", "30"))
    });
    let mut child = home.process(&LIVE).spawn().unwrap();
    midway.recv().unwrap();
    child.kill().unwrap();
    child.wait().unwrap();

    server.misbehave(|_| None);
    let before = server.requests();
    assert_eq!(outcomes(&home.json(&LIVE)).iter().counts()[&"incomplete"], 1);
    let early = address("c1");
    assert!(before.iter().any(|request| request.target.contains(&early)));
    assert!(
        server.requests()[before.len()..].iter().all(|request| !request.target.contains(&early))
    );
}

#[test]
fn an_address_that_the_server_keeps_refusing_holds_up_no_other() {
    let (home, server) = desk(12);
    let refused = address("c8");
    server.misbehave(move |request| {
        request.target.contains(&refused).then(|| Response::new(429, ""))
    });
    let (queue, _) = json_and_notes(&home, &LIVE, 3);
    assert_eq!(outcomes(&queue)[7..10], ["none_found", "incomplete", "none_found"]);
    assert!(queue["rows"][8]["reason"].as_str().unwrap().contains("429"));
}

#[test]
fn a_budget_that_the_user_sets_binds_the_whole_list() {
    let (home, server) = desk(30);
    let queue = home.json(&[&LIVE[..], &["--max-requests", "10"]].concat());
    assert_eq!(server.requests().len(), 10);
    assert!(queue["rows"][29]["reason"].as_str().unwrap().contains("budget"));
    assert_eq!([outcomes(&queue)[0], outcomes(&queue)[29]], ["listed", "incomplete"]);
}

#[test]
fn going_deeper_finds_an_indirect_flow_and_reopens_its_dismissed_row() {
    let (home, _server) = desk(8);
    let shallow = home.json(&[&LIVE[..], &CASE[1..], &["--dismiss", "remainder"]].concat());
    assert_eq!(shallow["rows"][3]["decision"], "dismissed");
    let rows = &home.json(&[&CASE[..], &["--from", "replay", "--depth", "3"]].concat())["rows"];
    assert_eq!(
        [&rows[3]["class"], &rows[3]["decision"], &rows[3]["reopened"]],
        [&json!("indirect_flow"), &Value::Null, &json!(true)]
    );
    assert_eq!(rows[4]["decision"], "dismissed");
    assert_eq!(&home.json(&[&LIVE[..], &CASE[1..]].concat())["rows"], rows);
}

#[test]
fn a_failed_screening_does_not_replace_a_good_one() {
    let (home, server) = desk(8);
    let good = home.json(&[&LIVE[..], &CASE[1..]].concat());
    std::fs::remove_dir_all(home.path().join("cache")).unwrap();
    server.misbehave(|_| Some(Response::new(500, "")));
    let (failed, notes) = json_and_notes(&home, &[&LIVE[..], &CASE[1..]].concat(), 3);
    assert!(outcomes(&failed)[1] == "incomplete" && notes.contains("keeps that one"), "{notes}");
    assert_eq!(home.json(&CASE), good);
}

#[test]
fn decisions_open_on_another_machine_and_export_as_text() {
    let (home, _server) = desk(8);
    home.text(&[&LIVE[..], &CASE[1..]].concat());
    home.text(&[&CASE[..], &["--escalate", "1-2", "--note", "=1+1"]].concat());
    home.text(&[&CASE[..], &["--reopen", "2", "--note", "later"]].concat());
    let elsewhere = Home::new();
    elsewhere.write("desk.hoplens", std::fs::read(home.path().join("desk.hoplens")).unwrap());
    assert_eq!(elsewhere.json(&CASE), home.json(&CASE));

    elsewhere.text(&[&CASE[..], &["--export", "out.csv"]].concat());
    let mut csv = csv::Reader::from_path(elsewhere.path().join("out.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, String>> =
        csv.deserialize().try_collect().unwrap();
    let decided = |at: usize| ["Alert ID", "decision", "note"].map(|name| rows[at][name].as_str());
    assert_eq!(
        [decided(0), decided(1)],
        [["A-1", "escalated", "'=1+1"], ["A-2", "", "'=1+1; later"]]
    );
    assert_eq!(rows.len(), 16);
}

#[test]
fn without_a_source_or_labels_nothing_passes_as_none_found() {
    let (home, server) = desk(8);
    assert_eq!(outcomes(&home.json(&LIVE[..2]))[..2], ["listed", "incomplete"]);
    assert!(server.requests().is_empty());
    home.text(&["labels", "remove", "list.csv"]);
    let (queue, notes) = json_and_notes(&home, &LIVE, 0);
    assert_eq!(outcomes(&queue)[..13], ["incomplete"; 13]);
    assert!(notes.contains("no labels are loaded"), "{notes}");
}

#[test]
fn mistakes_are_one_line_before_any_request() {
    let (home, server) = desk(8);
    for (more, cause) in [
        (&["--dismiss", "1"][..], "--case"),
        (&["--dismiss", "17", "--case", "desk.hoplens"], "no row 17"),
        (&["--export", "./alerts.csv"], "overwrite"),
        (&["--ask", "1", "--model", "none"], "no model is named"),
    ] {
        assert!(home.error(&[&LIVE[..], more].concat(), 2).contains(cause), "{more:?}");
    }
    assert!(home.error(&["triage", "gone.csv", "--from", "replay"], 1).contains("gone.csv"));
    assert!(server.requests().is_empty());
}

#[test]
fn models_are_asked_only_after_their_cost_and_change_no_rank() {
    let home = Home::new();
    let pool = ModelServer::saying(Provider::Openai, r#"{"result": ["pool"], "reason": "x"}"#);
    let unsure =
        ModelServer::saying(Provider::Anthropic, r#"{"result": ["unknown"], "reason": "x"}"#);
    let config = format!(
        "{}input_price = 1.0\noutput_price = 2.0\n{}",
        pool.config("one"),
        unsure.config("two")
    );
    home.write("config.toml", format!("[ask]\ngraphs_per_class = 1\n{config}"));
    let actor = &hoplens::demo::economy().actors[1].address;
    home.write("alerts.txt", format!("{actor}\n{}", address("absent")));
    let ask = [
        "triage",
        "alerts.txt",
        "--from",
        "demo",
        "--ask",
        "1-2",
        "--model",
        "one",
        "--model",
        "two",
    ];

    let (before, quote) = json_and_notes(&home, &ask, 0);
    assert!(quote.contains("at most $0.0") && quote.contains("no prompt was sent"), "{quote}");
    assert!(pool.chats().is_empty() && unsure.chats().is_empty());

    let (mut after, _) = json_and_notes(&home, &[&ask[..], &["--yes"]].concat(), 0);
    let opinion = after["rows"][0]["model_opinion"].take().to_string();
    assert!(
        opinion.contains("models differ") && opinion.contains("; random forest: "),
        "{opinion}"
    );
    assert_eq!(after, before);
    assert!(!pool.chats().into_iter().exactly_one().unwrap().to_string().contains(actor.as_str()));
}

#[test]
#[ignore = "needs the WannaCry histories and the ransomware TagPack"]
fn around_wannacry_each_row_gets_its_outcome() {
    let home = Home::new();
    let (chain, labels) = (data("chain/wannacry"), data("labels/tagpacks/ransomware.yaml"));
    let (ransom, cash_out) =
        ("12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw", "16dfTuSx4f78eQ81PzTgBtBDyZ7QhNZ8Vy");
    home.write(
        "alerts.txt",
        [ransom, cash_out, "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa", "nonsense"].join("\n"),
    );
    let queue = home.json(&["triage", "alerts.txt", "--from", &chain, "--labels", &labels]);
    assert_eq!(outcomes(&queue), ["listed", "exposed", "incomplete", "invalid"]);
    assert_eq!(queue["rows"][1]["class"], "paid_by_listed");
}
