//! Summing up a source.

use anyhow::Result;
use serde::Serialize;

use super::source::{self, Options, Origins};
use super::{Context, warehouse};
use crate::chain::{Gap, Totals};
use crate::progress::Progress;

#[derive(Debug, Serialize)]
pub struct Inspection {
    pub source: String,
    pub simulated: bool,
    #[serde(flatten)]
    pub totals: Totals,
    pub gaps: Vec<Gap>,
    pub notes: Vec<String>,
}

pub fn inspect(context: &Context, options: &Options, progress: &Progress) -> Result<Inspection> {
    let origins = Origins::of(&context.config, &options.from)?;
    if let Some(location) =
        origins.warehouse.filter(|_| origins.paths.is_empty() && options.span.is_none())
    {
        return warehouse::inspect(context, &location, progress);
    }
    let source = source::open(context, options, progress)?;
    let ledger = source.fetch_whole(progress)?;
    Ok(Inspection {
        source: source.name().into(),
        simulated: source.is_simulated(),
        totals: Totals::of(&ledger),
        gaps: ledger.gaps().to_vec(),
        notes: source.notes(),
    })
}
