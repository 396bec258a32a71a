//! What each level sends, and how it scores the replies.

use itertools::Itertools;
use serde_json::json;

use super::{CLASSIFY, classified, has_gap, home, sent, server, with};
use crate::model_server::{Ending, ModelServer, Provider, messages};
use crate::pty::Pty;

fn level(level: &str) -> Vec<&str> {
    CLASSIFY.map(|arg| if arg == "3" { level } else { arg }).into()
}

#[test]
fn the_cost_is_shown_and_nothing_is_sent_without_yes() {
    let model = server(classified);
    let home = home(&(model.config("m") + "input_price = 1000.0\noutput_price = 0.0\n"));
    let quote = home.text(&CLASSIFY);
    assert!(quote.contains(&format!("m at {}: 6 prompts", model.host())), "{quote}");
    assert!(quote.contains("stops at ask.spending_cap ($5.00)"), "{quote}");
    assert!(model.chats().is_empty() && !home.path().join("run.jsonl").exists());

    let scores = sent(&home, &CLASSIFY, 3);
    assert!(has_gap(&scores, "spending_cap") && (1..6).contains(&model.chats().len()), "{scores}");
}

#[test]
fn level_3_scores_each_model_and_names_what_is_malformed() {
    let (right, biased) = (server(classified), server(|_| json!({"result": ["pool", "ponzi"]})));
    let cut = ModelServer::ending(Provider::Anthropic, r#"{"result": ["pool"]}"#, Ending::Length);
    let home = home(&(right.config("m") + &biased.config("biased") + &cut.config("cut")));
    home.write("set/pool/broken.llm4tg", "Layer 0: what");
    let scores = sent(&home, &with(&CLASSIFY, &["biased", "cut", "--plots", "plots"]), 0);

    let of = |measure: &str| ["m", "biased", "cut"].map(|run| scores["runs"][run][measure].clone());
    let pools = scores["runs"]["m"]["per_class"]["pool"]["support"].as_f64().unwrap();
    assert_eq!(of("n"), [6, 6, 6]);
    assert_eq!(
        (of("accuracy"), of("top3")),
        ([1.0, pools / 6.0, 0.0].map(Into::into), [1.0, 1.0, 0.0].map(Into::into))
    );
    assert!(has_gap(&scores, "broken.llm4tg") && has_gap(&scores, ".llm4tg: cut off for length"));
    assert_eq!(home.json(&["eval", "score", "run.jsonl"])["runs"], scores["runs"]);
    insta::assert_snapshot!(home.text(&["eval", "score", "run.jsonl"]));
    assert_eq!(home.path().join("plots").read_dir().unwrap().count(), 7);
    for chat in right.chats() {
        let seeds = messages(&chat)[0].lines().filter(|line| line.starts_with("n0 address"));
        assert_eq!(seeds.unique().count(), 7, "six references, and a query that is none of them");
    }
}

#[test]
fn a_prompt_that_a_window_shrank_stays_a_gap_of_the_file() {
    let model = server(classified);
    let home = home(&(model.config("m") + "context_tokens = 1500\nreply_tokens = 100\n"));
    sent(&home, &CLASSIFY, 0);
    let scores = home.json(&["eval", "score", "run.jsonl"]);
    assert!(has_gap(&scores, "the smallest window shrinks 6 prompts"), "{scores}");
}

#[test]
fn the_demo_and_a_tiny_model_are_marked_everywhere() {
    let model = server(|_| json!({"result": ["pool"]}));
    let home = home(&model.config("m").replace("mock-1", "SmolLM2-135M"));
    let tiny = sent(&home, &CLASSIFY, 0);
    assert_eq!(tiny["runs"]["m"]["plumbing_only"], "SmolLM2-135M is a tiny model");

    let demo =
        ["eval", "run", "demo", "--level", "3", "--features", "--out", "demo.jsonl", "--yes"];
    let text = home.text(&with(&demo, &["--limit", "2", "--plots", "plots", "--model", "m"]));
    assert!(text.contains("m*") && text.contains("plumbing only") && text.contains("simulated"));
    for plot in home.path().join("plots").read_dir().unwrap() {
        assert!(std::fs::read_to_string(plot.unwrap().path()).unwrap().contains("plumbing only"));
    }
    let chat = model.chats().pop().unwrap();
    assert!(messages(&chat)[0].contains("S2-2 = ") && !messages(&chat)[0].contains("Layer 0"));
    let mixed = home.error(&with(&CLASSIFY, &["--references", "demo"]), 1);
    assert!(mixed.contains("simulated"), "{mixed}");
}

#[test]
fn level_1_marks_each_format_apart_and_gives_no_facts_away() {
    let model = server(|prompt| {
        let maxima =
            ["in_degree", "out_degree", "in_value", "out_value", "diff_degree", "diff_value"];
        let mut global =
            serde_json::Value::from_iter(maxima.map(|m| (format!("max_{m}_node"), "n1")));
        global["max_in_value_node"] = "n0".into();
        let n0 = json!({"in_degree": 1, "out_degree": 0, "in_value": 7, "out_value": 0, "special_info": 0});
        let n1 = json!({"in_degree": 2, "out_degree": 2, "in_value": 9.5, "out_value": 9, "special_info": true});
        match prompt.contains("<graphml") {
            true => json!({"global": global}),
            false => json!({"global": global, "nodes": {"n0": n0, "n1": n1}}),
        }
    });
    let home = home(&model.config("m"));
    let scores = sent(&home, &with(&level("1"), &["--format", "llm4tg,compact,graphml"]), 0);
    let counts = |run: &str, measure: &str| {
        ["correct", "total"].map(|part| scores["runs"][run]["measures"][measure][part].clone())
    };
    for run in ["m llm4tg", "m compact"] {
        assert_eq!(counts(run, "struct_correctness"), [12, 12]);
        assert_eq!(counts(run, "global_in_degree"), [12, 12]);
        assert_eq!(counts(run, "global_in_value"), [0, 12]);
        assert_eq!(counts(run, "node_out_degree"), [18, 24]);
        assert_eq!(counts(run, "node_in_value"), [12, 24]);
        assert_eq!(counts(run, "node_special_info_t"), [12, 12]);
    }
    assert_eq!(counts("m graphml", "struct_correctness"), [0, 12]);
    assert_eq!(counts("m graphml", "node_in_degree"), [0, 0]);

    let with_facts = home.text(&["ask", "set/pool/0.llm4tg", "--dry-run"]);
    let heading = with_facts.lines().find(|line| line.contains("all 2 nodes")).unwrap();
    assert!(model.chats().iter().all(|chat| !messages(chat)[0].contains(heading)));
}

#[test]
fn level_2_is_checked_by_code_and_graded_by_keyboard() {
    let model = server(|_| {
        json!({"result": [
            {"feature": "Two payers\u{1b}[2J", "reason": "n1 has in_degree 2."},
            {"feature": "A hub", "reason": "n0 has in_degree 50."},
        ]})
    });
    let home = home(&model.config("m"));
    let run = &sent(&home, &with(&level("2"), &["--limit", "2"]), 0)["runs"]["m"];
    assert_eq!([&run["checks"]["wrong"], &run["meaningful"]["total"]], [2, 0]);
    assert_eq!(run["checks"]["faultless_traits"]["share"], 0.5);
    let grade = ["eval", "grade", "run.jsonl"];
    assert!(home.error(&grade, 2).contains("terminal"));

    let mut pty = Pty::start(&home, &grade);
    pty.wait_for("1 of 4").wait_for("q quit").send("g").wait_for("n1 transaction");
    pty.send("4").wait_for("2 of 4").send("u").wait_for("graded low").send("1").wait_for("→ high");
    pty.send("3").wait_for("3 of 4").wait_for("50✗[n0 in_degree is 1]").send("q");
    assert!(pty.exit().success() && pty.is_restored());
    assert!(!pty.written.windows(4).any(|bytes| bytes == b"\x1b[2J"));

    let mut pty = Pty::start(&home, &grade);
    pty.wait_for("1 of 2").send("2").wait_for("2 of 2").signal("TERM");
    assert!(pty.exit().success() && pty.is_restored());
    let run = &home.json(&["eval", "score", "run.jsonl"])["runs"]["m"];
    assert_eq!(
        run["grades"],
        json!({"high": 1, "average-flawed": 1, "average-irrelevant": 1, "low": 0})
    );
}

#[test]
fn wrong_usage_is_one_line() {
    let model = server(classified);
    let home = home(&model.config("m"));
    assert!(home.error(&CLASSIFY[..7], 2).contains("yours are m"));
    assert!(home.error(&with(&level("2"), &["--features"]), 2).contains("only level 3"));
    assert!(home.error(&with(&level("1"), &["--per-class", "1"]), 2).contains("no references"));
    assert!(home.error(&with(&CLASSIFY, &["--features"]), 1).contains("no features"));
    assert!(
        home.error(&["eval", "score", "config.toml"], 1).contains("config.toml: it is no file of")
    );
}
