//! Carrying out a plan: each address's graph and features, through any source.

use std::sync::Arc;

use anyhow::{Context as _, Result};
use itertools::Itertools;

use super::{Plan, Summary, install};
use crate::chain::{Gap, GapKind, Ledger};
use crate::features;
use crate::llm::references::{Draft, Manifest, Record, Reference};
use crate::progress::Progress;
use crate::source::{self, Source};
use crate::subgraph::{Reach, Sample, ledger_gaps};
use crate::text::{counted, grouped};
use crate::workflow::Context;
use crate::workflow::ask::sets;

/// After this many failures in a row the server is left alone.
const PATIENCE: usize = 3;

/// Cancelling keeps no set, but what was fetched stays in the cache for the next try.
pub fn build(
    context: &Context,
    source: &Source,
    plan: &Plan,
    progress: &Progress,
) -> Result<Summary> {
    let draft = Draft::begin(&sets::folder(context))?;
    let (mut references, mut gaps) = (Vec::new(), plan.gaps.clone());
    let (mut failures, mut partial) = (0, 0);
    progress.stage(format!("Building references from {}", plan.source), plan.size() as u64);
    'classes: for picks in &plan.picks {
        let wanted = references.len() + plan.per_class;
        for address in &picks.addresses {
            if references.len() == wanted {
                break;
            }
            let loaded = load(source, address, plan.subgraph, &progress.step());
            progress.check()?;
            let ledger = match loaded {
                Ok(ledger) if ledger.find_address(address).is_none() => continue,
                Ok(ledger) => ledger,
                Err(error) => {
                    gaps.push(
                        Gap::failure("a reference was not fetched").about(format!("{error:#}")),
                    );
                    failures += 1;
                    if failures == PATIENCE { break 'classes } else { continue }
                }
            };
            failures = 0;
            let mut reference = Reference::extract(picks.class, address, &ledger, plan.subgraph)?;
            let graph =
                reference.graph.take().context("an extracted reference has a graph")?.load()?;
            let own =
                graph.gaps().iter().cloned().chain(ledger_gaps(&ledger, address)).collect_vec();
            partial += usize::from(graph.gaps().iter().any(|gap| gap.kind == GapKind::Missing));
            gaps.extend(own.iter().filter(|gap| gap.kind == GapKind::Failure).cloned());
            let (named, whole) = (address.parse().ok(), Sample::whole(graph));
            draft.add_graph(picks.class, named.as_ref(), references.len(), &whole, &own)?;
            references.push(reference);
            progress.advance(1);
        }
    }
    let made = references.len();
    if made < plan.size() {
        let summary =
            format!("{} of {} planned had a history", grouped(made), grouped(plan.size()));
        gaps.push(Gap::missing(summary));
    }
    if partial > 0 {
        let some = format!("{} of {}", grouped(partial), counted(made, "graph"));
        gaps.push(Gap::missing(format!(
            "histories are missing from {some}, and from their features"
        )));
    }
    let manifest = Manifest { simulated: source.is_simulated(), subgraph: plan.subgraph };
    let gaps = gaps.into_iter().sorted_by_key(|gap| gap.kind).dedup().collect();
    let record = Record::new(format!("built from {}", plan.source), manifest, gaps);
    install(context, &plan.name, draft, record, &references)
}

/// Each address has a load of its own, as a query has, so that the two are alike.
fn load(source: &Source, address: &str, reach: Reach, progress: &Progress) -> Result<Arc<Ledger>> {
    let hops = reach.hops.max(features::REACH.hops) as usize;
    let max_nodes = reach.max_nodes.max(features::REACH.max_nodes);
    let mut load = source.load();
    load.grow(address, source::Reach { hops, max_nodes }, progress, drop)?;
    Ok(load.ledger())
}
