use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::json;

use super::{SelectionArgs, Showing};
use crate::cli::output::{Outcome, Output, Usage, stop_flag};
use crate::eval::Records;
use crate::format::Format;
use crate::llm::{WHAT_IS_SENT, dollars};
use crate::workflow::eval::{self, Estimate, Order, Unsaved};
use crate::workflow::{Context, models};

/// Put one of the paper's three levels to several models
#[derive(clap::Args)]
#[command(after_help = "\
Without --yes it only says what would be sent, and what that can cost. Each reply is saved as it
arrives, and the same command goes on where it stopped.

Examples:
  hoplens eval run basd-8 --level 3 --model local --model gpt-4o --out classes.jsonl
  hoplens eval run demo --level 1 --format llm4tg,compact --model local --out read.jsonl --yes")]
pub struct Args {
    #[command(flatten)]
    selection: SelectionArgs,
    /// 1 reads figures off a graph, 2 names its traits, 3 classifies it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=3))]
    level: u8,
    /// A model from the config (repeatable)
    #[arg(long = "model", value_name = "NAME", num_args = 1..)]
    models: Vec<String>,
    /// How graphs are written; each format is scored apart (repeatable)
    #[arg(
        long = "format",
        value_name = "FORMAT",
        ignore_case = true,
        value_delimiter = ',',
        conflicts_with = "features"
    )]
    formats: Vec<Format>,
    /// The file that keeps the replies
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Send the prompts, at the cost shown
    #[arg(long)]
    yes: bool,
    /// Ask again where a reply was cut off or refused
    #[arg(long)]
    retry: bool,
    #[command(flatten)]
    showing: Showing,
}

impl Args {
    pub fn run(self, context: &Context, output: &Output) -> Result<Outcome> {
        self.check(context)?;
        let Self { level, models, formats, retry, out, .. } = self;
        let order = Order { level, selection: self.selection.into(), models, formats, retry };
        let records = Records::read(&out)?;
        let plan = output.with_progress(|progress| eval::plan(context, &order, progress))?;
        let estimates = plan.estimates(&records)?;
        let quote = quote(context, &plan.setup, &estimates);
        if !self.yes {
            let planned = json!({"setup": plan.setup, "models": estimates, "gaps": plan.gaps});
            output.print(&planned, || quote.join("\n"))?;
            let outcome = output.gaps(&plan.gaps);
            output.note("no prompt was sent: add --yes to send them");
            return Ok(outcome);
        }
        quote.iter().for_each(|line| output.note(line));
        output.gaps(&plan.gaps);

        let stop = stop_flag()?;
        let sent =
            output.with_progress(|progress| eval::send(context, &plan, &out, &stop, progress));
        if let Some(Unsaved { records, .. }) = sent.as_ref().err().and_then(|e| e.downcast_ref()) {
            output.note(
                "these replies are not saved; add each line to the file, and the run goes on:",
            );
            for record in records {
                output.note(serde_json::to_string(record)?);
            }
        }
        sent?;
        let outcome = self.showing.show(&eval::score(context, &out)?, output)?;
        if level == 2 {
            output.note(format!("next: hoplens eval grade {}", out.display()));
        }
        Ok(outcome)
    }

    fn check(&self, context: &Context) -> Result<()> {
        let SelectionArgs { features, references, per_class, .. } = &self.selection;
        models::clients(context, &self.models).map_err(|error| Usage(error.to_string()))?;
        if self.models.is_empty() {
            bail!(Usage(format!("name a model with --model; {}", models::choices(context))));
        }
        if *features && self.level != 3 {
            bail!(Usage("only level 3 works from features".into()));
        }
        if self.level == 1 && (references.is_some() || per_class.is_some()) {
            bail!(Usage("level 1 takes no references".into()));
        }
        Ok(())
    }
}

fn quote(context: &Context, setup: &str, estimates: &[Estimate]) -> Vec<String> {
    let mut lines = vec![setup.to_owned()];
    lines.extend(estimates.iter().map(Estimate::to_string));
    let total: f64 = estimates.iter().filter_map(|estimate| estimate.highest_cost).sum();
    let cap = context.config.ask.spending_cap;
    if total > cap {
        let (total, cap) = (dollars(total), dollars(cap));
        lines
            .push(format!("in all at most {total}, but the run stops at ask.spending_cap ({cap})"));
    }
    lines.push(format!("note: {WHAT_IS_SENT}"));
    lines
}
