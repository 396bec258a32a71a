//! A prompt with all its replies and follow-ups, as a case keeps it.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::answer::json_in;
use super::{Chat, Consensus, Prompt, Reading, Reply, Shots, Status, Task, without_identifiers};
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

    /// What `model` is sent for the last turn: its own replies only, without turns that failed.
    /// `None` for a follow-up if it never answered the prompt.
    pub fn chat_for(&self, model: &str) -> Option<Chat> {
        let (last, earlier) = self.turns.split_last()?;
        let Some(follow_up) = &last.follow_up else { return Some(self.chat.clone()) };
        let (mut chat, mut reply) = (self.chat.clone(), earlier.first()?.text_of(model)?);
        for turn in earlier {
            if let (Some(asked), Some(text)) = (&turn.follow_up, turn.text_of(model)) {
                chat = chat.followed_by(reply, &asked.sent);
                reply = text;
            }
        }
        Some(chat.followed_by(reply, &follow_up.sent))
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

impl Answer {
    /// What to know before trusting it, as the answer to `task`.
    pub fn warnings(&self, task: Task) -> Vec<String> {
        let Self { reply, reading } = self;
        let malformed = match task {
            _ if reply.status != Status::Complete => None,
            Task::Classify if reading.ranking.is_empty() => {
                Some("it names no class as asked, so it casts no vote")
            }
            Task::Overview | Task::Metrics if json_in(&reply.text).is_none() => {
                Some("it is not the JSON that was asked for")
            }
            _ => None,
        };
        reply
            .problem
            .iter()
            .cloned()
            .chain(malformed.map(Into::into))
            .chain(reply.notes.clone())
            .collect()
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
