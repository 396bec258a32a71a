use std::sync::{Arc, Barrier};

use hoplens::config::{Config, Paths};
use hoplens::progress::Progress;
use hoplens::workflow::{Context, models};
use itertools::Itertools;
use serde_json::json;

use super::{ASK, REPLY, home, json_with_status, on_demo, problem, stderr};
use crate::model_server::{
    self, MODEL, ModelServer, OUTPUT_TOKENS, PROVIDERS, Provider, Stream, messages,
};
use crate::replay::Response;

const KEY: &str = "sk-not-a-real-key";

fn saying_within(provider: Provider, window: usize) -> ModelServer {
    ModelServer::new(provider, window, |_, stream| Stream { text: REPLY.into(), ..stream }.into())
}

#[test]
fn every_protocol_streams_with_its_key_schema_usage_and_cost() {
    let wire = [
        ("authorization: Bearer", "/response_format/json_schema/schema", "/max_completion_tokens"),
        (
            "anthropic-version: 2023-06-01\r\nx-api-key:",
            "/output_config/format/schema",
            "/max_tokens",
        ),
        (
            "x-goog-api-key:",
            "/generationConfig/responseJsonSchema",
            "/generationConfig/maxOutputTokens",
        ),
        ("authorization: Bearer", "/format", "/options/num_predict"),
        ("authorization: Bearer", "/response_format/json_schema/schema", "/max_completion_tokens"),
    ];
    for (provider, (header, schema, limit)) in PROVIDERS.into_iter().zip(wire) {
        let server = saying_within(provider, 16_000);
        let more = "api_key_env = 'KEY'\ninput_price = 2\noutput_price = 10";
        let home = home(&(server.config("m") + more));
        let run = home.run(&ASK).arg("--json").env("KEY", KEY).assert().success();
        let asked: serde_json::Value = serde_json::from_slice(&run.get_output().stdout).unwrap();

        let (reply, chat) = (&asked["replies"][0], &server.chats()[0]);
        assert_eq!(
            (&reply["status"], &reply["text"]),
            (&json!("complete"), &json!(REPLY)),
            "{provider}"
        );
        let input = model_server::tokens(asked["prompt"].as_str().unwrap());
        assert_eq!(reply["usage"], json!({"input_tokens": input, "output_tokens": OUTPUT_TOKENS}));
        let cost = (input * 2 + OUTPUT_TOKENS * 10) as f64 / 1e6;
        assert!((reply["cost"].as_f64().unwrap() - cost).abs() < 1e-12);
        assert_eq!(messages(chat), [asked["prompt"].as_str().unwrap()]);
        assert_eq!(chat.pointer(schema).unwrap()["required"], json!(["result", "reason"]));
        assert_eq!(
            (chat.pointer(limit), &asked["models"][0]["room"]),
            (Some(&json!(2000)), &json!(14_000))
        );
        assert!(
            server
                .requests()
                .iter()
                .all(|request| request.head.contains(&format!("{header} {KEY}")))
        );
    }
}

#[test]
fn every_protocol_lists_its_chat_models() {
    for provider in PROVIDERS {
        let server = ModelServer::saying(provider, "");
        let config = Config::parse(&server.config("m")).unwrap();
        let (wanted, home) = (config.models[0].server(), home(""));
        let context = Context::new(config, Paths::under(home.path()));
        let offered = models::offered(&context, &wanted, &Progress::default()).unwrap();
        assert_eq!(
            offered.iter().map(|offered| &offered.model).collect_vec(),
            [MODEL],
            "{provider}"
        );
    }
}

