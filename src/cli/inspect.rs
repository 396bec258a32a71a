use anyhow::Result;
use itertools::Itertools;

use super::output::{Outcome, Output};
use super::source::SourceArgs;
use crate::text::{date_time, grouped};
use crate::workflow::Context;
use crate::workflow::inspect::{self, Inspection};

/// Sum up a source, and name what it lacks
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hoplens inspect --from demo\n  hoplens inspect --from exports/ --json"
)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub fn run(self, context: Context, output: &Output) -> Result<Outcome> {
        let options = self.source.required(&context)?;
        print(
            &output.with_progress(|progress| inspect::inspect(&context, &options, progress))?,
            output,
        )
    }
}

pub(super) fn print(inspection: &Inspection, output: &Output) -> Result<Outcome> {
    output.print(inspection, || table(inspection))?;
    for note in &inspection.notes {
        output.note(format!("note: {note}"));
    }
    Ok(output.gaps(&inspection.gaps))
}

fn table(Inspection { source, simulated, totals, .. }: &Inspection) -> String {
    let if_any = |count: u64| (count > 0).then(|| grouped(count));
    let rows = [
        ("Source", Some(format!("{source}{}", if *simulated { " (simulated)" } else { "" }))),
        ("Transactions", Some(grouped(totals.transactions))),
        ("Addresses", Some(grouped(totals.addresses))),
        ("Paid out", Some(totals.output_sats.to_string())),
        ("Times", totals.times.map(|(a, b)| format!("{} to {}", date_time(a), date_time(b)))),
        ("Heights", totals.heights.map(|(a, b)| format!("{} to {}", grouped(a), grouped(b)))),
        ("Blocks", if_any(totals.blocks)),
        ("Histories", if_any(totals.histories)),
    ];
    rows.into_iter().filter_map(|(name, value)| Some(format!("{name:<14}{}", value?))).join("\n")
}
