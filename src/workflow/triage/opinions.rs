//! Asking models to classify some of a queue's addresses: first a plan with its cost, then the
//! sending. The prompts show the queue's own ledger, so no source is asked again.

use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::chain::Ledger;
use crate::llm::references::ReferenceSet;
use crate::llm::{Client, Conversation, Prompt, Status, Task, WHAT_IS_SENT, dollars};
use crate::progress::Progress;
use crate::store::case::Case;
use crate::text::{counted, grouped};
use crate::triage::Opinion;
use crate::workflow::ask::{self, Quote, Request};
use crate::workflow::explore::{self, Target};
use crate::workflow::{Context, models};

/// Every prompt is held in memory until it is sent.
const MAX_ADDRESSES: usize = 500;
/// Then the cause is the servers or the spending cap, and not the rows.
const FAILURES_IN_A_ROW: usize = 3;

pub struct Asking {
    pub addresses: Vec<String>,
    pub models: Vec<String>,
    pub references: Option<ReferenceSet>,
}

/// What would be sent. Making it sends no prompt.
pub struct Plan {
    clients: Vec<Client>,
    questions: Vec<Question>,
    /// The addresses with no transaction to show.
    unseen: usize,
}

struct Question {
    address: String,
    prompt: Prompt,
    /// One for each client.
    quotes: Vec<Quote>,
}

/// The models' replies about one address.
#[derive(Clone)]
pub struct Heard {
    pub address: String,
    pub opinion: Opinion,
    /// Every model finished its reply.
    pub complete: bool,
    conversation: Conversation,
}

impl Heard {
    pub fn keep(&self, case: &Case) -> Result<()> {
        case.put(&self.conversation.key(), &self.conversation)?;
        case.put(&self.address, &self.opinion)
    }
}

pub fn plan(
    context: &Context,
    ledger: &Arc<Ledger>,
    asking: Asking,
    progress: &Progress,
) -> Result<Plan> {
    let clients = models::clients(context, &asking.models)?;
    let (seen, unseen): (Vec<_>, Vec<_>) = asking
        .addresses
        .into_iter()
        .unique()
        .partition(|address| ledger.find_address(address).is_some());
    ensure!(!seen.is_empty(), "the chosen rows have no transactions to show a model");
    ensure!(
        seen.len() <= MAX_ADDRESSES,
        "models are asked about {MAX_ADDRESSES} addresses at a time"
    );
    models::learn_windows(context, &clients, progress)?;

    let request = Request {
        references: asking.references.map(Arc::new),
        ..Request::new(context, Task::Classify)
    };
    let mut context = context.clone();
    context.case_labels = Some(super::labels::for_ledger(&context, ledger, progress)?.into());
    // Each step would name its own stage, and hide how far the whole has come.
    let (context, quiet) = (&context, &Progress::default());
    progress.stage("Writing the prompts", seen.len() as u64);
    let question = |address: String| {
        progress.check()?;
        let target = Target::Address(address.as_str().into());
        let exploration = explore::from_ledger(context, Arc::clone(ledger), &target, quiet)?;
        let composer = ask::prepare(context, &exploration, &request, quiet)?.composer;
        let prompt = ask::fit(context, &composer, context.config.sampling.nodes.get(), &clients)?;
        let quotes = clients.iter().map(|client| Quote::new(client, &prompt.chat())).collect();
        progress.advance(1);
        anyhow::Ok(Question { address, prompt, quotes })
    };
    let questions = seen.into_iter().map(question).try_collect()?;
    Ok(Plan { clients, questions, unseen: unseen.len() })
}

impl Plan {
    pub fn prompts(&self) -> usize {
        self.questions.len()
    }

    /// Who gets how many tokens, and the most that it can cost.
    pub fn quote(&self, context: &Context) -> Vec<String> {
        let Some(first) = self.questions.first() else { return Vec::new() };
        let shots = &first.prompt.shots;
        let mut lines = vec![format!(
            "{} to each model, {}",
            counted(self.prompts(), "prompt"),
            shots.summary()
        )];
        for (at, client) in self.clients.iter().enumerate() {
            let quotes = || self.questions.iter().map(|question| &question.quotes[at]);
            let sent = || quotes().filter(|quote| quote.refusal.is_none());
            let tokens = grouped(sent().map(|quote| quote.counted.tokens).sum::<usize>());
            let about = if quotes().any(|quote| quote.counted.estimate) { "about " } else { "" };
            let cost = sent().map(|quote| quote.highest_cost).sum::<Option<f64>>();
            let cost = cost.map_or("no price is set, so no cap applies".into(), |cost| {
                format!("at most {}", dollars(cost))
            });
            let mut line =
                format!("{} at {}: {about}{tokens} tokens; {cost}", client.name(), client.host());
            if let Some(refusal) = quotes().find_map(|quote| quote.refusal.as_ref()) {
                line +=
                    &format!("; {} cannot be sent ({refusal})", self.prompts() - sent().count());
            }
            lines.push(line);
        }
        let left = (context.config.ask.spending_cap - context.spending.total()).max(0.0);
        lines
            .push(format!("sending stops at the spending cap, of which {} is left", dollars(left)));
        if self.unseen > 0 {
            lines.push(format!(
                "left out, with no transactions to show: {}",
                counted(self.unseen, "address")
            ));
        }
        lines.extend(shots.warning());
        lines.push(WHAT_IS_SENT.into());
        lines
    }
}

/// One address after another, each to all models at once. Returns how many were not asked about,
/// after a cancellation or a run of failures.
pub fn ask_all(
    context: &Context,
    plan: &Plan,
    progress: &Progress,
    mut on_heard: impl FnMut(Heard),
) -> Result<usize> {
    let mut failures = 0;
    for (done, Question { address, prompt, .. }) in plan.questions.iter().enumerate() {
        if failures == FAILURES_IN_A_ROW || progress.check().is_err() {
            return Ok(plan.prompts() - done);
        }
        let conversation =
            ask::start(context, address.clone(), prompt, &plan.clients, progress, |_| {
                progress.stage("Asking the models", plan.prompts() as u64);
                progress.advance(done as u64);
            })?;
        let replies =
            || conversation.turns.iter().flat_map(|turn| &turn.answers).map(|answer| &answer.reply);
        failures =
            if replies().all(|reply| reply.status == Status::Failed) { failures + 1 } else { 0 };
        let problems = replies()
            .filter_map(|reply| Some(format!("{}: {}", reply.model, reply.problem.as_ref()?)));
        let models = conversation
            .consensus()
            .map(|votes| votes.to_string())
            .into_iter()
            .chain(problems)
            .join("; ");
        let complete = replies().all(|reply| reply.status == Status::Complete);
        on_heard(Heard {
            address: address.clone(),
            opinion: Opinion { models, classifier: prompt.baseline.clone() },
            complete,
            conversation,
        });
    }
    Ok(0)
}
