//! The paper's recorded replies and real graphs, and a real llama.cpp server.

use serde_json::Value;

use super::{CLASSIFY, home, with};
use crate::support::{Home, data};

/// Our runs of a recorded file, and the expected ones of its level.
fn scored(file: &str, level: &str) -> Vec<(Value, Value)> {
    let scores = Home::new().json(&["eval", "score", &data(&format!("evaluation/{file}"))]);
    let expected = std::fs::read(data("evaluation/expected.json")).unwrap();
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    let (runs, expected) =
        (scores["runs"].as_object().unwrap(), expected[level].as_object().unwrap());
    assert_eq!((runs.len(), &scores["gaps"]), (expected.len(), &Value::Array(Vec::new())));
    expected.iter().map(|(name, expected)| (runs[name].clone(), expected.clone())).collect()
}

fn assert_close(ours: &Value, expected: &Value) {
    match expected {
        Value::Object(fields) => {
            let figures = fields.iter().filter(|(name, _)| *name != "source");
            figures.for_each(|(name, expected)| assert_close(&ours[name], expected));
        }
        _ => assert!(
            (ours.as_f64().unwrap() - expected.as_f64().unwrap()).abs() < 1e-12,
            "{ours} {expected}"
        ),
    }
}

#[test]
#[ignore = "needs real data"]
fn the_recorded_replies_give_the_papers_scores() {
    for (ours, expected) in scored("level1.jsonl", "level1") {
        for (measure, counts) in expected.as_object().unwrap() {
            let ours = &ours["measures"][measure];
            assert_eq!([&ours["correct"], &ours["total"]], [&counts[0], &counts[1]], "{measure}");
        }
    }
    for (ours, expected) in scored("level2_grades.csv", "level2") {
        assert_close(&ours["grades"], &expected);
    }
    for (ours, expected) in scored("level3.csv", "level3") {
        assert_close(&ours, &expected);
    }
}

#[test]
#[ignore = "needs real data"]
fn the_classifiers_keep_up_with_scikit_learn() {
    let scores = Home::new().json(&["eval", "baselines", &data("evaluation/basd8-roots.csv")]);
    let theirs =
        [("tree", 0.418), ("forest", 0.427), ("boosting", 0.473), ("svm", 0.437), ("mlp", 0.476)];
    for (name, theirs) in theirs {
        let run = &scores["runs"][name];
        assert_eq!(run["n"], 764);
        assert!(run["accuracy"].as_f64().unwrap() >= theirs - 0.03, "{name}: {}", run["accuracy"]);
    }
}

#[test]
#[ignore = "needs llama.cpp"]
fn a_real_server_answers_every_level() {
    let url = std::env::var("HOPLENS_TEST_LLM").expect("HOPLENS_TEST_LLM is the server's base URL");
    let model = "name = 'm'\nprovider = 'llama-cpp'\nmodel = 'smollm2'\nreply_tokens = 60";
    for level in ["1", "2", "3"] {
        let home = home(&format!("[[models]]\n{model}\nbase_url = '{url}'\n"));
        let run = CLASSIFY.map(|arg| if arg == "3" { level } else { arg });
        let scores = home.json(&with(&run, &["--limit", "1", "--yes"]));
        assert_eq!(scores["runs"]["m"]["plumbing_only"], "smollm2 is a tiny model");
    }
}
