use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;

use super::output::{Outcome, Output};
use super::source::SourceArgs;
use crate::chain::{Ledger, Txid};
use crate::text::{counted, grouped};
use crate::wallet::{Rules, Wallets};
use crate::workflow::Context;
use crate::workflow::clusters::{self, Summary, Wallet, Why};
use crate::workflow::explore::Target;

/// Group addresses into wallets by what they spend together
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hoplens clusters --from demo
  hoplens clusters --from demo --why ADDRESS OTHER_ADDRESS")]
pub struct Args {
    /// Print this address's whole wallet
    address: Option<String>,
    /// Print the transactions that put two addresses in one wallet
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set)]
    #[arg(conflicts_with = "address")]
    why: Vec<String>,
    /// How many of the largest wallets to print
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Write every cluster's addresses as CSV
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    #[command(flatten)]
    wallets: WalletArgs,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Wallets", about = None, long_about = None)]
pub struct WalletArgs {
    /// Take a CoinJoin's inputs for one owner's, as the plain heuristic does
    #[arg(long)]
    merge_coinjoins: bool,
    /// Join what looks like change to its payer. A guess, and marked as one
    #[arg(long)]
    guess_change: bool,
    /// The same guess, only along peel chains
    #[arg(long)]
    guess_peels: bool,
    /// Let this transaction join no addresses (repeatable)
    #[arg(long, value_name = "TXID")]
    exclude: Vec<Txid>,
}

impl WalletArgs {
    /// The flags, laid over the config.
    pub fn rules(&self, context: &Context, ledger: &Ledger) -> Result<Rules> {
        let mut rules = clusters::rules(context, ledger, &self.exclude)?;
        rules.merge_coinjoins = self.merge_coinjoins;
        rules.guess_change |= self.guess_change;
        rules.guess_peels |= self.guess_peels;
        Ok(rules)
    }
}

/// An address as the user typed it, in the spelling that ledgers use.
pub fn address(typed: &str) -> Result<Box<str>> {
    match typed.parse()? {
        Target::Address(name) => Ok(name),
        _ => anyhow::bail!("{typed} is not an address"),
    }
}

impl Args {
    pub fn run(self, context: Context, output: &Output) -> Result<Outcome> {
        let asked = self.address.iter().chain(&self.why).map(|typed| address(typed));
        let asked: Vec<Box<str>> = asked.try_collect()?;
        let source = self.source.open(&context, output)?;
        let ledger =
            output.with_progress(|progress| clusters::load(&context, &source, &asked, progress))?;
        let wallets = Wallets::new(&ledger, &self.wallets.rules(&context, &ledger)?);
        if let Some(path) = &self.export {
            clusters::export(&ledger, &wallets, path)?;
        }
        let gaps = if let [a, b] = &asked[..] {
            let why = clusters::why(&ledger, &wallets, a, b)?;
            output.print(&why, || describe_why(&why))?;
            why.gaps
        } else {
            let address = asked.first().map(AsRef::as_ref);
            let summary = clusters::summarise(&ledger, &wallets, address, self.top)?;
            output.print(&summary, || match address {
                Some(_) => describe_wallet(&summary.wallets[0]),
                None => describe(&summary),
            })?;
            summary.gaps
        };
        if ledger.coverage().simulated {
            output.note("note: the demo's transactions are simulated");
        }
        Ok(output.gaps(&gaps))
    }
}

fn describe(summary: &Summary) -> String {
    let (Some(clusters), Some(largest)) = (summary.clusters, summary.largest) else {
        return "Wallets are unknown: the source does not say whose coins the inputs spend.".into();
    };
    let mut lines = vec![format!(
        "{} among {}; the largest wallet has {}",
        counted(clusters, "cluster"),
        counted(summary.addresses, "address"),
        grouped(largest)
    )];
    if !summary.coinjoins.is_empty() {
        let possible = summary.coinjoins.iter().filter(|found| found.coinjoin.only_possible);
        let (all, possible) = (counted(summary.coinjoins.len(), "CoinJoin"), possible.count());
        let fate = if summary.rules.merge_coinjoins { "merged, as asked" } else { "not merged" };
        lines.push(format!("{all} ({} only possible): {fate}", grouped(possible)));
    }
    if summary.guesses > 0 {
        lines.push(format!("{} merged on a guess", counted(summary.guesses, "change output")));
    }
    if !summary.rules.excluded.is_empty() {
        lines.push(format!("{} excluded", counted(summary.rules.excluded.len(), "transaction")));
    }
    if !summary.wallets.is_empty() {
        lines.push(format!("\n{:>9}  first address", "size"));
    }
    lines.extend(summary.wallets.iter().map(|wallet| {
        let row = format!("{:>9}  {}", grouped(wallet.size), wallet.addresses[0]);
        match wallet.guessed.len() {
            0 => row,
            guessed => format!("{row}  ({} by a guess)", grouped(guessed)),
        }
    }));
    lines.join("\n")
}

fn describe_wallet(wallet: &Wallet) -> String {
    let guessed: foldhash::HashSet<_> = wallet.guessed.iter().collect();
    let mark = |address| if guessed.contains(address) { "  (guess)" } else { "" };
    wallet.addresses.iter().map(|address| format!("{address}{}", mark(address))).join("\n")
}

fn describe_why(why: &Why) -> String {
    let merges = why.transactions.iter();
    let merges = merges.map(|merge| format!("{}\n{}", merge.txid, merge.details().join("\n")));
    [why.verdict()].into_iter().chain(merges).join("\n\n")
}
