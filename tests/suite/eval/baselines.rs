//! The classic classifiers, in `eval baselines` and beside the models.

use hoplens::tui::headless::Headless;
use itertools::Itertools;

use super::{graph, has_gap, home, server};

#[test]
fn all_six_learn_a_plain_set_and_repeat_themselves() {
    let home = home("");
    let scores = home.json(&["eval", "baselines", "set"]);
    for name in ["tree", "forest", "boosting", "svm", "mlp", "gnn"] {
        let run = &scores["runs"][name];
        assert_eq!([&run["n"], &run["top1_correct"]], [6, 6], "{name}");
        assert!(run["plumbing_only"].is_null());
    }
    assert_eq!(home.json(&["eval", "baselines", "set"]), scores);
}

#[test]
fn a_copy_of_a_reference_is_not_asked_about() {
    let home = home("");
    home.write("other/pool/copy.llm4tg", graph(900, 20_000));
    home.write("other/ponzi/new.llm4tg", graph(2, 400_000_000));
    let args = ["eval", "baselines", "set", "--references", "other", "--classifier", "tree"];
    assert_eq!(home.json(&args)["runs"]["tree"]["n"], 11);
}

#[test]
fn the_demos_features_are_marked_as_plumbing_and_have_no_gnn() {
    let scores = home("").json(&["eval", "baselines", "demo", "--features"]);
    assert_eq!(scores["runs"]["svm"]["plumbing_only"], "the data is simulated");
    assert!(scores["runs"]["gnn"].is_null() && has_gap(&scores, "the GNN is left out"));
}

#[test]
fn a_table_scores_the_same_however_it_is_saved_or_sorted() {
    let home = home("");
    let row =
        |at: usize| format!("{},{}.5,{}", ["pool", "ponzi"][at % 2], at % 2 * 9 + at % 13, at % 7);
    let rows = (0..60).map(row).collect_vec();
    home.write("clean.csv", format!("label,value,degree\n{}\n", rows.join("\n")));
    let saved =
        rows.iter().rev().map(|row| row.rsplit(',').join(";")).join("\r\n").replace('.', ",");
    home.write("saved.csv", format!("\u{feff}Addresses\r\n\r\nDegree;Value;Class\r\n{saved}"));
    let [clean, saved] =
        ["clean.csv", "saved.csv"].map(|file| home.json(&["eval", "baselines", file]));
    assert_eq!((&clean["runs"], &clean["runs"]["mlp"]["n"]), (&saved["runs"], &12.into()));
}

#[test]
fn ask_shows_a_forest_that_never_saw_the_query_and_casts_no_vote() {
    let model = server(|_| serde_json::json!({"result": ["ponzi"]}));
    let home = home(&model.config("m"));
    let ask = ["ask", "set/pool/3.llm4tg", "--references", "set"];
    let forest = &home.json(&super::with(&ask, &["--dry-run"]))["classifier"];
    assert_eq!(
        (&forest["ranking"][0]["class"], &forest["references"]),
        (&"pool".into(), &11.into())
    );
    assert!(model.requests().is_empty());
    let text = home.text(&super::with(&ask, &["--model", "m", "--case", "a.hoplens"]));
    let verdicts = "vote: ponzi\n\n== random forest: pool 100%; it knows only 2 of the 8 classes";
    assert!(text.contains(verdicts) && text.matches("knows only").count() == 1, "{text}");
    assert!(!model.chats()[0].to_string().contains("forest"));
    assert!(home.text(&["report", "a.hoplens"]).contains("random forest: pool 100%; it knows"));

    let mut screen = Headless::demo(home.path()).unwrap();
    assert!(screen.press("2").text().contains("random forest: "));
}
