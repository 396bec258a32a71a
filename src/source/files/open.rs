//! From a path to pieces that can be parsed independently.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Result, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::{Foreign, json, parquet, split};
use crate::chain::Records;
use crate::progress::Progress;

/// Real transactions shrink to between a third and a twentieth.
const MAX_EXPANSION: u64 = 200;
/// What any gzip file may unpack to, however small it is.
const FREE_EXPANSION: u64 = 64 << 20;

pub enum Piece {
    /// Whole JSON values, and the line of the file on which they begin.
    Json {
        text: Vec<u8>,
        line: usize,
    },
    Parquet(parquet::Rows),
}

impl Piece {
    pub fn parse(self) -> Result<Records> {
        match self {
            Self::Json { text, line } => json::parse(&text, line),
            Self::Parquet(rows) => rows.parse(),
        }
    }
}

pub type Emit<'a> = &'a mut dyn FnMut(Piece) -> Result<()>;

pub fn pieces(path: &Path, progress: &Progress, emit: Emit) -> Result<()> {
    let stored = Cell::new(0);
    let mut file = BufReader::new(Metered(File::open(path)?, |bytes| {
        stored.set(stored.get() + bytes);
        progress.advance(bytes);
        Ok(())
    }));
    match file.fill_buf()? {
        [b'P', b'A', b'R', b'1', ..] => parquet::pieces(path, progress, emit),
        [b'P', b'K', 3, 4, ..] => bail!(Foreign::Packed("a zip archive")),
        [b'B', b'Z', b'h', ..] => bail!(Foreign::Packed("compressed with bzip2")),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => bail!(Foreign::Packed("compressed with xz")),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => bail!(Foreign::Packed("compressed with zstd")),
        [0x1f, 0x8b, ..] => {
            let mut unpacked = 0;
            let limited = Metered(MultiGzDecoder::new(file), |bytes| {
                unpacked += bytes;
                match unpacked > FREE_EXPANSION + MAX_EXPANSION * stored.get() {
                    true => Err(io::Error::other(format!(
                        "it unpacks to more than {MAX_EXPANSION} times its size"
                    ))),
                    false => Ok(()),
                }
            });
            text_pieces(limited, emit)
        }
        _ => text_pieces(file, emit),
    }
}

fn text_pieces(bytes: impl Read, emit: Emit) -> Result<()> {
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    split::split(&mut text, split::PIECE_BYTES, emit)
}

/// Tells a function how many bytes each read gave.
struct Metered<R, F>(R, F);

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Metered<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.0.read(buffer)?;
        self.1(bytes as u64)?;
        Ok(bytes)
    }
}
