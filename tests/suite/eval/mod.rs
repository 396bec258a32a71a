mod baselines;
mod levels;
mod real;
mod resuming;

use serde_json::{Value, json};

use crate::model_server::{ModelServer, Provider, Stream, messages};
use crate::support::Home;

const QUICK: &str = "[network]\nretries = 0
[classifiers]\nforest_trees = 15\nboosting_rounds = 5\ntraining_steps = 60\nhidden_units = 8\n";
const CLASSIFY: [&str; 9] =
    ["eval", "run", "set", "--level", "3", "--out", "run.jsonl", "--model", "m"];

/// A seed that got `sats` from a transaction with `outputs` outputs.
fn graph(outputs: usize, sats: usize) -> String {
    let btc = sats as f64 / 1e8;
    format!(
        "Layer 0: 1 address nodes
n0 address: {{in_degree: 1, out_degree: 0, in_value: {btc}, out_value: 0, time_range: 0}}
Layer 1: 1 transaction nodes
n1 transaction: {{in_degree: 2, out_degree: {outputs}, in_value: 9.5, out_value: 9.0, in_nodes: [], out_nodes: [n0]}}
"
    )
}

/// With the folder `set`: six pools, paid little among many, and six Ponzi schemes.
fn home(models: &str) -> Home {
    let home = Home::new();
    home.write("config.toml", format!("{QUICK}{models}"));
    for number in 0..6 {
        home.write(&format!("set/pool/{number}.llm4tg"), graph(900 + number, 20_000 + number));
        home.write(&format!("set/ponzi/{number}.llm4tg"), graph(2, 300_000_000 + number));
    }
    home
}

/// `answer` gets each prompt.
fn server(answer: impl Fn(&str) -> Value + Send + Sync + 'static) -> ModelServer {
    ModelServer::new(Provider::Openai, 128_000, move |chat, stream| {
        Stream { text: answer(messages(chat)[0]).to_string(), ..stream }.into()
    })
}

/// Right about every graph of `set`. The query is a prompt's last graph.
fn classified(prompt: &str) -> Value {
    let query = prompt.rsplit("n1 transaction").next().unwrap();
    json!({"result": [if query.contains("out_degree: 90") { "pool" } else { "ponzi" }], "reason": ""})
}

/// The JSON of a run with `--yes`, which must end with `status`.
fn sent(home: &Home, args: &[&str], status: i32) -> Value {
    let run = home.run(args).args(["--yes", "--json"]).assert().code(status);
    serde_json::from_slice(&run.get_output().stdout).unwrap()
}

fn has_gap(scores: &Value, text: &str) -> bool {
    scores["gaps"].to_string().contains(text)
}

fn with<'a>(args: &[&'a str], more: &[&'a str]) -> Vec<&'a str> {
    [args, more].concat()
}
