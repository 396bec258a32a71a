//! Finding the labels of the addresses at hand, and keeping the installed lists.

mod files;
mod import;
mod install;

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::Context;
use crate::chain::{Address, Gap, Ledger};
use crate::demo;
use crate::label::{Label, Labels, List, ListProvenance, Standing};
use crate::progress::Progress;
use crate::store::labels::Shelf;
use crate::text::counted;
pub use files::{ReadFiles, of_this_run};
pub use import::{Import, Imported, remarks};
pub use install::{Status, add, installed, remove, update, update_hosts};

/// What to say wherever a result would rest on labels and there are none.
pub const NONE_LOADED: &str =
    "no labels are loaded: run `hoplens labels update` or `labels add FILE`, or pass --labels FILE";

/// The labels of every address in a ledger.
pub fn for_ledger(context: &Context, ledger: &Ledger, progress: &Progress) -> Result<Labels> {
    for_ledger_and(context, ledger, &[], progress)
}

/// As [`for_ledger`], for some more addresses too. A simulated ledger has the demo's labels in
/// place of the installed ones.
pub fn for_ledger_and(
    context: &Context,
    ledger: &Ledger,
    more: &[&str],
    progress: &Progress,
) -> Result<Labels> {
    let held = ledger.addresses().map(|(_, address)| address);
    let addresses = held.chain(more.iter().copied()).collect_vec();
    if !ledger.coverage().simulated || context.case_labels.is_some() {
        return for_addresses(context, &addresses, progress);
    }
    let mut labels = demo::economy().labels.clone();
    for reading in of_this_run(context, progress)? {
        let found = reading.list.select(&addresses);
        labels.consult(&reading.provenance, &found, &context.config.labels.rules);
    }
    Ok(labels)
}

/// The labels that the installed lists and `--labels` give these addresses.
pub fn for_addresses(context: &Context, addresses: &[&str], progress: &Progress) -> Result<Labels> {
    if let Some(recorded) = &context.case_labels {
        return Ok(Labels::clone(recorded));
    }
    let mut labels = Labels::default();
    each_list(context, Some(addresses), progress, |provenance, found| {
        labels.consult(provenance, found, &context.config.labels.rules);
    })?;
    Ok(labels)
}

/// Every labelled address, in order, under each of its categories as the lists spell them.
pub fn by_category(
    context: &Context,
    progress: &Progress,
) -> Result<BTreeMap<String, Vec<String>>> {
    let mut found = BTreeMap::<String, Vec<String>>::new();
    each_list(context, None, progress, |_, list| {
        let rules = &context.config.labels.rules;
        let categories = list.claims().iter().map(|claim| rules.category(claim)).collect_vec();
        for (address, claim) in list.entries() {
            if let Some(category) = categories[claim] {
                found.entry(category.into()).or_default().push(address.into());
            }
        }
    })?;
    for addresses in found.values_mut() {
        addresses.sort();
        addresses.dedup();
    }
    Ok(found)
}

#[derive(Debug, Serialize)]
pub struct Lookup {
    pub addresses: Vec<Answer>,
    /// All that were consulted.
    pub lists: Vec<ListProvenance>,
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Serialize)]
pub struct Answer {
    pub address: Address,
    pub listed: bool,
    /// The gravest first, conflicting ones too.
    pub labels: Vec<CitedLabel>,
}

#[derive(Debug, Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct CitedLabel {
    #[serde(flatten)]
    pub label: Label,
    /// The name of the list that holds it.
    pub list: String,
    /// The source that the list cites.
    pub reference: Option<String>,
}

/// All that the lists say of some addresses.
pub fn lookup(context: &Context, addresses: Vec<Address>, progress: &Progress) -> Result<Lookup> {
    let (mut lists, mut cited) = (Vec::new(), BTreeMap::<String, Vec<CitedLabel>>::new());
    let wanted = addresses.iter().map(Address::as_str).collect_vec();
    each_list(context, Some(&wanted), progress, |provenance, found| {
        for (address, claim) in found.entries() {
            let claim = &found.claims()[claim];
            cited.entry(address.into()).or_default().push(CitedLabel {
                label: context.config.labels.rules.label(claim, &provenance.title),
                list: provenance.name.clone(),
                reference: Some(claim.reference.to_string()).filter(|text| !text.is_empty()),
            });
        }
        lists.push(provenance.clone());
    })?;
    let answer = |address: Address| {
        let mut labels = cited.remove(address.as_str()).unwrap_or_default();
        labels.sort();
        let listed = labels.iter().any(|cited| cited.label.standing == Standing::Listed);
        Answer { address, listed, labels }
    };
    let addresses = addresses.into_iter().unique().map(answer).collect();
    Ok(Lookup { addresses, gaps: doubts(context, &lists), lists })
}

/// Why finding nothing in these lists may mean little: there are none, or they are old.
pub fn doubts(context: &Context, lists: &[ListProvenance]) -> Vec<Gap> {
    if lists.is_empty() {
        return vec![Gap::missing(NONE_LOADED)];
    }
    let days = context.config.labels.stale_after_days;
    let stale = lists.iter().filter(|list| install::is_stale(context, list)).collect_vec();
    let summary =
        format!("{} older than {}", counted(stale.len(), "label list"), counted(days, "day"));
    let stale = (!stale.is_empty())
        .then(|| Gap::missing(summary).about_some(stale.iter().map(|list| &list.name)));
    stale.into_iter().collect()
}

/// Visits the part of each list that is about `addresses`, or with `None` all of it.
fn each_list(
    context: &Context,
    addresses: Option<&[&str]>,
    progress: &Progress,
    mut visit: impl FnMut(&ListProvenance, &List),
) -> Result<()> {
    for installed in Shelf::under(&context.paths.data).lists()? {
        progress.check()?;
        let list = addresses.map_or_else(|| installed.whole(), |some| installed.select(some))?;
        visit(&installed.provenance, &list);
    }
    for reading in of_this_run(context, progress)? {
        let part = addresses.map(|some| reading.list.select(some));
        visit(&reading.provenance, part.as_ref().unwrap_or(&reading.list));
    }
    Ok(())
}
