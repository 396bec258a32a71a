use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;

use super::{Flow, Modal};
use crate::text::counted;
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::tui::widgets::Field;

/// The footer's search input, which has the shown screen search as the user types.
#[derive(Default)]
pub struct SearchLine {
    field: Field,
    matches: Arc<AtomicUsize>,
}

impl SearchLine {
    fn search(&self, text: &str, shell: &mut Shell) {
        let (text, matches) = (text.to_owned(), self.matches.clone());
        let search = move |app: &mut crate::tui::app::App| {
            matches.store(app.search(&text).unwrap_or(0), Relaxed)
        };
        shell.deferred.push_back(Box::new(search));
    }
}

impl Modal for SearchLine {
    fn key(&mut self, key: KeyEvent, shell: &mut Shell) -> Flow {
        match key.code {
            KeyCode::Enter => return Flow::Close,
            KeyCode::Esc => {
                self.search("", shell);
                return Flow::Close;
            }
            _ if self.field.key(key) => self.search(self.field.text(), shell),
            _ => {}
        }
        Flow::Stay
    }

    fn paste(&mut self, text: &str, shell: &mut Shell) -> Flow {
        self.field.paste(text.trim());
        self.search(self.field.text(), shell);
        Flow::Stay
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &Shell) {
        let row = Rect { y: area.bottom() - 1, height: 1, ..area };
        let [slash, input, count] =
            Layout::horizontal([2.into(), Constraint::Fill(1), 18.into()]).areas(row);
        frame.render_widget(Clear, row);
        frame.render_widget(Span::styled(" /", theme::KEY), slash);
        self.field.draw(frame, input, true);
        if !self.field.text().is_empty() {
            let matches = counted(self.matches.load(Relaxed), "match");
            frame.render_widget(Line::from(matches + " ").right_aligned(), count);
        }
    }
}
