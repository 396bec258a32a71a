mod replies;

use std::cell::RefCell;
use std::sync::Arc;

use anyhow::{Result, bail};
use serde::Serialize;

use super::graph::{ExtractionArgs, SamplingArgs};
use super::output::{Outcome, Output, Usage};
use super::source::SourceArgs;
use crate::chain::Gap;
use crate::config::Choice;
use crate::label::Class;
use crate::llm::{Baseline, Client, Composer, Conversation, Prompt, Shots, Status, Task};
use crate::progress::Progress;
use crate::subgraph::Reach;
use crate::workflow::ask::{self, Event, Quote, Request, sets};
use crate::workflow::explore::Size;
use crate::workflow::{Context, case, models};
use replies::Replies;

/// Ask language models about a target, and check what they cite
#[derive(clap::Args)]
#[command(after_help = "\
Without --nodes or --budget, each graph is sampled to sampling.nodes, or less if a window needs it.
--budget covers the whole prompt, references included.

Examples:
  hoplens ask ADDRESS --from case/ --model local --model gpt-4o --references basd-8
  hoplens ask ADDRESS 'Where does most of the money go?' --from case/ --model local
  hoplens ask graph.llm4tg --task overview --dry-run")]
pub struct Args {
    /// An address, a txid or a graph file
    target: String,
    /// A free question, in place of a task
    #[arg(conflicts_with = "task")]
    question: Option<String>,
    /// A model from the config (repeatable)
    #[arg(long = "model", value_name = "NAME", num_args = 1..)]
    models: Vec<String>,
    /// What to ask; classify unless there is a question
    #[arg(long, ignore_case = true)]
    task: Option<Task>,
    /// Classify from ten BABD features, not from graphs
    #[arg(long, conflicts_with = "question")]
    features: bool,
    /// A follow-up question, asked in the same conversation (repeatable)
    #[arg(long = "then", value_name = "QUESTION")]
    follow_ups: Vec<String>,
    /// An installed set, a folder of labelled graphs, `demo` or `none`; otherwise the newest set
    #[arg(long, value_name = "SET")]
    references: Option<String>,
    /// References of each class
    #[arg(long, value_name = "K")]
    per_class: Option<usize>,
    /// How references are picked
    #[arg(long, ignore_case = true)]
    choice: Option<Choice>,
    /// Print the prompt and the classic classifier's answer, and contact no model
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    extraction: ExtractionArgs,
    #[command(flatten)]
    sampling: SamplingArgs,
}

#[derive(Serialize)]
struct Asked<'a> {
    task: Task,
    prompt: &'a str,
    tokens: usize,
    nodes: usize,
    references: &'a Shots,
    missing_classes: Vec<Class>,
    gaps: &'a [Gap],
    models: &'a [Quote],
    classifier: Option<&'a Baseline>,
    #[serde(flatten)]
    replies: Replies<'a>,
}

impl Args {
    pub fn run(mut self, mut context: Context, output: &Output) -> Result<Outcome> {
        self.sampling.apply(&mut context.config);
        let task = self.settle_task(&context)?;
        let clients =
            models::clients(&context, &self.models).map_err(|error| Usage(error.to_string()))?;
        if clients.is_empty() && !self.dry_run {
            let choices = models::choices(&context);
            bail!(Usage(format!(
                "name a model with --model, or see the prompt with --dry-run; {choices}"
            )));
        }
        let (subject, composer) = self.composer(task, &mut context, output)?;
        let (prompt, quotes) =
            output.with_progress(|progress| self.sized(&context, &composer, &clients, progress))?;
        let outcome = describe(&prompt, &quotes, output);
        if let Some(baseline) = prompt.baseline.as_ref().filter(|_| self.dry_run) {
            output.note(baseline.in_full());
        }
        let conversation = match self.dry_run {
            true => None,
            false => Some(self.converse(&context, subject, &prompt, &clients, output)?),
        };
        let (conversation, saved) = conversation.unzip();
        let asked = Asked {
            task,
            prompt: &prompt.text,
            tokens: context.config.sampling.encoding.count(&prompt.text),
            nodes: prompt.sample.node_count(),
            references: &prompt.shots,
            missing_classes: prompt.shots.missing_classes(),
            gaps: &prompt.gaps,
            models: &quotes,
            classifier: prompt.baseline.as_ref(),
            replies: conversation.as_ref().map(Replies::of).unwrap_or_default(),
        };
        output.print(&asked, || {
            conversation.as_ref().map_or_else(|| prompt.text.clone(), Conversation::transcript)
        })?;
        saved.transpose()?;
        let mut answers = conversation.iter().flat_map(|c| &c.turns).flat_map(|turn| &turn.answers);
        Ok(if answers.all(|answer| answer.reply.status == Status::Complete) {
            outcome
        } else {
            Outcome::Partial
        })
    }

