use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Gap, Name, Transaction};

/// What a source hands over, in any order and with repeats. A ledger is built from it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Records {
    pub transactions: Vec<Transaction>,
    pub coverage: Coverage,
}

/// What the source says that its transactions amount to, so that what they lack can be shown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub histories: BTreeMap<Name, ReportedHistory>,
    /// Addresses looked up in a source that holds the chain from genesis to some block: how many
    /// transactions each has there, or `None` once all of them are here.
    #[serde(default)]
    pub chain_counts: BTreeMap<Name, Option<u64>>,
    /// The last block of a source that holds more than it handed over.
    #[serde(default)]
    pub last_height: Option<u32>,
    /// Heights given as whole blocks, each with the least number of transactions that it has.
    pub blocks: BTreeMap<u32, Option<u32>>,
    /// Gaps that only the source knows of, such as a failed request.
    pub gaps: Vec<Gap>,
    /// Made up by the demo.
    pub simulated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ReportedHistory {
    /// How many transactions the address has on the chain.
    pub total: u64,
    /// When a service said so, in Unix seconds.
    pub as_of: Option<i64>,
}

impl Records {
    pub fn merge(&mut self, mut other: Self) {
        self.transactions.append(&mut other.transactions);
        self.coverage.merge(other.coverage);
    }
}

impl From<Vec<Transaction>> for Records {
    fn from(transactions: Vec<Transaction>) -> Self {
        Self { transactions, coverage: Coverage::default() }
    }
}

impl Coverage {
    /// Of two claims the larger stands, since histories only grow.
    pub fn add_history(&mut self, name: Name, history: ReportedHistory) {
        let known = self.histories.entry(name).or_insert(history);
        *known = history.max(*known);
    }

    pub fn add_block(&mut self, height: u32, size: Option<u32>) {
        let known = self.blocks.entry(height).or_default();
        *known = size.max(*known);
    }

    pub fn merge(&mut self, other: Self) {
        for (name, history) in other.histories {
            self.add_history(name, history);
        }
        for (name, count) in other.chain_counts {
            let known = self.chain_counts.entry(name).or_insert(count);
            *known = count.min(*known);
        }
        for (height, size) in other.blocks {
            self.add_block(height, size);
        }
        self.last_height = self.last_height.max(other.last_height);
        self.gaps.extend(other.gaps);
        self.simulated |= other.simulated;
    }
}
