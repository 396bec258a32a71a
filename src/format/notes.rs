//! Gaps as lines of text, which is how graph files carry them.

use crate::chain::{Gap, GapKind};
use crate::text::plain_line;

const KINDS: [(GapKind, &str); 3] = [
    (GapKind::Failure, "# gap (failure): "),
    (GapKind::Missing, "# gap (missing): "),
    (GapKind::Limit, "# gap (limit): "),
];
/// Keeps a gap's subject apart, so that it stays out of prompts when the file is read again.
const BEFORE_SUBJECT: &str = " @ ";

pub(super) fn write(gaps: &[Gap]) -> String {
    let mut text = String::new();
    for gap in gaps {
        text.extend(KINDS.iter().filter(|(kind, _)| *kind == gap.kind).map(|(_, start)| *start));
        text.push_str(&plain_line(&gap.summary));
        if let Some(subject) = &gap.subject {
            text.extend([BEFORE_SUBJECT, &plain_line(subject)]);
        }
        text.push('\n');
    }
    text
}

/// `None` for any other comment.
pub(super) fn read(line: &str) -> Option<Gap> {
    let line = plain_line(line.trim());
    let (kind, rest) =
        KINDS.iter().find_map(|&(kind, start)| Some((kind, line.strip_prefix(start)?)))?;
    let (summary, subject) = match rest.split_once(BEFORE_SUBJECT) {
        Some((summary, subject)) => (summary, Some(subject.into())),
        None => (rest, None),
    };
    Some(Gap { kind, summary: summary.into(), subject })
}
