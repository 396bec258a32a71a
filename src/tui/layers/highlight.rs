//! Colouring a line of graph text, which is all ASCII.

use std::ops::Range;

use itertools::Itertools;
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};

use crate::format::Subject;
use crate::subgraph::NodeId;
use crate::tui::theme;
use crate::tui::widgets::Pattern;

/// Runs of word characters, and the runs between them.
fn pieces(line: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let is_word =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte) || !byte.is_ascii();
    let mut start = 0;
    line.as_bytes().chunk_by(move |a, b| is_word(a) == is_word(b)).map(move |piece| {
        let range = start..start + piece.len();
        start = range.end;
        (range.clone(), &line[range])
    })
}

/// The ids in a line's lists. The compact format's `5-8` leads to `n5`.
pub(super) fn links(line: &str) -> impl Iterator<Item = (Range<usize>, NodeId)> {
    let lists = line.find(['[', '<', '>']).unwrap_or(line.len());
    pieces(line).filter(move |(range, _)| range.start > lists).filter_map(|(range, piece)| {
        let number = piece.trim_start_matches('n').split('-').next()?;
        Some((range, NodeId(number.parse().ok()?)))
    })
}

pub struct View<'a> {
    /// The columns that show.
    pub columns: Range<usize>,
    pub pattern: &'a Pattern,
    pub style_of: &'a dyn Fn(NodeId) -> Style,
}

impl View<'_> {
    /// The node's own id stays in place when the rest scrolls. `link` is drawn in brackets.
    pub fn line(&self, line: &str, subject: Subject, link: Option<Range<usize>>) -> Line<'static> {
        let own = match subject {
            Subject::Node(id) => id,
            Subject::Layer(_) => return Line::styled(line.to_owned(), Modifier::BOLD),
            Subject::Other => {
                return Line::styled(
                    line.get(self.columns.start..).unwrap_or_default().to_owned(),
                    theme::MUTED,
                );
            }
        };
        let found = self.pattern.find(line).unwrap_or_default();
        // LLM4TG resumes at a name, so that no figure stands without one.
        let resumes = |(range, piece): &(Range<usize>, &str)| {
            range.start >= self.columns.start
                && (!line.contains('{') || piece.starts_with(char::is_alphabetic))
        };
        let first = pieces(line).find(resumes).map_or(line.len(), |(range, _)| range.start);
        let visible = pieces(line)
            .take_while_inclusive(|(range, _)| range.start < first + self.columns.len());
        let (mut spans, mut links) = (Vec::new(), links(line).peekable());
        for (range, piece) in visible {
            let style = match piece {
                _ if range.start == 0 => (self.style_of)(own).add_modifier(Modifier::BOLD),
                _ if let Some((_, id)) = links.next_if(|(link, _)| *link == range) => {
                    (self.style_of)(id)
                }
                _ if piece.starts_with(|c: char| c.is_ascii_digit() || c == '-') => Style::new(),
                _ => theme::MUTED,
            };
            let is_found = range.start < found.end && found.start < range.end;
            let style = if is_found { style.patch(theme::MATCH) } else { style };
            match range.start {
                0 if self.columns.start > 0 => spans.extend([
                    Span::styled(piece.to_owned(), style),
                    Span::styled(" … ", theme::MUTED),
                ]),
                start if start > 0 && start < first => {}
                _ if link.as_ref() == Some(&range) => {
                    spans.push(Span::styled(format!("‹{piece}›"), style.patch(theme::MATCH)))
                }
                _ => spans.push(Span::styled(piece.to_owned(), style)),
            }
        }
        Line::from(spans)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_formats_have_links_and_figures_are_none() {
        let ids = |line| super::links(line).map(|(_, id)| id.0).collect::<Vec<_>>();
        assert_eq!(
            ids("n1 transaction: {in_degree: 2, in_nodes: [n0, n2], out_nodes: [n7]}"),
            [0, 2, 7]
        );
        assert_eq!(ids("1 84 1 677321778 57540 <0,61 >5-8"), [0, 61, 5]);
        assert!(ids("0 57 1 450995859 443161373 3647718").is_empty());
    }
}
