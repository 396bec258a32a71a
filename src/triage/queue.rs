use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Alert, Alerts, Group, Outcome, Screened, groups};
use crate::chain::Gap;
use crate::community::Analysis;
use crate::label::ListProvenance;
use crate::store::case::{Case, Entry};
use crate::text::grouped;
use crate::trace::{Exposure, SharedCommunity};

/// A screened list. It holds all that its screen and exports show, so they need no source.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Queue {
    pub alerts: Alerts,
    /// By address.
    pub results: BTreeMap<String, Screened>,
    pub groups: Vec<Group>,
    /// `None` where only the label lists were consulted.
    pub source: Option<String>,
    pub effort: Effort,
    pub simulated: bool,
    pub lists: Vec<ListProvenance>,
    /// What the screening as a whole lacks.
    pub gaps: Vec<Gap>,
}

/// Under [`Queue::key`], as is its evidence.
impl Entry for Queue {
    const KIND: &'static str = "queue";
}

/// How far beyond each address's own capped history a server is asked. A queue remembers it, so
/// that screening it again never searches less.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    /// Further transactions along the coins' paths.
    pub deeper: u32,
    /// How often the cap on histories is raised.
    pub longer: u32,
}

/// How many rows have each outcome.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Tally(pub BTreeMap<Outcome, usize>);

impl Queue {
    /// `exposures` are those of the list's addresses. `shortfalls` say, by address, why a server
    /// did not give a whole history.
    pub fn new(
        alerts: Alerts,
        exposures: Vec<Exposure>,
        analysis: &Analysis,
        shortfalls: &HashMap<String, String>,
    ) -> Self {
        let (ledger, labels) = (&analysis.users.ledger, &analysis.labels);
        let judge = |mut exposure: Exposure| {
            let address = exposure.address.clone();
            if let Some(illegal) = analysis.membership(&address).and_then(|found| found.illegal) {
                let (wallets, listed_addresses) = (illegal.size, illegal.listed.len());
                exposure.add_community(SharedCommunity { wallets, listed_addresses });
            }
            let shortfall = shortfalls.get(&address).map(String::as_str);
            (address, Screened::new(exposure, ledger, shortfall))
        };
        Self {
            results: exposures.into_iter().map(judge).collect(),
            groups: groups::find(analysis, &alerts.addresses()),
            source: None,
            effort: Effort::default(),
            simulated: ledger.coverage().simulated,
            lists: labels.provenance.clone(),
            gaps: analysis.users.gaps(),
            alerts,
        }
    }

    /// A changed file is another queue, so tomorrow's `alerts.csv` does not replace today's.
    pub fn key(alerts: &Alerts) -> String {
        format!("queue {} {:.8}", alerts.name, alerts.sha256)
    }

    /// A case's queues, the one that was screened last at the end.
    pub fn all(case: &Case) -> Result<Vec<Self>> {
        let saved = case.all::<Self>()?.into_iter().sorted_by_key(|saved| saved.saved_at);
        Ok(saved.map(|saved| saved.value).collect())
    }

    /// Whether this screening searched less than an earlier one and found nothing new, as when a
    /// server fails. It must not replace that one.
    pub fn is_poorer_than(&self, earlier: &Self) -> bool {
        let incomplete = |queue: &Self| queue.tally().0.get(&Outcome::Incomplete).copied();
        let is_new = |(address, now): (&String, &Screened)| {
            let then = earlier.results.get(address).and_then(|then| then.exposure.class);
            now.is_graver_than(then)
        };
        incomplete(self) > incomplete(earlier) && !self.results.iter().any(is_new)
    }

    /// `None` for an invalid row.
    pub fn result(&self, alert: &Alert) -> Option<&Screened> {
        self.results.get(alert.valid()?)
    }

    pub fn outcome(&self, alert: &Alert) -> Outcome {
        self.result(alert).map_or(Outcome::Invalid, |result| result.outcome)
    }

    pub fn reason<'a>(&'a self, alert: &'a Alert) -> &'a str {
        let reason = self.result(alert).map(|result| &result.reason).or(alert.problem.as_ref());
        reason.map_or("", String::as_str)
    }

    /// For each row, the place of the first with its address.
    pub fn firsts(&self) -> Vec<usize> {
        let mut firsts = HashMap::default();
        let rows = self.alerts.rows.iter().enumerate();
        rows.map(|(at, alert)| alert.valid().map_or(at, |a| *firsts.entry(a).or_insert(at)))
            .collect()
    }

    /// The rows' places, the gravest evidence first, with duplicates together.
    pub fn ranked(&self) -> Vec<usize> {
        let firsts = self.firsts();
        let rank = |&at: &usize| {
            let result = self.result(&self.alerts.rows[at]);
            (result.is_none(), result.map(Screened::rank), firsts[at], at)
        };
        (0..firsts.len()).sorted_by_cached_key(rank).collect()
    }

    /// Each address's groups, the closest first.
    pub fn memberships(&self) -> HashMap<&str, Vec<usize>> {
        let mut memberships = HashMap::<_, Vec<_>>::default();
        for (at, group) in self.groups.iter().enumerate() {
            for address in &group.addresses {
                memberships.entry(address.as_str()).or_default().push(at);
            }
        }
        memberships
    }

    /// As [`Self::ranked`], but each row draws the rest of its closest group up behind it.
    pub fn grouped(&self) -> Vec<usize> {
        let (memberships, mut leaders) = (self.memberships(), HashMap::default());
        let led = self.ranked().into_iter().enumerate().map(|(rank, at)| {
            let closest = self.alerts.rows[at].valid().and_then(|a| memberships.get(a)?.first());
            (closest.map_or(rank, |group| *leaders.entry(group).or_insert(rank)), rank, at)
        });
        led.sorted().map(|(.., at)| at).collect()
    }

    pub fn tally(&self) -> Tally {
        let outcomes = self.alerts.rows.iter().map(|alert| self.outcome(alert));
        Tally(outcomes.counts().into_iter().collect())
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = self.0.iter().map(|(outcome, &count)| format!("{} {outcome}", grouped(count)));
        write!(f, "{}", counts.format(", "))
    }
}
