//! A trace's outline, with what is folded.

use std::sync::Arc;

use foldhash::HashSet;

use crate::chain::Txid;
use crate::trace::{CoinId, Item, Outline, Trace, TracedCoin};
use crate::tui::widgets::Pattern;
use crate::workflow::trace::Traced;

/// Names a row across traces, so that the folds and the cursor survive a change of rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Anchor {
    Chain(Txid),
    Step(Txid),
    Coin(CoinId),
}

pub(super) struct Tree {
    pub traced: Arc<Traced>,
    pub outline: Outline,
    pub listed: Vec<String>,
    /// Places in the outline, in order.
    pub visible: Vec<usize>,
    /// Chains start folded and all else open. These rows are the other way.
    pub toggled: HashSet<Anchor>,
    folded: Vec<bool>,
}

impl Tree {
    pub fn new(traced: Arc<Traced>, toggled: HashSet<Anchor>) -> Self {
        let (outline, listed) = (Outline::new(&traced.trace), traced.trace.listed_on_path());
        let mut tree =
            Self { traced, outline, listed, visible: Vec::new(), toggled, folded: Vec::new() };
        let toggled = |row| tree.anchor(row).is_some_and(|anchor| tree.toggled.contains(&anchor));
        tree.folded =
            (0..tree.outline.0.len()).map(|row| tree.is_chain(row) != toggled(row)).collect();
        tree.list();
        tree
    }

    pub fn trace(&self) -> &Trace {
        &self.traced.trace
    }

    pub fn item(&self, row: usize) -> &Item {
        &self.outline.0[row].item
    }

    /// The coin of a row, or the largest of its coins.
    pub fn coin(&self, row: usize) -> Option<&TracedCoin> {
        self.coins(row).max_by_key(|coin| coin.traced_sats)
    }

    pub fn coins(&self, row: usize) -> impl Iterator<Item = &TracedCoin> {
        let coins = if let Item::Coins { coins, .. } = self.item(row) { &coins[..] } else { &[] };
        coins.iter().map(|&coin| &self.trace().coins[coin])
    }

    /// The address or txid that a row stands for.
    pub fn subject(&self, row: usize) -> Option<String> {
        match self.anchor(row) {
            Some(Anchor::Chain(txid) | Anchor::Step(txid)) => Some(txid.to_string()),
            _ if row == 0 => Some(self.trace().question.start.to_string()),
            _ => self.coin(row)?.address.clone(),
        }
    }

    pub fn anchor(&self, row: usize) -> Option<Anchor> {
        let txid = |step: usize| self.trace().steps[step].at.txid;
        match self.item(row) {
            Item::Start => None,
            Item::Chain { steps, .. } => Some(Anchor::Chain(txid(steps[0]))),
            Item::Step(step) => Some(Anchor::Step(txid(*step))),
            Item::Coins { coins, .. } => self.trace().coins[coins[0]].id.map(Anchor::Coin),
        }
    }

    pub fn find(&self, anchor: Anchor) -> Option<usize> {
        (0..self.outline.0.len()).find(|&row| self.anchor(row) == Some(anchor))
    }

    fn is_chain(&self, row: usize) -> bool {
        matches!(self.item(row), Item::Chain { .. })
    }

    /// `None` for a row with nothing below it.
    pub fn is_folded(&self, row: usize) -> Option<bool> {
        (!self.outline.0[row].below.is_empty()).then_some(self.folded[row])
    }

    pub fn fold(&mut self, rows: impl IntoIterator<Item = usize>, folded: bool) {
        for row in rows {
            self.folded[row] = folded;
            match self.anchor(row) {
                Some(anchor) if folded != self.is_chain(row) => self.toggled.insert(anchor),
                Some(anchor) => self.toggled.remove(&anchor),
                None => false,
            };
        }
        self.list();
    }

    /// Opens every chain, or folds them all if they are all open.
    pub fn toggle_chains(&mut self) {
        let chains: Vec<usize> = (0..self.folded.len()).filter(|&row| self.is_chain(row)).collect();
        let all_open = chains.iter().all(|&row| !self.folded[row]);
        self.fold(chains, all_open);
    }

    /// Returns the row's place among the visible ones.
    pub fn reveal(&mut self, row: usize) -> usize {
        let above =
            std::iter::successors(self.outline.0[row].parent, |&at| self.outline.0[at].parent);
        let closed: Vec<usize> = above.filter(|&at| self.folded[at]).collect();
        if !closed.is_empty() {
            self.fold(closed, false);
        }
        self.nearest_visible(row)
    }

    /// The place of the row, or of the folded one that hides it.
    pub fn nearest_visible(&self, row: usize) -> usize {
        self.visible.partition_point(|&visible| visible <= row).saturating_sub(1)
    }

    fn list(&mut self) {
        self.visible = self.outline.visible(|row| self.folded[row]);
    }

    /// By whole addresses, txids and labels, folded rows too.
    pub fn matches(&self, pattern: &Pattern) -> Vec<usize> {
        (0..self.outline.0.len()).filter(|&row| self.is_match(row, pattern)).collect()
    }

    pub fn is_match(&self, row: usize, pattern: &Pattern) -> bool {
        let hexadecimal = || pattern.as_str().bytes().all(|byte| byte.is_ascii_hexdigit());
        match self.item(row) {
            _ if pattern.is_empty() => false,
            Item::Step(step) => {
                hexadecimal() && pattern.matches(&self.trace().steps[*step].at.txid.to_string())
            }
            _ => self.coins(row).any(|coin| {
                let label =
                    coin.service.as_ref().map(|service| &service.label).or(coin.label.as_ref());
                let texts = [
                    Some(coin.owner()),
                    label.map(|label| &label.name[..]),
                    coin.stop.map(|stop| stop.reason().name()),
                ];
                texts.into_iter().flatten().any(|text| pattern.matches(text))
            }),
        }
    }
}
