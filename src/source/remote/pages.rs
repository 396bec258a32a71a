//! Transactions that come a page at a time, and the checks on what a server sends.

use anyhow::{Context, Result, ensure};
use foldhash::HashSet;
use itertools::Itertools;

use super::asker::{Asker, Fault};
use crate::chain::{Parent, Records, ReportedHistory, Transaction, Txid};
use crate::source::files;
use crate::text::counted;

#[derive(Default)]
pub(super) struct Pages {
    pub transactions: Vec<Transaction>,
    txids: HashSet<Txid>,
}

impl Pages {
    /// Says whether anything in the page was new.
    pub fn add(&mut self, page: Vec<Transaction>) -> bool {
        let before = self.held();
        self.transactions.extend(page.into_iter().filter(|tx| self.txids.insert(tx.txid)));
        self.held() > before
    }

    pub fn held(&self) -> u64 {
        self.transactions.len() as u64
    }
}

/// An address's history so far. It outlives a failure, so that "N of M" can be told.
pub(super) struct History<'a> {
    pub address: &'a str,
    pub pages: Pages,
    pub reported: Option<ReportedHistory>,
}

impl<'a> History<'a> {
    pub fn of(address: &'a str) -> Self {
        Self { address, pages: Pages::default(), reported: None }
    }

    pub fn what(&self) -> String {
        format!("the history of {}", self.address)
    }

    pub fn read_page(&self, body: &[u8]) -> Result<Vec<Transaction>> {
        let page = files::parse(body)?.transactions;
        for tx in &page {
            let names_it = tx.payers().chain(tx.payees()).any(|owner| **owner == *self.address);
            let might = tx.omits_coins() || tx.lacks_prevouts();
            ensure!(names_it || might, "{} is not a transaction of this address", tx.txid);
        }
        Ok(page)
    }

    /// The fault of a page that brought nothing new before the total was reached.
    pub fn stuck(&self, page_was_empty: bool, asker: &Asker) -> Fault {
        let deed = match page_was_empty {
            true => format!("ends the history after {}", counted(self.pages.held(), "transaction")),
            false => "ignores the cursor, and repeats a page".into(),
        };
        asker.inconsistent(&self.what(), deed)
    }

    /// The fault of a total below what was listed. That total is dropped.
    pub fn miscounted(&mut self, asker: &Asker) -> Fault {
        self.reported = None;
        asker.inconsistent(&self.what(), "lists more transactions than it counts")
    }

    pub fn into_records(self) -> Records {
        let mut records = Records::from(self.pages.transactions);
        records.coverage.histories.extend(self.reported.map(|total| (self.address.into(), total)));
        records
    }
}

pub(super) fn read_transaction(body: &[u8], name: Parent) -> Result<Transaction> {
    let found = files::parse(body)?.transactions.into_iter().exactly_one().ok();
    let asked = |tx: &Transaction| match name {
        Parent::Txid(txid) => tx.txid == txid,
        Parent::ExplorerId(id) => tx.explorer_id == Some(id),
    };
    found.filter(asked).context("it is not the transaction that was asked for")
}

pub(super) fn read_text<T: std::str::FromStr>(body: &[u8]) -> Result<T> {
    let value = str::from_utf8(body).ok().and_then(|text| text.trim().parse().ok());
    value.context("it is not the number or hash that was asked for")
}
