//! Explorers and nodes, which are asked one thing at a time.

mod asker;
mod blockchain_com;
mod blocks;
mod day;
mod esplora;
mod link;
mod node;
mod pages;
mod spends;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, ensure};
use bitcoin::Network;
use bitcoin::constants::genesis_block;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use itertools::Itertools;

use super::backend::{Backend, Coin, Fetched, Job, Shortfall, Subject};
use super::{CacheUse, Originals, Span};
use crate::chain::{Address, Gap, Parent, Records, Transaction};
use crate::config::{Api, Loading, Paths, Service};
use crate::http::Http;
use crate::progress::Progress;
use crate::text::{counted, date_time};
use asker::{Asker, Fault, Trail};
use blocks::Header;
use link::Link;
use pages::History;

pub struct Remote {
    link: Arc<Link>,
    trail: Trail,
}

impl Remote {
    /// Contacts nothing yet.
    pub fn new(
        http: Http,
        service: Service,
        settings: Loading,
        paths: &Paths,
        cache_use: CacheUse,
    ) -> Result<Self> {
        let link = Link::new(http, service, settings, paths, cache_use)?;
        Ok(Self { link: link.into(), trail: Trail::default() })
    }

    /// Each request watches for cancellation itself, so that what came before it is kept.
    fn run<T>(&self, job: &Job, work: impl AsyncFnOnce(&Asker) -> T) -> Result<T> {
        self.link.http.run(&Progress::default(), work(&Asker::new(&self.link, &self.trail, job)))
    }

    /// Works through `items` in order, several at a time. Each needs at most `cost` requests.
    fn batch<T>(
        &self,
        (items, noun): (&[T], &str),
        cost: u32,
        job: &Job,
        fetch: impl AsyncFn(&Asker, &T) -> Fetched,
    ) -> Result<Fetched> {
        // Where cached replies count too, each item takes at least one request.
        let most = if job.repeatable { job.allowance.left() as usize } else { usize::MAX };
        let share = if most < items.len() { format!("up to {most} of ") } else { String::new() };
        let stage = format!("Fetching {share}{} from {}", counted(items.len(), noun), self.host());
        job.progress.stage(stage, most.min(items.len()) as u64);
        // Unless the budget covers all that run at once, their speed would decide who gets it.
        let has_room = |running: usize| {
            let covered = job.allowance.left() as usize / (running + 1) >= cost as usize;
            running < self.link.settings.parallel_requests.get() && (covered || !job.repeatable)
        };
        self.run(job, async |asker| {
            let (mut waiting, mut running) = (items.iter(), FuturesUnordered::new());
            let mut all = Fetched::default();
            loop {
                while (running.is_empty() || has_room(running.len()))
                    && let Some(item) = waiting.next()
                {
                    running.push(fetch(asker, item));
                }
                let Some(fetched) = running.next().await else { return all };
                all.merge(fetched);
                job.progress.advance(1);
            }
        })
    }
}

impl Backend for Remote {
    fn host(&self) -> String {
        self.link.service.url.to_string()
    }

    fn begin(&self) -> Box<dyn Backend> {
        Box::new(Self { link: Arc::clone(&self.link), trail: Trail::default() })
    }

    fn originals(&self) -> Originals {
        self.link.originals.clone()
    }

    fn refresh(&self) {
        self.link.refresh();
    }

    fn histories(&self, addresses: &[&str], cap: u32, job: &Job) -> Fetched {
        let subject = |&address: &&str| Subject::History(address.into());
        let cost = cap / esplora::SHORTEST_PAGE as u32 + 3;
        let fetched = self.batch((addresses, "history"), cost, job, async |asker, address| {
            let mut history = History::of(address);
            let result = match asker.link.service.api {
                _ if address.parse::<Address>().is_err() => Err(Shortfall::Unknown.into()),
                Api::Esplora => esplora::history(asker, &mut history, cap).await,
                Api::BlockchainCom => blockchain_com::history(asker, &mut history, cap).await,
                Api::Core => Err(Shortfall::Unknown.into()),
            };
            outcome(history.into_records(), subject(address), result.err())
        });
        fetched.unwrap_or_else(|error| Fetched::failed(addresses.iter().map(subject), &error))
    }

