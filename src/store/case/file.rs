//! Creating and recognising a case file, and checking its format version.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use rusqlite::{Connection, OpenFlags};

pub const EXTENSION: &str = "hoplens";
const FORMAT_VERSION: i32 = 1;
/// SQLite's `application_id`, which it keeps at this offset of the file.
const SIGNATURE: [u8; 4] = *b"HOPC";
const SIGNATURE_OFFSET: usize = 68;

const SCHEMA: &str = "
    CREATE TABLE entry (
        id INTEGER PRIMARY KEY,
        kind TEXT NOT NULL,
        key TEXT NOT NULL,
        saved_at INTEGER NOT NULL,
        value TEXT NOT NULL,
        UNIQUE (kind, key)
    );
    CREATE TABLE blob (sha256 TEXT PRIMARY KEY, gzip BLOB NOT NULL);";

/// The file appears whole or not at all, even if two processes create it at once.
pub(super) fn create_if_absent(path: &Path) -> Result<()> {
    if path.exists() {
        return Ok(());
    }
    let absolute = std::path::absolute(path)?;
    let folder = absolute.parent().unwrap_or(&absolute);
    fs::create_dir_all(folder)?;
    // A temporary file is readable by its owner alone, and keeps that under its new name.
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    initialise(&Connection::open(draft.path())?)?;
    match draft.persist_noclobber(path) {
        Err(lost) if lost.error.kind() != ErrorKind::AlreadyExists => Err(lost.error.into()),
        _ => Ok(()),
    }
}

pub(super) fn in_memory() -> Result<Connection> {
    let connection = Connection::open_in_memory()?;
    initialise(&connection)?;
    Ok(connection)
}

fn initialise(connection: &Connection) -> rusqlite::Result<()> {
    let id = i32::from_be_bytes(SIGNATURE);
    connection.execute_batch(&format!(
        "BEGIN; PRAGMA application_id = {id}; PRAGMA user_version = {FORMAT_VERSION}; {SCHEMA} COMMIT;"
    ))
}

pub(super) fn open(path: &Path) -> Result<Connection> {
    File::open(path)?;
    ensure!(has_signature(path), "this is not a hoplens case");
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(Duration::from_secs(10))?;
    // A case can come from anyone, and a deleted note must not linger in it.
    connection.execute_batch("PRAGMA trusted_schema = OFF; PRAGMA secure_delete = ON;")?;
    let version: i32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(
        version <= FORMAT_VERSION,
        "it has format {version}, and this hoplens reads up to {FORMAT_VERSION}: install a newer hoplens"
    );
    Ok(connection)
}

pub(super) fn has_signature(path: &Path) -> bool {
    let mut header = [0; SIGNATURE_OFFSET + SIGNATURE.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && header.ends_with(&SIGNATURE)
}
