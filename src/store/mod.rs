//! What is kept in SQLite.

pub mod cache;
pub mod case;
pub mod labels;
