//! Any table of labelled figures, as a data set for the classic classifiers.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::headed::{Headed, cell};
use crate::chain::Gap;
use crate::label::Class;
use crate::llm::references::number;
use crate::source::table::{self, Document, Row};
use crate::text::keyword;

const LABEL: &[&str] = &["label", "class", "category"];
/// Row numbers follow the file's order, which often gives the class away.
const NO_FIGURES: [&str; 9] =
    ["", "id", "index", "row", "unnamed0", "address", "account", "split", "sw"];
const MAX_CELLS: usize = 2_000_000;
/// Without a `split` column, one in this many rows of each class is held out.
const HELD_OUT: usize = 5;

#[derive(Debug, Clone)]
pub struct Figures {
    pub columns: Vec<String>,
    /// Both are in a random order.
    pub training: Vec<(Class, Vec<f64>)>,
    pub test: Vec<(Class, Vec<f64>)>,
    pub gaps: Vec<Gap>,
}

impl Figures {
    pub fn read(path: &Path, rng_seed: u64) -> Result<Self> {
        let read = || Self::parse(&Document::decode(table::read(path)?)?, rng_seed);
        read().with_context(|| path.display().to_string())
    }

    pub(super) fn parse(document: &Document, rng_seed: u64) -> Result<Self> {
        let table =
            Headed::find(document, &[LABEL])?.context("it has no column `label` or `class`")?;
        let advice = "`hoplens references import` takes a sample of BABD's CSV";
        let cells = table.rows.len() * table.header.width();
        ensure!(cells <= MAX_CELLS, "it has more than two million cells; {advice}");
        let (label, split) = (table.column(LABEL), table.column(&["split"]));
        let heading = |at: usize| table.header.cell(at);
        let is_numeric = |&at: &usize| {
            2 * table.rows.iter().filter(|row| number(row.cell(at)).is_ok()).count()
                > table.rows.len()
        };
        let (columns, others): (Vec<_>, Vec<_>) = (0..table.header.width())
            .filter(|&at| {
                let name = keyword(heading(at));
                !NO_FIGURES.iter().chain(LABEL).contains(&name.as_str())
            })
            .sorted_by_key(|&at| keyword(heading(at)))
            .partition(is_numeric);
        ensure!(!columns.is_empty(), "it has no column of numbers");

        let read = |row: &Row| {
            let class: Class = cell(row, label).parse()?;
            let figure = |&at: &usize| number(row.cell(at)).with_context(|| heading(at).to_owned());
            let figures: Vec<f64> = columns.iter().map(figure).try_collect()?;
            Ok((class, figures, split.map(|at| is_test(row.cell(at))).transpose()?))
        };
        let (mut rows, problems) = table.read(read);
        ensure!(!rows.is_empty(), "no row can be read: {}", problems.first().map_or("", |p| p));
        rows.sort_by_cached_key(|(class, figures, is_test)| {
            (*class, figures.iter().map(|figure| figure.to_bits()).collect_vec(), *is_test)
        });
        rows.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(rng_seed));

        let (mut training, mut test, mut met) = (Vec::new(), Vec::new(), [0; Class::ALL.len()]);
        for (class, figures, is_test) in rows {
            met[class as usize] += 1;
            let is_test = is_test.unwrap_or(met[class as usize] % HELD_OUT == 2);
            if is_test { &mut test } else { &mut training }.push((class, figures));
        }
        let mut gaps = super::skipped(&problems);
        if !others.is_empty() {
            let names = others.into_iter().map(heading);
            gaps.push(Gap::missing("columns that are not numbers are left out").about_some(names));
        }
        Ok(Self {
            columns: columns.iter().map(|&at| heading(at).into()).collect(),
            training,
            test,
            gaps,
        })
    }
}

fn is_test(split: &str) -> Result<bool> {
    match keyword(split).as_str() {
        "train" | "training" => Ok(false),
        "test" | "testing" => Ok(true),
        _ => bail!("the split `{split:.40}` is neither train nor test"),
    }
}
