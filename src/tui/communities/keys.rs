//! The screen's own actions, and its footer.

use strum::{EnumMessage, IntoStaticStr, VariantArray};

use super::table::Filter;
use super::{Communities, Pane, merges, methods};
use crate::tui::action::{Actions, Common, Hint};
use crate::tui::shell::Shell;

#[derive(Debug, Clone, Copy, PartialEq, Eq, VariantArray, IntoStaticStr, EnumMessage)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    /// Choose the method that finds communities
    Method,
    /// Sort communities: illegal first, by size, by conductance
    Sort,
    /// Reverse the order of communities
    Reverse,
    /// Filter communities: all, illegal, cut off, linked to others
    Filter,
    /// Go to the seed's community
    Seed,
    /// Go to the members of the next evidence class
    NextClass,
    /// Swap the picture and the rank plots
    Plots,
    /// Let the pane fill the screen, or put it back
    Maximise,
    /// Zoom in on the chosen member
    ZoomIn,
    /// Zoom out
    ZoomOut,
    /// Draw more members
    DrawMore,
    /// Draw fewer members
    DrawFewer,
    /// Show why addresses share the member's wallet, and exclude a merge
    Why,
    /// List the excluded merges, and restore one
    Excluded,
    /// Choose whether change addresses are guessed
    Guesses,
    /// Test whether members stay under other seeds and without the hubs
    Stability,
}

impl Actions for Action {
    const SCOPE: &'static str = "communities";
}

impl Communities {
    pub(super) fn perform(&mut self, action: Action, shell: &mut Shell) {
        let view = &mut self.arrangement;
        match (action, &mut self.browser) {
            (Action::Method, _) => methods::pick(shell),
            (Action::Excluded, _) => merges::list_excluded(shell),
            (Action::Guesses, _) => merges::pick_guesses(shell),
            (_, None) => {}
            (Action::Sort | Action::Reverse | Action::Filter, Some(browser)) => {
                let table = &mut browser.table;
                match action {
                    Action::Sort => table.order = after(table.order as usize),
                    Action::Filter => table.filter = after(table.filter as usize),
                    _ => table.reversed = !table.reversed,
                }
                browser.arrange_table();
            }
            (Action::Seed, Some(browser)) => {
                browser.table.filter = Filter::All;
                browser.drop_search();
                browser.arrange_table();
                if !browser.go_to_seed(shell) {
                    shell.say("This method puts the seed in no community");
                }
            }
            (Action::NextClass, Some(browser)) if view.of_member => browser.next_class(),
            (Action::NextClass, _) => view.focus_on(Pane::Members),
            (Action::Plots, _) => {
                view.plots = !view.plots;
                view.focus_on(if view.maximised { Pane::Picture } else { view.focus });
            }
            (Action::Maximise, _) => view.maximised = !view.maximised,
            (Action::ZoomIn, Some(browser)) => browser.canvas.zoom(1),
            (Action::ZoomOut, Some(browser)) => browser.canvas.zoom(-1),
            (Action::DrawMore | Action::DrawFewer, Some(browser)) => {
                if !browser.canvas.show_more(if action == Action::DrawMore { 1 } else { -1 }) {
                    shell.say("The picture has no further size; the list has every member");
                }
            }
            (Action::Why, Some(browser)) => browser.pick_why(shell),
            (Action::Stability, Some(browser)) if browser.stability.is_none() => {
                browser.test_stability(shell);
            }
            (Action::Stability, _) => view.focus_on(Pane::Members),
        }
    }

    pub(super) fn footer(&self, shell: &Shell) -> Vec<Hint> {
        let Some(browser) = &self.browser else {
            let can_run = shell.session.exploration.as_ref().is_some_and(|it| it.ledger.is_some());
            return can_run.then(|| Hint::new(Action::Method, "method")).into_iter().collect();
        };
        let view = self.arrangement;
        let zoom = Hint::pair(Action::ZoomIn, Action::ZoomOut, "zoom");
        let maximise =
            Hint::new(Action::Maximise, if view.maximised { "restore" } else { "enlarge" });
        let plots = Hint::new(Action::Plots, if view.plots { "picture" } else { "plots" });
        let mut hints = match view.focus {
            _ if !view.of_member => vec![
                Hint::new(Common::Open, "members"),
                Hint::new(Action::Method, "method"),
                Hint::new(Action::Sort, "sort"),
                Hint::new(Action::Filter, "filter"),
                plots,
            ],
            Pane::Picture => vec![
                Hint::new(Common::Open, "open"),
                zoom,
                Hint::pair(Action::DrawMore, Action::DrawFewer, "more/fewer"),
            ],
            _ => vec![
                Hint::new(Common::Open, "open"),
                Hint::new(Action::NextClass, "next class"),
                Hint::new(Action::Why, "why merged"),
            ],
        };
        if browser.search.is_active() {
            hints.insert(0, Hint::pair(Common::NextMatch, Common::PreviousMatch, "match"));
        }
        hints.insert(if view.of_member { 3 } else { 5 }, maximise);
        hints.extend([
            Hint::new(Common::NextPane, "pane"),
            Hint::new(Common::Search, "search"),
            Hint::new(Common::Export, "export"),
            Hint::new(Common::Copy, "copy"),
        ]);
        hints
    }
}

fn after<T: VariantArray + Copy>(position: usize) -> T {
    T::VARIANTS[(position + 1) % T::VARIANTS.len()]
}
