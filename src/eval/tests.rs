use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::share::Share;
use super::*;
use crate::source::table::Document;

const CLASSES: &str = "run,truth,pred1,pred2,pred3
a,pool,pool,ponzi,exchange
a,pool,ponzi,pool,exchange
a,pool,pool,,
a,ponzi,ponzi,pool,tumbler
a,ponzi,wallet,ponzi,pool
";
const GRADES: &str = "model,grade\nm,high\nm,Average flawed\nm,average-irrelevant\nm,low\nm,high\n";
const FIGURES: &str =
    ",label,note,coins,split\n0,pool,x,1.5,train\n1,ponzi,y,2,test\n2,pool,z,?,test\n";

fn document(text: &str) -> Document {
    Document::decode(text.into()).unwrap()
}

fn scored(text: &str) -> Value {
    serde_json::to_value(Scores::parse("file".into(), &document(text), 1).unwrap()).unwrap()
}

fn quiz(reply_to_n1: &Value) -> String {
    let global = ["in_degree", "out_degree", "in_value", "out_value", "diff_degree", "diff_value"];
    let global = Value::from_iter(global.map(|figure| (format!("max_{figure}_node"), "n1")));
    let node = |special: Value| json!({"in_degree": 1, "out_degree": 0, "in_value": 0.5, "out_value": 0, "special_info": special});
    let mut nodes = Value::from_iter((0..10).map(|id| (format!("n{id}"), node(7.into()))));
    nodes["n1"] = node(json!(["n0", 1]));
    let truth = json!({"global": global, "nodes": nodes});
    let mut reply = truth.clone();
    reply["nodes"]["n1"] = reply_to_n1.clone();
    format!("{}\n", json!({"model": "m", "truth": truth, "reply": reply}))
}

#[test]
fn wilsons_interval_is_the_published_one() {
    // Newcombe (1998), table II: 81 of 263, and 0 of 20.
    let interval = |right, all| (0..all).map(|at| at < right).collect::<Share>().interval;
    let rounded = |ends: [f64; 2]| ends.map(|end| (end * 1e4).round() / 1e4);
    assert_eq!(rounded(interval(81, 263)), [0.2553, 0.3662]);
    assert_eq!(rounded(interval(0, 20)), [0.0, 0.1611]);
}

#[test]
fn classes_are_scored_and_a_first_choice_that_is_no_class_is_wrong() {
    let run = &scored(CLASSES)["runs"]["a"];
    assert_eq!([&run["accuracy"], &run["top3"], &run["majority_class_accuracy"]], [0.6, 0.8, 0.6]);
    assert_eq!([&run["macro_precision"], &run["macro_f1"]], [0.75, 0.65]);
    assert_eq!(
        run["per_class"]["pool"],
        json!({"precision": 1.0, "recall": 2.0 / 3.0, "f1": 0.8, "support": 3})
    );
    assert_eq!(run["confusion"]["ponzi"], json!([0, 0, 0, 0, 0, 1, 0, 0, 1]));
    let [low, high] = [0, 1].map(|end| run["intervals"]["macro_f1"][end].as_f64().unwrap());
    assert!(low < 0.65 && 0.65 < high);
}

#[test]
fn a_table_as_people_save_it_scores_the_same() {
    let (header, rows) = CLASSES.split_once('\n').unwrap();
    let rows =
        rows.lines().rev().collect::<Vec<_>>().join("\r\n\r\n").replace("pool", "Mining Pool");
    let saved = format!("\u{feff}Results\r\n{}\r\n{rows}", header.to_uppercase()).replace(',', ";");
    assert_eq!(scored(&saved), scored(CLASSES));
}

#[test]
fn a_malformed_row_is_named_and_the_rest_is_scored() {
    let scores = scored(&format!("{GRADES}m,superb\nm,low,5\n"));
    assert_eq!(scores["runs"]["m"]["meaningful"]["share"], 0.6);
    assert!(scores["gaps"][0]["subject"].as_str().unwrap().starts_with("line 7: `superb`"));
    assert!(scores["gaps"][1]["subject"].as_str().unwrap().contains("more cells"));
}

#[test]
fn recorded_quizzes_follow_the_papers_rules() {
    let lenient = json!({"in_degree": "1", "out_degree": "", "in_value": 0.5009, "out_value": 0.002, "special_info": "Yes"});
    let scores = scored(&format!("{}{}{{\n", quiz(&lenient), quiz(&json!({"in_degree": 1}))));
    let counts = |measure: &str| {
        ["correct", "total"].map(|part| scores["runs"]["m"]["measures"][measure][part].clone())
    };
    assert_eq!(counts("struct_correctness"), [1, 2]);
    assert_eq!(counts("global_diff_value"), [1, 1]);
    assert_eq!(counts("node_in_value"), [10, 10]);
    assert_eq!(counts("node_out_degree"), [10, 10]);
    assert_eq!(counts("node_out_value"), [9, 10]);
    assert_eq!(
        (counts("node_special_info_a"), counts("node_special_info_t")),
        ([9, 9].map(Value::from), [1, 1].map(Value::from))
    );
    assert_eq!(scores["gaps"].as_array().unwrap().len(), 1);
}

#[test]
fn row_numbers_and_words_are_no_figures() {
    let figures = Figures::parse(&document(FIGURES), 1).unwrap();
    assert_eq!(
        (figures.columns, figures.training.len(), figures.test.len()),
        (vec!["coins".into()], 1, 1)
    );
    let subjects =
        figures.gaps.iter().map(|gap| gap.subject.as_deref().unwrap()).collect::<Vec<_>>();
    assert_eq!(subjects, ["line 4: coins: `?` is not a number", "note"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_damaged_file_panics(
        which in 0..4usize,
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b",;\n\"{}[]:0-e.x\xff"[..])), 1..6),
    ) {
        let mut bytes = [CLASSES, GRADES, FIGURES, &quiz(&json!({}))][which].as_bytes().to_vec();
        for (at, byte) in edits {
            *at.get_mut(&mut bytes) = byte;
        }
        let document = Document::decode(bytes).unwrap();
        Figures::parse(&document, 1).ok();
        if let Ok(scores) = Scores::parse("file".into(), &document, 1) {
            prop_assert!(!scores.tables().is_empty() && scores.plots().is_ok());
        }
    }
}
