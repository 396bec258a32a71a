//! Styles from the terminal's own palette. Whatever a colour says, a symbol or word says too.

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span, Text};

use crate::chain::Gap;
use crate::community::EvidenceClass;

pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const KEY: Style = ACCENT.add_modifier(Modifier::BOLD);
pub const MUTED: Style = Style::new().fg(Color::DarkGray);
pub const SELECTED: Style = Style::new().add_modifier(Modifier::REVERSED);
pub const MATCH: Style = Style::new().add_modifier(Modifier::UNDERLINED.union(Modifier::BOLD));
/// Only for a listed address and its wallet.
pub const LISTED: Style = Style::new().fg(Color::Red).add_modifier(Modifier::BOLD);
/// A link to a listed address that is no accusation.
pub const RELATED: Style = Style::new().fg(Color::Magenta);
pub const SERVICE: Style = Style::new().fg(Color::Blue);
pub const GOOD: Style = Style::new().fg(Color::Green);
/// For a mark or a word: sentences in yellow are hard to read on white.
pub const GAP: Style = Style::new().fg(Color::Yellow).add_modifier(Modifier::BOLD);
pub const BADGE: Style = Style::new().fg(Color::Black).bg(Color::Yellow);

pub const GAP_MARK: &str = "▲";

pub fn evidence(class: EvidenceClass) -> Style {
    match class {
        _ if class.implicates() => LISTED,
        EvidenceClass::PaidListed => GOOD,
        EvidenceClass::Dust | EvidenceClass::CommunityOnly => MUTED,
        _ => RELATED,
    }
}

pub fn evidence_mark(class: EvidenceClass) -> Span<'static> {
    Span::styled(class.symbol().to_string(), evidence(class))
}

/// A sentence marked as a gap or a warning.
pub fn warning(text: impl Into<String>) -> Line<'static> {
    Line::from(vec![Span::styled(format!("{GAP_MARK} "), GAP), Span::raw(text.into())])
}

pub fn gap_list(gaps: &[Gap]) -> Text<'static> {
    gaps.iter().map(|gap| warning(gap.to_string())).collect()
}
