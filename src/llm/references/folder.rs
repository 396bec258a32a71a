//! A set on disk: a folder for each class, which holds a graph file for each address, and beside
//! them a CSV of features.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Graph, Manifest, Reference, ReferenceSet, Rows};
use crate::chain::{Address, Gap, Name};
use crate::label::Class;
use crate::source::graph_file;
use crate::subgraph::Reach;

/// Holds a set's [`Record`]. A folder without one counts as BASD.
pub const MANIFEST: &str = "set.toml";
pub(super) const FEATURES: &str = "features.csv";
/// Raised when an older hoplens could misread a set.
const VERSION: u32 = 1;

/// What a set says of itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    #[serde(default)]
    version: u32,
    #[serde(default)]
    pub origin: String,
    #[serde(default)]
    pub simulated: bool,
    pub subgraph: Reach,
    /// What was left out when it was made.
    #[serde(default)]
    pub gaps: Vec<Gap>,
}

impl Record {
    pub fn new(origin: String, Manifest { simulated, subgraph }: Manifest, gaps: Vec<Gap>) -> Self {
        Self { version: VERSION, origin, simulated, subgraph, gaps }
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(MANIFEST);
        if !path.exists() {
            return Ok(Self::new("a folder of graphs".into(), Manifest::BASD, Vec::new()));
        }
        let fault = |error: toml::de::Error| anyhow!("{MANIFEST}: {}", error.message());
        let table: toml::Table = graph_file::text(&path)?.parse().map_err(fault)?;
        let version = table.get("version").and_then(toml::Value::as_integer);
        ensure!(
            version <= Some(VERSION.into()),
            "a newer hoplens made this set: upgrade to read it"
        );
        table.try_into().map_err(fault)
    }
}

impl ReferenceSet {
    /// Lists the graphs without reading them.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::list(folder).with_context(|| folder.display().to_string())
    }

    fn list(folder: &Path) -> Result<Self> {
        let Record { simulated, subgraph, .. } = Record::read(folder)?;
        // BASD as it is downloaded has its classes one level down.
        let classes = Some(folder.join("subgraph")).filter(|inner| inner.is_dir());
        let (mut references, mut problems) = (Vec::new(), Vec::new());
        for inner in entries(classes.as_deref().unwrap_or(folder))?.filter(|path| path.is_dir()) {
            match graphs_of_class(&inner) {
                Ok(graphs) => references.extend(graphs),
                Err(error) => problems.push(format!("{}: {error:#}", inner.display())),
            }
        }
        let table = folder.join(FEATURES);
        if table.exists()
            && let Err(error) = add_features(&table, &mut references, &mut problems)
        {
            problems.push(format!("{}: {error:#}", table.display()));
        }
        ensure!(
            !references.is_empty(),
            "no references: it needs graph files in folders named after their classes ({})",
            Class::ALL.iter().join(", ")
        );
        references.sort_by_key(|reference| reference.class);
        let name = folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Self { name, manifest: Manifest { simulated, subgraph }, references, problems })
    }
}

/// A row joins the graph of its address, or else stands alone.
fn add_features(
    table: &Path,
    references: &mut Vec<Reference>,
    problems: &mut Vec<String>,
) -> Result<()> {
    let addresses =
        references.iter().enumerate().filter_map(|(at, r)| Some((r.address.clone()?, at)));
    let places: foldhash::HashMap<Name, usize> = addresses.collect();
    let mut rows = Rows::open(table)?;
    while let Some(row) = rows.next_row()? {
        let mut add = || {
            let address = Name::from(row.address()?.as_str());
            match (places.get(&address), row.class()?, row.features()?) {
                (Some(&at), _, features) => references[at].features = features,
                (None, Some(class), Some(features)) => {
                    references.push(Reference::row(class, address, features));
                }
                _ => {}
            }
            anyhow::Ok(())
        };
        if let Err(error) = add() {
            problems.push(format!("{} line {}: {error:#}", table.display(), row.line));
        }
    }
    Ok(())
}

fn graphs_of_class(folder: &Path) -> Result<Vec<Reference>> {
    let class: Class = folder.file_name().unwrap_or_default().to_string_lossy().parse()?;
    let reference = |path: PathBuf| {
        let address = path.file_stem().and_then(|stem| stem.to_str()?.parse::<Address>().ok());
        Reference::new(
            class,
            address.map(|address| address.as_str().into()),
            Some(Graph::File(path)),
        )
    };
    Ok(entries(folder)?.filter(|path| path.is_file()).map(reference).collect())
}

/// In the order of their names, without what file managers and archivers leave behind.
fn entries(folder: &Path) -> Result<impl Iterator<Item = PathBuf>> {
    let paths: Vec<PathBuf> = folder.read_dir()?.map_ok(|entry| entry.path()).try_collect()?;
    let is_litter = |name: &str| {
        name.starts_with('.') || ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name)
    };
    let wanted =
        move |path: &PathBuf| !path.file_name().and_then(OsStr::to_str).is_some_and(is_litter);
    Ok(paths.into_iter().filter(wanted).sorted())
}
