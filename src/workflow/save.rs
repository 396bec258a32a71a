//! Writing a file so that a kill or a full disk leaves the old one whole.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::store::case::Case;

/// Creates missing folders. A new file is its owner's alone, since exports are case data.
pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    ensure!(!Case::is_case(path), "{} is a case: write to another file", path.display());
    replace(path, content).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, content: &[u8]) -> std::io::Result<()> {
    // Renaming over a device, a pipe or a link would replace it, not write to it.
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, content);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(content)?;
    if let Ok(existing) = path.metadata() {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}
