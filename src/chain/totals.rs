use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Ledger, Sats};

/// What a source amounts to.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub transactions: u64,
    pub addresses: u64,
    pub output_sats: Sats,
    /// The lowest and the highest.
    pub heights: Option<(u32, u32)>,
    /// The first and the last, in Unix seconds.
    pub times: Option<(i64, i64)>,
    /// How many blocks and histories the source says that it gives.
    pub blocks: u64,
    pub histories: u64,
}

impl Totals {
    pub fn of(ledger: &Ledger) -> Self {
        let transactions = || ledger.transactions().map(|(_, tx)| tx);
        Self {
            transactions: ledger.transaction_count() as u64,
            addresses: ledger.address_count() as u64,
            output_sats: transactions().map(|tx| tx.output_sats()).sum(),
            heights: transactions().filter_map(|tx| tx.height).minmax().into_option(),
            times: transactions().filter_map(|tx| tx.time).minmax().into_option(),
            blocks: ledger.coverage().blocks.len() as u64,
            histories: ledger.coverage().histories.len() as u64,
        }
    }
}
