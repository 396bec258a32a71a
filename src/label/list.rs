use std::fmt;
use std::path::Path;

use foldhash::HashMap;
use jiff::Timestamp;
use jiff::civil::Date;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Claim;
use crate::chain::Gap;
use crate::text::{counted, grouped};

/// Where a list came from, and what reading it gave.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListProvenance {
    /// What commands call the list.
    pub name: String,
    /// What its labels give as their source.
    pub title: String,
    pub format: String,
    /// A path or a URL.
    pub origin: String,
    /// Of the file as it was read or downloaded.
    pub sha256: String,
    /// The date that the list gives itself, or else that of its newest label.
    pub date: Option<Date>,
    /// `None` for a list that serves one run.
    pub installed: Option<Timestamp>,
    pub downloaded: bool,
    /// Distinct addresses.
    pub addresses: u64,
    pub listed: u64,
    pub services: u64,
    /// Entries that should hold an address and do not.
    pub rejected: u64,
    /// Entries about another currency, a transaction or a key.
    pub skipped: u64,
    /// What a reader of results from this list should know.
    pub notes: Vec<String>,
}

impl fmt::Display for ListProvenance {
    /// `OFAC SDN list (dated 2024-03-04, 384 listed)`
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, {} listed)", self.title, self.dated(), grouped(self.listed))
    }
}

impl ListProvenance {
    pub fn dated(&self) -> String {
        self.date.map_or("undated".into(), |date| format!("dated {date}"))
    }

    /// For results, which are handed over: a folder would tell their reader about this machine.
    pub(super) fn without_folder(&self) -> Self {
        let name = Path::new(&self.origin).file_name().filter(|_| !self.downloaded);
        let origin = name.map_or_else(|| self.origin.clone(), |name| name.display().to_string());
        Self { origin, ..self.clone() }
    }

    /// What the list lacks.
    pub fn gaps(&self) -> impl Iterator<Item = Gap> {
        let rejected = (self.rejected > 0).then(|| {
            let verb = if self.rejected == 1 { "was" } else { "were" };
            format!("{} of a label list {verb} rejected", counted(self.rejected, "row"))
        });
        let summaries = rejected.into_iter().chain(self.notes.iter().cloned());
        summaries.map(|summary| Gap::missing(summary).about(&self.name))
    }

    /// `384 addresses, 384 listed`, and the other counts that are not zero.
    pub fn tally(&self) -> String {
        let mut tally =
            format!("{}, {} listed", counted(self.addresses, "address"), grouped(self.listed));
        for (count, what) in [
            (self.services, "of services"),
            (self.rejected, "rejected"),
            (self.skipped, "skipped as not about a Bitcoin address"),
        ] {
            if count > 0 {
                tally += &format!(", {} {what}", grouped(count));
            }
        }
        tally
    }
}

/// A list's claims by address, packed so that millions fit in little memory.
#[derive(Debug, Default)]
pub struct List {
    claims: Vec<Claim>,
    text: String,
    entries: Vec<Entry>,
}

#[derive(Debug, Clone, Copy)]
struct Entry {
    /// The address's first bytes, which settle most comparisons without a visit to the text.
    prefix: u64,
    start: usize,
    length: u32,
    claim: u32,
}

impl Entry {
    fn address(self, text: &str) -> &str {
        &text[self.start..][..self.length as usize]
    }
}

fn prefix(address: &str) -> u64 {
    let mut first = [0; 8];
    first.iter_mut().zip(address.bytes()).for_each(|(slot, byte)| *slot = byte);
    u64::from_be_bytes(first)
}

impl List {
    /// Each distinct claim once.
    pub fn claims(&self) -> &[Claim] {
        &self.claims
    }

    /// Addresses in order, each with the place of a claim in [`Self::claims`].
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&str, usize)> {
        self.entries.iter().map(|entry| (entry.address(&self.text), entry.claim as usize))
    }

    /// The part of the list that is about these addresses.
    pub fn select(&self, addresses: &[&str]) -> Self {
        let found: Vec<&Entry> = addresses.par_iter().flat_map_iter(|a| self.find(a)).collect();
        let mut part = ListBuilder::default();
        for entry in found {
            let claim = part.claim(self.claims[entry.claim as usize].clone());
            part.push(entry.address(&self.text), claim);
        }
        part.finish()
    }

    fn find(&self, address: &str) -> impl Iterator<Item = &Entry> {
        let wanted = prefix(address);
        let order = move |entry: &Entry| {
            entry.prefix.cmp(&wanted).then_with(|| entry.address(&self.text).cmp(address))
        };
        let first = self.entries.partition_point(|entry| order(entry).is_lt());
        self.entries[first..].iter().take_while(move |entry| order(entry).is_eq())
    }
}

/// Takes claims in any order and with repeats.
#[derive(Debug, Default)]
pub struct ListBuilder {
    numbers: HashMap<Claim, u32>,
    list: List,
}

impl ListBuilder {
    /// Makes room for the addresses in a text of this size. Growing would copy them, and briefly
    /// hold them twice; room that stays unused costs no memory.
    pub fn expect(&mut self, bytes: usize) {
        // Without the room, it grows as it goes.
        let _ = self.list.text.try_reserve(bytes);
        let _ = self.list.entries.try_reserve(bytes / 34);
    }

    /// The number by which [`Self::push`] knows a claim.
    pub fn claim(&mut self, claim: Claim) -> u32 {
        let next = self.numbers.len() as u32;
        *self.numbers.entry(claim).or_insert(next)
    }

    pub fn push(&mut self, address: &str, claim: u32) {
        let List { text, entries, .. } = &mut self.list;
        let (start, length) = (text.len(), address.len() as u32);
        entries.push(Entry { prefix: prefix(address), start, length, claim });
        text.push_str(address);
    }

    pub fn finish(self) -> List {
        let List { text, mut entries, .. } = self.list;
        let order = |a: &Entry, b: &Entry| {
            let rest = |entry: &Entry| (entry.address(&text), entry.claim);
            a.prefix.cmp(&b.prefix).then_with(|| rest(a).cmp(&rest(b)))
        };
        entries.par_sort_unstable_by(order);
        entries.dedup_by(|a, b| order(a, b).is_eq());
        let mut claims = vec![Claim::default(); self.numbers.len()];
        for (claim, number) in self.numbers {
            claims[number as usize] = claim;
        }
        List { claims, text, entries }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_merge_and_conflicts_stay() {
        let mut builder = ListBuilder::default();
        for (address, name) in
            [("same prefix 2", "b"), ("same prefix 1", "a"), ("x", "a"), ("same prefix 2", "a")]
                .repeat(2)
        {
            let claim = builder.claim(Claim { name: name.into(), ..Claim::default() });
            builder.push(address, claim);
        }
        let list = builder.finish();
        assert_eq!((list.entries().len(), list.claims().len()), (4, 2));

        let part = list.select(&["same prefix 2", "same prefix", "absent"]);
        let found: Vec<_> =
            part.entries().map(|(address, claim)| (address, &*part.claims()[claim].name)).collect();
        assert_eq!(found, [("same prefix 2", "b"), ("same prefix 2", "a")]);
    }
}
