//! Cuts a stream of JSON into pieces of whole values.
//!
//! JSON lines are cut without being parsed. A list too large for a piece is dissolved: its brackets
//! and commas become spaces, so that its items read as values of their own, on their own lines.

use std::io::Read;
use std::mem;

use anyhow::{Result, bail, ensure};
use memchr::{memchr_iter, memrchr_iter};
use serde::de::IgnoredAny;

use super::open::{Emit, Piece};
use super::{Foreign, json};

pub const PIECE_BYTES: usize = 1 << 20;
/// The JSON of the largest blocks comes to a few dozen megabytes.
const MAX_RECORD_BYTES: usize = 256 << 20;
const MAX_DISSOLVED_DEPTH: usize = 16;
/// The members of an object whose items need nothing from the rest of it.
const LISTS_OF_RECORDS: [&[u8]; 2] = [b"\"txs\"", b"\"blocks\""];

pub fn split(reader: &mut dyn Read, size: usize, emit: Emit) -> Result<()> {
    let mut splitter =
        Splitter { reader, emit, size, buffer: Vec::new(), at: 0, line: 1, ended: false };
    match splitter.peek()? {
        None => bail!(Foreign::Empty),
        Some(b'{' | b'[') => splitter.values(),
        Some(_) => bail!(Foreign::NotJson),
    }
}

struct Splitter<'a, 'e> {
    reader: &'a mut dyn Read,
    emit: Emit<'e>,
    size: usize,
    buffer: Vec<u8>,
    /// Before this, the buffer holds whole values.
    at: usize,
    /// The line on which the buffer begins.
    line: usize,
    ended: bool,
}

impl Splitter<'_, '_> {
    fn values(&mut self) -> Result<()> {
        loop {
            if !self.ended {
                self.read(self.size.saturating_sub(self.buffer.len()))?;
            }
            if self.ended {
                self.at = self.buffer.len();
                return self.flush();
            }
            match last_boundary(&self.buffer[self.at..]) {
                Some(boundary) => self.at += boundary,
                None => {
                    while self.at < self.size && self.peek()?.is_some() {
                        self.value(0)?;
                    }
                }
            }
            self.flush()?;
        }
    }

    fn value(&mut self, depth: usize) -> Result<()> {
        let next = self.peek()?;
        if let Some(length) = self.length_within(self.size)? {
            self.at += length;
            return Ok(());
        }
        ensure!(depth < MAX_DISSOLVED_DEPTH, "line {}: the JSON is nested too deeply", self.here());
        match next {
            Some(b'[') => self.list(depth),
            Some(b'{') => self.object(depth),
            _ => bail!(Foreign::Unknown),
        }
    }

    fn list(&mut self, depth: usize) -> Result<()> {
        self.punctuation(b"[")?;
        if self.peek()? == Some(b']') {
            return self.punctuation(b"]").map(drop);
        }
        loop {
            self.value(depth + 1)?;
            if self.punctuation(b",]")? == b']' {
                return Ok(());
            }
            if self.at >= self.size {
                self.flush()?;
            }
        }
    }

    /// Dissolves an object's lists of records, and sends the rest of it as a piece of its own.
    fn object(&mut self, depth: usize) -> Result<()> {
        let line = self.here();
        let mut rest = vec![self.punctuation(b"{")?];
        while rest.last() != Some(&b'}') {
            self.lift(&mut rest)?;
            let has_records = LISTS_OF_RECORDS.iter().any(|key| rest.ends_with(key));
            rest.push(self.punctuation(b":")?);
            if has_records && self.peek()? == Some(b'[') {
                self.list(depth + 1)?;
                rest.extend(b"[]");
            } else {
                self.lift(&mut rest)?;
            }
            rest.push(self.punctuation(b",}")?);
        }
        (self.emit)(Piece::Json { text: rest, line })
    }

    /// Moves the next value to `rest`, with the line breaks before it.
    fn lift(&mut self, rest: &mut Vec<u8>) -> Result<()> {
        let Some(length) = self.length_within(MAX_RECORD_BYTES.saturating_sub(rest.len()))? else {
            bail!("line {}: a record is larger than {} MB", self.here(), MAX_RECORD_BYTES >> 20);
        };
        let value = &self.buffer[self.at..self.at + length];
        rest.extend(value);
        let breaks = line_breaks(value);
        self.buffer[self.at..self.at + length].fill(b' ');
        self.buffer[self.at..self.at + breaks].fill(b'\n');
        self.at += length;
        Ok(())
    }

    /// The length of the next value, unless finding its end means reading more than `limit`.
    fn length_within(&mut self, limit: usize) -> Result<Option<usize>> {
        loop {
            let ahead = &self.buffer[self.at..];
            // Half a number would read as a whole one, or as a mistake.
            let in_number = |byte: &&u8| !self.ended && b"0123456789.eE+-".contains(byte);
            let settled = &ahead[..ahead.len() - ahead.iter().rev().take_while(in_number).count()];
            let mut values = serde_json::Deserializer::from_slice(settled).into_iter();
            match values.next() {
                Some(Ok(IgnoredAny)) => return Ok(Some(values.byte_offset())),
                Some(Err(error)) if self.ended || !error.is_eof() => {
                    return Err(json::located(&error, self.here()));
                }
                None if self.ended => bail!("line {}: {}", self.here(), json::CUT_OFF),
                _ if ahead.len() >= limit => return Ok(None),
                _ => self.read(ahead.len().max(self.size).min(limit))?,
            }
        }
    }

    /// Blanks the next character, which must be one of those allowed.
    fn punctuation(&mut self, allowed: &[u8]) -> Result<u8> {
        match self.peek()? {
            Some(found) if allowed.contains(&found) => {
                self.buffer[self.at] = b' ';
                Ok(found)
            }
            Some(_) => bail!("line {}: expected `{}`", self.here(), allowed[0] as char),
            None => bail!("line {}: {}", self.here(), json::CUT_OFF),
        }
    }

    /// Passes white space, and gives the byte after it.
    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            self.at = self.buffer.len() - self.buffer[self.at..].trim_ascii_start().len();
            if self.at < self.buffer.len() || self.ended {
                return Ok(self.buffer.get(self.at).copied());
            }
            if self.at > 0 {
                self.flush()?;
            }
            self.read(self.size)?;
        }
    }

    fn read(&mut self, bytes: usize) -> Result<()> {
        self.buffer.reserve_exact(bytes);
        self.ended = self.reader.take(bytes as u64).read_to_end(&mut self.buffer)? < bytes;
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let ahead = self.buffer.split_off(mem::take(&mut self.at));
        let (text, line) = (mem::replace(&mut self.buffer, ahead), self.line);
        self.line += line_breaks(&text);
        (self.emit)(Piece::Json { text, line })
    }

    fn here(&self) -> usize {
        self.line + line_breaks(&self.buffer[..self.at])
    }
}

fn line_breaks(text: &[u8]) -> usize {
    memchr_iter(b'\n', text).count()
}

/// A line that opens a value with no comma after the one before it can only be at the top level.
fn last_boundary(text: &[u8]) -> Option<usize> {
    memrchr_iter(b'\n', text).find(|&at| {
        matches!(text.get(at + 1), Some(b'{' | b'['))
            && matches!(text[..at].trim_ascii_end(), [.., b'}' | b']'])
    })
}
