//! What third parties say about addresses.

mod class;
mod labels;

pub use class::{Class, ClassError};
pub use labels::{Label, Labels, Standing};
