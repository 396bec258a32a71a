//! The pane of an address's features: the ten that prompts use, then all of them.

use std::sync::Arc;

use itertools::Itertools;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span, Text};

use super::Layers;
use crate::features::{Column, Measured, spelled};
use crate::subgraph::NodeId;
use crate::tui::modal::Pager;
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::workflow::explore::Exploration;
use crate::workflow::features;

/// What is left of a dialog at 80 columns, after a name and a value.
const MEANING_WIDTH: usize = 47;

pub(super) fn show(exploration: Arc<Exploration>, id: NodeId, shell: &mut Shell) {
    shell.try_spawn(
        "Computing features",
        move |_| features::measure(&exploration, id),
        move |_: &mut Layers, shell, measured| {
            shell.show(Pager::new(format!("Features of {id}"), text(&measured)));
        },
    );
}

fn text(Measured { features, gaps }: &Measured) -> Text<'static> {
    let mut lines = theme::gap_list(gaps).lines;
    let mut section = |heading: &'static str, values: Vec<(&Column, f64)>| {
        lines.extend((!lines.is_empty()).then(Line::default));
        lines.push(Line::from(heading).bold());
        lines.extend(values.into_iter().flat_map(|(column, value)| rows(column, value)));
    };
    if let Some(ten) = features.table_2() {
        section("The ten that prompts use", ten);
    }
    for (family, values) in &features.known().chunk_by(|(column, _)| column.family()) {
        section(family, values.collect());
    }
    lines.into()
}

fn rows(column: &Column, value: f64) -> Vec<Line<'static>> {
    let mut first = Some((column.name, spelled(value)));
    let row = |meaning: std::borrow::Cow<str>| {
        let (name, value) = first.take().unwrap_or_default();
        let name = Span::styled(format!("{name:<10}"), theme::ACCENT);
        Line::from(vec![name, format!("{value:>13}  {meaning}").into()])
    };
    textwrap::wrap(&column.meaning, MEANING_WIDTH).into_iter().map(row).collect()
}
