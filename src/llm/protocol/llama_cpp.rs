//! OpenAI's protocol, and llama.cpp's own routes for the window and for exact counts.

use reqwest::Url;
use serde_json::{Value, json};

use super::openai::Openai;
use super::{Call, Description, Draft, Offered, Protocol, Settings, count, endpoint};
use crate::llm::Chat;

pub(super) struct LlamaCpp;

impl Protocol for LlamaCpp {
    fn chat(&self, base: &Url, chat: &Chat, settings: &Settings) -> Call {
        Openai.chat(&url(base, "v1"), chat, settings)
    }

    fn read(&self, event: &Value, draft: &mut Draft) {
        Openai.read(event, draft);
    }

    fn list(&self, base: &Url) -> Call {
        Openai.list(&url(base, "v1"))
    }

    fn listed(&self, body: &Value) -> Vec<Offered> {
        Openai.listed(body)
    }

    fn describe(&self, base: &Url, model: &str) -> Call {
        let mut url = url(base, "props");
        url.query_pairs_mut().append_pair("model", model);
        Call::get(url)
    }

    /// Parallel slots divide the configured context, and this is one slot's share.
    fn described(&self, body: &Value, _: &str) -> Description {
        let context_tokens = count(&body["default_generation_settings"]["n_ctx"]);
        Description { context_tokens, is_llama_cpp: true, forwards_to: None }
    }
}

/// Its answer's `prompt` is the chat as the model will read it.
pub fn apply_template(base: &Url, model: &str, chat: &Chat) -> Call {
    Call::post(url(base, "apply-template"), json!({"model": model, "messages": chat.messages}))
}

/// Its answer lists the `tokens`.
pub fn tokenize(base: &Url, model: &str, prompt: &str) -> Call {
    let body = json!({"model": model, "content": prompt, "add_special": true});
    Call::post(url(base, "tokenize"), body)
}

fn url(base: &Url, route: &str) -> Url {
    endpoint(base, &["v1"], &[route])
}
