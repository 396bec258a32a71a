use serde::{Deserialize, Serialize};

use super::{Citation, Guess, Mark, Verdict};

/// A reply as people read it, with what code made of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    #[serde(rename = "prose")]
    pub text: String,
    pub citations: Vec<Citation>,
    /// Best first. Empty unless the reply is a complete classification.
    pub ranking: Vec<Guess>,
}

impl Reading {
    /// A line for each answer to a quiz.
    pub(super) fn of_marks(marks: &[Mark]) -> Self {
        let mut reading = Self::default();
        for mark in marks {
            reading.text += &format!("{}: ", mark.question);
            let start = reading.text.len();
            reading.text += mark.given.as_deref().unwrap_or("no answer");
            reading.citations.push(Citation {
                span: start..reading.text.len(),
                verdict: if mark.correct { Verdict::Confirmed } else { Verdict::Wrong },
                node: mark.node,
                truth: Some(mark.truth.clone()),
            });
            reading.text.push('\n');
        }
        reading
    }

    /// The text in pieces, each with the citation that it is.
    pub fn pieces(&self) -> Vec<(&str, Option<&Citation>)> {
        let (mut pieces, mut at) = (Vec::new(), 0);
        for citation in &self.citations {
            // A saved reading is foreign, so its spans may not fit.
            let (before, cited) = (at..citation.span.start, citation.span.clone());
            if let (Some(before), Some(cited)) = (self.text.get(before), self.text.get(cited)) {
                pieces.extend([(before, None), (cited, Some(citation))]);
                at = citation.span.end;
            }
        }
        pieces.push((&self.text[at..], None));
        pieces
    }

    /// The text, with each citation's mark after it.
    pub fn marked(&self) -> String {
        let marked = |(text, citation): (&str, Option<&Citation>)| {
            format!("{text}{}", citation.map(Citation::mark).unwrap_or_default())
        };
        self.pieces().into_iter().map(marked).collect()
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.citations.iter().filter(|citation| citation.verdict == verdict).count()
    }

    /// `3 confirmed, 1 wrong, 0 unverifiable`, if it cites anything.
    pub fn tally(&self) -> Option<String> {
        let counts = Verdict::ALL.map(|verdict| format!("{} {verdict}", self.count(verdict)));
        (!self.citations.is_empty()).then(|| counts.join(", "))
    }
}
