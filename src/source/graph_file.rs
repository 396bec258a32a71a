//! Graph files, and other text that is read whole.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::format;
use crate::subgraph::Subgraph;

/// A graph of 3,000 nodes takes 0.4 MB in LLM4TG, and about 2 MB in GraphML.
const MAX_MEGABYTES: u64 = 256;

/// A graph in LLM4TG, compact or GraphML, whatever the file is called.
pub fn read(path: &Path) -> Result<Subgraph> {
    format::read(&text(path)?).with_context(|| path.display().to_string())
}

/// UTF-8, or UTF-16 with its byte order mark.
pub fn text(path: &Path) -> Result<String> {
    let read = || {
        let limit = MAX_MEGABYTES << 20;
        let mut file = File::open(path)?.take(limit + 1);
        let mut bytes = Vec::new();
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.utf8_passthru(true).strip_bom(true).build(&mut file).read_to_end(&mut bytes)?;
        ensure!(file.limit() > 0, "it is larger than the limit of {MAX_MEGABYTES} MB");
        String::from_utf8(bytes).context("it is not UTF-8 text")
    };
    read().with_context(|| path.display().to_string())
}
