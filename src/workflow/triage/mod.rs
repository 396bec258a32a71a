//! Screening a list of addresses, and keeping the queue in a case.

mod opinions;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use foldhash::HashMap;
use itertools::Itertools;

use super::{Context, communities, labels, trace};
use crate::chain::{Address, Coverage, Gap, Ledger, Records, TxIndex};
use crate::community::{Kind, Method};
use crate::demo;
use crate::label::Labels;
use crate::progress::Progress;
use crate::source::{Load, table};
use crate::store::case::Case;
use crate::text::counted;
use crate::trace::Scope;
use crate::triage::{Alerts, Effort, Listing, Queue, Work, exposures};
use crate::wallet::Rules;
pub use opinions::{Asking, Heard, Plan, ask_all, plan};

/// A case can come from anyone, and state any effort.
const MAX_RAISES: u32 = 1000;

pub const POORER: &str = "this screening searched less than the last, so the case keeps that one";

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub effort: Effort,
    /// The source's request budget is for the whole list, not for each address.
    pub one_budget: bool,
    pub rules: Rules,
}

/// A queue, and what it rests on.
#[derive(Debug, Clone)]
pub struct Triaged {
    pub queue: Arc<Queue>,
    pub ledger: Arc<Ledger>,
    labels: Arc<Labels>,
}

pub fn read(path: &Path, column: Option<&str>) -> Result<Alerts> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let alerts = table::read(path).and_then(|bytes| Alerts::read(&name, bytes, column));
    alerts.with_context(|| path.display().to_string())
}

pub fn pasted(text: &str) -> Result<Alerts> {
    Alerts::read("pasted list", text.into(), None).context("the pasted text")
}

/// Whether pasted text is more than one address or path.
pub fn is_pasted_list(text: &str) -> bool {
    let words = text.split(|c: char| c.is_whitespace() || ",;".contains(c));
    text.trim().contains('\n')
        || words.filter(|word| word.parse::<Address>().is_ok()).nth(1).is_some()
}

/// The demo's ransom address and actors.
pub fn demo_alerts() -> Result<Alerts> {
    let economy = demo::economy();
    let addresses = economy.actors.iter().map(|actor| &actor.address).chain([&economy.seed]);
    let rows = (101..).zip(addresses).map(|(id, address)| format!("A-{id},{address}\n")).join("");
    Alerts::read("demo alerts", format!("alert,address\n{rows}").into(), None)
}

/// Whether a file that the user opens is a list of addresses, and not a graph.
pub fn is_list(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let has_addresses = || {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start));
        read.is_ok() && Alerts::read("", start, None).is_ok()
    };
    match ending.as_str() {
        "csv" | "tsv" | "xlsx" => path.is_file(),
        "txt" | "" => path.is_file() && has_addresses(),
        _ => false,
    }
}

/// Matches the label lists alone, which sends nothing anywhere. `why` no history was searched.
pub fn by_lists(
    context: &Context,
    alerts: Alerts,
    simulated: bool,
    why: &str,
    progress: &Progress,
) -> Result<Triaged> {
    let shortfalls = alerts.addresses().into_iter().map(|address| (address.into(), why.into()));
    let nothing =
        Records { coverage: Coverage { simulated, ..Coverage::default() }, ..Records::default() };
    let (shortfalls, ledger) = (shortfalls.collect(), Arc::new(Ledger::new(nothing)));
    let (mut queue, labels) =
        assess(context, alerts, &ledger, &Rules::default(), &shortfalls, progress)?;
    queue.gaps.insert(0, Gap::limit(format!("only the label lists were checked: {why}")));
    Ok(Triaged { queue: queue.into(), ledger, labels })
}

/// Cancelling a live load still gives the queue, with the rows not reached as `incomplete`.
pub fn screen(
    context: &Context,
    alerts: Alerts,
    load: &mut Load,
    options: &Options,
    progress: &Progress,
) -> Result<Triaged> {
    let live = load.source().is_live();
    let limits = if live { fetch(context, &alerts, load, options, progress)? } else { Vec::new() };
    let shortfall = |address: &str| Some((address.into(), load.shortfall(address)?.to_string()));
    let shortfalls = alerts.addresses().into_iter().filter_map(shortfall).collect();
    let progress = if live { &Progress::default() } else { progress };
    let ledger = load.ledger();
    let (mut queue, labels) =
        assess(context, alerts, &ledger, &options.rules, &shortfalls, progress)?;
    queue.source = Some(load.source().name().into());
    queue.effort = options.effort;
    queue.gaps.extend(limits);
    queue.gaps.sort_by_key(|gap| gap.kind);
    Ok(Triaged { queue: queue.into(), ledger, labels })
}

