//! Sending a run to all its models at once.

use std::cell::Cell;
use std::future::ready;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use futures_util::{StreamExt, stream};
use itertools::Itertools;

use super::Plan;
use crate::eval::{Journal, Record};
use crate::progress::Progress;
use crate::workflow::Context;

/// After this many requests in a row with no answer, a model gets no more in this run.
const MOST_FAILURES: usize = 5;

/// Replies that the file did not take. The user must get them in another way.
#[derive(Debug, thiserror::Error)]
#[error("{cause:#}")]
pub struct Unsaved {
    cause: anyhow::Error,
    pub records: Vec<Record>,
}

/// Adds to `file` each reply that it lacks, as it arrives. Once `stop` is set, no further prompt is
/// sent, and the replies under way are awaited.
pub fn send(
    context: &Context,
    plan: &Plan,
    file: &Path,
    stop: &AtomicBool,
    progress: &Progress,
) -> Result<()> {
    let (mut journal, records) = Journal::open(file)?;
    plan.check_continues(&records)?;
    let queues = plan.candidates.iter().map(|one| (one, plan.pending(one, &records), Cell::new(0)));
    let queues = queues.collect_vec();
    let total: usize = queues.iter().map(|(_, questions, _)| questions.len()).sum();
    progress.stage("Asking; Ctrl-C waits for the replies under way", total as u64);

    let streams = queues.iter().map(|(candidate, questions, failures)| {
        let client = &candidate.client;
        // A local server works on one prompt at a time, and the others would run out of patience.
        let parallel =
            if client.is_local() { 1 } else { context.config.eval.parallel_requests.get() };
        let goes_on =
            || !stop.load(Relaxed) && progress.check().is_ok() && failures.get() < MOST_FAILURES;
        let asked = stream::iter(questions).take_while(move |_| ready(goes_on()));
        let trials = asked.map(move |question| async move {
            let reply = client.send(&question.prompt.chat(), progress, |_| {}).await;
            let trial = plan.trial(candidate, question, reply);
            failures.set(if trial.is_answered() { 0 } else { failures.get() + 1 });
            Record::Trial(trial.into())
        });
        trials.buffer_unordered(parallel).boxed_local()
    });
    let mut unsaved = None;
    // Each exchange watches for cancellation itself, so that it can keep what it has.
    context.http.run(&Progress::default(), async {
        let mut arriving = stream::select_all(streams);
        while let Some(record) = arriving.next().await {
            progress.advance(1);
            if let Err(cause) = journal.append(&record) {
                stop.store(true, Relaxed);
                unsaved.get_or_insert(Unsaved { cause, records: Vec::new() }).records.push(record);
            }
        }
    })?;
    unsaved.map_or(Ok(()), |unsaved| Err(unsaved.into()))
}
