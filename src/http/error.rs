use std::error::Error;
use std::time::Duration;

use reqwest::{StatusCode, Url};

use crate::config::host_of;
use crate::text::{grouped, plain_line};

/// Names the host alone: a URL can hold credentials.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{host} {cause}")]
pub struct HttpError {
    pub host: String,
    pub cause: Cause,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum Cause {
    /// `body` is the start of the server's explanation, with our credentials blanked.
    #[error("answered {status}{}", excerpt(body))]
    Status { status: StatusCode, body: String, retry_after: Option<Duration> },
    #[error("asks for a pause of {} s", .0.as_secs() + 1)]
    Paused(Duration),
    #[error("redirects to {}, which was not asked", host_of(.0))]
    Redirect(Box<Url>),
    #[error("could not be reached: {0}")]
    Unreachable(String),
    #[error("broke off its reply: {0}")]
    Broken(String),
    #[error("timed out after {} s", .0.as_secs())]
    TimedOut(Duration),
    #[error("sent more than the limit of {} MB", grouped(.0 / 1_000_000))]
    TooLarge(u64),
    #[error("can't be asked: {0}")]
    Invalid(String),
    #[error("was not asked, since the request budget is spent")]
    OverBudget,
}

impl HttpError {
    pub fn status(&self) -> Option<StatusCode> {
        match self.cause {
            Cause::Status { status, .. } => Some(status),
            _ => None,
        }
    }
}

impl Cause {
    /// Whether asking again might help.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Status { status, .. } => {
                matches!(status.as_u16(), 408 | 429) || (status.is_server_error() && *status != 501)
            }
            Self::Unreachable(_) | Self::Broken(_) | Self::TimedOut(_) => true,
            _ => false,
        }
    }
}

impl From<reqwest::Error> for Cause {
    fn from(error: reqwest::Error) -> Self {
        let proxy = error.proxy_url().map(host_of);
        let error = error.without_url();
        let root = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
        let root = root.last().map(ToString::to_string).unwrap_or_default();
        match proxy {
            _ if error.is_builder() || error.is_redirect() => Self::Invalid(root),
            _ if !error.is_connect() => Self::Broken(root),
            Some(proxy) => Self::Unreachable(format!("{root}, through the proxy {proxy}")),
            None => Self::Unreachable(root),
        }
    }
}

fn excerpt(body: &str) -> String {
    match body.trim() {
        body if body.is_empty() || body.starts_with('<') => String::new(),
        body => format!(": {}", plain_line(body).chars().take(200).collect::<String>()),
    }
}
