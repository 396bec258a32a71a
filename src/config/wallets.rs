use serde::Deserialize;

use super::Config;
use crate::chain::Txid;
use crate::community::{Count, Positive};
use crate::wallet::Rules;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wallets {
    pub guess_change: bool,
    pub guess_peels: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stability {
    pub other_seeds: Count<1, 100>,
    pub hub_share: Positive<1>,
}

impl Config {
    pub fn wallet_rules(&self, excluded: impl IntoIterator<Item = Txid>) -> Rules {
        let Wallets { guess_change, guess_peels } = self.wallets;
        let excluded = excluded.into_iter().collect();
        Rules { merge_coinjoins: false, guess_change, guess_peels, excluded }
    }
}
