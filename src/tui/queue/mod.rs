//! Screen 5: many addresses, ranked, and decided one key at a time.

mod asking;
mod deciding;
mod detail;
mod draw;
mod screening;
mod view;

use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use strum::{EnumMessage, IntoStaticStr, VariantArray};

use super::action::{Actions, Common, Global, Hint};
use super::screen::Screen;
use super::shell::Shell;
use super::widgets::{Cursor, Pattern};
use crate::chain::Gap;
use crate::triage::{Verdict, Work};
use crate::workflow::explore::Target;
use crate::workflow::triage;
use deciding::Change;
pub(super) use screening::open_pasted;
use view::{Order, View};

#[derive(Debug, Clone, Copy, PartialEq, Eq, VariantArray, IntoStaticStr, EnumMessage)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    /// Go to the next row that has no decision
    Next,
    /// Escalate the marked rows, or else the chosen one
    Escalate,
    /// Dismiss the marked rows, or else the chosen one
    Dismiss,
    /// Take back the decision on the marked rows, or else the chosen one
    Reopen,
    /// Write a note on the chosen row's address
    Note,
    /// Undo the last decision or note
    Undo,
    /// Mark or unmark the chosen row
    Mark,
    /// Mark the open rows that are neither listed nor exposed
    MarkRemainder,
    /// Mark the rows of the chosen row's closest group
    MarkGroup,
    /// Ask models about the marked rows, or else the chosen one; the cost is shown first
    Ask,
    /// Order the rows by rank, by group, or as in the file
    Order,
    /// Screen the list again, with longer histories and whatever failed
    More,
    /// Screen the list again, one transaction deeper
    Deeper,
    /// Open a file of addresses
    OpenList,
    /// Show another list of this case
    OtherList,
}

impl Actions for Action {
    const SCOPE: &'static str = "queue";
}

#[derive(Default)]
pub struct Queue {
    view: Option<View>,
    /// Its notes are not kept up: the session has those.
    work: Work,
    /// How many rows have no decision.
    open_rows: usize,
    undo: Vec<Change>,
    order: Order,
    pattern: Pattern,
    cursor: Cursor,
    detail: Cursor,
    in_detail: bool,
    fetching: screening::Fetching,
}

impl Queue {
    /// Moves to the first row from `from` on that `wanted` accepts, wrapping round.
    fn seek(
        &mut self,
        from: usize,
        backward: bool,
        wanted: impl Fn(&Self, &View, usize) -> bool,
    ) -> bool {
        let Some(view) = &self.view else { return false };
        let len = view.shown.len();
        let mut places =
            (0..len).map(|step| if backward { from + len - step } else { from + step } % len);
        let found = places.find(|&place| wanted(self, view, view.shown[place]));
        found.map(|place| self.choose(place)).is_some()
    }

    fn choose(&mut self, place: usize) {
        (self.cursor.selected, self.detail) = (place, Cursor::default());
    }

    /// The place in the list's file of the row under the cursor.
    fn chosen(&self) -> Option<usize> {
        self.view.as_ref()?.shown.get(self.cursor.selected).copied()
    }

    fn go_to_row(&mut self, row: usize) {
        self.seek(0, false, |_, _, other| other == row);
    }

    fn step_match(&mut self, backward: bool, shell: &Shell) {
        let len = self.view.as_ref().map_or(0, |view| view.shown.len());
        let from = self.cursor.selected + if backward { len.saturating_sub(1) } else { 1 };
        self.seek(from, backward, |this, view, row| view.matches(row, &this.pattern, shell));
    }

    fn reorder(&mut self) {
        let chosen = self.chosen();
        self.order = self.order.next();
        self.view.iter_mut().for_each(|view| view.arrange(self.order));
        chosen.inspect(|&row| self.go_to_row(row));
    }

    fn export(&self, view: &View, shell: &mut Shell) {
        let queue = view.queue.clone();
        let work = Work { notes: shell.session.annotations.notes.clone(), ..self.work.clone() };
        let stem = queue.alerts.name.split('.').next().unwrap_or_default();
        let name = format!("{}-screened.csv", stem.replace(|c: char| !c.is_alphanumeric(), "-"));
        shell.export("Export the queue (.csv or .json)", &name, move |_, path| {
            triage::export(&queue, &work, path)
        });
    }
}

