//! The Communities screen: a ranked table, and the chosen community's picture and members.

mod board;
mod browser;
mod canvas;
mod detail;
mod draw;
mod export;
mod keys;
mod members;
mod merges;
mod methods;
mod navigation;
mod plots;
mod search;
mod table;

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use super::action::{Common, Global, Hint};
use super::screen::Screen;
use super::shell::Shell;
use super::widgets::Pattern;
use crate::chain::Gap;
use crate::community::Analysis;
use browser::Browser;
pub use keys::Action;

#[derive(Default)]
pub struct Communities {
    /// The analysis that `browser` shows, or is being prepared for.
    followed: Option<Arc<Analysis>>,
    browser: Option<Browser>,
    /// The address to choose in the next browser, in place of the seed.
    wanted: Option<String>,
    arrangement: Arrangement,
}

/// What outlasts a change of method.
#[derive(Debug, Clone, Copy, Default)]
struct Arrangement {
    focus: Pane,
    /// The focused pane fills the screen.
    maximised: bool,
    /// The rank plots take the picture's place.
    plots: bool,
    /// The details are the chosen member's, not the community's.
    of_member: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Pane {
    #[default]
    Table,
    Members,
    Picture,
    Detail,
}

impl Screen for Communities {
    type Action = Action;
    const TAB: Global = Global::Communities;

    fn refresh(&mut self, shell: &mut Shell) {
        let current = shell.session.analysis.clone();
        if current.as_ref().map(Arc::as_ptr) != self.followed.as_ref().map(Arc::as_ptr) {
            let chosen = self.browser.take().and_then(|old| old.chosen_address().map(String::from));
            self.wanted = self.wanted.take().or(chosen);
            self.followed = current.clone();
            if let Some(analysis) = current {
                Browser::prepare(analysis, shell);
            }
        }
        if let Some(browser) = &mut self.browser {
            browser.refresh(shell);
        }
    }

    fn seed_changed(&mut self, _: &mut Shell) {
        (self.followed, self.browser, self.wanted) = (None, None, None);
    }

    fn act(&mut self, action: Action, shell: &mut Shell) {
        self.perform(action, shell);
    }

    fn common(&mut self, action: Common, shell: &mut Shell) -> bool {
        let browser = self.browser.as_mut();
        browser.is_some_and(|browser| browser.navigate(action, &mut self.arrangement, shell))
    }

    fn search(&mut self, pattern: &Pattern, _: &mut Shell) -> Option<usize> {
        Some(self.browser.as_mut()?.search(pattern))
    }

    fn click(&mut self, at: Position, _: &mut Shell) {
        if let Some(browser) = &mut self.browser {
            browser.click(at, &mut self.arrangement);
        }
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, shell: &Shell) {
        match &mut self.browser {
            Some(browser) => browser.draw(frame, area, self.arrangement, shell),
            None => draw::absence(frame, area, shell),
        }
    }

    fn hints(&self, shell: &Shell) -> Vec<Hint> {
        self.footer(shell)
    }

    fn gaps(&self, shell: &Shell) -> Vec<Gap> {
        self.browser.as_ref().map_or_else(|| shell.gaps(), |browser| browser.gaps.clone())
    }
}
