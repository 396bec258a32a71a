//! Ollama's native API: its OpenAI-compatible one cannot set the window, and cuts prompts silently.

use reqwest::Url;
use serde_json::{Value, json};

use super::{Call, Description, Draft, Offered, Protocol, Settings, Stop, count, endpoint, items};
use crate::llm::Chat;

pub(super) struct Ollama;

impl Protocol for Ollama {
    fn streams_lines(&self) -> bool {
        true
    }

    fn chat(&self, base: &Url, chat: &Chat, settings: &Settings) -> Call {
        let mut body = json!({
            "model": settings.model,
            "messages": chat.messages,
            "stream": true,
            "truncate": false,
            "shift": false,
            "options": {
                "num_ctx": settings.context_tokens,
                "num_predict": settings.reply_tokens,
                "temperature": settings.temperature,
            },
        });
        if let Some(schema) = &chat.schema {
            body["format"] = schema.clone();
        }
        Call::post(url(base, "chat"), body)
    }

    fn read(&self, event: &Value, draft: &mut Draft) {
        draft.write(&event["message"]["content"]);
        draft.reason(&event["message"]["thinking"]);
        match event["done_reason"].as_str() {
            None | Some("" | "stop") => {}
            Some("length") => draft.stop(Stop::Length),
            Some(reason) => draft.stop(Stop::Other(reason.into())),
        }
        draft.used(count(&event["prompt_eval_count"]), count(&event["eval_count"]));
        draft.is_over = event["done"] == true;
    }

    fn list(&self, base: &Url) -> Call {
        Call::get(url(base, "tags"))
    }

    fn listed(&self, body: &Value) -> Vec<Offered> {
        let names = items(&body["models"]).filter_map(|entry| entry["name"].as_str());
        names.map(|name| Offered { model: name.into(), context_tokens: None }).collect()
    }

    fn describe(&self, base: &Url, model: &str) -> Call {
        Call::post(url(base, "show"), json!({"model": model}))
    }

    fn described(&self, body: &Value, _: &str) -> Description {
        let info = &body["model_info"];
        let family = info["general.architecture"].as_str().unwrap_or_default();
        let remote = body["remote_host"].as_str().filter(|host| !host.is_empty());
        Description {
            context_tokens: count(&info[format!("{family}.context_length")]),
            is_llama_cpp: false,
            forwards_to: remote.map(Into::into),
        }
    }
}

fn url(base: &Url, route: &str) -> Url {
    endpoint(base, &["api", "v1"], &["api", route])
}
