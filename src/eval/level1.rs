//! Level 1: can a model read figures off a graph?

use std::collections::BTreeMap;

use serde::Serialize;

use super::share::Share;
use crate::llm::Mark;

/// The paper's table 1, in its order.
pub(super) const MEASURES: [&str; 13] = [
    "struct_correctness",
    "global_in_degree",
    "global_out_degree",
    "global_in_value",
    "global_out_value",
    "global_diff_degree",
    "global_diff_value",
    "node_in_degree",
    "node_out_degree",
    "node_in_value",
    "node_out_value",
    "node_special_info_a",
    "node_special_info_t",
];

/// A reply's answers, each with its measure and whether it is right. `None` if it is malformed.
pub(super) type Sheet = Option<Vec<(String, bool)>>;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct Score {
    pub measures: BTreeMap<&'static str, Share>,
}

pub(super) fn sheet(marks: &[Mark]) -> Sheet {
    let answer = |mark: &Mark| mark.given.as_ref().map(|_| (mark.measure.clone(), mark.correct));
    marks.iter().map(answer).collect::<Sheet>().filter(|answers| !answers.is_empty())
}

impl Score {
    /// As in the paper, a malformed reply counts against the first measure alone.
    pub fn of(sheets: &[Sheet]) -> Self {
        let share = |measure: &str| match measure == MEASURES[0] {
            true => sheets.iter().map(Option::is_some).collect(),
            false => {
                let answers = sheets.iter().flatten().flatten();
                answers.filter(|(name, _)| name == measure).map(|(_, right)| *right).collect()
            }
        };
        Self { measures: MEASURES.map(|measure| (measure, share(measure))).into() }
    }
}
