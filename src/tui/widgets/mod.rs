//! Parts that several screens draw with.

mod cursor;
mod field;
mod lines;
mod pattern;

pub use cursor::Cursor;
pub use field::{Field, typed_number, typed_path};
pub use lines::{bar, clip, spread, wrap};
pub use pattern::Pattern;

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, BorderType};

use super::theme;

/// A titled box. The focused one has a coloured, heavy border.
pub fn pane(title: impl AsRef<str>, focused: bool) -> Block<'static> {
    let title = Span::raw(format!(" {} ", title.as_ref())).bold();
    match focused {
        true => Block::bordered()
            .border_type(BorderType::Thick)
            .border_style(theme::ACCENT)
            .title(title),
        false => {
            Block::bordered().border_style(theme::MUTED).title(title.style(Style::reset().bold()))
        }
    }
}

/// Draws a block, and returns the room inside it.
pub fn framed(frame: &mut Frame, area: Rect, block: Block) -> Rect {
    let inner = block.inner(area);
    frame.render_widget(block, area);
    inner
}

/// Says in the middle of an area why it is empty, and what to do.
pub fn placeholder<'a>(frame: &mut Frame, area: Rect, text: impl Into<Text<'a>>) {
    let lines = wrap(text, area.width.saturating_sub(4).min(72));
    let middle = area.centered_vertically(Constraint::Length(lines.len() as u16));
    frame.render_widget(Text::from_iter(lines.into_iter().map(Line::centered)), middle);
}
