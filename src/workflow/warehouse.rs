//! Filling a ClickHouse warehouse, and taking stock of it.

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::Context;
use super::inspect::Inspection;
use super::source::{self, Options, Origins};
use crate::chain::Records;
use crate::config::Location;
use crate::progress::Progress;
use crate::source::warehouse::{Cluster, Connection, Loader, Warehouse};
use crate::source::{Span, files};

/// A server's blocks are held in memory so many at a time.
const BLOCKS_PER_FETCH: u32 = 20;

/// Gives what the warehouse then holds.
pub fn load(
    context: &Context,
    from: &Options,
    to: &Location,
    cluster: Option<&Cluster>,
    progress: &Progress,
) -> Result<Inspection> {
    let origins = Origins::of(&context.config, &from.from)?;
    ensure!(origins.warehouse.as_ref() != Some(to), "a warehouse can't be loaded from itself");
    let mut warehouse = connect(context, to, progress)?.create(cluster, progress)?;
    let name = journal_name(&origins, from.span);
    let before = warehouse.transaction_count();
    let mut loader = Loader::new(&mut warehouse, &name, progress);
    let only_files = !origins.demo && origins.service.is_none() && origins.warehouse.is_none();
    if only_files {
        files::stream(&origins.paths, progress, |records| loader.add(inside(from.span, records)))?;
    } else {
        for span in pieces(from.span, origins.demo) {
            let source = source::open(context, &Options { span, ..from.clone() }, progress)?;
            loader.add(source.fetch_whole(progress)?.records())?;
        }
    }
    let failures = loader.finish()?;
    // Merging rewrites the indexes, which pays only after a load that doubled them.
    let doubled = warehouse.transaction_count() > 2 * before;
    let unmerged = doubled.then(|| warehouse.compact(cluster, progress).err()).flatten();
    let mut inspection = describe(&warehouse, to, progress)?;
    inspection
        .notes
        .extend(unmerged.map(|error| format!("the indexes are not merged yet: {error:#}")));
    inspection.gaps.splice(..0, failures);
    Ok(inspection)
}

/// Takes stock after rows were added by SQL.
pub fn audit(context: &Context, location: &Location, progress: &Progress) -> Result<Inspection> {
    let mut warehouse = open(context, location, progress)?;
    warehouse.audit(progress)?;
    describe(&warehouse, location, progress)
}

pub(super) fn inspect(
    context: &Context,
    location: &Location,
    progress: &Progress,
) -> Result<Inspection> {
    describe(&open(context, location, progress)?, location, progress)
}

pub(super) fn open(
    context: &Context,
    location: &Location,
    progress: &Progress,
) -> Result<Warehouse> {
    connect(context, location, progress)?.open(progress)
}

/// Creates the tables and nothing else, for an import by SQL.
pub fn create(
    context: &Context,
    location: &Location,
    cluster: Option<&Cluster>,
    progress: &Progress,
) -> Result<Inspection> {
    describe(&connect(context, location, progress)?.create(cluster, progress)?, location, progress)
}

fn connect(context: &Context, location: &Location, progress: &Progress) -> Result<Connection> {
    Connection::new(&context.http, location, &context.config.warehouse, progress)
}

fn describe(warehouse: &Warehouse, location: &Location, progress: &Progress) -> Result<Inspection> {
    let (totals, gaps) = warehouse.totals(progress)?;
    let simulated = warehouse.is_simulated();
    Ok(Inspection { source: location.to_string(), simulated, totals, gaps, notes: Vec::new() })
}

/// The same for the same source, from whichever folder it is named.
fn journal_name(origins: &Origins, span: Option<Span>) -> String {
    let paths =
        origins.paths.iter().map(|path| path.canonicalize().unwrap_or_else(|_| path.clone()));
    let names = (paths.map(|path| path.display().to_string()).sorted())
        .chain(origins.demo.then(|| source::DEMO.into()))
        .chain(origins.service.iter().map(|service| service.url.to_string()))
        .chain(origins.warehouse.iter().map(Location::to_string));
    names.chain(span.map(|span| span.to_string())).join(", ")
}

/// One piece of the files can't tell what a span lacks; the audit after the load does.
fn inside(span: Option<Span>, records: Records) -> Records {
    let Some(span) = span else { return records };
    let gaps = records.coverage.gaps.clone();
    let mut records = span.cut(records);
    records.coverage.gaps = gaps;
    records
}

fn pieces(span: Option<Span>, in_memory: bool) -> Vec<Option<Span>> {
    match span {
        Some(Span::Blocks { first, last }) if !in_memory => {
            let piece = |first: u32| {
                Some(Span::Blocks {
                    first,
                    last: last.min(first.saturating_add(BLOCKS_PER_FETCH - 1)),
                })
            };
            (first..=last).step_by(BLOCKS_PER_FETCH as usize).map(piece).collect()
        }
        _ => vec![span],
    }
}
