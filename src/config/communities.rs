use serde::Deserialize;

use super::Config;
use crate::community::{Count, Method, Options, Parameters};

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Communities {
    pub method: Method,
    pub parameters: Parameters,
    pub compare: Compare,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Compare {
    pub seeds: Count<1, 1_000_000>,
    pub cpm_clique_size: Count<2, 16>,
    pub max_seconds: u32,
}

impl Config {
    /// The configured method and its settings, with no seed node.
    pub fn detection(&self) -> Options {
        let Communities { method, parameters, .. } = self.communities;
        Options { method, rng_seed: self.rng_seed, seed: None, parameters }
    }
}
