//! Making, listing and removing the reference sets in the data folder.

mod build;
mod import;
mod labelled;
mod plan;

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::Context;
use super::ask::sets;
use crate::chain::Gap;
use crate::label::Class;
use crate::llm::references::{Draft, Record, Reference, ReferenceSet};
pub use build::build;
pub use import::import;
pub use plan::{Plan, plan};

const MAX_NAME_CHARS: usize = 60;

#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    pub name: String,
    pub folder: PathBuf,
    #[serde(flatten)]
    pub record: Record,
    pub graphs: usize,
    pub feature_rows: usize,
    /// All eight, those without references too.
    pub classes: Vec<ClassCount>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct ClassCount {
    pub class: Class,
    pub graphs: usize,
    pub feature_rows: usize,
}

#[derive(Debug, Clone, Serialize)]
pub struct Listing {
    /// The newest first.
    pub sets: Vec<Summary>,
    /// The sets that cannot be read.
    pub gaps: Vec<Gap>,
}

pub fn list(context: &Context) -> Listing {
    let summaries = sets::installed(context).into_iter().map(|name| summary(context, &name));
    let (sets, faults): (_, Vec<_>) = summaries.partition_result();
    let gap = |error| Gap::missing("a reference set cannot be read").about(format!("{error:#}"));
    Listing { sets, gaps: faults.iter().map(gap).collect() }
}

pub fn remove(context: &Context, name: &str) -> Result<()> {
    let installed = sets::installed(context);
    ensure!(installed.iter().any(|set| set == name), "no reference set is called {name}");
    let parent = sets::folder(context);
    Draft::begin(&parent)?.discard(&parent.join(name))
}

fn summary(context: &Context, name: &str) -> Result<Summary> {
    let folder = sets::folder(context).join(name);
    let set = ReferenceSet::open(&folder)?;
    let count = |class| {
        let own = || set.references.iter().filter(|reference| reference.class == class);
        let graphs = own().filter(|reference| reference.graph.is_some()).count();
        let feature_rows = own().filter(|reference| reference.features.is_some()).count();
        ClassCount { class, graphs, feature_rows }
    };
    let classes = Class::ALL.map(count);
    Ok(Summary {
        name: name.into(),
        record: Record::read(&folder)?,
        folder,
        graphs: classes.iter().map(|class| class.graphs).sum(),
        feature_rows: classes.iter().map(|class| class.feature_rows).sum(),
        classes: classes.into(),
    })
}

/// A set is never overwritten: a name that the user `wanted` must be free, and `usual` is numbered.
fn free_name(context: &Context, wanted: Option<&str>, usual: &str) -> Result<String> {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    let is_free = |name: &String| {
        let reserved = [ReferenceSet::DEMO, sets::NONE].contains(&name.as_str());
        !reserved && !sets::folder(context).join(name).exists()
    };
    if let Some(name) = wanted.map(String::from) {
        ensure!(
            (1..=MAX_NAME_CHARS).contains(&name.chars().count()) && name.chars().all(is_plain),
            "a set's name has up to {MAX_NAME_CHARS} letters, digits, `-` and `_`"
        );
        ensure!(is_free(&name), "{name} is taken: pick another name, or remove that set first");
        return Ok(name);
    }
    let stem: String =
        usual.replace(|c| !is_plain(c), "-").chars().take(MAX_NAME_CHARS - 4).collect();
    let stem = Some(stem.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("set");
    let numbered = (2..1000).map(|number| format!("{stem}-{number}"));
    std::iter::once(stem.into()).chain(numbered).find(is_free).context("give the set a name")
}

/// Names the classes that have no reference, and puts the set in its place.
fn install(
    context: &Context,
    name: &str,
    draft: Draft,
    mut record: Record,
    references: &[Reference],
) -> Result<Summary> {
    let cause = record.gaps.first().map_or("no labelled row was found".into(), Gap::to_string);
    ensure!(!references.is_empty(), "no reference could be made: {cause}");
    let lacks = |class: &&Class| references.iter().all(|reference| reference.class != **class);
    let lacking = Class::ALL.iter().filter(lacks).join(", ");
    if !lacking.is_empty() {
        record.gaps.push(Gap::missing(format!("no references for {lacking}")));
    }
    draft.finish(&record, references, &sets::folder(context).join(name))?;
    summary(context, name)
}
