use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::answer::{json_in, ranking, readable};
use super::{Baseline, Chat, Quiz, Reading, Reply, Status, Task, check};
use crate::chain::{Gap, Name};
use crate::label::Class;
use crate::subgraph::{Sample, Subgraph};
use crate::text::counted;

/// A prompt's text, and what its replies are checked against.
#[derive(Debug, Clone)]
pub struct Prompt {
    pub task: Task,
    pub text: String,
    pub schema: Option<Value>,
    /// The query's nodes that are shown.
    pub sample: Sample,
    /// The CETraS target of its graphs, if it has any.
    pub nodes: Option<usize>,
    pub shots: Shots,
    /// All that the query lacks. Their summaries are in the text.
    pub gaps: Vec<Gap>,
    /// The query's features that are shown.
    pub features: Vec<(String, f64)>,
    pub quiz: Option<Quiz>,
    /// It is shown beside the replies, and never sent.
    pub baseline: Option<Baseline>,
}

/// The references in a prompt.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Shots {
    pub set: Option<String>,
    pub used: Vec<Shot>,
    /// Picked, and then dropped to fit the budget.
    pub left_out: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    pub class: Class,
    pub address: Option<Name>,
}

impl Shots {
    pub fn missing_classes(&self) -> Vec<Class> {
        let is_missing = |class: &Class| self.used.iter().all(|shot| shot.class != *class);
        Class::ALL.into_iter().filter(is_missing).collect()
    }

    /// `zero-shot`, or how many come from which set.
    pub fn summary(&self) -> String {
        let used = match self.set.as_ref().filter(|_| !self.used.is_empty()) {
            Some(set) => format!("{} from {set}", counted(self.used.len(), "reference")),
            None => "zero-shot".into(),
        };
        match self.left_out {
            0 => used,
            left_out => format!("{used}; no room for {left_out} more"),
        }
    }

    /// Names the classes that have none, unless all or none do.
    pub fn warning(&self) -> Option<String> {
        let missing: Vec<&str> = self.missing_classes().into_iter().map(Class::name).collect();
        let is_partial = !missing.is_empty() && !self.used.is_empty();
        is_partial.then(|| format!("no reference for {}", missing.join(", ")))
    }
}

impl Prompt {
    pub fn chat(&self) -> Chat {
        Chat::new(&self.text, self.schema.clone())
    }

    /// Checks a reply to this prompt. Only a complete classification has a ranking.
    pub fn read(&self, reply: &Reply) -> Reading {
        let is_complete = reply.status == Status::Complete;
        if let (Some(quiz), Some(answer)) = (&self.quiz, json_in(&reply.text)) {
            return Reading::of_marks(&quiz.mark(&answer));
        }
        let mut reading = Reading::of_reply(reply, self.sample.subgraph(), &self.features);
        if self.task == Task::Classify && is_complete {
            reading.ranking = ranking(&reply.text);
        }
        reading
    }
}

impl Reading {
    pub fn of_reply(reply: &Reply, subgraph: &Subgraph, features: &[(String, f64)]) -> Self {
        let mut reading = Self::of(&reply.text, subgraph, features);
        if reply.status != Status::Complete {
            super::checks::drop_unfinished(&mut reading.citations, &reading.text);
        }
        reading
    }

    pub fn of(reply: &str, subgraph: &Subgraph, features: &[(String, f64)]) -> Self {
        let text = readable(reply);
        Self { citations: check(&text, subgraph, features), text, ranking: Vec::new() }
    }
}
