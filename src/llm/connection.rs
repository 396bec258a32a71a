//! A model server's routes, reached through the shared HTTP client.

use std::io;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use reqwest::header::HeaderValue;
use reqwest::{Method, Url};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use sse_stream::SseByteStream;
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;

use super::protocol::{self, Call, Offered, Protocol};
use crate::config::{Server, host_of};
use crate::http::{self, Cause, Http, HttpError};

/// The most that a server may send in answer to one request.
const MAX_BYTES: u64 = 64_000_000;
/// For a list of models, a window or a token count.
const QUICK_ANSWER: Duration = Duration::from_secs(15);

#[derive(Debug, Clone)]
pub struct Connection {
    server: Server,
    http: Http,
}

impl Connection {
    pub fn new(server: Server, http: &Http) -> Self {
        Self { server, http: http.clone() }
    }

    /// The models that the server offers, by name.
    pub async fn models(&self) -> Result<Vec<Offered>> {
        let call = self.protocol().list(self.base());
        let body = self.json(call, "a request for its models").await.map_err(explained)?;
        let mut offered = self.protocol().listed(&body);
        offered.sort_by(|a, b| a.model.cmp(&b.model));
        Ok(offered)
    }

    pub(super) fn protocol(&self) -> &'static dyn Protocol {
        protocol::of(self.server.provider)
    }

    pub(super) fn base(&self) -> &Url {
        &self.server.base_url
    }

    /// Asks once, and waits little.
    pub(super) async fn json(&self, call: Call, what: &str) -> Result<Value> {
        let host = host_of(self.base());
        let body = tokio::time::timeout(QUICK_ANSWER, self.call(&call, what)?.retries(0).bytes());
        let timed_out = HttpError { host: host.clone(), cause: Cause::TimedOut(QUICK_ANSWER) };
        let body = body.await.map_err(|_| timed_out)??;
        serde_json::from_slice(&body).map_err(|_| anyhow!("{host} did not answer in JSON"))
    }

    /// The data of each event. Retries until the answer begins, never after.
    pub(super) async fn events(
        &self,
        call: &Call,
        what: &str,
        patience: Duration,
    ) -> Result<BoxStream<'static, Result<String>>> {
        let bytes = self.call(call, what)?.patience(patience).send().await?.into_stream();
        // Each wrapper below repeats its cause's message, so only the innermost is kept.
        let root = |error: anyhow::Error| anyhow!("{}", error.root_cause());
        if self.protocol().streams_lines() {
            let reader = StreamReader::new(bytes.map_err(io::Error::other));
            let lines = FramedRead::new(reader, LinesCodec::new());
            return Ok(lines.map_err(move |error| root(error.into())).boxed());
        }
        let events = SseByteStream::new(bytes).map_err(move |error| root(error.into()));
        Ok(events.map_ok(|event| event.data.unwrap_or_default()).boxed())
    }

    /// `text` without the key, which some servers repeat.
    pub(super) fn without_key(&self, text: &str) -> String {
        // Local servers are given stand-ins such as "none", which are also words.
        match self.key().ok().flatten().filter(|key| key.expose_secret().len() >= 8) {
            Some(key) => text.replace(key.expose_secret(), "[hidden]"),
            None => text.into(),
        }
    }

    pub(super) fn key(&self) -> Result<Option<SecretString>> {
        let Some(variable) = &self.server.api_key_env else { return Ok(None) };
        match std::env::var(variable).unwrap_or_default().trim() {
            "" if is_variable_name(variable) => {
                bail!("the environment variable {variable} holds no key")
            }
            // It may be the key itself, so it is not repeated.
            "" => bail!("api_key_env must name an environment variable that holds the key"),
            key => Ok(Some(key.into())),
        }
    }

    fn call(&self, call: &Call, what: &str) -> Result<http::Call<'_>> {
        let mut request = match &call.body {
            Some(body) => self.http.request(Method::POST, call.url.clone())?.json(body),
            None => self.http.request(Method::GET, call.url.clone())?,
        };
        for (name, value) in self.protocol().headers() {
            request = request.header(*name, *value);
        }
        if let Some(key) = self.key()? {
            let (name, prefix) = self.protocol().key_header();
            let mut value = HeaderValue::try_from(format!("{prefix}{}", key.expose_secret()))
                .context("the API key has characters that no key has")?;
            value.set_sensitive(true);
            request = request.header(name, value);
        }
        Ok(self.http.call(request, what).limit(MAX_BYTES))
    }
}

/// Whether `name` is spelled as environment variables are, and so as no API key is.
pub fn is_variable_name(name: &str) -> bool {
    name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

/// With the server's own message in place of its JSON.
pub(super) fn explained(mut error: anyhow::Error) -> anyhow::Error {
    if let Some(HttpError { cause: Cause::Status { body, .. }, .. }) = error.downcast_mut()
        && let Ok(json) = serde_json::from_str(body)
        && let Some(message) = protocol::error_message(&json)
    {
        *body = message;
    }
    error
}
