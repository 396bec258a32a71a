//! The dialogs that narrow a trace: its payments and its limits.

use anyhow::{Context, Result};
use strum::IntoEnumIterator;

use super::Tracing;
use crate::chain::Sats;
use crate::text::{date_time, grouped};
use crate::trace::{
    CoinId, Heuristic, Payment, PaymentFilter, Question, Scope, Start, Tip, parse_amount,
};
use crate::tui::jobs::Worker;
use crate::tui::modal::{Picker, Prompt};
use crate::tui::shell::Shell;

/// The most rows that a dialog offers.
pub(super) const CHOICES: usize = 2_000;

pub(super) fn picker_title(name: &str, count: usize, which: &str) -> String {
    match count > CHOICES {
        true => format!("{name}: the {which} {} of {}", grouped(CHOICES), grouped(count)),
        false => name.into(),
    }
}

#[derive(Clone, Copy)]
enum Limit {
    Depth,
    Dust,
    Height,
    Heuristic(Heuristic),
}

impl Limit {
    /// An empty text lifts the limit.
    fn set(self, text: &str, scope: &mut Scope) -> Result<()> {
        let text = Some(text.trim()).filter(|text| !text.is_empty());
        let number =
            || text.map(|text| text.replace(',', "").parse().context("a whole number")).transpose();
        match self {
            Self::Depth => scope.depth = number()?,
            Self::Height => scope.at_height = number()?,
            Self::Dust => {
                scope.dust_sats = text.map(parse_amount).transpose()?.unwrap_or(Sats::ZERO)
            }
            Self::Heuristic(heuristic) if scope.uses(heuristic) => {
                _ = scope.without.insert(heuristic)
            }
            Self::Heuristic(heuristic) => _ = scope.without.remove(&heuristic),
        }
        Ok(())
    }
}

impl Tracing {
    pub(super) fn pick_limit(&self, shell: &mut Shell) {
        let Some(Question { scope, .. }) = self.question.clone() else { return };
        let values = [
            ("depth in hops", scope.depth.map_or("any".into(), grouped), Limit::Depth),
            ("dust floor", format!("{} sat", grouped(scope.dust_sats.0)), Limit::Dust),
            ("as of block", scope.at_height.map_or("the last".into(), grouped), Limit::Height),
        ];
        let switches =
            Heuristic::iter().filter(|&heuristic| heuristic != Heuristic::Dust).map(|heuristic| {
                (
                    heuristic.name(),
                    if scope.uses(heuristic) { "on" } else { "off" }.to_owned(),
                    Limit::Heuristic(heuristic),
                )
            });
        let choices = values.into_iter().chain(switches);
        let choices: Vec<_> = choices
            .map(|(name, value, limit)| (format!("{name:<24}{value}"), (name, limit)))
            .collect();
        shell.show(Picker::new(
            "Limits and heuristics",
            choices,
            move |this: &mut Self, shell, (name, limit)| {
                let set = move |this: &mut Self, shell: &mut Shell, text: String| {
                    this.revise(shell, |asked| drop(limit.set(&text, &mut asked.scope)));
                };
                if let Limit::Heuristic(_) = limit {
                    return set(this, shell, String::new());
                }
                let prompt = Prompt::new(format!("The {name}, or nothing for no limit"), set);
                shell.show(prompt.checked(move |text| limit.set(text, &mut scope.clone())));
            },
        ));
    }

    fn starting_address(&self, shell: &mut Shell) -> Option<String> {
        match self.question.as_ref().map(|asked| &asked.start) {
            Some(Start::Address(address)) => Some(address.to_string()),
            _ => {
                shell.say("Only a trace from an address has payments to choose from");
                None
            }
        }
    }

    pub(super) fn ask_filter(&self, shell: &mut Shell) {
        if self.starting_address(shell).is_none() {
            return;
        }
        let prompt = Prompt::new("Which payments", |this: &mut Self, shell, text| {
            this.revise(shell, |asked| asked.payments = filter(&text).unwrap_or_default());
        });
        let examples = "A UTC day, an amount, or both; nothing for all payments.\n\
                        Ranges: 2017-05-12..2017-05-14   0.1..0.2   5000sat..";
        shell.show(prompt.explained(examples).checked(|text| filter(text).map(drop)));
    }

    pub(super) fn pick_payment(&self, shell: &mut Shell) {
        let (Some(address), Some(shown)) = (self.starting_address(shell), &self.shown) else {
            return;
        };
        let (ledger, trace) = (shown.ground.ledger.clone(), shown.tree.trace());
        let (Question { payments, direction, .. }, tip) = (trace.question.clone(), trace.tip);
        let history = trace.history.map(|history| history.to_string()).unwrap_or_default();
        let list = move |_: &Worker| payments.payments(&ledger, &address, tip);
        shell.spawn("Listing payments", list, move |_: &mut Self, shell, payments| {
            let title =
                format!("{} · {history}", picker_title("Payments", payments.len(), "first"));
            let choice = |Payment { paid, vout, sats, .. }: Payment| {
                let time = paid.time.map_or("no time".into(), date_time);
                let block = paid.height.map_or("none".into(), |height| height.to_string());
                let confirmations = Tip::spell_confirmations(tip, paid.height);
                let text = format!(
                    "{time}  {:>13} sat  block {block}  {confirmations} conf.",
                    grouped(sats.0)
                );
                (text, Start::Coin(CoinId { txid: paid.txid, vout }))
            };
            let choices = payments.into_iter().take(CHOICES).map(choice);
            shell.show(Picker::new(title, choices, move |this: &mut Self, shell, start| {
                this.begin(start, direction, shell)
            }));
        });
    }
}

/// Words with a dash or a slash are dates, and the others an amount.
fn filter(text: &str) -> Result<PaymentFilter> {
    let (dates, amounts): (Vec<&str>, Vec<&str>) =
        text.split_whitespace().partition(|word| word.contains(['-', '/']));
    Ok(PaymentFilter::parse(&dates.join(" "), &amounts.join(" "))?)
}
