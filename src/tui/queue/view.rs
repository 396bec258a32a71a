use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use crate::chain::{Gap, Ledger};
use crate::triage::{Alert, Group, Queue, Tally};
use crate::tui::shell::Shell;
use crate::tui::widgets::Pattern;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::Display)]
pub(super) enum Order {
    #[default]
    #[strum(to_string = "by rank")]
    Rank,
    #[strum(to_string = "by group")]
    Group,
    #[strum(to_string = "as in the file")]
    File,
}

impl Order {
    pub fn next(self) -> Self {
        match self {
            Self::Rank => Self::Group,
            Self::Group => Self::File,
            Self::File => Self::Rank,
        }
    }
}

/// A queue with all that drawing it needs, worked out once in a job. A row is a place in its file.
pub(super) struct View {
    pub queue: Arc<Queue>,
    /// `None` for a queue that was read back from the case.
    pub ledger: Option<Arc<Ledger>>,
    pub shown: Vec<usize>,
    pub marked: BTreeSet<usize>,
    pub tally: Tally,
    pub gaps: Vec<Gap>,
    /// For each row, the first with its address.
    pub firsts: Vec<usize>,
    ranked: Vec<usize>,
    grouped: Vec<usize>,
    groups: HashMap<String, Vec<usize>>,
}

impl View {
    pub fn new(queue: Arc<Queue>, ledger: Option<Arc<Ledger>>) -> Self {
        let notes =
            queue.alerts.notes.iter().map(|note| Gap::missing("a line is not a row").about(note));
        Self {
            shown: Vec::new(),
            marked: BTreeSet::new(),
            tally: queue.tally(),
            gaps: queue.gaps.iter().cloned().chain(notes).collect(),
            firsts: queue.firsts(),
            ranked: queue.ranked(),
            grouped: queue.grouped(),
            groups: queue
                .memberships()
                .into_iter()
                .map(|(address, at)| (address.into(), at))
                .collect(),
            queue,
            ledger,
        }
    }

    pub fn arrange(&mut self, order: Order) {
        self.shown = match order {
            Order::Rank => self.ranked.clone(),
            Order::Group => self.grouped.clone(),
            Order::File => (0..self.ranked.len()).collect(),
        };
    }

    pub fn alert(&self, row: usize) -> &Alert {
        &self.queue.alerts.rows[row]
    }

    /// The closest first.
    pub fn groups(&self, row: usize) -> impl Iterator<Item = &Group> {
        let places = self.alert(row).valid().and_then(|address| self.groups.get(address));
        places.into_iter().flatten().map(|&at| &self.queue.groups[at])
    }

    pub fn matches(&self, row: usize, pattern: &Pattern, shell: &Shell) -> bool {
        if pattern.is_empty() {
            return false;
        }
        let alert = self.alert(row);
        let note = shell.session.annotations.notes.get(&alert.subject());
        let texts = [&alert.address].into_iter().chain(&alert.cells).chain(note);
        texts.chain(self.groups(row).map(|group| &group.id)).any(|text| pattern.matches(text))
            || pattern.matches(self.queue.reason(alert))
            || pattern.matches(&self.queue.outcome(alert).to_string())
    }
}
