//! Asking models about a target: [`prepare`] a composer, [`fit`] a prompt, then [`start`] a
//! conversation and [`follow_up`] on it. Only [`fit_exactly`] and the last two contact a server.

mod sending;
pub mod sets;
mod sizing;

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use itertools::Itertools;

use super::Context;
use super::explore::{self, Exploration, Target};
use crate::chain::Name;
use crate::classify::{Learner, Trainer};
use crate::config::Choice;
use crate::format::Format;
use crate::llm::references::{Choosing, Chosen, Material, Points, ReferenceSet};
use crate::llm::{Baseline, Brief, Composer, Query, Task, Templates};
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
    /// Classify from BABD features, not from graphs.
    pub from_features: bool,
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
            from_features: false,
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
        Some(format!("query extracted as the references: {extraction}, {hops}, {nodes}"))
    }
}

/// What a conversation is filed under. A case reopens a graph file from another folder.
pub fn subject(exploration: &Exploration) -> String {
    match &exploration.target {
        Target::File(path) => path.file_name().unwrap_or_default().display().to_string(),
        target => target.to_string(),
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
    set.map(|set| sets::check_fit_for(set, exploration.is_simulated(), request)).transpose()?;
    let extraction = set.map(|set| set.manifest.subgraph).filter(|&reach| {
        reach != context.config.subgraph && exploration.ledger.is_some() && !request.from_features
    });
    let query = query(context, exploration, extraction, request, progress)?;
    let material = match &query.features {
        Some(features) => Material::Features(features.clone()),
        None => Material::Graph(query.sampler.subgraph().clone()),
    };
    let chosen = set.map(|set| choose(context, exploration, &material, set, request, progress));
    let (chosen, baseline) = chosen.transpose()?.unwrap_or_default();
    let brief = Brief {
        task,
        question: request.question.clone(),
        format,
        rng_seed: context.config.rng_seed,
        set: set.map(|set| set.name.clone()),
        examples: chosen.examples,
    };
    let problems =
        set.iter().flat_map(|set| &set.problems).cloned().chain(chosen.problems).unique().collect();
    Ok(Prepared {
        composer: Composer::new(templates(context)?.into(), query, brief).beside(baseline),
        extraction,
        problems,
    })
}

fn query(
    context: &Context,
    exploration: &Exploration,
    extraction: Option<Reach>,
    request: &Request,
    progress: &Progress,
) -> Result<Query> {
    let mut own = exploration.clone();
    if let (Some(reach), Some(ledger)) = (extraction, &exploration.ledger) {
        let mut context = context.clone();
        context.config.subgraph = reach;
        own = explore::from_ledger(&context, ledger.clone(), &exploration.target, progress)?;
    }
    let mut features = None;
    if request.from_features {
        let advice =
            "a graph file lacks the features of amounts and times: give an address and a source";
        ensure!(request.task == Task::Classify, "only a classification works from features");
        ensure!(own.ledger.is_some(), advice);
        let measured = super::features::measure(&own, own.subgraph.seed().id)?;
        (features, own.gaps) = (Some(measured.features.table_2().context(advice)?), measured.gaps);
    }
    let pins = request.pins.iter().filter_map(|&pin| same_node(pin, exploration, &own));
    Ok(Query {
        pins: pins.chain(own.focus).collect(),
        gaps: own.gaps_of(&Sample::whole(own.subgraph.clone())).into_iter().dedup().collect(),
        sampler: own.sampler,
        features,
    })
}

/// The references for the prompt and, for a classification, what a forest makes of the query.
fn choose(
    context: &Context,
    exploration: &Exploration,
    query: &Material,
    set: &ReferenceSet,
    request: &Request,
    progress: &Progress,
) -> Result<(Chosen, Option<Baseline>)> {
    progress.stage("Choosing references", 0);
    let settings = &context.config.ask;
    let usual = if request.from_features {
        settings.feature_rows_per_class
    } else {
        settings.graphs_per_class
    };
    let choosing = Choosing {
        per_class: request.per_class.unwrap_or(usual),
        choice: request.choice,
        rng_seed: context.config.rng_seed,
        query,
        wallet: &wallet(&context.config.wallet_rules([]), exploration),
    };
    let mut chosen = set.choose(&choosing, progress)?;
    if request.task != Task::Classify {
        return Ok((chosen, None));
    }
    let settings = &context.config.classifiers;
    let per_class = settings.ask_per_class.get();
    let Points { rows, problems } = set.points(&Choosing { per_class, ..choosing }, progress)?;
    chosen.problems.extend(problems);
    let classes = rows.iter().map(|(class, _)| class).unique().count();
    if classes < 2 {
        return Ok((chosen, None));
    }
    let trainer = Trainer { settings, rng_seed: context.config.rng_seed, progress };
    let ranking = trainer.rank_rows(Learner::Forest, &rows, &[query.point()])?;
    Ok((chosen, Some(Baseline::new(ranking.into_iter().flatten(), rows.len(), classes))))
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
