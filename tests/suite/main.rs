//! The tests that drive the built program, in one binary to save linking time.
//!
//! Ignored tests need real data or servers; `.ci/run` provides them.

mod architecture;
mod ask;
mod clusters;
mod communities;
mod eval;
mod files;
mod graphs;
mod labels;
pub mod model_server;
pub mod pty;
pub mod replay;
mod report;
mod services;
pub mod support;
mod trace;
mod trace_screen;
mod triage;
mod usage;
mod warehouse;
mod workbench;
