//! Opening an address, a transaction or a graph file as hop layers.

mod target;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use itertools::Itertools;

use super::{Context, labels, save};
use crate::chain::{Address, AddressIndex, Gap, GapKind, Ledger, Name, TxIndex, Txid};
use crate::config::Sampling;
use crate::format::{self, Format};
use crate::label::Labels;
use crate::progress::Progress;
use crate::source::{self, Load, graph_file};
use crate::subgraph::{self, Node, NodeId, OverBudget, Reach, Sample, Sampler, Subgraph};
pub use target::Target;

/// A target's subgraph, with all that is known about it.
#[derive(Debug, Clone)]
pub struct Exploration {
    pub target: Target,
    /// The address of `n0`. A text file has one only if it is named after it, as BASD's are.
    pub seed: Option<Name>,
    /// `None` for a graph file.
    pub ledger: Option<Arc<Ledger>>,
    pub subgraph: Arc<Subgraph>,
    /// Favours the listed addresses.
    pub sampler: Sampler,
    /// Those of the whole ledger.
    pub labels: Arc<Labels>,
    /// The ledger's and the subgraph's, the gravest first.
    pub gaps: Vec<Gap>,
    /// The transaction that was asked for. Pin it.
    pub focus: Option<NodeId>,
}

/// How much of a subgraph is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Whole,
    Nodes(usize),
    Budget(usize),
}

/// Loads what the target needs, as far as `config.subgraph` reaches.
///
/// While a server is asked, `on_ledger` gets each newer ledger, for [`from_ledger`]. After
/// [`Load::more`] or [`Load::expand`], call this again. Cancelling keeps what has come, as a gap.
pub fn explore(
    context: &Context,
    load: &mut Load,
    target: &Target,
    progress: &Progress,
    on_ledger: impl FnMut(Arc<Ledger>),
) -> Result<Exploration> {
    let seed: Name = match target {
        Target::File(path) => return from_file(context, path, progress),
        Target::Address(name) => name.clone(),
        Target::Transaction(txid) => {
            load.transactions(&[*txid], progress);
            let ledger = load.ledger();
            ledger.address(main_address(&ledger, *txid)?.0).into()
        }
    };
    let Reach { hops, max_nodes, .. } = context.config.subgraph;
    load.grow(&seed, source::Reach { hops: hops as usize, max_nodes }, progress, on_ledger)?;
    let unstopped = Progress::default();
    let keeps_what_came = load.source().is_live() && progress.check().is_err();
    from_ledger(context, load.ledger(), target, if keeps_what_came { &unstopped } else { progress })
}

/// Fetches nothing.
pub fn from_ledger(
    context: &Context,
    ledger: Arc<Ledger>,
    target: &Target,
    progress: &Progress,
) -> Result<Exploration> {
    let (seed, first) = match target {
        Target::File(path) => return from_file(context, path, progress),
        Target::Address(name) => (find_seed(&ledger, name)?, None),
        Target::Transaction(txid) => main_address(&ledger, *txid).map(|(a, tx)| (a, Some(tx)))?,
    };
    let labels = labels::for_ledger(context, &ledger, progress)?;
    let subgraph = subgraph::extract(&ledger, seed, first, context.config.subgraph);
    Ok(Exploration::new(context, target.clone(), Some(ledger), subgraph, labels))
}

pub fn from_file(context: &Context, path: &Path, progress: &Progress) -> Result<Exploration> {
    let subgraph = graph_file::read(path)?;
    let labels = match subgraph.nodes().filter_map(Node::address).collect_vec() {
        addresses if addresses.is_empty() => Labels::default(),
        addresses => labels::for_addresses(context, &addresses, progress)?,
    };
    let mut exploration =
        Exploration::new(context, Target::File(path.into()), None, subgraph, labels);
    let namesake = path.file_stem().and_then(|stem| stem.to_str()?.parse::<Address>().ok());
    exploration.seed = exploration.seed.or(namesake.map(|address| address.as_str().into()));
    Ok(exploration)
}

