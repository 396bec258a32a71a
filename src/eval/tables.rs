//! Scores as tables for people.

use std::collections::BTreeMap;
use std::iter::once;

use itertools::Itertools;

use super::level3::OfClass;
use super::scores::{Run, Runs};
use super::share::{Share, ratio};
use super::{Grade, Scores, level1, level2, level3};
use crate::label::Class;
use crate::llm::dollars;
use crate::text::{grouped, plain_line};

/// Rows of a name and its figures.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Table {
    pub title: String,
    pub rows: Vec<Vec<String>>,
}

impl Scores {
    /// The summary comes last, where a terminal leaves it in sight.
    pub fn tables(&self) -> Vec<Table> {
        match &self.runs {
            _ if self.runs.outlines().is_empty() => Vec::new(),
            Runs::Level1(runs) => vec![self.table(measures(runs))],
            Runs::Level2(runs) => vec![self.table(grades(runs))],
            Runs::Level3(runs) => {
                runs.iter().map(classes).chain([self.table(summary(runs))]).collect()
            }
        }
    }

    fn table(&self, rows: Vec<Vec<String>>) -> Table {
        Table { title: self.setup.clone(), rows }
    }

    /// What the mark on a run's name means.
    pub fn cautions(&self) -> Vec<String> {
        let reasons = self.runs.outlines().into_iter().filter_map(|(_, run)| run.plumbing_only);
        let caution =
            |reason| format!("* proves the plumbing only, and is no measure of accuracy: {reason}");
        reasons.unique().map(caution).collect()
    }

    /// What the scored replies cost, if any model has prices.
    pub fn costs(&self) -> Option<String> {
        let cost = |(name, run): (&str, Run<()>)| Some(format!("{name} {}", dollars(run.cost?)));
        let costs = self.runs.outlines().into_iter().filter_map(cost).join(", ");
        (!costs.is_empty()).then(|| format!("cost: {costs}"))
    }
}

pub(super) fn marked<S>((name, run): (&String, &Run<S>)) -> String {
    format!("{}{}", plain_line(name), if run.plumbing_only.is_some() { "*" } else { "" })
}

fn percent(share: f64) -> String {
    format!("{:.2}", 100.0 * share)
}

fn spelled(Share { correct, total, share, .. }: Share) -> String {
    share.map_or("-".into(), |share| format!("{}% ({correct}/{total})", percent(share)))
}

fn row(name: impl ToString, cells: impl IntoIterator<Item: ToString>) -> Vec<String> {
    once(name.to_string()).chain(cells.into_iter().map(|cell| cell.to_string())).collect()
}

fn measures(runs: &BTreeMap<String, Run<level1::Score>>) -> Vec<Vec<String>> {
    let of = |measure| row(measure, runs.values().map(|run| spelled(run.score.measures[measure])));
    once(row("", runs.iter().map(marked))).chain(level1::MEASURES.map(of)).collect()
}

fn grades(runs: &BTreeMap<String, Run<level2::Score>>) -> Vec<Vec<String>> {
    let scores = || runs.values().map(|run| &run.score);
    let mut rows = vec![row("", runs.iter().map(marked))];
    let checks = scores().filter_map(|score| score.checks.as_ref()).collect_vec();
    if !checks.is_empty() {
        let checks = || checks.iter();
        rows.extend([
            row("well-formed replies", checks().map(|checks| spelled(checks.well_formed))),
            row(
                "traits that cite nothing wrong",
                checks().map(|one| spelled(one.faultless_traits)),
            ),
            row("citations confirmed", checks().map(|checks| grouped(checks.confirmed))),
            row("citations wrong", checks().map(|checks| grouped(checks.wrong))),
            row("citations unverifiable", checks().map(|checks| grouped(checks.unverifiable))),
        ]);
    }
    rows.push(row("traits graded", scores().map(|score| grouped(score.meaningful.total))));
    rows.extend(Grade::ALL.map(|grade| {
        let share = |score: &level2::Score| match (score.grades[&grade], score.meaningful.total) {
            (_, 0) => "-".into(),
            (count, total) => format!("{}% ({count}/{total})", percent(ratio(count, total))),
        };
        row(grade, scores().map(share))
    }));
    rows.push(row("meaningful", scores().map(|score| spelled(score.meaningful))));
    rows
}

/// Each run's scores, and under them their intervals.
fn summary(runs: &BTreeMap<String, Run<level3::Score>>) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for run @ (_, Run { score, .. }) in runs {
        if rows.is_empty() {
            let names = score.main().map(|(name, ..)| name);
            rows.push(row("%; 95% intervals", once("n").chain(names).chain(["commonest"])));
        }
        let scores = score.main().map(|(_, share, _)| percent(share));
        let commonest = percent(score.majority_class_accuracy);
        rows.push(row(marked(run), once(grouped(score.n)).chain(scores).chain([commonest])));
        let span = |(_, _, [low, high]): (_, _, [f64; 2])| {
            format!("{:.0}–{:.0}", 100.0 * low, 100.0 * high)
        };
        rows.push(row("", once(String::new()).chain(score.main().map(span))));
    }
    rows
}

fn classes(run @ (_, Run { score, .. }): (&String, &Run<level3::Score>)) -> Table {
    let numbers = (1..=Class::ALL.len()).map(|number| number.to_string()).chain(["none".into()]);
    let mut rows = vec![row("", OfClass::NAMES.map(String::from).into_iter().chain(numbers))];
    rows.extend(score.per_class.iter().map(|(class, of_class)| {
        let cells = of_class.scores().map(percent).into_iter();
        let name = format!("{} {class}", *class as usize + 1);
        row(name, cells.chain(score.confusion[class].map(|count| count.to_string())))
    }));
    let absent = (1..).zip(Class::ALL).filter(|(_, class)| !score.per_class.contains_key(class));
    rows.extend(absent.map(|(number, class)| row(format!("{number} {class}"), ["-"; 3])));
    rows[1..].sort();
    Table { title: format!("{}: each class in %, and what it was taken for", marked(run)), rows }
}
