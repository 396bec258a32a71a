//! Scores as SVG plots.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;

use super::level1::MEASURES;
use super::level3::OfClass;
use super::scores::{Run, Runs};
use super::share::ratio;
use super::tables::marked;
use super::{Grade, Scores, level1, level2, level3};
use crate::chain::GapKind;
use crate::format::plot::{Axis, Matrix, Plot};
use crate::label::Class;
use crate::text::keyword;

impl Scores {
    /// Each with a name for its file.
    pub fn plots(&self) -> Result<Vec<(String, String)>> {
        let shortfalls = self.gaps.iter().filter(|gap| gap.kind != GapKind::Missing);
        let notes = [self.setup.clone()].into_iter().chain(self.cautions());
        let notes = notes.chain(shortfalls.map(|gap| gap.summary.clone())).collect_vec();
        let svg = |plot: Plot| notes.iter().fold(plot, Plot::note).svg();
        let mut files = Vec::new();
        match &self.runs {
            Runs::Level1(runs) => {
                let (whole, nodes) = MEASURES.split_at(7);
                files.push((
                    "level1-global.svg".into(),
                    svg(measures("The whole graph", whole, runs))?,
                ));
                files
                    .push(("level1-nodes.svg".into(), svg(measures("Single nodes", nodes, runs))?));
            }
            Runs::Level2(runs) => files.push(("level2.svg".into(), svg(grades(runs))?)),
            Runs::Level3(runs) => {
                files.push(("level3.svg".into(), svg(summary(runs))?));
                for (number, run) in (1..).zip(runs) {
                    let stem = format!("level3-{number}-{:.40}", keyword(run.0));
                    files.push((format!("{stem}-classes.svg"), svg(classes(run))?));
                    files.push((format!("{stem}-confusion.svg"), confusion(run, &notes).svg()?));
                }
            }
        }
        Ok(files)
    }
}

fn bars(title: impl Into<String>, names: impl IntoIterator<Item: ToString>) -> Plot {
    Plot::new(title, Axis::names(names), Axis::linear("%"))
}

fn measures(title: &str, names: &[&str], runs: &BTreeMap<String, Run<level1::Score>>) -> Plot {
    runs.iter().fold(bars(title, names), |plot, run| {
        let share = |name: &&str| run.1.score.measures[*name].share.unwrap_or(f64::NAN);
        plot.bars(marked(run), names.iter().map(|name| 100.0 * share(name)))
    })
}

fn grades(runs: &BTreeMap<String, Run<level2::Score>>) -> Plot {
    let scores = || runs.values().map(|run| &run.score);
    let plot = Grade::ALL.iter().fold(bars("Traits", runs.iter().map(marked)), |plot, grade| {
        let share = |score: &level2::Score| ratio(score.grades[grade], score.meaningful.total);
        plot.bars(format!("graded {grade}"), scores().map(|score| 100.0 * share(score)))
    });
    let faultless = scores().filter_map(|score| score.checks.as_ref());
    let faultless =
        faultless.map(|checks| 100.0 * checks.faultless_traits.share.unwrap_or(f64::NAN));
    match faultless.collect_vec() {
        shares if shares.is_empty() => plot,
        shares => plot.bars("cite nothing wrong", shares),
    }
}

fn summary(runs: &BTreeMap<String, Run<level3::Score>>) -> Plot {
    let scores = || runs.values().map(|run| &run.score);
    let names = scores().take(1).flat_map(|score| score.main()).map(|(name, ..)| name);
    let plot = names
        .enumerate()
        .fold(bars("Classification", runs.iter().map(marked)), |plot, (at, name)| {
            plot.bars(name, scores().map(|score| 100.0 * score.main()[at].1))
        });
    plot.bars("always the commonest", scores().map(|score| 100.0 * score.majority_class_accuracy))
}

fn classes(run: (&String, &Run<level3::Score>)) -> Plot {
    let classes = &run.1.score.per_class;
    OfClass::NAMES.iter().enumerate().fold(bars(marked(run), classes.keys()), |plot, (at, name)| {
        plot.bars(*name, classes.values().map(|class| 100.0 * class.scores()[at]))
    })
}

fn confusion(run: (&String, &Run<level3::Score>), notes: &[String]) -> Matrix {
    let row = |(class, counts): (&Class, &[usize; 9])| (class.to_string(), counts.to_vec());
    Matrix {
        title: format!("{}: each true class, and what it was taken for", marked(run)),
        columns: Class::ALL.map(Class::name).into_iter().chain(["none"]).map(Into::into).collect(),
        rows: run.1.score.confusion.iter().map(row).collect(),
        notes: notes.into(),
    }
}
