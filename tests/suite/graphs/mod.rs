//! `show`, `tokens`, `features` and `references`.

mod real_data;
mod references;

use hoplens::chain::sketch::{address, transaction, txid};
use hoplens::demo::economy;
use itertools::Itertools;
use serde_json::Value;

use crate::replay::{Dialect, Replay};
use crate::support::Home;

/// The arguments of a command on the demo's seed.
fn on_demo<'a>(command: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&[command, economy().seed.as_str(), "--from", "demo", "--hops", "3"], more].concat()
}

fn gaps(report: &Value) -> String {
    let gaps = report["gaps"].as_array().unwrap().iter();
    gaps.map(|gap| format!("{} {}\n", gap["summary"], gap["subject"])).collect()
}

#[test]
fn tokens_counts_what_show_prints_and_a_budget_holds_in_each_format() {
    let home = Home::new();
    for format in ["llm4tg", "compact", "graphml", "json"] {
        let flags = ["--format", format, "--budget", "5000"];
        let text = home.text(&on_demo("show", &flags));
        let whole = tiktoken_rs::cl100k_base_singleton().count_ordinary(&text);
        assert!((4000..=5000).contains(&whole), "{format}: {whole}");
        assert_eq!(home.json(&on_demo("tokens", &flags))["tokens"], whole, "{format}");
    }
}

#[test]
fn a_budget_below_the_seed_says_what_the_seed_takes() {
    let error = Home::new().error(&on_demo("show", &["--budget", "10"]), 1);
    assert!(error.contains("smallest sample") && error.contains("budget of 10"), "{error}");
}

#[test]
fn a_saved_graph_keeps_its_gaps_and_its_figures() {
    let home = Home::new();
    let flags = ["--max-nodes", "100", "--nodes", "20"];
    let printed = home.text(&on_demo("show", &flags));
    for file in ["saved.llm4tg", "saved.compact", "saved.GraphML"] {
        home.json(&on_demo("show", &[&flags[..], &["--output", file]].concat()));
        assert_eq!(home.text(&["show", file]), printed);
        let gaps = gaps(&home.json(&["show", file]));
        assert!(
            ["simulated", "cap of 100", "sample keeps"].iter().all(|g| gaps.contains(g)),
            "{gaps}"
        );
    }
}