    fn settle_task(&mut self, context: &Context) -> Result<Task> {
        // `--model` takes several names, so it also takes a question that follows them.
        let is_model =
            |name: &String| context.config.models.iter().any(|model| model.name == *name);
        if self.question.is_none() && self.task.is_none() && self.models.len() > 1 {
            self.question = self.models.pop_if(|last| last.contains([' ', '?']) && !is_model(last));
        }
        if self.question.iter().chain(&self.follow_ups).any(|question| question.trim().is_empty()) {
            bail!(Usage("a question is empty".into()));
        }
        let usual = if self.question.is_some() { Task::Question } else { Task::Classify };
        Ok(self.task.unwrap_or(usual))
    }

    /// With the subject that a case files the conversation under.
    fn composer(
        &self,
        task: Task,
        context: &mut Context,
        output: &Output,
    ) -> Result<(String, Composer)> {
        self.extraction.apply(&mut context.config);
        let mut references = match &self.references {
            Some(_) if task == Task::Metrics => {
                bail!(Usage("a metrics task takes no references".into()))
            }
            Some(wanted) => sets::open(context, wanted)?,
            None => None,
        };
        if let Some(set) = &references {
            // A live source must be asked for as much as the references show.
            let extraction = context.config.subgraph.extraction;
            context.config.subgraph = Reach { extraction, ..set.manifest.subgraph };
        }
        let exploration = self.extraction.explore(&self.target, &self.source, context, output)?;
        let mut request = Request {
            question: self.question.clone().unwrap_or_default(),
            from_features: self.features,
            per_class: self.per_class,
            choice: self.choice.unwrap_or(context.config.ask.choice),
            ..Request::new(context, task)
        };
        if self.references.is_none() {
            references = sets::usual_for(context, exploration.is_simulated(), &request)?;
        }
        request.references = references.map(Arc::new);
        let prepared = output
            .with_progress(|progress| ask::prepare(context, &exploration, &request, progress))?;
        for problem in &prepared.problems {
            output.note(format!("skipped a reference: {problem}"));
        }
        if let Some(note) = prepared.extraction_note() {
            output.note(format!("note: {note}"));
        }
        Ok((ask::subject(&exploration), prepared.composer))
    }

    /// Fails if no model can take the prompt.
    fn sized(
        &self,
        context: &Context,
        composer: &Composer,
        clients: &[Client],
        progress: &Progress,
    ) -> Result<(Prompt, Vec<Quote>)> {
        let usual = context.config.sampling.nodes.get();
        let prompt = match self.sampling.size() {
            Some(Size::Nodes(nodes)) => composer.compose(nodes)?,
            Some(Size::Budget(budget)) => ask::within(context, composer, budget)?,
            _ if self.dry_run => ask::fit(context, composer, usual, clients)?,
            _ => ask::fit_exactly(context, composer, usual, clients, progress)?,
        };
        let chat = prompt.chat();
        if self.dry_run {
            return Ok((prompt, clients.iter().map(|client| Quote::new(client, &chat)).collect()));
        }
        let quotes = Quote::exact(context, clients, &chat, progress)?;
        let refusals: Option<Vec<&str>> =
            quotes.iter().map(|quote| quote.refusal.as_deref()).collect();
        match (refusals, self.sampling.size()) {
            (None, _) => Ok((prompt, quotes)),
            (Some(refusals), Some(_)) => {
                bail!(
                    "not sent: {}; without --nodes and --budget it is fitted",
                    refusals.join("; ")
                )
            }
            (Some(refusals), None) => {
                bail!("not sent, and no prompt would fit: {}", refusals.join("; "))
            }
        }
    }

    /// Also whether the case took it: replies are printed even if it did not.
    fn converse(
        &self,
        context: &Context,
        subject: String,
        prompt: &Prompt,
        clients: &[Client],
        output: &Output,
    ) -> Result<(Conversation, Result<()>)> {
        let case = case::named(context)?;
        let saved = RefCell::new(Ok(()));
        let keep = |event: Event| {
            if let (Event::Changed(conversation), Some(case)) = (event, &case) {
                *saved.borrow_mut() = case.put(&conversation.key(), conversation);
            }
        };
        let conversation = output.with_cancellation(|progress| {
            let mut conversation = ask::start(context, subject, prompt, clients, progress, keep)?;
            for question in &self.follow_ups {
                match ask::follow_up(
                    context,
                    conversation.clone(),
                    question,
                    clients,
                    progress,
                    keep,
                ) {
                    Ok(longer) => conversation = longer,
                    Err(error) => output.note(format!("follow-up not sent: {error:#}")),
                }
            }
            anyhow::Ok(conversation)
        })?;
        Ok((conversation, saved.into_inner()))
    }
}

/// Says what is about to be sent, and to whom.
fn describe(prompt: &Prompt, quotes: &[Quote], output: &Output) -> Outcome {
    let outcome = output.gaps(&prompt.gaps);
    output.note(format!("prompt: {}, {}", prompt.task, prompt.shots.summary()));
    if let Some(warning) = prompt.shots.warning() {
        output.note(format!("gap: {warning}"));
    }
    output.note(format!("note: {}", crate::llm::WHAT_IS_SENT));
    for quote in quotes {
        output.note(quote.to_string());
        if let Some(refusal) = &quote.refusal {
            output.note(format!("too long: {refusal}"));
        }
    }
    outcome
}
