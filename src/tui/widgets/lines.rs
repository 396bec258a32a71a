//! Fitting styled text to a width.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use unicode_width::UnicodeWidthChar;

use crate::tui::theme;

/// Cuts a line to `width` with an ellipsis, so that a shortened figure never looks whole.
pub fn clip(line: Line<'_>, width: u16) -> Line<'_> {
    if line.width() <= usize::from(width) {
        return line;
    }
    let mut used = 1;
    let text = line.to_string();
    let overflow = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(0);
        used > usize::from(width)
    });
    let mut kept = slice(&line, 0..overflow.map_or(text.len(), |(at, _)| at));
    kept.push_span(Span::styled("…", theme::MUTED));
    kept
}

/// One text at each end of a row. If they do not fit, the left one is cut.
pub fn spread<'a>(left: impl Into<Line<'a>>, right: impl Into<Line<'a>>, width: u16) -> Line<'a> {
    let right = right.into();
    let room = usize::from(width).saturating_sub(right.width());
    let mut line = clip(left.into(), room.saturating_sub(1) as u16);
    line.push_span(" ".repeat(room.saturating_sub(line.width())));
    line.extend(right);
    line
}

/// Breaks text into rows of at most `width`, keeping its styles.
pub fn wrap<'a>(text: impl Into<Text<'a>>, width: u16) -> Vec<Line<'static>> {
    let options = textwrap::Options::new(usize::from(width).max(2))
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
    let mut rows = Vec::new();
    for line in text.into().lines {
        let whole = line.to_string();
        let mut start = 0;
        for row in textwrap::wrap(&whole, &options) {
            start += whole[start..].find(row.as_ref()).unwrap_or(0);
            rows.push(slice(&line, start..start + row.len()));
            start += row.len();
        }
    }
    rows
}

fn slice(line: &Line, bytes: Range<usize>) -> Line<'static> {
    let mut start = 0;
    let spans = line.spans.iter().filter_map(|span| {
        let within = |at: usize| at.saturating_sub(start).min(span.content.len());
        let part = span.content.get(within(bytes.start)..within(bytes.end));
        start += span.content.len();
        part.filter(|part| !part.is_empty()).map(|part| Span::styled(part.to_owned(), span.style))
    });
    Line::from_iter(spans).style(line.style)
}

/// A gauge filled to `share`. Anything above zero shows, and only a whole fills it.
pub fn bar(share: f64, width: usize, style: Style) -> [Span<'static>; 2] {
    let filled = match share {
        1.0.. => width,
        _ if share > 0.0 => ((share * width as f64) as usize).max(1).min(width),
        _ => 0,
    };
    [
        Span::styled("█".repeat(filled), style),
        Span::styled("░".repeat(width - filled), theme::MUTED),
    ]
}

#[cfg(test)]
mod tests {
    use ratatui::style::Stylize;

    use super::*;

    #[test]
    fn a_cut_line_says_so() {
        assert_eq!(clip(Line::from(vec!["12".into(), "3456".red()]), 4).to_string(), "123…");
        assert_eq!(clip("1234".into(), 4).to_string(), "1234");
    }

    #[test]
    fn wrapping_keeps_styles_and_breaks_long_identifiers() {
        let rows = wrap(Line::from(vec!["to ".into(), "abcdefgh".red()]), 5);
        assert_eq!(rows, ["to".into(), Line::from("abcde".red()), Line::from("fgh".red())]);
    }
}
