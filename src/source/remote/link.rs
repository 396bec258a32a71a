//! What all loads share of one server: its address, credentials and cache.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};
use bitcoin::hashes::{Hash, sha256};
use jiff::Timestamp;
use reqwest::{Method, Url};

use super::asker::Query;
use crate::config::{Api, Loading, Paths, Service};
use crate::http::{Call, Http};
use crate::source::{CacheUse, Originals};
use crate::store::cache::{Cache, Cached, Key};
use crate::text::{counted, date_time};

pub(super) struct Link {
    pub http: Http,
    pub service: Service,
    pub settings: Loading,
    pub cache_use: CacheUse,
    /// Learned from its first refusal: a mempool server over Electrum has no `/txs/chain`.
    pub lacks_chain_route: AtomicBool,
    /// Set once a history was asked for in which P2PK coins could be lacking.
    pub may_omit_keys: AtomicBool,
    pub originals: Originals,
    cache: Cache,
    /// Tells servers apart in the cache without storing a URL, which can hold a key.
    cache_name: String,
    cache_trouble: OnceLock<String>,
    opened_ms: i64,
    /// Replies from before this are asked for again.
    refreshed_ms: AtomicI64,
    oldest_used_ms: AtomicI64,
}

impl Link {
    pub fn new(
        http: Http,
        service: Service,
        settings: Loading,
        paths: &Paths,
        cache_use: CacheUse,
    ) -> Result<Self> {
        let (path, cache_trouble) = (Cache::path(paths), OnceLock::new());
        let cache = Cache::open(&path).or_else(|error| {
            cache_trouble.get_or_init(|| format!("{}: {error}", path.display()));
            Cache::in_memory()
        })?;
        let base = service.url.join("");
        let digest = sha256::Hash::hash(format!("{} {}", service.api, base.path()).as_bytes());
        Ok(Self {
            cache_name: format!("{} {}", service.url, &digest.to_string()[..8]),
            http,
            service,
            settings,
            cache_use,
            lacks_chain_route: false.into(),
            may_omit_keys: false.into(),
            originals: Originals::default(),
            cache,
            cache_trouble,
            opened_ms: Timestamp::now().as_millisecond(),
            refreshed_ms: i64::MIN.into(),
            oldest_used_ms: i64::MAX.into(),
        })
    }

    pub fn call(&self, query: &Query) -> Result<Call<'_>> {
        let service = &self.service;
        let mut request = match &query.rpc {
            Some(rpc) => self.http.request(Method::POST, service.url.url().clone())?.json(rpc),
            None => self.http.request(Method::GET, service.url.join(&query.route))?,
        };
        request = request.query(&query.parameters);
        let login = self.login()?;
        if let Some((user, password)) = &login {
            request = request.basic_auth(user, Some(password));
        }
        let key = service.api_key_env.as_deref().map(variable).transpose()?;
        request = match &key {
            Some(key) if service.api == Api::BlockchainCom => request.query(&[("api_code", key)]),
            Some(key) => request.bearer_auth(key),
            None => request,
        };
        let public_rate = (!service.is_own()).then_some(self.settings.requests_per_second);
        let rate = service.requests_per_second.or(public_rate);
        let secrets = secrets_in(service.url.url()).chain(key).chain(login.map(|login| login.1));
        let call = self.http.call(request, &query.what);
        let call = secrets.fold(call, |call, secret| call.hiding(&secret));
        Ok(call.paced(rate.map_or(Duration::ZERO, |rate| rate.interval())))
    }

    /// Read for each request, since a node writes a new cookie whenever it starts.
    fn login(&self) -> Result<Option<(String, String)>> {
        if let Some(path) = &self.service.cookie_file {
            let in_home = path.strip_prefix("~").ok().zip(env::home_dir());
            let path = in_home.map_or(path.clone(), |(rest, home)| home.join(rest));
            let name = || format!("cookie file {}", path.display());
            let cookie = fs::read_to_string(&path).with_context(name)?;
            let login = cookie.trim().split_once(':').context("it is not USER:PASSWORD");
            let (user, password) = login.with_context(name)?;
            return Ok(Some((user.into(), password.into())));
        }
        let password = self.service.password_env.as_deref().map(variable).transpose()?;
        Ok(password.map(|password| (self.service.user.clone().unwrap_or_default(), password)))
    }

    pub fn refresh(&self) {
        if self.cache_use != CacheUse::Offline {
            self.refreshed_ms.store(Timestamp::now().as_millisecond(), Relaxed);
        }
    }

    /// Under `--refresh`, only what has come since the source was opened.
    pub fn recall(&self, subject: &str, part: &str) -> Option<Cached> {
        let cached = self.tolerate(self.cache.get(self.key(subject, part)))??;
        if cached.fetched_ms < self.refreshed_ms.load(Relaxed) {
            return None;
        }
        if cached.fetched_ms >= self.opened_ms {
            return Some(cached);
        }
        (self.cache_use != CacheUse::Refresh).then(|| {
            self.oldest_used_ms.fetch_min(cached.fetched_ms, Relaxed);
            cached
        })
    }

    pub fn remember(&self, subject: &str, part: &str, body: &[u8]) {
        self.tolerate(self.cache.put(self.key(subject, part), body));
    }

    pub fn forget(&self, subject: &str) {
        self.tolerate(self.cache.forget(&self.cache_name, subject));
    }

    fn key<'a>(&'a self, subject: &'a str, part: &'a str) -> Key<'a> {
        Key { server: &self.cache_name, subject, part }
    }

    /// A full disk costs the cache, not the load.
    fn tolerate<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.cache_trouble.get_or_init(|| error.to_string())).ok()
    }

    pub fn notes(&self) -> Vec<String> {
        let oldest = Some(self.oldest_used_ms.load(Relaxed)).filter(|&ms| ms < i64::MAX);
        let cached = oldest.map(|ms| {
            let (age, time) = (age(ms), date_time(ms / 1000));
            format!("cache {age} old: replies from {time} on were used; --refresh asks again")
        });
        let keys = "an Esplora address look-up omits coins paid to the address's bare public key \
                    (P2PK), as early mining rewards were";
        let keys = self.may_omit_keys.load(Relaxed).then(|| keys.into());
        let trouble = self.cache_trouble.get().map(|error| format!("the cache failed: {error}"));
        [cached, keys, trouble].into_iter().flatten().collect()
    }
}

/// Providers put keys in any part of a URL, and error pages repeat them. Short parts are words.
fn secrets_in(url: &Url) -> impl Iterator<Item = String> {
    let values = url.query().into_iter().flat_map(|query| query.split(['&', '=']));
    let parts = url.path().split('/').chain(values).filter(|part| part.len() > 6);
    parts.chain(url.password()).map(String::from)
}

fn variable(name: &str) -> Result<String> {
    let value = env::var(name).ok().filter(|value| !value.trim().is_empty());
    // The name is not repeated, in case the secret itself was put in its place.
    let unset = "the variable that this source's password_env or api_key_env names is not set";
    Ok(value.context(unset)?.trim_end_matches(['\r', '\n']).into())
}

fn age(fetched_ms: i64) -> String {
    let seconds = (Timestamp::now().as_millisecond().saturating_sub(fetched_ms) / 1000).max(1);
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (length, unit) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((1, "second"));
    counted(seconds / length, unit)
}
