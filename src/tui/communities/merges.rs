//! Why addresses share a wallet, and the user's say in it.

use std::sync::Arc;

use itertools::Itertools;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span, Text};

use super::browser::Browser;
use super::{Communities, methods};
use crate::chain::{AddressIndex, Txid};
use crate::community::Analysis;
use crate::store::case::ExcludedMerge;
use crate::text::{abbreviated, counted, grouped, plain_line};
use crate::tui::modal::{Pager, Picker};
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::workflow::clusters;

/// More would make the list lag as it is narrowed.
const ADDRESSES_OFFERED: usize = 2000;

impl Browser {
    pub fn pick_why(&self, shell: &mut Shell) {
        let Some(node) = self.chosen_node() else { return };
        let (analysis, chosen) = (&self.analysis, self.shown_address(node));
        let addresses = analysis.users.addresses(node);
        if addresses.len() == 1 {
            return shell.say("This wallet has one address, so nothing was merged");
        }
        let row = |address| {
            let mut line = Line::from(plain_line(analysis.address(address)).into_owned());
            if let Some(class) = analysis.evidence.class(address).filter(|it| it.implicates()) {
                line.push_span(Span::styled(format!("  {class}"), theme::LISTED));
            }
            if analysis.users.wallets.needs_guess(chosen, address) {
                line.push_span(Span::styled("  guess", theme::GAP));
            }
            (line, address)
        };
        let first = [Some(analysis.representative(node)), analysis.evidence.service(node)];
        let others = first.into_iter().flatten().chain(addresses.iter().copied()).unique();
        let others = others.filter(|&address| address != chosen).take(ADDRESSES_OFFERED);
        let name = abbreviated(analysis.address(chosen));
        let title = match addresses.len() - 1 {
            ..=ADDRESSES_OFFERED => format!("Why is {name} with"),
            all => format!("Why is {name} with one of {}; the first", grouped(all)),
        };
        let shared = analysis.clone();
        let explain = move |_: &mut Communities, shell: &mut Shell, other| {
            explain(shared, chosen, other, shell)
        };
        shell.show(Picker::new(plain_line(&title), others.map(row), explain));
    }
}

fn explain(analysis: Arc<Analysis>, a: AddressIndex, b: AddressIndex, shell: &mut Shell) {
    let find = move |_: &_| {
        let (users, name) = (&analysis.users, |address| analysis.address(address));
        let why = clusters::why(&users.ledger, &users.wallets, name(a), name(b))?;
        let mut text = Text::from(why.verdict().bold());
        for merge in &why.transactions {
            text.extend([Line::default(), Line::styled(merge.txid.to_string(), theme::ACCENT)]);
            text.extend(merge.details().map(|line| plain_line(&line).into_owned()));
        }
        Ok((text, why.transactions.iter().map(|merge| merge.txid).collect_vec()))
    };
    shell.try_spawn("Finding the merge", find, |_: &mut Communities, shell, (text, txids)| {
        let pick = |_: &mut Communities, shell: &mut Shell| {
            let exclude =
                |_: &mut Communities, shell: &mut Shell, txid| set_excluded(txid, true, shell);
            shell.show(Picker::new("Exclude", txid_rows(txids), exclude));
        };
        shell.show(Pager::new("Why merged", text).confirm("exclude one", pick));
    });
}

pub fn list_excluded(shell: &mut Shell) {
    let excluded = shell.session.annotations.excluded_merges.iter().copied().collect_vec();
    if excluded.is_empty() {
        return shell.say("No merge is excluded");
    }
    let restore = |_: &mut Communities, shell: &mut Shell, txid| set_excluded(txid, false, shell);
    shell.show(Picker::new("Restore an excluded merge", txid_rows(excluded), restore));
}

fn txid_rows(txids: Vec<Txid>) -> impl Iterator<Item = (String, Txid)> {
    txids.into_iter().map(|txid| (txid.to_string(), txid))
}

fn set_excluded(txid: Txid, excluded: bool, shell: &mut Shell) {
    let all = &mut shell.session.annotations.excluded_merges;
    _ = if excluded { all.insert(txid) } else { all.remove(&txid) };
    let count = counted(all.len(), "merge");
    shell.session.save(move |case| match excluded {
        true => case.put(&txid.to_string(), &ExcludedMerge { txid }),
        false => case.remove::<ExcludedMerge>(&txid.to_string()),
    });
    shell.say(format!("{count} excluded; {} lists them", shell.keys.key(super::Action::Excluded)));
    methods::run_again(shell);
}

pub fn pick_guesses(shell: &mut Shell) {
    let choices = [
        ("No guesses: only addresses that spend together", (false, false)),
        ("Guess change along peel chains", (false, true)),
        ("Guess change everywhere; a wrong guess merges strangers", (true, false)),
    ];
    let now = &shell.context.config.wallets;
    let shown = if now.guess_change { 2 } else { usize::from(now.guess_peels) };
    let picker = Picker::new("Wallets", choices, |_: &mut Communities, shell, guesses| {
        let wallets = &mut shell.context.config.wallets;
        (wallets.guess_change, wallets.guess_peels) = guesses;
        shell.save_settings();
        methods::run_again(shell);
    });
    shell.show(picker.starting_at(shown));
}
