//! Settings: the compiled-in `config.toml`, overlaid with the user's.

mod communities;
mod eval;
mod labels;
mod models;
mod network;
mod overlay;
mod paths;
mod references;
mod sampling;
mod sources;
mod trace;
mod wallets;
mod warehouse;

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;

use anyhow::{Context, Result};
use serde::Deserialize;

pub use labels::Download;
pub use models::{Asking, Choice, Model, Provider, Server, Window, is_loopback, parse_base_url};
pub use network::{Network, Proxy, host_of};
pub use paths::Paths;
pub use sampling::Sampling;
pub use sources::{Api, BaseUrl, BaseUrlError, Loading, Service};
pub use warehouse::{Location, Warehousing};

const DEFAULTS: &str = include_str!("../../config.toml");

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub rng_seed: u64,
    /// By scope, then by action.
    pub keys: BTreeMap<String, BTreeMap<String, Vec<String>>>,
    pub subgraph: crate::subgraph::Reach,
    pub sampling: Sampling,
    pub references: references::References,
    pub sources: BTreeMap<String, Service>,
    pub loading: Loading,
    pub warehouse: Warehousing,
    pub network: Network,
    pub labels: labels::LabelSettings,
    pub wallets: wallets::Wallets,
    pub communities: communities::Communities,
    pub stability: wallets::Stability,
    #[serde(default, deserialize_with = "models::checked")]
    pub models: Vec<Model>,
    pub ask: Asking,
    pub classifiers: crate::classify::Settings,
    pub eval: eval::Evaluating,
    pub trace: trace::Tracing,
    pub known_windows: Vec<Window>,
    pub model_servers: Vec<Server>,
}

impl Config {
    pub fn load(paths: &Paths) -> Result<Self> {
        let text = match fs::read_to_string(&paths.config_file) {
            Err(error) if error.kind() == ErrorKind::NotFound && !paths.config_was_named => {
                Ok(String::new())
            }
            text => text,
        };
        let config = text.map_err(Into::into).and_then(|text| Self::parse(&text));
        config.with_context(|| paths.config_file.display().to_string())
    }

    /// The defaults, overlaid with a user's settings.
    pub fn parse(user: &str) -> Result<Self> {
        overlay::parse(DEFAULTS, user)
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::parse("").expect("the compiled-in config.toml is valid")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_setting_beats_the_default() {
        assert_eq!(Config::parse("rng_seed = 7").unwrap().rng_seed, 7);
    }

    #[test]
    fn a_mistake_is_one_line_that_names_its_line() {
        for (text, cause) in
            [("\nrng_sed = 1", "rng_sed"), ("\nrng_seed = 'x'", "string"), ("\n[", "")]
        {
            let error = format!("{:#}", Config::parse(text).unwrap_err());
            assert!(error.starts_with("line 2: ") && error.contains(cause), "{error}");
            assert_eq!(error.lines().count(), 1);
        }
    }
}
