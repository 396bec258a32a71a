//! Prompts, model providers and replies.
//!
//! A [`Composer`] makes a [`Prompt`], a [`Client`] sends its [`Chat`] and gets a [`Reply`], and
//! [`Prompt::read`] checks that against the graph.

pub mod answer;
mod baseline;
mod chat;
mod checks;
mod client;
mod compose;
mod connection;
mod consensus;
mod conversation;
mod count;
mod exchange;
mod facts;
mod fit;
#[cfg(test)]
mod fixture;
mod privacy;
mod prompt;
mod protocol;
mod quiz;
mod reading;
pub mod references;
mod reply;
mod spending;
mod task;
mod templates;
mod transcript;

pub use answer::Guess;
pub use baseline::Baseline;
pub use chat::{Chat, Message, Role};
use checks::check;
pub use checks::{Citation, Verdict};
pub use client::{Client, TooLong};
pub use compose::{Brief, Composer, Query};
pub use connection::{Connection, is_variable_name};
pub use consensus::{Consensus, Vote};
pub use conversation::{Answer, Conversation, FollowUp, Turn};
pub use count::Count;
use facts::{Measure, facts};
pub use fit::Fitted;
use privacy::without_identifiers;
pub use privacy::{WHAT_IS_SENT, anonymous, node_named};
pub use prompt::{Prompt, Shot, Shots};
pub use protocol::Offered;
pub use quiz::{Mark, Quiz};
pub use reading::Reading;
pub use reply::{Reply, Status, Usage, dollars};
pub use spending::Spending;
pub use task::Task;
pub use templates::Templates;
