//! `hoplens [TARGET]`, with no command.

use anyhow::Result;

use super::graph::{ExtractionArgs, SamplingArgs};
use super::output::{Outcome, Usage};
use super::source::SourceArgs;
use crate::tui::{self, Opening};
use crate::workflow::Context;
use crate::workflow::ask::sets;

#[derive(Default, PartialEq, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// An address, a txid, a graph file or a case, to open in the workbench
    target: Option<String>,
    /// Few-shot examples for Ask: an installed set, a folder of labelled graphs, `demo` or `none`
    #[arg(long, value_name = "SET")]
    references: Option<String>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    extraction: ExtractionArgs,
    #[command(flatten)]
    sampling: SamplingArgs,
}

impl Args {
    /// Before a command these flags would be ignored, and so give a wrong result.
    pub fn refuse_beside_a_command(&self) -> Result<()> {
        match *self == Self::default() {
            true => Ok(()),
            false => Err(Usage("put the command first, then its target and flags".into()).into()),
        }
    }

    pub fn run(self, mut context: Context) -> Result<Outcome> {
        self.extraction.apply(&mut context.config);
        self.sampling.apply(&mut context.config);
        let format = context.config.sampling.format;
        if !format.is_layered() {
            return Err(Usage(format!(
                "the workbench shows llm4tg or compact; `hoplens show` prints {format}"
            ))
            .into());
        }
        if let Some(wanted) = &self.references {
            sets::open(&context, wanted)?;
        }
        context.references = self.references;
        let subject = self.target.map(|target| target.parse()).transpose()?;
        let (source, size) = (self.source.options(), self.sampling.size());
        tui::run(context, Opening { subject, source, size, at_launch: true })?;
        Ok(Outcome::Done)
    }
}
