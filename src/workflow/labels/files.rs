use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context as _, Result, ensure};
use foldhash::HashMap;
use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use crate::progress::Progress;
use crate::source::labels::{self, Options, Reading};
use crate::source::table;
use crate::workflow::Context;

/// The `--labels` files that this process has read. Clones share them.
#[derive(Debug, Clone, Default)]
pub struct ReadFiles(Arc<Mutex<HashMap<PathBuf, Vec<Arc<Reading>>>>>);

/// The lists of `--labels`, read on the first call.
pub fn of_this_run(context: &Context, progress: &Progress) -> Result<Vec<Arc<Reading>>> {
    let mut known = context.read_label_files.0.lock().unwrap_or_else(PoisonError::into_inner);
    let mut readings = Vec::new();
    for path in &context.label_files {
        if !known.contains_key(path) {
            let lists = read(context, path, &Options::default(), progress)?;
            known.insert(path.clone(), lists.into_iter().map(Arc::new).collect());
        }
        readings.extend_from_slice(&known[path]);
    }
    readings.sort_by(|a, b| a.provenance.origin.cmp(&b.provenance.origin));
    readings.dedup_by(|a, b| a.provenance == b.provenance);
    Ok(readings)
}

/// The list in a file, or those in all of a folder's files that are not hidden.
pub(super) fn read(
    context: &Context,
    path: &Path,
    options: &Options,
    progress: &Progress,
) -> Result<Vec<Reading>> {
    let read_file = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let rules = &context.config.labels.rules;
        let mut reading = labels::parse(&name, table::read(path)?, options, rules, progress)?;
        reading.provenance.origin = std::path::absolute(path)?.display().to_string();
        anyhow::Ok(reading)
    };
    let files = if path.is_dir() { files_in(path)? } else { vec![path.into()] };
    ensure!(!files.is_empty(), "{} holds no file of labels", path.display());
    let named = |file: &PathBuf| read_file(file).with_context(|| file.display().to_string());
    files.iter().map(named).collect()
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let files = entries.filter_entry(visible).filter_ok(|entry| entry.file_type().is_file());
    Ok(files.map_ok(DirEntry::into_path).try_collect()?)
}
