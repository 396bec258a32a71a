//! A loopback model server that speaks each provider's protocol.
//!
//! ```text
//! let server = ModelServer::saying(Provider::Openai, r#"{"result": ["pool"], "reason": "…"}"#);
//! home.write("config.toml", server.config("local"));
//! home.json(&["ask", address, "--from", "demo", "--model", "local"]);
//! ```

use std::time::Duration;

pub use hoplens::config::Provider;
use serde_json::{Value, json};

use crate::replay::{Afterwards, Dialect, Replay, Request, Response};

pub const PROVIDERS: [Provider; 5] =
    [Provider::Openai, Provider::Anthropic, Provider::Gemini, Provider::Ollama, Provider::LlamaCpp];
/// The one model that it offers.
pub const MODEL: &str = "mock-1";
pub const OUTPUT_TOKENS: usize = 21;

/// A reply as a server streams it.
#[derive(Debug, Clone)]
pub struct Stream {
    pub provider: Provider,
    pub text: String,
    pub ending: Ending,
    pub input_tokens: usize,
    /// Before each event.
    pub pause: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Finished,
    Length,
    Refused,
    Error,
    /// The connection closes with no last event.
    Dropped,
    /// The connection stays open with no last event.
    Hanging,
}

pub struct ModelServer {
    provider: Provider,
    replay: Replay,
}

impl ModelServer {
    pub fn saying(provider: Provider, text: &str) -> Self {
        Self::ending(provider, text, Ending::Finished)
    }

    pub fn ending(provider: Provider, text: &str, ending: Ending) -> Self {
        let text = text.to_owned();
        Self::new(provider, 128_000, move |_, stream| {
            Stream { text: text.clone(), ending, ..stream }.into()
        })
    }

    /// `answer` gets each chat's JSON, and an empty stream with a fair count of the prompt.
    pub fn new(
        provider: Provider,
        window: usize,
        answer: impl Fn(&Value, Stream) -> Response + Send + Sync + 'static,
    ) -> Self {
        let replay = Replay::new(Dialect::Blockstream, Vec::new());
        replay.misbehave(move |request| {
            let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
            if is_chat(provider, request) {
                let input_tokens = tokens(&messages(&body).concat());
                let (text, ending, pause) = (String::new(), Ending::Finished, Duration::ZERO);
                return Some(answer(&body, Stream { provider, text, ending, input_tokens, pause }));
            }
            Some(
                about(provider, window, path(request), &body)
                    .map_or(Response::new(404, ""), Response::json),
            )
        });
        Self { provider, replay }
    }

    pub fn host(&self) -> String {
        self.replay.host()
    }

    pub fn url(&self) -> String {
        format!(
            "http://{}{}",
            self.host(),
            if self.provider == Provider::Openai { "/v1" } else { "" }
        )
    }

    /// Its `[[models]]` table, to which more keys can be added.
    pub fn config(&self, name: &str) -> String {
        let (provider, url) = (self.provider, self.url());
        format!(
            "[[models]]\nname = '{name}'\nprovider = '{provider}'\nbase_url = '{url}'\nmodel = '{MODEL}'\n"
        )
    }

    pub fn requests(&self) -> Vec<Request> {
        self.replay.requests()
    }

    /// The JSON of each chat so far.
    pub fn chats(&self) -> Vec<Value> {
        let chats = self.requests().into_iter().filter(|request| is_chat(self.provider, request));
        chats.map(|request| serde_json::from_str(&request.body).unwrap()).collect()
    }
}

/// The texts of a chat's messages, in any protocol.
pub fn messages(chat: &Value) -> Vec<&str> {
    let messages = chat["messages"].as_array().or(chat["contents"].as_array()).unwrap();
    let texts = messages.iter().map(|m| m["content"].as_str().or(m["parts"][0]["text"].as_str()));
    texts.map(Option::unwrap).collect()
}

/// Its tokenizer is less frugal than ours, as most are.
pub fn tokens(text: &str) -> usize {
    text.len() / 2
}

fn path(request: &Request) -> &str {
    request.target.split('?').next().unwrap()
}

fn is_chat(provider: Provider, request: &Request) -> bool {
    request.target
        == match provider {
            Provider::Openai | Provider::LlamaCpp => "/v1/chat/completions",
            Provider::Anthropic => "/v1/messages",
            Provider::Gemini => "/v1beta/models/mock-1:streamGenerateContent?alt=sse",
            Provider::Ollama => "/api/chat",
        }
}

