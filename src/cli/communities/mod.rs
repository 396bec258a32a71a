mod compare;
mod input;
mod summary;

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::clusters::WalletArgs;
use super::output::{Outcome, Output, Usage};
use super::source::SourceArgs;
use crate::community::{Detection, Estimate, Kind, Method, Options};
use crate::format::communities::{Export, Format, Nodes};
use crate::workflow::{Context, communities, community_plots, labels, save};
use input::Input;
use summary::Summary;

/// Find communities, and those that hold a listed address
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hoplens communities --from demo
  hoplens communities --from demo --compare --plots plots
  hoplens communities --edges day.edges --method leiden --membership day.communities")]
pub struct Args {
    /// Read a graph with one pair of nodes on each line, in place of a source
    #[arg(long, value_name = "FILE", conflicts_with_all = ["SourceArgs", "WalletArgs"])]
    edges: Option<PathBuf>,
    /// How to find them; several with --compare
    #[arg(long, value_delimiter = ',', value_parser = methods())]
    method: Vec<Method>,
    /// The address or node that a local method starts from, and that a server's load grows from
    #[arg(long)]
    seed: Option<String>,
    /// Use this many threads; the result is the same for any number
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Save a `node community` line for each member
    #[arg(long, value_name = "OUT")]
    membership: Option<PathBuf>,
    /// Save the communities as .csv, .json or .gexf (repeatable)
    #[arg(long, value_name = "OUT")]
    export: Vec<PathBuf>,
    /// Save SVG plots in this folder: size and conductance by rank, or the comparison
    #[arg(long, value_name = "FOLDER")]
    plots: Option<PathBuf>,
    /// Run every method, and compare time, modularity and conductance
    #[arg(long, conflicts_with_all = ["membership", "export"])]
    compare: bool,
    /// Leave out of the comparison any method that is estimated to take longer
    #[arg(long, value_name = "N", requires = "compare")]
    max_seconds: Option<u32>,
    #[command(flatten)]
    wallets: WalletArgs,
    #[command(flatten)]
    source: SourceArgs,
}

fn methods() -> impl TypedValueParser<Value = Method> {
    PossibleValuesParser::new(Method::ALL.iter().map(<&str>::from))
        .try_map(|name| name.parse::<Method>())
}

impl Args {
    pub fn run(self, mut context: Context, output: &Output) -> Result<Outcome> {
        let settings = &mut context.config.communities;
        settings.compare.max_seconds = self.max_seconds.unwrap_or(settings.compare.max_seconds);
        settings.method = self.method.first().copied().unwrap_or(settings.method);
        self.check(settings.method)?;
        let threads = self.threads.unwrap_or_default().into();
        rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| {
            let input = Input::open(&self, &context, output)?;
            match self.compare {
                true => compare::run(&self, &input, &context, output),
                false => self.detect(&input, &context, output),
            }
        })
    }

    /// Refuses wrong usage before any work is done.
    fn check(&self, method: Method) -> Result<(), Usage> {
        for path in &self.export {
            Format::of(path).map_err(|error| Usage(error.to_string()))?;
        }
        let mut outputs = self.membership.iter().chain(&self.export).flat_map(|p| p.canonicalize());
        let inputs = self.edges.iter().cloned().chain(self.source.from.iter().map(PathBuf::from));
        let inputs: Vec<_> = inputs.flat_map(|path| path.canonicalize()).collect();
        if let Some(path) = outputs.find(|path| inputs.contains(path)) {
            return Err(Usage(format!(
                "{} is the input, and would be overwritten",
                path.display()
            )));
        }
        if !self.compare && self.method.len() > 1 {
            return Err(Usage("several methods need --compare".into()));
        }
        if !self.compare && method.kind() == Kind::Local && self.seed.is_none() {
            return Err(Usage(format!("{method} looks around one node: name it with --seed")));
        }
        Ok(())
    }

    fn detect(&self, input: &Input, context: &Context, output: &Output) -> Result<Outcome> {
        let seed = self.seed.as_deref().map(|seed| input.node_of(seed)).transpose()?;
        let (graph, options) = (input.graph(), &Options { seed, ..context.config.detection() });
        let estimate = Estimate::of(graph, options);
        if let Some(notice) = estimate.notice().filter(|_| estimate.fits_memory()) {
            output.note(format!("note: {notice}; Ctrl-C stops it"));
        }
        match input {
            Input::Edges(list) => {
                let Detection { communities, quality, seconds } =
                    &output.with_progress(|progress| Detection::run(graph, options, progress))?;
                // Naming a million nodes takes time and memory that only an export needs.
                let named = if self.export.is_empty() { 0..0 } else { graph.nodes() };
                let names: Vec<String> = named.map(|node| list.name(node).into()).collect();
                let (nodes, gaps) = (Nodes::Named(&names), &input.gaps());
                let found =
                    Export { graph, options, communities, quality, nodes, gaps, only: None };
                self.deliver(input, found, *seconds, output)
            }
            Input::Chain(users) => {
                let analysis = output.with_progress(|progress| {
                    let labels = labels::for_ledger(context, &users.ledger, progress)?;
                    communities::detect(context, users.clone(), labels.into(), *options, progress)
                })?;
                let gaps = communities::gaps(context, &analysis);
                let found = Export::of(&analysis, &gaps, None);
                self.deliver(input, found, analysis.detect_seconds, output)
            }
        }
    }

    fn deliver(
        &self,
        input: &Input,
        found: Export,
        seconds: f64,
        output: &Output,
    ) -> Result<Outcome> {
        if let Some(path) = &self.membership {
            save::write(path, input.membership(found.communities).as_bytes())?;
        }
        self.export.iter().try_for_each(|path| communities::export(found, path))?;
        if let Some(folder) = &self.plots {
            note_saved(&community_plots::save_ranks(found, folder)?, output);
        }
        let summary = Summary::new(input, found, seconds);
        output.print(&summary, || summary.text())?;
        Ok(output.gaps(found.gaps))
    }
}

fn note_saved(plots: &[PathBuf], output: &Output) {
    plots.iter().for_each(|path| output.note(format!("Saved {}", path.display())));
}
