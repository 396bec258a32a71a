//! A case as one HTML file, from the case alone.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::case::{Annotations, Settings};
use super::{Context, communities};
use crate::chain::{Gap, Ledger};
use crate::community::{Kind, Method};
use crate::progress::Progress;
use crate::report::Report;
use crate::store::case::{Case, Provenance, Saved};
use crate::trace::Start;

pub struct Page {
    pub html: String,
    pub gaps: Vec<Gap>,
}

/// Contacts nothing, and consults no labels but the case's own.
pub fn page(
    context: &Context,
    case: &Case,
    title: Option<&str>,
    progress: &Progress,
) -> Result<Page> {
    progress.stage("Reading the case", 0);
    let mut report = Report::read(case)?;
    let mut context = context.clone();
    case.get::<Settings>(Settings::KEY)?.inspect(|settings| settings.apply(&mut context.config));
    if context.config.communities.method.kind() == Kind::Local {
        // A local method looks around one address, and a report pictures several.
        context.config.communities.method = Method::Louvain;
    }
    let rules = context.config.wallet_rules(Annotations::read(case)?.excluded_merges);

    let mut bodies = case.all::<Provenance>()?;
    bodies.sort_by_cached_key(|Saved { value, .. }| {
        (
            std::cmp::Reverse(value.transactions),
            value.ledger_sha256.clone(),
            value.labels_sha256.clone(),
        )
    });
    let mut pictured = BTreeSet::new();
    let same = |a: &Provenance, b: &Provenance| {
        a.ledger_sha256 == b.ledger_sha256 && a.labels_sha256 == b.labels_sha256
    };
    for uses in bodies.chunk_by(|a, b| same(&a.value, &b.value)) {
        progress.check()?;
        progress.stage("Checking the evidence against its hashes", 0);
        let evidence = case.evidence_of(uses[0].value.clone())?;
        let (ledger, labels) = (Arc::new(Ledger::new(evidence.records)), Arc::new(evidence.labels));
        report.add_evidence(uses, &labels);
        for saved in uses {
            report.add_gaps(&saved.key, &[ledger.gaps(), &labels.gaps()].concat());
        }
        // The second word of a key is what its result is about.
        let subjects = uses.iter().filter_map(|saved| saved.key.split(' ').nth(1));
        let addresses = subjects.filter_map(|subject| address_of(&ledger, subject));
        let addresses =
            addresses.filter(|&address| pictured.insert(address.to_owned())).collect_vec();
        if !addresses.is_empty() {
            let analysis = communities::analyse(
                &context,
                Arc::clone(&ledger),
                labels,
                &rules,
                None,
                progress,
            )?;
            for address in &addresses {
                report.add_gaps(&format!("community of {address}"), &analysis.gaps());
            }
            report.add_communities(&analysis, &addresses, context.config.rng_seed);
        }
    }
    ensure!(
        !report.is_empty(),
        "{} holds no work to report",
        case.path().unwrap_or("the case".as_ref()).display()
    );
    let name = case
        .path()
        .and_then(|path| path.file_stem())
        .map(|name| format!("Case {}", name.display()));
    let title = title.or(name.as_deref()).unwrap_or("Unsaved case");
    Ok(Page { html: report.html(title, jiff::Timestamp::now().as_second())?, gaps: report.gaps() })
}

/// An address itself, the owner of an output, or a transaction's largest payee.
fn address_of<'a>(ledger: &'a Ledger, subject: &str) -> Option<&'a str> {
    let outputs = |txid| Some(&ledger.transaction(ledger.find_transaction(txid)?).outputs);
    let owner = match subject.parse() {
        Ok(Start::Transaction(txid)) => {
            outputs(txid)?.iter().max_by_key(|output| output.value)?.owner
        }
        Ok(Start::Coin(coin)) => {
            outputs(coin.txid)?.iter().find(|output| output.vout == coin.vout)?.owner
        }
        _ => ledger.find_address(subject),
    };
    owner.map(|owner| ledger.address(owner))
}
