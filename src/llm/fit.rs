//! Shares one token budget among a prompt's references and its query.

use anyhow::Result;

use super::compose::Shape;
use super::{Composer, Prompt};
use crate::format::Encoding;

/// A class keeps a second reference only while each graph can have this many nodes.
const NODES_FOR_MORE: usize = 10;
/// And its first while each can show its seed with a step beyond.
const NODES_FOR_ONE: usize = 3;
/// Tokens grow almost evenly with nodes, so a few interpolations come close. Then halving takes over.
const INTERPOLATIONS: usize = 6;

#[derive(Debug, Clone)]
pub struct Fitted {
    pub prompt: Prompt,
    /// Over the budget only if this is the smallest prompt there is.
    pub tokens: usize,
}

impl Composer {
    /// The largest prompt within `budget` tokens whose graphs have a target of at most `nodes`.
    /// Graphs shrink first, evenly; then each class gives up a reference.
    pub fn fit(&self, nodes: usize, budget: usize, encoding: Encoding) -> Result<Fitted> {
        let measure = |shape: Shape| -> Result<Fitted> {
            let prompt = self.shaped(shape)?;
            Ok(Fitted { tokens: encoding.count(&prompt.text), prompt })
        };
        let (nodes, mut per_class) = (nodes.min(self.largest()), self.per_class());
        loop {
            let graphs = self.graphs(per_class);
            let least = [1, NODES_FOR_ONE, NODES_FOR_MORE][per_class.min(2)].min(nodes) * graphs;
            let smallest = measure(Shape { per_class, nodes: least })?;
            if smallest.tokens <= budget {
                // With many graphs, the last hundredth is not worth more rounds.
                let enough = if graphs > 1 { budget - budget / 100 } else { usize::MAX };
                let measure = |nodes| measure(Shape { per_class, nodes });
                return grow((least, smallest), nodes * graphs, budget, enough, measure);
            }
            match per_class.checked_sub(1) {
                Some(fewer) => per_class = fewer,
                None => return Ok(smallest),
            }
        }
    }
}

fn grow(
    (mut fits, mut best): (usize, Fitted),
    most: usize,
    budget: usize,
    enough: usize,
    measure: impl Fn(usize) -> Result<Fitted>,
) -> Result<Fitted> {
    let aim = enough.min(budget).midpoint(budget) as f64;
    let (mut fails, mut probes) = (most + 1, vec![(0.0, 0.0), (fits as f64, best.tokens as f64)]);
    while fits + 1 < fails && best.tokens < enough {
        let nodes = match probes[..] {
            [.., (a, a_tokens), (b, b_tokens)] if probes.len() < INTERPOLATIONS + 2 => {
                (b + (aim - b_tokens) * (b - a) / (b_tokens - a_tokens)) as usize
            }
            _ => fits.midpoint(fails),
        };
        let nodes = nodes.clamp(fits + 1, fails - 1);
        let tried = measure(nodes)?;
        probes.push((nodes as f64, tried.tokens as f64));
        match tried.tokens <= budget {
            true => (fits, best) = (nodes, tried),
            false => fails = nodes,
        }
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::format::Format;
    use crate::label::Class;
    use crate::llm::references::{Example, Material};
    use crate::llm::{Brief, Query, Task};
    use crate::subgraph::{Sampler, sketch};

    const ENCODING: Encoding = Encoding::Cl100kBase;

    fn composer(task: Task, per_class: usize, format: Format) -> Composer {
        let graph = Arc::new(sketch::around("a0", sketch::payments(200, 1)));
        let example = |(rank, class)| Example {
            class,
            rank,
            address: None,
            material: Material::Graph(graph.clone()),
        };
        let picks = itertools::iproduct!(0..per_class, [Class::Exchange, Class::Pool]);
        let brief = Brief {
            task,
            question: "Why?".into(),
            format,
            rng_seed: 1,
            set: Some("sketches".into()),
            examples: picks.map(example).collect(),
        };
        let query = Query {
            sampler: Sampler::new(graph.clone(), 1),
            pins: vec![],
            gaps: vec![],
            features: None,
        };
        Composer::new(Arc::default(), query, brief)
    }

    #[test]
    fn a_budget_is_kept_and_nearly_filled_and_classes_lose_references_alike() {
        let composer = composer(Task::Classify, 3, Format::Llm4tg);
        let mut counts = Vec::new();
        for budget in [900, 2500, 6000, 30_000] {
            let Fitted { prompt, tokens } = composer.fit(usize::MAX, budget, ENCODING).unwrap();
            assert_eq!(tokens, ENCODING.count(&prompt.text));
            assert!(tokens <= budget && tokens + 300 > budget, "{tokens} of {budget}");
            assert_eq!(prompt.shots.used.len() + prompt.shots.left_out, 6);
            counts.push(prompt.shots.used.len());
        }
        assert!(counts.is_sorted() && counts.iter().all(|count| count % 2 == 0), "{counts:?}");
        assert_eq!((counts[0], counts[3]), (0, 6));
    }

    #[test]
    fn a_roomy_budget_changes_nothing_and_a_hopeless_one_gives_the_smallest() {
        let composer = composer(Task::Overview, 2, Format::Llm4tg);
        let roomy = composer.fit(20, 1_000_000, ENCODING).unwrap();
        assert_eq!(roomy.prompt.text, composer.compose(20).unwrap().text);
        let hopeless = composer.fit(20, 10, ENCODING).unwrap();
        assert!(hopeless.tokens > 10 && hopeless.prompt.sample.node_count() == 1);
    }

    #[test]
    fn prompts_read_as_they_should() {
        for task in [Task::Classify, Task::Overview, Task::Metrics, Task::Question] {
            let per_class = usize::from(task != Task::Metrics);
            let format = if task == Task::Overview { Format::Compact } else { Format::Llm4tg };
            let prompt = composer(task, per_class, format).compose(2).unwrap();
            insta::assert_snapshot!(task.to_string(), prompt.text);
        }
    }
}
