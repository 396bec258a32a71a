//! Tracing coins and screening an address, with what that needs fetched and kept in the case.

mod fetch;
mod ground;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::{Context, communities, labels};
use crate::chain::{Address, GapKind};
use crate::progress::Progress;
use crate::report::{KeptExposure, KeptTrace, Movement};
use crate::source::Source;
use crate::store::case::{Case, ExcludedMerge, Provenance};
use crate::trace::{
    Direction, End, Heuristic, Question, Scope, Screening, SharedCommunity, Start, Trace,
    TraceError, Variant,
};
use crate::wallet::{Rules, seen_in_passing};

pub use fetch::{gather, gather_around, load_start};
pub use ground::Ground;

/// For this long, a trace that was cut short goes on from the cache.
const RESUMES_SECONDS: i64 = 3600;

#[derive(Debug, Clone)]
pub struct Traced {
    pub trace: Trace,
    pub variants: Vec<Variant<Vec<End>>>,
}

pub fn trace(ground: &Ground, question: &Question, progress: &Progress) -> Result<Traced> {
    progress.stage("Following the coins", 0);
    let wallets = ground.wallets(question.scope.at_height);
    let tracer = ground.tracer(&wallets);
    let (trace, variants) = rayon::join(|| tracer.trace(question), || tracer.compare(question));
    let mut trace = trace.map_err(|error| ground.explain(error))?;
    trace.gaps.extend(ground.gaps.iter().cloned());
    Ok(Traced { trace, variants: variants? })
}

/// The two traces that an address's exposure depends on.
pub fn exposure_questions(address: &Address, scope: &Scope) -> [Question; 2] {
    let question = |way| Question::new(Start::Address(address.clone()), way, scope.clone());
    [Direction::Backward, Direction::Forward].map(question)
}

pub fn exposure(
    context: &Context,
    ground: &Ground,
    address: &Address,
    scope: &Scope,
    progress: &Progress,
) -> Result<KeptExposure> {
    progress.stage("Screening", 0);
    let wallets = ground.wallets(scope.at_height);
    let tracer = ground.tracer(&wallets);
    let screening = Screening::new(&tracer, scope);
    let mut exposure = screening.exposure(address.as_str());
    exposure.gaps.extend(ground.gaps.iter().cloned());
    if !ground.labels.provenance.is_empty() {
        exposure.gaps.extend(labels::doubts(context, &ground.labels.provenance));
    }
    for question in exposure_questions(address, scope) {
        match tracer.unfollowed(&question) {
            Ok(gaps) => exposure.gaps.extend(gaps),
            Err(TraceError::Absent(_) | TraceError::TooLate(..)) => {}
            Err(error) => return Err(error.into()),
        }
    }
    // Communities know no block height, and are built from wallets.
    if scope.at_height.is_none() && scope.uses(Heuristic::Wallets) && !ground.labels.none_loaded() {
        let (ledger, labels) = (Arc::clone(&ground.ledger), Arc::clone(&ground.labels));
        let seed = ledger.find_address(address.as_str()).map(|_| address.as_str());
        let rules = context.config.wallet_rules(ground.rules.excluded.iter().copied());
        let analyse = |_| communities::analyse(context, ledger, labels, &rules, seed, progress);
        let analysis = seed.map(analyse).transpose()?;
        if let Some(illegal) =
            analysis.as_ref().and_then(|all| all.membership(address.as_str())?.illegal)
        {
            exposure.add_community(SharedCommunity {
                wallets: illegal.size,
                listed_addresses: illegal.listed.len(),
            });
            exposure.gaps.extend(seen_in_passing(&ground.ledger));
        }
    }
    // Without labels, each comparison would read as "nothing found".
    if ground.labels.none_loaded() {
        return Ok(KeptExposure { variants: Vec::new(), exposure });
    }
    progress.stage("Computing it again without each heuristic", 0);
    Ok(KeptExposure { variants: screening.compare(address.as_str()), exposure })
}

/// Wallets as the analyst corrected them. A trace never joins addresses on a guess.
pub fn rules(case: Option<&Case>) -> Result<Rules> {
    let excluded = case.map(Case::all::<ExcludedMerge>).transpose()?.into_iter().flatten();
    Ok(Rules { excluded: excluded.map(|saved| saved.value.txid).collect(), ..Rules::default() })
}

/// Where each coin ended, as JSON if the file's name says so and otherwise as CSV.
pub fn export(trace: &Trace, path: &Path) -> Result<String> {
    if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json")) {
        let rows = serde_json::json!({ "rows": trace.end_rows(), "gaps": trace.gaps });
        return Ok(serde_json::to_string_pretty(&rows)?);
    }
    Ok(String::from_utf8(trace.csv()?)?)
}

/// Coming back to a case's trace asks the server again, since the cache knows of no movement.
pub fn come_back(case: &Case, source: &Source, key: &str) -> Result<()> {
    let recent = jiff::Timestamp::now().as_second() - RESUMES_SECONDS;
    if case.get::<KeptTrace>(key)?.is_some_and(|kept| !kept.cut_short || kept.traced_at < recent) {
        source.refresh();
    }
    Ok(())
}

/// What has moved since the case's trace from the same start, if it has one.
pub fn movement(case: &Case, ground: &Ground, trace: &Trace) -> Result<Option<Movement>> {
    let key = KeptTrace::key(&trace.question.start, trace.question.direction);
    let Some(earlier) = case.get::<KeptTrace>(&key)? else { return Ok(None) };
    let moves = trace.moves_since(&earlier.trace(case)?, &ground.ledger);
    Ok(Some(Movement { trace: key, since: earlier.traced_at, moves }))
}

/// Replaces the case's trace from the same start in the same direction.
pub fn keep_trace(
    case: &Case,
    ground: &Ground,
    traced: &Traced,
    movement: Option<&Movement>,
) -> Result<()> {
    let Traced { trace, variants } = traced;
    let key = KeptTrace::key(&trace.question.start, trace.question.direction);
    if let Some(movement) = movement.filter(|movement| !movement.moves.is_empty()) {
        case.put(&format!("{key} since {}", movement.since), movement)?;
    }
    ground.keep(case, &key)?;
    let kept = KeptTrace {
        traced_at: jiff::Timestamp::now().as_second(),
        current_height: ground.current_height,
        cut_short: ground.ledger.gaps().iter().any(|gap| gap.kind != GapKind::Missing),
        variants: variants.clone(),
        trace_sha256: case.keep_bytes(&serde_json::to_vec(trace)?)?,
    };
    case.put(&key, &kept)
}

/// What the case's traces asked, the latest first.
pub fn questions(case: &Case) -> Result<Vec<Question>> {
    let mut kept = case.all::<KeptTrace>()?;
    kept.sort_by_key(|saved| saved.saved_at);
    kept.iter().rev().filter_map(|saved| case.get(&saved.key).transpose()).collect()
}

/// Leaves a trace out of the report.
pub fn forget_trace(case: &Case, key: &str) -> Result<()> {
    case.remove::<KeptTrace>(key)?;
    case.remove::<Provenance>(key)
}

pub fn keep_exposure(case: &Case, ground: &Ground, found: &KeptExposure) -> Result<()> {
    let key = KeptExposure::key(&found.exposure.address);
    ground.keep(case, &key)?;
    case.put(&key, found)
}
