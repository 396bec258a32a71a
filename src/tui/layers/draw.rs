//! The layout of the Layers screen, and its text pane.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::marks::Marks;
use super::{Layers, Pane, highlight, sidebar};
use crate::format::Subject;
use crate::text::grouped;
use crate::tui::action::Global;
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::tui::widgets::{framed, pane, placeholder};

/// From this width on, the details stand beside the text and not under it.
const THREE_COLUMNS: u16 = 170;
/// The cursor, the mark and the pin.
const GUTTER: usize = 3;
/// Room for the fixed id and the brackets around a link.
const LINK_MARGIN: usize = 12;

impl Layers {
    pub(super) fn draw_panes(&mut self, frame: &mut Frame, area: Rect, shell: &Shell) {
        let (Some(shown), Some(exploration)) = (&self.shown, &shell.session.exploration) else {
            let text = match shell.jobs.is_idle() {
                true => format!(
                    "No seed is open. {} goes to the start screen.",
                    shell.keys.key(Global::Start)
                ),
                false => "Loading…".into(),
            };
            return placeholder(frame, area, text);
        };
        let side_width = if area.width >= 110 { 30 } else { 24 };
        let [side, main] =
            Layout::horizontal([side_width.min(area.width / 3).into(), Constraint::Fill(1)])
                .areas(area);
        let detail_height = match self.focus {
            Pane::Detail => area.height * 2 / 3,
            _ => (area.height * 9 / 21).min(14),
        };
        let [text, detail] = match area.width >= THREE_COLUMNS {
            true => Layout::horizontal([Constraint::Fill(1), 52.into()]).areas(main),
            false => Layout::vertical([Constraint::Fill(1), detail_height.into()]).areas(main),
        };
        let layer_count =
            exploration.subgraph.layers().len().min(usize::from(area.height / 2).saturating_sub(2));
        let [layers, cetras] =
            Layout::vertical([(layer_count as u16 + 2).into(), Constraint::Fill(1)]).areas(side);

        sidebar::draw_layers(frame, layers, shown, &mut self.layers, self.focus == Pane::Layers);
        let target = self.visits.last().map_or(0, |visit| visit.nodes);
        sidebar::draw_cetras(frame, cetras, shown, target, &shell.context.config);
        let marks = Marks { exploration, session: &shell.session };
        let chosen = self.chosen();
        self.detail.draw(frame, detail, &marks, shown, chosen, self.focus == Pane::Detail);
        self.draw_text(frame, text, &marks, shell);
    }

    fn draw_text(&mut self, frame: &mut Frame, area: Rect, marks: &Marks, shell: &Shell) {
        let Some(shown) = &self.shown else { return };
        let config = &shell.context.config;
        let title = match config.subgraph.extraction {
            crate::subgraph::Extraction::Basd if marks.exploration.ledger.is_some() => {
                format!("{} · BASD tree", config.sampling.format.title())
            }
            _ => config.sampling.format.title().into(),
        };
        let (selected, count) = (self.lines.selected, shown.text.line_count());
        let place = Line::from(format!(" line {} of {} ", grouped(selected + 1), grouped(count)))
            .right_aligned();
        let inside = framed(frame, area, pane(title, self.focus == Pane::Text).title(place));

        let width = usize::from(inside.width).saturating_sub(GUTTER);
        let link =
            self.link.and_then(|link| highlight::links(shown.text.line(selected)?.0).nth(link));
        let link = link.map(|(range, _)| range);
        if let Some(link) = &link {
            self.shift =
                self.shift.max((link.end + LINK_MARGIN).saturating_sub(width)).min(link.start);
        }
        let view = highlight::View {
            columns: self.shift..self.shift + width,
            pattern: &self.pattern,
            style_of: &|id| marks.id_style(id),
        };
        self.lines.draw(frame, inside, count, self.focus == Pane::Text, |number| {
            let Some((text, subject)) = shown.text.line(number) else { return Line::default() };
            let mut line = view.line(text, subject, link.clone().filter(|_| number == selected));
            let gutter = match subject {
                Subject::Node(id) if shown.pins.contains(&id) => {
                    [marks.mark(id), Span::styled("*", theme::KEY)]
                }
                Subject::Node(id) => [marks.mark(id), " ".into()],
                _ => [" ".into(), " ".into()],
            };
            line.spans.splice(0..0, gutter);
            line
        });
    }
}
