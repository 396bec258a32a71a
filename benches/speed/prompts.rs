//! Fitting a prompt of 25 graphs, and keys on the Ask screen.

use std::sync::Arc;
use std::time::Duration;

use hoplens::format::{Encoding, Format};
use hoplens::label::Class;
use hoplens::llm::references::{Example, Material};
use hoplens::llm::{Brief, Composer, Query, Task, Templates};
use hoplens::subgraph::{Sampler, sketch};
use hoplens::tui::headless::Headless;
use itertools::iproduct;

use crate::timing::{median, report};

const FRAME: Duration = Duration::from_micros(16_667);

pub fn run() {
    fitting();
    keys();
}

/// From 25 whole subgraphs of 3,000 nodes, so drawing their sample orders is timed too.
fn fitting() {
    let graph = |seed: u64| Arc::new(sketch::around("a0", sketch::payments(2000, seed)));
    let example = |(seed, (rank, class))| Example {
        class,
        rank,
        address: None,
        material: Material::Graph(graph(seed)),
    };
    let examples: Vec<Example> = (1..).zip(iproduct!(0..3, Class::ALL)).map(example).collect();
    let (query, templates) = (graph(0), Arc::new(Templates::default()));
    for (format, budget) in
        iproduct!([Format::Llm4tg, Format::Compact], [32_000, 128_000, 1_000_000])
    {
        let fit = || {
            let query = Query {
                sampler: Sampler::new(query.clone(), 1),
                pins: vec![],
                gaps: vec![],
                features: None,
            };
            let (task, question, examples) = (Task::Classify, String::new(), examples.clone());
            let brief = Brief { task, question, format, rng_seed: 1, set: None, examples };
            Composer::new(templates.clone(), query, brief)
                .fit(usize::MAX, budget, Encoding::Cl100kBase)
                .unwrap()
        };
        let (fitted, tokenizer) = (fit(), tiktoken_rs::cl100k_base_singleton());
        assert!(fitted.prompt.shots.used.len() == 24 && fitted.tokens <= budget);
        assert_eq!(fitted.tokens, tokenizer.count_ordinary(&fitted.prompt.text));
        let twice = median(9, || [(); 2].map(|()| tokenizer.count_ordinary(&fitted.prompt.text)));
        let job = format!("fit 25 graphs to {budget} tokens of {format}");
        report(&job, median(9, fit), "tiktoken-rs counting it twice", twice, 1.0);
    }
}

fn keys() {
    let home = tempfile::tempdir().unwrap();
    let mut screen = Headless::demo(home.path()).unwrap();
    screen.resize(200, 50).press("2");
    for (job, before, key) in [("scroll", "g", "j"), ("type in", "i", "x")] {
        screen.press(before);
        let time = median(51, || {
            screen.tap(key);
        });
        report(&format!("{job} the demo's prompt"), time, "a frame", FRAME, 1.0);
    }
}
