use reqwest::Url;
use serde_json::{Value, json};

use super::{Call, Description, Draft, Offered, Protocol, Settings, Stop, count, endpoint, items};
use crate::llm::Chat;

pub(super) struct Openai;

impl Protocol for Openai {
    fn chat(&self, base: &Url, chat: &Chat, settings: &Settings) -> Call {
        let mut body = json!({
            "model": settings.model,
            "messages": chat.messages,
            "stream": true,
            "stream_options": {"include_usage": true},
            "max_completion_tokens": settings.reply_tokens,
            "temperature": settings.temperature,
        });
        if let Some(schema) = &chat.schema {
            let schema = json!({"name": "answer", "strict": true, "schema": schema});
            body["response_format"] = json!({"type": "json_schema", "json_schema": schema});
        }
        Call::post(url(base, &["chat", "completions"]), body)
    }

    fn read(&self, event: &Value, draft: &mut Draft) {
        let choice = &event["choices"][0];
        let delta = &choice["delta"];
        draft.write(&delta["content"]);
        draft.reason(&delta["reasoning_content"]);
        draft.reason(&delta["reasoning"]);
        if delta["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty()) {
            draft.write(&delta["refusal"]);
            draft.stop(Stop::Refused("refusal".into()));
        }
        match choice["finish_reason"].as_str() {
            None | Some("") => {}
            Some("stop" | "eos") => draft.stop(Stop::Finished),
            Some("length") => draft.stop(Stop::Length),
            Some(reason @ "content_filter") => draft.stop(Stop::Refused(reason.into())),
            Some(reason) => draft.stop(Stop::Other(reason.into())),
        }
        let usage = &event["usage"];
        draft.used(count(&usage["prompt_tokens"]), count(&usage["completion_tokens"]));
    }

    fn list(&self, base: &Url) -> Call {
        Call::get(url(base, &["models"]))
    }

    fn listed(&self, body: &Value) -> Vec<Offered> {
        let offered = |entry: &Value| {
            Some(Offered { model: entry["id"].as_str()?.into(), context_tokens: window(entry) })
        };
        items(&body["data"]).filter_map(offered).collect()
    }

    fn describe(&self, base: &Url, _: &str) -> Call {
        self.list(base)
    }

    fn described(&self, body: &Value, model: &str) -> Description {
        let entry = items(&body["data"]).find(|entry| entry["id"] == model);
        Description {
            context_tokens: entry.and_then(window),
            is_llama_cpp: body["data"][0]["owned_by"] == "llamacpp",
            forwards_to: None,
        }
    }
}

/// Compatible servers put their API under any path, and a bare host means `/v1`.
fn url(base: &Url, path: &[&str]) -> Url {
    let version: &[&str] = if base.path() == "/" { &["v1"] } else { &[] };
    endpoint(base, &[], &[version, path].concat())
}

/// OpenAI itself tells none; llama.cpp, vLLM, OpenRouter and Groq each have their own field.
fn window(entry: &Value) -> Option<usize> {
    let fields = ["/meta/n_ctx", "/max_model_len", "/context_length", "/context_window"];
    fields.iter().find_map(|field| count(entry.pointer(field)?))
}
