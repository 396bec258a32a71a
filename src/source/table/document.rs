use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use flate2::read::MultiGzDecoder;

use super::workbook::{self, Sheet};
use crate::source::contain::contain;

/// The most that a file may hold, packed or unpacked.
pub const MAX_BYTES: u64 = 512 << 20;

pub(super) fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MAX_BYTES, "it holds more than {} MiB: split it", MAX_BYTES >> 20);
    Ok(())
}

fn read_all(reader: impl Read, expected: u64) -> Result<Vec<u8>> {
    check_size(expected)?;
    let mut bytes = Vec::with_capacity(expected as usize);
    reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    read_all(&file, file.metadata()?.len())
}

/// What a saved file holds, whatever its name.
#[derive(Debug)]
pub enum Document {
    /// With every line ending in `\n`.
    Text(String),
    Workbook(Vec<Sheet>),
}

impl Document {
    pub fn decode(mut bytes: Vec<u8>) -> Result<Self> {
        if bytes.starts_with(b"\x1f\x8b") {
            // Measured first, so that a small file cannot claim memory before it is refused.
            let unpacked = || MultiGzDecoder::new(&bytes[..]).take(MAX_BYTES + 1);
            let size = std::io::copy(&mut unpacked(), &mut std::io::sink());
            bytes = read_all(unpacked(), size.context("the gzip data is damaged or cut short")?)?;
        }
        ensure!(!bytes.is_empty(), "it is empty");
        if bytes.starts_with(b"PK\x03\x04") {
            let sheets = contain(|| workbook::sheets(&bytes)).context("the workbook is damaged")?;
            return sheets.map(Self::Workbook);
        }
        // Borrowed text is UTF-8 already, and a large list should not be held twice.
        let mut text = match encoding_rs::UTF_8.decode(&bytes).0 {
            Cow::Owned(text) => text.into_bytes(),
            Cow::Borrowed(text) => {
                bytes.drain(..bytes.len() - text.len());
                bytes
            }
        };
        if memchr::memchr(0, &text).is_some() {
            bail!("it is neither text nor an xlsx workbook: save it as CSV in UTF-8, or as xlsx");
        }
        unify_line_ends(&mut text);
        Ok(Self::Text(String::from_utf8(text)?))
    }
}

fn unify_line_ends(text: &mut Vec<u8>) {
    if memchr::memchr(b'\r', text).is_none() {
        return;
    }
    let mut previous = 0;
    text.retain_mut(|byte| {
        let second_half = std::mem::replace(&mut previous, *byte) == b'\r' && *byte == b'\n';
        if *byte == b'\r' {
            *byte = b'\n';
        }
        !second_half
    });
}

/// Line numbers for places in a text that are asked for in order.
pub struct Lines<'a> {
    text: &'a str,
    offset: usize,
    line: u64,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    /// The line on which `part`, a slice of the text, starts.
    pub fn of(&mut self, part: &str) -> u64 {
        self.at((part.as_ptr() as usize).saturating_sub(self.text.as_ptr() as usize))
    }

    /// The next line that holds `needle`; the last one if none does.
    pub fn find(&mut self, needle: &str) -> u64 {
        let found = memchr::memmem::find(&self.text.as_bytes()[self.offset..], needle.as_bytes());
        self.at(found.map_or(self.text.len(), |at| self.offset + at + needle.len()))
    }

    fn at(&mut self, offset: usize) -> u64 {
        if let Some(passed) = self.text.as_bytes().get(self.offset..offset) {
            self.line += memchr::memchr_iter(b'\n', passed).count() as u64;
            self.offset = offset;
        }
        self.line
    }
}
