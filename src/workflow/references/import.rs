//! Importing BASD's folders of graphs and BABD's rows of features.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use super::labelled::Draw;
use super::{Summary, free_name, install};
use crate::chain::{Address, Gap, Name};
use crate::label::Class;
use crate::llm::references::{Draft, Graph, Manifest, Record, Reference, ReferenceSet, Rows};
use crate::progress::Progress;
use crate::subgraph::Sample;
use crate::text::counted;
use crate::workflow::Context;
use crate::workflow::ask::sets;

/// How many graphs are in memory at once.
const BATCH: usize = 32;

/// Makes one set of folders and CSV files. An address with a graph keeps its folder's class, and
/// gains the features of its row; of the other rows, `references.rows_per_class` are drawn.
pub fn import(
    context: &Context,
    paths: &[PathBuf],
    name: Option<&str>,
    progress: &Progress,
) -> Result<Summary> {
    let whole = |path: &PathBuf| path.canonicalize().with_context(|| path.display().to_string());
    let named: Vec<PathBuf> = paths.iter().map(whole).try_collect()?;
    let stem = named.first().and_then(|path| path.file_stem()).unwrap_or_default();
    let name = free_name(context, name, &stem.to_string_lossy())?;
    let (folders, mut tables): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|p| p.is_dir());
    for table in &tables {
        let rows = Rows::open(table).with_context(|| table.display().to_string())?;
        let advice = "`references build` makes a set from addresses alone";
        ensure!(rows.has_features(), "{} has no column of BABD's; {advice}", table.display());
    }
    tables.extend(folders.iter().flat_map(|folder| feature_tables(folder)));
    let sources: Vec<ReferenceSet> = folders.iter().map(|f| ReferenceSet::open(f)).try_collect()?;
    let manifest = match sources.iter().map(|set| set.manifest).all_equal_value() {
        Ok(manifest) => manifest,
        Err(None) => Manifest::BASD,
        Err(Some(_)) => bail!("the folders were extracted in different ways: import each alone"),
    };

    let draft = Draft::begin(&sets::folder(context))?;
    let (mut references, mut gaps) = copy_graphs(&sources, &draft, progress)?;
    let mut draw =
        Draw::new(context.config.references.rows_per_class.get(), context.config.rng_seed);
    draw.wanted = references.iter().filter_map(|r| Some((r.address.clone()?, None))).collect();
    for table in &tables {
        draw.read(table, |_| true, progress)?;
    }
    for reference in &mut references {
        reference.features = reference.address.as_ref().and_then(|a| draw.wanted.remove(a)?);
    }
    for class in Class::ALL {
        let rows =
            draw.of(class).filter_map(|(address, row)| Some((address.clone(), row.clone()?)));
        references.extend(rows.map(|(address, row)| Reference::row(class, address, row)));
    }
    gaps.extend(draw.gaps().chain(draw.limit()));
    let origin = named.iter().filter_map(|path| path.file_name()).map(|name| name.display());
    let record = Record::new(format!("imported from {}", origin.format(", ")), manifest, gaps);
    install(context, &name, draft, record, &references)
}

/// The CSV files beside the class folders that hold features.
fn feature_tables(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let has_features = |path: &PathBuf| Rows::open(path).is_ok_and(|rows| rows.has_features());
    paths.filter(|path| path.is_file()).filter(has_features).sorted().collect()
}

/// Every graph is read now, so that a bad one is found before a prompt needs it.
fn copy_graphs(
    sources: &[ReferenceSet],
    draft: &Draft,
    progress: &Progress,
) -> Result<(Vec<Reference>, Vec<Gap>)> {
    let all = sources.iter().flat_map(|set| &set.references);
    let claims = all.clone().filter_map(|r| Some((r.address.as_ref()?, r.class))).unique();
    let disputed: BTreeSet<&Name> = claims.map(|(address, _)| address).duplicates().collect();
    let undisputed = all.filter(|r| r.address.as_ref().is_none_or(|a| !disputed.contains(a)));
    let graphs: Vec<(&Reference, &Graph)> =
        undisputed.filter_map(|r| Some((r, r.graph.as_ref()?))).collect();

    progress.stage("Reading graphs", graphs.len() as u64);
    let mut faults = sources.iter().flat_map(|set| set.problems.clone()).collect_vec();
    let (mut copied, mut seen) = (Vec::new(), BTreeSet::new());
    for batch in graphs.chunks(BATCH) {
        progress.check()?;
        let loaded: Vec<_> = batch.par_iter().map(|(_, graph)| graph.load()).collect();
        for ((reference, _), graph) in batch.iter().zip(loaded) {
            let Ok(graph) = graph.inspect_err(|error| faults.push(format!("{error:#}"))) else {
                continue;
            };
            let names = [graph.seed().address(), reference.address.as_deref()];
            let address = names.into_iter().flatten().find_map(|name| name.parse::<Address>().ok());
            if address.clone().is_none_or(|address| seen.insert(address)) {
                let (class, whole) = (reference.class, Sample::whole(graph.clone()));
                draft.add_graph(class, address.as_ref(), copied.len(), &whole, graph.gaps())?;
                copied.push(Reference::new(class, address.map(|a| a.as_str().into()), None));
            }
        }
        progress.advance(batch.len() as u64);
    }
    let unread = faults.into_iter().map(|fault| Gap::missing("left out").about(fault));
    let twice = format!("left out: {} of two classes", counted(disputed.len(), "address"));
    let twice = (!disputed.is_empty()).then(|| Gap::missing(twice).about_some(&disputed));
    Ok((copied, unread.chain(twice).collect()))
}
