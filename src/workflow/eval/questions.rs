//! Writing the prompts of a run.

use std::sync::Arc;

use anyhow::Result;
use bitcoin::hashes::{Hash, sha256};
use itertools::Itertools;

use super::Drawn;
use crate::chain::Gap;
use crate::eval::Item;
use crate::format::Format;
use crate::label::Class;
use crate::llm::references::Material;
use crate::llm::{Brief, Client, Composer, Prompt, Query, Task, Templates};
use crate::subgraph::{Layer, Node, NodeId, Sampler, Subgraph};
use crate::text::counted;
use crate::workflow::{Context, ask};

pub(super) struct Question {
    pub item: String,
    pub format: String,
    pub truth: Class,
    pub prompt: Prompt,
    pub sha256: String,
}

pub(super) struct Writer<'a> {
    pub context: &'a Context,
    pub task: Task,
    pub drawn: &'a Drawn,
    pub formats: Vec<Format>,
    pub clients: &'a [Client],
    pub templates: Arc<Templates>,
}

impl Writer<'_> {
    /// One in each format, all of the size that the wordiest allows, so that formats can be compared.
    pub fn questions(&self, item: &Item) -> Result<Vec<Question>> {
        let composers: Vec<_> =
            self.formats.iter().map(|&f| self.composer(item, f)).try_collect()?;
        let fitted = |nodes| -> Result<Vec<Prompt>> {
            composers.iter().map(|one| ask::fit(self.context, one, nodes, self.clients)).collect()
        };
        let mut prompts = fitted(self.drawn.nodes.unwrap_or(1))?;
        if !prompts.iter().map(|prompt| prompt.nodes).all_equal() {
            prompts = fitted(prompts.iter().filter_map(|prompt| prompt.nodes).min().unwrap_or(1))?;
        }
        let question = |(prompt, format): (Prompt, &Format)| Question {
            item: item.name.clone(),
            format: self.drawn.nodes.map_or("features".into(), |_| format.to_string()),
            truth: item.class,
            sha256: sha256::Hash::hash(prompt.text.as_bytes()).to_string(),
            prompt,
        };
        Ok(prompts.into_iter().zip(&self.formats).map(question).collect())
    }

    fn composer(&self, item: &Item, format: Format) -> Result<Composer> {
        let rng_seed = self.context.config.rng_seed;
        let (graph, features) = match &item.material {
            Material::Graph(graph) => (graph.clone(), None),
            // A row of features comes with no graph, so its seed stands alone.
            Material::Features(features) => {
                let seed = vec![Node::blank(NodeId(0), 0)];
                let graph = Subgraph::from_lists(seed, vec![Layer::whole(1)], Vec::new())?;
                (graph.into(), Some(features.clone()))
            }
        };
        let gaps = graph.gaps().to_vec();
        let query = Query { sampler: Sampler::new(graph, rng_seed), pins: vec![], gaps, features };
        let brief = Brief {
            task: self.task,
            question: String::new(),
            format,
            rng_seed,
            set: Some(self.drawn.set.clone()),
            examples: self.drawn.split.examples.clone(),
        };
        Ok(Composer::new(self.templates.clone(), query, brief))
    }
}

/// What the prompts lack of the setup.
pub(super) fn shrinkage(questions: &[Question], drawn: &Drawn) -> Vec<Gap> {
    let is_shrunk = |prompt: &&Prompt| {
        let possible = drawn.nodes.min(Some(prompt.sample.subgraph().node_count()));
        prompt.shots.left_out > 0 || prompt.nodes < possible
    };
    let prompts = || questions.iter().map(|question| &question.prompt);
    let shrunk = prompts().filter(is_shrunk).collect_vec();
    let least =
        shrunk.iter().min_by_key(|prompt| (prompt.shots.used.len(), prompt.nodes)).map(|least| {
            let nodes = least
                .nodes
                .map(|nodes| format!("{}, ", counted(nodes, "node")))
                .unwrap_or_default();
            let (count, shots) = (counted(shrunk.len(), "prompt"), least.shots.summary());
            Gap::limit(format!("the smallest window shrinks {count}, as far as: {nodes}{shots}"))
        });
    let absent = prompts().find_map(|prompt| prompt.shots.warning());
    least.into_iter().chain(absent.map(Gap::missing)).collect()
}
