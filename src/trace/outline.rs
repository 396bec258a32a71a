//! A trace as a tree. A transaction that several coins enter hangs under the largest of them, and
//! a run of transactions stays at one depth, so that a long peel chain does not drift sideways.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Direction, Trace};
use crate::chain::Sats;

/// Shorter runs get no heading of their own.
const SHORTEST_CHAIN: usize = 3;

/// The rows of the tree from top to bottom.
#[derive(Debug, Clone, Default)]
pub struct Outline(pub Vec<Row>);

#[derive(Debug, Clone)]
pub struct Row {
    pub item: Item,
    pub depth: usize,
    pub parent: Option<usize>,
    /// The rows below it in the tree.
    pub below: Range<usize>,
    pub is_last_child: bool,
}

/// Numbers are places in a trace's `steps` and `coins`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Item {
    Start,
    /// A run of steps, and the coins that end beside it.
    Chain {
        steps: Vec<usize>,
        peels: Vec<usize>,
        passes_listed: bool,
    },
    Step(usize),
    /// One coin, or several that enter the same step.
    Coins {
        coins: Vec<usize>,
        onward: Onward,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Onward {
    Ends,
    Below,
    /// Into the next step of its run.
    Along,
    /// Into a step that hangs elsewhere.
    Joins(usize),
}

struct Links<'a> {
    trace: &'a Trace,
    /// The coins that leave each step, and last the starting ones.
    leaving: Vec<Vec<usize>>,
    /// The largest coin that enters each step.
    carrier: Vec<usize>,
}

impl Outline {
    pub fn new(trace: &Trace) -> Self {
        let links = Links::new(trace);
        let mut rows: Vec<Row> = Vec::new();
        let mut stack = vec![(Item::Start, None, true)];
        while let Some((item, parent, is_last_child)) = stack.pop() {
            let at = rows.len();
            let children = links.children(&item).into_iter().rev().enumerate();
            stack.extend(children.map(|(from_end, child)| (child, Some(at), from_end == 0)));
            let depth = parent.map_or(0, |parent: usize| rows[parent].depth + 1);
            rows.push(Row { item, depth, parent, below: at + 1..at + 1, is_last_child });
        }
        for at in (0..rows.len()).rev() {
            if let Some(parent) = rows[at].parent {
                rows[parent].below.end = rows[parent].below.end.max(rows[at].below.end);
            }
        }
        Self(rows)
    }

    /// The rows that show when those for which `folded` holds are closed.
    pub fn visible(&self, folded: impl Fn(usize) -> bool) -> Vec<usize> {
        let next = |&at: &usize| Some(if folded(at) { self.0[at].below.end } else { at + 1 });
        let mut rows = Vec::new();
        let mut at = Some(0);
        while let Some(row) = at.filter(|&row| row < self.0.len()) {
            rows.push(row);
            at = next(&row);
        }
        rows
    }

    /// The branch lines in front of a row, for its nearest `levels` ancestors.
    pub fn guides(&self, at: usize, levels: usize) -> String {
        let line = std::iter::successors(Some(&self.0[at]), |row| Some(&self.0[row.parent?]));
        let line = line.take(levels.min(self.0[at].depth)).enumerate();
        let guides = line.map(|(up, row)| match (up, row.is_last_child) {
            (0, true) => "└─",
            (0, false) => "├─",
            (_, true) => "  ",
            (_, false) => "│ ",
        });
        guides.collect::<Vec<_>>().into_iter().rev().collect()
    }

    pub fn row_of_step(&self, step: usize) -> Option<usize> {
        self.0.iter().position(|row| row.item == Item::Step(step))
    }
}

impl<'a> Links<'a> {
    fn new(trace: &'a Trace) -> Self {
        let mut leaving = vec![Vec::new(); trace.steps.len() + 1];
        let mut carrier = vec![usize::MAX; trace.steps.len()];
        for (at, coin) in trace.coins.iter().enumerate() {
            leaving[coin.from.unwrap_or(trace.steps.len())].push(at);
            if let Some(to) = coin.to
                && trace
                    .coins
                    .get(carrier[to])
                    .is_none_or(|best| best.traced_sats < coin.traced_sats)
            {
                carrier[to] = at;
            }
        }
        Self { trace, leaving, carrier }
    }

    /// The step that continues a run: through the change, or else through the only or larger coin.
    fn along(&self, step: usize) -> Option<usize> {
        let (coins, leaving) = (&self.trace.coins, &self.leaving[step]);
        let forward = self.trace.question.direction == Direction::Forward;
        let change = self.trace.steps[step].change.as_ref().filter(|_| forward);
        let main = match change {
            Some(change) => {
                let vout = change.vout?;
                leaving.iter().find(|&&at| coins[at].id.is_some_and(|id| id.vout == vout))
            }
            None if leaving.len() <= 1 + usize::from(forward) => {
                leaving.iter().max_by_key(|&&at| coins[at].traced_sats)
            }
            None => None,
        };
        coins[*main?].to.filter(|&next| coins[self.carrier[next]].from == Some(step))
    }

    fn children(&self, item: &Item) -> Vec<Item> {
        match item {
            Item::Start => self.groups(None),
            Item::Step(step) => self.groups(Some(*step)),
            Item::Chain { steps, .. } => steps.iter().copied().map(Item::Step).collect(),
            Item::Coins { coins, onward: Onward::Below } => self.run(self.trace.coins[coins[0]].to),
            Item::Coins { .. } => Vec::new(),
        }
    }

    fn run(&self, first: Option<usize>) -> Vec<Item> {
        let steps: Vec<usize> = std::iter::successors(first, |&step| self.along(step)).collect();
        if steps.len() < SHORTEST_CHAIN {
            return steps.into_iter().map(Item::Step).collect();
        }
        let aside = steps.windows(2).flat_map(|pair| {
            let leaving = self.leaving[pair[0]].iter().copied();
            leaving.filter(|&coin| self.trace.coins[coin].to != Some(pair[1]))
        });
        let passes_listed = steps
            .iter()
            .flat_map(|&step| &self.leaving[step])
            .any(|&coin| self.trace.coins[coin].is_listed());
        vec![Item::Chain { peels: aside.collect(), steps, passes_listed }]
    }

    /// The largest first, but the coins that continue the run last, next to the step they enter.
    fn groups(&self, step: Option<usize>) -> Vec<Item> {
        let all = &self.trace.coins;
        let along = step.and_then(|step| self.along(step));
        let mut leaving = self.leaving[step.unwrap_or(self.trace.steps.len())].clone();
        leaving.sort_by_key(|&coin| all[coin].to);
        let groups = leaving.chunk_by(|&a, &b| all[a].to.is_some() && all[a].to == all[b].to);
        let mut groups: Vec<(&[usize], Onward)> = groups
            .map(|coins| match all[coins[0]].to {
                None => (coins, Onward::Ends),
                to if to == along => (coins, Onward::Along),
                Some(to) if coins.contains(&self.carrier[to]) => (coins, Onward::Below),
                Some(to) => (coins, Onward::Joins(to)),
            })
            .collect();
        groups.sort_by_cached_key(|&(coins, onward)| {
            (onward == Onward::Along, Reverse(traced(self.trace, coins)))
        });
        groups
            .into_iter()
            .map(|(coins, onward)| Item::Coins { coins: coins.into(), onward })
            .collect()
    }
}

pub(super) fn traced(trace: &Trace, coins: &[usize]) -> Sats {
    coins.iter().map(|&coin| trace.coins[coin].traced_sats).sum()
}
