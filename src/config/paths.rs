use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

/// Where the user's files live. Nothing is created until something is saved.
#[derive(Debug, Clone)]
pub struct Paths {
    pub config_file: PathBuf,
    /// A file named with `--config` must exist.
    pub(super) config_was_named: bool,
    /// Holds the user's own templates.
    pub config: PathBuf,
    pub cache: PathBuf,
    pub data: PathBuf,
}

impl Paths {
    /// The platform's folders, or those under `HOPLENS_HOME`. Never the working directory, whose
    /// `config.toml` could point an API key at another host.
    pub fn discover(config_file: Option<PathBuf>) -> Result<Self> {
        let mut paths = match std::env::var_os("HOPLENS_HOME").filter(|home| !home.is_empty()) {
            Some(home) => Self::under(Path::new(&home)),
            None => {
                let base = etcetera::choose_base_strategy()
                    .context("no home folder was found: set HOPLENS_HOME")?;
                let ours = |folder: PathBuf| folder.join("hoplens");
                Self::new(ours(base.config_dir()), ours(base.cache_dir()), ours(base.data_dir()))
            }
        };
        if let Some(file) = config_file {
            (paths.config_file, paths.config_was_named) = (file, true);
        }
        Ok(paths)
    }

    pub fn under(home: &Path) -> Self {
        Self::new(home.into(), home.join("cache"), home.join("data"))
    }

    fn new(config: PathBuf, cache: PathBuf, data: PathBuf) -> Self {
        Self {
            config_file: config.join("config.toml"),
            config_was_named: false,
            config,
            cache,
            data,
        }
    }
}
