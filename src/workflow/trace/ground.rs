//! The transactions and labels that a trace is computed on.

use std::sync::Arc;

use anyhow::{Result, anyhow};

use crate::chain::{Gap, GapKind, Ledger};
use crate::label::Labels;
use crate::report::KeptTrace;
use crate::store::case::Case;
use crate::trace::{Tip, TraceError, Tracer};
use crate::wallet::{Rules, Wallets};

#[derive(Debug, Clone)]
pub struct Ground {
    pub ledger: Arc<Ledger>,
    pub(super) labels: Arc<Labels>,
    pub(super) rules: Rules,
    pub(super) source: String,
    pub(super) current_height: Option<u32>,
    pub gaps: Vec<Gap>,
}

impl Ground {
    /// What the case's result under `key` rested on, to compute it again with no source.
    pub fn kept(case: &Case, key: &str, rules: Rules) -> Result<Option<Self>> {
        let current_height = case.get::<KeptTrace>(key)?.and_then(|kept| kept.current_height);
        Ok(case.evidence(key)?.map(|evidence| Self {
            ledger: Arc::new(Ledger::new(evidence.records)),
            labels: evidence.labels.into(),
            rules,
            source: evidence.provenance.source,
            current_height,
            gaps: Vec::new(),
        }))
    }

    pub fn tip(&self) -> Option<Tip> {
        Tip::of(&self.ledger, self.current_height)
    }

    /// As of a block, later transactions join no addresses.
    pub(super) fn wallets(&self, at_height: Option<u32>) -> Wallets {
        let mut rules = self.rules.clone();
        if let Some(last) = at_height {
            let all = self.ledger.transactions().map(|(_, tx)| tx);
            let later = all.filter(|tx| tx.height.is_none_or(|height| height > last));
            rules.excluded.extend(later.map(|tx| tx.txid));
        }
        Wallets::new(&self.ledger, &rules)
    }

    pub(super) fn tracer<'a>(&'a self, wallets: &'a Wallets) -> Tracer<'a> {
        Tracer::new(&self.ledger, &self.labels, wallets).with_tip(self.current_height)
    }

    pub(super) fn keep(&self, case: &Case, key: &str) -> Result<()> {
        case.keep_evidence(key, &self.source, &self.ledger, &self.labels)
    }

    /// What failed to arrive, or was not asked for, is not absent from the chain.
    pub(super) fn explain(&self, error: TraceError) -> anyhow::Error {
        let gaps = self.ledger.gaps().iter();
        match (error, gaps.min_by_key(|gap| (gap.kind == GapKind::Missing, gap.kind))) {
            (TraceError::Absent(start), Some(gap)) if gap.kind != GapKind::Missing => {
                anyhow!("{start} could not be loaded: {gap}")
            }
            (error @ TraceError::NoPayment(_), Some(gap)) => anyhow!("{error}; but {gap}"),
            (error, _) => error.into(),
        }
    }
}
