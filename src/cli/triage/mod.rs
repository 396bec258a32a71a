mod printed;
mod rows;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};

use super::output::{Outcome, Output, Usage};
use super::source::SourceArgs;
use crate::chain::{Gap, Ledger};
use crate::store::case::{Case, Note};
use crate::text::counted;
use crate::triage::{Decision, Listing, Queue, Verdict, Work};
use crate::workflow::ask::sets;
use crate::workflow::triage::{self, Asking, Options};
use crate::workflow::{Context, case, models, save, trace};
use rows::Rows;

/// Screen a list of addresses, rank its rows by evidence, and record decisions
#[derive(clap::Args)]
#[command(after_help = "\
ROWS are numbers and ranges of the row column, such as 3,7,10-20, or `remainder`: the valid rows
that are neither listed nor exposed. With --case and no --from, the case's queue is shown as it is.

Examples:
  hoplens triage alerts.csv --from mempool --case alerts.hoplens --export screened.csv
  hoplens triage --case alerts.hoplens --escalate 3,7 --note 'Freeze requested'
  hoplens triage --case alerts.hoplens --ask remainder --model local")]
pub struct Args {
    /// A CSV, TSV, xlsx or plain list with a column of addresses
    file: Option<PathBuf>,
    /// The heading or number of the column of addresses, where there are several
    #[arg(long)]
    column: Option<String>,
    /// How many transactions deep a server is asked around each address; 1 unless the case says more
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    depth: Option<u32>,
    /// Write the rows as CSV; as JSON if FILE ends in .json
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    #[command(flatten)]
    decisions: DecisionArgs,
    #[command(flatten)]
    asking: AskingArgs,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Decisions, kept in --case", about = None, long_about = None)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("decision"))]
struct DecisionArgs {
    /// Escalate these rows
    #[arg(long, value_name = "ROWS", group = "decision")]
    escalate: Option<Rows>,
    /// Dismiss these rows
    #[arg(long, value_name = "ROWS", group = "decision")]
    dismiss: Option<Rows>,
    /// Take back the decision on these rows
    #[arg(long, value_name = "ROWS", group = "decision")]
    reopen: Option<Rows>,
    /// Add this to the note of each of those rows
    #[arg(long, value_name = "TEXT", requires = "decision", allow_hyphen_values = true)]
    note: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Models", about = None, long_about = None)]
struct AskingArgs {
    /// Show what it would cost to have models classify these rows
    #[arg(long, value_name = "ROWS")]
    ask: Option<Rows>,
    /// A model from the config (repeatable)
    #[arg(long = "model", value_name = "NAME", requires = "ask")]
    models: Vec<String>,
    /// An installed set, a folder of labelled graphs, `demo` or `none`; otherwise the newest set
    #[arg(long, value_name = "SET", requires = "ask")]
    references: Option<String>,
    /// Send the prompts, at that cost
    #[arg(long, requires = "ask")]
    yes: bool,
}

impl Args {
    pub fn run(self, context: Context, output: &Output) -> Result<Outcome> {
        let case = case::named(&context)?;
        self.check(&context, case.is_some())?;
        let (queue, ledger) = self.queue(&context, case.as_ref(), output)?;
        // Without --case, what the models say still has to reach the output.
        let case = case.map_or_else(Case::unsaved, Ok)?;
        self.decisions.record(&case, &queue)?;
        let mut gaps = queue.gaps.clone();
        if let Some(rows) = &self.asking.ask {
            let ledger = ledger.map_or_else(|| triage::kept_ledger(&case, &queue), Ok)?;
            gaps.extend(self.asking.ask(rows, &context, &case, &queue, &ledger, output)?);
        }
        let work = Work::read(&case)?;
        if let Some(path) = &self.export {
            save::write(path, triage::export(&queue, &work, path)?.as_bytes())?;
        }
        let listing = Listing::new(&queue, &work);
        output.print(&listing, || printed::text(&listing))?;
        for note in &queue.alerts.notes {
            output.note(format!("note: {note}"));
        }
        Ok(output.gaps(&gaps))
    }

    /// What can be refused before any request.
    fn check(&self, context: &Context, has_case: bool) -> Result<()> {
        let real = |path: &Option<PathBuf>| path.as_ref()?.canonicalize().ok();
        let inputs = [real(&self.file), real(&context.case_file)];
        let problem = match () {
            () if self.file.is_none() && !has_case => {
                "give a list of addresses, or a --case that holds one".into()
            }
            () if self.decisions.chosen().is_some() && !has_case => {
                "decisions are kept in a case: add --case FILE".into()
            }
            () if real(&self.export).is_some_and(|export| inputs.contains(&Some(export))) => {
                "--export would overwrite the list or its case: choose another name".into()
            }
            () if self.asking.ask.is_some() && self.asking.models.is_empty() => {
                format!("name a model with --model; {}", models::choices(context))
            }
            () => match models::clients(context, &self.asking.models) {
                Ok(_) => return Ok(()),
                Err(error) => error.to_string(),
            },
        };
        bail!(Usage(problem))
    }

