//! The JSON of explorers, nodes and exporters.

mod blockchain_com;
mod etl;
mod node;
mod record;

use std::borrow::Cow;
use std::fmt;

use anyhow::{Error, Result, anyhow, bail};
use memchr::memchr_iter;
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

use super::Foreign;
use crate::chain::Records;
use record::Record;

pub const CUT_OFF: &str = "the JSON breaks off here; the download or copy may be incomplete";
/// Text without any of these is not about transactions, whatever else is wrong with it.
const TELLING_KEYS: [&str; 6] =
    ["\"vin\"", "\"vout\"", "\"inputs\"", "\"outputs\"", "\"tx\"", "\"txs\""];

/// An empty object takes three bytes of text and hundreds of memory. No block comes near these.
const MAX_OBJECTS: usize = 1_000_000;
const MAX_VALUES: usize = 20_000_000;

/// Any number of records and lists of records, which begin on line `line` of their file.
pub fn parse(bytes: &[u8], line: usize) -> Result<Records> {
    let exceeds = |limit, marks: &[u8]| {
        bytes.len() > 2 * limit
            && marks.iter().map(|&mark| memchr_iter(mark, bytes).count()).sum::<usize>() > limit
    };
    if exceeds(MAX_OBJECTS, b"{[") || exceeds(MAX_VALUES, b",") {
        bail!("line {line}: a record has more members than any block could");
    }
    // Checking the whole text once is far quicker than letting the parser check each string.
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
    let mut records = Records::default();
    for value in serde_json::Deserializer::from_str(&text).into_iter() {
        match value {
            Ok(Value(found)) => records.merge(found),
            Err(error) if error.is_eof() || TELLING_KEYS.iter().any(|key| text.contains(key)) => {
                return Err(located(&error, line));
            }
            Err(_) => bail!(Foreign::Unknown),
        }
    }
    Ok(records)
}

/// An error in a piece of a file, under its line in the whole file.
pub fn located(error: &serde_json::Error, first_line: usize) -> Error {
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
    let line = first_line + error.line().saturating_sub(1);
    anyhow!("line {line}: {:.400}", if error.is_eof() { CUT_OFF } else { cause })
}

/// What one record, or a list of them, holds.
struct Value(Records);

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Value(Records::default()))
    }
}

impl<'de> Visitor<'de> for Value {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a transaction, a block or an address's history")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(Self(item)) = list.next_element()? {
            self.0.merge(item);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, members: A) -> Result<Self, A::Error> {
        let record = Record::deserialize(MapAccessDeserializer::new(members))?;
        record.add_to(&mut self.0).map_err(|error| de::Error::custom(format_args!("{error:#}")))?;
        Ok(self)
    }
}
