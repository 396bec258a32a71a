//! What a run file holds: each reply with its marking, and each grade.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Grade;
use crate::chain::Gap;
use crate::format::{self, Format};
use crate::label::Class;
use crate::llm::answer::{json_in, ranking};
use crate::llm::{Guess, Mark, Prompt, Reading, Reply, Status, Task};

/// One line of a run file.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "hoplens", rename_all = "lowercase")]
pub enum Record {
    Trial(Box<Trial>),
    Grade(Graded),
}

/// One question to one model.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    /// As the config names it.
    pub model: String,
    /// A graph format, or `features`.
    pub format: String,
    /// An address, or else a file. It never goes into a prompt.
    pub item: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trial {
    pub key: Key,
    /// What all trials of a file have in common, in a phrase.
    pub setup: String,
    /// How many questions the model was to get in this format.
    pub planned: usize,
    /// What that plan lacked of the setup.
    #[serde(default)]
    pub gaps: Vec<Gap>,
    /// As its server names it.
    pub model_id: String,
    /// Why its score is no measure of accuracy.
    pub plumbing_only: Option<String>,
    pub prompt_sha256: String,
    /// How many of the query's nodes were shown.
    pub nodes: usize,
    pub reply: Reply,
    pub marking: Marking,
}

/// Its list is empty if the reply is not complete, or not what was asked for.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Marking {
    Level1 { marks: Vec<Mark> },
    Level2 { traits: Vec<Reading>, graph: String },
    Level3 { truth: Class, ranking: Vec<Guess> },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Graded {
    pub key: Key,
    /// Which of the reply's traits, from 0.
    pub place: usize,
    pub grade: Grade,
}

impl Trial {
    /// Otherwise the request failed before the model said anything, which tells nothing about it.
    pub fn is_answered(&self) -> bool {
        self.reply.status != Status::Failed || self.reply.usage.is_some()
    }

    pub fn traits(&self) -> &[Reading] {
        match &self.marking {
            Marking::Level2 { traits, .. } => traits,
            _ => &[],
        }
    }
}

impl Marking {
    pub fn of(prompt: &Prompt, truth: Class, reply: &Reply) -> Self {
        let text = if reply.status == Status::Complete { reply.text.as_str() } else { "" };
        match (&prompt.quiz, prompt.task) {
            (Some(quiz), _) => {
                Self::Level1 { marks: json_in(text).map_or(Vec::new(), |json| quiz.mark(&json)) }
            }
            (None, Task::Overview) => Self::Level2 {
                traits: traits(text, prompt).unwrap_or_default(),
                graph: format::render(&prompt.sample, Format::Llm4tg).into_text(),
            },
            (None, _) => Self::Level3 { truth, ranking: ranking(text) },
        }
    }

    pub(super) fn is_well_formed(&self) -> bool {
        match self {
            Self::Level1 { marks } => super::level1::sheet(marks).is_some(),
            Self::Level2 { traits, .. } => !traits.is_empty(),
            Self::Level3 { ranking, .. } => !ranking.is_empty(),
        }
    }
}

/// The two that were asked for, each checked against the graph.
fn traits(reply: &str, prompt: &Prompt) -> Option<Vec<Reading>> {
    let read = |one: &Value| {
        let text = format!("{}\n{}", one["feature"].as_str()?, one["reason"].as_str()?);
        Some(Reading::of(&text, prompt.sample.subgraph(), &[]))
    };
    json_in(reply)?["result"].as_array()?.get(..2)?.iter().map(read).collect()
}
