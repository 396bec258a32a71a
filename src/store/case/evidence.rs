//! The transactions and labels that a result rests on, stored under their SHA-256.
//!
//! Equal content is stored once, and content that no longer matches its hash is refused.

use std::io::{Read, Write};
use std::sync::{Arc, PoisonError, Weak};

use anyhow::{Context, Result, ensure};
use bitcoin::hashes::{Hash, sha256};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use itertools::Itertools;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Case, Entry};
use crate::chain::{Coverage, Ledger, Records, Transaction};
use crate::label::Labels;

/// Small enough that a key press never waits long behind one write.
const TRANSACTIONS_PER_PART: usize = 1000;
const MAX_BLOB_BYTES: u64 = 1 << 30;

/// Where one body of evidence came from. The entry's `saved_at` says when.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub source: String,
    pub simulated: bool,
    pub transactions: usize,
    pub ledger_sha256: String,
    pub labels_sha256: String,
    pub hoplens_version: String,
}

impl Entry for Provenance {
    const KIND: &'static str = "evidence";
}

/// A file or a server's reply from which transactions were read, under its hash as key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Original {
    /// A host, or "file".
    pub origin: String,
    pub what: String,
    /// When the reply came or the file was last changed, in Unix seconds.
    pub time: i64,
    pub bytes: u64,
    pub sha256: String,
    /// Whether the case holds its bytes too.
    pub copied: bool,
}

impl Entry for Original {
    const KIND: &'static str = "original";
}

#[derive(Debug, Clone)]
pub struct Evidence {
    pub provenance: Provenance,
    pub records: Records,
    pub labels: Labels,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    coverage: Coverage,
    parts: Vec<String>,
}

/// Every seed of a day's files shares one ledger, which is too large to hash each time.
#[derive(Debug, Default)]
pub(super) struct KeptLedger {
    ledger: Weak<Ledger>,
    sha256: String,
}

impl Case {
    /// `key` names the result that rests on this, such as `trace START`. Takes seconds for a day.
    pub fn keep_evidence(
        &self,
        key: &str,
        source: &str,
        ledger: &Arc<Ledger>,
        labels: &Labels,
    ) -> Result<()> {
        let provenance = Provenance {
            source: source.into(),
            simulated: ledger.coverage().simulated,
            transactions: ledger.transaction_count(),
            ledger_sha256: self.keep_ledger(ledger)?,
            labels_sha256: self.keep_blob(labels)?,
            hoplens_version: env!("CARGO_PKG_VERSION").into(),
        };
        self.put(key, &provenance)
    }

    /// The first record of the same content stands, unless it lacked the bytes.
    pub fn keep_original(&self, original: &Original, content: Option<&[u8]>) -> Result<()> {
        let known = self.get::<Original>(&original.sha256)?;
        if known.is_some_and(|known| known.copied || !original.copied) {
            return Ok(());
        }
        content.map(|content| self.keep_bytes(content)).transpose()?;
        self.put(&original.sha256, original)
    }

    pub fn evidence(&self, key: &str) -> Result<Option<Evidence>> {
        self.get(key)?.map(|provenance| self.evidence_of(provenance)).transpose()
    }

    pub fn evidence_of(&self, provenance: Provenance) -> Result<Evidence> {
        let Manifest { coverage, parts } = self.blob(&provenance.ledger_sha256)?;
        let parts: Result<Vec<Vec<Transaction>>> =
            parts.par_iter().map(|part| self.blob(part)).collect();
        let records = Records { transactions: parts?.into_iter().flatten().collect(), coverage };
        Ok(Evidence { labels: self.blob(&provenance.labels_sha256)?, records, provenance })
    }

    fn keep_ledger(&self, ledger: &Arc<Ledger>) -> Result<String> {
        let mut last = self.0.last_ledger.lock().unwrap_or_else(PoisonError::into_inner);
        if !last.ledger.ptr_eq(&Arc::downgrade(ledger)) {
            let named = ledger.transactions().map(|(index, _)| ledger.named(index));
            let parts = named.chunks(TRANSACTIONS_PER_PART);
            let parts =
                parts.into_iter().map(|part| self.keep_blob(&part.collect_vec())).try_collect()?;
            let sha256 =
                self.keep_blob(&Manifest { coverage: ledger.coverage().clone(), parts })?;
            *last = KeptLedger { ledger: Arc::downgrade(ledger), sha256 };
        }
        Ok(last.sha256.clone())
    }

    fn keep_blob(&self, value: &impl Serialize) -> Result<String> {
        self.keep_bytes(&serde_json::to_vec(value)?)
    }

    fn blob<T: DeserializeOwned>(&self, sha256: &str) -> Result<T> {
        serde_json::from_slice(&self.bytes(sha256)?).context("the case's evidence is damaged")
    }

    /// Returns the hash under which [`Self::bytes`] finds them.
    pub fn keep_bytes(&self, bytes: &[u8]) -> Result<String> {
        let sha256 = sha256::Hash::hash(bytes).to_string();
        let held = |connection: &mut rusqlite::Connection| {
            Ok(connection
                .prepare_cached("SELECT 1 FROM blob WHERE sha256 = ?1")?
                .exists([&sha256])?)
        };
        if !self.read(held)? {
            let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
            gzip.write_all(bytes)?;
            let row = (&sha256, gzip.finish()?);
            self.write(|connection| {
                Ok(connection.execute("INSERT OR IGNORE INTO blob VALUES (?1, ?2)", row)?)
            })?;
        }
        Ok(sha256)
    }

    pub fn bytes(&self, sha256: &str) -> Result<Vec<u8>> {
        let gzip: Vec<u8> = self.read(|connection| {
            let sql = "SELECT gzip FROM blob WHERE sha256 = ?1";
            connection
                .query_row(sql, [sha256], |row| row.get(0))
                .context("evidence is missing from it")
        })?;
        let mut bytes = Vec::new();
        let unpacked = GzDecoder::new(&gzip[..]).take(MAX_BLOB_BYTES).read_to_end(&mut bytes);
        ensure!(
            unpacked.is_ok() && sha256::Hash::hash(&bytes).to_string() == sha256,
            "the case's evidence was altered or damaged: it no longer has the hash {sha256}"
        );
        Ok(bytes)
    }
}
