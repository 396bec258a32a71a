//! Asking models about a target: [`prepare`] a composer, [`fit`] a prompt, then [`start`] a
//! conversation and [`follow_up`] on it. Only [`fit_exactly`] and the last two contact a server.

mod sending;
pub mod sets;
mod sizing;

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::Context;
use super::explore::{self, Exploration};
use crate::chain::Name;
use crate::config::Choice;
use crate::format::Format;
use crate::llm::references::{Choosing, Chosen, ReferenceSet};
use crate::llm::{Brief, Composer, Query, Task, Templates};
use crate::progress::Progress;
use crate::subgraph::{NodeId, Reach, Sample};
use crate::text::counted;
use crate::wallet::{Rules, Wallets};
pub use sending::{Event, follow_up, send_all, start};
pub use sizing::{Quote, fit, fit_exactly, within};

/// What the user wants to ask.
#[derive(Debug, Clone)]
pub struct Request {
    pub task: Task,
    /// For [`Task::Question`].
    pub question: String,
    pub format: Format,
    /// A metrics task takes none.
    pub references: Option<Arc<ReferenceSet>>,
    /// In place of the config's number.
    pub per_class: Option<usize>,
    pub choice: Choice,
    /// The exploration's nodes that every sample keeps.
    pub pins: Vec<NodeId>,
}

#[derive(Debug, Clone)]
pub struct Prepared {
    pub composer: Composer,
    /// How the query was extracted, if not as the user's own view of it.
    pub extraction: Option<Reach>,
    /// Under [`Choice::Nearest`], the class of the nearest reference.
    pub nearest_class: Option<crate::label::Class>,
    /// The references that could not be read, each by name.
    pub problems: Vec<String>,
}

impl Request {
    /// A zero-shot request, as the config would have it.
    pub fn new(context: &Context, task: Task) -> Self {
        Self {
            task,
            question: String::new(),
            format: context.config.sampling.format,
            references: None,
            per_class: None,
            choice: context.config.ask.choice,
            pins: Vec::new(),
        }
    }
}

impl Prepared {
    pub fn extraction_note(&self) -> Option<String> {
        let Reach { hops, max_nodes, extraction } = self.extraction?;
        let (hops, nodes) = (counted(hops, "hop"), counted(max_nodes, "node"));
        Some(format!(
            "the query is extracted as the references were: {extraction}, {hops}, {nodes}"
        ))
    }
}

/// The built-in templates, and the user's own from `prompts` in the config folder.
pub fn templates(context: &Context) -> Result<Templates> {
    Templates::load(&context.paths.config.join("prompts"))
}

/// Extracts the query as the references were, and picks those.
pub fn prepare(
    context: &Context,
    exploration: &Exploration,
    request: &Request,
    progress: &Progress,
) -> Result<Prepared> {
    let Request { task, format, .. } = *request;
    ensure!(task != Task::Question || !request.question.trim().is_empty(), "the question is empty");
    let set = request.references.as_deref().filter(|_| task != Task::Metrics);
    let (mut query, mut extraction, mut chosen) = (exploration.clone(), None, Chosen::default());
    if let Some(set) = set {
        sets::check_fit_for(set, exploration.is_simulated())?;
        if let Some(ledger) = &exploration.ledger
            && set.manifest.subgraph != context.config.subgraph
        {
            let mut context = context.clone();
            context.config.subgraph = *extraction.insert(set.manifest.subgraph);
            query = explore::from_ledger(&context, ledger.clone(), &query.target, progress)?;
        }
        chosen = choose(context, &query, set, request, progress)?;
    }
    let pins = request.pins.iter().filter_map(|&pin| same_node(pin, exploration, &query));
    let query = Query {
        pins: pins.chain(query.focus).collect(),
        gaps: query.gaps_of(&Sample::whole(query.subgraph.clone())),
        sampler: query.sampler,
    };
    let brief = Brief {
        task,
        question: request.question.clone(),
        format,
        rng_seed: context.config.rng_seed,
        set: set.map(|set| set.name.clone()),
        examples: chosen.examples,
    };
    let problems =
        set.iter().flat_map(|set| &set.problems).cloned().chain(chosen.problems).collect();
    Ok(Prepared {
        nearest_class: chosen.nearest_class,
        composer: Composer::new(templates(context)?.into(), query, brief),
        extraction,
        problems,
    })
}

fn choose(
    context: &Context,
    query: &Exploration,
    set: &ReferenceSet,
    request: &Request,
    progress: &Progress,
) -> Result<Chosen> {
    progress.stage("Choosing references", 0);
    let choosing = Choosing {
        per_class: request.per_class.unwrap_or(context.config.ask.graphs_per_class),
        choice: request.choice,
        rng_seed: context.config.rng_seed,
        query: &query.subgraph,
        wallet: &wallet(&context.config.wallet_rules([]), query),
    };
    set.choose(&choosing, progress)
}

/// The seed, and the addresses that its ledger shows to be in its wallet.
fn wallet(rules: &Rules, query: &Exploration) -> BTreeSet<Name> {
    let mut wallet = BTreeSet::from_iter(query.seed.clone());
    if let Some(ledger) = &query.ledger
        && let Some(seed) = query.seed.as_deref().and_then(|seed| ledger.find_address(seed))
    {
        let wallets = Wallets::new(ledger, rules);
        let members = wallets.members(wallets.of(seed));
        wallet.extend(members.iter().map(|&member| ledger.address(member).into()));
    }
    wallet
}

/// Two extractions number their nodes differently.
fn same_node(id: NodeId, from: &Exploration, to: &Exploration) -> Option<NodeId> {
    if Arc::ptr_eq(&from.subgraph, &to.subgraph) {
        return Some(id);
    }
    let identifier = from.subgraph.node(id)?.identifier()?;
    crate::llm::node_named(&to.subgraph, &identifier)
}
