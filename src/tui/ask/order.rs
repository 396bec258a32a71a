//! Writing a prompt on a job's thread.

use std::sync::Arc;

use anyhow::Result;

use crate::config::Choice;
use crate::llm::references::ReferenceSet;
use crate::llm::{Client, Prompt, Task};
use crate::subgraph::NodeId;
use crate::tui::jobs::Worker;
use crate::workflow::Context;
use crate::workflow::ask::{self, Prepared, Quote, Request, sets};
use crate::workflow::explore::Exploration;

#[derive(Debug, Clone)]
pub(super) struct Wanted {
    pub task: Task,
    pub from_features: bool,
    pub question: String,
    /// For these three, `None` is the usual.
    pub set: Option<String>,
    pub per_class: Option<usize>,
    pub choice: Option<Choice>,
    pub size: Size,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Size {
    /// This target, or less if the windows known so far need it.
    AtMost(usize),
    /// The same, asking the servers.
    Fitted(usize),
    Exactly(usize),
    Budget(usize),
}

/// What a job needs to write the prompt. It does anew whatever is `None`.
pub(super) struct Order {
    pub exploration: Arc<Exploration>,
    pub pins: Vec<NodeId>,
    pub wanted: Wanted,
    pub opened: Option<Arc<ReferenceSet>>,
    pub prepared: Option<Arc<Prepared>>,
    pub clients: Vec<Client>,
}

pub(super) struct Filled {
    pub set: Option<Arc<ReferenceSet>>,
    pub prepared: Arc<Prepared>,
    pub draft: Draft,
}

pub(super) struct Draft {
    pub subject: String,
    pub prompt: Prompt,
    pub is_edited: bool,
    pub extraction: Option<String>,
    pub counts: Counts,
}

pub(super) struct Counts {
    pub tokens: usize,
    /// Of the chosen models.
    pub quotes: Vec<Quote>,
}

impl Default for Wanted {
    fn default() -> Self {
        Self {
            task: Task::Classify,
            from_features: false,
            question: String::new(),
            set: None,
            per_class: None,
            choice: None,
            size: Size::AtMost(1),
        }
    }
}

impl Counts {
    pub fn of(prompt: &Prompt, clients: &[Client], context: &Context) -> Self {
        let chat = prompt.chat();
        let quotes = clients.iter().map(|client| Quote::new(client, &chat)).collect();
        Self { tokens: context.config.sampling.encoding.count(&prompt.text), quotes }
    }
}

impl Order {
    pub fn fill(mut self, Worker { context, progress, .. }: &Worker) -> Result<Filled> {
        let Wanted { task, from_features, per_class, size, .. } = self.wanted;
        let prepared = match self.prepared {
            Some(prepared) => prepared,
            None => {
                let usual = Request::new(context, task);
                let choice = self.wanted.choice.unwrap_or(usual.choice);
                let (question, pins) = (self.wanted.question, self.pins);
                let mut request =
                    Request { question, pins, per_class, from_features, choice, ..usual };
                request.references = match (&self.wanted.set, self.opened) {
                    (Some(_), Some(opened)) => Some(opened),
                    (Some(name), None) => sets::open(context, name)?.map(Arc::new),
                    (None, _) => {
                        sets::usual_for(context, self.exploration.is_simulated(), &request)?
                            .map(Arc::new)
                    }
                };
                self.opened = request.references.clone();
                ask::prepare(context, &self.exploration, &request, progress)?.into()
            }
        };
        let (composer, clients) = (&prepared.composer, &self.clients);
        let prompt = match size {
            Size::AtMost(nodes) => ask::fit(context, composer, nodes, clients)?,
            Size::Fitted(nodes) => ask::fit_exactly(context, composer, nodes, clients, progress)?,
            Size::Exactly(nodes) => composer.compose(nodes)?,
            Size::Budget(tokens) => ask::within(context, composer, tokens)?,
        };
        let mut counts = Counts::of(&prompt, clients, context);
        if matches!(size, Size::Fitted(_)) {
            counts.quotes = Quote::exact(context, clients, &prompt.chat(), progress)?;
        }
        let (subject, extraction) = (ask::subject(&self.exploration), prepared.extraction_note());
        let draft = Draft { subject, prompt, is_edited: false, extraction, counts };
        Ok(Filled { set: self.opened, prepared, draft })
    }
}