#[test]
fn models_are_asked_at_once_and_one_failure_leaves_the_rest() {
    let both = Arc::new(Barrier::new(2));
    let waiting = |provider, text: &'static str| {
        let both = both.clone();
        ModelServer::new(provider, 128_000, move |_, stream| {
            both.wait();
            Stream { text: text.into(), ..stream }.into()
        })
    };
    let a = waiting(Provider::Openai, REPLY);
    let b = ModelServer::new(Provider::Gemini, 128_000, |_, _| {
        Response::new(500, r#"{"error": {"message": "down"}}"#)
    });
    let c =
        waiting(Provider::Anthropic, r#"{"result": ["exchange", "pool"], "reason": "n7 is odd"}"#);
    let home = home(&[a.config("a"), b.config("b"), c.config("c")].concat());
    let run =
        home.run(&["ask", "query.llm4tg", "--model", "a", "b", "--model", "c"]).assert().code(3);
    let mut text = String::from_utf8(run.get_output().stdout.clone()).unwrap();
    for server in [a, b, c] {
        text = text.replace(&server.host(), "HOST");
    }
    insta::assert_snapshot!(regex::Regex::new(r"[0-9.]+ s\b").unwrap().replace_all(&text, "TIME"));
}

#[test]
fn a_follow_up_keeps_each_models_own_conversation() {
    let echo = |name: &'static str, provider| {
        ModelServer::new(provider, 128_000, move |chat, stream| {
            Stream {
                text: format!("{name} {}: n1 has in_degree 4", messages(chat).len()),
                ..stream
            }
            .into()
        })
    };
    let (a, b) = (echo("a", Provider::Ollama), echo("b", Provider::Gemini));
    let home = home(&(a.config("a") + &b.config("b")));
    let asked = home.json(&[
        "ask",
        "query.llm4tg",
        "--model",
        "a",
        "b",
        "--then",
        "Why?",
        "--then",
        "Sure?",
    ]);
    assert_eq!(asked["follow_ups"][1]["replies"][1]["citations"][1]["verdict"], "confirmed");
    let last = b.chats().pop().unwrap();
    let [_, first, why, second, sure] = messages(&last)[..] else { panic!("{last}") };
    assert!(first.starts_with("b 1") && second.starts_with("b 3"));
    assert!(why.ends_with("Why?\n") && sure.ends_with("Sure?\n"));
    assert_eq!(last["contents"][1]["role"], "model");
    assert!(a.chats()[1].get("format").is_none());
}

#[test]
fn an_overlong_prompt_is_refused_before_sending_and_fitted_by_default() {
    let server = saying_within(Provider::Ollama, 131_072);
    let home = home(&(server.config("m") + "context_tokens = 4096"));
    let refusal =
        home.error(&on_demo(&["--model", "m", "--references", "none", "--budget", "7900"]), 1);
    assert!(
        refusal.contains("room for 3,584") && refusal.contains("without --nodes and --budget"),
        "{refusal}"
    );
    assert!(server.chats().is_empty());

    assert!(
        home.json(&on_demo(&["--model", "m"]))["replies"][0]["counted"]["at_most"].as_u64()
            <= Some(3584)
    );
    let chat = &server.chats()[0];
    assert_eq!(
        [&chat["options"]["num_ctx"], &chat["truncate"], &chat["shift"]],
        [&json!(4096), &json!(false), &json!(false)]
    );
}

#[test]
fn a_reply_to_a_prompt_that_the_server_cut_is_suspect() {
    for provider in [Provider::Ollama, Provider::Openai] {
        let server = ModelServer::new(provider, 16_384, |_, stream| {
            Stream { text: REPLY.into(), input_tokens: 2050, ..stream }.into()
        });
        let args = on_demo(&["--model", "m", "--references", "none", "--budget", "7900"]);
        let asked = json_with_status(&home(&server.config("m")), &args, 3);
        assert_eq!(asked["replies"][0]["status"], "incomplete");
        assert!(asked["replies"][0]["problem"].as_str().unwrap().starts_with("suspect"));
        assert_eq!(asked["consensus"]["votes"], json!([]));
    }
}

#[test]
fn a_slots_window_beats_the_config_and_the_servers_tokenizer_fills_it() {
    for provider in ["llama-cpp", "openai"] {
        let server = saying_within(Provider::LlamaCpp, 4096);
        let config = server.config("m").replace("llama-cpp", provider) + "context_tokens = 16384";
        let asked = home(&config).json(&on_demo(&["--model", "m", "--then", "Why?"]));
        let tokens = model_server::tokens(messages(&server.chats()[0])[0]);
        assert_eq!(
            (&asked["models"][0]["room"], &asked["models"][0]["counted"]["tokens"]),
            (&json!(3584), &json!(tokens))
        );
        assert!((3200..=3584).contains(&tokens), "{tokens}");
        assert_eq!(asked["follow_ups"][0]["replies"][0]["status"], "complete");
    }
}

