//! Transactions from files, which are recognised by their content.
//!
//! One thread reads the files and cuts them into pieces, and the pieces are parsed in parallel.

mod coin;
mod folder;
mod json;
mod open;
mod parquet;
mod scalar;
mod split;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender};

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use rayon::prelude::*;

use crate::chain::Records;
use crate::progress::{Cancelled, Progress};
use folder::Entry;
use open::Piece;

/// A file that is not about transactions at all, as opposed to a damaged one.
#[derive(Debug, thiserror::Error)]
enum Foreign {
    #[error("the file is empty")]
    Empty,
    #[error("it is {0}; unpack it first (only gzip is read as it is)")]
    Packed(&'static str),
    #[error("it is neither Parquet nor JSON, which would begin with {{ or [")]
    NotJson,
    #[error("it holds no Esplora, Blockchain.com, Bitcoin Core, bitcoin-etl or AWS transactions")]
    Unknown,
}

/// Everything in the given files and folders.
pub fn read(paths: &[PathBuf], progress: &Progress) -> Result<Records> {
    let mut all = Records::default();
    stream(paths, progress, |records| {
        all.merge(records);
        Ok(())
    })?;
    Ok(all)
}

/// As [`read`], a few hundred transactions at a time, in bounded memory.
pub fn stream(
    paths: &[PathBuf],
    progress: &Progress,
    take: impl FnMut(Records) -> Result<()>,
) -> Result<()> {
    let entries = &folder::list(paths)?;
    progress.stage("Reading files", entries.iter().map(|entry| entry.bytes).sum());
    let batch = 4 * rayon::current_num_threads();
    std::thread::scope(|scope| {
        let (sender, pieces) = mpsc::sync_channel(batch);
        scope.spawn(move || cut(entries, progress, &sender));
        gather(entries, pieces, batch, take)
    })?;
    Ok(progress.check()?)
}

/// Each file that these paths stand for, with its size in bytes.
pub(super) fn sizes(paths: &[PathBuf]) -> Result<Vec<(PathBuf, u64)>> {
    Ok(folder::list(paths)?.into_iter().map(|entry| (entry.path, entry.bytes)).collect())
}

/// One JSON document of any known shape, such as a server's reply.
pub fn parse(json: &[u8]) -> Result<Records> {
    if json.trim_ascii().is_empty() {
        bail!("the JSON is empty");
    }
    json::parse(json, 1)
}

/// A piece, with the number of its file.
type Numbered = (usize, Result<Piece>);

fn cut(entries: &[Entry], progress: &Progress, sender: &SyncSender<Numbered>) {
    for (file, entry) in entries.iter().enumerate() {
        let send = |piece| {
            progress.check()?;
            sender.send((file, piece)).map_err(|_| Cancelled)
        };
        if let Err(error) = open::pieces(&entry.path, progress, &mut |piece| Ok(send(Ok(piece))?))
            && send(Err(error)).is_err()
        {
            return;
        }
    }
}

fn gather(
    entries: &[Entry],
    pieces: Receiver<Numbered>,
    batch: usize,
    mut take: impl FnMut(Records) -> Result<()>,
) -> Result<()> {
    let mut begun = None;
    let mut strays = Vec::new();
    for batch in &pieces.into_iter().chunks(batch) {
        let parsed: Vec<_> = (batch.collect_vec().into_par_iter())
            .map(|(file, piece)| (file, piece.and_then(Piece::parse)))
            .collect();
        for (file, records) in parsed {
            let entry = &entries[file];
            match records {
                _ if strays.last() == Some(&entry) => {}
                Ok(records) if records == Records::default() => {}
                Ok(records) => {
                    begun = Some(file);
                    take(records)?;
                }
                Err(error) if error.is::<Foreign>() && !entry.named && begun != Some(file) => {
                    strays.push(entry);
                }
                Err(error) => return Err(error).context(entry.path.display().to_string()),
            }
        }
    }
    match strays[..] {
        [] => Ok(()),
        [first, ..] if strays.len() == entries.len() => {
            bail!("{}: {}", first.folder().display(), Foreign::Unknown)
        }
        _ => {
            let mut skipped = Records::default();
            skipped.coverage.gaps.push(folder::skipped(&strays));
            take(skipped)
        }
    }
}
