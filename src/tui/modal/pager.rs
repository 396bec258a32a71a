use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Text};

use super::{Flow, Modal, dialog, dialog_width};
use crate::tui::action::{ActionId, Actions, Common, Global};
use crate::tui::app::{App, Update, update};
use crate::tui::screen::Screen;
use crate::tui::shell::Shell;
use crate::tui::widgets::{Cursor, wrap};

/// Text to read, scroll or copy, and maybe to agree to.
pub struct Pager {
    title: String,
    text: Text<'static>,
    wrapped: (u16, Vec<Line<'static>>),
    scroll: Cursor,
    confirm: Option<(&'static str, Update)>,
    also_confirms: Option<ActionId>,
}

impl Pager {
    pub fn new(title: impl Into<String>, text: impl Into<Text<'static>>) -> Self {
        let (title, text) = (title.into(), text.into());
        Self {
            title,
            text,
            wrapped: (0, Vec::new()),
            scroll: Cursor::default(),
            confirm: None,
            also_confirms: None,
        }
    }

    /// Enter then reads `verb`, and runs `agreed`.
    pub fn confirm<S: Screen>(
        self,
        verb: &'static str,
        agreed: impl FnOnce(&mut S, &mut Shell) + Send + 'static,
    ) -> Self {
        Self { confirm: Some((verb, update(agreed))), ..self }
    }

    /// For a text that names this action's key: the key then confirms too.
    pub fn also_on(self, action: impl Actions) -> Self {
        Self { also_confirms: Some(action.id()), ..self }
    }

    pub fn confirm_on_shell(
        self,
        verb: &'static str,
        agreed: impl FnOnce(&mut Shell) + Send + 'static,
    ) -> Self {
        Self { confirm: Some((verb, Box::new(|app: &mut App| agreed(&mut app.shell)))), ..self }
    }
}

impl Modal for Pager {
    fn key(&mut self, key: KeyEvent, shell: &mut Shell) -> Flow {
        let confirms =
            self.also_confirms.is_some_and(|id| shell.keys.action(id.scope, key) == Some(id));
        match if confirms { Some(Common::Open) } else { shell.keys.common(key) } {
            Some(Common::Open) => {
                shell.deferred.extend(self.confirm.take().map(|(_, agreed)| agreed));
                return Flow::Close;
            }
            Some(Common::Back) => return Flow::Close,
            Some(Common::Copy) => shell.copy(self.text.to_string()),
            Some(action) => drop(self.scroll.scroll(action)),
            None if shell.keys.action(Global::SCOPE, key) == Some(Global::Quit.id()) => {
                return Flow::Close;
            }
            None => {}
        }
        Flow::Stay
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, shell: &Shell) {
        let width = dialog_width(area);
        if self.wrapped.0 != width {
            self.wrapped = (width, wrap(self.text.clone(), width));
        }
        let [open, back, copy] =
            [Common::Open, Common::Back, Common::Copy].map(|action| shell.keys.key(action));
        let keys = match &self.confirm {
            Some((verb, _)) => [(&*open, *verb), (&*back, "cancel")],
            None => [(&*back, "close"), (&*copy, "copy")],
        };
        let inside = dialog(frame, area, &self.title, self.wrapped.1.len(), &keys);
        self.scroll.draw_scrolled(frame, inside, &self.wrapped.1);
    }
}
