use reqwest::Url;
use serde_json::{Value, json};

use super::{
    Call, Description, Draft, Offered, Protocol, Settings, Stop, count, endpoint, items, total,
};
use crate::llm::Chat;

pub(super) struct Anthropic;

const INPUT_FIELDS: [&str; 3] =
    ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];

impl Protocol for Anthropic {
    fn key_header(&self) -> (&'static str, &'static str) {
        ("x-api-key", "")
    }

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[("anthropic-version", "2023-06-01")]
    }

    /// Without a temperature, which this API no longer takes.
    fn chat(&self, base: &Url, chat: &Chat, settings: &Settings) -> Call {
        let mut body = json!({
            "model": settings.model,
            "messages": chat.messages,
            "stream": true,
            "max_tokens": settings.reply_tokens,
        });
        if let Some(mut schema) = chat.schema.clone() {
            drop_list_bounds(&mut schema);
            body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema}});
        }
        Call::post(endpoint(base, &["v1"], &["v1", "messages"]), body)
    }

    fn read(&self, event: &Value, draft: &mut Draft) {
        let delta = &event["delta"];
        draft.write(&event["content_block"]["text"]);
        draft.write(&delta["text"]);
        draft.reason(&delta["thinking"]);
        match delta["stop_reason"].as_str() {
            None => {}
            Some("end_turn" | "stop_sequence") => draft.stop(Stop::Finished),
            Some("max_tokens" | "model_context_window_exceeded") => draft.stop(Stop::Length),
            Some(reason @ "refusal") => draft.stop(Stop::Refused(reason.into())),
            Some(reason) => draft.stop(Stop::Other(reason.into())),
        }
        // The first event's output count is only a start; later counts are cumulative.
        let input = [&event["message"]["usage"], &event["usage"]].map(|u| total(u, &INPUT_FIELDS));
        let input = input.into_iter().fold(draft.input_tokens, Option::max);
        draft.used(input, count(&event["usage"]["output_tokens"]));
        draft.is_over = event["type"] == "message_stop";
    }

    fn list(&self, base: &Url) -> Call {
        let mut url = endpoint(base, &["v1"], &["v1", "models"]);
        url.query_pairs_mut().append_pair("limit", "1000");
        Call::get(url)
    }

    fn listed(&self, body: &Value) -> Vec<Offered> {
        let offered = |entry: &Value| {
            let context_tokens = count(&entry["max_input_tokens"]);
            Some(Offered { model: entry["id"].as_str()?.into(), context_tokens })
        };
        items(&body["data"]).filter_map(offered).collect()
    }

    fn describe(&self, base: &Url, model: &str) -> Call {
        Call::get(endpoint(base, &["v1"], &["v1", "models", model]))
    }

    fn described(&self, body: &Value, _: &str) -> Description {
        Description { context_tokens: count(&body["max_input_tokens"]), ..Description::default() }
    }
}

/// Its subset of JSON Schema has none.
fn drop_list_bounds(schema: &mut Value) {
    if let Value::Object(fields) = schema {
        fields.retain(|name, _| name != "minItems" && name != "maxItems");
        fields.values_mut().for_each(drop_list_bounds);
    }
}
