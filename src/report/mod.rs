//! A case as one HTML file.

mod community;
mod diagram;
mod digest;
mod page;
mod records;
mod traces;
mod work;

pub use page::Report;
pub use records::{KeptExposure, KeptTrace, Movement};

/// What a list that is cut at `shown` leaves out.
fn more(count: usize, shown: usize, noun: &str) -> Option<String> {
    (count > shown).then(|| crate::text::counted(count - shown, &format!("more {noun}")))
}
