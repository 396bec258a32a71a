use std::path::PathBuf;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui_textarea::TextArea;

use crate::text::plain_line;
use crate::tui::theme;

/// A one-line text input.
pub struct Field(TextArea<'static>);

impl Default for Field {
    fn default() -> Self {
        Self::new("")
    }
}

impl Field {
    pub fn new(placeholder: &str) -> Self {
        let mut area = TextArea::default();
        area.set_cursor_line_style(Style::new());
        area.set_placeholder_text(placeholder);
        area.set_placeholder_style(theme::MUTED);
        Self(area)
    }

    pub fn text(&self) -> &str {
        &self.0.lines()[0]
    }

    pub fn paste(&mut self, text: &str) {
        self.0.insert_str(plain_line(text.trim_end_matches('\n')));
    }

    /// False for a key that is not for editing a line, such as Enter, Esc, Tab or Up.
    pub fn key(&mut self, key: KeyEvent) -> bool {
        use KeyCode::{Backspace, Char, Delete, End, Home, Left, Right};
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (Char('u'), true) => drop(self.0.clear()),
            (Char('a' | 'e' | 'b' | 'f' | 'w' | 'k' | 'h'), true)
            | (Char(_), false)
            | (Backspace | Delete | Left | Right | Home | End, _) => drop(self.0.input(key)),
            _ => return false,
        }
        true
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, focused: bool) {
        self.0.set_cursor_style(if focused { theme::SELECTED } else { Style::new() });
        frame.render_widget(&self.0, area);
    }
}

/// A path as people type or drop it: maybe in quotes, maybe from `~`.
pub fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches(['\'', '"']);
    match (text.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    }
}
