//! What the keys do.

use ratatui::text::Line;
use strum::{EnumMessage, IntoEnumIterator, IntoStaticStr, VariantArray};

use super::asking::TRACING;
use super::exposure::SCREENING;
use super::tree::{Anchor, Tree};
use super::{Pane, Tracing, draw};
use crate::text::abbreviated;
use crate::trace::{Direction, Item, Onward, Rule, Start, Stop};
use crate::tui::action::{Actions, Common, Global, Hint};
use crate::tui::modal::{Picker, Prompt};
use crate::tui::shell::Shell;
use crate::tui::widgets::Cursor;
use crate::workflow::explore::Target;
use crate::workflow::trace;

#[derive(Debug, Clone, Copy, PartialEq, Eq, VariantArray, IntoStaticStr, EnumMessage)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    /// Open or fold every peel chain
    Chains,
    /// Trace the other way
    Direction,
    /// Use the next rule: proportional, FIFO, poison
    Rule,
    /// Set the depth, dust floor, block height and heuristics
    Limits,
    /// Trace from the chosen coin or transaction
    TraceChosen,
    /// Trace from an address, txid or txid:vout that you type
    TraceTyped,
    /// Choose one of the traces in the case
    Saved,
    /// List the payments to the address, and trace one
    Payments,
    /// Filter the payments by date and amount
    Filter,
    /// Mark the chosen coin as change, or as none
    Change,
    /// Stop at the chosen coin, or go on again
    Stop,
    /// Show the exposure of the chosen address
    Exposure,
    /// Write a note on the chosen address or transaction
    Note,
    /// Open the chosen address or transaction in Layers
    Layers,
    /// Load more from the server
    More,
    /// Ask the server again, to see what has moved
    LookAgain,
    /// Leave this trace out of the report
    Forget,
}

impl Actions for Action {
    const SCOPE: &'static str = "trace";
}

impl Tracing {
    fn chosen(&self) -> Option<(&Tree, usize)> {
        Some((&self.shown.as_ref()?.tree, self.chosen_row()?))
    }

    fn subject(&self) -> Option<String> {
        self.chosen().and_then(|(tree, row)| tree.subject(row))
    }

    pub(super) fn perform(&mut self, action: Action, shell: &mut Shell) {
        let direction = self.question.as_ref().map_or(Direction::Forward, |asked| asked.direction);
        match action {
            Action::TraceTyped if shell.session.source.is_none() => shell.go_to(Global::Start),
            Action::TraceTyped => {
                let prompt = Prompt::new(
                    "Trace from an address, txid or txid:vout",
                    move |this: &mut Self, shell, text| {
                        text.parse()
                            .into_iter()
                            .for_each(|start| this.begin(start, direction, shell));
                    },
                );
                shell.show(prompt.checked(|text| Ok(text.parse::<Start>().map(drop)?)));
            }
            Action::TraceChosen => match self.chosen_start() {
                Some(start) => self.begin(start, direction, shell),
                None => shell.say("Choose a coin or a transaction first"),
            },
            Action::Direction => {
                if let Some(start) = self.question.as_ref().map(|asked| asked.start.clone()) {
                    self.begin(start, direction.reversed(), shell);
                }
            }
            Action::Rule => self.revise(shell, |asked| {
                let mut rules = Rule::iter().cycle().skip_while(|&rule| rule != asked.scope.rule);
                asked.scope.rule = rules.nth(1).unwrap_or(asked.scope.rule);
            }),
            Action::Saved => Self::pick_saved(shell),
            Action::Chains => self.refold(Tree::toggle_chains),
            Action::Limits => self.pick_limit(shell),
            Action::Payments => self.pick_payment(shell),
            Action::Filter => self.ask_filter(shell),
            Action::Change => self.override_change(shell),
            Action::Stop => self.toggle_stop(shell),
            Action::Exposure => match self.subject().and_then(|subject| subject.parse().ok()) {
                Some(address) => self.screen(address, shell),
                None => shell.say("Choose a row with an address first"),
            },
            Action::Note => self.subject().into_iter().for_each(|subject| shell.edit_note(subject)),
            Action::Layers => match self.subject().and_then(|subject| subject.parse().ok()) {
                Some(Start::Address(address)) => {
                    shell.open_seed(Target::Address(address.as_str().into()))
                }
                Some(Start::Transaction(txid)) => shell.open_seed(Target::Transaction(txid)),
                Some(Start::Coin(coin)) => shell.open_seed(Target::Transaction(coin.txid)),
                None => shell.say("Choose a row with an address or a txid first"),
            },
            Action::More => self.load_more(shell),
            Action::LookAgain => self.look_again(shell),
            Action::Forget => self.forget(shell),
        }
    }