#[test]
fn utf_16_reads_as_utf_8_does() {
    let home = Home::new();
    let text = home.text(&on_demo("show", &["--nodes", "5"]));
    let wide = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let file =
        home.write("wide.txt", wide.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(home.text(&["show", &file]), text);
}

#[test]
fn a_txid_opens_on_its_main_payer_and_survives_sampling() {
    let [small, large, payee] = ["small", "large", "payee"].map(|name| address(name).to_string());
    let earlier = (1..9).map(|n| transaction(n, &[(&payee, 1 << 40)], &[(&large, 1 << 40)]));
    let wanted = transaction(9, &[(&small, 5), (&large, 7)], &[(&payee, 11)]);
    let server = Replay::new(Dialect::Blockstream, earlier.chain([wanted]).collect());
    let (home, txid) = (Home::new(), txid(9).to_string());
    home.write("config.toml", server.config());
    let nodes = &home.json(&["show", &txid, "--from", "replay", "--nodes", "2"])["nodes"];
    assert_eq!((&nodes[0]["address"], &nodes[1]["txid"]), (&large.into(), &txid.into()));
    assert_eq!((&nodes[0]["in_degree"], &nodes[1]["in_nodes"]), (&8.into(), &["n0"].into()));
}

#[test]
fn a_capped_seed_is_told_once() {
    let seed = address("seed").to_string();
    let paid = (1..=40).map(|number| transaction(number, &[], &[(&seed, 5)]));
    let (home, server) = (Home::new(), Replay::new(Dialect::Blockstream, paid.collect()));
    let config = server.config().replace("[loading]\n", "[loading]\nseed_transactions = 25\n");
    home.write("config.toml", config);
    for command in ["show", "features"] {
        let gaps = gaps(&home.json(&[command, &seed, "--from", "replay"]));
        assert_eq!(gaps.matches("25 of 40 transactions").count(), 1, "{gaps}");
    }
}

#[test]
fn a_mistyped_or_absent_target_says_so_and_a_mistyped_one_costs_no_request() {
    let (home, server) = (Home::new(), Replay::new(Dialect::Blockstream, vec![]));
    home.write("config.toml", server.config());
    let error = |target: &str, from| home.error(&["show", target, "--from", from], 1);
    assert!(error("1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNb", "replay").contains("checksum"));
    assert!(server.requests().is_empty());
    assert!(error(address("unused").as_str(), "demo").contains("is not in this source"));
    assert!(error(address("unused").as_str(), "replay").contains("has no transactions"));
    let broken = home.write("broken.llm4tg", "Layer 0: 1 address nodes\nn0 address: {");
    assert!(error(&broken, "demo").contains("broken.llm4tg: line 2: "));
}

#[test]
fn counting_needs_no_network_and_an_unknown_model_gets_a_named_estimate() {
    let (home, server) = (Home::new(), Replay::new(Dialect::Blockstream, vec![]));
    let model = "name = 'mine'\nprovider = 'openai'\nmodel = 'unheard-of'\ncontext_tokens = 2";
    home.write("config.toml", format!("[[models]]\n{model}\nbase_url = '{}'", server.url()));
    let file = home.write("any.txt", "hello world 1234567");
    let args = ["tokens", "--text", &file, "--proxy", &format!("http://{}", server.host())];
    let report = home.json(&args);
    let model = &report["models"][0];
    assert_eq!((&report["tokens"], &model["fits"]), (&6.into(), &false.into()));
    assert_eq!((&model["estimate"], &model["encoding"]), (&true.into(), &"cl100k_base".into()));
    assert!(home.text(&args).contains("estimate by cl100k_base"));
    assert!(server.requests().is_empty());
}

#[test]
fn the_plot_has_each_format_and_window() {
    let home = Home::new();
    home.text(&on_demo("tokens", &["--max-nodes", "200", "--plot", "formats.svg"]));
    let svg = std::fs::read_to_string(home.path().join("formats.svg")).unwrap();
    for label in ["LLM4TG", "compact", "GraphML", "GEXF", "gpt-4o: 128,000", "cap of 200"] {
        assert!(svg.contains(label), "{label}");
    }
}

#[test]
fn features_need_a_whole_graph_and_come_by_column_name() {
    let home = Home::new();
    let features = home.json(&["features", economy().seed.as_str(), "--from", "demo"]);
    let seed = &home.json(&on_demo("show", &[]))["nodes"][0];
    assert_eq!(features.as_object().unwrap().values().filter(|value| value.is_f64()).count(), 148);
    assert_eq!(features["PAIa11-1"], seed["in_sats"].as_f64().unwrap() / 1e8);
    home.text(&on_demo("show", &["--nodes", "5", "--output", "few.llm4tg"]));
    assert!(home.error(&["features", "few.llm4tg"], 1).contains("a sample has no features"));
}

#[test]
fn the_workbench_shows_the_features_of_the_chosen_address() {
    let home = Home::new();
    let mut workbench = hoplens::tui::headless::Headless::demo(home.path()).unwrap();
    let features = home.json(&["features", economy().seed.as_str(), "--from", "demo"]);
    let value = hoplens::features::spelled(features["S3"].as_f64().unwrap());
    let screen = workbench.press("F").wait_for("Features of n0").text();
    assert!(screen.contains(&format!("{value}  degree correlation")), "{screen}");
    let dialog = screen.lines().skip(1).take(22).map(|line| line.chars().skip(2).take(76).join(""));
    insta::assert_snapshot!("features", dialog.format("\n").to_string());
    assert!(workbench.press("G").text().contains("S9 "));
}
