//! Dialogs. They stack, and the top one takes all input.

mod commands;
mod pager;
mod picker;
mod prompt;
mod search;

pub(super) use commands::{help, palette};
pub use pager::Pager;
pub use picker::Picker;
pub use prompt::Prompt;
pub(super) use search::SearchLine;

use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Padding};

use super::shell::Shell;
use super::{theme, widgets};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Stay,
    Close,
}

pub trait Modal: 'static {
    fn key(&mut self, key: KeyEvent, shell: &mut Shell) -> Flow;

    fn paste(&mut self, _text: &str, _shell: &mut Shell) -> Flow {
        Flow::Stay
    }

    /// `area` is the whole terminal.
    fn draw(&mut self, frame: &mut Frame, area: Rect, shell: &Shell);
}

/// The room for text in a dialog.
pub fn dialog_width(area: Rect) -> u16 {
    area.width.saturating_sub(8).min(88)
}

/// Draws a centred box of up to `rows`, with its keys on the bottom edge, and returns its inside.
pub fn dialog(
    frame: &mut Frame,
    area: Rect,
    title: &str,
    rows: usize,
    keys: &[(&str, &str)],
) -> Rect {
    let height = (rows + 2).min(usize::from(area.height.saturating_sub(2))) as u16;
    let place =
        area.centered(Constraint::Length(dialog_width(area) + 4), Constraint::Length(height));
    let keys = keys.iter().flat_map(|(key, text)| {
        [
            Span::styled(format!(" {key}"), theme::KEY),
            Span::styled(format!(" {text} "), ratatui::style::Style::reset()),
        ]
    });
    // The screen behind steps back; the row of tabs keeps its badges.
    let behind = Rect { y: area.y + 1, height: area.height.saturating_sub(2), ..area };
    frame.buffer_mut().set_style(behind, ratatui::style::Style::reset().patch(theme::MUTED));
    frame.render_widget(Clear, place);
    let block = widgets::pane(title, true).title_bottom(Line::from_iter(keys));
    widgets::framed(frame, place, block.padding(Padding::horizontal(1)))
}
