use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::backend::{Backend, Coin, Fetched, Job, Shortfall, Subject};
use super::{Source, shortfalls};
use crate::chain::{GapKind, Ledger, Name, Parent, Records, Script, Txid};
use crate::http::Allowance;
use crate::progress::Progress;

/// One job's fetches, under one request budget. On files it fetches nothing.
///
/// Calls take batches, the most important first, and skip what is already held. They don't fail:
/// an error, a spent budget or a cancellation keeps what has come, and is a gap of the ledger.
pub struct Load {
    pub(super) source: Source,
    backend: Option<Box<dyn Backend>>,
    pub(super) requests_left: u32,
    /// How many budgets it has been given.
    pub(super) rounds: u32,
    fetched: Records,
    spent: HashMap<Coin, bool>,
    /// The largest cap up to which each history has come.
    caps: HashMap<Name, u32>,
    shortfalls: BTreeMap<Subject, Shortfall>,
    ledger: OnceLock<Arc<Ledger>>,
}

impl Load {
    pub(super) fn new(source: Source) -> Self {
        Self {
            backend: source.0.backend.as_ref().map(|backend| backend.begin()),
            requests_left: source.0.budget.unwrap_or(u32::MAX),
            rounds: 1,
            fetched: Records::default(),
            spent: HashMap::default(),
            caps: HashMap::default(),
            shortfalls: BTreeMap::new(),
            ledger: Arc::clone(&source.0.ledger).into(),
            source,
        }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The files' transactions and those fetched so far. It is the same `Arc` until more come.
    pub fn ledger(&self) -> Arc<Ledger> {
        Arc::clone(self.ledger.get_or_init(|| Arc::new(Ledger::new(self.records()))))
    }

    /// Each is cut at the config's `history_transactions`; the ledger has its true total.
    pub fn histories(&mut self, addresses: &[&str], progress: &Progress) {
        let cap = self.source.0.settings.history_transactions.get().saturating_mul(self.rounds);
        self.fetch_histories(addresses, cap, self.requests_left, false, progress);
    }

    /// As long a history as a seed's, on at most two thirds of what is left of the budget.
    pub fn seed_history(&mut self, address: &str, progress: &Progress) {
        let cap = self.source.0.settings.seed_transactions.get().saturating_mul(self.rounds);
        let requests = self.requests_left - self.requests_left / 3;
        self.fetch_histories(&[address], cap, requests, false, progress);
    }

    /// Fetches more of one address's history, on a budget of its own.
    pub fn expand(&mut self, address: &str, progress: &Progress) {
        let held = u32::try_from(self.ledger().history(address).held).unwrap_or(u32::MAX);
        let cap = held.saturating_add(self.source.0.settings.seed_transactions.get());
        self.shortfalls.remove(&Subject::History(address.into()));
        let left = self.requests_left;
        self.requests_left = self.source.0.budget.unwrap_or(u32::MAX);
        self.fetch_histories(&[address], cap, self.requests_left, false, progress);
        self.requests_left = left;
    }

    pub fn transactions(&mut self, txids: &[Txid], progress: &Progress) {
        self.parents(&txids.iter().copied().map(Parent::Txid).collect_vec(), progress);
    }

    /// The transactions that inputs name.
    pub fn parents(&mut self, parents: &[Parent], progress: &Progress) {
        if self.backend.is_none() {
            return;
        }
        let ledger = self.ledger();
        let held = |parent| {
            let tx = ledger.find_parent(parent).map(|at| ledger.transaction(at));
            tx.is_some_and(|tx| !tx.omits_coins() && !tx.lacks_prevouts())
        };
        let wanted = parents.iter().copied().filter(|&parent| !held(parent)).unique().collect();
        let wanted = self.claim(wanted, |&parent| Subject::Transaction(parent));
        if !wanted.is_empty() {
            let fetch = |backend: &dyn Backend, job: &Job| backend.transactions(&wanted, job);
            self.fetch(self.requests_left, false, progress, fetch);
        }
    }

    /// The transactions that spend these outputs. An unspent one gets `spent: Some(false)`.
    pub fn spends(&mut self, outputs: &[(Txid, u32)], progress: &Progress) {
        if self.backend.is_none() {
            return;
        }
        let ledger = self.ledger();
        let mut wanted = Vec::new();
        for &(txid, vout) in outputs.iter().unique() {
            let (coin, tx) = (Coin { txid, vout }, ledger.find_transaction(txid));
            let output = tx.and_then(|tx| ledger.transaction(tx).output(vout));
            let script = output.map(|output| output.script);
            if script == Some(Script::Data)
                || self.spent.get(&coin) == Some(&false)
                || tx.is_some_and(|tx| ledger.spend_of(tx, vout).is_some())
            {
                continue;
            }
            // A spend would be in its owner's history, if we have just seen all of that.
            let owner = output.and_then(|output| output.owner).map(|owner| ledger.address(owner));
            let reported = |name| ledger.coverage().histories.contains_key(name);
            let seen = |name| {
                self.caps.contains_key(name) && reported(name) && ledger.history(name).is_whole()
            };
            let disputed = output.is_some_and(|output| output.spent == Some(true));
            if script == Some(Script::Ordinary) && owner.is_some_and(seen) && !disputed {
                self.spent.insert(coin, false);
                self.ledger.take();
            } else {
                wanted.push(coin);
            }
        }
        let wanted = self.claim(wanted, |&coin| Subject::Spend(coin));
        if !wanted.is_empty() {
            let fetch = |backend: &dyn Backend, job: &Job| backend.spends(&wanted, job);
            self.fetch(self.requests_left, false, progress, fetch);
            self.find_unnamed_spenders(wanted, progress);
        }
    }

    /// Some servers say that a coin is spent but not by what. Its owner's history tells.
    fn find_unnamed_spenders(&mut self, mut coins: Vec<Coin>, progress: &Progress) {
        coins.retain(|&coin| {
            self.spent.get(&coin) == Some(&true)
                && self.shortfalls.get(&Subject::Spend(coin)) == Some(&Shortfall::Unknown)
        });
        let ledger = self.ledger();
        let owner = |coin: &Coin| {
            let tx = ledger.transaction(ledger.find_transaction(coin.txid)?);
            Some(ledger.address(tx.output(coin.vout)?.owner?))
        };
        self.histories(&coins.iter().filter_map(owner).collect_vec(), progress);
        let ledger = self.ledger();
        for coin in coins {
            let tx = ledger.find_transaction(coin.txid);
            if tx.is_some_and(|tx| ledger.spend_of(tx, coin.vout).is_some()) {
                self.shortfalls.remove(&Subject::Spend(coin));
                self.ledger.take();
            }
        }
    }

    /// The height of the newest block, at the cost of a request. `None` on files, or on a failure.
    pub fn tip(&mut self, progress: &Progress) -> Option<u32> {
        self.ask(self.requests_left, false, progress, |backend, job| backend.tip(job).ok())?
    }

    /// Why an address's history is not all that was asked for, if a server was asked.
    pub fn shortfall(&self, address: &str) -> Option<&Shortfall> {
        self.shortfalls.get(&Subject::History(address.into()))
    }

    /// Whether [`Load::more`] could bring anything.
    pub fn has_more(&self) -> bool {
        let ledger = self.ledger();
        let cut = match self.backend.as_ref().filter(|backend| backend.takes_whole_layers()) {
            Some(backend) => backend.gaps().iter().any(|gap| gap.kind == GapKind::Limit),
            None => self.caps.keys().any(|name| !ledger.history(name).is_whole()),
        };
        cut || self.shortfalls.values().any(|shortfall| shortfall.kind() != GapKind::Missing)
    }

    /// For a job that is as many look-ups in one.
    pub fn multiply_budget(&mut self, times: u32) {
        self.requests_left = self.requests_left.saturating_mul(times);
    }

    /// Renews the budget and raises the caps. Repeat a call, and it goes on where it stopped.
    pub fn more(&mut self) {
        self.rounds += 1;
        self.requests_left = self.source.0.budget.unwrap_or(u32::MAX);
        for shortfall in self.shortfalls.values_mut() {
            if matches!(shortfall, Shortfall::Failed(_)) {
                *shortfall = Shortfall::Budget;
            }
        }
    }

    /// Says whether any history was still to be asked for.
    pub(super) fn fetch_histories(
        &mut self,
        addresses: &[&str],
        cap: u32,
        requests: u32,
        repeatable: bool,
        progress: &Progress,
    ) -> bool {
        if self.backend.is_none() {
            return false;
        }
        let ledger = self.ledger();
        let lacking = |name: &&str| match self.caps.get(*name) {
            Some(&asked) => asked < cap && !ledger.history(name).is_whole(),
            // A file's history is only as new as the file, so the server is asked all the same.
            None => true,
        };
        let wanted = addresses.iter().copied().filter(lacking).unique().collect();
        let wanted = self.claim(wanted, |&name| Subject::History(name.into()));
        if wanted.is_empty() {
            return false;
        }
        let fetch = |backend: &dyn Backend, job: &Job| backend.histories(&wanted, cap, job);
        self.fetch(requests, repeatable, progress, fetch);
        for name in wanted {
            if self.shortfall(name).is_none() {
                self.caps.insert(name.into(), cap);
            }
        }
        true
    }

    /// Leaves out what has failed for good, and forgets why the rest did not come before.
    fn claim<T>(&mut self, mut wanted: Vec<T>, subject: impl Fn(&T) -> Subject) -> Vec<T> {
        wanted.retain(|item| match self.shortfalls.get(&subject(item)) {
            None => true,
            Some(Shortfall::Budget | Shortfall::Cancelled) => {
                self.shortfalls.remove(&subject(item)).is_some()
            }
            Some(_) => false,
        });
        wanted
    }

    fn fetch(
        &mut self,
        requests: u32,
        repeatable: bool,
        progress: &Progress,
        call: impl FnOnce(&dyn Backend, &Job) -> Fetched,
    ) {
        let fetched = self.ask(requests, repeatable, progress, call).unwrap_or_default();
        let renewed: HashSet<_> = fetched.records.transactions.iter().map(|tx| tx.txid).collect();
        self.fetched.transactions.retain(|tx| !renewed.contains(&tx.txid));
        self.fetched.merge(fetched.records);
        self.spent.extend(fetched.spent);
        self.shortfalls.extend(fetched.shortfalls);
        self.ledger.take();
    }

    fn ask<T>(
        &mut self,
        requests: u32,
        repeatable: bool,
        progress: &Progress,
        call: impl FnOnce(&dyn Backend, &Job) -> T,
    ) -> Option<T> {
        let allowance = &Allowance::new(requests);
        let answer = call(self.backend.as_deref()?, &Job { progress, allowance, repeatable });
        self.requests_left -= requests - allowance.left();
        Some(answer)
    }

    pub(super) fn records(&self) -> Records {
        let mut records = self.source.0.ledger.records();
        records.merge(self.fetched.clone());
        for tx in &mut records.transactions {
            for output in &mut tx.outputs {
                let latest = self.spent.get(&Coin { txid: tx.txid, vout: output.vout });
                output.spent = latest.copied().or(output.spent);
            }
        }
        let gaps = shortfalls::gaps(&self.shortfalls, &records);
        records.coverage.gaps.extend(gaps);
        records.coverage.gaps.extend(self.backend.iter().flat_map(|backend| backend.gaps()));
        records
    }
}
