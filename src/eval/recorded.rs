//! Replies and grades in the shapes in which the paper's were recorded, scored by its own rules.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::headed::{Headed, cell};
use super::level1::{self, MEASURES, Sheet};
use super::scores::{Run, Runs, run_name};
use super::{Grade, Prediction, level2, level3};
use crate::source::table::{Document, Row};
use crate::text::keyword;

const GRADE: &[&str] = &["grade"];
const TRUTH: &[&str] = &["truth"];
const CHOICES: [&[&str]; 3] = [&["pred1", "prediction"], &["pred2"], &["pred3"]];
const NODE_FIELDS: [&str; 5] = ["in_degree", "out_degree", "in_value", "out_value", "special_info"];
const NODES_ASKED: usize = 10;
const TOLERANCE: f64 = 0.001;

#[derive(Deserialize)]
struct Line {
    model: String,
    #[serde(default)]
    format: String,
    truth: Truth,
    #[serde(default)]
    reply: Value,
}

#[derive(Deserialize)]
struct Truth {
    global: BTreeMap<String, Value>,
    nodes: BTreeMap<String, Value>,
}

/// With the lines that could not be read.
pub(super) fn read(document: &Document, rng_seed: u64) -> Result<(Runs, Vec<String>)> {
    if let Document::Text(text) = document
        && text.lines().any(|line| line.trim_start().starts_with('{'))
    {
        return Ok(quizzes(text));
    }
    if let Some(table) = Headed::find(document, &[TRUTH, CHOICES[0]])? {
        let (truth, choices) = (table.column(TRUTH), CHOICES.map(|names| table.column(names)));
        let (runs, problems) = by_run(&table, |row| {
            let guess = |&column| serde_json::from_value(cell(row, column).into()).ok();
            let ranking = choices.iter().map_while(guess).collect();
            Ok(Prediction { truth: cell(row, truth).parse()?, ranking })
        });
        return Ok((Runs::Level3(scored(runs, |all| level3::Score::of(all, rng_seed))), problems));
    }
    if let Some(table) = Headed::find(document, &[GRADE])? {
        let column = table.column(GRADE);
        let (runs, problems) = by_run(&table, |row| grade(cell(row, column)));
        return Ok((
            Runs::Level2(scored(runs, |grades| level2::Score::of(grades, None))),
            problems,
        ));
    }
    bail!(
        "it is no file of `eval run`, and has neither the columns `truth` and `pred1` nor `grade`"
    )
}

fn by_run<T>(table: &Headed, read: impl Fn(&Row) -> Result<T>) -> (Vec<(String, T)>, Vec<String>) {
    let run = table.column(&["run", "model"]);
    table.read(|row| {
        let name = Some(cell(row, run)).filter(|name| !name.is_empty()).unwrap_or("unnamed");
        Ok((name.into(), read(row)?))
    })
}

fn scored<T, S>(entries: Vec<(String, T)>, score: impl Fn(&[T]) -> S) -> BTreeMap<String, Run<S>> {
    let runs = entries.into_iter().into_group_map().into_iter();
    runs.map(|(name, entries)| (name, Run::new(score(&entries)))).collect()
}

fn grade(text: &str) -> Result<Grade> {
    let grade = Grade::ALL.into_iter().find(|grade| keyword(&grade.to_string()) == keyword(text));
    grade.with_context(|| format!("`{text:.40}` is none of {}", Grade::ALL.iter().join(", ")))
}

fn quizzes(text: &str) -> (Runs, Vec<String>) {
    let parse = |(number, line): (usize, &str)| {
        serde_json::from_str(line)
            .map_err(|_| format!("line {number} is no model, truth and reply"))
    };
    let filled = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let (lines, problems): (Vec<Line>, _) = filled.map(parse).partition_result();
    let one_format = lines.iter().map(|line| &line.format).all_equal();
    let named = |line: &Line| (run_name(&line.model, &line.format, one_format), line.sheet());
    (Runs::Level1(scored(lines.iter().map(named).collect(), level1::Score::of)), problems)
}

impl Line {
    fn sheet(&self) -> Sheet {
        let nodes = self.reply["nodes"].as_object().filter(|nodes| nodes.len() == NODES_ASKED)?;
        let mut answers = Vec::new();
        for measure in MEASURES {
            if let Some(figure) = measure.strip_prefix("global_") {
                let field = format!("max_{figure}_node");
                let given = self.reply["global"].get(&field)?;
                answers.push((measure.into(), self.truth.global.get(&field) == Some(given)));
            }
        }
        for ((id, node), field) in nodes.iter().cartesian_product(NODE_FIELDS) {
            let given = node.get(field)?;
            let Some(truth) = self.truth.nodes.get(id).map(|node| &node[field]) else { continue };
            let (suffix, is_right) = match (truth, field) {
                (Value::Array(_), _) => {
                    ("_t", boolean(given).is_some_and(|given| Some(given) == boolean(&truth[1])))
                }
                (_, "special_info") => ("_a", is_close(given, truth)),
                _ => ("", is_close(given, truth)),
            };
            answers.push((format!("node_{field}{suffix}"), is_right));
        }
        Some(answers)
    }
}

fn is_close(given: &Value, truth: &Value) -> bool {
    let number = |value: &Value| match value.as_str().map(str::trim) {
        Some("") => Some(0.0),
        Some(text) => text.parse().ok(),
        None => value.as_f64(),
    };
    number(given).zip(number(truth)).is_some_and(|(given, truth)| (given - truth).abs() < TOLERANCE)
}

fn boolean(value: &Value) -> Option<bool> {
    match value.to_string().trim_matches('"').to_lowercase().as_str() {
        "y" | "yes" | "t" | "true" | "on" | "1" => Some(true),
        "n" | "no" | "f" | "false" | "off" | "0" => Some(false),
        _ => None,
    }
}
