//! What third parties say about addresses.

mod class;
mod labels;
mod list;
mod rules;

pub use class::{Class, ClassError};
pub use labels::{Label, Labels, Standing};
pub use list::{List, ListBuilder, ListProvenance};
pub use rules::{ANY_SERVICE, Claim, Rules};
