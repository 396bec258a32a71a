//! The 148 BABD features of an address, as their authors compute them, slips included, so that
//! ours can be set beside the rows of their data set.

mod columns;
mod series;
mod structure;
mod summary;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use serde::{Serialize, Serializer};

use crate::chain::{AddressIndex, Gap, GapKind, Ledger};
use crate::subgraph::{self, Extraction, Reach, Subgraph};
use crate::text::counted;
use columns::{FORMULAS, Formula};
use series::Activity;
use structure::Structure;

pub const COUNT: usize = 148;

/// The ten of the paper's table 2, in its order.
pub const TABLE_2: [&str; 10] =
    ["S2-2", "S1-6", "S1-2", "S3", "PAIa21-1", "PTIa41-2", "S6", "S5", "CI3a32-2", "S7"];

/// The tree behind the structural features. It is not quite BASD's.
pub const REACH: Reach = Reach { hops: 4, max_nodes: 3001, extraction: Extraction::Basd };

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column {
    pub name: &'static str,
    /// What it really is, in a phrase for a pane or a prompt.
    pub meaning: String,
}

/// In the order of BABD's CSV.
pub static COLUMNS: LazyLock<[Column; COUNT]> =
    LazyLock::new(|| FORMULAS.map(|(name, formula)| Column { name, meaning: formula.meaning() }));

impl Column {
    /// Its place in [`COLUMNS`]. Letter case does not matter.
    pub fn position(name: &str) -> Option<usize> {
        FORMULAS.iter().position(|(known, _)| known.eq_ignore_ascii_case(name))
    }

    pub fn is_in_table_2(&self) -> bool {
        TABLE_2.contains(&self.name)
    }

    /// A heading for it and its neighbours.
    pub fn family(&self) -> &'static str {
        match self.name.as_bytes() {
            [b'P', b'A', ..] => "Amounts",
            [b'P', b'D', ..] => "Degrees",
            [b'P', b'T', ..] => "Times",
            [b'C', ..] => "Amounts and degrees over time",
            _ => "The tree of four hops around it",
        }
    }
}

/// One address's values. Some are unknown in a graph file, or in a CSV of fewer columns.
#[derive(Debug, Clone, PartialEq)]
pub struct Features(Box<[Option<f64>; COUNT]>);

impl Features {
    /// `value` is asked for each place in [`COLUMNS`].
    pub fn from_fn(value: impl FnMut(usize) -> Option<f64>) -> Self {
        Self(Box::new(std::array::from_fn(value)))
    }

    pub fn get(&self, name: &str) -> Option<f64> {
        self.0[Column::position(name)?]
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static Column, Option<f64>)> + Clone {
        COLUMNS.iter().zip(self.0.iter().copied())
    }

    pub fn known(&self) -> impl Iterator<Item = (&'static Column, f64)> {
        self.iter().filter_map(|(column, value)| Some((column, value?)))
    }

    /// In the order of [`TABLE_2`], if all ten are known.
    pub fn table_2(&self) -> Option<Vec<(&'static Column, f64)>> {
        let column = |name| Column::position(name).and_then(|at| Some((&COLUMNS[at], self.0[at]?)));
        TABLE_2.into_iter().map(column).collect()
    }
}

/// By column name.
impl Serialize for Features {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(column, value)| (column.name, value)))
    }
}

/// Features, and what they were computed without. The ledger's own gaps are not among them.
#[derive(Debug, Clone)]
pub struct Measured {
    pub features: Features,
    pub gaps: Vec<Gap>,
}

pub fn of_address(ledger: &Ledger, address: AddressIndex) -> Measured {
    let tree = subgraph::extract(ledger, address, None, REACH);
    let activity = Activity::new(ledger, address);
    // The tree's own limits are part of the features' definition.
    let mut gaps: Vec<Gap> =
        tree.gaps().iter().filter(|gap| gap.kind != GapKind::Limit).cloned().collect();
    if let undated @ 1.. = activity.undated() {
        let coins = counted(undated, "coin");
        gaps.push(Gap::missing(format!("the features of time leave out {coins} with no time")));
    }
    Measured { features: evaluate(Some(&activity), &Structure::of(&tree)), gaps }
}

/// The 16 structural features alone, since a graph does not hold its seed's single coins.
pub fn of_graph(subgraph: &Subgraph) -> Result<Measured> {
    ensure!(
        subgraph.node_count() == subgraph.stated_size(),
        "a sample has no features: give the whole graph, or its address with --from"
    );
    let gap = "a graph file gives only the 16 structural features, from the nodes that it holds";
    let features = evaluate(None, &Structure::of(subgraph));
    Ok(Measured { features, gaps: vec![Gap::missing(gap)] })
}

/// As in BABD, what is undefined is 0.
fn evaluate(activity: Option<&Activity>, structure: &Structure) -> Features {
    Features::from_fn(|at| {
        let value = match FORMULAS[at].1 {
            Formula::Of(statistic, series) => statistic.of(activity?.summary(series)),
            Formula::Own(_, value) => value(activity?),
            Formula::Tree(_, value) => value(structure),
        };
        Some(if value.is_finite() { value + 0.0 } else { 0.0 })
    })
}

/// Up to six significant digits, as a pane or a prompt shows a value. Whole numbers keep all.
pub fn spelled(value: f64) -> String {
    let rounded = if value.abs() < 1e5 { format!("{value:.5e}") } else { format!("{value:.0}") };
    match rounded.parse().unwrap_or(value) {
        tiny if tiny != 0.0 && tiny.abs() < 1e-5 => format!("{tiny:e}"),
        other => other.to_string(),
    }
}
