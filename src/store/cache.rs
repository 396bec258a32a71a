//! Servers' replies as they came, so that nothing is fetched twice.

use std::fs::{self, OpenOptions};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use crate::config::Paths;

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS reply (
        server TEXT NOT NULL,
        subject TEXT NOT NULL,
        part TEXT NOT NULL,
        fetched_ms INTEGER NOT NULL,
        gzip BLOB NOT NULL,
        PRIMARY KEY (server, subject, part)
    );";

pub struct Cache(Mutex<Connection>);

/// A subject, such as an address, has a first reply with an empty `part`, and may have further
/// parts that continue it.
#[derive(Debug, Clone, Copy)]
pub struct Key<'a> {
    pub server: &'a str,
    pub subject: &'a str,
    pub part: &'a str,
}

pub struct Cached {
    pub body: Vec<u8>,
    /// Unix milliseconds.
    pub fetched_ms: i64,
}

impl Cache {
    pub fn path(paths: &Paths) -> PathBuf {
        paths.cache.join("replies.sqlite")
    }

    pub fn open(path: &Path) -> Result<Self> {
        path.parent().map(fs::create_dir_all).transpose()?;
        // Only a new file is opened here: closing a handle would drop SQLite's locks on it.
        if !path.exists() {
            let mut options = OpenOptions::new();
            // It tells which addresses were looked up.
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            options.create(true).append(true).open(path)?;
        }
        Self::new(Connection::open(path)?)
    }

    pub fn in_memory() -> Result<Self> {
        Self::new(Connection::open_in_memory()?)
    }

    fn new(connection: Connection) -> Result<Self> {
        connection.busy_timeout(Duration::from_secs(10))?;
        connection.execute_batch(SCHEMA)?;
        Ok(Self(connection.into()))
    }

    pub fn get(&self, key: Key) -> Result<Option<Cached>> {
        let sql = "SELECT gzip, fetched_ms FROM reply WHERE (server, subject, part) = (?, ?, ?)";
        let row = self.connection().query_row(sql, [key.server, key.subject, key.part], |row| {
            Ok((row.get::<_, Vec<u8>>(0)?, row.get(1)?))
        });
        let Some((gzip, fetched_ms)) = row.optional()? else { return Ok(None) };
        let mut body = Vec::new();
        GzDecoder::new(&gzip[..]).read_to_end(&mut body)?;
        Ok(Some(Cached { body, fetched_ms }))
    }

    /// A new first reply drops the parts that continued the old one.
    pub fn put(&self, key: Key, body: &[u8]) -> Result<()> {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(body)?;
        let (gzip, now) = (gzip.finish()?, jiff::Timestamp::now().as_millisecond());
        let mut connection = self.connection();
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if key.part.is_empty() {
            forget(&transaction, key.server, key.subject)?;
        }
        let row = params![key.server, key.subject, key.part, now, gzip];
        transaction.execute("INSERT OR REPLACE INTO reply VALUES (?, ?, ?, ?, ?)", row)?;
        Ok(transaction.commit()?)
    }

    pub fn forget(&self, server: &str, subject: &str) -> Result<()> {
        forget(&self.connection(), server, subject)
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn forget(connection: &Connection, server: &str, subject: &str) -> Result<()> {
    connection.execute("DELETE FROM reply WHERE server = ? AND subject = ?", [server, subject])?;
    Ok(())
}
