//! A list of alerts, each screened against the labels, ranked, and decided by the analyst.

mod alerts;
mod decision;
mod export;
mod groups;
mod queue;
mod result;

pub use alerts::{Alert, Alerts};
pub use decision::{Decision, Opinion, Verdict, Work};
pub use export::{Listing, Row};
pub use groups::{Bond, Group};
pub use queue::{Effort, Queue, Tally};
pub use result::{Outcome, Screened, exposures};

#[cfg(test)]
mod tests;
