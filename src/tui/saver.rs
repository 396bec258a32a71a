//! Writes to the case in order, off the drawing thread.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use anyhow::Result;

type Write = Box<dyn FnOnce() -> Result<()> + Send>;

pub(super) struct Saver {
    queue: Sender<Write>,
    thread: JoinHandle<Result<()>>,
}

impl Saver {
    pub fn new(on_error: impl Fn(&anyhow::Error) + Send + 'static) -> Self {
        let (queue, writes) = channel::<Write>();
        let thread = std::thread::spawn(move || {
            let results = writes.iter().map(|write| write().inspect_err(&on_error));
            results.fold(Ok(()), Result::and)
        });
        Self { queue, thread }
    }

    pub fn push(&self, write: impl FnOnce() -> Result<()> + Send + 'static) {
        // The thread only ends early by a panic, which `finish` passes on.
        let _ = self.queue.send(Box::new(write));
    }

    /// Disconnects once all that was pushed before it is written.
    pub fn marker(&self) -> Receiver<()> {
        let (marker, reached) = channel();
        self.push(move || {
            drop(marker);
            Ok(())
        });
        reached
    }

    /// Writes what is left, and returns the first failure there ever was.
    pub fn finish(self) -> Result<()> {
        drop(self.queue);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
