use std::fmt;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::str::FromStr;

use reqwest::Url;
use serde::{Deserialize, Serialize};

use super::host_of;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loading {
    pub max_requests: u32,
    pub requests_per_second: Rate,
    pub parallel_requests: NonZeroUsize,
    pub seed_transactions: NonZeroU32,
    pub history_transactions: NonZeroU32,
    pub neighbour_transactions: NonZeroU32,
    pub stale_hours: u32,
}

/// A server that `--from` can name.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Service {
    pub api: Api,
    pub url: BaseUrl,
    /// The user's own server, which the default budget and pace don't bind.
    #[serde(default)]
    own: bool,
    pub requests_per_second: Option<Rate>,
    pub user: Option<String>,
    pub password_env: Option<String>,
    pub cookie_file: Option<PathBuf>,
    pub api_key_env: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Api {
    Esplora,
    BlockchainCom,
    Core,
}

impl Service {
    pub fn is_own(&self) -> bool {
        self.own || self.api == Api::Core
    }

    /// What a bare URL stands for.
    pub fn esplora(url: BaseUrl) -> Self {
        Self {
            api: Api::Esplora,
            url,
            own: false,
            requests_per_second: None,
            user: None,
            password_env: None,
            cookie_file: None,
            api_key_env: None,
        }
    }
}

/// Requests a second.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Rate(f64);

impl Rate {
    pub fn interval(self) -> std::time::Duration {
        std::time::Duration::from_secs_f64(self.0.recip())
    }
}

impl TryFrom<f64> for Rate {
    type Error = &'static str;

    fn try_from(rate: f64) -> Result<Self, Self::Error> {
        (rate >= 0.001).then_some(Self(rate)).ok_or("a rate is at least 0.001 requests a second")
    }
}

/// An HTTP URL that routes are added to. It prints as its host: any other part can hold a key.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct BaseUrl(Url);

#[derive(Debug, thiserror::Error)]
#[error("a server's URL is written https://HOST/PATH or http://HOST:PORT/PATH")]
pub struct BaseUrlError;

impl BaseUrl {
    pub fn url(&self) -> &Url {
        &self.0
    }

    /// Slashes in `route` part its segments, and nothing else in it has a meaning.
    pub fn join(&self, route: &str) -> Url {
        let mut url = self.0.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(route.split('/'));
        }
        url
    }
}

impl FromStr for BaseUrl {
    type Err = BaseUrlError;

    fn from_str(text: &str) -> Result<Self, BaseUrlError> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self).ok_or(BaseUrlError)
    }
}

impl TryFrom<String> for BaseUrl {
    type Error = BaseUrlError;

    fn try_from(text: String) -> Result<Self, BaseUrlError> {
        text.parse()
    }
}

impl fmt::Display for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&host_of(&self.0))
    }
}

impl fmt::Debug for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
