//! One press of `+` on a 3,000-node subgraph, against tiktoken-rs counting its whole text.

use hoplens::format::{self, Encoding, Format};
use hoplens::subgraph::{Sample, Sampler, sketch};

use crate::timing::{median, report};

pub fn run() {
    let subgraph = sketch::around("a0", sketch::payments(2000, 7));
    assert_eq!(subgraph.node_count(), 3000);
    let whole = format::render(&Sample::whole(subgraph.clone()), Format::Llm4tg).into_text();
    let tokenizer = tiktoken_rs::cl100k_base_singleton();
    let theirs = median(9, || tokenizer.count_ordinary(&whole));
    let (sampler, encoding) = (Sampler::new(subgraph, 1), Encoding::Cl100kBase);
    for target in [60, 1000, 3000] {
        let text = || format::render(&sampler.sample(target, &[]), Format::Llm4tg);
        let ours = median(51, || encoding.count(text().text()));
        report(&format!("resample to {target} and recount"), ours, "tiktoken-rs", theirs, 0.1);
    }
    let cost = |sample: &Sample| encoding.count(format::render(sample, Format::Llm4tg).text());
    let ours = median(21, || sampler.fit(100_000, &[], cost));
    report("fit to 100,000 tokens", ours, "a frame", std::time::Duration::from_secs(1) / 60, 1.0);
}
