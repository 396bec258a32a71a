//! A run file. Lines are only ever added, so a kill can spoil none but the last.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Grade, Key, Record, Trial};
use crate::source::table;

/// How every line begins.
const OPENING: &[u8] = br#"{"hoplens":"#;

/// A run file that is open for writing, and locked.
pub struct Journal {
    file: File,
    path: PathBuf,
    is_mid_line: bool,
}

/// What a run file holds. A later line replaces an earlier one.
#[derive(Debug, Default)]
pub struct Records {
    pub trials: BTreeMap<Key, Trial>,
    pub grades: BTreeMap<(Key, usize), Grade>,
    /// The lines that could not be read.
    pub problems: Vec<String>,
}

impl Journal {
    /// Creates the file if there is none.
    pub fn open(path: &Path) -> Result<(Self, Records)> {
        let open = || {
            path.parent().map(std::fs::create_dir_all).transpose()?;
            let mut options = OpenOptions::new();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let file = options.append(true).create(true).open(path)?;
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                bail!("another hoplens is writing to it");
            }
            let bytes = contents(path)?;
            let is_mid_line = bytes.last().is_some_and(|&last| last != b'\n');
            Ok((Self { file, path: path.into(), is_mid_line }, Records::parse(&bytes)))
        };
        open().with_context(|| path.display().to_string())
    }

    /// Returns once the record is on the disk.
    pub fn append(&mut self, record: &Record) -> Result<()> {
        let before = if std::mem::replace(&mut self.is_mid_line, true) { "\n" } else { "" };
        let line = format!("{before}{}\n", serde_json::to_string(record)?);
        let written = self.file.write_all(line.as_bytes()).and_then(|()| self.file.sync_data());
        written.with_context(|| format!("cannot write {}", self.path.display()))?;
        self.is_mid_line = false;
        Ok(())
    }
}

/// Empty if there is no such file.
fn contents(path: &Path) -> Result<Vec<u8>> {
    let is_file = match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        metadata => metadata?.is_file(),
    };
    ensure!(is_file, "it is not a file, so it could not keep the replies");
    let bytes = table::read(path)?;
    ensure!(
        OPENING.starts_with(&bytes) || Records::are_in(&bytes),
        "it is not a file of `eval run`"
    );
    Ok(bytes)
}

impl Records {
    pub fn read(path: &Path) -> Result<Self> {
        contents(path).map(|bytes| Self::parse(&bytes)).with_context(|| path.display().to_string())
    }

    pub(super) fn are_in(bytes: &[u8]) -> bool {
        memchr::memmem::find(bytes, OPENING).is_some()
    }

    pub(super) fn parse(bytes: &[u8]) -> Self {
        let mut records = Self::default();
        let lines =
            bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).split(|&b| b == b'\n');
        for (number, line) in (1..).zip(lines).filter(|(_, line)| !line.trim_ascii().is_empty()) {
            match serde_json::from_slice(line) {
                Ok(Record::Trial(trial)) => {
                    let known = records.trials.get(&trial.key);
                    if trial.is_answered() || !known.is_some_and(Trial::is_answered) {
                        records.trials.insert(trial.key.clone(), *trial);
                    }
                }
                Ok(Record::Grade(one)) => {
                    records.grades.insert((one.key, one.place), one.grade);
                }
                Err(error) if error.is_eof() => {
                    records.problems.push(format!("line {number} is cut short"))
                }
                Err(_) => records.problems.push(format!("line {number} is no reply and no grade")),
            }
        }
        records
    }

    pub fn answered(&self) -> impl Iterator<Item = &Trial> {
        self.trials.values().filter(|trial| trial.is_answered())
    }
}
