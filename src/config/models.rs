//! The language models that the user has set up, and how they are asked.

use std::num::NonZeroUsize;

use reqwest::Url;
use serde::{Deserialize, Deserializer, de::Error};

use crate::format::Encoding;

/// One `[[models]]` entry.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    pub name: String,
    pub provider: Provider,
    #[serde(deserialize_with = "base_url")]
    pub base_url: Url,
    /// What the server calls it.
    pub model: String,
    pub context_tokens: Option<NonZeroUsize>,
    /// The tokenizer that counts for it, where its name does not tell.
    pub encoding: Option<Encoding>,
    pub api_key_env: Option<String>,
    /// US dollars per million tokens.
    pub input_price: Option<f64>,
    pub output_price: Option<f64>,
    /// In place of `ask.reply_tokens`.
    pub reply_tokens: Option<NonZeroUsize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Provider {
    Openai,
    Anthropic,
    Gemini,
    Ollama,
    LlamaCpp,
}

/// A context window that a text can be measured against.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Window {
    pub name: String,
    pub context_tokens: usize,
    /// Without one, counts are estimates.
    pub encoding: Option<Encoding>,
}

/// A server that the workbench offers when a model is added.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Server {
    pub name: String,
    pub provider: Provider,
    #[serde(deserialize_with = "base_url")]
    pub base_url: Url,
    pub api_key_env: Option<String>,
}

/// The `[ask]` table.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Asking {
    pub reply_tokens: NonZeroUsize,
    pub temperature: f64,
    pub spending_cap: f64,
    pub patience_seconds: u64,
    pub graph_nodes: NonZeroUsize,
    pub graphs_per_class: usize,
    pub feature_rows_per_class: usize,
    pub choice: Choice,
}

/// How references are picked from a set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum::Display, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Choice {
    Random,
    Nearest,
}

impl super::Config {
    /// Those of the user's models, or else the well-known ones. Asks no server.
    pub fn windows(&self) -> Vec<Window> {
        let own: Vec<_> = self.models.iter().filter_map(|model| self.window_of(model)).collect();
        if own.is_empty() { self.known_windows.clone() } else { own }
    }

    /// As configured, or else as is known of a model of that name.
    pub fn window_of(&self, model: &Model) -> Option<Window> {
        let known = self.known_windows.iter().find(|window| window.name == model.model);
        let configured = model.context_tokens.map(NonZeroUsize::get);
        Some(Window {
            name: model.name.clone(),
            context_tokens: configured.or(known.map(|window| window.context_tokens))?,
            encoding: model.encoding.or_else(|| known?.encoding),
        })
    }
}

fn base_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Url, D::Error> {
    let url = Url::parse(String::deserialize(deserializer)?.trim()).ok();
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| D::Error::custom("base_url must start with http:// or https://"))
}
