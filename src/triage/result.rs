use std::cmp::Reverse;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::Alerts;
use crate::chain::{Gap, Ledger, Sats};
use crate::community::{EvidenceClass, UserGraph};
use crate::label::{Labels, Standing};
use crate::text::{counted, grouped};
use crate::trace::{Exposure, Finding, Kind, Scope, Screening, Side, Tracer};

/// In the order of the queue.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Listed,
    Exposed,
    /// Nothing was found, but not all was searched.
    Incomplete,
    /// Within the limits. Never "clean".
    #[strum(serialize = "none found")]
    NoneFound,
    Invalid,
}

impl Outcome {
    /// The rows that the evidence leaves open, where a model's lead can help.
    pub fn is_remainder(self) -> bool {
        matches!(self, Self::Incomplete | Self::NoneFound)
    }
}

/// Needs no communities, so it can run while they are found.
pub fn exposures(
    alerts: &Alerts,
    users: &UserGraph,
    labels: &Labels,
    scope: &Scope,
) -> Vec<Exposure> {
    let tracer = Tracer::new(&users.ledger, labels, &users.wallets);
    let screening = Screening::new(&tracer, scope);
    alerts.addresses().par_iter().map(|address| screening.exposure(address)).collect()
}

/// What screening found for one address.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Screened {
    pub outcome: Outcome,
    pub reason: String,
    /// With only its own gaps: the queue has those of the ledger.
    pub exposure: Exposure,
}

impl Screened {
    /// `shortfall` is why a server did not give the whole history.
    pub fn new(mut exposure: Exposure, ledger: &Ledger, shortfall: Option<&str>) -> Self {
        let address = exposure.address.clone();
        exposure
            .gaps
            .retain(|gap| gap.subject.as_ref() == Some(&address) && !ledger.gaps().contains(gap));
        let lack = lack(&exposure, ledger, shortfall);
        let (outcome, reason) = match (finding(&exposure), &lack) {
            (Some(found), _) => found,
            (None, _) if exposure.lists.is_empty() => {
                (Outcome::Incomplete, "not screened: no labels are loaded".into())
            }
            (None, Some(lack)) => (Outcome::Incomplete, lack.clone() + &aside(&exposure)),
            (None, None) => (Outcome::NoneFound, none_found(&exposure, ledger) + &aside(&exposure)),
        };
        exposure.gaps = lack
            .map(|lack| Gap::missing("its history is incomplete").about(lack))
            .into_iter()
            .collect();
        Self { outcome, reason, exposure }
    }

    /// By evidence alone, the gravest first.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        let Exposure { class, findings, .. } = &self.exposure;
        (self.outcome, class.is_none(), *class, Reverse(self.exposed_sats()), findings.is_empty())
    }

    /// Whether it is listed or exposed, and more closely tied than `class`.
    pub(super) fn is_graver_than(&self, class: Option<EvidenceClass>) -> bool {
        let is_closer = |now| class.is_none_or(|then| now < then);
        self.outcome <= Outcome::Exposed && self.exposure.class.is_some_and(is_closer)
    }

    /// The reason for a narrow column, with the amount and the name first.
    pub fn brief(&self) -> String {
        let strongest = strongest(&self.exposure)
            .filter(|_| self.outcome == Outcome::Exposed && !self.implicates());
        let Some((finding, path)) = strongest.and_then(|found| Some((found, found.paths.first()?)))
        else {
            return self.reason.clone();
        };
        let way = if finding.side == Side::Inbound { "from" } else { "to" };
        let indirect = if finding.kind == Kind::Direct { "" } else { ", indirectly" };
        format!("{} {way} {}{indirect}", finding.sats, path.label.name)
    }

    /// In and out together.
    fn exposed_sats(&self) -> Sats {
        let verdict = self.exposure.verdict();
        verdict.inbound_sats + verdict.outbound_sats
    }

    /// Only these say who owns the address, so only these may be shown in red.
    pub fn implicates(&self) -> bool {
        self.exposure.class.is_some_and(EvidenceClass::implicates)
    }
}

/// A victim who was refunded is first of all one who paid.
fn strongest(exposure: &Exposure) -> Option<&Finding> {
    let paid = exposure.class == Some(EvidenceClass::PaidListed);
    exposure.findings.iter().find(|finding| !paid || finding.side == Side::Outbound)
}

/// Sharing a community is not exposure.
fn finding(exposure: &Exposure) -> Option<(Outcome, String)> {
    let class = exposure.class?;
    let reason = match class {
        EvidenceClass::CommunityOnly => return None,
        EvidenceClass::Listed => {
            return Some((Outcome::Listed, exposure.labels.first()?.to_string()));
        }
        EvidenceClass::SameWallet => {
            let wallet = exposure.wallet.as_ref()?;
            format!("same wallet as {}: {}", wallet.label.name, wallet.summary())
        }
        _ => {
            let (strongest, paid) = (strongest(exposure)?, class == EvidenceClass::PaidListed);
            let title = if paid { class.to_string() } else { strongest.title().into() };
            let name =
                strongest.paths.first().map(|path| format!("; listed as {}", path.label.name));
            format!("{title}: {}{}", strongest.amount(), name.unwrap_or_default())
        }
    };
    Some((Outcome::Exposed, reason))
}

/// What keeps the search of this address from being whole.
fn lack(exposure: &Exposure, ledger: &Ledger, shortfall: Option<&str>) -> Option<String> {
    let history = exposure.history;
    // Blocks that end years ago are no evidence that an address has never been used.
    let reported = ledger.coverage().histories.contains_key(exposure.address.as_str());
    let held = match (history.held, history.total) {
        (0, _) if !reported && shortfall.is_some() => Some("history unavailable".into()),
        (0, _) if !reported => Some("the source does not hold its history".into()),
        (held, None) => Some(format!("seen only in passing, in {}", counted(held, "transaction"))),
        (held, Some(total)) if held < total => {
            Some(format!("{} of {} searched", grouped(held), counted(total, "transaction")))
        }
        _ => exposure.gaps.first().map(|gap| gap.summary.clone()),
    };
    match (held, shortfall) {
        (Some(held), Some(cause)) => Some(format!("{held}: {cause}")),
        (held, cause) => held.or(cause.map(Into::into)),
    }
}

fn none_found(exposure: &Exposure, ledger: &Ledger) -> String {
    let until = ledger.whole_through().map(|height| format!(" up to block {}", grouped(height)));
    match exposure.history.held {
        0 => format!("it has no transactions{}", until.unwrap_or_default()),
        held => format!(
            "none found in its {}{}",
            counted(held, "transaction"),
            until.unwrap_or_default()
        ),
    }
}

/// What is not exposure, but worth the analyst's glance.
fn aside(exposure: &Exposure) -> String {
    let label = exposure.labels.first().map(|label| match label.standing {
        Standing::Service => format!("a service, {}", label.name),
        _ => format!("labelled {}", label.name),
    });
    let finding =
        exposure.findings.first().map(|finding| format!("{}, not exposure", finding.title()));
    let community = exposure.community.map(|_| EvidenceClass::CommunityOnly.to_string());
    [label, finding, community].into_iter().flatten().map(|aside| format!("; {aside}")).collect()
}