/// The routes that list and describe models, and count tokens.
fn about(provider: Provider, window: usize, path: &str, body: &Value) -> Option<Value> {
    let anthropic = json!({"type": "model", "id": MODEL, "max_input_tokens": window});
    let gemini = json!({"name": "models/mock-1", "inputTokenLimit": window,
        "supportedGenerationMethods": ["generateContent"]});
    let embedder =
        json!({"name": "models/embedder", "supportedGenerationMethods": ["embedContent"]});
    Some(match (provider, path) {
        (Provider::Openai, "/v1/models") => {
            json!({"data": [{"id": MODEL, "max_model_len": window}]})
        }
        (Provider::Anthropic, "/v1/models") => json!({"data": [anthropic], "has_more": false}),
        (Provider::Anthropic, "/v1/models/mock-1") => anthropic,
        (Provider::Gemini, "/v1beta/models") => json!({"models": [embedder, gemini]}),
        (Provider::Gemini, "/v1beta/models/mock-1") => gemini,
        (Provider::Ollama, "/api/tags") => json!({"models": [{"name": MODEL}]}),
        (Provider::Ollama, "/api/show") => json!({
            "model_info": {"general.architecture": "llama", "llama.context_length": window},
            "remote_host": (body["model"] != MODEL).then_some("https://cloud.test:443"),
        }),
        (Provider::LlamaCpp, "/v1/models") => {
            json!({"data": [{"id": MODEL, "owned_by": "llamacpp"}]})
        }
        (Provider::LlamaCpp, "/props") => json!({"default_generation_settings": {"n_ctx": window}}),
        (Provider::LlamaCpp, "/apply-template") => json!({"prompt": messages(body).concat()}),
        (Provider::LlamaCpp, "/tokenize") => {
            json!({"tokens": vec![7; tokens(body["content"].as_str()?)]})
        }
        _ => return None,
    })
}

impl Stream {
    /// The event that carries a piece of text.
    pub fn event(&self, text: &str) -> String {
        self.framed(&match self.provider {
            Provider::Openai | Provider::LlamaCpp => {
                json!({"choices": [{"index": 0, "delta": {"content": text}, "finish_reason": null}]})
            }
            Provider::Anthropic => {
                json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}})
            }
            Provider::Gemini => json!({"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}]}),
            Provider::Ollama => json!({"message": {"role": "assistant", "content": text}, "done": false}),
        })
    }

    fn framed(&self, event: &Value) -> String {
        match (self.provider, event["type"].as_str()) {
            (Provider::Ollama, _) => format!("{event}\n"),
            (Provider::Gemini, _) => format!("data: {event}\r\n\r\n"),
            (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
            _ => format!("data: {}\n\n", event.as_str().map_or(event.to_string(), Into::into)),
        }
    }

    /// With some reasoning, which is not part of the reply.
    fn opening(&self) -> Vec<Value> {
        let usage = json!({"input_tokens": self.input_tokens - 5, "cache_read_input_tokens": 5, "output_tokens": 1});
        match self.provider {
            Provider::Openai | Provider::LlamaCpp => {
                vec![
                    json!({"choices": [{"delta": {"role": "assistant", "content": null, "reasoning_content": "Hm."}}]}),
                ]
            }
            Provider::Anthropic => vec![
                json!({"type": "message_start", "message": {"usage": usage}}),
                json!({"type": "ping"}),
                json!({"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "Hm."}}),
            ],
            Provider::Gemini => vec![
                json!({"candidates": [{"content": {"parts": [{"text": "Hm.", "thought": true}]}}]}),
            ],
            Provider::Ollama => {
                vec![json!({"message": {"content": "", "thinking": "Hm."}, "done": false})]
            }
        }
    }

    fn closing(&self) -> Vec<Value> {
        let (input, output) = (self.input_tokens, OUTPUT_TOKENS);
        let reason = |reasons: [&'static str; 3]| reasons[self.ending as usize];
        match (self.ending, self.provider) {
            (Ending::Dropped | Ending::Hanging, _) => vec![],
            (Ending::Error, Provider::Ollama) => vec![json!({"error": "overloaded"})],
            (Ending::Error, Provider::Anthropic) => {
                vec![json!({"type": "error", "error": {"message": "overloaded"}})]
            }
            (Ending::Error, _) => vec![json!({"error": {"message": "overloaded"}})],
            (_, Provider::Openai | Provider::LlamaCpp) => vec![
                json!({"choices": [{"delta": {}, "finish_reason": reason(["stop", "length", "content_filter"])}]}),
                json!({"choices": [], "usage": {"prompt_tokens": input, "completion_tokens": output}}),
                json!("[DONE]"),
            ],
            (_, Provider::Anthropic) => vec![
                json!({"type": "message_delta", "usage": {"output_tokens": output},
                    "delta": {"stop_reason": reason(["end_turn", "max_tokens", "refusal"])}}),
                json!({"type": "message_stop"}),
            ],
            (_, Provider::Gemini) => vec![json!({
                "candidates": [{"finishReason": reason(["STOP", "MAX_TOKENS", "SAFETY"])}],
                "usageMetadata": {"promptTokenCount": input, "candidatesTokenCount": output - 1, "thoughtsTokenCount": 1},
            })],
            (_, Provider::Ollama) => {
                vec![json!({"done": true, "done_reason": reason(["stop", "length", "refused"]),
                "prompt_eval_count": input, "eval_count": output})]
            }
        }
    }
}

impl From<Stream> for Response {
    fn from(stream: Stream) -> Self {
        let framed = |events: Vec<Value>| events.into_iter().map(|event| stream.framed(&event));
        let words = stream.text.split_inclusive(' ').map(|word| stream.event(word));
        let pieces =
            framed(stream.opening()).chain(words).chain(framed(stream.closing())).collect();
        let afterwards =
            if stream.ending == Ending::Hanging { Afterwards::Hang } else { Afterwards::Close };
        Self::Pieces { pieces, pause: stream.pause, afterwards }
    }
}
