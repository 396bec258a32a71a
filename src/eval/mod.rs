//! How well models and classifiers do, at the paper's three levels.
//!
//! A [`Split`] parts a data set into references and queries. Each reply becomes a [`Trial`] in a
//! [`Journal`], and [`Scores`] sums up a journal, or the files that the paper's authors recorded.

mod figures;
mod headed;
mod journal;
mod level1;
mod level2;
mod level3;
mod plots;
mod recorded;
mod scores;
mod share;
mod split;
mod tables;
#[cfg(test)]
mod tests;
mod trial;

pub use figures::Figures;
pub use journal::{Journal, Records};
pub use level2::Grade;
pub use level3::Prediction;
pub use scores::Scores;
pub use split::{Item, Split, Wanted};
pub use tables::Table;
pub use trial::{Graded, Key, Marking, Record, Trial};

use crate::chain::Gap;
use crate::text::grouped;

/// Why the demo's scores are no measure of accuracy.
pub const SIMULATED: &str = "the data is simulated";
const PROBLEMS_NAMED: usize = 100;

/// A gap for each file or line that could not be read.
fn skipped(problems: &[String]) -> Vec<Gap> {
    let named = problems.iter().take(PROBLEMS_NAMED);
    let more = problems.len() - named.len();
    let rest = (more > 0).then(|| Gap::missing(format!("skipped {} more", grouped(more))));
    named.map(|problem| Gap::missing("skipped as malformed").about(problem)).chain(rest).collect()
}