/// Each history is capped, so a busy address holds up no other. Returns the limits of the search.
fn fetch(
    context: &Context,
    alerts: &Alerts,
    load: &mut Load,
    options: &Options,
    progress: &Progress,
) -> Result<Vec<Gap>> {
    let mut addresses = alerts.addresses();
    // A listed address has its outcome already, so it is the last to draw on the budget.
    let known = labels::for_addresses(context, &addresses, progress)?;
    addresses.sort_by_key(|address| known.is_listed(address));
    let Effort { deeper, longer } = options.effort;
    (0..longer.min(MAX_RAISES)).for_each(|_| load.more());
    if !options.one_budget {
        load.multiply_budget(addresses.len() as u32);
    }
    load.histories(&addresses, progress);
    let depth = deeper.saturating_add(1);
    let mut limits = vec![Gap::limit(format!(
        "coins were fetched up to {} from each address, so a longer indirect flow can be missed",
        counted(depth, "transaction")
    ))];
    if depth > 1 {
        let scope = Scope { depth: Some(depth), ..context.config.trace.exposure_scope() };
        let unlisted = addresses.iter().filter(|address| !known.is_listed(address));
        let unlisted = unlisted.filter_map(|address| address.parse::<Address>().ok());
        let questions = unlisted.flat_map(|a| trace::exposure_questions(&a, &scope)).collect_vec();
        limits.extend(trace::gather(context, load, &questions, &options.rules, progress)?.gaps);
    }
    Ok(limits)
}

fn assess(
    context: &Context,
    alerts: Alerts,
    ledger: &Arc<Ledger>,
    rules: &Rules,
    shortfalls: &HashMap<String, String>,
    progress: &Progress,
) -> Result<(Queue, Arc<Labels>)> {
    let prepare = || {
        let labels = labels::for_ledger_and(context, ledger, &alerts.addresses(), progress)?;
        anyhow::Ok((
            Arc::new(labels),
            communities::user_graph(Arc::clone(ledger), rules, progress)?,
        ))
    };
    // The ledger builds its index of spends on first use, on one core.
    let (labels, users) = rayon::join(prepare, || ledger.spend_of(TxIndex(0), 0)).0?;
    // A local method looks around one seed, and a queue has many.
    let method =
        Some(context.config.communities.method).filter(|method| method.kind() != Kind::Local);
    let options = communities::options(context, &users, method.unwrap_or(Method::Louvain), None)?;
    let (exposures, analysis) = rayon::join(
        || exposures(&alerts, &users, &labels, &context.config.trace.exposure_scope()),
        || communities::detect(context, Arc::clone(&users), Arc::clone(&labels), options, progress),
    );
    let mut queue = Queue::new(alerts, exposures, &*analysis?, shortfalls);
    if labels.none_loaded() || !labels.provenance.is_empty() {
        queue.gaps.extend(labels::doubts(context, &labels.provenance));
    }
    queue.gaps.extend(labels.gaps());
    Ok((queue, labels))
}

/// The queue alone, which is all that its screen needs.
pub fn keep(case: &Case, queue: &Queue) -> Result<()> {
    case.put(&Queue::key(&queue.alerts), queue)
}

/// The transactions and labels too. That takes seconds for a day.
pub fn keep_evidence(case: &Case, Triaged { queue, ledger, labels }: &Triaged) -> Result<()> {
    let Some(source) = &queue.source else { return Ok(()) };
    case.keep_evidence(&Queue::key(&queue.alerts), source, ledger, labels)
}

/// The transactions that a case's queue rests on.
pub fn kept_ledger(case: &Case, queue: &Queue) -> Result<Arc<Ledger>> {
    let evidence = case.evidence(&Queue::key(&queue.alerts))?;
    let evidence = evidence.context("this list has not been screened against a source yet")?;
    Ok(Arc::new(Ledger::new(evidence.records)))
}

/// As JSON if the file's name says so, and otherwise as CSV.
pub fn export(queue: &Queue, work: &Work, path: &Path) -> Result<String> {
    let listing = Listing::new(queue, work);
    match path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json")) {
        true => Ok(serde_json::to_string_pretty(&listing)? + "\n"),
        false => listing.csv(),
    }
}