    /// With its ledger, unless it comes from the case as it is.
    fn queue(
        &self,
        context: &Context,
        case: Option<&Case>,
        output: &Output,
    ) -> Result<(Arc<Queue>, Option<Arc<Ledger>>)> {
        let given = self
            .file
            .as_deref()
            .map(|file| triage::read(file, self.column.as_deref()))
            .transpose()?;
        let mut kept = case.map(Queue::all).transpose()?.unwrap_or_default();
        kept.retain(|queue| {
            given.as_ref().is_none_or(|given| Queue::key(given) == Queue::key(&queue.alerts))
        });
        let kept = kept.pop().map(Arc::new);
        let alerts = match &kept {
            Some(kept) if self.source.from.is_empty() => return Ok((Arc::clone(kept), None)),
            Some(kept) => kept.alerts.clone(),
            None => given.context("the case holds no queue")?,
        };
        for rows in
            self.decisions.chosen().map(|(rows, _)| rows).into_iter().chain(&self.asking.ask)
        {
            rows.check(alerts.rows.len())?;
        }
        let triaged = if self.source.from.is_empty() {
            let why = "no source was chosen with --from";
            output
                .with_progress(|progress| triage::by_lists(context, alerts, false, why, progress))?
        } else {
            let source = self.source.open(context, output)?;
            let one_budget = self.source.options().max_requests.is_some();
            let mut effort = kept.as_ref().map(|kept| kept.effort).unwrap_or_default();
            effort.deeper = self.depth.map_or(effort.deeper, |depth| depth - 1);
            let options = Options { effort, one_budget, rules: trace::rules(case)? };
            output.with_progress(|progress| {
                triage::screen(context, alerts, &mut source.load(), &options, progress)
            })?
        };
        if kept.is_some_and(|kept| triaged.queue.is_poorer_than(&kept)) {
            output.note(format!("note: {}", triage::POORER));
        } else if let Some(case) = case {
            triage::keep(case, &triaged.queue)?;
            triage::keep_evidence(case, &triaged)?;
        }
        Ok((triaged.queue, Some(triaged.ledger)))
    }
}

impl DecisionArgs {
    fn chosen(&self) -> Option<(&Rows, Option<Verdict>)> {
        let all = [
            (&self.escalate, Some(Verdict::Escalated)),
            (&self.dismiss, Some(Verdict::Dismissed)),
            (&self.reopen, None),
        ];
        all.into_iter().find_map(|(rows, verdict)| Some((rows.as_ref()?, verdict)))
    }

    fn record(&self, case: &Case, queue: &Queue) -> Result<()> {
        let Some((rows, verdict)) = self.chosen() else { return Ok(()) };
        let alerts = rows.of(queue)?;
        let decision = |alert| verdict.map(|verdict| Decision::new(verdict, queue, alert));
        let decisions: Vec<_> =
            alerts.iter().map(|&alert| (alert.key.clone(), decision(alert))).collect();
        Decision::save(case, &decisions)?;
        let Some(added) = &self.note else { return Ok(()) };
        let mut notes = Vec::new();
        for subject in alerts.iter().map(|alert| alert.subject()) {
            let text = match case.get::<Note>(&subject)? {
                Some(earlier) if earlier.text.ends_with(added) => continue,
                Some(earlier) => format!("{}; {added}", earlier.text),
                None => added.clone(),
            };
            notes.push(Note { subject, text });
        }
        case.put_all(notes.iter().map(|note| (&note.subject, note)))
    }
}

impl AskingArgs {
    fn ask(
        &self,
        rows: &Rows,
        context: &Context,
        case: &Case,
        queue: &Queue,
        ledger: &Arc<Ledger>,
        output: &Output,
    ) -> Result<Option<Gap>> {
        let asking = Asking {
            addresses: rows
                .of(queue)?
                .into_iter()
                .filter_map(|alert| Some(alert.valid()?.into()))
                .collect(),
            models: self.models.clone(),
            references: match &self.references {
                Some(wanted) => sets::open(context, wanted)?,
                None => sets::usual(context, queue.simulated)?,
            },
        };
        let plan =
            output.with_progress(|progress| triage::plan(context, ledger, asking, progress))?;
        plan.quote(context).iter().for_each(|line| output.note(line));
        if !self.yes {
            output.note("no prompt was sent: add --yes to send them");
            return Ok(None);
        }
        let (mut unanswered, mut saved) = (0, Ok(()));
        let unasked = output.with_cancellation(|progress| {
            triage::ask_all(context, &plan, progress, |heard| {
                unanswered += usize::from(!heard.complete);
                if let Err(error) = heard.keep(case) {
                    // No more is paid for replies that cannot be kept.
                    progress.cancel();
                    saved = Err(error);
                }
            })
        })?;
        saved?;
        let lacking = counted(unanswered + unasked, "address");
        Ok((unanswered + unasked > 0)
            .then(|| Gap::failure(format!("not every model answered for {lacking}"))))
    }
}
