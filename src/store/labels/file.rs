use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use rayon::prelude::*;
use rusqlite::{Connection, OpenFlags, params};

use super::filter;
use crate::label::{Claim, List, ListBuilder, ListProvenance};
use crate::progress::Progress;

const VERSION: u32 = 2;
const BATCH: usize = 1 << 14;

const SCHEMA: &str = "
    CREATE TABLE list (provenance TEXT NOT NULL);
    CREATE TABLE filter (part INTEGER PRIMARY KEY, bits BLOB NOT NULL);
    CREATE TABLE claims (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, category TEXT NOT NULL,
        abuse INTEGER NOT NULL, reference TEXT NOT NULL, date TEXT, designated TEXT
    );
    CREATE TABLE labels (
        address TEXT NOT NULL, claim INTEGER NOT NULL, PRIMARY KEY (address, claim)
    ) WITHOUT ROWID;
";

/// Fills an empty file that nobody else can see yet, and so needs no journal.
pub(super) fn write(
    path: &Path,
    list: &List,
    about: &ListProvenance,
    progress: &Progress,
) -> Result<()> {
    let mut connection = Connection::open(path)?;
    connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    let db = connection.transaction()?;
    db.execute_batch(SCHEMA)?;
    db.pragma_update(None, "user_version", VERSION)?;
    db.execute("INSERT INTO list VALUES (?)", [serde_json::to_string(about)?])?;
    for part in filter::build(list.entries().map(|(address, _)| address)).into_iter().enumerate() {
        db.prepare_cached("INSERT INTO filter VALUES (?, ?)")?.execute(part)?;
    }

    let mut insert = db.prepare("INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?, ?)")?;
    for (id, claim) in list.claims().iter().enumerate() {
        let Claim { name, category, abuse, reference, date, designated } = claim;
        let [date, designated] = [date, designated].map(|date| date.map(|date| date.to_string()));
        insert.execute(params![id, name, category, abuse, reference, date, designated])?;
    }
    insert = db.prepare("INSERT INTO labels VALUES (?, ?)")?;
    progress.stage(format!("Installing {}", about.name), list.entries().len() as u64);
    for (done, entry) in (1..).zip(list.entries()) {
        insert.execute(entry)?;
        if done % BATCH == 0 {
            progress.advance(BATCH as u64);
            progress.check()?;
        }
    }
    drop(insert);
    Ok(db.commit()?)
}

/// An installed list, open for reading. It stays whole if another process replaces it meanwhile.
pub struct Installed {
    pub provenance: ListProvenance,
    path: PathBuf,
    db: Connection,
}

fn unreadable(path: &Path) -> String {
    format!("the label list {} cannot be read: delete it and install it again", path.display())
}

impl Installed {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let open = || {
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let db = Connection::open_with_flags(path, flags)?;
            // Reads go in key order, so a larger cache would only cost page faults. One transaction
            // keeps each of them from locking the file anew.
            db.execute_batch("PRAGMA cache_size = 32; BEGIN")?;
            let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
            ensure!(version == VERSION, "its format is version {version}, and ours is {VERSION}");
            let json: String = db.query_row("SELECT provenance FROM list", [], |row| row.get(0))?;
            Ok(Self { provenance: serde_json::from_str(&json)?, path: path.into(), db })
        };
        open().with_context(|| unreadable(path))
    }

    /// The part of the list that is about these addresses.
    pub fn select(&self, addresses: &[&str]) -> Result<List> {
        let select = || {
            let parts =
                self.db.query_row("SELECT max(part) + 1 FROM filter", [], |row| row.get(0))?;
            let mut bits = self.db.prepare("SELECT bits FROM filter WHERE part = ?")?;
            let read = |part| bits.query_row([part], |row| row.get(0));
            let mut candidates = filter::sift(addresses, parts, read)?;
            candidates.par_sort_unstable();
            let mut find = self.db.prepare("SELECT claim FROM labels WHERE address = ?")?;
            let mut part = Part::default();
            for address in candidates {
                for claim in find.query_map([address], |row| row.get(0))? {
                    part.push(&self.db, address, claim?)?;
                }
            }
            anyhow::Ok(part.builder.finish())
        };
        select().with_context(|| unreadable(&self.path))
    }

    pub fn whole(&self) -> Result<List> {
        let read = || {
            let mut all = self.db.prepare("SELECT address, claim FROM labels")?;
            let (mut rows, mut part) = (all.query([])?, Part::default());
            while let Some(row) = rows.next()? {
                part.push(&self.db, row.get_ref(0)?.as_str()?, row.get(1)?)?;
            }
            anyhow::Ok(part.builder.finish())
        };
        read().with_context(|| unreadable(&self.path))
    }
}

/// Entries read back, with each claim fetched when it is first met.
#[derive(Default)]
struct Part {
    builder: ListBuilder,
    numbers: HashMap<u32, u32>,
}

impl Part {
    fn push(&mut self, db: &Connection, address: &str, id: u32) -> Result<()> {
        if !self.numbers.contains_key(&id) {
            self.numbers.insert(id, self.builder.claim(claim(db, id)?));
        }
        self.builder.push(address, self.numbers[&id]);
        Ok(())
    }
}

fn claim(db: &Connection, id: u32) -> Result<Claim> {
    let sql = "SELECT name, category, abuse, reference, date, designated FROM claims WHERE id = ?";
    let (name, category, abuse, reference, date, designated) =
        db.prepare_cached(sql)?.query_row([id], |row| row.try_into())?;
    let day = |text: Option<String>| text.map(|text| text.parse()).transpose();
    Ok(Claim { name, category, abuse, reference, date: day(date)?, designated: day(designated)? })
}
