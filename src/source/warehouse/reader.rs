//! The warehouse as a source. Each call costs a fixed number of queries, however much it asks for.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, bail};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::keys::{self, Place, UNPLACED};
use super::schema::Index;
use super::{Warehouse, query, room};
use crate::chain::{Gap, Name, Outpoint, Parent, Records, Transaction};
use crate::progress::{Cancelled, Progress};
use crate::source::backend::{Backend, Coin, Fetched, Job, Shortfall, Subject};
use crate::source::{Span, seconds_of};
use crate::text::{counted, grouped};

/// Most histories are shorter than this, and need no second query.
const FIRST_GLANCE: u64 = 256;

pub struct Reader {
    warehouse: Arc<Warehouse>,
    load: Mutex<Loaded>,
}

/// What one load has been given.
#[derive(Default)]
struct Loaded {
    places: HashSet<Place>,
    /// The histories that found no room: how many transactions came, and how many there are.
    cut: BTreeMap<Name, (u64, u64)>,
}

impl Reader {
    pub fn new(warehouse: impl Into<Arc<Warehouse>>) -> Self {
        Self { warehouse: warehouse.into(), load: Mutex::default() }
    }

    fn loaded(&self) -> MutexGuard<'_, Loaded> {
        self.load.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_histories(
        &self,
        addresses: &[&str],
        least: u32,
        progress: &Progress,
    ) -> Result<Records> {
        let Warehouse { client, journal } = &*self.warehouse;
        progress.stage(format!("Looking up {}", counted(addresses.len(), "address")), 0);
        let mut loaded = self.loaded();
        let keys = addresses.iter().map(|name| keys::address(name)).collect_vec();
        let mut activities = query::activity(client, &keys, FIRST_GLANCE, progress)?;
        let coins = client.settings.coins_per_layer;
        let counts = activities.iter().map(|&(_, count, _)| count).collect_vec();
        let share = room::fair_share(&counts, coins + loaded.places.len() as u64);
        let long = activities.extract_if(.., |(_, count, _)| *count >= FIRST_GLANCE);
        let long = long.map(|(key, ..)| key).collect_vec();
        if !long.is_empty() {
            activities.extend(query::activity(client, &long, share.max(least.into()), progress)?);
        }
        activities.sort_unstable_by_key(|&(key, ..)| key);
        let chosen = room::choose(&activities, &loaded.places, least as usize, coins);
        let transactions =
            query::transactions(client, &Vec::from_iter(chosen.iter().copied()), progress)?;
        let mut coverage = match journal.audit.totals.histories {
            0 => Default::default(),
            _ => query::reported_histories(client, Some(&keys), progress)?,
        };
        loaded.places.extend(chosen);
        let activities: HashMap<_, _> =
            activities.iter().map(|(key, count, newest)| (key, (*count, newest))).collect();
        for (&name, key) in addresses.iter().zip(&keys) {
            let (count, came) = activities.get(key).map_or((0, 0), |&(count, newest)| {
                let places = newest.iter().map(|(place, _)| place).dedup();
                (count, places.filter(|place| loaded.places.contains(place)).count() as u64)
            });
            if came < count {
                loaded.cut.insert(name.into(), (came, count));
            } else {
                loaded.cut.remove(name);
            }
            if journal.whole_through().is_some() {
                coverage.chain_counts.insert(name.into(), (came < count).then_some(count));
            }
        }
        Ok(Records { transactions, coverage })
    }

    fn look_up(
        &self,
        index: Index,
        keys: impl Iterator<Item = u64>,
        progress: &Progress,
    ) -> Result<Vec<Transaction>> {
        let client = &self.warehouse.client;
        query::transactions(
            client,
            &query::places(client, index, &keys.collect_vec(), progress)?,
            progress,
        )
    }

