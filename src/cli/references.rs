use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use itertools::Itertools;

use super::graph::ExtractionArgs;
use super::output::{Outcome, Output};
use super::source::SourceArgs;
use super::table;
use crate::text::{counted, grouped};
use crate::workflow::Context;
use crate::workflow::references::{self, Summary};

/// Make and list the sets of labelled examples that prompts and classifiers use
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hoplens references build --from mempool --dry-run")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Import(Import),
    Build(Build),
    /// List the installed sets
    #[command(after_help = "Example:\n  hoplens references list")]
    List,
    /// Delete a set
    #[command(after_help = "Example:\n  hoplens references remove basd-8")]
    Remove {
        name: String,
    },
}

/// Install a BASD folder of graphs, a BABD CSV of features, or both as one set
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hoplens references import basd-8/ BABD-13.csv --name paper")]
struct Import {
    /// A folder with a folder of graph files for each class, or a CSV with BABD's columns
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What to call the set
    #[arg(long)]
    name: Option<String>,
    /// The most rows of a CSV to keep for each class
    #[arg(long, value_name = "N")]
    per_class: Option<NonZeroUsize>,
}

/// Make a set from labelled addresses, through any source
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hoplens references build --from mempool --dry-run
  hoplens references build known.csv --from case/ --name mine")]
struct Build {
    /// A CSV with the columns `address` and `class`, in place of the labels
    #[arg(value_name = "FILE")]
    list: Option<PathBuf>,
    /// What to call the set
    #[arg(long)]
    name: Option<String>,
    /// How many addresses of each class
    #[arg(long, value_name = "N")]
    per_class: Option<NonZeroUsize>,
    /// Say what would be fetched, and stop
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    extraction: ExtractionArgs,
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub fn run(self, mut context: Context, output: &Output) -> Result<Outcome> {
        match self.command {
            Command::Import(Import { paths, name, per_class }) => {
                let most = &mut context.config.references.rows_per_class;
                *most = per_class.unwrap_or(*most);
                let import =
                    |progress: &_| references::import(&context, &paths, name.as_deref(), progress);
                report(&output.with_progress(import)?, output)
            }
            Command::Build(build) => build.run(context, output),
            Command::List => {
                let listing = references::list(&context);
                output.print(&listing, || match &listing.sets[..] {
                    [] => "No set is installed: run `hoplens references build` or `import`.".into(),
                    sets => sets.iter().map(text_with_gaps).join("\n"),
                })?;
                Ok(output.gaps(&listing.gaps))
            }
            Command::Remove { name } => {
                references::remove(&context, &name)?;
                output.print(&serde_json::json!({ "removed": name }), || {
                    format!("Removed {name}.")
                })?;
                Ok(Outcome::Done)
            }
        }
    }
}

impl Build {
    fn run(self, mut context: Context, output: &Output) -> Result<Outcome> {
        self.extraction.apply(&mut context.config);
        let wanted = &mut context.config.references.graphs_per_class;
        *wanted = self.per_class.unwrap_or(*wanted);
        let source = self.source.open(&context, output)?;
        let (list, name) = (self.list.as_deref(), self.name.as_deref());
        let plan = output.with_progress(|p| references::plan(&context, &source, list, name, p))?;
        if self.dry_run {
            output.print(&plan, || plan.to_string())?;
            return Ok(output.gaps(&plan.gaps));
        }
        plan.to_string().lines().for_each(|line| output.note(line));
        report(&output.with_progress(|p| references::build(&context, &source, &plan, p))?, output)
    }
}

fn report(summary: &Summary, output: &Output) -> Result<Outcome> {
    output.print(summary, || text(summary))?;
    Ok(output.gaps(&summary.record.gaps))
}

fn text_with_gaps(summary: &Summary) -> String {
    text(summary) + &summary.record.gaps.iter().map(|gap| format!("  gap: {gap}\n")).join("")
}

fn text(Summary { name, record, classes, .. }: &Summary) -> String {
    let (reach, simulated) = (record.subgraph, if record.simulated { ", simulated" } else { "" });
    let (hops, nodes) = (counted(reach.hops, "hop"), counted(reach.max_nodes, "node"));
    let mut rows = vec![["  class", "graphs", "feature rows"].map(String::from).to_vec()];
    rows.extend(classes.iter().map(|count| {
        vec![format!("  {}", count.class), grouped(count.graphs), grouped(count.feature_rows)]
    }));
    let (origin, extraction) = (&record.origin, reach.extraction);
    format!(
        "{name}: {origin} ({extraction}, {hops}, {nodes}{simulated})\n{}",
        table::figures(&rows)
    )
}
