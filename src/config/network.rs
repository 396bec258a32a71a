use std::fmt;
use std::num::{NonZeroU32, NonZeroU64};
use std::str::FromStr;

use reqwest::Url;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Network {
    pub proxy: Option<Proxy>,
    pub direct_hosts: Vec<String>,
    pub timeout_seconds: NonZeroU32,
    pub whole_reply_seconds: NonZeroU32,
    pub retries: u32,
    pub first_retry_milliseconds: u32,
    pub longest_wait_seconds: u32,
    pub max_reply_megabytes: NonZeroU64,
}

/// A proxy's URL. It prints without its user and password.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Proxy(Url);

#[derive(Debug, thiserror::Error)]
#[error("a proxy is written http://HOST:PORT, https://HOST:PORT or socks5://HOST:PORT")]
pub struct ProxyError;

impl Proxy {
    pub fn url(&self) -> &Url {
        &self.0
    }
}

impl FromStr for Proxy {
    type Err = ProxyError;

    fn from_str(text: &str) -> Result<Self, ProxyError> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("http", text.trim()));
        let scheme = match scheme.to_ascii_lowercase().as_str() {
            "http" => "http",
            "https" => "https",
            // Plain SOCKS5 would look names up locally, and so tell the resolver whom we ask.
            "socks5" | "socks5h" => "socks5h",
            _ => return Err(ProxyError),
        };
        let url = Url::parse(&format!("{scheme}://{rest}")).ok().filter(Url::has_host);
        url.map(Self).ok_or(ProxyError)
    }
}

impl TryFrom<String> for Proxy {
    type Error = ProxyError;

    fn try_from(text: String) -> Result<Self, ProxyError> {
        text.parse()
    }
}

impl fmt::Display for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.0.scheme(), host_of(&self.0))
    }
}

impl fmt::Debug for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// All of a URL that may be shown or logged: its host, with its port if that is unusual.
pub fn host_of(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    url.port().map_or_else(|| host.into(), |port| format!("{host}:{port}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxy_resolves_names_itself_and_hides_its_password() {
        let proxy: Proxy = " SOCKS5://me:hunter2@127.0.0.1:9050 ".parse().unwrap();
        assert_eq!(format!("{proxy:?}"), "socks5h://127.0.0.1:9050");
        assert_eq!("proxy:3128".parse::<Proxy>().unwrap().to_string(), "http://proxy:3128");
        for wrong in ["", "socks4://host:1", "socks5://", "http://host:port"] {
            assert!(wrong.parse::<Proxy>().is_err(), "{wrong}");
        }
    }
}
