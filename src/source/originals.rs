//! The files and replies that a source read, as they came, until a case takes them.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use bitcoin::hashes::{Hash, sha256};
use jiff::Timestamp;

use crate::store::case::{Case, Original};

/// How much of a source's files, and of its waiting replies, is copied. The rest is only hashed.
const COPIED_BYTES: u64 = 64 << 20;

/// Clones share one list.
#[derive(Debug, Clone, Default)]
pub struct Originals(Arc<Mutex<Waiting>>);

#[derive(Debug, Default)]
struct Waiting {
    files: Vec<PathBuf>,
    files_taken: bool,
    replies: Vec<(Original, Option<Vec<u8>>)>,
    reply_bytes: u64,
}

impl Originals {
    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Files and folders. They are read again only when a case takes them.
    pub fn add_files(&self, paths: &[PathBuf]) {
        self.waiting().files.extend_from_slice(paths);
    }

    pub(super) fn add_reply(&self, host: String, what: String, time: i64, body: &[u8]) {
        let (sha256, bytes) = (sha256::Hash::hash(body).to_string(), body.len() as u64);
        let mut waiting = self.waiting();
        waiting.reply_bytes += bytes;
        let copied = waiting.reply_bytes <= COPIED_BYTES;
        let original = Original { origin: host, what, time, bytes, sha256, copied };
        waiting.replies.push((original, copied.then(|| body.to_vec())));
    }

    /// Offers the files once more, for another case.
    pub fn rewind(&self) {
        self.waiting().files_taken = false;
    }

    /// The write that puts all that is waiting into a case, or `None` if nothing is.
    pub fn take(&self) -> Option<impl FnOnce(&Case) -> Result<()> + Send + use<>> {
        let mut waiting = self.waiting();
        let taken_before = std::mem::replace(&mut waiting.files_taken, true);
        let files = if taken_before { Vec::new() } else { waiting.files.clone() };
        let replies = std::mem::take(&mut waiting.replies);
        waiting.reply_bytes = 0;
        (!files.is_empty() || !replies.is_empty()).then_some(move |case: &Case| {
            keep_files(case, &files)?;
            replies
                .iter()
                .try_for_each(|(original, body)| case.keep_original(original, body.as_deref()))
        })
    }
}

fn keep_files(case: &Case, paths: &[PathBuf]) -> Result<()> {
    let mut total = 0;
    // A pipe cannot be read twice.
    let lasting: Vec<_> =
        paths.iter().filter(|path| path.is_file() || path.is_dir()).cloned().collect();
    for (path, bytes) in super::files::sizes(&lasting)? {
        total += bytes;
        let (original, body) =
            read(&path, total <= COPIED_BYTES).with_context(|| path.display().to_string())?;
        case.keep_original(&original, body.as_deref())?;
    }
    Ok(())
}

/// Only the file's name is kept: its folder would tell the case's reader about this machine.
fn read(path: &Path, copied: bool) -> Result<(Original, Option<Vec<u8>>)> {
    let body = copied.then(|| std::fs::read(path)).transpose()?;
    let mut hasher = sha256::Hash::engine();
    let bytes = match &body {
        Some(body) => io::copy(&mut body.as_slice(), &mut hasher)?,
        None => {
            io::copy(&mut io::BufReader::with_capacity(1 << 20, File::open(path)?), &mut hasher)?
        }
    };
    let original = Original {
        origin: "file".into(),
        what: path.file_name().unwrap_or_default().display().to_string(),
        time: Timestamp::try_from(path.metadata()?.modified()?)?.as_second(),
        sha256: sha256::Hash::from_engine(hasher).to_string(),
        bytes,
        copied,
    };
    Ok((original, body))
}
