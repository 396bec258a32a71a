//! The Layers screen: a seed's hop layers as text, under a live token count.

mod detail;
mod draw;
mod facts;
mod features;
mod highlight;
mod keys;
mod loading;
mod marks;
mod navigation;
mod sampling;
mod search;
mod sidebar;

use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use super::action::{Common, Global, Hint};
use super::screen::Screen;
use super::shell::Shell;
use super::widgets::{Cursor, Pattern};
use crate::chain::Gap;
use crate::subgraph::NodeId;
use detail::Detail;
pub(super) use highlight::View;
pub use keys::Action;
use loading::Visit;
use sampling::Shown;
pub(super) use sampling::next_size;

#[derive(Default)]
pub struct Layers {
    /// The seeds opened so far; the last is shown.
    visits: Vec<Visit>,
    shown: Option<Shown>,
    /// What `b` fits the sample to, if not to the smallest window.
    budget: Option<usize>,
    focus: Pane,
    lines: Cursor,
    layers: Cursor,
    detail: Detail,
    /// Which of the chosen line's ids Enter follows.
    link: Option<usize>,
    /// Columns scrolled off to the left.
    shift: usize,
    /// The nodes from which ids were followed.
    trail: Vec<NodeId>,
    pattern: Pattern,
    /// In the whole subgraph, not only in the sample.
    matches: Vec<NodeId>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Pane {
    Layers,
    #[default]
    Text,
    Detail,
}

impl Screen for Layers {
    type Action = Action;
    const TAB: Global = Global::Layers;

    fn act(&mut self, action: Action, shell: &mut Shell) {
        if self.shown.is_some() {
            self.perform(action, shell);
        }
    }

    fn common(&mut self, action: Common, shell: &mut Shell) -> bool {
        self.shown.is_some() && self.navigate(action, shell)
    }

    fn search(&mut self, pattern: &Pattern, shell: &mut Shell) -> Option<usize> {
        self.find(pattern, shell)
    }

    fn click(&mut self, at: Position, shell: &mut Shell) {
        self.choose_at(at, shell);
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, shell: &Shell) {
        self.draw_panes(frame, area, shell);
    }

    fn hints(&self, shell: &Shell) -> Vec<Hint> {
        self.footer(shell)
    }

    fn gaps(&self, shell: &Shell) -> Vec<Gap> {
        let sampled = self.shown.as_ref().and_then(|shown| shown.sample.gap());
        let loading = self.is_loading(shell).then(|| Gap::limit("more is still being loaded"));
        loading.into_iter().chain(shell.gaps()).chain(sampled).collect()
    }
}
