//! The Trace screen: the coins' path as a foldable tree, and where every satoshi ended.

mod asking;
mod detail;
mod draw;
mod exposure;
mod keys;
mod limits;
mod means;
mod tree;

use std::collections::BTreeMap;

use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use super::action::{Common, Global, Hint};
use super::screen::Screen;
use super::shell::Shell;
use super::widgets::{Cursor, Pattern};
use crate::chain::Gap;
use crate::trace::Question;
use asking::{Fetching, Setting, Shown};
pub use keys::Action;

#[derive(Default)]
pub struct Tracing {
    /// What the session was like when the screen last looked.
    setting: Option<Setting>,
    /// The latest question, which `shown` answers once its job is done.
    question: Option<Question>,
    /// The latest question for each start and direction, with the analyst's overrides.
    asked: BTreeMap<String, Question>,
    /// What Esc goes back to.
    earlier: Vec<Question>,
    fetching: Option<Fetching>,
    shown: Option<Shown>,
    problem: Option<String>,
    focus: Pane,
    rows: Cursor,
    ends: Cursor,
    detail: Cursor,
    pattern: Pattern,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Pane {
    #[default]
    Tree,
    Ends,
    Detail,
}

impl Screen for Tracing {
    type Action = Action;
    const TAB: Global = Global::Trace;

    fn refresh(&mut self, shell: &mut Shell) {
        self.follow_session(shell);
    }

    fn act(&mut self, action: Action, shell: &mut Shell) {
        self.perform(action, shell);
    }

    fn common(&mut self, action: Common, shell: &mut Shell) -> bool {
        self.navigate(action, shell)
    }

    fn search(&mut self, pattern: &Pattern, _: &mut Shell) -> Option<usize> {
        let matches = self.shown.as_ref()?.tree.matches(pattern);
        self.pattern = pattern.clone();
        let here = self.chosen_row()?;
        let next = matches.iter().find(|&&row| row >= here).or(matches.first());
        next.into_iter().for_each(|&row| self.choose(row));
        Some(matches.len())
    }

    fn click(&mut self, at: Position, _: &mut Shell) {
        let Some(Shown { tree, .. }) = &self.shown else { return };
        if self.rows.click(at, tree.visible.len()) {
            self.focus = Pane::Tree;
        } else if self.ends.click(at, tree.trace().ends.len()) {
            self.focus = Pane::Ends;
        }
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, shell: &Shell) {
        self.draw_panes(frame, area, shell);
    }

    fn hints(&self, shell: &Shell) -> Vec<Hint> {
        self.useful_keys(shell)
    }

    fn gaps(&self, _: &Shell) -> Vec<Gap> {
        self.shown.as_ref().map(|shown| shown.tree.trace().gaps.clone()).unwrap_or_default()
    }
}

impl Tracing {
    /// As a place in the outline.
    fn chosen_row(&self) -> Option<usize> {
        let visible = &self.shown.as_ref()?.tree.visible;
        visible.get(self.rows.selected).or(visible.last()).copied()
    }

    /// Opens whatever hides the row.
    fn choose(&mut self, row: usize) {
        if let Some(shown) = &mut self.shown {
            (self.rows.selected, self.detail) = (shown.tree.reveal(row), Cursor::default());
        }
    }
}
