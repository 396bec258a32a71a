//! What the keys that every screen has do here.

use ratatui::layout::Position;

use super::browser::Browser;
use super::detail::{self, Length};
use super::{Arrangement, Pane};
use crate::tui::action::Common;
use crate::tui::analysis::ANALYSING;
use crate::tui::shell::Shell;
use crate::workflow::explore::Target;

const PANES: [Pane; 4] = [Pane::Table, Pane::Members, Pane::Picture, Pane::Detail];

impl Arrangement {
    /// The details follow the pane that chooses; in their own pane they stay what they were.
    pub fn focus_on(&mut self, pane: Pane) {
        self.focus = pane;
        match pane {
            Pane::Table => self.of_member = false,
            Pane::Members => self.of_member = true,
            Pane::Picture => self.of_member = !self.plots,
            Pane::Detail => {}
        }
    }

    fn cycle(&mut self, steps: usize) {
        self.focus_on(PANES[(self.focus as usize + steps) % PANES.len()]);
    }
}

impl Browser {
    /// False if the action means nothing now.
    pub fn navigate(&mut self, action: Common, view: &mut Arrangement, shell: &mut Shell) -> bool {
        match action {
            Common::NextPane => view.cycle(1),
            Common::PreviousPane => view.cycle(PANES.len() - 1),
            Common::Open if view.of_member => self.open_member(shell),
            Common::Open => view.focus_on(Pane::Members),
            Common::Back => return self.back(view, shell),
            Common::NextMatch | Common::PreviousMatch => {
                return self.step_match(action == Common::PreviousMatch);
            }
            Common::Copy => self.copy(*view, shell),
            Common::Export => self.export(shell),
            _ => return self.step(action, view),
        }
        true
    }

    fn step(&mut self, action: Common, view: &mut Arrangement) -> bool {
        let members = self.current_view().map_or(0, |view| view.roster.order.len());
        let direction = match action {
            Common::Left => Some((-1, 0)),
            Common::Right => Some((1, 0)),
            Common::Up => Some((0, -1)),
            Common::Down => Some((0, 1)),
            _ => None,
        };
        match (view.focus, action, direction) {
            (Pane::Picture, Common::Left | Common::Right, Some((across, _))) if view.plots => {
                let number =
                    self.table.chosen().and_then(|number| number.checked_add_signed(across));
                number.map(|number| self.table.choose(number));
            }
            (Pane::Picture, ..) if view.plots => {
                return self.table.cursor.step(action, self.table.rows.len());
            }
            (Pane::Picture, _, Some(direction)) => self.step_in_picture(direction),
            (Pane::Table, Common::Right, _) => view.focus_on(Pane::Members),
            (Pane::Members, Common::Right, _) => view.focus_on(Pane::Picture),
            (Pane::Members, Common::Left, _) => view.focus_on(Pane::Table),
            (Pane::Table, ..) => return self.table.cursor.step(action, self.table.rows.len()),
            (Pane::Members | Pane::Picture, ..) => return self.members.step(action, members),
            (Pane::Detail, ..) => return self.detail.scroll(action),
        }
        true
    }

    fn step_in_picture(&mut self, direction: (i32, i32)) {
        if let Some((view, chosen)) = self.current_view().zip(self.chosen_member())
            && let Some(member) = self.canvas.neighbour(view.roster.path(chosen), direction)
        {
            self.choose_member(member);
        }
    }

    /// To the first member of the next class, or round to the top.
    pub fn next_class(&mut self) {
        if let Some((view, chosen)) = self.current_view().zip(self.chosen_member()) {
            let (roster, row) = (&view.roster, self.members.selected);
            let is_same =
                |&at: &u32| roster.classes[at as usize] == roster.classes[chosen as usize];
            let next = row + roster.order[row..].partition_point(is_same);
            self.members.selected = next % roster.order.len();
        }
    }

    fn back(&mut self, view: &mut Arrangement, shell: &mut Shell) -> bool {
        let undone = shell.cancel(ANALYSING)
            || self.canvas.reset_zoom()
            || std::mem::take(&mut view.maximised)
            || self.drop_search();
        let leaves_pane = !undone && view.focus != Pane::Table;
        if leaves_pane {
            view.focus_on(Pane::Table);
        }
        undone || leaves_pane
    }

    fn open_member(&self, shell: &mut Shell) {
        if let Some(address) = self.chosen_address() {
            shell.open_seed(Target::Address(address.into()));
        }
    }

    fn copy(&self, arrangement: Arrangement, shell: &mut Shell) {
        let Some((view, member)) = self.current_view().zip(self.chosen_member()) else { return };
        let (analysis, roster) = (&*self.analysis, &view.roster);
        let text = match (arrangement.of_member, arrangement.focus) {
            (true, Pane::Detail) => {
                self.of_member(roster, member, Length::Whole, shell).to_string()
            }
            (true, _) => self.chosen_address().unwrap_or_default().into(),
            (false, _) => detail::of_community(analysis, roster, shell).to_string(),
        };
        shell.copy(text);
    }

    pub fn click(&mut self, at: Position, view: &mut Arrangement) {
        let members = self.current_view().map_or(0, |view| view.roster.order.len());
        let is_shown = |pane| !view.maximised || view.focus == pane;
        if let Some(member) = self.canvas.member_at(at) {
            self.choose_member(member);
            view.focus_on(Pane::Picture);
        } else if is_shown(Pane::Table) && self.table.cursor.click(at, self.table.rows.len()) {
            view.focus_on(Pane::Table);
        } else if is_shown(Pane::Members) && self.members.click(at, members) {
            view.focus_on(Pane::Members);
        }
    }
}
