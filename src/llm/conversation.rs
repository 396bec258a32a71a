//! A prompt with all its replies and follow-ups, as a case keeps it.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Baseline, Chat, Consensus, Prompt, Reading, Reply, Shots, Status, Task, without_identifiers,
};
use crate::chain::Gap;
use crate::format::{self, Format};
use crate::store::case::Entry;
use crate::subgraph::{NodeId, Sample, Subgraph};

/// It holds the graph too, so its ids keep their meaning when the source's data has moved on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub target: String,
    pub began: jiff::Timestamp,
    pub task: Task,
    pub chat: Chat,
    pub shots: Shots,
    pub gaps: Vec<Gap>,
    pub models: Vec<String>,
    /// The first answers the prompt.
    pub turns: Vec<Turn>,
    /// The address or txid of each node, where the graph knows it.
    pub identifiers: BTreeMap<NodeId, String>,
    pub features: Vec<(String, f64)>,
    pub baseline: Option<Baseline>,
    /// The whole subgraph, in the compact format.
    graph: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub follow_up: Option<FollowUp>,
    /// In the order of the models. One that has not answered yet has none.
    pub answers: Vec<Answer>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FollowUp {
    pub question: String,
    /// The question in its template.
    pub sent: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    #[serde(flatten)]
    pub reply: Reply,
    #[serde(flatten)]
    pub reading: Reading,
}

impl Entry for Conversation {
    const KIND: &'static str = "conversation";
}

impl Conversation {
    pub fn new(target: String, prompt: &Prompt, models: Vec<String>) -> Self {
        let subgraph = prompt.sample.subgraph();
        let identifiers = subgraph.nodes().filter_map(|node| Some((node.id, node.identifier()?)));
        Self {
            target,
            began: jiff::Timestamp::now(),
            task: prompt.task,
            chat: prompt.chat(),
            shots: prompt.shots.clone(),
            gaps: prompt.gaps.clone(),
            models,
            turns: vec![Turn::default()],
            identifiers: identifiers.collect(),
            features: prompt.features.clone(),
            baseline: prompt.baseline.clone(),
            graph: format::render(&Sample::whole(subgraph.clone()), Format::Compact).into_text(),
        }
    }

    /// Its key in a case.
    pub fn key(&self) -> String {
        format!("{} {}", self.began, self.target)
    }

    pub fn subgraph(&self) -> Result<Subgraph> {
        format::read(&self.graph)
    }

    /// `text` with this graph's ids in place of addresses and txids.
    pub fn anonymous(&self, text: &str) -> String {
        let node_of = |wanted: &str| {
            self.identifiers.iter().find(|(_, identifier)| *identifier == wanted).map(|(id, _)| *id)
        };
        without_identifiers(text, node_of).into_owned()
    }

    pub fn prompt(&self) -> &str {
        self.chat.messages.first().map_or("", |message| &message.content)
    }

    /// What `model` is sent for the last turn. `None` for a follow-up if it never answered.
    pub fn chat_for(&self, model: &str) -> Option<Chat> {
        match &self.turns.last()?.follow_up {
            Some(follow_up) => self.next_chat(model, &follow_up.sent),
            None => Some(self.chat.clone()),
        }
    }

    /// The prompt and the model's own replies, without turns that failed, and then `question`.
    pub fn next_chat(&self, model: &str, question: &str) -> Option<Chat> {
        let (mut chat, mut reply) = (self.chat.clone(), self.turns.first()?.text_of(model)?);
        for turn in &self.turns {
            if let (Some(asked), Some(text)) = (&turn.follow_up, turn.text_of(model)) {
                chat = chat.followed_by(reply, &asked.sent);
                reply = text;
            }
        }
        Some(chat.followed_by(reply, question))
    }

    /// Adds an answer to the last turn.
    pub fn add(&mut self, answer: Answer) {
        let place =
            |answer: &Answer| self.models.iter().position(|name| *name == answer.reply.model);
        if let Some(turn) = self.turns.last_mut() {
            turn.answers.push(answer);
            turn.answers.sort_by_key(place);
        }
    }

    /// For a classification.
    pub fn consensus(&self) -> Option<Consensus> {
        let answers = &self.turns.first().filter(|_| self.task == Task::Classify)?.answers;
        Some(Consensus::of(
            answers.iter().map(|a| (a.reply.model.as_str(), &a.reading.ranking[..])),
        ))
    }
}

impl Turn {
    pub fn answer_of(&self, model: &str) -> Option<&Answer> {
        self.answers.iter().find(|answer| answer.reply.model == model)
    }

    fn text_of(&self, model: &str) -> Option<&str> {
        let reply = &self.answer_of(model)?.reply;
        (reply.status != Status::Failed).then_some(&reply.text)
    }
}
