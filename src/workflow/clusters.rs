//! The wallets of a ledger, and why two addresses share one.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::Context;
use super::case::Annotations;
use crate::chain::{AddressIndex, Gap, Ledger, Name, Txid};
use crate::format::communities::caveats;
use crate::progress::Progress;
use crate::source::{Reach, Source};
use crate::store::case::Case;
use crate::text::{counted, date_time, inert_cell, plain_line};
use crate::wallet::{Basis, CoinJoin, Rules, Wallets, open_ended, seen_in_passing};

#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    pub addresses: usize,
    /// Wallets of two or more addresses. `None` where the source does not say who paid.
    pub clusters: Option<usize>,
    pub largest: Option<usize>,
    /// The largest ones, or the one that was asked for.
    pub wallets: Vec<Wallet<'a>>,
    pub coinjoins: Vec<FoundCoinJoin>,
    /// How many outputs were joined to their payer on a guess.
    pub guesses: usize,
    pub rules: &'a Rules,
    pub simulated: bool,
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Serialize)]
pub struct Wallet<'a> {
    pub size: usize,
    pub addresses: Vec<&'a str>,
    /// Those that only a guess joins to the first.
    pub guessed: Vec<&'a str>,
}

#[derive(Debug, Serialize)]
pub struct FoundCoinJoin {
    pub txid: Txid,
    #[serde(flatten)]
    pub coinjoin: CoinJoin,
}

#[derive(Debug, Serialize)]
pub struct Why<'a> {
    pub same_wallet: bool,
    /// Whether the chain needs a guess.
    pub guess: bool,
    pub transactions: Vec<Merge<'a>>,
    pub simulated: bool,
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Serialize)]
pub struct Merge<'a> {
    pub txid: Txid,
    pub time: Option<i64>,
    pub from: &'a str,
    pub to: &'a str,
    #[serde(flatten)]
    pub basis: Basis,
}

impl Why<'_> {
    pub fn verdict(&self) -> String {
        let through = counted(self.transactions.len(), "transaction");
        match (self.same_wallet, self.guess) {
            (false, _) => "No transaction in this source joins them.".into(),
            (true, _) if self.transactions.is_empty() => "They are the same address.".into(),
            (true, false) => format!("One wallet, through {through}."),
            (true, true) => format!("One wallet only by a guess, through {through}."),
        }
    }
}

impl Merge<'_> {
    /// The indented lines that go under its txid.
    pub fn details(&self) -> [String; 3] {
        let time = self.time.map_or("no date".into(), date_time);
        [&format!("{time}, {}", self.basis), self.from, self.to].map(|line| format!("  {line}"))
    }
}

/// All of the files, day or range; from a server, what it takes to open these addresses.
pub fn load(
    context: &Context,
    source: &Source,
    addresses: &[Name],
    progress: &Progress,
) -> Result<Arc<Ledger>> {
    if addresses.is_empty() {
        return source.fetch_whole(progress);
    }
    let reach = context.config.subgraph;
    let reach = Reach { hops: reach.hops as usize, max_nodes: reach.max_nodes };
    let mut load = source.load();
    // The first address must not use up the requests before the second has its history.
    for reach in [Reach { hops: 1, ..reach }, reach] {
        addresses.iter().try_for_each(|address| load.grow(address, reach, progress, drop))?;
    }
    Ok(load.ledger())
}

/// The configured rules, less these merges and those that the named case excludes. A txid that is
/// not in the ledger is refused, since it would pass for a tested merge.
pub fn rules(context: &Context, ledger: &Ledger, excluded: &[Txid]) -> Result<Rules> {
    for &txid in excluded {
        ensure!(ledger.find_transaction(txid).is_some(), "{txid} is not in the source");
    }
    let of_case = |path| Annotations::read(&Case::open(path)?);
    let annotations = context.case_file.as_deref().map(of_case).transpose()?.unwrap_or_default();
    Ok(context.config.wallet_rules(excluded.iter().copied().chain(annotations.excluded_merges)))
}

