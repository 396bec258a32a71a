//! Labelled examples for few-shot prompts and classic classifiers.

mod choose;
mod folder;
mod rows;
mod save;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result};

use crate::chain::{Ledger, Name};
use crate::demo::{self, Actor};
use crate::features::{self, Features};
use crate::label::Class;
use crate::source::graph_file;
use crate::subgraph::{self, Reach, Subgraph};
pub use choose::{Choosing, Chosen, Example, Material, Points};
pub use folder::{MANIFEST, Record};
pub use rows::{Row, Rows, number};
pub use save::Draft;

#[derive(Debug, Clone)]
pub struct ReferenceSet {
    pub name: String,
    pub manifest: Manifest,
    /// By class, then address or file.
    pub references: Vec<Reference>,
    /// What could not be read, each by name. The rest still serves.
    pub problems: Vec<String>,
}

/// How a set was made. A query is extracted in the same way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Manifest {
    /// Such a set serves simulated queries only.
    pub simulated: bool,
    pub subgraph: Reach,
}

impl Manifest {
    pub const BASD: Self = Self { simulated: false, subgraph: Reach::BASD };
}

#[derive(Debug, Clone)]
pub struct Reference {
    pub class: Class,
    /// Keeps the query out of its own references. It never goes into a prompt.
    pub address: Option<Name>,
    pub graph: Option<Graph>,
    pub features: Option<Features>,
    profile: OnceLock<choose::Profile>,
}

/// BASD has thousands of graphs and a prompt takes two dozen, so files are read when needed.
#[derive(Debug, Clone)]
pub enum Graph {
    File(PathBuf),
    Held(Arc<Subgraph>),
}

impl Graph {
    pub fn load(&self) -> Result<Arc<Subgraph>> {
        match self {
            Self::File(path) => graph_file::read(path).map(Arc::new),
            Self::Held(subgraph) => Ok(subgraph.clone()),
        }
    }
}

impl Reference {
    pub fn new(class: Class, address: Option<Name>, graph: Option<Graph>) -> Self {
        Self { class, address, graph, features: None, profile: OnceLock::new() }
    }

    /// A row of features, with no graph.
    pub fn row(class: Class, address: Name, features: Features) -> Self {
        Self { features: Some(features), ..Self::new(class, Some(address), None) }
    }

    /// The graph and the features of `address`, as far as the ledger holds them.
    pub fn extract(class: Class, address: &str, ledger: &Ledger, reach: Reach) -> Result<Self> {
        let seed = ledger.find_address(address);
        let seed = seed.with_context(|| format!("{address} is not in this source"))?;
        let graph = Graph::Held(subgraph::extract(ledger, seed, None, reach).into());
        let features = features::of_address(ledger, seed).features;
        Ok(Self { graph: Some(graph), ..Self::row(class, address.into(), features) })
    }
}

impl ReferenceSet {
    pub const DEMO: &str = "demo";

    /// The actors of the simulated economy. The last set made is remembered.
    pub fn demo(reach: Reach) -> Result<Self> {
        static LAST: Mutex<Option<ReferenceSet>> = Mutex::new(None);
        let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(set) = last.as_ref().filter(|set| set.manifest.subgraph == reach) {
            return Ok(set.clone());
        }
        let economy = demo::economy();
        let ledger = Ledger::new(economy.records.clone());
        let extract =
            |actor: &Actor| Reference::extract(actor.class, actor.address.as_str(), &ledger, reach);
        let set = Self {
            name: Self::DEMO.into(),
            manifest: Manifest { simulated: true, subgraph: reach },
            references: economy.actors.iter().map(extract).collect::<Result<_>>()?,
            problems: Vec::new(),
        };
        Ok(last.insert(set).clone())
    }
}
