use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::graph::{ExtractionArgs, SamplingArgs};
use super::output::{Outcome, Output};
use super::source::SourceArgs;
use super::table;
use crate::chain::Gap;
use crate::format::{Encoding, Format};
use crate::source::graph_file;
use crate::text::{counted, grouped};
use crate::workflow::tokens::{self, Cost, ModelCost};
use crate::workflow::{Context, save};

/// Count the tokens that `show` would print, in each format and against each model's window
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hoplens tokens 12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw --from case/ --nodes 60
  hoplens tokens graph.llm4tg --plot formats.svg
  hoplens tokens --text prompt.txt --encoding o200k_base")]
pub struct Args {
    /// An address, a txid, or a graph file in LLM4TG, compact or GraphML
    #[arg(required_unless_present = "text")]
    target: Option<String>,
    /// Count any text file as it is
    #[arg(long, value_name = "FILE", conflicts_with_all = ["target", "nodes", "budget", "format", "plot"])]
    text: Option<PathBuf>,
    /// Draw tokens against nodes for each format, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    sampling: SamplingArgs,
    #[command(flatten)]
    extraction: ExtractionArgs,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    cost: &'a Cost,
    encoding: Encoding,
    /// `None` for `--text`, as is the format.
    nodes: Option<usize>,
    format: Option<Format>,
    formats: Vec<FormatCost<'a>>,
    gaps: &'a [Gap],
}

#[derive(Serialize)]
struct FormatCost<'a> {
    format: Format,
    #[serde(flatten)]
    cost: &'a Cost,
}

impl Args {
    pub fn run(self, mut context: Context, output: &Output) -> Result<Outcome> {
        self.sampling.apply(&mut context.config);
        if let Some(path) = &self.text {
            return count_text(path, &context, output);
        }
        let target = self.target.unwrap_or_default();
        let exploration = self.extraction.explore(&target, &self.source, &mut context, output)?;
        let config = &context.config;
        let sample = self.sampling.sample(&exploration, config)?;
        let costs = tokens::of_formats(config, &exploration, &sample);
        if let Some(path) = &self.plot {
            save::write(path, tokens::plot(config, &exploration)?.as_bytes())?;
        }
        let chosen = costs.iter().find(|(format, _)| *format == config.sampling.format);
        let report = Report {
            cost: &chosen.expect("every format is counted").1,
            encoding: config.sampling.encoding,
            nodes: Some(sample.node_count()),
            format: Some(config.sampling.format),
            formats: costs
                .iter()
                .map(|(format, cost)| FormatCost { format: *format, cost })
                .collect(),
            gaps: &exploration.gaps_of(&sample),
        };
        output.print(&report, || report.text())?;
        Ok(output.gaps(report.gaps))
    }
}

fn count_text(path: &Path, context: &Context, output: &Output) -> Result<Outcome> {
    let cost = &tokens::of_text(&context.config, &graph_file::text(path)?);
    let encoding = context.config.sampling.encoding;
    let report = Report { cost, encoding, nodes: None, format: None, formats: vec![], gaps: &[] };
    output.print(&report, || report.text())?;
    Ok(Outcome::Done)
}

impl Report<'_> {
    fn text(&self) -> String {
        let mut text = format!("{} by {}", counted(self.cost.tokens, "token"), self.encoding);
        if let (Some(nodes), Some(format)) = (self.nodes, self.format) {
            text += &format!(", for {} in {}", counted(nodes, "node"), format.title());
        }
        let gauges = self.cost.models.iter().map(|model| &model.gauge);
        let window = |tokens: Option<usize>| tokens.map_or("unknown".into(), grouped);
        let line = |name: &str, tokens: String, cells: Vec<String>| {
            [name.into(), tokens].into_iter().chain(cells).collect_vec()
        };
        let mut rows = vec![
            line("", "tokens".into(), gauges.clone().map(|gauge| gauge.model.clone()).collect()),
            line(
                "window",
                String::new(),
                gauges.clone().map(|g| window(g.context_tokens)).collect(),
            ),
        ];
        let formats = self.formats.iter().map(|each| (each.format.title(), each.cost));
        for (name, cost) in formats.chain(self.format.is_none().then_some(("text", self.cost))) {
            rows.push(line(name, grouped(cost.tokens), cost.models.iter().map(share).collect()));
        }
        text += &format!("\n\n{}", table::figures(&rows));
        for (encoding, gauges) in &gauges.filter(|gauge| gauge.estimate).chunk_by(|g| g.encoding) {
            let models = gauges.map(|gauge| &gauge.model).join(", ");
            text += &format!("~ is an estimate by {encoding}, not the tokenizer of {models}\n");
        }
        text
    }
}

fn share(cost: &ModelCost) -> String {
    let about = if cost.gauge.estimate { "~" } else { "" };
    let over = if cost.fits == Some(false) { "over: " } else { "" };
    match cost.gauge.context_tokens {
        Some(window) => {
            format!("{over}{about}{}%", grouped((cost.tokens * 100).div_ceil(window.max(1))))
        }
        None => format!("{about}{}", grouped(cost.tokens)),
    }
}
