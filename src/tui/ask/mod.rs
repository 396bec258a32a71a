//! The Ask screen: a prompt with its size and cost, and each model's reply with its checks.

mod add_model;
mod choosing;
mod column;
mod drafting;
mod draw;
mod keys;
mod order;
mod page;
mod replies;
mod sending;
mod sets;
mod setup;

use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use super::action::{Common, Global, Hint};
use super::screen::Screen;
use super::shell::Shell;
use super::widgets::Pattern;
use crate::chain::Gap;
pub use add_model::add_model;
use choosing::Panel;
use drafting::Drafting;
pub use keys::Action;
use page::Page;
use replies::Replies;
pub use sets::set_up_references;

#[derive(Default)]
pub struct Ask {
    panel: Panel,
    drafting: Drafting,
    page: Page,
    replies: Replies,
    focus: Focus,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Focus {
    #[default]
    Prompt,
    Replies,
}

impl Screen for Ask {
    type Action = Action;
    const TAB: Global = Global::Ask;

    fn refresh(&mut self, shell: &mut Shell) {
        let models_changed = self.panel.refresh(&shell.context);
        self.follow_session(models_changed, shell);
        self.find_conversations(shell);
    }

    fn act(&mut self, action: Action, shell: &mut Shell) {
        self.perform(action, shell);
    }

    fn common(&mut self, action: Common, shell: &mut Shell) -> bool {
        self.navigate(action, shell)
    }

    fn search(&mut self, pattern: &Pattern, _: &mut Shell) -> Option<usize> {
        match self.focus {
            Focus::Prompt => {
                Some(self.page.search(&self.drafting.draft.as_ref()?.prompt.text, pattern))
            }
            Focus::Replies => Some(self.replies.column()?.search(pattern)),
        }
    }

    fn type_key(&mut self, key: KeyEvent, shell: &mut Shell) -> bool {
        let is_editing = self.page.is_editing();
        if let Some(text) = self.page.type_key(key) {
            self.take_edit(text, shell);
        }
        is_editing
    }

    fn paste(&mut self, text: &str, shell: &mut Shell) {
        if let Some(text) = self.page.paste(text) {
            self.take_edit(text, shell);
        }
    }

    fn click(&mut self, at: Position, _: &mut Shell) {
        if self.page.area.contains(at) {
            self.focus = Focus::Prompt;
        } else if !self.page.is_editing() && self.replies.click(at) {
            self.focus = Focus::Replies;
        }
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, shell: &Shell) {
        self.draw_panes(frame, area, shell);
    }

    fn hints(&self, shell: &Shell) -> Vec<Hint> {
        self.footer(shell)
    }

    fn gaps(&self, shell: &Shell) -> Vec<Gap> {
        let (gaps, shots) = match (self.focus, self.replies.shown(), &self.drafting.draft) {
            (Focus::Replies, Some(conversation), _) => (&conversation.gaps, &conversation.shots),
            (_, _, Some(draft)) => (&draft.prompt.gaps, &draft.prompt.shots),
            _ => return shell.gaps(),
        };
        let skipped = self
            .drafting
            .problems()
            .map(|problem| Gap::missing("a reference was skipped").about(problem));
        gaps.iter().cloned().chain(shots.warning().map(Gap::missing)).chain(skipped).collect()
    }
}
