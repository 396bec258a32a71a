use std::path::PathBuf;

use anyhow::Result;

use super::graph::{ExtractionArgs, SamplingArgs};
use super::output::{Outcome, Output};
use super::source::SourceArgs;
use crate::format::Format;
use crate::workflow::Context;

/// Print the hop layers around an address, or convert a graph file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hoplens show 12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw --from mempool --budget 8000
  hoplens show 12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw --from case/ --output ransom.gexf
  hoplens show graph.llm4tg --format compact")]
pub struct Args {
    /// An address, a txid, or a graph file in LLM4TG, compact or GraphML
    target: String,
    /// Save the graph, with its gaps, in the format that the extension names
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    sampling: SamplingArgs,
    #[command(flatten)]
    extraction: ExtractionArgs,
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub fn run(mut self, mut context: Context, output: &Output) -> Result<Outcome> {
        let named = self.output.as_deref().and_then(Format::of_path);
        self.sampling.format =
            output.json.then_some(Format::Json).or(self.sampling.format).or(named);
        self.sampling.apply(&mut context.config);
        let exploration =
            self.extraction.explore(&self.target, &self.source, &mut context, output)?;
        let sample = self.sampling.sample(&exploration, &context.config)?;
        let format = context.config.sampling.format;
        match &self.output {
            Some(path) => exploration.export(&sample, format, path)?,
            // The text is JSON already where that was asked for.
            None => Output { json: false }.print(&(), || exploration.text(&sample, format))?,
        }
        Ok(output.gaps(&exploration.gaps_of(&sample)))
    }
}