fn find_seed(ledger: &Ledger, name: &str) -> Result<AddressIndex> {
    match (ledger.find_address(name), ledger.history(name).total) {
        (Some(seed), _) => Ok(seed),
        (None, Some(0)) => bail!("{name} has no transactions, according to this source"),
        (None, _) => bail!(absence(ledger, name)),
    }
}

fn absence(ledger: &Ledger, subject: impl std::fmt::Display) -> String {
    match ledger.gaps().iter().find(|gap| gap.kind != GapKind::Missing) {
        Some(cause) => format!("{subject} was not loaded: {cause}"),
        None => format!("{subject} is not in this source"),
    }
}

/// The owner of the largest input or, where no input has one, of the largest output.
fn main_address(ledger: &Ledger, txid: Txid) -> Result<(AddressIndex, TxIndex)> {
    let index = ledger.find_transaction(txid).with_context(|| absence(ledger, txid))?;
    let tx = ledger.transaction(index);
    let payers = tx.inputs.iter().filter_map(|coin| Some((true, coin.value, coin.owner?)));
    let payees = tx.outputs.iter().filter_map(|coin| Some((false, Some(coin.value), coin.owner?)));
    let largest = payers.chain(payees).rev().max_by_key(|&(pays, value, _)| (pays, value));
    Ok((largest.with_context(|| format!("{txid} names no address to start from"))?.2, index))
}

impl Exploration {
    fn new(
        context: &Context,
        target: Target,
        ledger: Option<Arc<Ledger>>,
        subgraph: Subgraph,
        labels: Labels,
    ) -> Self {
        let subgraph = Arc::new(subgraph);
        let sampler = Sampler::new(subgraph.clone(), context.config.rng_seed);
        let seed = subgraph.seed().address();
        let of_ledger = ledger.as_deref().zip(seed).map(|(l, seed)| subgraph::ledger_gaps(l, seed));
        let gaps = subgraph.gaps().iter().cloned().chain(of_ledger.into_iter().flatten());
        let focus = match target {
            Target::Transaction(txid) => subgraph.find_transaction(txid).map(|node| node.id),
            _ => None,
        };
        Self {
            target,
            seed: seed.map(Into::into),
            sampler: sampler.favouring(|address| labels.is_listed(address)),
            labels: Arc::new(labels),
            gaps: gaps.sorted_by_key(|gap| gap.kind).collect(),
            focus,
            ledger,
            subgraph,
        }
    }

    pub fn is_simulated(&self) -> bool {
        self.ledger.as_ref().is_some_and(|ledger| ledger.coverage().simulated)
    }

    /// A budget is counted in the format and encoding of `sampling`.
    pub fn sample(
        &self,
        size: Size,
        pins: &[NodeId],
        Sampling { format, encoding, .. }: Sampling,
    ) -> Result<Sample, OverBudget> {
        match size {
            Size::Whole => Ok(Sample::whole(self.subgraph.clone())),
            Size::Nodes(target) => Ok(self.sampler.sample(target, pins)),
            Size::Budget(budget) => {
                self.sampler.fit(budget, pins, |sample| encoding.count(&self.text(sample, format)))
            }
        }
    }

    /// What `show` prints. LLM4TG and compact stay pure, so their gaps must be told beside them.
    pub fn text(&self, sample: &Sample, format: Format) -> String {
        let gaps = if format.is_layered() { Vec::new() } else { self.gaps_of(sample) };
        format::export(sample, format, &gaps)
    }

    /// Marks the demo wherever gaps go.
    pub fn simulation_gap(&self) -> Option<Gap> {
        self.is_simulated().then(|| Gap::missing("this is simulated: none of it is on the chain"))
    }

    /// All that a text of this sample lacks.
    pub fn gaps_of(&self, sample: &Sample) -> Vec<Gap> {
        self.simulation_gap().into_iter().chain(self.gaps.clone()).chain(sample.gap()).collect()
    }

    /// Saves a sample with its gaps.
    pub fn export(&self, sample: &Sample, format: Format, path: &Path) -> Result<()> {
        save::write(path, format::export(sample, format, &self.gaps_of(sample)).as_bytes())
    }
}
