//! A set on disk: a folder for each class, which holds a graph file for each address.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;

use super::{Graph, Manifest, Reference, ReferenceSet};
use crate::chain::Address;
use crate::label::Class;
use crate::source::graph_file;
use crate::subgraph::Reach;

/// Holds a set's [`Manifest`]. A folder without one counts as BASD.
pub const MANIFEST: &str = "set.toml";

impl ReferenceSet {
    /// Lists the graphs without reading them.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::list(folder).with_context(|| folder.display().to_string())
    }

    fn list(folder: &Path) -> Result<Self> {
        // BASD as it is downloaded has its classes one level down.
        let classes = Some(folder.join("subgraph")).filter(|inner| inner.is_dir());
        let (mut references, mut problems) = (Vec::new(), Vec::new());
        for inner in entries(classes.as_deref().unwrap_or(folder))?.filter(|path| path.is_dir()) {
            match graphs_of_class(&inner) {
                Ok(graphs) => references.extend(graphs),
                Err(error) => problems.push(format!("{}: {error:#}", inner.display())),
            }
        }
        ensure!(
            !references.is_empty(),
            "no references: it needs graph files in folders named after their classes ({})",
            Class::ALL.iter().join(", ")
        );
        references.sort_by_key(|reference| reference.class);
        let name = folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Self { name, manifest: manifest(folder)?, references, problems })
    }
}

fn manifest(folder: &Path) -> Result<Manifest> {
    let path = folder.join(MANIFEST);
    if !path.exists() {
        return Ok(Manifest { simulated: false, subgraph: Reach::BASD });
    }
    toml::from_str(&graph_file::text(&path)?)
        .map_err(|error| anyhow!("{MANIFEST}: {}", error.message()))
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
