use serde::Deserialize;

use crate::chain::Sats;
use crate::trace::{Rule, Scope};

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tracing {
    rule: Rule,
    dust_sats: Sats,
    pub max_fetched_transactions: usize,
}

impl Tracing {
    /// A trace follows every satoshi unless it is told otherwise.
    pub fn trace_scope(&self) -> Scope {
        Scope::unlimited(self.rule)
    }

    pub fn exposure_scope(&self) -> Scope {
        Scope { dust_sats: self.dust_sats, ..self.trace_scope() }
    }
}
