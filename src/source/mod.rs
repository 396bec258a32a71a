//! Files and services that supply transactions.

pub mod files;
