use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use bytes::Bytes;
use reqwest::header::{HeaderMap, LOCATION, RETRY_AFTER};
use reqwest::{Client, Method, Request, RequestBuilder, Url};
use tokio::time::timeout;

use super::client::MAX_REDIRECTS;
use super::{Allowance, Cause, Http, HttpError, Reply};
use crate::config::host_of;

/// One request, with the config's time-out, retries and size limit unless told otherwise.
/// Any status but a success is an error.
#[must_use]
pub struct Call<'a> {
    http: &'a Http,
    client: Client,
    request: Result<Request, Cause>,
    what: String,
    patience: Duration,
    retries: u32,
    limit: u64,
    interval: Duration,
    allowance: Option<&'a Allowance>,
    any_host: bool,
    is_final: fn(&Cause) -> bool,
    secrets: Vec<String>,
}

impl<'a> Call<'a> {
    pub(super) fn new(http: &'a Http, request: RequestBuilder, what: String) -> Self {
        let settings = &http.0.settings;
        let (client, request) = request.build_split();
        Self {
            http,
            client,
            secrets: request.iter().flat_map(|request| credentials(request.headers())).collect(),
            request: request.map_err(Cause::from),
            what,
            patience: Duration::from_secs(settings.timeout_seconds.get().into()),
            retries: settings.retries,
            limit: settings.max_reply_megabytes.get().saturating_mul(1_000_000),
            interval: Duration::ZERO,
            allowance: None,
            any_host: false,
            is_final: |_| false,
        }
    }

    /// The longest silence before and within the reply.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    pub fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// Does not retry what `is_final` knows to be the server's last word.
    pub fn giving_up_on(self, is_final: fn(&Cause) -> bool) -> Self {
        Self { is_final, ..self }
    }

    /// The largest reply, in bytes once unpacked.
    pub fn limit(self, limit: u64) -> Self {
        Self { limit, ..self }
    }

    /// Keeps the host's next request at least `interval` after this one.
    pub fn paced(self, interval: Duration) -> Self {
        Self { interval, ..self }
    }

    pub fn within(self, allowance: &'a Allowance) -> Self {
        Self { allowance: Some(allowance), ..self }
    }

    /// For public downloads only: follows a redirect to another host, as a bare GET.
    pub fn following_redirects(self) -> Self {
        Self { any_host: true, ..self }
    }

    /// Blanks `secret` where a refusal repeats it. Sensitive headers are blanked unasked.
    pub fn hiding(mut self, secret: &str) -> Self {
        self.secrets.push(secret.into());
        self
    }

    /// Retries until a reply begins, and never after.
    pub async fn send(self) -> Result<Reply, HttpError> {
        self.retried(|| self.open()).await
    }

    /// The whole body. Also retries a reply that breaks off.
    pub async fn bytes(self) -> Result<Bytes, HttpError> {
        let deadline = Duration::from_secs(self.http.0.settings.whole_reply_seconds.get().into());
        self.retried(|| async {
            let body = timeout(deadline, self.open().await?.whole()).await;
            body.map_err(|_| Cause::TimedOut(deadline))?
        })
        .await
    }

    async fn retried<T, Attempt: Future<Output = Result<T, Cause>>>(
        &self,
        attempt: impl FnMut() -> Attempt,
    ) -> Result<T, HttpError> {
        let first = Duration::from_millis(self.http.0.settings.first_retry_milliseconds.into());
        let backoff = ExponentialBuilder::new()
            .with_jitter()
            .with_min_delay(first)
            .with_max_delay(self.longest_wait())
            .with_max_times(self.retries as usize);
        let mut silences = 0;
        let worth_repeating = |cause: &Cause| {
            // A time-out has already cost a long wait, so it gets one more try only.
            silences += u32::from(matches!(cause, Cause::TimedOut(_)));
            let affordable = self.allowance.is_none_or(|allowance| allowance.left() > 0);
            cause.is_transient() && !(self.is_final)(cause) && affordable && silences < 2
        };
        let result = attempt.retry(backoff).when(worth_repeating).await;
        let host = || self.request.as_ref().map_or("the server".into(), |r| host_of(r.url()));
        result.map_err(|cause| HttpError { host: host(), cause })
    }

