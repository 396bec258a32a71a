use std::path::PathBuf;

use crate::config::{Config, Paths};

/// What every job needs. Flags have already been laid over the config.
#[derive(Debug, Clone)]
pub struct Context {
    pub config: Config,
    pub paths: Paths,
    /// Labels for this run, beside the installed ones.
    pub label_files: Vec<PathBuf>,
}

impl Context {
    pub fn new(config: Config, paths: Paths) -> Self {
        Self { config, paths, label_files: Vec::new() }
    }
}
