mod grade;
mod run;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use itertools::Itertools;

use super::output::{Outcome, Output};
use super::table;
use crate::classify::Learner;
use crate::eval::{Scores, Table};
use crate::text::{counted, plain_line};
use crate::workflow::Context;
use crate::workflow::eval::{self, Selection};

/// Measure models and classic classifiers on labelled addresses
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hoplens eval baselines demo")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Score(Score),
    Grade(grade::Args),
    Baselines(Baselines),
}

/// Score a run, or recorded replies or grades
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hoplens eval score run.jsonl --plots plots/")]
struct Score {
    /// From `eval run`, or a table with the columns `truth` and `pred1`, or `grade`
    file: PathBuf,
    #[command(flatten)]
    showing: Showing,
}

/// Train and score the classic classifiers, on what level 3 gives the models
#[derive(clap::Args)]
#[command(after_help = "\
DATA can also be a table with a column `label`, columns of figures and, if you like, a column `split`.

Examples:
  hoplens eval baselines basd-8
  hoplens eval baselines figures.csv --classifier forest")]
struct Baselines {
    #[command(flatten)]
    selection: SelectionArgs,
    /// Train only this one (repeatable)
    #[arg(long = "classifier", value_name = "NAME", ignore_case = true, value_delimiter = ',')]
    learners: Vec<Learner>,
    #[command(flatten)]
    showing: Showing,
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct SelectionArgs {
    /// The labelled addresses: an installed set, a folder of graphs, or `demo`
    data: String,
    /// The set that the references come from, or `none`; otherwise they are held out of DATA
    #[arg(long, value_name = "SET")]
    references: Option<String>,
    /// Classify from ten BABD features, not from graphs
    #[arg(long)]
    features: bool,
    /// References of each class
    #[arg(long, value_name = "K")]
    per_class: Option<usize>,
    /// Ask about at most this many addresses
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// The CETraS target of each graph
    #[arg(long, value_name = "N", conflicts_with = "features")]
    nodes: Option<NonZeroUsize>,
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct Showing {
    /// Draw the scores as SVG files in this folder
    #[arg(long, value_name = "FOLDER")]
    plots: Option<PathBuf>,
}

impl Args {
    pub fn run(self, context: Context, output: &Output) -> Result<Outcome> {
        match self.command {
            Command::Run(args) => args.run(&context, output),
            Command::Grade(args) => args.run(&context, output),
            Command::Score(Score { file, showing }) => {
                showing.show(&eval::score(&context, &file)?, output)
            }
            Command::Baselines(Baselines { selection, learners, showing }) => {
                let train = |progress: &_| {
                    eval::baselines(&context, &selection.into(), &learners, progress)
                };
                showing.show(&output.with_progress(train)?, output)
            }
        }
    }
}

impl From<SelectionArgs> for Selection {
    fn from(args: SelectionArgs) -> Self {
        Self {
            data: args.data,
            references: args.references,
            from_features: args.features,
            per_class: args.per_class,
            limit: args.limit.map(Into::into),
            nodes: args.nodes.map(Into::into),
        }
    }
}

impl Showing {
    fn show(&self, scores: &Scores, output: &Output) -> Result<Outcome> {
        if let Some(folder) = &self.plots {
            let plots = counted(eval::write_plots(scores, folder)?.len(), "plot");
            output.note(format!("wrote {plots} to {}", folder.display()));
        }
        output.print(scores, || {
            let table = |Table { title, rows }| {
                format!("{}\n{}", plain_line(&title), table::figures(&rows))
            };
            let notes = scores.cautions().into_iter().chain(scores.costs());
            scores.tables().into_iter().map(table).join("\n") + &{ notes }.join("\n")
        })?;
        Ok(output.gaps(&scores.gaps))
    }
}
