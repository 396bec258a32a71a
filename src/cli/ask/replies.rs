//! A conversation's replies as JSON.

use serde::Serialize;

use crate::llm::{Answer, Consensus, Conversation, Turn};

#[derive(Default, Serialize)]
pub struct Replies<'a> {
    replies: &'a [Answer],
    consensus: Option<Consensus>,
    follow_ups: Vec<FollowUp<'a>>,
}

#[derive(Serialize)]
struct FollowUp<'a> {
    question: &'a str,
    replies: &'a [Answer],
}

impl<'a> Replies<'a> {
    pub fn of(conversation: &'a Conversation) -> Self {
        let follow_up = |turn: &'a Turn| {
            Some(FollowUp { question: &turn.follow_up.as_ref()?.question, replies: &turn.answers })
        };
        Self {
            replies: conversation.turns.first().map_or(&[], |turn| &turn.answers),
            consensus: conversation.consensus(),
            follow_ups: conversation.turns.iter().filter_map(follow_up).collect(),
        }
    }
}
