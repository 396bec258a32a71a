use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures_util::Stream;
use reqwest::Response;
use reqwest::header::HeaderMap;
use tokio::time::timeout;

use super::{Cause, HttpError};

/// A reply whose body is still to come: within a size, and with no long silence.
pub struct Reply {
    pub(super) response: Response,
    pub(super) host: String,
    pub(super) patience: Duration,
    pub(super) limit: u64,
    pub(super) received: u64,
}

impl Reply {
    pub fn headers(&self) -> &HeaderMap {
        self.response.headers()
    }

    pub fn content_length(&self) -> Option<u64> {
        self.response.content_length()
    }

    /// The next piece of the body, unpacked; `None` at its end.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>, HttpError> {
        self.next().await.map_err(|cause| HttpError { host: self.host.clone(), cause })
    }

    pub fn into_stream(self) -> impl Stream<Item = Result<Bytes, HttpError>> + Send + 'static {
        futures_util::stream::try_unfold(self, |mut reply| async {
            Ok(reply.chunk().await?.map(|chunk| (chunk, reply)))
        })
    }

    async fn next(&mut self) -> Result<Option<Bytes>, Cause> {
        let chunk = timeout(self.patience, self.response.chunk()).await;
        let chunk = chunk.map_err(|_| Cause::TimedOut(self.patience))??;
        self.received += chunk.as_ref().map_or(0, |chunk| chunk.len() as u64);
        match self.received > self.limit {
            true => Err(Cause::TooLarge(self.limit)),
            false => Ok(chunk),
        }
    }

    pub(super) async fn whole(mut self) -> Result<Bytes, Cause> {
        let mut body = BytesMut::new();
        while let Some(chunk) = self.next().await? {
            body.extend_from_slice(&chunk);
        }
        Ok(body.freeze())
    }

    /// As much of a refusal's text as comes promptly.
    pub(super) async fn explanation(mut self) -> String {
        const ENOUGH: usize = 16_384;
        let (mut body, patience) = (Vec::new(), self.patience);
        let read = async {
            while body.len() < ENOUGH
                && let Ok(Some(chunk)) = self.next().await
            {
                body.extend_from_slice(&chunk);
            }
        };
        let _ = timeout(patience, read).await;
        String::from_utf8_lossy(&body).into_owned()
    }
}
