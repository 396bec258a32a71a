//! Evaluating models and classic classifiers: [`plan`] a run, [`send`] it, then [`score`] its file.

mod baselines;
mod grading;
mod plan;
mod questions;
mod sending;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::ask::{Request, sets};
use super::{Context, save};
use crate::chain::Gap;
use crate::eval::{Scores, Split, Wanted};
use crate::llm::Task;
use crate::llm::references::ReferenceSet;
use crate::progress::Progress;
use crate::text::counted;
pub use baselines::baselines;
pub use grading::{Grading, Trait};
pub use plan::{Estimate, Order, Plan, plan};
pub use sending::{Unsaved, send};

/// Which addresses are asked about, and with which references. `None` is the level's usual.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// A reference set's name or folder.
    pub data: String,
    pub references: Option<String>,
    pub from_features: bool,
    pub per_class: Option<usize>,
    pub limit: Option<usize>,
    pub nodes: Option<usize>,
}

/// A [`Selection`], carried out.
struct Drawn {
    split: Split,
    /// The CETraS target, or `None` for features.
    nodes: Option<usize>,
    /// The name of the set that the references come from.
    set: String,
    simulated: bool,
    /// All that makes two runs comparable, in a phrase.
    setup: String,
}

pub fn score(context: &Context, file: &Path) -> Result<Scores> {
    Scores::read(file, context.config.rng_seed)
}

/// Returns the files written.
pub fn write_plots(scores: &Scores, folder: &Path) -> Result<Vec<PathBuf>> {
    let write = |(name, svg): (String, String)| {
        let path = folder.join(name);
        save::write(&path, svg.as_bytes()).map(|()| path)
    };
    scores.plots()?.into_iter().map(write).collect()
}

impl Selection {
    fn draw(&self, context: &Context, task: Task, progress: &Progress) -> Result<Drawn> {
        let config = &context.config;
        let data = sets::open(context, &self.data)?.context("`none` is no data set")?;
        let is_zero_shot = task == Task::Metrics || self.references.as_deref() == Some(sets::NONE);
        let references = self.references.as_ref().map(|name| sets::open(context, name));
        let references = references.transpose()?.flatten();
        let has_graphs = data.references.iter().any(|reference| reference.serves(false));
        let from_features = self.from_features || (task == Task::Classify && !has_graphs);
        let request = Request { from_features, ..Request::new(context, task) };
        for set in [&data].into_iter().chain(&references) {
            sets::check_fit_for(set, data.manifest.simulated, &request)?;
        }

        let (eval, ask) = (&config.eval, &config.ask);
        let (extent, per_class) = match task {
            Task::Metrics => (eval.level1, 0),
            Task::Overview => (eval.level2, eval.level2_per_class),
            _ if from_features => (eval.level3, ask.feature_rows_per_class),
            _ => (eval.level3, ask.graphs_per_class),
        };
        let questions = if from_features { eval.feature_questions } else { extent.questions };
        let wanted = Wanted {
            from_features,
            per_class: if is_zero_shot { 0 } else { self.per_class.unwrap_or(per_class) },
            queries: self.limit.unwrap_or(questions.get()),
            rng_seed: config.rng_seed,
        };
        let mut split = Split::draw(&data, references.as_ref(), wanted, progress)?;
        let ReferenceSet { name: set, manifest, .. } = references.as_ref().unwrap_or(&data);
        if !from_features && manifest.subgraph != data.manifest.subgraph {
            split
                .gaps
                .push(Gap::missing("the references are extracted otherwise than the data set"));
        }
        let nodes = (!from_features).then(|| self.nodes.unwrap_or(extent.nodes.get()));
        let shown = nodes
            .map_or("features".into(), |nodes| format!("graphs of {}", counted(nodes, "node")));
        let shots = match split.examples.len() {
            0 => "zero-shot".into(),
            count => format!("{} from {set}", counted(count, "reference")),
        };
        let setup = format!("on {}: {shown}, {shots}, seed {}", data.name, config.rng_seed);
        Ok(Drawn { split, nodes, set: set.clone(), simulated: data.manifest.simulated, setup })
    }
}
