//! Explorers and nodes, played by loopback servers.

mod blocks;
mod cache;
mod doctor;
mod faults;
mod histories;
mod privacy;
mod real_data;
mod spends;

use std::sync::Arc;

use anyhow::Result;
use hoplens::chain::{Gap, GapKind, Ledger, Transaction, sketch};
use hoplens::config::{Config, Paths};
use hoplens::progress::Progress;
use hoplens::source::{Reach, Source};
use hoplens::workflow::Context;
use hoplens::workflow::source::{self, Options};

use crate::replay::Replay;
use crate::support::Home;

const ONE_HOP: Reach = Reach { hops: 1, max_nodes: 3000 };
const FIVE_HOPS: Reach = Reach { hops: 5, max_nodes: 3000 };

fn address(name: &str) -> String {
    sketch::address(name).to_string()
}

fn payment(number: u32, from: &str, to: &str, sats: u64) -> Transaction {
    sketch::transaction(number, &[(&address(from), sats)], &[(&address(to), sats)])
}

/// The seed is paid once in each block from 1, by a new payer each time and ever more.
fn payments(count: u32) -> Vec<Transaction> {
    (1..=count).map(|n| payment(n, &format!("payer {n}"), "seed", 1000 + u64::from(n))).collect()
}

/// Someone with a home of their own and a server in their config.
struct User {
    home: Home,
    config: String,
    options: Options,
}

impl User {
    fn of(server: &Replay) -> Self {
        Self { home: Home::new(), config: server.config(), options: Options::of("replay") }
    }

    fn set(mut self, table: &str, line: &str) -> Self {
        self.config = self.config.replace(&format!("[{table}]\n"), &format!("[{table}]\n{line}\n"));
        self
    }

    /// As a new run of the program would.
    fn open(&self) -> Result<Source> {
        let context = Context::new(Config::parse(&self.config)?, Paths::under(self.home.path()));
        source::open(&context, &self.options, &Progress::default())
    }

    fn grow(&self, seed: &str, reach: Reach) -> Result<Arc<Ledger>> {
        let mut load = self.open()?.load();
        load.grow(seed, reach, &Progress::default(), drop)?;
        Ok(load.ledger())
    }

    fn seed_history(&self) -> Result<Arc<Ledger>> {
        self.grow(&address("seed"), ONE_HOP)
    }

    fn seed_error(&self) -> String {
        format!("{:#}", self.seed_history().unwrap_err())
    }

    /// For running the program itself.
    fn saved(&self) -> &Home {
        self.home.write("config.toml", &self.config);
        &self.home
    }
}

#[track_caller]
fn assert_gap(ledger: &Ledger, kind: GapKind, words: &str) {
    let found = |gap: &Gap| gap.kind == kind && gap.to_string().contains(words);
    assert!(ledger.gaps().iter().any(found), "no {kind:?} {words:?} in {:#?}", ledger.gaps());
}

#[track_caller]
fn assert_no_failure(ledger: &Ledger) {
    assert!(ledger.gaps().iter().all(|gap| gap.kind != GapKind::Failure), "{:#?}", ledger.gaps());
}
