use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::graph::{ExtractionArgs, SamplingArgs};
use super::output::{Outcome, Output};
use super::source::SourceArgs;
use crate::format::Format;
use crate::text::counted;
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
        let json = output.json.then_some(Format::Json);
        self.sampling.format = match &self.output {
            Some(path) => self.sampling.format.or(Format::of_path(path)).or(json),
            None => json.or(self.sampling.format),
        };
        self.sampling.apply(&mut context.config);
        let exploration =
            self.extraction.explore(&self.target, &self.source, &mut context, output)?;
        let sample = self.sampling.sample(&exploration, &context.config)?;
        let (format, gaps) = (context.config.sampling.format, exploration.gaps_of(&sample));
        match &self.output {
            Some(path) => {
                exploration.export(&sample, format, path)?;
                let (file, nodes) = (path.display().to_string(), sample.node_count());
                let saved = json!({ "file": file, "format": format, "nodes": nodes, "gaps": gaps });
                output.print(&saved, || {
                    format!("Saved {} to {file} as {}.", counted(nodes, "node"), format.title())
                })?;
            }
            // The text is JSON already where that was asked for.
            None => Output { json: false }.print(&(), || exploration.text(&sample, format))?,
        }
        Ok(output.gaps(&gaps))
    }
}
