//! A seeded draw from labelled addresses, which does not depend on their order.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use bitcoin::hashes::{Hash, siphash24};
use foldhash::HashMap;

use crate::chain::{Address, Gap, Name};
use crate::features::Features;
use crate::label::Class;
use crate::llm::references::{Row, Rows};
use crate::progress::Progress;
use crate::text::{counted, grouped};

const ROWS_PER_REPORT: u64 = 4096;

pub(super) struct Draw {
    per_class: usize,
    rng_seed: u64,
    classes: HashMap<Name, Class>,
    /// Those with two classes, which teach a model nothing.
    disputed: BTreeSet<Name>,
    drawn: [BTreeMap<(u64, Name), Option<Features>>; Class::ALL.len()],
    /// Kept beside the draw, with their features once a row gives them.
    pub wanted: HashMap<Name, Option<Features>>,
    rejected: Vec<String>,
    other_kinds: usize,
}

impl Draw {
    pub fn new(per_class: usize, rng_seed: u64) -> Self {
        Self {
            per_class,
            rng_seed,
            classes: HashMap::default(),
            disputed: BTreeSet::new(),
            drawn: Default::default(),
            wanted: HashMap::default(),
            rejected: Vec::new(),
            other_kinds: 0,
        }
    }

    /// `features` is called only if the address is drawn so far.
    pub fn offer(
        &mut self,
        address: &str,
        class: Class,
        features: impl FnOnce() -> Result<Option<Features>>,
    ) -> Result<()> {
        if let Some(&known) = self.classes.get(address) {
            self.disputed.extend((known != class).then(|| address.into()));
            return Ok(());
        }
        let rank = siphash24::Hash::hash_with_keys(self.rng_seed, 0, address.as_bytes());
        let key = (u64::from_le_bytes(rank.to_byte_array()), Name::from(address));
        let drawn = &mut self.drawn[class as usize];
        if drawn.len() < self.per_class
            || drawn.last_key_value().is_some_and(|(last, _)| key < *last)
        {
            drawn.insert(key, features()?);
        }
        if drawn.len() > self.per_class {
            drawn.pop_last();
        }
        self.classes.insert(address.into(), class);
        Ok(())
    }

    /// Offers each row of a CSV that `admits` its address. A bad row is noted, and passed over.
    pub fn read(
        &mut self,
        path: &Path,
        admits: impl Fn(&Address) -> bool,
        progress: &Progress,
    ) -> Result<()> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut read = || {
            let (mut rows, mut reported) = (Rows::open(path)?, 0);
            progress.stage(format!("Reading {name}"), path.metadata()?.len());
            while let Some(row) = rows.next_row()? {
                let line = row.line;
                if let Err(error) = self.take(&row, &admits) {
                    self.rejected.push(format!("{name} line {line}: {error:#}"));
                }
                if line.is_multiple_of(ROWS_PER_REPORT) {
                    progress.check()?;
                    progress.advance(rows.bytes_read() - reported);
                    reported = rows.bytes_read();
                }
            }
            anyhow::Ok(())
        };
        read().with_context(|| path.display().to_string())
    }

    fn take(&mut self, row: &Row, admits: impl Fn(&Address) -> bool) -> Result<()> {
        let address = row.address()?;
        if let Some(features) = self.wanted.get_mut(address.as_str()) {
            *features = features.take().or(row.features()?);
            return Ok(());
        }
        match row.class()? {
            Some(class) if admits(&address) => {
                self.offer(address.as_str(), class, || row.features())?
            }
            Some(_) => {}
            None => self.other_kinds += 1,
        }
        Ok(())
    }

    /// In the order of the draw.
    pub fn of(&self, class: Class) -> impl Iterator<Item = (&Name, &Option<Features>)> {
        let drawn = self.drawn[class as usize].iter().map(|((_, address), row)| (address, row));
        drawn.filter(|(address, _)| !self.disputed.contains(*address))
    }

    /// What the draw itself leaves out.
    pub fn limit(&self) -> Option<Gap> {
        let (drawn, all) =
            (self.drawn.iter().map(BTreeMap::len).sum::<usize>(), self.classes.len());
        let most = grouped(self.per_class);
        let summary = format!("of {}, at most {most} a class were drawn", counted(all, "address"));
        (drawn < all).then(|| Gap::limit(summary))
    }

    /// What could not serve.
    pub fn gaps(&self) -> impl Iterator<Item = Gap> {
        let gap = |count, noun, cause| {
            (count > 0).then(|| Gap::missing(format!("left out: {} {cause}", counted(count, noun))))
        };
        let gaps = [
            gap(self.rejected.len(), "row", "that cannot be read")
                .map(|g| g.about_some(&self.rejected)),
            gap(self.disputed.len(), "address", "of two classes")
                .map(|g| g.about_some(&self.disputed)),
            gap(self.other_kinds, "row", "of BABD's five other kinds"),
        ];
        gaps.into_iter().flatten()
    }
}
