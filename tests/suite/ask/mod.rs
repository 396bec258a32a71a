mod faults;
mod prompts;
mod providers;
mod real;
mod screen;

use serde_json::Value;

use crate::support::Home;

const GRAPH: &str = "\
Layer 0: 1 address nodes
n0 address: {in_degree: 1, out_degree: 0, in_value: 0.5, out_value: 0, time_range: 0}
Layer 1: 1 transaction nodes
n1 transaction: {in_degree: 4, out_degree: 2, in_value: 0.7001, out_value: 0.7, in_nodes: [], out_nodes: [n0]}
";
const REPLY: &str = r#"{"result": ["pool", "exchange", "ponzi"], "reason": "n1 has in_degree 5, and n0 has in_value 0.5."}"#;
const ASK: [&str; 4] = ["ask", "query.llm4tg", "--model", "m"];

/// With quick retries, and the graph `query.llm4tg`.
fn home(config: &str) -> Home {
    let home = Home::new();
    home.write("config.toml", format!("[network]\nfirst_retry_milliseconds = 1\n{config}"));
    home.write("query.llm4tg", GRAPH);
    home
}

fn json_with_status(home: &Home, args: &[&str], status: i32) -> Value {
    let run = home.run(args).arg("--json").assert().code(status);
    serde_json::from_slice(&run.get_output().stdout).unwrap()
}

/// The problem of the one reply, which must have this status and cast no vote.
fn problem(home: &Home, status: &str) -> String {
    let asked = json_with_status(home, &ASK, 3);
    let reply = &asked["replies"][0];
    assert_eq!(
        (&reply["status"], &asked["consensus"]["no_vote"][0]),
        (&status.into(), &"m".into()),
        "{reply}"
    );
    reply["problem"].as_str().unwrap().into()
}

fn demo_seed() -> &'static str {
    hoplens::demo::economy().seed.as_str()
}

fn on_demo<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&["ask", demo_seed(), "--from", "demo"], more].concat()
}

fn stderr(home: &Home, args: &[&str], status: i32) -> String {
    String::from_utf8(home.run(args).assert().code(status).get_output().stderr.clone()).unwrap()
}
