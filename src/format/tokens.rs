//! Exact token counts, remembered by fragment.
//!
//! Both encodings cut text at every run of digits, and spend one token on each three digits. A
//! graph's text has only a few dozen distinct fragments between its numbers, so nearly all of it
//! is counted without the tokenizer.

use std::cell::RefCell;
use std::collections::HashSet;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use tiktoken_rs::CoreBPE;

/// Each thread forgets its fragments when they pass this size.
const REMEMBERED_BYTES: usize = 8 << 20;

/// The vocabularies are compiled in, so counting needs no network.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Encoding {
    /// GPT-3.5 and GPT-4, as in the paper
    #[strum(to_string = "cl100k_base")]
    Cl100kBase,
    /// GPT-4o and later
    #[strum(to_string = "o200k_base")]
    O200kBase,
}

#[derive(Default)]
struct Memory {
    fragments: HashMap<Box<str>, usize>,
    bytes: usize,
}

thread_local! {
    static MEMORIES: RefCell<[Memory; 2]> = RefCell::default();
}

impl Encoding {
    /// Unpacks the vocabulary now, which takes some frames, so that the first count does not.
    pub fn load(self) {
        self.tokenizer();
    }

    fn tokenizer(self) -> &'static CoreBPE {
        match self {
            Self::Cl100kBase => tiktoken_rs::cl100k_base_singleton(),
            Self::O200kBase => tiktoken_rs::o200k_base_singleton(),
        }
    }

    /// The tokens of any text. Marks such as `<|endoftext|>` count as ordinary text.
    pub fn count(self, text: &str) -> usize {
        MEMORIES.with_borrow_mut(|memories| {
            let memory = &mut memories[self as usize];
            let (mut tokens, mut rest) = (0, text);
            while let Some((start, end)) = first_number(rest.as_bytes()) {
                tokens += self.before_number(&rest[..start], memory) + (end - start).div_ceil(3);
                rest = &rest[end..];
            }
            tokens + self.tokenize(rest)
        })
    }

    fn before_number(self, fragment: &str, memory: &mut Memory) -> usize {
        if let Some(&tokens) = memory.fragments.get(fragment) {
            return tokens;
        }
        // Spaces are cut otherwise before a digit than at the end of a text.
        let tokens = self.tokenize(&format!("{fragment}0")) - 1;
        if memory.bytes > REMEMBERED_BYTES {
            *memory = Memory::default();
        }
        memory.bytes += fragment.len() + size_of::<(Box<str>, usize)>();
        memory.fragments.insert(fragment.into(), tokens);
        tokens
    }

    fn tokenize(self, text: &str) -> usize {
        self.tokenizer().count(text, &HashSet::new()).unwrap_or_else(|_| {
            // Its pattern gives up on about a million spaces in a row.
            let (start, end) = text.split_at(text.floor_char_boundary(text.len() / 2));
            self.tokenize(start) + self.tokenize(end)
        })
    }
}

/// The first run of digits with no non-ASCII neighbour, since that could be a digit too.
fn first_number(text: &[u8]) -> Option<(usize, usize)> {
    let mut end = 0;
    loop {
        let start = end + text[end..].iter().position(u8::is_ascii_digit)?;
        end = start + text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        if text[..start].last().is_none_or(u8::is_ascii) && text.get(end).is_none_or(u8::is_ascii) {
            return Some((start, end));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const BOTH: [Encoding; 2] = [Encoding::Cl100kBase, Encoding::O200kBase];

    #[test]
    fn every_three_digits_are_one_token() {
        for encoding in BOTH {
            for number in 0..1000 {
                for text in [format!("{number}"), format!("{number:02}"), format!("{number:03}")] {
                    assert_eq!(encoding.tokenizer().count_ordinary(&text), 1, "{text}");
                }
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn fragments_sum_to_the_whole_count(
            text in r"([0-9]{1,8}|[ \n\r\t]{1,3}|[a-zA-Z]{1,6}|[-.,:'/\[\]{}<>]|[٣²é…]|'s|<\|endoftext\|>){0,40}"
        ) {
            for encoding in BOTH {
                prop_assert_eq!(encoding.count(&text), encoding.tokenizer().count_ordinary(&text));
            }
        }
    }
}
