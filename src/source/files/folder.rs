//! Which files a list of paths stands for.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::chain::Gap;
use crate::text::counted;

#[derive(Debug, PartialEq)]
pub struct Entry {
    pub path: PathBuf,
    pub bytes: u64,
    /// The user named this very file, so it must be readable.
    pub named: bool,
}

impl Entry {
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

/// The files, and those at any depth in the folders, each once.
pub fn list(paths: &[PathBuf]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for path in paths {
        let metadata = path.metadata().with_context(|| path.display().to_string())?;
        if !metadata.is_dir() {
            entries.push(Entry { path: path.clone(), bytes: metadata.len(), named: true });
            continue;
        }
        let before = entries.len();
        let walk = WalkDir::new(path).min_depth(1).follow_links(true).into_iter();
        for found in walk.filter_entry(|found| !is_litter(found)) {
            let found = found.map_err(|error| anyhow!("{error}"))?;
            if found.file_type().is_file() {
                let bytes = found.metadata()?.len();
                entries.push(Entry { path: found.into_path(), bytes, named: false });
            }
        }
        ensure!(entries.len() > before, "{}: the folder holds no files", path.display());
    }
    entries.sort_by(|a, b| (&a.path, b.named).cmp(&(&b.path, a.named)));
    entries.dedup_by(|a, b| a.path == b.path);
    Ok(entries)
}

/// What file managers, Git and Spark leave in a folder by themselves.
fn is_litter(found: &DirEntry) -> bool {
    let name = found.file_name().to_string_lossy();
    matches!(&*name, ".DS_Store" | "Thumbs.db" | "desktop.ini" | ".git" | "_SUCCESS")
        || name.starts_with("._")
        || name.starts_with('.') && name.ends_with(".crc")
}

pub fn skipped(strays: &[&Entry]) -> Gap {
    let files = counted(strays.len(), "file");
    Gap::missing(format!("skipped {files} with no transactions in a known format"))
        .about_some(strays.iter().map(|entry| entry.path.display()))
}
