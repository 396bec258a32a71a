//! What third parties say about addresses.

mod labels;

pub use labels::{Label, Labels, Standing};
