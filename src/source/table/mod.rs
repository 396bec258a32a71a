//! Tables of addresses as people save them: any separator, titles, empty rows, header or none.

mod document;
mod grid;
mod layout;
mod workbook;

pub use document::{Document, Lines, MAX_BYTES, read};
pub use grid::{Grid, Row};
pub use layout::{Table, bare_address, is_address_heading};

#[cfg(test)]
pub use workbook::sample_workbook;
#[cfg(test)]
mod tests;
