//! What a server must do to be a source. Every call takes a batch, the most important first.

use anyhow::Result;

use super::{Originals, Span};
use crate::chain::{Gap, Name, Parent, Records, Txid};
use crate::http::Allowance;
use crate::progress::Progress;

/// A failure or a cancellation never loses what came before it: it becomes a [`Shortfall`].
pub trait Backend: Send + Sync {
    fn host(&self) -> String;

    /// The same server, for a new load.
    fn begin(&self) -> Box<dyn Backend>;

    /// From now on, asks again for what was cached before.
    fn refresh(&self) {}

    /// The newest `cap` or more transactions of each address, with its true total.
    fn histories(&self, addresses: &[&str], cap: u32, job: &Job) -> Fetched;

    fn transactions(&self, names: &[Parent], job: &Job) -> Fetched;

    /// Whether each coin is spent, and the transaction that spends it.
    fn spends(&self, coins: &[Coin], job: &Job) -> Fetched;

    /// Whole blocks. Those that are lacking are gaps in the records.
    fn span(&self, span: Span, job: &Job) -> Result<Records>;

    /// All that it holds, where that can be less than the whole chain.
    fn whole(&self, _: &Progress) -> Option<Result<Records>> {
        None
    }

    /// Whether a batch costs no more requests than one item, and is shared out by the server.
    fn takes_whole_layers(&self) -> bool {
        false
    }

    /// The height of the newest block.
    fn tip(&self, job: &Job) -> Result<u32>;

    /// For `doctor`: that it answers, and serves the main network. Gives the tip.
    fn check(&self, job: &Job) -> Result<u32> {
        self.tip(job)
    }

    /// Where it puts the replies that loads use, if it keeps them.
    fn originals(&self) -> Originals {
        Originals::default()
    }

    /// What this load lacks beyond its shortfalls.
    fn gaps(&self) -> Vec<Gap> {
        Vec::new()
    }

    /// What the user should know of all loads so far.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}

pub struct Job<'a> {
    pub progress: &'a Progress,
    pub allowance: &'a Allowance,
    /// Cached replies count as requests, so that a second run reaches exactly as far as the first.
    pub repeatable: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Coin {
    pub txid: Txid,
    pub vout: u32,
}

#[derive(Debug, Default)]
pub struct Fetched {
    pub records: Records,
    pub spent: Vec<(Coin, bool)>,
    pub shortfalls: Vec<(Subject, Shortfall)>,
}

impl Fetched {
    /// One error that cost a whole batch.
    pub fn failed(subjects: impl Iterator<Item = Subject>, error: &anyhow::Error) -> Self {
        let shortfalls = subjects.map(|subject| (subject, Shortfall::Failed(format!("{error:#}"))));
        Self { shortfalls: shortfalls.collect(), ..Self::default() }
    }

    pub fn merge(&mut self, other: Self) {
        self.records.merge(other.records);
        self.spent.extend(other.spent);
        self.shortfalls.extend(other.shortfalls);
    }
}

/// One thing that a load asked for.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    History(Name),
    Transaction(Parent),
    Spend(Coin),
}

/// Why it did not come, or not whole.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Shortfall {
    #[error("{0}")]
    Failed(String),
    #[error("the source does not know it")]
    Unknown,
    #[error("--offline is set and the cache lacks it")]
    NotCached,
    #[error("the request budget is spent (--max-requests)")]
    Budget,
    #[error("loading was cancelled")]
    Cancelled,
}
