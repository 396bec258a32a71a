//! The exposure of the chosen address, in a dialog.

use ratatui::style::Stylize;
use ratatui::text::{Line, Text};

use super::Tracing;
use super::means::Means;
use crate::chain::Address;
use crate::report::KeptExposure;
use crate::text::counted;
use crate::trace::{Question, Scope};
use crate::tui::jobs::Worker;
use crate::tui::modal::Pager;
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::workflow::trace;

pub(super) const SCREENING: &str = "Finding the exposure";

impl Tracing {
    /// Under the trace's rule, block and heuristics.
    pub(super) fn screen(&self, address: Address, shell: &mut Shell) {
        let (Some(means), Some(Question { scope, .. })) = (Means::of(shell), self.question.clone())
        else {
            return;
        };
        let dust_sats = scope.dust_sats.max(shell.context.config.trace.exposure_scope().dust_sats);
        let scope = Scope { dust_sats, ..scope };
        let work = move |worker: &Worker| {
            let (load, rules) = (&mut means.source.load(), &means.rules);
            let gather = || {
                trace::gather_around(
                    &worker.context,
                    load,
                    &address,
                    &scope,
                    rules,
                    &worker.progress,
                )
            };
            let ground = means.ground(&KeptExposure::key(address.as_str()), gather)?;
            let found =
                trace::exposure(&worker.context, &ground, &address, &scope, &worker.progress)?;
            Ok((ground, found))
        };
        shell.try_spawn(SCREENING, work, |_: &mut Self, shell, (ground, found)| {
            shell.show(Pager::new("Exposure", statement(&found)));
            shell.session.save_evidence(move |case| trace::keep_exposure(case, &ground, &found));
        });
    }
}

fn statement(KeptExposure { exposure, variants }: &KeptExposure) -> Text<'static> {
    let style = |line: String| {
        if line.starts_with(' ') { Line::from(line) } else { Line::from(line).bold() }
    };
    let mut lines: Vec<Line> = exposure.statement(variants).into_iter().map(style).collect();
    if exposure.class.is_some_and(|class| class.implicates()) {
        lines[0].style = theme::LISTED;
    }
    if !exposure.gaps.is_empty() {
        lines.insert(
            1,
            theme::warning(format!("{}: see the end", counted(exposure.gaps.len(), "gap"))),
        );
        lines.push(Line::default());
        lines.extend(theme::gap_list(&exposure.gaps));
    }
    lines.into()
}
