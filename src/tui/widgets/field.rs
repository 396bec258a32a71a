use std::path::PathBuf;

use anyhow::{Context, Result};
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

/// As people type them: `8000`, `8,000` or `8k`.
pub fn typed_number(text: &str) -> Result<usize> {
    let text = text.trim().to_lowercase();
    let (digits, scale) =
        text.strip_suffix('k').map_or((text.as_str(), 1), |digits| (digits, 1000));
    let mut groups = digits.split([',', '_', ' ']);
    let number = groups.clone().collect::<String>().parse::<usize>().ok();
    let is_grouped = groups.by_ref().skip(1).all(|group| group.len() == 3);
    let number = number.and_then(|number| number.checked_mul(scale));
    number
        .filter(|&number| number > 0 && is_grouped)
        .context("give a whole number above 0, such as 8000 or 8k")
}

#[cfg(test)]
mod tests {
    use super::typed_number;

    #[test]
    fn typed_numbers_are_read_as_typed_but_never_guessed() {
        assert_eq!(["8000", " 8,000", "8K"].map(|text| typed_number(text).unwrap()), [8000; 3]);
        assert!(["1,5k", "1.5", "0", "-3", ""].iter().all(|text| typed_number(text).is_err()));
    }
}
