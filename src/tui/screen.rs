//! What a screen provides to the shell.

use std::any::Any;

use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use super::action::{ActionId, Actions, Common, Global, Hint};
use super::shell::Shell;
use super::widgets::Pattern;
use crate::chain::Gap;

/// Add an implementation to `app::screens`. It is made anew for each case. Nothing here may block: slow work goes to
/// [`Shell::spawn`].
pub trait Screen: Default + 'static {
    type Action: Actions;
    /// The action that goes to this screen; its name is the tab's title.
    const TAB: Global;

    /// Runs before each draw while the screen is shown. Compare what it was built from with the
    /// session here, and start whatever job brings it up to date.
    fn refresh(&mut self, _shell: &mut Shell) {}

    /// Runs on every screen, shown or not, when the session's exploration is replaced.
    fn seed_changed(&mut self, _shell: &mut Shell) {}

    fn act(&mut self, action: Self::Action, shell: &mut Shell);

    /// Returns false if the action means nothing now. An unused `Back` cancels running work.
    fn common(&mut self, action: Common, shell: &mut Shell) -> bool;

    /// Called as the user types a search, and with an empty pattern when it is dropped. Returns the
    /// number of matches, or `None` if the screen has no search.
    fn search(&mut self, _pattern: &Pattern, _shell: &mut Shell) -> Option<usize> {
        None
    }

    /// Sees each key before the keymap does, and returns true if a text field took it.
    fn type_key(&mut self, _key: KeyEvent, _shell: &mut Shell) -> bool {
        false
    }

    fn paste(&mut self, _text: &str, _shell: &mut Shell) {}

    fn click(&mut self, _at: Position, _shell: &mut Shell) {}

    /// The area is at least 40×10.
    fn draw(&mut self, frame: &mut Frame, area: Rect, shell: &Shell);

    /// The keys that work now, the most useful first: the footer shows as many as fit.
    fn hints(&self, shell: &Shell) -> Vec<Hint>;

    /// What this screen's content lacks, for the header.
    fn gaps(&self, shell: &Shell) -> Vec<Gap> {
        shell.gaps()
    }
}

/// A screen with its action type erased.
pub(super) trait AnyScreen: Any {
    fn tab(&self) -> Global;
    fn scope(&self) -> &'static str;
    fn actions(&self) -> Vec<ActionId>;
    fn refresh(&mut self, shell: &mut Shell);
    fn seed_changed(&mut self, shell: &mut Shell);
    fn perform(&mut self, action: ActionId, shell: &mut Shell) -> bool;
    fn search(&mut self, pattern: &Pattern, shell: &mut Shell) -> Option<usize>;
    fn type_key(&mut self, key: KeyEvent, shell: &mut Shell) -> bool;
    fn paste(&mut self, text: &str, shell: &mut Shell);
    fn click(&mut self, at: Position, shell: &mut Shell);
    fn draw(&mut self, frame: &mut Frame, area: Rect, shell: &Shell);
    fn hints(&self, shell: &Shell) -> Vec<Hint>;
    fn gaps(&self, shell: &Shell) -> Vec<Gap>;
}

impl<S: Screen> AnyScreen for S {
    fn tab(&self) -> Global {
        S::TAB
    }

    fn scope(&self) -> &'static str {
        S::Action::SCOPE
    }

    fn actions(&self) -> Vec<ActionId> {
        S::Action::ids()
    }

    fn refresh(&mut self, shell: &mut Shell) {
        Screen::refresh(self, shell);
    }

    fn seed_changed(&mut self, shell: &mut Shell) {
        Screen::seed_changed(self, shell);
    }

    fn perform(&mut self, action: ActionId, shell: &mut Shell) -> bool {
        match S::Action::from_id(action) {
            Some(own) => {
                self.act(own, shell);
                true
            }
            None => Common::from_id(action).is_some_and(|common| self.common(common, shell)),
        }
    }

    fn search(&mut self, pattern: &Pattern, shell: &mut Shell) -> Option<usize> {
        Screen::search(self, pattern, shell)
    }

    fn type_key(&mut self, key: KeyEvent, shell: &mut Shell) -> bool {
        Screen::type_key(self, key, shell)
    }

    fn paste(&mut self, text: &str, shell: &mut Shell) {
        Screen::paste(self, text, shell);
    }

    fn click(&mut self, at: Position, shell: &mut Shell) {
        Screen::click(self, at, shell);
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, shell: &Shell) {
        Screen::draw(self, frame, area, shell);
    }

    fn hints(&self, shell: &Shell) -> Vec<Hint> {
        Screen::hints(self, shell)
    }

    fn gaps(&self, shell: &Shell) -> Vec<Gap> {
        Screen::gaps(self, shell)
    }
}
