//! Fills a template with a query and its references, at any size.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use minijinja::{Value, context, value::Serde};
use rayon::prelude::*;

use super::references::{Example, Material};
use super::task::{classify_schema, overview_schema};
use super::{Baseline, Prompt, Quiz, Shot, Shots, Task, Templates, anonymous, facts};
use crate::chain::Gap;
use crate::features::{Column, spelled};
use crate::format::{self, Format, Rendered, Subject};
use crate::subgraph::{NodeId, Sample, Sampler, Subgraph};
use crate::text::{counted, grouped};

/// The graph that is asked about.
#[derive(Debug, Clone)]
pub struct Query {
    pub sampler: Sampler,
    pub pins: Vec<NodeId>,
    /// What the whole subgraph lacks.
    pub gaps: Vec<Gap>,
    /// With them, a classification shows features and no graphs.
    pub features: Option<Vec<(&'static Column, f64)>>,
}

/// What a prompt is to say.
#[derive(Debug, Clone)]
pub struct Brief {
    pub task: Task,
    /// For [`Task::Question`].
    pub question: String,
    pub format: Format,
    pub rng_seed: u64,
    /// The name of the set that the examples come from.
    pub set: Option<String>,
    pub examples: Vec<Example>,
}

/// Makes one query's prompts. It draws each graph's sample order once, so resizing is cheap.
#[derive(Debug, Clone)]
pub struct Composer {
    templates: Arc<Templates>,
    query: Query,
    brief: Brief,
    facts: Vec<String>,
    samplers: Vec<Sampler>,
    baseline: Option<Baseline>,
}

/// The size of a prompt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    pub per_class: usize,
    /// The sum of the graphs' CETraS targets. They share it evenly, and the query is served first.
    pub nodes: usize,
}

impl Composer {
    pub fn new(templates: Arc<Templates>, query: Query, mut brief: Brief) -> Self {
        let subgraph = query.sampler.subgraph();
        brief.question = anonymous(&brief.question, subgraph);
        let facts = if brief.task == Task::Metrics { Vec::new() } else { facts(subgraph) };
        let sampler = |example: &Example| match &example.material {
            Material::Graph(graph) => Some(Sampler::new(graph.clone(), brief.rng_seed)),
            Material::Features(_) => None,
        };
        Self {
            samplers: brief.examples.par_iter().filter_map(sampler).collect(),
            templates,
            query,
            brief,
            facts,
            baseline: None,
        }
    }

    /// Its prompts then carry the classifier's answer.
    pub fn beside(self, baseline: Option<Baseline>) -> Self {
        Self { baseline, ..self }
    }

    fn subgraph(&self) -> &Arc<Subgraph> {
        self.query.sampler.subgraph()
    }

    /// With every reference, and each graph sampled to a target of `nodes`.
    pub fn compose(&self, nodes: usize) -> Result<Prompt> {
        let per_class = self.per_class();
        self.shaped(Shape { per_class, nodes: nodes.min(self.largest()) * self.graphs(per_class) })
    }

    pub(super) fn per_class(&self) -> usize {
        self.brief.examples.last().map_or(0, |example| example.rank + 1)
    }

    /// How many graphs a prompt shows, the query included.
    pub(super) fn graphs(&self, per_class: usize) -> usize {
        1 + self.examples(per_class).len()
    }

    /// The target past which no graph grows.
    pub fn largest(&self) -> usize {
        let query = self.query.features.is_none().then_some(&self.query.sampler);
        let samplers = self.samplers.iter().chain(query);
        samplers.map(|sampler| sampler.subgraph().node_count()).max().unwrap_or(1)
    }

    fn examples(&self, per_class: usize) -> &[Example] {
        let examples = &self.brief.examples;
        &examples[..examples.partition_point(|example| example.rank < per_class)]
    }

    pub(super) fn shaped(&self, shape: Shape) -> Result<Prompt> {
        match &self.query.features {
            Some(features) => self.of_features(features, shape.per_class),
            None => self.of_graphs(shape),
        }
    }

