use std::path::PathBuf;

use crate::config::{Config, Paths};
use crate::http::Http;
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
            read_label_files: Default::default(),
        }
    }
}
