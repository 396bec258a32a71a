//! What is kept in SQLite.

pub mod case;
pub mod labels;
