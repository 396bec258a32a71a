//! A load's shortfalls, summed up as gaps.

use std::collections::BTreeMap;

use super::backend::{Shortfall, Subject};
use crate::chain::{Gap, GapKind, Parent, Records};
use crate::text::{counted, grouped};

/// So many failures are named one by one, and the rest are counted.
const NAMED_FAILURES: usize = 5;

pub(super) fn gaps(shortfalls: &BTreeMap<Subject, Shortfall>, records: &Records) -> Vec<Gap> {
    let mut gaps = Vec::new();
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for (subject, shortfall) in shortfalls {
        match shortfall {
            Shortfall::Failed(error) if gaps.len() < NAMED_FAILURES => {
                let about = format!("{}: {error}", identifier(subject));
                gaps.push(Gap::failure(failure(subject, records)).about(about));
            }
            _ => {
                let key = (noun(subject), shortfall.kind(), shortfall.reason());
                alike.entry(key).or_default().push(subject);
            }
        }
    }
    gaps.extend(alike.into_iter().map(|((noun, kind, reason), subjects)| Gap {
        kind,
        summary: format!("{} not loaded in full: {reason}", counted(subjects.len(), noun)),
        subject: (subjects.len() == 1).then(|| identifier(subjects[0])),
    }));
    gaps
}

impl Shortfall {
    pub(super) fn kind(&self) -> GapKind {
        match self {
            Self::Failed(_) => GapKind::Failure,
            Self::Unknown | Self::NotCached => GapKind::Missing,
            Self::Budget | Self::Cancelled => GapKind::Limit,
        }
    }

    /// Fit for a prompt: it names no host.
    pub(super) fn reason(&self) -> String {
        match self {
            Self::Failed(_) => "the server failed".into(),
            other => other.to_string(),
        }
    }
}

/// Such as "history unavailable: 0 of 40,000 transactions".
pub(super) fn failure(subject: &Subject, records: &Records) -> String {
    let Subject::History(name) = subject else {
        return format!("a {} is unavailable", noun(subject));
    };
    let touching = records.transactions.iter().filter(|tx| {
        let mut owners = tx.payers().chain(tx.payees());
        owners.any(|owner| owner == name)
    });
    let held = touching.map(|tx| tx.txid).collect::<foldhash::HashSet<_>>().len();
    let state = if held == 0 { "unavailable" } else { "incomplete" };
    match records.coverage.histories.get(name) {
        Some(history) => {
            let total = counted(history.total, "transaction");
            format!("history {state}: {} of {total}", grouped(held))
        }
        None => format!("history {state}"),
    }
}

fn noun(subject: &Subject) -> &'static str {
    match subject {
        Subject::History(_) => "history",
        Subject::Transaction(_) => "transaction",
        Subject::Spend(_) => "spend",
    }
}

fn identifier(subject: &Subject) -> String {
    match subject {
        Subject::History(name) => name.to_string(),
        Subject::Transaction(Parent::Txid(txid)) => txid.to_string(),
        Subject::Transaction(Parent::ExplorerId(id)) => format!("tx_index {id}"),
        Subject::Spend(coin) => format!("{}:{}", coin.txid, coin.vout),
    }
}
