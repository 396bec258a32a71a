//! The installed label lists. Each is an SQLite file, written once and then renamed into place, so
//! a failure or a kill at any moment leaves the old lists whole.

mod file;
mod filter;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use bitcoin::hashes::{Hash, sha256};

use crate::label::{List, ListProvenance};
use crate::progress::Progress;
pub use file::Installed;

const WHOLE: &str = ".sqlite";
const PARTIAL: &str = ".partial";
/// A partial file that has lain untouched for this long was left by a killed process.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

pub struct Shelf {
    folder: PathBuf,
}

impl Shelf {
    /// Creates nothing.
    pub fn under(data: &Path) -> Self {
        Self { folder: data.join("labels") }
    }

    /// In the order of their names.
    pub fn lists(&self) -> Result<Vec<Installed>> {
        let lists = self.files(WHOLE)?.into_iter().map(|path| Installed::open(&path));
        let mut lists = lists.collect::<Result<Vec<_>>>()?;
        lists.sort_by(|a, b| a.provenance.name.cmp(&b.provenance.name));
        Ok(lists)
    }

    /// Takes the place of any list of the same name.
    pub fn install(
        &self,
        list: &List,
        provenance: &ListProvenance,
        progress: &Progress,
    ) -> Result<()> {
        let install = || {
            fs::create_dir_all(&self.folder)?;
            self.clear_abandoned()?;
            let partial = tempfile::Builder::new().suffix(PARTIAL).tempfile_in(&self.folder)?;
            file::write(partial.path(), list, provenance, progress)?;
            partial.as_file().sync_all()?;
            partial.persist(self.path(&provenance.name))?;
            anyhow::Ok(())
        };
        install().with_context(|| format!("cannot install labels in {}", self.folder.display()))
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let path = self.path(name);
        fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))
    }

    /// Readable, and distinct for each name on any file system.
    fn path(&self, name: &str) -> PathBuf {
        let plain: String = name.chars().filter(char::is_ascii_alphanumeric).take(40).collect();
        let hash = sha256::Hash::hash(name.as_bytes()).to_string();
        self.folder.join(format!("{plain}-{}{WHOLE}", &hash[..12]))
    }

    fn files(&self, suffix: &str) -> Result<Vec<PathBuf>> {
        let paths = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()),
        };
        let mut paths: Vec<PathBuf> = paths.with_context(|| self.folder.display().to_string())?;
        paths.retain(|path| path.to_string_lossy().ends_with(suffix));
        Ok(paths)
    }

    fn clear_abandoned(&self) -> Result<()> {
        for path in self.files(PARTIAL)? {
            let modified = fs::metadata(&path).and_then(|file| file.modified());
            if modified.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)) {
                // Another process may be clearing it too.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}
