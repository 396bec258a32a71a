//! One function per user job, which the commands and the workbench both call.
//!
//! They block, so the workbench runs them on a job's thread. They print nothing, and report and
//! stop through a [`Progress`](crate::progress::Progress).

pub mod ask;
pub mod case;
pub mod clusters;
pub mod communities;
pub mod community_plots;
pub mod comparison;
mod context;
pub mod doctor;
pub mod eval;
pub mod explore;
pub mod features;
pub mod inspect;
pub mod labels;
pub mod models;
pub mod references;
pub mod report;
pub mod save;
pub mod source;
pub mod tokens;
pub mod trace;
pub mod triage;
pub mod warehouse;

pub use context::Context;
