//! Choosing the addresses of a new set, before anything is fetched.

use std::fmt;
use std::path::Path;

use anyhow::{Result, bail};
use itertools::Itertools;
use serde::Serialize;

use super::free_name;
use super::labelled::Draw;
use crate::chain::{Gap, Ledger, Name};
use crate::label::{Class, Labels};
use crate::progress::Progress;
use crate::source::Source;
use crate::subgraph::Reach;
use crate::text::{counted, grouped};
use crate::workflow::{Context, labels};

/// For each address that is wanted, how many are drawn to choose among.
const POOL: usize = 100;
/// For each address that is wanted, how many are tried: many labelled ones were never used.
const TRIES: usize = 3;

/// What [`build`](super::build) will fetch. It displays as a few sentences for the user.
#[derive(Debug, Clone, Serialize)]
pub struct Plan {
    pub name: String,
    pub source: String,
    /// Those that learn the addresses. None for files.
    pub hosts: Vec<String>,
    pub subgraph: Reach,
    pub per_class: usize,
    /// The classes that have any addresses.
    pub picks: Vec<Picks>,
    /// `None` where nothing is fetched, or nothing limits it.
    pub requests_per_address: Option<u32>,
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Picks {
    pub class: Class,
    /// Tried in this order until enough have a history.
    pub addresses: Vec<Name>,
}

/// Picks `references.graphs_per_class` addresses of each class, from `list` (a CSV of addresses
/// and classes) or else from the labels. Contacts nothing.
pub fn plan(
    context: &Context,
    source: &Source,
    list: Option<&Path>,
    name: Option<&str>,
    progress: &Progress,
) -> Result<Plan> {
    let name = free_name(context, name, if source.is_simulated() { "simulated" } else { "built" })?;
    let per_class = context.config.references.graphs_per_class.get();
    let ledger = if source.is_live() { None } else { Some(source.whole()?) };
    let ledger = ledger.as_deref();
    // Files are at hand, so all of their addresses can be compared.
    let pool = if ledger.is_some() { usize::MAX } else { per_class.saturating_mul(POOL) };
    let mut draw = Draw::new(pool, context.config.rng_seed);
    let labels = match list {
        Some(list) => {
            let is_held = |name: &str| ledger.is_none_or(|l| l.find_address(name).is_some());
            draw.read(list, |address| is_held(address.as_str()), progress)?;
            Labels::default()
        }
        None => draw_from_labels(context, ledger, &mut draw, progress)?,
    };

    let picks = Class::ALL.into_iter().filter_map(|class| {
        let drawn = draw.of(class).map(|(address, _)| address);
        let addresses = best_first(drawn, &labels, ledger).take(per_class.saturating_mul(TRIES));
        Some(Picks { class, addresses: addresses.cloned().collect() })
            .filter(|p| !p.addresses.is_empty())
    });
    let picks = picks.collect_vec();
    if picks.is_empty() {
        let held = if ledger.is_some() { " in this source" } else { "" };
        match draw.gaps().next() {
            Some(gap) => bail!("no address{held} can serve: {gap}"),
            None if list.is_none() && labels.none_loaded() => bail!(labels::NONE_LOADED),
            None => bail!("no address{held} is labelled as {}", Class::ALL.iter().join(", ")),
        }
    }
    Ok(Plan {
        name,
        source: source.name().into(),
        hosts: source.hosts().to_vec(),
        subgraph: context.config.subgraph,
        per_class,
        picks,
        requests_per_address: source.budget(),
        gaps: draw.gaps().collect(),
    })
}

/// Gives the labels of the drawn addresses.
fn draw_from_labels(
    context: &Context,
    ledger: Option<&Ledger>,
    draw: &mut Draw,
    progress: &Progress,
) -> Result<Labels> {
    progress.stage("Choosing labelled addresses", 0);
    let class_of = |category: &str| context.config.references.class_of(category);
    if let Some(ledger) = ledger {
        let labels = labels::for_ledger(context, ledger, progress)?;
        for (address, own) in labels.iter().filter(|(name, _)| ledger.find_address(name).is_some())
        {
            for class in own.iter().filter_map(|label| class_of(label.category.as_deref()?)) {
                draw.offer(address, class, || Ok(None))?;
            }
        }
        return Ok(labels);
    }
    for (category, addresses) in labels::by_category(context, progress)? {
        if let Some(class) = class_of(&category) {
            addresses.iter().try_for_each(|address| draw.offer(address, class, || Ok(None)))?;
        }
    }
    let drawn = Class::ALL.into_iter().flat_map(|class| draw.of(class));
    labels::for_addresses(context, &drawn.map(|(address, _)| &**address).collect_vec(), progress)
}

/// Whole histories first; then one address of each named actor before a second of any.
fn best_first<'a>(
    drawn: impl Iterator<Item = &'a Name>,
    labels: &Labels,
    ledger: Option<&Ledger>,
) -> impl Iterator<Item = &'a Name> {
    let mut turns = foldhash::HashMap::default();
    let ranked = drawn.map(|address| {
        let is_partial = ledger.is_some_and(|ledger| !ledger.history(address).is_whole());
        let actor = labels.of(address).first().map(|label| &label.name);
        let turn = turns.entry((is_partial, actor)).and_modify(|turn| *turn += 1).or_insert(0usize);
        ((is_partial, *turn), address)
    });
    ranked.sorted_by_key(|(rank, _)| *rank).map(|(_, address)| address)
}

impl Plan {
    /// How many references it aims at.
    pub fn size(&self) -> usize {
        self.picks.iter().map(|picks| picks.addresses.len().min(self.per_class)).sum()
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each = |picks: &Picks| {
            format!("{} {}", picks.addresses.len().min(self.per_class), picks.class)
        };
        let (size, classes) =
            (counted(self.size(), "reference"), self.picks.iter().map(each).join(", "));
        writeln!(f, "The set `{}` will hold {size}: {classes}.", self.name)?;
        let lacks = |class: &&Class| self.picks.iter().all(|picks| picks.class != **class);
        let lacking = Class::ALL.iter().filter(lacks).join(", ");
        if !lacking.is_empty() {
            writeln!(f, "No labelled address is known for {lacking}.")?;
        }
        if self.hosts.is_empty() {
            return write!(f, "They come from {}, and nothing is fetched.", self.source);
        }
        write!(
            f,
            "{} will be asked for these addresses and their neighbours",
            self.hosts.join(", ")
        )?;
        if let Some(each) = self.requests_per_address {
            let all = grouped(self.size() as u64 * u64::from(each));
            write!(f, ", in up to {} each ({all} in all)", counted(each, "request"))?;
        }
        let tried: usize = self.picks.iter().map(|picks| picks.addresses.len()).sum();
        match tried - self.size() {
            0 => write!(f, "."),
            spares => {
                write!(f, ". Up to {} more are tried where one has no history.", grouped(spares))
            }
        }
    }
}
