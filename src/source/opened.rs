use std::fmt;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::backend::{Backend, Job};
use super::{Load, Originals, Span};
use crate::chain::{Ledger, Records};
use crate::config::{Config, Loading};
use crate::http::Allowance;
use crate::progress::Progress;

/// An opened `--from` list. Clones share it, and its files were read once.
#[derive(Clone)]
pub struct Source(pub(super) Arc<Opened>);

pub(super) struct Opened {
    name: String,
    host: Option<String>,
    notes: Vec<String>,
    originals: Originals,
    /// What the files, the demo or the span hold.
    pub ledger: Arc<Ledger>,
    /// The server that a load asks for more.
    pub backend: Option<Box<dyn Backend>>,
    pub budget: Option<u32>,
    pub settings: Loading,
}

/// A server, and how many requests one load may make of it.
pub struct Server {
    pub backend: Box<dyn Backend>,
    pub budget: Option<u32>,
}

impl Source {
    /// A source that holds these and contacts nothing.
    pub fn from_records(name: impl Into<String>, records: impl Into<Records>) -> Self {
        Self::new(name.into(), records.into(), None, Config::default().loading)
    }

    pub fn new(name: String, records: Records, server: Option<Server>, settings: Loading) -> Self {
        Self(Arc::new(Opened::new(name, records, server, settings)))
    }

    /// A day or a range of the records and the server. It is all that any load then sees.
    pub fn spanning(
        span: Span,
        name: String,
        records: Records,
        server: Option<Server>,
        settings: Loading,
        progress: &Progress,
    ) -> Result<Self> {
        let records = match &server {
            None => span.cut(records),
            Some(_) if !records.transactions.is_empty() => {
                bail!("a day or a range of blocks comes from files or from a server, not from both")
            }
            Some(server) => {
                let allowance = &Allowance::new(server.budget.unwrap_or(u32::MAX));
                server.backend.span(span, &Job { progress, allowance, repeatable: false })?
            }
        };
        if records.transactions.is_empty() {
            bail!("{name}: no transactions are known to be in {span}");
        }
        let mut opened = Opened::new(format!("{name}, {span}"), records, server, settings);
        opened.notes = opened.backend.take().map(|backend| backend.notes()).unwrap_or_default();
        Ok(Self(Arc::new(opened)))
    }

    /// Short, for a header: "demo", "files", or the server's host.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The hosts that learn what is looked up.
    pub fn hosts(&self) -> &[String] {
        self.0.host.as_slice()
    }

    pub fn originals(&self) -> &Originals {
        &self.0.originals
    }

    pub fn is_simulated(&self) -> bool {
        self.0.ledger.coverage().simulated
    }

    /// Whether a load can fetch more than [`Source::whole`] holds.
    pub fn is_live(&self) -> bool {
        self.0.backend.is_some()
    }

    /// What one load may ask; `None` where nothing limits it.
    pub fn budget(&self) -> Option<u32> {
        self.0.budget.filter(|_| self.is_live())
    }

    /// Everything in the files, the demo, the warehouse, the day or the range.
    pub fn whole(&self) -> Result<Arc<Ledger>> {
        self.fetch_whole(&Progress::default())
    }

    /// As [`Source::whole`], for a source that may be a warehouse, where it takes a while.
    pub fn fetch_whole(&self, progress: &Progress) -> Result<Arc<Ledger>> {
        let Some(backend) = &self.0.backend else { return Ok(Arc::clone(&self.0.ledger)) };
        let Some(records) = backend.whole(progress) else {
            bail!("{} holds the whole chain: choose a part with --day or --blocks", self.name());
        };
        let mut records = records?;
        records.merge(self.0.ledger.records());
        Ok(Arc::new(Ledger::new(records)))
    }

    /// Later loads ask again for what is cached by now, unless the source is offline.
    pub fn refresh(&self) {
        self.0.backend.iter().for_each(|backend| backend.refresh());
    }

    /// Begins a job's fetches. It knows nothing of earlier loads.
    pub fn load(&self) -> Load {
        Load::new(self.clone())
    }

    /// What the user should know of the loads so far, such as the age of cached replies.
    pub fn notes(&self) -> Vec<String> {
        self.0.backend.as_ref().map_or_else(|| self.0.notes.clone(), |backend| backend.notes())
    }
}

impl Opened {
    fn new(name: String, records: Records, server: Option<Server>, settings: Loading) -> Self {
        Self {
            name,
            host: server.as_ref().map(|server| server.backend.host()),
            notes: Vec::new(),
            originals: server.as_ref().map(|server| server.backend.originals()).unwrap_or_default(),
            ledger: Arc::new(Ledger::new(records)),
            budget: server.as_ref().and_then(|server| server.budget),
            backend: server.map(|server| server.backend),
            settings,
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.name()).finish()
    }
}