    fn read_spends(&self, coins: &[Coin], progress: &Progress) -> Result<Fetched> {
        let Warehouse { client, journal } = &*self.warehouse;
        // Blockchain.com's inputs name a parent by its number, which only the parent can tell us.
        let names = coins.iter().map(|coin| keys::name(Parent::Txid(coin.txid)));
        let parents = self.look_up(Index::Name, names, progress)?;
        let copies = parents.iter().into_group_map_by(|tx| tx.txid);
        let copies = |coin: &Coin| copies.get(&coin.txid).into_iter().flatten();
        let outpoints = |coin: &Coin| {
            let ids = copies(coin).filter_map(|tx| tx.explorer_id.map(Parent::ExplorerId));
            ids.chain([Parent::Txid(coin.txid)])
                .map(|parent| Outpoint { parent, vout: coin.vout })
                .collect_vec()
        };
        let spenders = self.look_up(
            Index::Spend,
            coins.iter().flat_map(outpoints).map(keys::spend),
            progress,
        )?;
        let taken: HashSet<_> =
            spenders.iter().flat_map(|tx| &tx.inputs).filter_map(|input| input.spends).collect();
        let (spent, open): (Vec<Coin>, Vec<Coin>) = coins
            .iter()
            .partition(|coin| outpoints(coin).iter().any(|outpoint| taken.contains(outpoint)));
        let mut records = Records::from(spenders);
        // That we hold no spend proves nothing, but a whole history of the owner does.
        if journal.audit.totals.histories > 0 && !open.is_empty() {
            let owners = open.iter().flat_map(|coin| {
                copies(coin).filter_map(|tx| tx.output(coin.vout)?.owner.as_deref())
            });
            let keys = owners.map(keys::address).collect_vec();
            let reported = query::reported_histories(client, Some(&keys), progress)?.histories;
            if !reported.is_empty() {
                records.merge(self.read_histories(
                    &reported.keys().map(|name| &**name).collect_vec(),
                    1,
                    progress,
                )?);
            }
        }
        let spent = spent.into_iter().map(|coin| (coin, true)).collect();
        Ok(Fetched { records, spent, shortfalls: Vec::new() })
    }
}

/// A query succeeds or fails for its whole batch.
fn or_shortfalls(result: Result<Fetched>, subjects: impl Iterator<Item = Subject>) -> Fetched {
    result.unwrap_or_else(|error| {
        let shortfall = match error.is::<Cancelled>() {
            true => Shortfall::Cancelled,
            false => Shortfall::Failed(format!("{error:#}")),
        };
        let shortfalls = subjects.map(|subject| (subject, shortfall.clone())).collect();
        Fetched { shortfalls, ..Fetched::default() }
    })
}

impl Backend for Reader {
    fn host(&self) -> String {
        self.warehouse.client.host()
    }

    fn begin(&self) -> Box<dyn Backend> {
        Box::new(Self::new(Arc::clone(&self.warehouse)))
    }

    fn histories(&self, addresses: &[&str], cap: u32, job: &Job) -> Fetched {
        let records = self.read_histories(addresses, cap, job.progress);
        let fetched = records.map(|records| Fetched { records, ..Fetched::default() });
        or_shortfalls(fetched, addresses.iter().map(|&name| Subject::History(name.into())))
    }

    fn transactions(&self, names: &[Parent], job: &Job) -> Fetched {
        let found = self.look_up(Index::Name, names.iter().copied().map(keys::name), job.progress);
        let fetched = found.map(|found| Fetched { records: found.into(), ..Fetched::default() });
        or_shortfalls(fetched, names.iter().copied().map(Subject::Transaction))
    }

    fn spends(&self, coins: &[Coin], job: &Job) -> Fetched {
        or_shortfalls(
            self.read_spends(coins, job.progress),
            coins.iter().copied().map(Subject::Spend),
        )
    }

    fn span(&self, span: Span, job: &Job) -> Result<Records> {
        let ranges = match span {
            Span::Blocks { first, last } => vec![first.min(UNPLACED - 1)..=last.min(UNPLACED - 1)],
            Span::Day(date) => {
                let day = [keys::day(seconds_of(date).start)];
                let places = query::places(&self.warehouse.client, Index::Day, &day, job.progress)?;
                let (placed, unplaced): (Vec<_>, _) =
                    places.into_iter().map(keys::height).partition(|&height| height < UNPLACED);
                // The block before and the block after show that the day is whole.
                let ends = placed.into_iter().minmax().into_option();
                let placed = ends
                    .map(|(first, last)| first.saturating_sub(1)..=(last + 1).min(UNPLACED - 1));
                placed
                    .into_iter()
                    .chain(unplaced.into_iter().map(|height| height..=height))
                    .collect()
            }
        };
        Ok(span.cut(self.warehouse.blocks(ranges, job.progress)?))
    }

    fn whole(&self, progress: &Progress) -> Option<Result<Records>> {
        Some(self.warehouse.blocks(std::iter::once(0..=UNPLACED), progress))
    }

    fn takes_whole_layers(&self) -> bool {
        true
    }

    fn tip(&self, _: &Job) -> Result<u32> {
        bail!("a warehouse does not follow the chain")
    }

    fn gaps(&self) -> Vec<Gap> {
        let cut = &self.loaded().cut;
        let (came, all) = cut.values().fold((0, 0), |(a, b), (came, all)| (a + came, b + all));
        let histories = counted(cut.len(), "long history");
        let summary = format!(
            "{histories} cut to the newest {} of {}",
            grouped(came),
            counted(all, "transaction")
        );
        let cut = (!cut.is_empty()).then(|| Gap::limit(summary).about_some(cut.keys()));
        self.warehouse.gaps().into_iter().chain(cut).collect()
    }
}
