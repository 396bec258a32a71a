//! The flags that `trace` and `exposure` share, and their replay from a case.

use anyhow::Result;

use crate::chain::Sats;
use crate::cli::source::SourceArgs;
use crate::store::case::Case;
use crate::trace::{Heuristic, Rule, Scope, parse_amount};
use crate::wallet::Rules;
use crate::workflow::trace::Ground;

#[derive(clap::Args)]
#[command(next_help_heading = "Rule and limits", about = None, long_about = None)]
pub struct ScopeArgs {
    /// How mixed coins are divided: proportional, fifo or poison
    #[arg(long)]
    rule: Option<Rule>,
    /// Follow at most this many hops; a hop is one transaction
    #[arg(long, visible_alias = "hops", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    depth: Option<u32>,
    /// Treat traced amounts up to this as dust, such as 546sat
    #[arg(long, value_name = "AMOUNT", value_parser = parse_amount)]
    dust: Option<Sats>,
    /// Answer as of this block
    #[arg(long, value_name = "HEIGHT")]
    at_height: Option<u32>,
    /// Do without a heuristic: wallets, coinjoins, services or dust (repeatable)
    #[arg(long, value_name = "HEURISTIC", value_delimiter = ',')]
    without: Vec<Heuristic>,
}

impl ScopeArgs {
    pub fn over(&self, base: Scope) -> Scope {
        Scope {
            rule: self.rule.unwrap_or(base.rule),
            depth: self.depth.or(base.depth),
            dust_sats: self.dust.unwrap_or(base.dust_sats),
            at_height: self.at_height.or(base.at_height),
            without: base.without.into_iter().chain(self.without.iter().copied()).collect(),
        }
    }
}

/// With a case and no `--from`, what the case's result under `key` rested on.
pub fn replay(
    case: Option<&Case>,
    key: &str,
    source: &SourceArgs,
    rules: &Rules,
) -> Result<Option<Ground>> {
    match case.filter(|_| source.from.is_empty()) {
        Some(case) => Ground::kept(case, key, rules.clone()),
        None => Ok(None),
    }
}