/// With the wallet of `address`, or else the `top` largest.
pub fn summarise<'a>(
    ledger: &'a Ledger,
    wallets: &'a Wallets,
    address: Option<&str>,
    top: usize,
) -> Result<Summary<'a>> {
    let first = address.map(|address| find(ledger, address)).transpose()?;
    let shown = match first {
        Some(first) => vec![Wallet::around(ledger, wallets, first)],
        None => {
            by_size(wallets).take(top).map(|all| Wallet::around(ledger, wallets, all[0])).collect()
        }
    };
    let transactions = || ledger.transactions().map(|(_, tx)| tx);
    let payers_known = transactions().any(|tx| tx.payers().next().is_some())
        || !transactions().any(|tx| tx.lacks_prevouts());
    let sizes = || wallets.iter().map(|(_, members)| members.len());
    let coinjoins = wallets.coinjoins().iter();
    Ok(Summary {
        addresses: ledger.address_count(),
        clusters: payers_known.then(|| sizes().filter(|&size| size > 1).count()),
        largest: payers_known.then(|| sizes().max().unwrap_or(0)),
        wallets: shown,
        coinjoins: coinjoins
            .map(|(&tx, &coinjoin)| FoundCoinJoin { txid: ledger.transaction(tx).txid, coinjoin })
            .collect(),
        guesses: wallets.guesses().len(),
        rules: wallets.rules(),
        simulated: ledger.coverage().simulated,
        gaps: gaps(ledger, wallets, first.as_slice()),
    })
}

pub fn why<'a>(ledger: &'a Ledger, wallets: &Wallets, a: &str, b: &str) -> Result<Why<'a>> {
    let (a, b) = (find(ledger, a)?, find(ledger, b)?);
    let links = wallets.why(ledger, a, b);
    let same_wallet = links.is_some();
    let merges = links.into_iter().flatten().map(|link| {
        let tx = ledger.transaction(link.tx);
        let (from, to) = (ledger.address(link.from), ledger.address(link.to));
        Merge { txid: tx.txid, time: tx.time, from, to, basis: link.basis }
    });
    let transactions = merges.collect_vec();
    let guess = transactions.iter().any(|merge| matches!(merge.basis, Basis::Guess(_)));
    // More data could join two wallets, but never part one.
    let gaps = if same_wallet { ledger.gaps().to_vec() } else { gaps(ledger, wallets, &[a, b]) };
    let simulated = ledger.coverage().simulated;
    Ok(Why { same_wallet, guess, transactions, simulated, gaps })
}

/// A CSV row for each address of each cluster. The first row carries the ledger's caveats.
pub fn export(ledger: &Ledger, wallets: &Wallets, path: &Path) -> Result<()> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["cluster", "size", "address", "guessed", "caveats"])?;
    let cell = |text: &str| inert_cell(&plain_line(text)).into_owned();
    let mut caveats = cell(&caveats(ledger.coverage().simulated, &gaps(ledger, wallets, &[])));
    for (number, members) in by_size(wallets).enumerate() {
        for &address in members {
            let guessed = wallets.needs_guess(members[0], address);
            let (address, caveats) = (cell(ledger.address(address)), std::mem::take(&mut caveats));
            table.serialize((number, members.len(), address, guessed, caveats))?;
        }
    }
    if !caveats.is_empty() {
        table.write_record(["", "", "", "", &caveats])?;
    }
    super::save::write(path, &table.into_inner()?)
}

/// What the wallets of `around` may lack, or with no address, all wallets.
fn gaps(ledger: &Ledger, wallets: &Wallets, around: &[AddressIndex]) -> Vec<Gap> {
    let unseen = match around {
        [] => seen_in_passing(ledger),
        _ => open_ended(ledger, wallets, around),
    };
    ledger.gaps().iter().cloned().chain(unseen).collect()
}

fn find(ledger: &Ledger, address: &str) -> Result<AddressIndex> {
    ledger.find_address(address).with_context(|| format!("{address} is not in the source"))
}

fn by_size(wallets: &Wallets) -> impl Iterator<Item = &[AddressIndex]> {
    let clusters = wallets.iter().map(|(_, members)| members).filter(|members| members.len() > 1);
    clusters.sorted_by_key(|members| Reverse(members.len()))
}

impl<'a> Wallet<'a> {
    fn around(ledger: &'a Ledger, wallets: &Wallets, first: AddressIndex) -> Self {
        let members = wallets.members(wallets.of(first));
        let others = members.iter().copied().filter(|&member| member != first);
        let guessed = others.clone().filter(|&member| wallets.needs_guess(first, member));
        Self {
            size: members.len(),
            addresses: [first].into_iter().chain(others).map(|at| ledger.address(at)).collect(),
            guessed: guessed.map(|at| ledger.address(at)).collect(),
        }
    }
}
