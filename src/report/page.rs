//! Gathers a case's entries, and fills the template with them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};

use super::{KeptExposure, KeptTrace, Movement, community, traces, work};
use crate::chain::Gap;
use crate::community::Analysis;
use crate::http::Sent;
use crate::label::{Labels, ListProvenance};
use crate::llm::Conversation;
use crate::store::case::{Case, ExcludedMerge, Note, Pin, Provenance, Saved, Seed};
use crate::text::{counted, date_time, plain};
use crate::triage::{Queue, Work};

/// Names that end in `.html` have every value escaped.
const TEMPLATES: [(&str, &str); 9] = [
    ("report.html", include_str!("../../assets/report/report.html")),
    ("parts.html", include_str!("../../assets/report/parts.html")),
    ("trace.html", include_str!("../../assets/report/trace.html")),
    ("path.html", include_str!("../../assets/report/path.html")),
    ("exposure.html", include_str!("../../assets/report/exposure.html")),
    ("community.html", include_str!("../../assets/report/community.html")),
    ("queue.html", include_str!("../../assets/report/queue.html")),
    ("conversation.html", include_str!("../../assets/report/conversation.html")),
    ("report.css", include_str!("../../assets/report/report.css")),
];

/// A report in the making. Each body of evidence is added in turn, since one can fill memory.
#[derive(Default)]
pub struct Report {
    /// The template's lists, by name.
    parts: BTreeMap<&'static str, Value>,
    communities: Vec<Value>,
    evidence: Vec<Value>,
    lists: Vec<ListProvenance>,
    /// Lists that came from no file, such as the demo's.
    other_lists: BTreeSet<String>,
    /// Each with the results that it bears on.
    gaps: BTreeMap<Gap, BTreeSet<String>>,
    simulated: bool,
}

impl Report {
    pub fn read(case: &Case) -> Result<Self> {
        let mut report = Self::default();
        let movements = case.all::<Movement>()?;
        let traces = report.section(case, |report, Saved::<KeptTrace> { key, value, .. }| {
            let trace = value.trace(case)?;
            report.add_gaps(&key, &trace.gaps);
            let own = movements.iter().map(|saved| &saved.value).filter(|moved| moved.trace == key);
            Ok(traces::trace(&value, &trace, &own.collect_vec()))
        })?;
        let exposures = report.section(case, |report, saved: Saved<KeptExposure>| {
            report.add_gaps(&saved.key, &saved.value.exposure.gaps);
            Ok(traces::exposure(&saved.value, saved.saved_at))
        })?;
        let decisions = Work::read(case)?;
        let queues = report.section(case, |report, Saved::<Queue> { key, value, .. }| {
            report.add_gaps(&key, &value.gaps);
            report.lists.extend(value.lists.iter().cloned());
            report.simulated |= value.simulated;
            Ok(work::queue(&value, &decisions))
        })?;
        let conversations =
            report.section(case, |report, Saved::<Conversation> { value, .. }| {
                report.add_gaps(&format!("prompt on {}", value.target), &value.gaps);
                Ok(work::conversation(&value))
            })?;
        let notes = report.section(case, |_, Saved::<Note> { saved_at, value, .. }| {
            Ok(json!({ "subject": value.subject, "text": value.text, "written": date_time(saved_at) }))
        })?;
        let sent = case.all::<Sent>()?.into_iter().map(|saved| saved.value).collect_vec();
        report.parts = BTreeMap::from([
            ("traces", traces),
            ("exposures", exposures),
            ("queues", queues),
            ("conversations", conversations),
            ("notes", notes),
            ("seeds", case.all::<Seed>()?.into_iter().map(|saved| saved.key).collect()),
            ("pins", case.all::<Pin>()?.into_iter().map(|saved| saved.key).collect()),
            ("excluded", case.all::<ExcludedMerge>()?.into_iter().map(|saved| saved.key).collect()),
            ("requests", work::requests(&sent)),
            ("originals", work::originals(&case.all()?)),
        ]);
        Ok(report)
    }

    fn section<E: crate::store::case::Entry>(
        &mut self,
        case: &Case,
        view: impl Fn(&mut Self, Saved<E>) -> Result<Value>,
    ) -> Result<Value> {
        case.all()?.into_iter().map(|saved| view(self, saved)).collect()
    }

    pub fn add_gaps(&mut self, result: &str, gaps: &[Gap]) {
        for gap in gaps {
            self.gaps.entry(gap.clone()).or_default().insert(result.into());
        }
    }

    /// `uses` are the results that rest on one body of transactions and labels.
    pub fn add_evidence(&mut self, uses: &[Saved<Provenance>], labels: &Labels) {
        let Some(Saved { saved_at, value: provenance, .. }) = uses.first() else { return };
        self.simulated |= provenance.simulated;
        self.lists.extend(labels.provenance.iter().cloned());
        let from_files = |name: &&String| labels.provenance.iter().any(|list| list.title == **name);
        self.other_lists.extend(labels.lists.iter().filter(|name| !from_files(name)).cloned());
        self.evidence.push(json!({
            "provenance": provenance,
            "transactions": counted(provenance.transactions, "transaction"),
            "kept": date_time(*saved_at),
            "uses": uses.iter().map(|saved| &saved.key).collect_vec(),
        }));
    }

    /// Pictures the community of each address.
    pub fn add_communities(&mut self, analysis: &Analysis, addresses: &[&str], rng_seed: u64) {
        let placed = addresses
            .iter()
            .filter_map(|&address| Some((analysis.membership(address)?.community?.0, address)));
        for (number, subjects) in placed.into_group_map().into_iter().sorted() {
            self.communities.push(community::view(analysis, number, &subjects, rng_seed));
        }
    }

    pub fn is_empty(&self) -> bool {
        let lists = self.parts.values().filter_map(Value::as_array);
        self.evidence.is_empty() && lists.flatten().next().is_none()
    }

    /// The gravest first.
    pub fn gaps(&self) -> Vec<Gap> {
        self.gaps.keys().cloned().collect()
    }

    /// `made` is in Unix seconds.
    pub fn html(&self, title: &str, made: i64) -> Result<String> {
        let gaps = self.gaps.iter().map(|(gap, results)| json!({ "gap": gap, "results": results }));
        let lists = self.lists.iter().unique_by(|list| &list.sha256);
        let page = json!({
            "title": title,
            "made": date_time(made),
            "version": env!("CARGO_PKG_VERSION"),
            "simulated": self.simulated,
            "case": self.parts,
            "communities": self.communities,
            "evidence": self.evidence,
            "lists": lists.collect_vec(),
            "other_lists": self.other_lists,
            "gaps": gaps.collect_vec(),
        });
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        for (name, text) in TEMPLATES {
            templates.add_template(name, text)?;
        }
        let html = templates.get_template("report.html")?.render(Serde(&page))?;
        // Characters that reorder text could make one address read as another.
        Ok(plain(&html).into_owned())
    }
}
