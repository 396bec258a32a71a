use std::env;
use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::redirect::{Action, Attempt, Policy};
use reqwest::{Client, NoProxy, Url};

use crate::config::{Network, Proxy};

pub(super) const MAX_REDIRECTS: usize = 10;

/// The requests that a proxy carries.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    Http,
    Https,
    All,
}

pub(super) fn build(settings: &Network) -> Result<Client> {
    let mut builder = Client::builder()
        .user_agent(concat!("hoplens/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(settings.timeout_seconds.get().into()))
        .referer(false)
        .redirect(Policy::custom(within_host));
    let mut direct = settings.direct_hosts.clone();
    if settings.proxy.is_none() {
        direct.extend(variable("no_proxy"));
    }
    for (scope, proxy) in proxies(settings)? {
        let url = proxy.url().clone();
        let proxy = match scope {
            Scope::Http => reqwest::Proxy::http(url),
            Scope::Https => reqwest::Proxy::https(url),
            Scope::All => reqwest::Proxy::all(url),
        };
        let proxy = proxy.map_err(reqwest::Error::without_url)?;
        builder = builder.proxy(proxy.no_proxy(NoProxy::from_string(&direct.join(","))));
    }
    builder.build().context("the HTTP client could not start")
}

/// Reads the usual variables here, since reqwest would pass over a mistyped one and go direct.
pub(super) fn proxies(settings: &Network) -> Result<Vec<(Scope, Proxy)>> {
    if let Some(proxy) = &settings.proxy {
        return Ok(vec![(Scope::All, proxy.clone())]);
    }
    let named =
        [(Scope::Http, "http_proxy"), (Scope::Https, "https_proxy"), (Scope::All, "all_proxy")];
    let read = |(scope, name): (Scope, &str)| {
        let proxy = variable(name)?.parse().with_context(|| name.to_uppercase());
        Some(proxy.map(|proxy| (scope, proxy)))
    };
    named.into_iter().filter_map(read).collect()
}

fn variable(name: &str) -> Option<String> {
    let set = |name: &str| env::var(name).ok().filter(|value| !value.trim().is_empty());
    set(name).or_else(|| set(&name.to_uppercase()))
}

/// Another host must not learn a key or an address, so a redirect there comes back as it is.
fn within_host(attempt: Attempt) -> Action {
    let stays = attempt.previous().last().is_some_and(|from| same_server(from, attempt.url()));
    match stays {
        true if attempt.previous().len() > MAX_REDIRECTS => attempt.error("too many redirects"),
        true => attempt.follow(),
        false => attempt.stop(),
    }
}

fn same_server(from: &Url, to: &Url) -> bool {
    let upgrade = to.scheme() == "https" && from.host() == to.host() && from.port() == to.port();
    upgrade || from.origin() == to.origin()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_may_add_encryption_but_not_change_server() {
        let stays =
            |from: &str, to: &str| same_server(&from.parse().unwrap(), &to.parse().unwrap());
        assert!(stays("http://a.test/x", "https://a.test/y"));
        assert!(!stays("https://a.test/x", "http://a.test/x"));
        assert!(!stays("https://a.test/x", "https://b.a.test/x"));
        assert!(!stays("https://a.test/x", "https://a.test:8443/x"));
    }
}
