//! Slow work on its own thread. Results come back as updates to apply between frames.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::app::{App, Update, update};
use super::screen::Screen;
use super::shell::Shell;
use crate::progress::{Progress, Snapshot};
use crate::workflow::Context;

/// Quicker jobs finish unannounced, so that the footer does not flicker.
const QUIET_START: Duration = Duration::from_millis(120);

pub(super) struct Message {
    /// `None` for news that belongs to no job.
    job: Option<u64>,
    last: bool,
    update: Update,
}

struct Running {
    id: u64,
    name: &'static str,
    progress: Progress,
    started: Instant,
}

pub(super) struct Jobs {
    running: Vec<Running>,
    next_id: u64,
    sender: UnboundedSender<Message>,
    pub inbox: UnboundedReceiver<Message>,
}

/// What a job's thread has of the workbench.
pub struct Worker {
    pub context: Context,
    pub progress: Progress,
    job: u64,
    sender: UnboundedSender<Message>,
}

impl Worker {
    /// Hands a screen an early part of the result.
    pub fn post<S: Screen>(&self, apply: impl FnOnce(&mut S, &mut Shell) + Send + 'static) {
        self.send(false, update(apply));
    }

    fn send(&self, last: bool, update: Update) {
        // Nobody listens once the workbench has closed.
        let _ = self.sender.send(Message { job: Some(self.job), last, update });
    }
}

impl Jobs {
    pub fn new() -> Self {
        let (sender, inbox) = unbounded_channel();
        Self { running: Vec::new(), next_id: 0, sender, inbox }
    }

    pub fn start(
        &mut self,
        name: &'static str,
        context: Context,
        work: impl FnOnce(&Worker) -> Update + Send + 'static,
    ) {
        self.abandon(|running| running == name);
        self.next_id += 1;
        let (id, progress) = (self.next_id, Progress::default());
        self.running.push(Running {
            id,
            name,
            progress: progress.clone(),
            started: Instant::now(),
        });
        let worker = Worker { context, progress, job: id, sender: self.sender.clone() };
        std::thread::spawn(move || {
            let update = catch_unwind(AssertUnwindSafe(|| work(&worker))).unwrap_or_else(|panic| {
                Box::new(move |_: &mut App| std::panic::resume_unwind(panic))
            });
            worker.send(true, update);
        });
    }

    /// Lets any thread wake the workbench with an update.
    pub fn messenger(&self) -> impl Fn(Update) + Clone + Send + use<> {
        let sender = self.sender.clone();
        move |update| drop(sender.send(Message { job: None, last: false, update }))
    }

    /// The message's update, unless its job was abandoned.
    pub fn accept(&mut self, message: Message) -> Option<Update> {
        let Some(id) = message.job else { return Some(message.update) };
        let at = self.running.iter().position(|job| job.id == id)?;
        if message.last {
            self.running.remove(at);
        }
        Some(message.update)
    }

    /// Stops jobs and drops whatever they still send.
    pub fn abandon(&mut self, chosen: impl Fn(&str) -> bool) {
        for job in self.running.extract_if(.., |job| chosen(job.name)) {
            job.progress.cancel();
        }
    }

    /// Asks jobs to stop; what they have by then still arrives. False if none was left to ask.
    pub fn cancel(&self, chosen: impl Fn(&str) -> bool) -> bool {
        let jobs =
            self.running.iter().filter(|job| chosen(job.name) && job.progress.check().is_ok());
        jobs.map(|job| job.progress.cancel()).count() > 0
    }

    pub fn progress(&self, name: &str) -> Option<Snapshot> {
        self.running.iter().find(|job| job.name == name).map(|job| job.progress.snapshot())
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    /// The job that the footer shows: its name, progress and age.
    pub fn shown(&self) -> Option<(&'static str, Snapshot, Duration)> {
        let job = self.running.iter().find(|job| job.started.elapsed() > QUIET_START)?;
        Some((job.name, job.progress.snapshot(), job.started.elapsed()))
    }
}
