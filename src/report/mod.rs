//! A case as one HTML file.

mod records;

pub use records::{KeptExposure, KeptTrace, Movement};
