use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::style::Color;
use ratatui::text::Line;

use super::clip;
use crate::tui::action::Common;
use crate::tui::theme;

/// The chosen row and the scroll position of a list of any length. Only visible rows are built.
#[derive(Debug, Clone, Default)]
pub struct Cursor {
    pub selected: usize,
    offset: usize,
    area: Rect,
}

impl Cursor {
    /// Carries out a vertical movement among `len` rows; false for any other action.
    pub fn step(&mut self, action: Common, len: usize) -> bool {
        let Some(moved) = self.moved(self.selected, action) else { return false };
        self.selected = moved.min(len.saturating_sub(1));
        true
    }

    /// As [`Self::step`], for text that scrolls without a chosen row.
    pub fn scroll(&mut self, action: Common) -> bool {
        self.moved(self.offset, action).map(|offset| self.offset = offset).is_some()
    }

    fn moved(&self, from: usize, action: Common) -> Option<usize> {
        let page = usize::from(self.area.height).max(2) as isize;
        let distance = match action {
            Common::Up => -1,
            Common::Down => 1,
            Common::PageUp => -page,
            Common::PageDown => page,
            Common::HalfPageUp => -page / 2,
            Common::HalfPageDown => page / 2,
            Common::Top => isize::MIN,
            Common::Bottom => isize::MAX,
            _ => return None,
        };
        Some(from.saturating_add_signed(distance))
    }

    /// Chooses the row under a click; false if the click was elsewhere.
    pub fn click(&mut self, at: Position, len: usize) -> bool {
        let row = self.offset + usize::from(at.y.saturating_sub(self.area.y));
        let hit = self.area.contains(at) && row < len;
        if hit {
            self.selected = row;
        }
        hit
    }

    /// The rows to draw in `area`, scrolled so that the chosen one is among them.
    pub fn window(&mut self, area: Rect, len: usize) -> Range<usize> {
        let height = usize::from(area.height).max(1);
        let margin = ((height - 1) / 2).min(2);
        self.selected = self.selected.min(len.saturating_sub(1));
        let lowest = (self.selected + margin + 1).saturating_sub(height);
        self.offset = self.offset.max(lowest).min(self.selected.saturating_sub(margin));
        self.visible(area, len)
    }

    fn visible(&mut self, area: Rect, len: usize) -> Range<usize> {
        let height = usize::from(area.height);
        self.area = area;
        self.offset = self.offset.min(len.saturating_sub(height));
        self.offset..len.min(self.offset + height)
    }

    /// Draws the visible rows behind a one-column gutter, which marks the chosen one with `▸`.
    pub fn draw<'a>(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        len: usize,
        focused: bool,
        mut row: impl FnMut(usize) -> Line<'a>,
    ) {
        for (index, place) in self.window(area, len).zip(area.rows()) {
            let chosen = index == self.selected;
            let mut line = row(index);
            line.spans.insert(0, if chosen { "▸" } else { " " }.into());
            frame.render_widget(clip(line, place.width), place);
            if chosen && focused {
                // One even bar; only red survives in it, since red is evidence.
                for at in place.positions() {
                    let cell = &mut frame.buffer_mut()[at];
                    let kept = Some(cell.fg).filter(|&colour| Some(colour) == theme::LISTED.fg);
                    cell.set_fg(kept.unwrap_or(Color::Reset)).set_style(theme::SELECTED);
                }
            }
        }
    }

    /// As [`Self::draw`], with no row chosen.
    pub fn draw_unchosen<'a>(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        len: usize,
        row: impl FnMut(usize) -> Line<'a>,
    ) {
        let [_, beside_gutter] = Layout::horizontal([1.into(), Constraint::Fill(1)]).areas(area);
        self.draw_rows(frame, beside_gutter, len, row);
    }

    /// Draws scrolled lines, and marks the bottom edge when more follow.
    pub fn draw_scrolled(&mut self, frame: &mut Frame, area: Rect, lines: &[Line]) {
        self.draw_rows(frame, area, lines.len(), |at| lines[at].clone());
    }

    fn draw_rows<'a>(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        len: usize,
        mut row: impl FnMut(usize) -> Line<'a>,
    ) {
        let visible = self.visible(area, len);
        for (index, place) in visible.clone().zip(area.rows()) {
            frame.render_widget(clip(row(index), place.width), place);
        }
        if visible.end < len {
            let edge = Rect { y: area.bottom(), height: 1, ..area }.intersection(frame.area());
            let more = format!(" ↓ {} more ", crate::text::grouped(len - visible.end));
            frame.render_widget(Line::from(more).right_aligned(), edge);
        }
    }
}
