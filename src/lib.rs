//! hoplens: a terminal workbench for Bitcoin investigators.
//!
//! The modules are grouped in rows. Each imports only from the rows above it here, or from an
//! earlier module of its own row; see `docs/architecture.md`.

pub mod progress;
pub mod text;

pub mod chain;
pub mod demo;
pub mod label;

pub mod community;
pub mod subgraph;
pub mod trace;
pub mod wallet;

pub mod classify;
pub mod features;
pub mod format;

pub mod config;
pub mod http;
pub mod llm;
pub mod source;
pub mod store;

pub mod eval;
pub mod report;
pub mod triage;

pub mod workflow;

pub mod cli;
pub mod tui;
