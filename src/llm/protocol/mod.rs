//! What each kind of server is sent, and what its events mean. Nothing here does I/O.

mod anthropic;
mod gemini;
pub(super) mod llama_cpp;
mod ollama;
mod openai;

use reqwest::Url;
use serde::Serialize;
use serde_json::Value;

use super::Chat;
use crate::config::Provider;

pub(super) trait Protocol: Sync {
    /// The header that carries a key, and what stands before the key in it.
    fn key_header(&self) -> (&'static str, &'static str) {
        ("authorization", "Bearer ")
    }

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// Whether events come one a line, not as server-sent events.
    fn streams_lines(&self) -> bool {
        false
    }

    fn chat(&self, base: &Url, chat: &Chat, settings: &Settings) -> Call;

    fn read(&self, event: &Value, draft: &mut Draft);

    fn list(&self, base: &Url) -> Call;

    fn listed(&self, body: &Value) -> Vec<Offered>;

    /// Asks what the server knows of one model.
    fn describe(&self, base: &Url, model: &str) -> Call;

    fn described(&self, body: &Value, model: &str) -> Description;
}

pub(super) fn of(provider: Provider) -> &'static dyn Protocol {
    match provider {
        Provider::Openai => &openai::Openai,
        Provider::Anthropic => &anthropic::Anthropic,
        Provider::Gemini => &gemini::Gemini,
        Provider::Ollama => &ollama::Ollama,
        Provider::LlamaCpp => &llama_cpp::LlamaCpp,
    }
}

/// A POST if it has a body, otherwise a GET.
pub(super) struct Call {
    pub url: Url,
    pub body: Option<Value>,
}

impl Call {
    fn get(url: Url) -> Self {
        Self { url, body: None }
    }

    fn post(url: Url, body: Value) -> Self {
        Self { url, body: Some(body) }
    }
}

pub(super) struct Settings<'a> {
    pub model: &'a str,
    pub temperature: f64,
    pub reply_tokens: usize,
    /// For a server that sizes its window on each request.
    pub context_tokens: usize,
}

/// A model that a server offers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Offered {
    pub model: String,
    pub context_tokens: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Description {
    pub context_tokens: Option<usize>,
    /// Such a server also counts tokens, and tells the window of one slot.
    pub is_llama_cpp: bool,
    /// The server passes prompts on to this host.
    pub forwards_to: Option<String>,
}

/// A reply so far.
#[derive(Debug, Default)]
pub(super) struct Draft {
    pub text: String,
    /// Reasoning is not shown, but it proves that the model is at work.
    pub reasoning_bytes: usize,
    pub input_tokens: Option<usize>,
    pub output_tokens: Option<usize>,
    pub stop: Option<Stop>,
    /// The server has said that nothing follows.
    pub is_over: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Stop {
    Finished,
    Length,
    Refused(String),
    Other(String),
}

impl Draft {
    fn write(&mut self, text: &Value) {
        self.text.push_str(text.as_str().unwrap_or_default());
    }

    fn reason(&mut self, text: &Value) {
        self.reasoning_bytes += text.as_str().map_or(0, str::len);
    }

    /// The first cause stands: a refusal is often followed by an ordinary stop.
    fn stop(&mut self, stop: Stop) {
        self.stop.get_or_insert(stop);
    }

    fn used(&mut self, input: Option<usize>, output: Option<usize>) {
        self.input_tokens = input.or(self.input_tokens);
        self.output_tokens = output.or(self.output_tokens);
    }
}

/// The message of an error, in any of the protocols.
pub(super) fn error_message(body: &Value) -> Option<String> {
    let error = body.get("error").filter(|error| !error.is_null())?;
    Some(error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), Into::into))
}

/// `path` under `base`. Users write a base with or without its API version, so that is dropped.
fn endpoint(base: &Url, versions: &[&str], path: &[&str]) -> Url {
    let mut url = base.clone();
    let last = base.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty();
        if versions.contains(&last) {
            segments.pop();
        }
        segments.extend(path);
    }
    url
}

fn count(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

/// The sum of those `fields` that are there, if any is.
fn total(object: &Value, fields: &[&str]) -> Option<usize> {
    fields.iter().filter_map(|field| count(&object[field])).reduce(usize::saturating_add)
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_works_with_or_without_its_version() {
        for base in ["http://h/x", "http://h/x/", "http://h/x/v1", "http://h/x/v1/"] {
            let url = endpoint(&base.parse().unwrap(), &["v1"], &["v1", "a/b?"]);
            assert_eq!(url.as_str(), "http://h/x/v1/a%2Fb%3F");
        }
    }
}