    fn chosen_start(&self) -> Option<Start> {
        let (tree, row) = self.chosen()?;
        match tree.anchor(row)? {
            Anchor::Chain(txid) | Anchor::Step(txid) => Some(Start::Transaction(txid)),
            Anchor::Coin(_) => tree.coin(row)?.id.map(Start::Coin),
        }
    }

    /// From a guess or none to the other, and then back to the guess.
    fn override_change(&mut self, shell: &mut Shell) {
        let chosen = self.chosen().and_then(|(tree, row)| {
            let (trace, coin) = (tree.trace(), tree.coin(row)?);
            let change = trace.step_that_made(coin)?.change.as_ref();
            Some((coin.id?, change.map(|change| (change.vout, change.by_analyst))))
        });
        let Some((coin, change)) = chosen else {
            return shell.say("Choose an output of a transaction on the path first");
        };
        self.revise(shell, |asked| {
            match change {
                Some((Some(vout), _)) if vout == coin.vout => asked.change.insert(coin.txid, None),
                Some((None, true)) => asked.change.remove(&coin.txid),
                _ => asked.change.insert(coin.txid, Some(coin.vout)),
            };
        });
    }

    fn toggle_stop(&mut self, shell: &mut Shell) {
        let coins = self.chosen().into_iter().flat_map(|(tree, row)| tree.coins(row));
        let coins: Vec<_> = coins.filter_map(|coin| coin.id).collect();
        if coins.is_empty() {
            return shell.say("Choose a coin first");
        }
        self.revise(shell, |asked| {
            let new: Vec<_> = coins.into_iter().filter(|coin| !asked.stops.remove(coin)).collect();
            asked.stops.extend(new);
        });
    }

    /// Keeps the cursor on its row, or on the one that now hides it.
    fn refold(&mut self, change: impl FnOnce(&mut Tree)) {
        if let (Some(row), Some(shown)) = (self.chosen_row(), &mut self.shown) {
            change(&mut shown.tree);
            self.rows.selected = shown.tree.nearest_visible(row);
        }
    }

    pub(super) fn navigate(&mut self, action: Common, shell: &mut Shell) -> bool {
        if action == Common::Back {
            let busy = shell.progress(TRACING).is_some() || shell.progress(SCREENING).is_some();
            let earlier = self.earlier.pop_if(|_| !busy);
            return earlier.map(|question| self.ask(question, shell)).is_some();
        }
        let Some((tree, row)) = self.chosen() else { return false };
        let (rows, ends, folded) =
            (tree.visible.len(), tree.trace().ends.len(), tree.is_folded(row));
        let panes = [Pane::Tree, Pane::Ends, Pane::Detail];
        match (action, self.focus) {
            (Common::NextPane, focus) => self.focus = panes[(focus as usize + 1) % 3],
            (Common::PreviousPane, focus) => self.focus = panes[(focus as usize + 2) % 3],
            (Common::Copy, _) => self.subject().into_iter().for_each(|subject| shell.copy(subject)),
            (Common::Export, _) => {
                let traced = tree.traced.clone();
                let title = "Export where each coin ended (.csv or .json)";
                shell.export(title, "trace.csv", move |_, path| trace::export(&traced.trace, path));
            }
            (Common::NextMatch | Common::PreviousMatch, _) => {
                let matches = tree.matches(&self.pattern);
                let next = match action {
                    Common::NextMatch => matches.iter().find(|&&at| at > row).or(matches.first()),
                    _ => matches.iter().rfind(|&&at| at < row).or(matches.last()),
                };
                next.into_iter().for_each(|&row| self.choose(row));
            }
            (Common::Open, Pane::Ends) => self.pick_end(shell),
            (Common::Open, Pane::Tree) => match tree.item(row) {
                Item::Coins { onward: Onward::Joins(step), .. } => {
                    tree.outline.row_of_step(*step).into_iter().for_each(|row| self.choose(row));
                }
                _ => self.refold(|tree| tree.fold([row], folded == Some(false))),
            },
            (Common::Right, Pane::Tree) => self.refold(|tree| tree.fold([row], false)),
            (Common::Left, Pane::Tree) if folded == Some(false) => {
                self.refold(|tree| tree.fold([row], true))
            }
            (Common::Left, Pane::Tree) => self.choose(tree.outline.0[row].parent.unwrap_or(0)),
            (_, Pane::Tree) => {
                self.detail = Cursor::default();
                return self.rows.step(action, rows);
            }
            (_, Pane::Ends) => return self.ends.step(action, ends),
            (_, Pane::Detail) => return self.detail.scroll(action),
        }
        true
    }

