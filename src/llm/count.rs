use std::fmt;

use serde::{Deserialize, Serialize};

use super::Chat;
use crate::format::Encoding;
use crate::text::grouped;

/// What OpenAI's chat format puts around each message, and before the reply.
const PER_MESSAGE: usize = 4;
const BEFORE_REPLY: usize = 3;
/// Room for the system message that some chat templates add.
const TEMPLATE_ROOM: usize = 48;

/// The size of a chat.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count {
    pub tokens: usize,
    pub tokenizer: String,
    /// The model has another tokenizer, or an unknown one.
    pub estimate: bool,
    /// What a budget or a spending cap should allow for.
    pub at_most: usize,
}

impl Count {
    pub fn of(chat: &Chat, encoding: Encoding, estimate: bool) -> Self {
        let texts = || chat.messages.iter().map(|message| message.content.as_str());
        let tokens = texts().map(|text| encoding.count(text) + PER_MESSAGE).sum::<usize>();
        let tokens = tokens + BEFORE_REPLY;
        let schema = chat.schema.as_ref().map_or(0, |schema| encoding.count(&schema.to_string()));
        let margin = match estimate {
            true => texts().map(digits_beyond_tokens).sum::<usize>() + tokens / 10,
            false => 0,
        };
        let at_most = tokens + schema + margin + TEMPLATE_ROOM;
        Self { tokens, tokenizer: encoding.to_string(), estimate, at_most }
    }

    pub(super) fn by_server(tokens: usize) -> Self {
        Self { tokens, tokenizer: "the server".into(), estimate: false, at_most: tokens }
    }
}

/// Our tokenizers take digits in threes. Many others take them singly, and graphs are mostly digits.
fn digits_beyond_tokens(text: &str) -> usize {
    let runs = text.as_bytes().split(|byte| !byte.is_ascii_digit());
    runs.map(|run| run.len() - run.len().div_ceil(3)).sum()
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.estimate {
            true => write!(
                f,
                "about {} tokens, an estimate by {}",
                grouped(self.tokens),
                self.tokenizer
            ),
            false => write!(f, "{} tokens by {}", grouped(self.tokens), self.tokenizer),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_estimate_allows_for_a_token_a_digit() {
        let chat = Chat::new("123456789 ".repeat(1000), None);
        let [exact, estimate] = [false, true].map(|e| Count::of(&chat, Encoding::Cl100kBase, e));
        assert_eq!((exact.tokens, estimate.tokens), (4007, 4007));
        assert!(exact.at_most < 4100 && estimate.at_most > 10_000);
    }
}
