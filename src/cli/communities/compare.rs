use anyhow::Result;
use itertools::Itertools;

use super::input::Input;
use super::summary::{duration, measure};
use super::{Args, note_saved};
use crate::cli::output::{Outcome, Output};
use crate::cli::table::figures;
use crate::community::{Method, Score};
use crate::text::grouped;
use crate::workflow::comparison::{self, Comparison};
use crate::workflow::{Context, community_plots};

pub fn run(args: &Args, input: &Input, context: &Context, output: &Output) -> Result<Outcome> {
    let methods = if args.method.is_empty() { Method::ALL } else { &args.method };
    let plan = output.with_progress(|p| comparison::plan(context, input.graph(), methods, p))?;
    plan.notices.iter().for_each(|notice| output.note(format!("note: {notice}")));
    let mut comparison = output.with_progress(|progress| plan.run(context, progress))?;
    comparison.gaps.extend(input.gaps());
    comparison.simulated =
        matches!(input, Input::Chain(users) if users.ledger.coverage().simulated);
    output.print(&comparison, || table(&comparison))?;
    match &args.plots {
        Some(folder) => note_saved(&community_plots::save_comparison(&comparison, folder)?, output),
        None if output.json => {}
        None => output.note("note: --plots FOLDER saves these figures as SVG plots"),
    }
    Ok(output.gaps(&comparison.gaps))
}

fn table(comparison: &Comparison) -> String {
    let heading = ["method", "kind", "time", "found", "members", "modularity", "conductance"];
    let cells = |score: &Score| {
        vec![
            score.method.to_string(),
            score.kind.to_string(),
            duration(score.detect_seconds),
            grouped(score.communities),
            grouped(score.covered_nodes),
            measure(score.modularity),
            measure(score.mean_conductance),
        ]
    };
    let rows = [heading.map(String::from).to_vec()]
        .into_iter()
        .chain(comparison.methods.iter().map(cells));
    format!(
        "{}\n\n{}\n{}",
        comparison.subject(),
        figures(&rows.collect_vec()),
        comparison.remarks().join("\n")
    )
}
