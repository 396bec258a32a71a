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

/// A label's name, cut to fit in a picture.
fn caption(name: &str) -> String {
    match name.char_indices().nth(20) {
        Some((cut, _)) => format!("{}…", &name[..cut]),
        None => name.into(),
    }
}
