//! What a text costs in tokens, and whether it fits each model.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::explore::Exploration;
use crate::config::Config;
use crate::format::plot::{Axis, Mark, Plot};
use crate::format::{Encoding, Format};
use crate::subgraph::{Sample, Sampler};
use crate::text::grouped;

/// How many sample sizes the plot measures.
const PLOTTED_SIZES: usize = 16;

#[derive(Debug, Clone, Serialize)]
pub struct Cost {
    /// In the configured encoding.
    pub tokens: usize,
    pub models: Vec<ModelCost>,
}

#[derive(Debug, Clone, Serialize)]
pub struct ModelCost {
    #[serde(flatten)]
    pub gauge: Gauge,
    pub tokens: usize,
    /// Of the text alone, with no prompt or reply.
    pub fits: Option<bool>,
}

/// How one model's share of a text is measured.
#[derive(Debug, Clone, Serialize)]
pub struct Gauge {
    pub model: String,
    /// `None` where only its server knows.
    pub context_tokens: Option<usize>,
    pub encoding: Encoding,
    /// The model has another tokenizer, or an unknown one.
    pub estimate: bool,
}

/// The user's models, or else the well-known ones. Asks no server.
fn gauges(config: &Config) -> Vec<Gauge> {
    let chosen = config.sampling.encoding;
    let gauge = |name: &str, context_tokens, own: Option<Encoding>| Gauge {
        model: name.into(),
        context_tokens,
        encoding: own.unwrap_or(chosen),
        estimate: own.is_none(),
    };
    // A second vocabulary would treble the time, for models that the user has not set up.
    let known = config.known_windows.iter().filter(|_| config.models.is_empty()).map(|window| {
        let own = window.encoding.filter(|&own| own == chosen);
        gauge(&window.name, Some(window.context_tokens), own)
    });
    let own = config.models.iter().map(|model| match config.window_of(model) {
        Some(window) => gauge(&model.name, Some(window.context_tokens), window.encoding),
        None => gauge(&model.name, None, model.encoding),
    });
    known.chain(own).collect()
}

pub fn of_text(config: &Config, text: &str) -> Cost {
    let gauges = gauges(config);
    let encodings = gauges.iter().map(|gauge| gauge.encoding).chain([config.sampling.encoding]);
    let encodings = encodings.unique().collect_vec();
    let counts: HashMap<_, _> = encodings.into_par_iter().map(|e| (e, e.count(text))).collect();
    let model = |gauge: Gauge| {
        let tokens = counts[&gauge.encoding];
        ModelCost { tokens, fits: gauge.context_tokens.map(|window| tokens <= window), gauge }
    };
    Cost {
        tokens: counts[&config.sampling.encoding],
        models: gauges.into_iter().map(model).collect(),
    }
}

/// What `show` would print of a sample, in each format.
pub fn of_formats(
    config: &Config,
    exploration: &Exploration,
    sample: &Sample,
) -> Vec<(Format, Cost)> {
    let cost = |format| (format, of_text(config, &exploration.text(sample, format)));
    Format::ALL.into_par_iter().map(cost).collect()
}

/// The paper's figure 6, as SVG: tokens against nodes in each format, over samples of one graph.
pub fn plot(config: &Config, exploration: &Exploration) -> Result<String> {
    let (encoding, samples) = (config.sampling.encoding, spread(&exploration.sampler));
    let y = Axis::linear(format!("tokens ({encoding})"));
    let mut plot = Plot::new("Tokens in each graph format", Axis::linear("nodes"), y);
    let mut highest = 0;
    for format in Format::ALL {
        let count = |s: &Sample| (s.node_count(), encoding.count(&exploration.text(s, format)));
        let points: Vec<(usize, usize)> = samples.par_iter().map(count).collect();
        highest = points.iter().fold(highest, |highest, point| highest.max(point.1));
        let points = points.into_iter().map(|(nodes, tokens)| (nodes as f64, tokens as f64));
        plot = plot.series(format.title(), Mark::Line, points);
    }
    for gauge in gauges(config) {
        let Some(window) = gauge.context_tokens else { continue };
        let name = format!("{}: {}", gauge.model, grouped(window));
        // A window far above every line would flatten them all.
        plot = match window / 2 < highest {
            true => plot.series(name, Mark::Limit, [(0.0, window as f64)]),
            false => plot.note(format!("above the plot: {name}")),
        };
    }
    let gaps = exploration.gaps_of(&Sample::whole(exploration.subgraph.clone()));
    gaps.iter().fold(plot, |plot, gap| plot.note(format!("gap: {}", gap.summary))).svg()
}

fn spread(sampler: &Sampler) -> Vec<Sample> {
    let whole = sampler.subgraph().node_count();
    let targets = (0..=PLOTTED_SIZES).map(|step| (whole * step / PLOTTED_SIZES).max(1));
    targets.dedup().map(|target| sampler.sample(target, &[])).collect()
}
