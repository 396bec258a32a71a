//! Marks, decisions and notes, each saved as it is made.

use super::view::View;
use super::{Action, Queue};
use crate::text::counted;
use crate::triage::{Decision, Verdict};
use crate::tui::action::Common;
use crate::tui::modal::Prompt;
use crate::tui::shell::Shell;

/// What one key replaced, by row.
pub(super) enum Change {
    Decisions(Vec<(usize, Option<Decision>)>),
    Note(usize, String),
}

impl Queue {
    pub(super) fn is_open(&self, view: &View, row: usize) -> bool {
        self.work.decision(&view.queue, view.alert(row)).is_none()
    }

    /// The marked rows, or else the chosen one.
    pub(super) fn targets(&self) -> Vec<usize> {
        match self.view.as_ref().filter(|view| !view.marked.is_empty()) {
            Some(view) => view.marked.iter().copied().collect(),
            None => self.chosen().into_iter().collect(),
        }
    }

    pub(super) fn next_open(&mut self, shell: &mut Shell) {
        if !self.seek(self.cursor.selected + 1, false, Self::is_open) {
            shell.say("Every row has a decision");
        }
    }

    pub(super) fn decide(&mut self, verdict: Option<Verdict>, shell: &mut Shell) {
        let rows = self.targets();
        let Some(view) = &mut self.view else { return };
        view.marked.clear();
        let decision =
            |row| verdict.map(|verdict| Decision::new(verdict, &view.queue, view.alert(row)));
        let decisions = rows.iter().map(|&row| (row, decision(row))).collect();
        let before = self.set_decisions(decisions, shell);
        self.undo.push(Change::Decisions(before));
        if rows.len() > 1 {
            let done = verdict.map_or("reopened".into(), |verdict| verdict.to_string());
            shell.say(format!("{} {done}", counted(rows.len(), "row")));
        }
        if verdict.is_some() && self.chosen().is_some_and(|row| rows.contains(&row)) {
            self.next_open(shell);
        }
    }

    /// Returns what they replaced.
    fn set_decisions(
        &mut self,
        decisions: Vec<(usize, Option<Decision>)>,
        shell: &mut Shell,
    ) -> Vec<(usize, Option<Decision>)> {
        let Some(view) = &self.view else { return Vec::new() };
        let (mut before, mut keyed) = (Vec::new(), Vec::new());
        for (row, decision) in decisions {
            let key = &view.alert(row).key;
            self.open_rows = self.open_rows.saturating_sub(self.is_open(view, row).into());
            before.push((row, self.work.decisions.remove(key)));
            self.work.decisions.extend(decision.clone().map(|decision| (key.clone(), decision)));
            self.open_rows += usize::from(self.is_open(view, row));
            keyed.push((key.clone(), decision));
        }
        shell.session.save(move |case| Decision::save(case, &keyed));
        before
    }

    pub(super) fn ask_for_note(&self, shell: &mut Shell) {
        let (Some(view), Some(row)) = (&self.view, self.chosen()) else { return };
        let subject = view.alert(row).subject();
        let old = shell.session.annotations.notes.get(&subject).cloned().unwrap_or_default();
        let before = Change::Note(row, old.clone());
        let prompt =
            Prompt::new(format!("Note on row {}", row + 1), |this: &mut Self, shell, text| {
                this.undo.push(before);
                shell.set_note(subject, text);
            });
        shell.show(prompt.filled(&old));
    }

    pub(super) fn undo(&mut self, shell: &mut Shell) {
        let (row, what) = match self.undo.pop() {
            None => return shell.say("Nothing to undo"),
            Some(Change::Decisions(before)) => {
                let undone = self.set_decisions(before, shell);
                (undone.first().map(|&(row, _)| row), counted(undone.len(), "decision"))
            }
            Some(Change::Note(row, text)) => {
                self.view
                    .iter()
                    .for_each(|view| shell.set_note(view.alert(row).subject(), text.clone()));
                (Some(row), "a note".into())
            }
        };
        row.inspect(|&row| self.go_to_row(row));
        shell.say(format!("Undid {what}"));
    }

    pub(super) fn mark(&mut self, action: Action, shell: &mut Shell) {
        let (Some(view), Some(chosen)) = (&self.view, self.chosen()) else { return };
        let closest = view.groups(chosen).next().map(|group| &group.id);
        let wanted = |&row: &usize| match action {
            Action::MarkGroup => view.groups(row).any(|group| Some(&group.id) == closest),
            Action::MarkRemainder => {
                self.is_open(view, row) && view.queue.outcome(view.alert(row)).is_remainder()
            }
            _ => view.marked.contains(&row) != (row == chosen),
        };
        let marked = view.shown.iter().copied().filter(wanted).collect();
        let Some(view) = &mut self.view else { return };
        view.marked = marked;
        match action {
            Action::Mark => drop(self.cursor.step(Common::Down, view.shown.len())),
            _ => shell.say(format!("{} marked", counted(view.marked.len(), "row"))),
        }
    }
}
