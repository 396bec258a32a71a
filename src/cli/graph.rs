//! The flags that say which subgraph is wanted, and how much of it.

use std::num::NonZeroUsize;

use anyhow::Result;

use super::output::Output;
use super::source::SourceArgs;
use crate::config::Config;
use crate::format::{Encoding, Format};
use crate::subgraph::{Extraction, Sample};
use crate::workflow::explore::{self, Exploration, Size, Target};
use crate::workflow::{Context, case};

#[derive(Debug, Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Subgraph", about = None, long_about = None)]
pub struct ExtractionArgs {
    /// The last layer: even ones hold addresses, odd ones transactions
    #[arg(long, value_name = "N")]
    hops: Option<u32>,
    /// Stop growing at this many nodes
    #[arg(long, value_name = "N")]
    max_nodes: Option<NonZeroUsize>,
    /// Which edges are kept
    #[arg(long, ignore_case = true)]
    extraction: Option<Extraction>,
}

impl ExtractionArgs {
    /// Lays the flags over the config.
    pub fn apply(&self, config: &mut Config) {
        let reach = &mut config.subgraph;
        reach.hops = self.hops.unwrap_or(reach.hops);
        reach.max_nodes = self.max_nodes.map_or(reach.max_nodes, NonZeroUsize::get);
        reach.extraction = self.extraction.unwrap_or(reach.extraction);
    }

    /// Applies the flags, and opens the target. A mistyped one fails before the source is opened.
    pub fn explore(
        &self,
        target: &str,
        source: &SourceArgs,
        context: &mut Context,
        output: &Output,
    ) -> Result<Exploration> {
        self.apply(&mut context.config);
        let target: Target = target.parse()?;
        let has_flags =
            self.hops.is_some() || self.max_nodes.is_some() || self.extraction.is_some();
        if has_flags && matches!(target, Target::File(_)) {
            output.note("note: a graph file is read as it is; --nodes or --budget shrinks it");
        }
        explore(&target, source, context, output)
    }
}

/// Opens the source only if the target needs one.
pub fn explore(
    target: &Target,
    source: &SourceArgs,
    context: &Context,
    output: &Output,
) -> Result<Exploration> {
    if let Target::File(path) = target {
        let file = output.with_progress(|progress| explore::from_file(context, path, progress))?;
        return case::record(context, "", &file).map(|()| file);
    }
    let source = source.open(context, output)?;
    let load = &mut source.load();
    let exploration =
        output.with_progress(|progress| explore::explore(context, load, target, progress, drop))?;
    if let (Target::Transaction(_), Some(seed)) = (target, &exploration.seed) {
        output
            .note(format!("note: the seed is {seed}, the transaction's main payer, or else payee"));
    }
    case::record(context, source.name(), &exploration)?;
    Ok(exploration)
}

#[derive(Debug, Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Text", about = None, long_about = None)]
pub struct SamplingArgs {
    /// Sample with CETraS to this many nodes, and their paths to the seed
    #[arg(long, value_name = "N", conflicts_with = "budget")]
    nodes: Option<NonZeroUsize>,
    /// Take the largest CETraS sample that fits this many tokens
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// How the graph is written
    #[arg(long, ignore_case = true)]
    pub format: Option<Format>,
    /// The tokenizer that counts
    #[arg(long, ignore_case = true)]
    encoding: Option<Encoding>,
}

impl SamplingArgs {
    /// Lays `--format` and `--encoding` over the config.
    pub fn apply(&self, config: &mut Config) {
        let sampling = &mut config.sampling;
        sampling.format = self.format.unwrap_or(sampling.format);
        sampling.encoding = self.encoding.unwrap_or(sampling.encoding);
    }

    /// `None` with neither `--nodes` nor `--budget`.
    pub fn size(&self) -> Option<Size> {
        self.nodes.map(|nodes| Size::Nodes(nodes.get())).or(self.budget.map(Size::Budget))
    }

    /// The whole subgraph, unless a size is given. Call [`apply`](Self::apply) first.
    pub fn sample(&self, exploration: &Exploration, config: &Config) -> Result<Sample> {
        let size = self.size().unwrap_or(Size::Whole);
        Ok(exploration.sample(size, exploration.focus.as_slice(), config.sampling)?)
    }
}
