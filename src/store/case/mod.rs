//! A case: one SQLite file with all that an investigation relied on and decided.
//!
//! Each write is one transaction under a rollback journal, so the file alone is always the whole
//! case and can be handed over as it is.

mod entries;
mod evidence;
mod file;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use entries::{ExcludedMerge, Note, Pin, Seed};
pub use evidence::{Evidence, Original, Provenance};
pub use file::EXTENSION;

/// Something that a case stores, as JSON under a key. Its fields are part of the case format: add
/// only ones with `#[serde(default)]`, and never rename one.
pub trait Entry: Serialize + DeserializeOwned {
    const KIND: &'static str;
}

#[derive(Debug, Clone, PartialEq)]
pub struct Saved<E> {
    pub key: String,
    /// Unix seconds.
    pub saved_at: i64,
    pub value: E,
}

/// Clones share one connection. Every method blocks.
#[derive(Debug, Clone)]
pub struct Case(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    path: Option<PathBuf>,
    connection: Mutex<Connection>,
    last_ledger: Mutex<evidence::KeptLedger>,
}

impl Case {
    /// Creates the file, for its owner alone, if there is none.
    pub fn open_or_create(path: &Path) -> Result<Self> {
        let connection = file::create_if_absent(path).and_then(|()| file::open(path));
        Ok(Self::new(Some(path), connection.with_context(|| describe(Some(path)))?))
    }

    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(Some(path), file::open(path).with_context(|| describe(Some(path)))?))
    }

    /// A case that is lost when the program ends.
    pub fn unsaved() -> Result<Self> {
        Ok(Self::new(None, file::in_memory()?))
    }

    /// By content, whatever the file is called.
    pub fn is_case(path: &Path) -> bool {
        file::has_signature(path)
    }

    fn new(path: Option<&Path>, connection: Connection) -> Self {
        let path = path.map(Path::to_owned);
        Self(Arc::new(Shared {
            path,
            connection: connection.into(),
            last_ledger: Mutex::default(),
        }))
    }

    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The whole case as the bytes of a file, taken in one read.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let copy = tempfile::NamedTempFile::new()?;
        self.read(|connection| Ok(connection.execute("VACUUM INTO ?1", [copy.path().to_str()])?))?;
        Ok(std::fs::read(copy.path())?)
    }

    /// Adds an entry, or replaces the one with this key in its place.
    pub fn put<E: Entry>(&self, key: &str, value: &E) -> Result<()> {
        self.put_all([(key, value)])
    }

    /// All or none.
    pub fn put_all<'a, E: Entry + 'a>(
        &self,
        entries: impl IntoIterator<Item = (impl AsRef<str>, &'a E)>,
    ) -> Result<()> {
        self.write(|connection| {
            let mut put = connection.prepare_cached(
                "INSERT INTO entry (kind, key, saved_at, value) VALUES (?1, ?2, unixepoch(), ?3)
                 ON CONFLICT DO UPDATE SET saved_at = excluded.saved_at, value = excluded.value
                 WHERE value != excluded.value",
            )?;
            for (key, value) in entries {
                put.execute(params![E::KIND, key.as_ref(), serde_json::to_string(value)?])?;
            }
            Ok(())
        })
    }

    /// Adds to a log, under a key that no other process can also pick. Returns that key.
    pub fn append<E: Entry>(&self, value: &E) -> Result<String> {
        self.write(|connection| {
            let sql = "INSERT INTO entry (kind, key, saved_at, value)
                       VALUES (?1, lower(hex(randomblob(8))), unixepoch(), ?2) RETURNING key";
            Ok(connection.query_row(
                sql,
                params![E::KIND, serde_json::to_string(value)?],
                |row| row.get(0),
            )?)
        })
    }

    pub fn remove<E: Entry>(&self, key: &str) -> Result<()> {
        self.remove_all::<E>([key])
    }

    /// All or none.
    pub fn remove_all<E: Entry>(
        &self,
        keys: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<()> {
        self.write(|connection| {
            let mut remove =
                connection.prepare_cached("DELETE FROM entry WHERE kind = ?1 AND key = ?2")?;
            for key in keys {
                remove.execute([E::KIND, key.as_ref()])?;
            }
            Ok(())
        })
    }

    pub fn get<E: Entry>(&self, key: &str) -> Result<Option<E>> {
        self.read(|connection| {
            let sql = "SELECT value FROM entry WHERE kind = ?1 AND key = ?2";
            let json = connection.query_row(sql, [E::KIND, key], |row| row.get::<_, String>(0));
            json.optional()?.map(|json| decode(&json)).transpose()
        })
    }

    /// In the order in which their keys were first stored.
    pub fn all<E: Entry>(&self) -> Result<Vec<Saved<E>>> {
        self.read(|connection| {
            let sql = "SELECT key, saved_at, value FROM entry WHERE kind = ?1 ORDER BY id";
            let mut select = connection.prepare_cached(sql)?;
            let rows = select.query_and_then([E::KIND], |row| {
                let value = decode(row.get_ref(2)?.as_str()?)?;
                Ok(Saved { key: row.get(0)?, saved_at: row.get(1)?, value })
            })?;
            rows.collect()
        })
    }

    fn read<T>(&self, read: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let mut connection = self.0.connection.lock().unwrap_or_else(PoisonError::into_inner);
        read(&mut connection).with_context(|| describe(self.path()))
    }

    fn write<T>(&self, write: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let written = self.read(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = write(&transaction)?;
            transaction.commit()?;
            Ok(result)
        });
        written.context("not saved")
    }
}

fn decode<E: Entry>(json: &str) -> Result<E> {
    serde_json::from_str(json).with_context(|| format!("a stored {} is damaged", E::KIND))
}

fn describe(path: Option<&Path>) -> String {
    path.map_or("the case".into(), |path| format!("case {}", path.display()))
}

#[cfg(test)]
mod tests;