    fn pick_end(&self, shell: &mut Shell) {
        let Some((tree, _)) = self.chosen() else { return };
        let trace = tree.trace();
        let Some(reason) = trace.ends.get(self.ends.selected).map(|end| end.reason) else { return };
        let mut coins = trace.ending_coins();
        coins.retain(|&at| trace.coins[at].stop.map(Stop::reason) == Some(reason));
        if coins.is_empty() {
            return shell.say("Each transaction's part of the fees is in its details");
        }
        let title = super::limits::picker_title(reason.name(), coins.len(), "largest");
        let choice = |at: usize| {
            let coin = &trace.coins[at];
            let note = coin
                .service
                .as_ref()
                .map(|service| &service.label.name[..])
                .or(coin.stop.map(Stop::why));
            let text = format!("{:>18}  {}  ", coin.traced_sats, abbreviated(coin.owner()));
            (
                Line::from(vec![
                    text.into(),
                    ratatui::text::Span::styled(
                        note.unwrap_or_default().to_owned(),
                        draw::style(reason),
                    ),
                ]),
                coin.id,
            )
        };
        let choices = coins.into_iter().take(super::limits::CHOICES).map(choice);
        shell.show(Picker::new(title, choices, |this: &mut Self, _, id| {
            let row = this.shown.as_ref().and_then(|shown| shown.tree.find(Anchor::Coin(id?)));
            this.focus = Pane::Tree;
            row.into_iter().for_each(|row| this.choose(row));
        }));
    }

    pub(super) fn useful_keys(&self, _: &Shell) -> Vec<Hint> {
        let back = (!self.earlier.is_empty()).then(|| Hint::new(Common::Back, "back"));
        let (Some(shown), Some(row)) = (&self.shown, self.chosen_row()) else {
            let limits = self.question.is_some().then(|| Hint::new(Action::Limits, "limits"));
            return [Some(Hint::new(Action::TraceTyped, "trace from")), limits, back]
                .into_iter()
                .flatten()
                .collect();
        };
        let open = match (self.focus, shown.tree.is_folded(row), shown.tree.item(row)) {
            (Pane::Ends, ..) => Some("list coins"),
            (Pane::Tree, Some(folded), _) => Some(if folded { "unfold" } else { "fold" }),
            (Pane::Tree, _, Item::Coins { onward: Onward::Joins(_), .. }) => Some("go there"),
            _ => None,
        };
        let on_coin = shown.tree.coin(row).is_some();
        let from_address = row == 0 && shown.tree.trace().history.is_some();
        let hints = [
            open.map(|verb| Hint::new(Common::Open, verb)),
            shown.has_more.then(|| Hint::new(Action::More, "load more")),
            from_address.then(|| Hint::new(Action::Payments, "payments")),
            Some(Hint::new(Action::Direction, "direction")),
            Some(Hint::new(Action::Rule, "rule")),
            (on_coin || from_address).then(|| Hint::new(Action::Exposure, "exposure")),
            Some(Hint::new(Common::Export, "export")),
            back,
            on_coin.then(|| Hint::new(Action::Change, "change")),
            (row > 0).then(|| Hint::new(Action::TraceChosen, "trace from here")),
            Some(Hint::new(Action::Limits, "limits")),
            Some(Hint::new(Global::Report, "report")),
        ];
        hints.into_iter().flatten().collect()
    }
}