#[test]
fn an_unknown_models_count_is_an_estimate_beside_the_servers() {
    let server = ModelServer::new(Provider::Openai, 8192, |_, stream| {
        Stream { text: REPLY.into(), input_tokens: 748, ..stream }.into()
    });
    let home = home(&server.config("m"));
    let text = home.text(&on_demo(&["--model", "m", "--references", "none", "--budget", "1942"]));
    assert!(text.contains("tokens, an estimate by cl100k_base; 748 by the server"), "{text}");
}

#[test]
fn a_refused_setting_is_dropped_once_and_recorded() {
    let server = ModelServer::new(Provider::Openai, 8192, |chat, stream| {
        match ["temperature", "max_completion_tokens"]
            .into_iter()
            .find(|field| chat.get(field).is_some())
        {
            Some(field) => Response::new(
                400,
                json!({"error": {"message": "Unsupported", "param": field}}).to_string(),
            ),
            None => Stream { text: REPLY.into(), ..stream }.into(),
        }
    });
    let asked = home(&server.config("m")).json(&[&ASK[..], &["--then", "Why?"]].concat());
    assert!(asked["replies"][0]["notes"][0].as_str().unwrap().contains("without a temperature"));
    assert_eq!((server.chats().len(), &server.chats()[2]["max_tokens"]), (4, &json!(1024)));

    let stubborn =
        ModelServer::new(Provider::Openai, 8192, |_, _| Response::new(400, "bad temperature"));
    assert!(problem(&home(&stubborn.config("m")), "failed").contains("400"));
    assert_eq!(stubborn.chats().len(), 2);
}

#[test]
fn the_spending_cap_holds_across_models() {
    let server = ModelServer::saying(Provider::Openai, REPLY);
    let priced = |name| server.config(name) + "input_price = 0\noutput_price = 700\n";
    let home = home(&(priced("a") + &priced("b")));
    let asked = json_with_status(&home, &["ask", "query.llm4tg", "--model", "a", "b"], 3);
    let refusal = "not sent: it could cost $2.87, and $2.13 is left of ask.spending_cap ($5.00)";
    // The model whose window is known first is the one that is asked.
    let refused = [0_usize, 1].into_iter().filter(|&at| asked["replies"][at]["problem"] == refusal);
    assert_eq!((refused.count(), server.chats().len()), (1, 1), "{asked}");
}

#[test]
fn a_key_is_never_shown() {
    let echo = json!({"error": {"message": format!("Incorrect key {KEY}")}}).to_string();
    for (status, body) in [(401, echo.clone()), (200, format!("data: {echo}\n\n"))] {
        let server = ModelServer::new(Provider::Openai, 8192, move |_, _| {
            Response::new(status, body.clone())
        });
        let home = home(&(server.config("m") + "api_key_env = 'KEY'"));
        let run = home.run(&ASK).env("KEY", KEY).assert().code(3);
        let all =
            String::from_utf8([&run.get_output().stdout[..], &run.get_output().stderr].concat())
                .unwrap();
        assert!(all.contains("Incorrect key [hidden]") && !all.contains(KEY), "{all}");
    }
    let server = ModelServer::saying(Provider::Openai, REPLY);
    assert!(
        problem(&home(&(server.config("m") + "api_key_env = 'KEY'")), "failed")
            .contains("KEY holds no key")
    );
    assert!(
        !problem(&home(&format!("{}api_key_env = '{KEY}'", server.config("m"))), "failed")
            .contains(KEY)
    );
    assert!(server.requests().is_empty());
}

#[test]
fn a_cloud_model_behind_a_local_server_is_named_or_refused() {
    let server = ModelServer::saying(Provider::Ollama, REPLY);
    let named = |model| home(&server.config("m").replace(MODEL, model));
    assert!(problem(&named("copy"), "failed").contains("pass the prompt on to https://cloud.test"));
    assert!(server.chats().is_empty());
    assert!(
        stderr(&named("big:120b-cloud"), &ASK, 0)
            .contains("m at Ollama's cloud, through 127.0.0.1")
    );
}
