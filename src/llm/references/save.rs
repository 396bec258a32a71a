//! Writing a set's folder. It takes its name only when it is whole.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::folder::{FEATURES, MANIFEST, Record};
use super::{Reference, rows};
use crate::chain::{Address, Gap};
use crate::format::{self, Format};
use crate::label::Class;
use crate::subgraph::Sample;

const DRAFT: &str = ".draft-";
/// A draft that has lain untouched for this long was left by a killed process.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

/// Dropping it removes what was written.
pub struct Draft(TempDir);

impl Draft {
    pub fn begin(parent: &Path) -> Result<Self> {
        let begin = || {
            fs::create_dir_all(parent)?;
            for entry in parent.read_dir()?.flatten() {
                let age =
                    entry.metadata().ok().and_then(|meta| meta.modified().ok()?.elapsed().ok());
                if entry.file_name().to_string_lossy().starts_with(DRAFT)
                    && age > Some(ABANDONED_AFTER)
                {
                    // Another process may be clearing it too.
                    let _ = fs::remove_dir_all(entry.path());
                }
            }
            tempfile::Builder::new().prefix(DRAFT).tempdir_in(parent)
        };
        begin().map(Self).with_context(|| format!("cannot write in {}", parent.display()))
    }

    /// In the compact format, which is lossless and the quickest to read. A graph with no address
    /// is named by its `number`.
    pub fn add_graph(
        &self,
        class: Class,
        address: Option<&Address>,
        number: usize,
        graph: &Sample,
        gaps: &[Gap],
    ) -> Result<()> {
        let stem = address.map_or_else(|| format!("graph-{number:05}"), Address::to_string);
        let text = format::export(graph, Format::Compact, gaps);
        self.write(&format!("{class}/{stem}.{}", Format::Compact), text.as_bytes())
    }

    /// Adds the features of `references`, and moves the draft to `folder`, which must not exist.
    pub fn finish(self, record: &Record, references: &[Reference], folder: &Path) -> Result<()> {
        if references.iter().any(|reference| reference.features.is_some()) {
            self.write(FEATURES, &rows::write(references)?)?;
        }
        self.write(MANIFEST, toml::to_string(record)?.as_bytes())?;
        fs::rename(self.0.path(), folder)
            .with_context(|| format!("cannot make {}", folder.display()))
    }

    /// Takes a set out of sight at once, so that a kill cannot leave half of it in use.
    pub fn discard(self, folder: &Path) -> Result<()> {
        let moved = fs::rename(folder, self.0.path().join("removed"));
        moved.with_context(|| format!("cannot remove {}", folder.display()))
    }

    fn write(&self, name: &str, content: &[u8]) -> Result<()> {
        let path = self.0.path().join(name);
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(self.0.path()))?;
            let mut file = File::create_new(&path)?;
            file.write_all(content)?;
            file.sync_all()
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}
