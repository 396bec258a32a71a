//! A queue with the analyst's work, as JSON and as CSV.

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Group, Outcome, Queue, Tally, Verdict, Work};
use crate::chain::{Gap, Sats};
use crate::community::EvidenceClass;
use crate::label::ListProvenance;
use crate::text::{date_time, inert_cell, plain};
use crate::trace::Exposure;

#[derive(Debug, Serialize)]
pub struct Listing<'a> {
    pub file: &'a str,
    pub sha256: &'a str,
    pub source: Option<&'a str>,
    pub simulated: bool,
    pub outcomes: Tally,
    /// In the order of the file.
    pub rows: Vec<Row<'a>>,
    pub groups: &'a [Group],
    pub lists: &'a [ListProvenance],
    pub gaps: &'a [Gap],
    #[serde(skip)]
    headings: &'a [String],
}

#[derive(Debug, Serialize)]
pub struct Row<'a> {
    /// Among the rows of data, from 1.
    pub row: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<&'a str>,
    pub line: u64,
    pub address: &'a str,
    pub outcome: Outcome,
    pub rank: usize,
    pub class: Option<EvidenceClass>,
    pub reason: &'a str,
    /// `inbound`, `outbound` or `both`.
    pub direction: Option<&'static str>,
    pub inbound_sats: Sats,
    pub outbound_sats: Sats,
    /// The first row with this address.
    pub duplicate_of: Option<usize>,
    pub groups: Vec<&'a str>,
    pub decision: Option<Verdict>,
    pub decided_at: Option<String>,
    /// It was dismissed, and a later screening found more.
    pub reopened: bool,
    pub note: Option<&'a str>,
    /// A lead, and no finding.
    pub model_opinion: Option<String>,
    /// The list's own other columns.
    pub columns: Map<String, Value>,
    pub exposure: Option<&'a Exposure>,
}

const FIELDS: [&str; 17] = [
    "row",
    "address",
    "outcome",
    "rank",
    "class",
    "reason",
    "direction",
    "inbound_sats",
    "outbound_sats",
    "duplicate_of",
    "groups",
    "decision",
    "decided_at",
    "reopened",
    "note",
    "model_opinion",
    "labels",
];

impl<'a> Listing<'a> {
    pub fn new(queue: &'a Queue, work: &'a Work) -> Self {
        let (alerts, firsts, memberships) = (&queue.alerts, queue.firsts(), queue.memberships());
        let mut ranks = vec![0; alerts.rows.len()];
        for (rank, at) in (1..).zip(queue.ranked()) {
            ranks[at] = rank;
        }
        let rows = alerts.rows.iter().enumerate().map(|(at, alert)| {
            let exposure = queue.result(alert).map(|result| &result.exposure);
            let verdict = exposure.map(Exposure::verdict);
            let (inbound_sats, outbound_sats) =
                verdict.map(|v| (v.inbound_sats, v.outbound_sats)).unwrap_or_default();
            let groups = alert.valid().and_then(|address| memberships.get(address));
            let decision = work.decision(queue, alert);
            Row {
                row: at + 1,
                sheet: alert.sheet.as_deref(),
                line: alert.line,
                address: &alert.address,
                outcome: queue.outcome(alert),
                rank: ranks[at],
                class: exposure.and_then(|exposure| exposure.class),
                reason: queue.reason(alert),
                direction: match (inbound_sats, outbound_sats) {
                    (Sats::ZERO, Sats::ZERO) => None,
                    (_, Sats::ZERO) => Some("inbound"),
                    (Sats::ZERO, _) => Some("outbound"),
                    _ => Some("both"),
                },
                inbound_sats,
                outbound_sats,
                duplicate_of: (firsts[at] != at).then_some(firsts[at] + 1),
                groups: groups.into_iter().flatten().map(|&at| &*queue.groups[at].id).collect(),
                decision: decision.map(|decision| decision.verdict),
                decided_at: decision.map(|decision| date_time(decision.at)),
                reopened: work.is_reopened(queue, alert),
                note: work.notes.get(&alert.subject()).map(String::as_str),
                model_opinion: work.opinions.get(&alert.address).map(ToString::to_string),
                columns: alerts
                    .columns(alert)
                    .map(|(name, cell)| (name.into(), cell.into()))
                    .collect(),
                exposure,
            }
        });
        Self {
            file: &alerts.name,
            sha256: &alerts.sha256,
            source: queue.source.as_deref(),
            simulated: queue.simulated,
            outcomes: queue.tally(),
            rows: rows.collect(),
            groups: &queue.groups,
            lists: &queue.lists,
            gaps: &queue.gaps,
            headings: &alerts.headings,
        }
    }

    /// The list's own columns, then ours. Each row carries its gaps, since rows travel alone.
    pub fn csv(&self) -> Result<String> {
        let ours = FIELDS.iter().chain(&["gaps"]).map(|&name| name.to_owned()).collect_vec();
        let theirs = self.headings.iter().map(|name| match ours.contains(name) {
            true => format!("{name} (given)"),
            false => name.clone(),
        });
        let simulated = self.simulated.then(|| "simulated data".to_owned());
        let shared = simulated
            .into_iter()
            .chain(self.gaps.iter().map(|gap| gap.summary.clone()))
            .collect_vec();

        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(theirs.chain(ours.clone()).map(|name| cell(&name)))?;
        for row in &self.rows {
            let mut fields = serde_json::to_value(row)?;
            fields["labels"] = row.exposure.iter().flat_map(|e| &e.labels).join("; ").into();
            let own = row.exposure.iter().flat_map(|exposure| &exposure.gaps).map(Gap::to_string);
            let gaps = own.chain(shared.iter().cloned()).join("; ").into();
            let values =
                row.columns.values().chain(FIELDS.map(|name| &fields[name])).chain([&gaps]);
            csv.write_record(values.map(|value| cell(&spelled(value))))?;
        }
        Ok(String::from_utf8(csv.into_inner()?)?)
    }
}

fn spelled(value: &Value) -> String {
    match value {
        Value::Null | Value::Bool(false) => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(spelled).join(" "),
        other => other.to_string(),
    }
}

/// A negative number is no formula, and the analyst's own must come back as it was.
fn cell(text: &str) -> String {
    let text = plain(text);
    let is_digit = |c: char| c.is_ascii_digit() || c == '.' || c == ',';
    match text.strip_prefix('-').is_some_and(|rest| rest.chars().all(is_digit)) {
        true => text.into_owned(),
        false => inert_cell(&text).into_owned(),
    }
}