    fn transactions(&self, names: &[Parent], job: &Job) -> Fetched {
        let subject = |&name: &Parent| Subject::Transaction(name);
        let fetched = self.batch((names, "transaction"), 1, job, async |asker, name| {
            match transaction(asker, *name).await {
                Ok(tx) => outcome(vec![tx].into(), subject(name), None),
                Err(fault) => outcome(Records::default(), subject(name), Some(fault)),
            }
        });
        fetched.unwrap_or_else(|error| Fetched::failed(names.iter().map(subject), &error))
    }

    fn spends(&self, coins: &[Coin], job: &Job) -> Fetched {
        let vouts = coins.iter().map(|coin| (coin.txid, coin.vout)).into_group_map();
        let txids = coins.iter().map(|coin| coin.txid).unique().collect_vec();
        let swept = spends::Swept::default();
        let fetched = self.batch((&txids, "spend"), 2, job, async |asker, txid| {
            spends::fetch(asker, *txid, &vouts[txid], &swept).await
        });
        let subjects = coins.iter().copied().map(Subject::Spend);
        fetched.unwrap_or_else(|error| Fetched::failed(subjects, &error))
    }

    fn span(&self, span: Span, job: &Job) -> Result<Records> {
        self.run(job, async |asker| blocks::fetch(asker, span).await)?
    }

    fn tip(&self, job: &Job) -> Result<u32> {
        Ok(self.run(job, async |asker| tip(asker).await)??)
    }

    fn check(&self, job: &Job) -> Result<u32> {
        let tip = self.tip(job)?;
        if let Ok(first) = self.run(job, async |asker| header(asker, 0).await)? {
            let genesis = genesis_block(Network::Bitcoin).block_hash();
            ensure!(first.hash == genesis, "{} is not on Bitcoin's main network", self.host());
        }
        Ok(tip)
    }

    fn gaps(&self) -> Vec<Gap> {
        let oldest = self.trail.oldest_ms.load(Relaxed) / 1000;
        let age = jiff::Timestamp::now().as_second() - oldest;
        let stale = (age > i64::from(self.link.settings.stale_hours) * 3600).then(|| {
            let summary = format!("transactions after {} may be lacking", date_time(oldest));
            Gap::missing(summary).about("from the cache: --refresh asks again")
        });
        stale.into_iter().collect()
    }

    fn notes(&self) -> Vec<String> {
        self.link.notes()
    }
}

fn outcome(records: Records, subject: Subject, fault: Option<Fault>) -> Fetched {
    let shortfalls = fault.map(|fault| (subject, fault.shortfall())).into_iter().collect();
    Fetched { records, shortfalls, ..Fetched::default() }
}

async fn transaction(asker: &Asker<'_>, name: Parent) -> Result<Transaction, Fault> {
    match asker.link.service.api {
        Api::Esplora => esplora::transaction(asker, name).await,
        Api::BlockchainCom => blockchain_com::transaction(asker, name).await,
        Api::Core => Err(Shortfall::Unknown.into()),
    }
}

async fn header(asker: &Asker<'_>, height: u32) -> Result<Header, Fault> {
    match asker.link.service.api {
        Api::Esplora => esplora::header(asker, height).await,
        Api::BlockchainCom => Ok(blockchain_com::block(asker, height).await?.header),
        Api::Core => node::header(asker, height).await,
    }
}

async fn tip(asker: &Asker<'_>) -> Result<u32, Fault> {
    match asker.link.service.api {
        Api::Esplora => esplora::tip(asker).await,
        Api::BlockchainCom => blockchain_com::tip(asker).await,
        Api::Core => node::tip(asker).await,
    }
}