    async fn open(&self) -> Result<Reply, Cause> {
        let request = self.request.as_ref().map_err(Clone::clone)?.try_clone();
        let mut request = request.ok_or(Cause::Invalid("the body is a stream".into()))?;
        for _ in 0..MAX_REDIRECTS {
            let encrypted = request.url().scheme() == "https";
            match self.exchange(request).await {
                Err(Cause::Redirect(to))
                    if self.any_host && (!encrypted || to.scheme() == "https") =>
                {
                    request = Request::new(Method::GET, *to);
                }
                result => return result,
            }
        }
        Err(Cause::Invalid("too many redirects".into()))
    }

    async fn exchange(&self, request: Request) -> Result<Reply, Cause> {
        let (host, turns) = (host_of(request.url()), &self.http.0.turns);
        if self.allowance.is_some_and(|allowance| !allowance.take()) {
            return Err(Cause::OverBudget);
        }
        turns.take(&host, self.interval, self.longest_wait()).await?;
        self.http.record(&host, &self.what);
        let response = timeout(self.patience, self.client.execute(request)).await;
        let response = response.map_err(|_| Cause::TimedOut(self.patience))??;
        let (status, retry_after) = (response.status(), retry_after(response.headers()));
        if let Some(to) = location(&response).filter(|_| status.is_redirection()) {
            return Err(Cause::Redirect(to.into()));
        }
        if let Some(pause) = retry_after.filter(|_| !status.is_success()) {
            turns.pause(&host, pause);
        }
        let reply =
            Reply { response, host, patience: self.patience, limit: self.limit, received: 0 };
        if status.is_success() {
            return Ok(reply);
        }
        let secrets = self.secrets.iter().filter(|secret| !secret.is_empty());
        let body = secrets.fold(reply.explanation().await, |body, s| body.replace(s, "[hidden]"));
        Err(Cause::Status { status, body, retry_after })
    }

    fn longest_wait(&self) -> Duration {
        Duration::from_secs(self.http.0.settings.longest_wait_seconds.into())
    }
}

fn location(response: &reqwest::Response) -> Option<Url> {
    response.url().join(response.headers().get(LOCATION)?.to_str().ok()?).ok()
}

fn credentials(headers: &HeaderMap) -> impl Iterator<Item = String> {
    let secret = headers.iter().filter(|(name, value)| {
        value.is_sensitive() || name.as_str().ends_with("-key") || *name == "authorization"
    });
    secret.filter_map(|(_, value)| Some(value.to_str().ok()?.rsplit(' ').next()?.into()))
}

/// `retry-after-ms`, or else `Retry-After` as seconds or a date; a day at most.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let until = |date| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?;
        Some(date.duration_since(jiff::Timestamp::now()).as_secs_f64())
    };
    let precise = header("retry-after-ms").and_then(|text| text.parse::<f64>().ok());
    let seconds = precise.map(|milliseconds| milliseconds / 1000.0).or_else(|| {
        let text = header(RETRY_AFTER.as_str())?;
        text.parse().ok().or_else(|| until(text))
    })?;
    Duration::try_from_secs_f64(seconds.clamp(0.0, 86_400.0)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_read_as_seconds_milliseconds_or_a_date() {
        let pause = |name: &'static str, value: &str| {
            let headers = [(name.parse().unwrap(), value.parse().unwrap())];
            retry_after(&headers.into_iter().collect()).map(|pause| pause.as_millis())
        };
        assert_eq!(pause("retry-after", "2"), Some(2000));
        assert_eq!(pause("retry-after-ms", "250"), Some(250));
        assert_eq!(pause("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT"), Some(0));
        assert_eq!(pause("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"), Some(86_400_000));
        assert_eq!(pause("retry-after", "NaN"), None);
        assert_eq!(pause("retry-after", "soon"), None);
    }
}
