//! What a search looks at: every node's line, identifier, date, labels and note.

use crate::format::{self, Format, Subject};
use crate::subgraph::{Detail, NodeId, Sample};
use crate::text::date;
use crate::tui::shell::Shell;
use crate::tui::widgets::Pattern;
use crate::workflow::explore::Exploration;

/// In the whole subgraph, so that no match hides outside the sample.
pub(super) fn matching(exploration: &Exploration, pattern: &Pattern, shell: &Shell) -> Vec<NodeId> {
    let format: Format = shell.context.config.sampling.format;
    let text = format::render(&Sample::whole(exploration.subgraph.clone()), format);
    let is_match = |line: &str, id| {
        let Some(node) = exploration.subgraph.node(id) else { return false };
        let identifier = node.identifier().unwrap_or_default();
        let labels = exploration.labels.of(&identifier).iter();
        let mut claims = labels.flat_map(|label| [&label.name].into_iter().chain(&label.category));
        pattern.matches(line)
            || pattern.matches(&identifier)
            || claims.any(|claim| pattern.matches(claim))
            || shell
                .session
                .annotations
                .notes
                .get(&identifier)
                .is_some_and(|note| pattern.matches(note))
            || matches!(node.detail, Detail::Transaction { time: Some(time), .. } if pattern.matches(&date(time)))
    };
    let matches = text.lines().filter_map(|(line, subject)| match subject {
        Subject::Node(id) if is_match(line, id) => Some(id),
        _ => None,
    });
    matches.collect()
}
