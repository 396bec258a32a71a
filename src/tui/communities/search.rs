//! Finding wallets by address or label, and communities by number.

use std::collections::BTreeMap;

use foldhash::HashSet;
use itertools::Itertools;

use super::browser::Browser;
use crate::chain::AddressIndex;
use crate::community::Analysis;
use crate::tui::widgets::Pattern;

/// Less of an address would match much of the ledger.
const SHORTEST_PART: usize = 5;

#[derive(Default)]
pub struct Search {
    /// Each matching node, with its address that matches.
    nodes: BTreeMap<u32, AddressIndex>,
    /// `None` while there is no search.
    pub communities: Option<HashSet<u32>>,
}

impl Search {
    /// The start or end of an address, any part of a label's name or category, or a number.
    fn new(analysis: &Analysis, text: &str) -> (Self, usize) {
        let (ledger, pattern) = (&analysis.users.ledger, Pattern::new(text));
        let is_end_of = |address: &str| {
            let tail = address.len().saturating_sub(text.len());
            [address.get(..text.len()), address.get(tail..)]
                .into_iter()
                .any(|end| end.is_some_and(|end| end.eq_ignore_ascii_case(text)))
        };
        let searched = if text.len() < SHORTEST_PART { 0 } else { ledger.address_count() };
        let by_address = ledger.addresses().take(searched).filter(|(_, name)| is_end_of(name));
        let by_label = analysis.labels.iter().filter(|(_, labels)| {
            let mut words = labels.iter().flat_map(|it| [Some(&it.name), it.category.as_ref()]);
            words.any(|word| word.is_some_and(|word| pattern.matches(word)))
        });
        let found = (by_address.map(|(address, _)| address))
            .chain(by_label.filter_map(|(name, _)| ledger.find_address(name)));
        let nodes: BTreeMap<_, _> = found.map(|at| (analysis.users.wallets.of(at).0, at)).collect();

        let number = text.replace(',', "").parse().ok();
        let number = number.filter(|&number| (number as usize) < analysis.communities.len());
        let holding = nodes.keys().flat_map(|&node| analysis.communities.of(node)).copied();
        let communities = Some(holding.chain(number).collect());
        let count = nodes.len() + usize::from(number.is_some());
        (Self { nodes, communities }, count)
    }

    pub fn is_active(&self) -> bool {
        self.communities.is_some()
    }

    pub fn address_in(&self, node: u32) -> Option<AddressIndex> {
        self.nodes.get(&node).copied()
    }
}

impl Browser {
    /// Narrows the table to the communities with a match, and returns the number of matches.
    pub fn search(&mut self, pattern: &Pattern) -> usize {
        let text = pattern.as_str().trim();
        if text.is_empty() {
            self.drop_search();
            return 0;
        }
        let count;
        (self.search, count) = Search::new(&self.analysis, text);
        self.arrange_table();
        self.go_to_match(self.table.chosen(), false);
        count
    }

    /// False if there was none.
    pub fn drop_search(&mut self) -> bool {
        let (was_active, chosen) =
            (std::mem::take(&mut self.search).is_active(), self.table.chosen());
        if was_active {
            self.arrange_table();
            chosen.map(|number| self.table.choose(number));
        }
        was_active
    }

    pub fn arrange_table(&mut self) {
        self.table.arrange(&self.analysis, self.search.communities.as_ref());
    }

    /// Through the chosen community's matches, then on to the next row's.
    pub fn step_match(&mut self, backwards: bool) -> bool {
        let (Some(number), true) = (self.table.chosen(), self.search.is_active()) else {
            return false;
        };
        let matches = self.matches_in(number, backwards);
        let at = matches.iter().position(|&node| Some(node) == self.chosen_node());
        match matches.get(at.map_or(0, |at| at + 1)) {
            Some(&node) => drop(self.go_to(number, node)),
            None => {
                let count = self.table.rows.len();
                let row =
                    (self.table.cursor.selected + if backwards { count - 1 } else { 1 }) % count;
                self.table.cursor.selected = row;
                self.go_to_match(self.table.chosen(), backwards);
            }
        }
        true
    }

    fn go_to_match(&mut self, number: Option<u32>, last: bool) {
        if let Some(number) = number
            && let Some(&node) = self.matches_in(number, last).first()
        {
            self.go_to(number, node);
        }
    }

    fn matches_in(&self, number: u32, backwards: bool) -> Vec<u32> {
        let is_member = |&node: &u32| self.analysis.communities.of(node).contains(&number);
        let mut nodes = self.search.nodes.keys().copied().filter(is_member).collect_vec();
        if backwards {
            nodes.reverse();
        }
        nodes
    }
}
