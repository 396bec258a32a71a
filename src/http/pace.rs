use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use tokio::time::Instant;

use super::{Cause, lock};

/// How many more requests a job may make. Every attempt counts, a retry too.
#[derive(Debug)]
pub struct Allowance(AtomicU32);

impl Allowance {
    pub fn new(requests: u32) -> Self {
        Self(requests.into())
    }

    pub fn left(&self) -> u32 {
        self.0.load(Relaxed)
    }

    pub fn take(&self) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok()
    }
}

/// When each host may next be asked, by any job.
#[derive(Default)]
pub(super) struct Turns(Mutex<HashMap<String, Turn>>);

struct Turn {
    paced: Instant,
    paused: Instant,
}

impl Turns {
    /// Waits for the host's turn, and puts the next one `interval` later.
    pub async fn take(
        &self,
        host: &str,
        interval: Duration,
        longest: Duration,
    ) -> Result<(), Cause> {
        loop {
            let (next, pause) = self.with(host, |turn, now| {
                let next = Some(turn.paced.max(turn.paused)).filter(|&next| next > now);
                if next.is_none() {
                    turn.paced = now + interval;
                }
                (next, turn.paused - now)
            });
            match next {
                _ if pause > longest => return Err(Cause::Paused(pause)),
                Some(next) => tokio::time::sleep_until(next).await,
                None => return Ok(()),
            }
        }
    }

    pub fn pause(&self, host: &str, pause: Duration) {
        self.with(host, |turn, now| turn.paused = turn.paused.max(now + pause));
    }

    fn with<T>(&self, host: &str, change: impl FnOnce(&mut Turn, Instant) -> T) -> T {
        let mut turns = lock(&self.0);
        let now = Instant::now();
        change(turns.entry(host.into()).or_insert(Turn { paced: now, paused: now }), now)
    }
}
