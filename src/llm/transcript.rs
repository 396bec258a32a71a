//! A conversation as text for people.

use itertools::Itertools;

use super::answer::json_in;
use super::{Answer, Conversation, Status, Task, Turn};
use crate::text::{date_time, plain};

impl Conversation {
    /// What to know before trusting an answer.
    pub fn warnings(&self, turn: &Turn, Answer { reply, reading }: &Answer) -> Vec<String> {
        let malformed = match self.task {
            _ if reply.status != Status::Complete || turn.follow_up.is_some() => None,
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

    /// Every reply with its marks, and where the models agree.
    pub fn transcript(&self) -> String {
        let mut paragraphs = Vec::new();
        for turn in &self.turns {
            paragraphs.extend(turn.follow_up.as_ref().map(|asked| format!("> {}", asked.question)));
            paragraphs.extend(turn.answers.iter().map(|answer| self.answer_text(turn, answer)));
            let consensus = self.consensus().filter(|_| turn.follow_up.is_none());
            paragraphs.extend(consensus.map(|consensus| format!("== {consensus}")));
            let baseline = self.baseline.as_ref().filter(|_| turn.follow_up.is_none());
            paragraphs.extend(baseline.map(|baseline| format!("== {}", baseline.in_full())));
        }
        paragraphs
            .push("A reply is a lead, not a finding. ✓ confirmed  ✗ wrong  ? unverifiable".into());
        paragraphs.join("\n\n")
    }

    /// The transcript for a file, with its gaps before it and the prompt after it.
    pub fn record(&self) -> String {
        let Self { task, target, shots, .. } = self;
        let heading = format!(
            "{task} {target} · {} · {}",
            shots.summary(),
            date_time(self.began.as_second())
        );
        let gaps = self.gaps.iter().map(ToString::to_string).chain(shots.warning());
        let gaps = gaps.map(|gap| format!("gap: {gap}\n")).join("");
        let (transcript, prompt) = (self.transcript(), self.prompt());
        plain(&format!("{heading}\n{gaps}\n{transcript}\n\n== the prompt\n{prompt}")).into_owned()
    }

    fn answer_text(&self, turn: &Turn, answer: &Answer) -> String {
        let Answer { reply, reading } = answer;
        let heading = format!(
            "== {} at {} · {} · {}",
            reply.model,
            reply.host,
            reply.status,
            reply.accounts()
        );
        let warnings =
            self.warnings(turn, answer).into_iter().map(|warning| format!("! {warning}"));
        let prose = Some(reading.marked().trim_end().to_owned()).filter(|prose| !prose.is_empty());
        let rest = [prose, reading.tally(), reply.counts()].into_iter().flatten();
        [heading].into_iter().chain(warnings).chain(rest).join("\n")
    }
}
