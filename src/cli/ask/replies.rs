//! A conversation's replies, as JSON and as text.

use itertools::Itertools;
use serde::Serialize;

use crate::llm::{Answer, Consensus, Conversation, Task, Turn};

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

pub fn text(conversation: &Conversation) -> String {
    let mut paragraphs = Vec::new();
    for turn in &conversation.turns {
        let task = match &turn.follow_up {
            Some(follow_up) => {
                paragraphs.push(format!("> {}", follow_up.question));
                Task::Question
            }
            None => conversation.task,
        };
        paragraphs.extend(turn.answers.iter().map(|answer| answer_text(answer, task)));
        let consensus = conversation.consensus().filter(|_| task == Task::Classify);
        paragraphs.extend(consensus.map(|consensus| format!("== {consensus}")));
    }
    paragraphs
        .push("A reply is a lead, not a finding. ✓ confirmed  ✗ wrong  ? unverifiable".into());
    paragraphs.join("\n\n")
}

fn answer_text(answer: &Answer, task: Task) -> String {
    let Answer { reply, reading } = answer;
    let heading =
        format!("== {} at {} · {} · {}", reply.model, reply.host, reply.status, reply.accounts());
    let warnings = answer.warnings(task).into_iter().map(|warning| format!("! {warning}"));
    let body = [reading.marked().trim_end().to_owned(), reading.tally().unwrap_or_default()];
    let counts = reply.counts();
    [heading]
        .into_iter()
        .chain(warnings)
        .chain(body)
        .chain(counts)
        .filter(|line| !line.is_empty())
        .join("\n")
}
