//! The chosen community's members, the strongest evidence first.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::browser::Browser;
use crate::community::{Analysis, EvidenceClass};
use crate::text::{abbreviated, grouped, plain_line};
use crate::tui::theme;
use crate::tui::widgets::{framed, pane};

/// From this width on, a row has room for a whole address.
const WIDE: u16 = 100;

/// A wallet's sign, the same in the list and in the picture.
pub fn mark(analysis: &Analysis, node: u32, class: Option<EvidenceClass>) -> Span<'static> {
    let is_service = analysis.evidence.service(node).is_some();
    match class {
        Some(class) if class.implicates() => theme::evidence_mark(class),
        _ if is_service => Span::styled("■", theme::SERVICE),
        None | Some(EvidenceClass::CommunityOnly) => Span::raw("○"),
        Some(class) => theme::evidence_mark(class),
    }
}

/// For words. Other colours stay on the sign, as they are hard to read on some backgrounds.
pub fn class_style(class: Option<EvidenceClass>) -> Style {
    if class.is_some_and(EvidenceClass::implicates) { theme::LISTED } else { Style::new() }
}

impl Browser {
    pub fn draw_members(&mut self, frame: &mut Frame, area: Rect, focused: bool) {
        let Some(view) = self.view.clone().filter(|_| self.table.chosen().is_some()) else {
            return frame.render_widget(pane("Members", focused), area);
        };
        let (roster, analysis) = (&view.roster, &*self.analysis);
        let count = roster.order.len();
        let place = format!(" {} of {} ", grouped(self.members.selected + 1), grouped(count));
        let place = Line::from(Span::styled(place, Style::reset())).right_aligned();
        let inside = framed(frame, area, pane("Members", focused).title(place));
        let mut cursor = self.members.clone();
        cursor.draw(frame, inside, count, focused, |row| {
            let member = roster.order[row] as usize;
            let (node, class) = (roster.nodes[member], roster.classes[member]);
            let address = plain_line(analysis.address(self.shown_address(node)));
            let address = match inside.width >= WIDE {
                true => format!("{address:<42}"),
                false => format!("{:<14}", abbreviated(&address)),
            };
            let mut style = class_style(class);
            if self.search.address_in(node).is_some() {
                style = style.patch(theme::MATCH);
            }
            let mut line = Line::from(mark(analysis, node, class));
            line.extend([Span::raw(" "), Span::styled(address, style)]);
            if let Some(class) = class {
                line.push_span(Span::styled(
                    format!(" {}", class.short_name()),
                    class_style(Some(class)),
                ));
            }
            if let Some(label) = analysis.label(node) {
                line.push_span(format!(" {}", plain_line(label)));
            }
            line
        });
        self.members = cursor;
    }
}
