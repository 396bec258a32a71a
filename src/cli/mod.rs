//! The commands: arguments in, text or JSON out.

mod ask;
pub mod clusters;
mod communities;
mod completions;
mod doctor;
mod eval;
mod features;
pub mod graph;
mod inspect;
mod labels;
mod man;
pub mod output;
mod references;
mod report;
mod show;
pub mod source;
pub mod table;
mod tokens;
mod trace;
mod triage;
mod warehouse;
mod workbench;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

use crate::config::{Config, Paths};
use crate::workflow::{Context, case};
use output::{Outcome, Output};

const EXAMPLES: &str = "Examples:
  hoplens                                   the start screen; Enter opens the demo
  hoplens ADDRESS --from mempool            an address, from a public explorer
  hoplens ADDRESS --from DIR --labels FILE  an address, from saved transactions";

/// A terminal workbench for Bitcoin investigators
#[derive(Parser)]
#[command(name = "hoplens", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    workbench: workbench::Args,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Command {
    Inspect(inspect::Args),
    Show(show::Args),
    Tokens(tokens::Args),
    Features(features::Args),
    References(references::Args),
    Ask(ask::Args),
    Eval(eval::Args),
    Clusters(clusters::Args),
    Communities(communities::Args),
    Triage(triage::Args),
    Trace(trace::Args),
    Exposure(trace::exposure::Args),
    Report(report::Args),
    Labels(labels::Args),
    Warehouse(warehouse::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
    Man(man::Args),
}

#[derive(Args)]
#[command(next_help_heading = "General")]
struct Global {
    /// Labels for this run, beside the installed ones (repeatable)
    #[arg(long, global = true, value_name = "FILE")]
    labels: Vec<PathBuf>,
    /// Read this config in place of your own
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The start of every random draw
    #[arg(long, global = true, value_name = "N")]
    rng_seed: Option<u64>,
    /// Send every request through this HTTP or SOCKS5 proxy
    #[arg(long, global = true, value_name = "URL", env = "HOPLENS_PROXY", hide_env_values = true)]
    proxy: Option<String>,
    /// Keep the work in this case file
    #[arg(long, global = true, value_name = "FILE")]
    case: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

pub fn run() -> ExitCode {
    output::exit_code(Cli::parse().run())
}

impl Cli {
    fn run(self) -> Result<Outcome> {
        let output = &Output { json: self.global.json };
        let context = self.global.context()?;
        labels::check_files(&context, output)?;
        let Some(command) = self.command else { return self.workbench.run(context) };
        self.workbench.refuse_beside_a_command()?;
        case::logging_requests(&context.clone(), || command.run(context, output))
    }
}

impl Command {
    fn run(self, context: Context, output: &Output) -> Result<Outcome> {
        match self {
            Command::Show(args) => args.run(context, output),
            Command::Tokens(args) => args.run(context, output),
            Command::Features(args) => args.run(context, output),
            Command::Ask(args) => args.run(context, output),
            Command::Eval(args) => args.run(context, output),
            Command::Clusters(args) => args.run(context, output),
            Command::Communities(args) => args.run(context, output),
            Command::References(args) => args.run(context, output),
            Command::Triage(args) => args.run(context, output),
            Command::Trace(args) => args.run(context, output),
            Command::Exposure(args) => args.run(context, output),
            Command::Report(args) => args.run(context, output),
            Command::Labels(args) => args.run(context, output),
            Command::Inspect(args) => args.run(context, output),
            Command::Warehouse(args) => args.run(context, output),
            Command::Doctor(args) => args.run(context, output),
            Command::Man(args) => args.run(context, output),
            Command::Completions(args) => args.run(context, output),
        }
    }
}

impl Global {
    fn context(self) -> Result<Context> {
        let paths = Paths::discover(self.config)?;
        let mut config = Config::load(&paths)?;
        config.rng_seed = self.rng_seed.unwrap_or(config.rng_seed);
        // Parsed here, since clap would repeat a mistyped URL, password and all.
        if let Some(proxy) = self.proxy {
            let proxy = proxy.parse().map_err(|error| output::Usage(format!("--proxy: {error}")));
            config.network.proxy = Some(proxy?);
        }
        let mut context = Context::new(config, paths);
        (context.label_files, context.case_file) = (self.labels, self.case);
        Ok(context)
    }
}
