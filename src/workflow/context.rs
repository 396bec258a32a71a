use std::path::PathBuf;
use std::sync::Arc;

use crate::config::{Config, Paths};
use crate::http::Http;
use crate::label::Labels;
use crate::llm::Spending;

/// What every job needs. Flags have already been laid over the config.
#[derive(Debug, Clone)]
pub struct Context {
    pub config: Config,
    pub paths: Paths,
    pub http: Http,
    pub spending: Spending,
    /// Labels for this run, beside the installed ones.
    pub label_files: Vec<PathBuf>,
    /// Stands in for every other label while a case is replayed.
    pub case_labels: Option<Arc<Labels>>,
    /// The case that `--case` names.
    pub case_file: Option<PathBuf>,
    /// The reference set of this run, in place of the newest installed one.
    pub references: Option<String>,
    pub(super) read_label_files: super::labels::ReadFiles,
}

impl Context {
    pub fn new(config: Config, paths: Paths) -> Self {
        Self {
            http: Http::new(config.network.clone()),
            spending: Spending::default(),
            config,
            paths,
            label_files: Vec::new(),
            case_labels: None,
            case_file: None,
            references: None,
            read_label_files: Default::default(),
        }
    }
}
