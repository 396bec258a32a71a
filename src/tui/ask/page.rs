//! The prompt's text: scrolled and searched, or edited in place.

use crossterm::event::{KeyCode, KeyEvent};
use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Text};
use ratatui_textarea::{CursorMove, TextArea, WrapMode};

use crate::format::Subject;
use crate::subgraph::NodeId;
use crate::text::plain;
use crate::tui::action::Common;
use crate::tui::layers::View;
use crate::tui::theme;
use crate::tui::widgets::{Cursor, Pattern, wrap};

/// The text area wraps all of its text on every key, so past this size it scrolls sideways.
const WRAPPED_BYTES: usize = 64_000;

#[derive(Default)]
pub(super) struct Page {
    /// Its chosen row is the first line that shows.
    top: Cursor,
    /// Until then it shows the query, which is the part that changes.
    has_moved: bool,
    pattern: Pattern,
    editor: Option<TextArea<'static>>,
    /// Where it was last drawn.
    pub area: Rect,
}

impl Page {
    pub fn is_editing(&self) -> bool {
        self.editor.is_some()
    }

    /// Counted from 1.
    pub fn line(&self) -> usize {
        1 + self.editor.as_ref().map_or(self.top.selected, |editor| editor.cursor().0)
    }

    /// With the cursor where the user has scrolled to, or else at the end, after the task.
    pub fn start_editing(&mut self, text: &str) {
        let mut editor = TextArea::from(text.split('\n'));
        editor.set_cursor_line_style(Style::new());
        if text.len() <= WRAPPED_BYTES {
            editor.set_wrap_mode(WrapMode::WordOrGlyph);
        }
        editor.move_cursor(match u16::try_from(self.top.selected) {
            Ok(row) if self.has_moved => CursorMove::Jump(row, 0),
            _ => CursorMove::Bottom,
        });
        self.editor = Some(editor);
    }

    pub fn stop_editing(&mut self) {
        if let Some(editor) = self.editor.take() {
            self.go_to(editor.cursor().0.saturating_sub(2));
        }
    }

    /// The new text, if the key changed it.
    pub fn type_key(&mut self, key: KeyEvent) -> Option<String> {
        if key.code == KeyCode::Esc {
            self.stop_editing();
        }
        let editor = self.editor.as_mut()?;
        editor.input(key).then(|| editor.lines().join("\n"))
    }

    pub fn paste(&mut self, text: &str) -> Option<String> {
        let editor = self.editor.as_mut()?;
        editor.insert_str(plain(text)).then(|| editor.lines().join("\n"))
    }

    pub fn step(&mut self, action: Common, text: &str) -> bool {
        let (top, mut matches) = (self.top.selected, self.matches(text).into_iter());
        let found = match action {
            Common::NextMatch => matches.clone().find(|&line| line > top).or(matches.next()),
            Common::PreviousMatch => {
                matches.clone().rfind(|&line| line < top).or(matches.next_back())
            }
            _ => self.top.step(action, text.lines().count()).then_some(self.top.selected),
        };
        found.map(|line| self.go_to(line)).is_some()
    }

    fn go_to(&mut self, line: usize) {
        (self.top.selected, self.has_moved) = (line, true);
    }

    pub fn search(&mut self, text: &str, pattern: &Pattern) -> usize {
        self.pattern = pattern.clone();
        let (matches, top) = (self.matches(text), self.top.selected);
        matches.iter().find_or_first(|&&line| line >= top).inspect(|&&line| self.go_to(line));
        matches.len()
    }

    fn matches(&self, text: &str) -> Vec<usize> {
        text.lines().positions(|line| self.pattern.matches(line)).collect()
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, text: &str) {
        self.area = area;
        if let Some(editor) = &self.editor {
            return frame.render_widget(editor, area);
        }
        let (count, height) = (text.lines().count(), usize::from(area.height));
        if !self.has_moved {
            self.top.selected =
                text.lines().position(|line| line.starts_with("## Query")).unwrap_or(0);
        }
        self.top.window(area, count);
        let rows = |line| wrap(self.styled(line, area), area.width);
        // The last lines fill the pane, so that the end of the text is its bottom edge.
        let mut used = 0;
        let last_lines = text.lines().rev().take_while(|&line| {
            used += rows(line).len();
            used <= height
        });
        let top = self.top.selected.min(count - last_lines.count());
        frame.render_widget(
            Text::from_iter(text.lines().skip(top).flat_map(rows).take(height)),
            area,
        );
        self.top.selected = top;
    }

    fn styled(&self, line: &str, area: Rect) -> Line<'static> {
        let line = &line[..line.floor_char_boundary(area.area() as usize)];
        let is_node = line.contains(": {in_degree: ");
        match line.split(' ').next().and_then(|word| word.parse::<NodeId>().ok()) {
            Some(id) if is_node => {
                let view = View {
                    columns: 0..line.len(),
                    pattern: &self.pattern,
                    style_of: &|_| theme::ACCENT,
                };
                view.line(line, Subject::Node(id), None)
            }
            _ if self.pattern.matches(line) => Line::styled(line.to_owned(), theme::MATCH),
            _ if line.starts_with("## ") => Line::styled(line.to_owned(), theme::KEY),
            _ if line.starts_with("Layer ") => Line::styled(line.to_owned(), Modifier::BOLD),
            _ => line.to_owned().into(),
        }
    }
}
