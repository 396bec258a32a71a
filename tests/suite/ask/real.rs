//! Real data, and a real llama.cpp server with a tiny model. They prove protocols, not accuracy.

use serde_json::Value;

use super::{ASK, home, stderr};
use crate::support::{Home, data};

const WANNACRY: &str = "12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw";

fn llama(name: &str, provider: &str, more: &str) -> String {
    let url = std::env::var("HOPLENS_TEST_LLM").expect("HOPLENS_TEST_LLM is the server's base URL");
    format!(
        "[[models]]\nname = '{name}'\nprovider = '{provider}'\nbase_url = '{url}'\nmodel = 'smollm2'\n{more}\n"
    )
}

/// So small a model may or may not end its reply in time.
fn asked(home: &Home, args: &[&str]) -> Value {
    let output = home.run(args).arg("--json").output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 3)), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
#[ignore = "needs llama.cpp"]
fn llama_cpp_counts_streams_follows_a_schema_and_keeps_a_conversation() {
    let home = home(
        &(llama("m", "llama-cpp", "reply_tokens = 40")
            + &llama("o", "openai", "reply_tokens = 40")),
    );
    let asked = asked(&home, &[&ASK[..], &["o", "--then", "Why?"]].concat());
    for at in 0..2 {
        let (reply, later) = (&asked["replies"][at], &asked["follow_ups"][0]["replies"][at]);
        let first_line = reply["prose"].as_str().unwrap().lines().next().unwrap();
        assert!(
            hoplens::llm::Guess::all().any(|guess| first_line == format!("1. {guess}")),
            "{reply}"
        );
        assert!(reply["status"] == "complete" || reply["usage"]["output_tokens"] == 40, "{reply}");
        assert_eq!(reply["counted"]["tokens"], reply["usage"]["input_tokens"]);
        assert!(
            later["usage"]["input_tokens"].as_u64() > reply["usage"]["input_tokens"].as_u64(),
            "{later}"
        );
    }
}

#[test]
#[ignore = "needs llama.cpp and real data"]
fn llama_cpps_own_window_refuses_or_fits_a_real_case() {
    let (chain, references) = (data("chain/wannacry"), data("llm4tg"));
    let args = ["ask", WANNACRY, "--from", &chain, "--references", &references, "--model", "m"];
    let claimed = home(&llama("m", "openai", "context_tokens = 1000000"));
    let refusal = stderr(&claimed, &[&args[..], &["--nodes", "3000"]].concat(), 1);
    assert!(refusal.contains("not sent") && !refusal.contains("1,000,000"), "{refusal}");

    let asked =
        asked(&home(&llama("m", "openai", "context_tokens = 2048\nreply_tokens = 8")), &args);
    let read = asked["replies"][0]["usage"]["input_tokens"].as_u64().unwrap();
    assert!((1700..=2040).contains(&read), "{read}");
}

#[test]
#[ignore = "needs real data"]
fn the_authors_graphs_serve_as_references() {
    let (home, chain, references) = (home(""), data("chain/wannacry"), data("llm4tg"));
    let args = ["ask", WANNACRY, "--from", &chain, "--references", &references, "--dry-run"];
    let (prompt, notes) = (home.text(&args), stderr(&home, &args, 0));
    assert_eq!(prompt.matches("## Reference").count(), 6);
    let missing = "blackmail, darknet market, gambling, ponzi, pool, tumbler";
    assert!(prompt.contains(missing) && notes.contains(missing) && notes.contains("basd, 5 hops"));
    assert!(prompt.split(|c: char| !c.is_alphanumeric()).all(|word| word.len() < 20));

    let own = data("llm4tg/exchange/18HZbVKUD3JEsv9EWrTWAMcWrFKhHgSRgH.llm4tg");
    let asked =
        home.json(&["ask", &own, "--references", &references, "--per-class", "10", "--dry-run"]);
    assert_eq!(asked["references"]["used"].as_array().unwrap().len(), 19);
}
