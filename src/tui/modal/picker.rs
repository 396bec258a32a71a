use std::cmp::Reverse;

use crossterm::event::{KeyCode, KeyEvent};
use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32String};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use super::{Flow, Modal, dialog};
use crate::tui::app::{Update, update};
use crate::tui::screen::Screen;
use crate::tui::shell::Shell;
use crate::tui::widgets::{Cursor, Field};

/// Chooses one row of a list, which typing narrows.
pub struct Picker {
    title: String,
    rows: Vec<Line<'static>>,
    matching: Vec<usize>,
    filter: Field,
    cursor: Cursor,
    done: Option<Box<dyn FnOnce(usize) -> Update>>,
}

impl Picker {
    /// `done` gets the value that stands beside the chosen row.
    pub fn new<S: Screen, T: Send + 'static>(
        title: impl Into<String>,
        choices: impl IntoIterator<Item = (impl Into<Line<'static>>, T)>,
        done: impl FnOnce(&mut S, &mut Shell, T) + Send + 'static,
    ) -> Self {
        Self::build(title, choices, |value| update(move |screen, shell| done(screen, shell, value)))
    }

    pub(in crate::tui) fn build<T: 'static>(
        title: impl Into<String>,
        choices: impl IntoIterator<Item = (impl Into<Line<'static>>, T)>,
        done: impl FnOnce(T) -> Update + 'static,
    ) -> Self {
        let (rows, mut values): (Vec<_>, Vec<_>) =
            choices.into_iter().map(|(row, value)| (row.into(), value)).unzip();
        Self {
            title: title.into(),
            matching: (0..rows.len()).collect(),
            rows,
            filter: Field::new("type to narrow"),
            cursor: Cursor::default(),
            done: Some(Box::new(move |row| done(values.swap_remove(row)))),
        }
    }

    pub fn starting_at(mut self, row: usize) -> Self {
        self.cursor.selected = row;
        self
    }

    fn narrow(&mut self) {
        let pattern = Pattern::parse(self.filter.text(), CaseMatching::Smart, Normalization::Smart);
        let mut matcher = Matcher::default();
        let scores = self.rows.iter().enumerate().filter_map(|(index, row)| {
            let score =
                pattern.score(Utf32String::from(row.to_string()).slice(..), &mut matcher)?;
            Some((Reverse(score), index))
        });
        self.matching = itertools::sorted(scores).map(|(_, index)| index).collect();
        self.cursor.selected = 0;
    }
}

impl Modal for Picker {
    fn key(&mut self, key: KeyEvent, shell: &mut Shell) -> Flow {
        match (key.code, self.matching.get(self.cursor.selected)) {
            (KeyCode::Esc, _) => return Flow::Close,
            (KeyCode::Enter, Some(&row)) => {
                shell.deferred.extend(self.done.take().map(|done| done(row)));
                return Flow::Close;
            }
            _ if self.filter.key(key) => self.narrow(),
            _ => drop(
                shell.keys.common(key).map(|action| self.cursor.step(action, self.matching.len())),
            ),
        }
        Flow::Stay
    }

    fn paste(&mut self, text: &str, _: &mut Shell) -> Flow {
        self.filter.paste(text);
        self.narrow();
        Flow::Stay
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &Shell) {
        let title = format!("{} ({} of {})", self.title, self.matching.len(), self.rows.len());
        let keys = [("↑/↓", "move"), ("Enter", "choose"), ("Esc", "close")];
        let inside = dialog(frame, area, &title, self.rows.len() + 1, &keys);
        let [filter, list] = Layout::vertical([1.into(), Constraint::Fill(1)]).areas(inside);
        self.filter.draw(frame, filter, true);
        let row = |at: usize| self.rows[self.matching[at]].clone();
        self.cursor.draw(frame, list, self.matching.len(), true, row);
    }
}
