//! The one HTTP client: its proxy, time-outs, retries, limits, and the log of what was sent.
//!
//! ```text
//! let request = http.request(Method::GET, url)?;
//! let body = http.run(progress, http.call(request, "a label list").bytes())??;
//! ```

mod call;
mod client;
mod error;
mod pace;
mod reply;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Result, anyhow};
use reqwest::{Client, IntoUrl, Method, RequestBuilder};
use serde::{Deserialize, Serialize};
use tokio::runtime::Runtime;

pub use call::Call;
pub use error::{Cause, HttpError};
pub use pace::Allowance;
pub use reply::Reply;

use crate::config::{Network, Proxy};
use crate::progress::{Cancelled, Progress};

/// Clones share everything. Nothing is started until the first request.
#[derive(Clone)]
pub struct Http(Arc<Shared>);

struct Shared {
    settings: Network,
    client: OnceLock<Result<Client, String>>,
    runtime: OnceLock<std::io::Result<Runtime>>,
    turns: pace::Turns,
    log: Mutex<Vec<Sent>>,
}

/// One request that left the machine, whether or not it was answered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sent {
    /// Unix seconds.
    pub time: i64,
    pub host: String,
    pub what: String,
}

impl Http {
    pub fn new(settings: Network) -> Self {
        Self(Arc::new(Shared {
            settings,
            client: OnceLock::new(),
            runtime: OnceLock::new(),
            turns: pace::Turns::default(),
            log: Mutex::default(),
        }))
    }

    /// Blocks until `work` ends, or drops it and fails with [`Cancelled`].
    pub fn run<T>(&self, progress: &Progress, work: impl Future<Output = T>) -> Result<T> {
        let start =
            || tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = self.0.runtime.get_or_init(start).as_ref();
        runtime.map_err(|error| anyhow!("networking could not start: {error}"))?.block_on(async {
            tokio::select! {
                biased;
                () = progress.cancelled() => Err(Cancelled.into()),
                result = work => Ok(result),
            }
        })
    }

    /// Begins a request. Send it with [`Http::call`], never by itself.
    pub fn request(&self, method: Method, url: impl IntoUrl) -> Result<RequestBuilder> {
        let build = || client::build(&self.0.settings).map_err(|error| format!("{error:#}"));
        let client = self.0.client.get_or_init(build).as_ref();
        Ok(client.map_err(|error| anyhow!("{error}"))?.request(method, url))
    }

    /// `what` tells the log what the host learns, such as "the history of 1A1z…".
    pub fn call(&self, request: RequestBuilder, what: impl Into<String>) -> Call<'_> {
        Call::new(self, request, what.into())
    }

    /// The proxies in force, from the settings or else from the environment.
    pub fn proxies(&self) -> Result<Vec<Proxy>> {
        Ok(client::proxies(&self.0.settings)?.into_iter().map(|(_, proxy)| proxy).collect())
    }

    /// What this process has sent, oldest first, after the first `seen` entries.
    pub fn sent_since(&self, seen: usize) -> Vec<Sent> {
        lock(&self.0.log).get(seen..).unwrap_or_default().to_vec()
    }

    fn record(&self, host: &str, what: &str) {
        let time = jiff::Timestamp::now().as_second();
        lock(&self.0.log).push(Sent { time, host: host.into(), what: what.into() });
    }
}

impl fmt::Debug for Http {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Http").field(&self.0.settings).finish()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // A name look-up can't be interrupted, and quitting must not wait for one.
        if let Some(Ok(runtime)) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
