use serde::Serialize;

use crate::chain::Gap;
use crate::label::ListProvenance;
use crate::source::labels::Rejection;
use crate::text::{counted, grouped, plain_line};

const REJECTIONS_SHOWN: usize = 20;

/// What `add` or `update` installed.
#[derive(Debug, Serialize)]
pub struct Import {
    /// Distinct, over all of the lists.
    pub addresses: u64,
    pub listed: u64,
    pub rejected: u64,
    pub lists: Vec<Imported>,
    /// The downloads that failed.
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Serialize)]
pub struct Imported {
    #[serde(flatten)]
    pub list: ListProvenance,
    pub rejections: Vec<Rejection>,
    /// How many addresses the list had that this one replaced.
    pub replaced: Option<u64>,
}

impl Import {
    /// A line for each list, with its remarks indented below it.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for Imported { list, rejections, replaced } in &self.lists {
            lines.push(format!("Installed {} ({}): {}", list.name, list.format, list.tally()));
            let replaced =
                replaced.map(|old| format!("replaces its earlier {}", counted(old, "address")));
            let remarks = replaced.into_iter().chain(remarks(list, rejections, REJECTIONS_SHOWN));
            lines.extend(remarks.map(|remark| format!("  {remark}")));
        }
        lines.iter().map(|line| plain_line(line).into_owned()).collect()
    }
}

/// The first `most` rejected rows of a list, and its notes.
pub fn remarks(list: &ListProvenance, rejections: &[Rejection], most: usize) -> Vec<String> {
    let shown = rejections.iter().take(most).map(|rejection| format!("rejected {rejection}"));
    let hidden = list.rejected.saturating_sub(shown.len() as u64);
    let more = (hidden > 0).then(|| {
        format!("rejected {} more; `hoplens labels add --json` names them", grouped(hidden))
    });
    shown.chain(more).chain(list.notes.iter().cloned()).collect()
}
