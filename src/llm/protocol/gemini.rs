use reqwest::Url;
use serde_json::{Value, json};

use super::{
    Call, Description, Draft, Offered, Protocol, Settings, Stop, count, endpoint, items, total,
};
use crate::llm::{Chat, Message, Role};

pub(super) struct Gemini;

impl Protocol for Gemini {
    fn key_header(&self) -> (&'static str, &'static str) {
        ("x-goog-api-key", "")
    }

    fn chat(&self, base: &Url, chat: &Chat, settings: &Settings) -> Call {
        let content = |message: &Message| {
            let role = if message.role == Role::User { "user" } else { "model" };
            json!({"role": role, "parts": [{"text": message.content}]})
        };
        let contents: Vec<Value> = chat.messages.iter().map(content).collect();
        let mut config =
            json!({"temperature": settings.temperature, "maxOutputTokens": settings.reply_tokens});
        if let Some(schema) = &chat.schema {
            config["responseMimeType"] = "application/json".into();
            config["responseJsonSchema"] = schema.clone();
        }
        let method = format!("{}:streamGenerateContent", bare(settings.model));
        let mut url = url(base, &[&method]);
        url.query_pairs_mut().append_pair("alt", "sse");
        Call::post(url, json!({"contents": contents, "generationConfig": config}))
    }

    fn read(&self, event: &Value, draft: &mut Draft) {
        let candidate = &event["candidates"][0];
        for part in items(&candidate["content"]["parts"]) {
            match part["thought"] == true {
                true => draft.reason(&part["text"]),
                false => draft.write(&part["text"]),
            }
        }
        if let Some(reason) = event["promptFeedback"]["blockReason"].as_str() {
            draft.stop(Stop::Refused(reason.into()));
        }
        match candidate["finishReason"].as_str() {
            None | Some("FINISH_REASON_UNSPECIFIED") => {}
            Some("STOP") => draft.stop(Stop::Finished),
            Some("MAX_TOKENS") => draft.stop(Stop::Length),
            Some(
                reason @ ("SAFETY" | "RECITATION" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII"),
            ) => draft.stop(Stop::Refused(reason.into())),
            Some(reason) => draft.stop(Stop::Other(reason.into())),
        }
        let usage = &event["usageMetadata"];
        let output = total(usage, &["candidatesTokenCount", "thoughtsTokenCount"]);
        draft.used(count(&usage["promptTokenCount"]), output);
    }

    fn list(&self, base: &Url) -> Call {
        let mut url = url(base, &[]);
        url.query_pairs_mut().append_pair("pageSize", "1000");
        Call::get(url)
    }

    fn listed(&self, body: &Value) -> Vec<Offered> {
        let chats = |entry: &&Value| {
            items(&entry["supportedGenerationMethods"]).any(|method| method == "generateContent")
        };
        let offered = |entry: &Value| {
            let context_tokens = count(&entry["inputTokenLimit"]);
            Some(Offered { model: bare(entry["name"].as_str()?).into(), context_tokens })
        };
        items(&body["models"]).filter(chats).filter_map(offered).collect()
    }

    fn describe(&self, base: &Url, model: &str) -> Call {
        Call::get(url(base, &[bare(model)]))
    }

    fn described(&self, body: &Value, _: &str) -> Description {
        Description { context_tokens: count(&body["inputTokenLimit"]), ..Description::default() }
    }
}

fn url(base: &Url, path: &[&str]) -> Url {
    endpoint(base, &["v1beta", "v1"], &[&["v1beta", "models"], path].concat())
}

fn bare(model: &str) -> &str {
    model.strip_prefix("models/").unwrap_or(model)
}