impl Screen for Queue {
    type Action = Action;
    const TAB: Global = Global::Queue;

    fn refresh(&mut self, shell: &mut Shell) {
        self.follow_session(shell);
    }

    fn act(&mut self, action: Action, shell: &mut Shell) {
        match action {
            Action::OpenList => screening::ask_for_file(shell),
            _ if self.view.is_none() => shell.say("No list is open"),
            Action::Next => self.next_open(shell),
            Action::Escalate => self.decide(Some(Verdict::Escalated), shell),
            Action::Dismiss => self.decide(Some(Verdict::Dismissed), shell),
            Action::Reopen => self.decide(None, shell),
            Action::Note => self.ask_for_note(shell),
            Action::Undo => self.undo(shell),
            Action::Mark | Action::MarkRemainder | Action::MarkGroup => self.mark(action, shell),
            Action::Ask => self.pick_models(shell),
            Action::Order => self.reorder(),
            Action::More | Action::Deeper => self.go_further(action == Action::Deeper, shell),
            Action::OtherList => self.pick_list(shell),
        }
    }

    fn common(&mut self, action: Common, shell: &mut Shell) -> bool {
        let (Some(row), Some(view)) = (self.chosen(), &mut self.view) else {
            return action == Common::Open && screening::open_first(shell);
        };
        let alert = &view.queue.alerts.rows[row];
        match action {
            Common::NextPane | Common::PreviousPane => self.in_detail ^= true,
            Common::Left | Common::Right => self.in_detail = action == Common::Right,
            Common::Open => match alert.valid() {
                Some(address) => shell.open_seed(Target::Address(address.into())),
                None => shell.say("This row has no address to open"),
            },
            Common::Copy => shell.copy(alert.address.clone()),
            Common::Export => self.view.iter().for_each(|view| self.export(view, shell)),
            Common::NextMatch | Common::PreviousMatch => {
                self.step_match(action == Common::PreviousMatch, shell)
            }
            Common::Back if self.in_detail => self.in_detail = false,
            Common::Back if !view.marked.is_empty() => view.marked.clear(),
            Common::Back if !self.pattern.is_empty() => self.pattern = Pattern::default(),
            _ if self.in_detail => return self.detail.scroll(action),
            _ if self.cursor.step(action, view.shown.len()) => self.choose(self.cursor.selected),
            _ => return false,
        }
        true
    }

    fn search(&mut self, pattern: &Pattern, shell: &mut Shell) -> Option<usize> {
        self.pattern = pattern.clone();
        self.seek(self.cursor.selected, false, |_, view, row| view.matches(row, pattern, shell));
        let view = self.view.as_ref()?;
        Some(view.shown.iter().filter(|&&row| view.matches(row, pattern, shell)).count())
    }

    fn paste(&mut self, text: &str, shell: &mut Shell) {
        open_pasted(text, shell);
    }

    fn click(&mut self, at: Position, _: &mut Shell) {
        let len = self.view.as_ref().map_or(0, |view| view.shown.len());
        self.in_detail = !self.cursor.click(at, len);
        self.choose(self.cursor.selected);
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, shell: &Shell) {
        self.draw_panes(frame, area, shell);
    }

    fn hints(&self, _: &Shell) -> Vec<Hint> {
        let Some(view) = &self.view else {
            return vec![Hint::new(Action::OpenList, "open a list")];
        };
        let unscreened = view.queue.source.is_none().then(|| Hint::new(Action::More, "screen"));
        let always = [
            Hint::new(Action::Next, "next"),
            Hint::new(Action::Escalate, "escalate"),
            Hint::new(Action::Dismiss, "dismiss"),
            Hint::new(Action::Note, "note"),
            Hint::new(Action::Undo, "undo"),
            Hint::new(Common::Export, "export"),
            Hint::new(Common::Open, "layers"),
            Hint::new(Action::Mark, "mark"),
            Hint::new(Action::Ask, "ask models"),
            Hint::new(Action::Order, "order"),
            Hint::new(Common::Search, "search"),
            Hint::new(Action::More, "load more"),
        ];
        unscreened.into_iter().chain(always).collect()
    }

    fn gaps(&self, _: &Shell) -> Vec<Gap> {
        self.view.as_ref().map(|view| view.gaps.clone()).unwrap_or_default()
    }
}
