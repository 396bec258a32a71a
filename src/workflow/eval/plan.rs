//! A run before it is sent: what is left of it, and what that would cost.

use std::fmt;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::Selection;
use super::questions::{Question, Writer, shrinkage};
use crate::chain::Gap;
use crate::eval::{Key, Marking, Records, SIMULATED, Trial};
use crate::format::Format;
use crate::llm::{Client, Reply, Status, Task, dollars};
use crate::progress::Progress;
use crate::text::{counted, grouped};
use crate::workflow::ask::{self, Quote};
use crate::workflow::{Context, models};

/// What the user wants measured.
#[derive(Debug, Clone)]
pub struct Order {
    /// 1, 2 or 3.
    pub level: u8,
    pub selection: Selection,
    pub models: Vec<String>,
    /// Each is a run of its own. With none, the config's.
    pub formats: Vec<Format>,
    /// Ask again where a reply was cut off or refused, although it was paid for.
    pub retry: bool,
}

pub struct Plan {
    pub setup: String,
    pub gaps: Vec<Gap>,
    pub(super) candidates: Vec<Candidate>,
    questions: Vec<Question>,
    /// How many each model gets in each format.
    planned: usize,
    retry: bool,
}

pub(super) struct Candidate {
    pub client: Client,
    model_id: String,
    plumbing_only: Option<String>,
}

/// What is left to send to one model.
#[derive(Debug, Clone, Serialize)]
pub struct Estimate {
    pub model: String,
    pub host: String,
    pub prompts: usize,
    pub already_answered: usize,
    /// Of the prompts, those that its window cannot take.
    pub too_long: usize,
    pub tokens: usize,
    /// In US dollars, if the model has prices.
    pub highest_cost: Option<f64>,
}

/// Asks the servers for their windows, and sends no prompt.
pub fn plan(context: &Context, order: &Order, progress: &Progress) -> Result<Plan> {
    let task = match order.level {
        1 => Task::Metrics,
        2 => Task::Overview,
        _ => Task::Classify,
    };
    let clients = models::clients(context, &order.models)?;
    let drawn = order.selection.draw(context, task, progress)?;
    models::learn_windows(context, &clients, progress)?;
    let mut formats = order.formats.iter().copied().unique().collect_vec();
    if formats.is_empty() || drawn.nodes.is_none() {
        formats = vec![context.config.sampling.format];
    }
    let templates = ask::templates(context)?.into();
    let writer = Writer { context, task, drawn: &drawn, formats, clients: &clients, templates };
    let items = &drawn.split.queries;
    progress.stage("Writing the prompts", items.len() as u64);
    let questions = items.par_iter().map(|item| {
        progress.check()?;
        progress.advance(1);
        writer.questions(item)
    });
    let questions = questions.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect_vec();
    let candidate = |client: &Client| Candidate::new(context, client, drawn.simulated);
    Ok(Plan {
        setup: format!("level {} {}", order.level, drawn.setup),
        gaps: drawn.split.gaps.iter().cloned().chain(shrinkage(&questions, &drawn)).collect(),
        candidates: clients.iter().map(candidate).collect(),
        planned: items.len(),
        questions,
        retry: order.retry,
    })
}

impl Candidate {
    fn new(context: &Context, client: &Client, simulated: bool) -> Self {
        let model = context.config.models.iter().find(|model| model.name == client.name());
        let model_id = model.map(|model| model.model.clone()).unwrap_or_default();
        let tiny =
            context.config.eval.is_tiny(&model_id).then(|| format!("{model_id} is a tiny model"));
        Self {
            client: client.clone(),
            model_id,
            plumbing_only: simulated.then(|| SIMULATED.into()).or(tiny),
        }
    }

    fn key(&self, question: &Question) -> Key {
        let (format, item) = (question.format.clone(), question.item.clone());
        Key { model: self.client.name().into(), format, item }
    }
}

impl Plan {
    /// Refuses records whose scores could not stand beside this run's.
    pub(super) fn check_continues(&self, records: &Records) -> Result<()> {
        let advice = "give this run another --out";
        let questions = self.questions.iter().into_group_map_by(|question| &question.item);
        for Trial { key, setup, model_id, nodes, prompt_sha256, .. } in records.answered() {
            ensure!(*setup == self.setup, "the file holds {setup}; {advice}");
            let is_other =
                |one: &Candidate| one.client.name() == key.model && one.model_id != *model_id;
            ensure!(
                !self.candidates.iter().any(is_other),
                "in the file, {} is the model {model_id}; {advice}",
                key.model
            );
            let is_same = |question: &&Question| {
                question.prompt.sample.node_count() == *nodes
                    && (question.format != key.format || question.sha256 == *prompt_sha256)
            };
            ensure!(
                questions.get(&key.item).into_iter().flatten().all(is_same),
                "the file answers another prompt about {}: a window, a template or the data has changed; {advice}",
                key.item
            );
        }
        Ok(())
    }

    pub(super) fn pending(&self, candidate: &Candidate, records: &Records) -> Vec<&Question> {
        let is_done = |trial: &Trial| match self.retry {
            true => trial.reply.status == Status::Complete,
            false => trial.is_answered(),
        };
        let trial = |question: &Question| records.trials.get(&candidate.key(question));
        self.questions.iter().filter(|question| !trial(question).is_some_and(is_done)).collect()
    }

    /// For each model, given the replies that are in hand.
    pub fn estimates(&self, records: &Records) -> Result<Vec<Estimate>> {
        self.check_continues(records)?;
        let estimate = |candidate: &Candidate| {
            let (client, pending) = (&candidate.client, self.pending(candidate, records));
            let quotes: Vec<_> =
                pending.par_iter().map(|one| Quote::new(client, &one.prompt.chat())).collect();
            Estimate {
                model: client.name().into(),
                host: client.host(),
                prompts: pending.len(),
                already_answered: self.questions.len() - pending.len(),
                too_long: quotes.iter().filter(|quote| quote.refusal.is_some()).count(),
                tokens: quotes.iter().map(|quote| quote.counted.tokens).sum(),
                highest_cost: quotes
                    .iter()
                    .fold(client.cost(0, 0), |sum, one| Some(sum? + one.highest_cost?)),
            }
        };
        Ok(self.candidates.iter().map(estimate).collect())
    }

    pub(super) fn trial(&self, candidate: &Candidate, question: &Question, reply: Reply) -> Trial {
        Trial {
            key: candidate.key(question),
            setup: self.setup.clone(),
            planned: self.planned,
            gaps: self.gaps.clone(),
            model_id: candidate.model_id.clone(),
            plumbing_only: candidate.plumbing_only.clone(),
            prompt_sha256: question.sha256.clone(),
            nodes: question.prompt.sample.node_count(),
            marking: Marking::of(&question.prompt, question.truth, &reply),
            reply,
        }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prompts, tokens) = (counted(self.prompts, "prompt"), counted(self.tokens, "token"));
        write!(f, "{} at {}: {prompts}, about {tokens}", self.model, self.host)?;
        match self.highest_cost {
            Some(cost) => write!(f, "; at most {}", dollars(cost))?,
            None => f.write_str("; no price set")?,
        }
        for (count, what) in
            [(self.too_long, "too long for it"), (self.already_answered, "already answered")]
        {
            if count > 0 {
                write!(f, "; {} {what}", grouped(count))?;
            }
        }
        Ok(())
    }
}
