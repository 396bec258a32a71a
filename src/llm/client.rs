//! One model: its window, its count of a prompt, its prices.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Result;

use super::protocol::{self, Description, llama_cpp};
use super::{Chat, Connection, Count, Spending};
use crate::config::{Asking, Config, Model, Provider, host_of, is_loopback};
use crate::format::Encoding;
use crate::http::{Http, HttpError};
use crate::text::grouped;

/// Making one contacts nobody. Clones share what the server has told.
#[derive(Debug, Clone)]
pub struct Client {
    pub(super) model: Model,
    pub(super) settings: Asking,
    pub(super) connection: Connection,
    pub(super) spending: Spending,
    configured_window: Option<usize>,
    encoding: Encoding,
    estimates: bool,
    pub(super) description: Arc<OnceLock<Description>>,
    /// The request fields that this server has turned down.
    pub(super) refused_fields: Arc<Mutex<BTreeSet<&'static str>>>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "the prompt has {} tokens, and {model} has room for {} ({} less {} for the reply)",
    grouped(*.tokens), grouped(.window.saturating_sub(*.reply)), grouped(*.window), grouped(*.reply)
)]
pub struct TooLong {
    model: String,
    tokens: usize,
    window: usize,
    reply: usize,
}

impl Client {
    pub fn new(model: &Model, config: &Config, http: &Http, spending: &Spending) -> Self {
        let own_encoding = config.encoding_of(model);
        Self {
            model: model.clone(),
            settings: config.ask.clone(),
            connection: Connection::new(model.server(), http),
            spending: spending.clone(),
            configured_window: config.window_of(model).map(|window| window.context_tokens),
            encoding: own_encoding.unwrap_or(config.sampling.encoding),
            estimates: own_encoding.is_none(),
            description: Arc::default(),
            refused_fields: Arc::default(),
        }
    }

    pub fn name(&self) -> &str {
        &self.model.name
    }

    /// Where a prompt ends up.
    pub fn host(&self) -> String {
        let host = host_of(&self.model.base_url);
        match self.is_named_cloud() {
            true => format!("Ollama's cloud, through {host}"),
            false => host,
        }
    }

    /// Whether a prompt stays on this machine, as far as can be told.
    pub fn is_local(&self) -> bool {
        is_loopback(&self.model.base_url) && !self.is_named_cloud()
    }

    pub(super) fn is_named_cloud(&self) -> bool {
        [":cloud", "-cloud"].iter().any(|suffix| self.model.model.ends_with(suffix))
    }

    /// Asks the server for the model's window, once. Sends nothing of a case.
    pub async fn learn(&self) -> Result<()> {
        if self.description.get().is_some() {
            return Ok(());
        }
        let mut description = self.describe(self.model.provider).await?;
        if description.is_llama_cpp && self.model.provider == Provider::Openai {
            let slot = self.describe(Provider::LlamaCpp).await?;
            description.context_tokens = slot.context_tokens.or(description.context_tokens);
        }
        description.context_tokens.take_if(|tokens| *tokens == 0);
        self.description.get_or_init(|| description);
        Ok(())
    }

    async fn describe(&self, provider: Provider) -> Result<Description> {
        let (protocol, model) = (protocol::of(provider), &self.model.model);
        let call = protocol.describe(self.connection.base(), model);
        let lacks_route =
            |error: &HttpError| error.status().is_some() && !error.cause.is_transient();
        match self.connection.json(call, "a request for a model's window").await {
            Ok(body) => Ok(protocol.described(&body, model)),
            Err(error) if error.downcast_ref().is_some_and(lacks_route) => {
                Ok(Description::default())
            }
            Err(error) => Err(error),
        }
    }

    /// The smaller of the configured window and the one that the server has told.
    pub fn window(&self) -> Option<usize> {
        let told = self.description.get().and_then(|told| told.context_tokens);
        self.configured_window.into_iter().chain(told).min()
    }

    pub fn reply_tokens(&self) -> usize {
        self.settings.reply_tokens_for(Some(&self.model), self.window())
    }

    /// What the window leaves for a prompt.
    pub fn room(&self) -> Option<usize> {
        Some(self.window()?.saturating_sub(self.reply_tokens()))
    }

    pub fn check_fit(&self, count: &Count) -> Result<(), TooLong> {
        self.check_room(count.tokens, self.reply_tokens())
    }

    pub(super) fn check_room(&self, tokens: usize, reply: usize) -> Result<(), TooLong> {
        match self.window().filter(|&window| tokens.saturating_add(reply) > window) {
            Some(window) => Err(TooLong { model: self.name().into(), tokens, window, reply }),
            None => Ok(()),
        }
    }

    /// Without asking the server.
    pub fn count_here(&self, chat: &Chat) -> Count {
        Count::of(chat, self.encoding, self.estimates)
    }

    /// By the model's own tokenizer where the server offers that, which sends it the prompt.
    pub async fn count(&self, chat: &Chat) -> Count {
        match self.count_there(chat).await {
            Some(tokens) => Count::by_server(tokens),
            None => self.count_here(chat),
        }
    }

    async fn count_there(&self, chat: &Chat) -> Option<usize> {
        self.description.get().filter(|told| told.is_llama_cpp)?;
        let (base, model, what) = (self.connection.base(), &self.model.model, "a prompt, to count");
        let call = llama_cpp::apply_template(base, model, chat);
        let applied = self.connection.json(call, what).await.ok()?;
        let call = llama_cpp::tokenize(base, model, applied["prompt"].as_str()?);
        Some(self.connection.json(call, what).await.ok()?["tokens"].as_array()?.len())
    }

    /// In US dollars, if the model has prices.
    pub fn cost(&self, input_tokens: usize, output_tokens: usize) -> Option<f64> {
        let priced = |tokens: usize, price: f64| tokens as f64 * price / 1e6;
        let (input, output) = (self.model.input_price?, self.model.output_price?);
        Some(priced(input_tokens, input) + priced(output_tokens, output))
    }

    /// The cost if the reply takes all its room.
    pub fn highest_cost(&self, count: &Count) -> Option<f64> {
        self.cost(count.at_most, self.reply_tokens())
    }

    pub(super) fn tokens_of(&self, text: &str) -> usize {
        self.encoding.count(text)
    }
}
