//! Reading the JSON of a reply, whole or still arriving.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::label::Class;
use crate::text::plain;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Guess {
    Class(Class),
    Unknown,
}

impl Guess {
    pub fn all() -> impl Iterator<Item = Self> {
        Class::ALL.into_iter().map(Self::Class).chain([Self::Unknown])
    }

    fn parse(text: &str) -> Option<Self> {
        let unknown = text.trim().eq_ignore_ascii_case("unknown").then_some(Self::Unknown);
        text.parse().ok().map(Self::Class).or(unknown)
    }
}

impl fmt::Display for Guess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Class(class) => class.fmt(f),
            Self::Unknown => f.pad("unknown"),
        }
    }
}

impl Serialize for Guess {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Guess {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::parse(&name).ok_or_else(|| serde::de::Error::custom("not a class"))
    }
}

/// The reply's JSON object, which may stand in a code fence or after some words.
pub fn json_in(reply: &str) -> Option<Value> {
    serde_json::Deserializer::from_str(from_first_brace(reply)?).into_iter().next()?.ok()
}

/// Up to three classes, best first. It ends before a name that is no class, so none moves up.
pub fn ranking(reply: &str) -> Vec<Guess> {
    let answer = json_in(reply).unwrap_or_default();
    results(&answer)
        .iter()
        .map_while(|name| Guess::parse(name.as_str()?))
        .unique()
        .take(3)
        .collect()
}

/// A classification or an overview as prose, as far as it has arrived. Other replies stay as they are.
pub fn readable(reply: &str) -> String {
    let answer = json_in(reply).or_else(|| closed(from_first_brace(reply)?)).unwrap_or_default();
    let results = results(&answer);
    if results.is_empty() {
        return after_reasoning(reply).trim().into();
    }
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    let item = |(number, result): (usize, &Value)| match result.as_object() {
        Some(fields) => format!("{number}. {}\n", fields.values().map(text).join("\n")),
        None => format!("{number}. {}", text(result)),
    };
    let list = (1..).zip(results).map(item).join("\n");
    let others = answer.as_object().into_iter().flatten().filter(|(name, _)| *name != "result");
    let paragraphs = [list.trim_end().to_owned()].into_iter().chain(others.map(|(_, v)| text(v)));
    // JSON's escapes can spell control characters.
    plain(&{ paragraphs }.join("\n\n")).into_owned()
}

fn results(answer: &Value) -> &[Value] {
    match &answer["result"] {
        Value::Array(results) => results,
        Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}

/// Some servers leave a model's reasoning in its reply.
fn after_reasoning(reply: &str) -> &str {
    reply.split_once("</think>").map_or(reply, |(_, answer)| answer)
}

fn from_first_brace(reply: &str) -> Option<&str> {
    let answer = after_reasoning(reply);
    // A brace in prose, as in `{large}`, is not followed by a quoted name.
    let mut starts = answer.match_indices('{').map(|(at, _)| &answer[at..]);
    starts.find(|start| start[1..].trim_start().starts_with(['"', '}']))
}

/// The beginning of a JSON text, with its open strings and brackets closed.
fn closed(start: &str) -> Option<Value> {
    let (mut open, mut in_string, mut escaped) = (Vec::new(), false, false);
    let mut last_whole = None;
    for (at, byte) in start.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if in_string => escaped = true,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'{' => open.push('}'),
            b'[' => open.push(']'),
            b'}' | b']' => drop(open.pop()),
            b',' => last_whole = Some((at, open.iter().rev().take(8).collect::<String>())),
            _ => {}
        }
    }
    let parse = |text: &str, end: &str| serde_json::from_str(&format!("{text}{end}")).ok();
    let end: String = in_string.then_some('"').into_iter().chain(open.into_iter().rev()).collect();
    let before_escape = || parse(&start[..start.rfind('\\').filter(|_| in_string)?], &end);
    let before_comma = || last_whole.and_then(|(at, end)| parse(&start[..at], &end));
    parse(start, &end).or_else(before_escape).or_else(before_comma)
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPLY: &str =
        r#"{"result": ["Mining Pool", "exchange"], "reason": "a \"b\", \u00e9 {c"}"#;

    #[test]
    fn a_ranking_is_found_in_a_fence_and_after_reasoning() {
        let reply =
            format!("<think>{{\"result\": [\"ponzi\"]}}</think>Here:\n```json\n{REPLY}\n```");
        assert_eq!(ranking(&reply), [Class::Pool, Class::Exchange].map(Guess::Class));
        assert_eq!(ranking(&format!("n1 is {{large}}: {REPLY}")), ranking(REPLY));
        assert_eq!(ranking(r#"{"result": "Unknown"}"#), [Guess::Unknown]);
    }

    #[test]
    fn a_second_choice_never_stands_in_for_a_first_that_is_no_class() {
        assert_eq!(ranking(r#"{"result": ["wallet", "ponzi"]}"#), []);
        assert_eq!(ranking(&REPLY[..40]), []);
    }

    #[test]
    fn a_reply_reads_as_prose_while_it_arrives() {
        let whole = "1. Mining Pool\n2. exchange\n\na \"b\", é {c";
        assert_eq!(readable(REPLY), whole);
        for end in 14..REPLY.len() {
            let shown = readable(&REPLY[..end]);
            assert!(whole.starts_with(&shown), "{end}: {shown}");
        }
    }

    #[test]
    fn traits_are_numbered_and_escapes_are_dropped() {
        let reply = r#"{"result": [{"feature": "a", "reason": "b\u001b[2J"}, {"feature": "c", "reason": "d"}]}"#;
        assert_eq!(readable(reply), "1. a\nb[2J\n\n2. c\nd");
        assert_eq!(readable(" n1 is {large} "), "n1 is {large}");
    }
}
