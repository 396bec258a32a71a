//! The language models that the user has set up, and how they are asked.

use std::net::IpAddr;
use std::num::{NonZeroU32, NonZeroUsize};

use itertools::Itertools;
use reqwest::Url;
use serde::{Deserialize, Deserializer, de::Error};
use tiktoken_rs::tokenizer::{Tokenizer, get_tokenizer};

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
    #[serde(default, deserialize_with = "price")]
    pub input_price: Option<f64>,
    #[serde(default, deserialize_with = "price")]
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
    /// The window to propose, where a model's whole one can need too much memory.
    pub context_tokens: Option<NonZeroUsize>,
}

/// The `[ask]` table.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Asking {
    pub reply_tokens: NonZeroUsize,
    #[serde(deserialize_with = "amount")]
    pub temperature: f64,
    #[serde(deserialize_with = "amount")]
    pub spending_cap: f64,
    pub patience_seconds: NonZeroU32,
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
        let known = || Some(self.known_window(model)?.context_tokens);
        Some(Window {
            name: model.name.clone(),
            context_tokens: model.context_tokens.map(NonZeroUsize::get).or_else(known)?,
            encoding: self.encoding_of(model),
        })
    }

    /// What a window leaves for a prompt.
    pub fn room_in(&self, window: &Window) -> usize {
        let model = self.models.iter().find(|model| model.name == window.name);
        let reply = self.ask.reply_tokens_for(model, Some(window.context_tokens));
        window.context_tokens.saturating_sub(reply)
    }

    /// The model's own tokenizer, if it is one of ours.
    pub fn encoding_of(&self, model: &Model) -> Option<Encoding> {
        let by_name = || match get_tokenizer(&model.model)? {
            Tokenizer::Cl100kBase => Some(Encoding::Cl100kBase),
            Tokenizer::O200kBase | Tokenizer::O200kHarmony => Some(Encoding::O200kBase),
            _ => None,
        };
        model.encoding.or_else(|| self.known_window(model)?.encoding).or_else(by_name)
    }

    fn known_window(&self, model: &Model) -> Option<&Window> {
        self.known_windows.iter().find(|window| window.name == model.model)
    }
}

impl Asking {
    /// The room for a reply: the model's own, or else the usual, up to an eighth of its window.
    pub fn reply_tokens_for(&self, model: Option<&Model>, window: Option<usize>) -> usize {
        let usual =
            self.reply_tokens.get().min(window.map_or(usize::MAX, |window| window.div_ceil(8)));
        model.and_then(|model| model.reply_tokens).map_or(usual, Into::into)
    }
}

impl Model {
    /// With no window, tokenizer or prices of its own.
    pub fn new(name: String, server: Server, model: String) -> Self {
        let Server { provider, base_url, api_key_env, .. } = server;
        let (context_tokens, encoding, input_price, output_price, reply_tokens) =
            Default::default();
        Self {
            name,
            provider,
            base_url,
            model,
            context_tokens,
            encoding,
            api_key_env,
            input_price,
            output_price,
            reply_tokens,
        }
    }

    pub fn server(&self) -> Server {
        let Self { name, provider, base_url, api_key_env, context_tokens, .. } = self.clone();
        Server { name, provider, base_url, api_key_env, context_tokens }
    }
}

/// Refuses a list in which a name is ambiguous, or a price would slip past the spending cap.
pub(super) fn checked<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Model>, D::Error> {
    let models = Vec::<Model>::deserialize(deserializer)?;
    if models.iter().any(|model| model.name.trim().is_empty()) {
        return Err(D::Error::custom("a model's name is empty"));
    }
    if let Some(name) = models.iter().map(|model| &model.name).duplicates().next() {
        return Err(D::Error::custom(format!("two models are named `{name}`")));
    }
    let half_priced = |model: &&Model| model.input_price.is_some() != model.output_price.is_some();
    match models.iter().find(half_priced) {
        Some(Model { name, .. }) => {
            Err(D::Error::custom(format!("`{name}` needs both input_price and output_price")))
        }
        None => Ok(models),
    }
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

pub fn parse_base_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("base_url must start with http:// or https://")
}

fn base_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Url, D::Error> {
    parse_base_url(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}

fn amount<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let amount =
        Some(f64::deserialize(deserializer)?).filter(|amount| (0.0..1e12).contains(amount));
    amount.ok_or_else(|| D::Error::custom("expected a number of 0 or more"))
}

fn price<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    amount(deserializer).map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    const MODEL: &str =
        "[[models]]\nname = 'a'\nprovider = 'openai'\nbase_url = 'http://127.0.0.1'\n";

    #[test]
    fn a_known_name_brings_its_window_and_tokenizer() {
        let windows = |model| Config::parse(&format!("{MODEL}{model}")).unwrap().windows();
        let known = Window {
            name: "a".into(),
            context_tokens: 128_000,
            encoding: Some(Encoding::O200kBase),
        };
        assert_eq!(windows("model = 'gpt-4o'"), [known]);
        assert_eq!(windows("model = 'other'\ncontext_tokens = 9")[0].encoding, None);
        assert_eq!(windows("model = 'other'"), Config::default().known_windows);
    }

    #[test]
    fn doubtful_models_are_refused() {
        for (more, cause) in [
            (format!("{MODEL}model = 'm'"), "two models are named `a`"),
            (MODEL.replace("'a'", "' '") + "model = 'm'", "name is empty"),
            ("input_price = 1".into(), "needs both"),
            (
                "input_price = -1\noutput_price = nan".into(),
                "line 6: expected a number of 0 or more",
            ),
        ] {
            let error = Config::parse(&format!("{MODEL}model = 'm'\n{more}")).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}
