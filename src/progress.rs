//! The handle through which slow work reports how far it is, and learns that it should stop.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use tokio_util::sync::CancellationToken;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// Clones share one state: the worker writes it, and a front end polls it.
#[derive(Debug, Clone, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    stage: Mutex<String>,
    done: AtomicU64,
    total: AtomicU64,
    cancellation: CancellationToken,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Snapshot {
    pub stage: String,
    pub done: u64,
    pub total: Option<u64>,
}

impl Progress {
    /// Begins a stage of `total` steps; 0 when their number is unknown.
    pub fn stage(&self, name: impl Into<String>, total: u64) {
        *self.0.stage.lock().unwrap_or_else(PoisonError::into_inner) = name.into();
        self.0.done.store(0, Relaxed);
        self.0.total.store(total, Relaxed);
    }

    /// For one step of a stage: it stops with this handle, and its own stages are not shown.
    pub fn step(&self) -> Self {
        Self(Arc::new(Shared { cancellation: self.0.cancellation.clone(), ..Shared::default() }))
    }

    pub fn advance(&self, steps: u64) {
        self.0.done.fetch_add(steps, Relaxed);
    }

    pub fn snapshot(&self) -> Snapshot {
        let stage = self.0.stage.lock().unwrap_or_else(PoisonError::into_inner);
        Snapshot {
            stage: stage.clone(),
            done: self.0.done.load(Relaxed),
            total: Some(self.0.total.load(Relaxed)).filter(|&total| total > 0),
        }
    }

    pub fn cancel(&self) {
        self.0.cancellation.cancel();
    }

    /// Takes a lock, so hot loops call it once per batch.
    pub fn check(&self) -> Result<(), Cancelled> {
        match self.0.cancellation.is_cancelled() {
            true => Err(Cancelled),
            false => Ok(()),
        }
    }

    pub async fn cancelled(&self) {
        self.0.cancellation.cancelled().await;
    }
}
