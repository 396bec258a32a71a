//! The investigation at hand: its source, its seed, and the case that it is saved in.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::app::App;
use super::jobs::Jobs;
use super::saver::Saver;
use crate::community::Analysis;
use crate::http::Http;
use crate::source::Source;
use crate::store::case::Case;
use crate::subgraph::{NodeId, Sample};
use crate::text::{abbreviated, counted};
use crate::workflow::Context;
use crate::workflow::case::{self, Annotations, Replay};
use crate::workflow::explore::{Exploration, Target};

/// How long a key waits for the previous key's write, if that is still under way.
const SAVE_PATIENCE: Duration = Duration::from_millis(250);

pub struct Session {
    pub source: Option<Source>,
    /// Such as the age of cached replies.
    pub source_notes: Vec<String>,
    /// Set while a case stands in for the source.
    pub replay: Option<Replay>,
    pub exploration: Option<Arc<Exploration>>,
    /// What Layers shows, in the format and encoding of `config.sampling`.
    pub sample: Option<Sample>,
    /// The communities of the exploration's ledger, once they are found.
    pub analysis: Option<Arc<Analysis>>,
    pub annotations: Annotations,
    /// The seed on screen and its CETraS target, as the case records them.
    pub(super) shown: Option<(String, usize)>,
    /// Something could not be written to the case.
    pub(super) unsaved: bool,
    pub(super) case: Option<Case>,
    decisions: Saver,
    /// Apart, so that a day of transactions never holds up a note.
    evidence: Saver,
    requests_logged: usize,
}

impl Session {
    pub(super) fn new(context: &Context, jobs: &Jobs) -> Self {
        let messenger = jobs.messenger();
        let on_error = move |error: &anyhow::Error| {
            let error = anyhow::anyhow!("{error:#}");
            messenger(Box::new(move |app: &mut App| {
                if !std::mem::replace(&mut app.shell.session.unsaved, true) {
                    app.shell.fail(&error);
                }
            }));
        };
        Self {
            source: None,
            source_notes: Vec::new(),
            replay: None,
            exploration: None,
            sample: None,
            analysis: None,
            annotations: Annotations::default(),
            shown: None,
            unsaved: false,
            case: None,
            decisions: Saver::new(on_error.clone()),
            evidence: Saver::new(on_error),
            requests_logged: context.http.sent_since(0).len(),
        }
    }

    /// There is one as soon as a seed is open; `Shell::with_case` opens one without. Read it in a job.
    pub fn case(&self) -> Option<&Case> {
        self.case.as_ref()
    }

    /// Queues a small write. It is on the disk before the next key is handled.
    pub fn save(&self, write: impl FnOnce(&Case) -> Result<()> + Send + 'static) {
        if let Some(case) = self.case.clone() {
            self.decisions.push(move || write(&case));
        }
    }

    /// Queues a write that can take seconds, such as `Case::keep_evidence`.
    pub fn save_evidence(&self, write: impl FnOnce(&Case) -> Result<()> + Send + 'static) {
        if let Some(case) = self.case.clone() {
            self.evidence.push(move || write(&case));
        }
    }

    /// For a job that reads the case: it blocks until all that is queued by now is written.
    pub fn saved(&self) -> impl FnOnce() + Send + use<> {
        let markers = [self.decisions.marker(), self.evidence.marker()];
        move || markers.iter().for_each(|marker| marker.recv().unwrap_or_default())
    }

    pub(super) fn catch_up(&self) {
        self.decisions.marker().recv_timeout(SAVE_PATIENCE).unwrap_or_default();
    }

    /// Hands the case what was sent, and what the source has read.
    pub(super) fn log_traffic(&mut self, http: &Http) {
        let source = self.source.as_ref().filter(|_| self.case.is_some());
        if let Some(keep) = source.and_then(|source| source.originals().take()) {
            self.save_evidence(keep);
        }
        let requests = http.sent_since(self.requests_logged);
        if self.case.is_some() && !requests.is_empty() {
            self.requests_logged += requests.len();
            self.save(move |case| case::log_sent(case, &requests));
        }
    }

    pub(super) fn close_case(&mut self, http: &Http) {
        self.log_traffic(http);
        self.source.iter().for_each(|source| source.originals().rewind());
        if self.replay.take().is_some() {
            self.source = None;
        }
        (self.case, self.exploration, self.sample, self.unsaved) = (None, None, None, false);
        (self.annotations, self.analysis, self.shown, self.source_notes) = Default::default();
    }

    pub(super) fn finish(mut self, http: &Http) -> Result<()> {
        self.log_traffic(http);
        self.decisions.finish().and(self.evidence.finish())
    }

    pub fn is_simulated(&self) -> bool {
        match &self.exploration {
            Some(exploration) => exploration.is_simulated(),
            None => self.source.as_ref().is_some_and(Source::is_simulated),
        }
    }

    /// The nodes that every sample of the seed's subgraph keeps.
    pub fn pins(&self) -> Vec<NodeId> {
        let Some(exploration) = &self.exploration else { return Vec::new() };
        let pinned = self.annotations.pins.iter().filter_map(|subject| find(exploration, subject));
        pinned.chain(exploration.focus).collect()
    }

    /// The seed and the source, for the header.
    pub(super) fn summary(&self) -> Vec<String> {
        let source = self.source.as_ref().map(|source| source.name().to_owned());
        let Some(exploration) = &self.exploration else { return source.into_iter().collect() };
        let (Some(ledger), Some(seed)) = (&exploration.ledger, &exploration.seed) else {
            return vec![file_name(exploration), "graph file".into()];
        };
        let held = match ledger.coverage().histories.len() {
            histories if histories > 0 && !exploration.is_simulated() => {
                counted(histories, "history")
            }
            _ => counted(ledger.transaction_count(), "transaction"),
        };
        let parts = [Some(abbreviated(seed).into_owned()), source, Some(held)];
        parts.into_iter().flatten().collect()
    }
}

/// What pins and notes call a node: its address or txid, or else its id in the named file.
pub fn subject(exploration: &Exploration, id: NodeId) -> String {
    let identifier = exploration.subgraph.node(id).and_then(|node| node.identifier());
    identifier.unwrap_or_else(|| format!("{id} of {}", file_name(exploration)))
}

pub fn find(exploration: &Exploration, subject: &str) -> Option<NodeId> {
    let node = match (subject.parse(), subject.split_once(" of ")) {
        (Ok(txid), _) => exploration.subgraph.find_transaction(txid),
        (_, Some((id, file))) if file == file_name(exploration) => {
            exploration.subgraph.node(id.parse().ok()?)
        }
        _ => exploration.subgraph.find_address(subject),
    };
    node.map(|node| node.id)
}

fn file_name(exploration: &Exploration) -> String {
    match &exploration.target {
        Target::File(path) => path.file_name().unwrap_or_default().display().to_string(),
        target => target.to_string(),
    }
}
