//! One question to a server: from the cache if it is there, within the budget if not.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use bytes::Bytes;
use serde_json::Value;

use super::link::Link;
use crate::http::{Cause, HttpError};
use crate::source::CacheUse;
use crate::source::backend::{Job, Shortfall};

/// After so many requests in a row have failed for all their retries, a batch gives up.
const STRIKES: u32 = 4;

#[derive(Default)]
pub(super) struct Query {
    pub route: String,
    pub parameters: Vec<(&'static str, String)>,
    /// Posted in place of a route.
    pub rpc: Option<Value>,
    /// What the host learns, for the log.
    pub what: String,
    /// Its place in the cache; with no subject it is not kept.
    pub subject: String,
    pub part: String,
}

impl Query {
    pub fn get(route: String, what: String) -> Self {
        Self { route, what, ..Self::default() }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.parameters.push((name, value.to_string()));
        self
    }

    /// Keeps the reply as the first about what it names.
    pub fn kept(self) -> Self {
        self.continuing("")
    }

    /// Keeps the reply for as long as the first about the same thing.
    pub fn continuing(self, part: impl ToString) -> Self {
        Self { subject: self.what.clone(), part: part.to_string(), ..self }
    }
}

#[derive(Debug, Clone, thiserror::Error)]
pub(super) enum Fault {
    #[error(transparent)]
    Http(HttpError),
    #[error(transparent)]
    Short(#[from] Shortfall),
}

impl Fault {
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Http(error) => error.status().map(u16::from),
            Self::Short(_) => None,
        }
    }

    /// For routes on which 404 means that there is no such thing.
    pub fn or_unknown(self) -> Self {
        if self.status() == Some(404) { Shortfall::Unknown.into() } else { self }
    }

    pub fn shortfall(self) -> Shortfall {
        match self {
            Self::Http(error) => Shortfall::Failed(error.to_string()),
            Self::Short(shortfall) => shortfall,
        }
    }
}

/// What one load has learned.
pub(super) struct Trail {
    /// The replies that it has paid for.
    seen: Mutex<HashSet<(String, String)>>,
    /// The longest first page of a history so far; a shorter one is therefore a whole history.
    pub longest_page: AtomicUsize,
    pub oldest_ms: AtomicI64,
}

impl Default for Trail {
    fn default() -> Self {
        Self { seen: Mutex::default(), longest_page: 0.into(), oldest_ms: i64::MAX.into() }
    }
}

/// The questions of one batch.
pub(super) struct Asker<'a> {
    pub link: &'a Link,
    pub trail: &'a Trail,
    pub job: &'a Job<'a>,
    /// As it was when the batch began, so that the order of replies changes nothing.
    pub longest_page: usize,
    strikes: Cell<u32>,
    last_error: RefCell<Option<HttpError>>,
}

impl<'a> Asker<'a> {
    pub fn new(link: &'a Link, trail: &'a Trail, job: &'a Job<'a>) -> Self {
        let longest_page = trail.longest_page.load(Relaxed);
        Self { link, trail, job, longest_page, strikes: 0.into(), last_error: None.into() }
    }

    /// The reply as `read` understands it, and when it came, in Unix seconds. One that `read`
    /// refuses is never kept.
    pub async fn dated<T>(
        &self,
        query: Query,
        read: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<(T, i64), Fault> {
        self.job.progress.check().map_err(|_| Shortfall::Cancelled)?;
        let kept = !query.subject.is_empty();
        let key = (query.subject.clone(), query.part.clone());
        let seen = || self.trail.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let owed = self.job.repeatable
            && self.link.cache_use != CacheUse::Offline
            && !seen().contains(&key);
        if owed && self.job.allowance.left() == 0 {
            return Err(Shortfall::Budget.into());
        }
        if kept
            && let Some(cached) = self.link.recall(&query.subject, &query.part)
            && let Ok(value) = read(&cached.body)
        {
            if owed {
                self.job.allowance.take();
            }
            seen().insert(key);
            self.trail.oldest_ms.fetch_min(cached.fetched_ms, Relaxed);
            return Ok((value, self.witness(&query, cached.fetched_ms / 1000, &cached.body)));
        }
        let body = self.fetch(&query).await?;
        let value = read(&body).map_err(|error| match error.downcast::<Shortfall>() {
            Ok(shortfall) => shortfall.into(),
            Err(_) if body.trim_ascii().starts_with(b"<") => {
                self.wrong("sent a web page, not an API's reply: check the source's URL")
            }
            Err(error) => self.wrong(format!("sent a reply that can't be used: {error:#}")),
        })?;
        if kept {
            self.link.remember(&query.subject, &query.part, &body);
            seen().insert(key);
        }
        Ok((value, self.witness(&query, jiff::Timestamp::now().as_second(), &body)))
    }

    /// Offers a reply that was used to the case, and passes its time on.
    fn witness(&self, query: &Query, time: i64, body: &[u8]) -> i64 {
        let what = format!("{} {}", query.what, query.part).trim_end().into();
        self.link.originals.add_reply(self.link.service.url.to_string(), what, time, body);
        time
    }

    pub async fn ask<T>(
        &self,
        query: Query,
        read: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<T, Fault> {
        Ok(self.dated(query, read).await?.0)
    }

    async fn fetch(&self, query: &Query) -> Result<Bytes, Fault> {
        if self.link.cache_use == CacheUse::Offline {
            return Err(Shortfall::NotCached.into());
        }
        if let Some(error) = self.last_error.borrow().clone().filter(|_| self.has_given_up()) {
            return Err(Fault::Http(error));
        }
        let call =
            self.link.call(query).map_err(|error| Shortfall::Failed(format!("{error:#}")))?;
        let call = call.within(self.job.allowance).giving_up_on(super::node::is_answer);
        let reply = tokio::select! {
            reply = call.bytes() => reply,
            () = self.job.progress.cancelled() => return Err(Shortfall::Cancelled.into()),
        };
        let error = match reply {
            Ok(body) => {
                self.strikes.set(0);
                return Ok(body);
            }
            Err(HttpError { cause: Cause::OverBudget, .. }) => return Err(Shortfall::Budget.into()),
            Err(error) => error,
        };
        let refused = error.status().is_some_and(|status| matches!(status.as_u16(), 401 | 403));
        if refused || (error.cause.is_transient() && !super::node::is_answer(&error.cause)) {
            self.strikes.set(self.strikes.get() + 1);
            self.last_error.replace(Some(error.clone()));
        }
        Err(Fault::Http(error))
    }

    pub fn has_given_up(&self) -> bool {
        self.strikes.get() >= STRIKES
    }

    /// Blames the server, as in "host ignores the cursor".
    pub fn wrong(&self, deed: impl AsRef<str>) -> Fault {
        Shortfall::Failed(format!("{} {:.300}", self.link.service.url, deed.as_ref())).into()
    }

    /// As [`Asker::wrong`], for replies that disagree with each other: the next run asks anew.
    pub fn inconsistent(&self, subject: &str, deed: impl AsRef<str>) -> Fault {
        self.link.forget(subject);
        self.wrong(deed)
    }
}