    fn of_features(&self, features: &[(&'static Column, f64)], per_class: usize) -> Result<Prompt> {
        let row = |features: &[(&Column, f64)]| {
            features
                .iter()
                .map(|(column, value)| format!("{} = {}", column.name, spelled(*value)))
                .join(", ")
        };
        let reference = |example: &Example| match &example.material {
            Material::Features(own) => {
                Some(context! { class => example.class.name(), features => row(own) })
            }
            Material::Graph(_) => None,
        };
        let described = |(column, _): &(&Column, f64)| context! { name => column.name, meaning => column.meaning.as_str() };
        let (examples, gaps) = (self.examples(per_class), self.query.gaps.clone());
        let shots = self.shots(examples);
        let values = context! {
            features => features.iter().map(described).collect_vec(),
            references => examples.iter().filter_map(reference).collect_vec(),
            missing_classes => Value::from(Serde(shots.missing_classes())),
            query => context! { features => row(features), gaps => self.summaries(&gaps) },
        };
        Ok(Prompt {
            task: Task::Classify,
            text: self.templates.render("classify-features.txt", values)?,
            schema: Some(classify_schema()),
            sample: self.query.sampler.sample(1, &[]),
            nodes: None,
            shots,
            gaps,
            features: features.iter().map(|(column, value)| (column.name.into(), *value)).collect(),
            quiz: None,
            baseline: self.baseline.clone(),
        })
    }

    fn summaries(&self, gaps: &[Gap]) -> Vec<String> {
        gaps.iter().map(|gap| anonymous(&gap.summary, self.subgraph())).collect()
    }

    fn of_graphs(&self, Shape { per_class, nodes }: Shape) -> Result<Prompt> {
        let Brief { task, ref question, format, rng_seed, .. } = self.brief;
        let (examples, graphs) = (self.examples(per_class), self.graphs(per_class));
        let target = |place: usize| (nodes + graphs - 1 - place) / graphs;
        let sample = self.query.sampler.sample(target(0), &self.query.pins);
        let rendered = format::render(&sample, format);
        let reference = |(place, (example, sampler)): (usize, (&Example, &Sampler))| {
            let rendered = format::render(&sampler.sample(target(place), &[]), format);
            context! { class => example.class.name(), graph => self.parts(&rendered).1 }
        };
        let references =
            (1..).zip(examples.iter().zip(&self.samplers)).map(reference).collect_vec();

        let gaps = self.query.gaps.iter().cloned().chain(sample.gap()).collect_vec();
        let shots = self.shots(examples);
        let quiz = (task == Task::Metrics).then(|| Quiz::draw(&sample, rng_seed));
        let (legend, graph) = self.parts(&rendered);
        let values = context! {
            legend,
            question => question.as_str(),
            references,
            missing_classes => Value::from(Serde(shots.missing_classes())),
            quiz => Value::from(Serde(&quiz)),
            query => context! {
                graph,
                facts => self.facts.clone(),
                extent => extent(&sample),
                gaps => self.summaries(&gaps),
            },
        };
        let schema = match task {
            Task::Classify => Some(classify_schema()),
            Task::Overview => Some(overview_schema()),
            Task::Metrics | Task::Question => quiz.as_ref().map(Quiz::schema),
        };
        let text = self.templates.render(&format!("{task}.txt"), values)?;
        Ok(Prompt {
            task,
            text,
            schema,
            sample,
            nodes: Some(target(0)),
            shots,
            gaps,
            features: Vec::new(),
            quiz,
            baseline: self.baseline.clone(),
        })
    }

    /// The compact format's legend, which a prompt needs once, and the graph itself.
    fn parts<'a>(&self, rendered: &'a Rendered) -> (&'a str, &'a str) {
        let is_legend = |&(_, subject): &(&str, Subject)| {
            self.brief.format == Format::Compact && subject == Subject::Other
        };
        let length = rendered.lines().take_while(is_legend).map(|(line, _)| line.len() + 1).sum();
        let (legend, graph) = rendered.text().split_at(length);
        (legend.trim_end(), graph.trim_end())
    }

    fn shots(&self, examples: &[Example]) -> Shots {
        let shot =
            |example: &Example| Shot { class: example.class, address: example.address.clone() };
        Shots {
            set: self.brief.set.clone(),
            used: examples.iter().map(shot).collect(),
            left_out: self.brief.examples.len() - examples.len(),
        }
    }
}

/// What the facts are computed over.
fn extent(sample: &Sample) -> String {
    let (held, stated) = (sample.subgraph().node_count(), sample.subgraph().stated_size());
    match held < stated {
        true => {
            format!("the {} at hand, of the graph's {}", counted(held, "node"), grouped(stated))
        }
        false => format!("all {} of the graph", counted(held, "node")),
    }
}
