//! All that is known of the chosen row.

use itertools::Itertools;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::asking::Shown;
use crate::text::{counted, date_time};
use crate::trace::{Basis, End, Fact, Item, Trace};
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::tui::widgets::wrap;

const NAME_WIDTH: u16 = 9;
/// The most lines of one kind. Exports and the report have them all.
const LISTED: usize = 40;

pub(super) struct Entry(&'static str, Span<'static>);

fn entry(name: &'static str, value: impl Into<String>) -> Entry {
    Entry(name, value.into().into())
}

pub(super) fn of(shown: &Shown, row: usize, shell: &Shell) -> (String, Vec<Entry>) {
    let (tree, trace) = (&shown.tree, shown.tree.trace());
    let listed = tree.coin(row).is_some_and(|coin| coin.is_listed());
    let fact = |Fact { basis, name, value }| {
        let style = match basis {
            Basis::Label if listed => theme::LISTED,
            Basis::Label => theme::SERVICE,
            _ => Style::new(),
        };
        Entry(name, Span::styled(value, style))
    };
    let (title, mut entries) = match tree.item(row) {
        Item::Start => ("Start".into(), start(shown)),
        Item::Chain { steps, peels, .. } => ("Chain".into(), chain(trace, steps, peels)),
        Item::Step(step) => (
            "Transaction".into(),
            trace.step_facts(&trace.steps[*step]).into_iter().map(fact).collect(),
        ),
        Item::Coins { coins, .. } => {
            let title = if coins.len() > 1 {
                format!("Largest of {}", counted(coins.len(), "coin"))
            } else {
                "Coin".into()
            };
            (
                title,
                tree.coin(row)
                    .into_iter()
                    .flat_map(|coin| trace.coin_facts(coin))
                    .map(fact)
                    .collect_vec(),
            )
        }
    };
    if let Some(note) =
        tree.subject(row).and_then(|subject| shell.session.annotations.notes.get(&subject))
    {
        entries.insert(1, Entry("note", Span::styled(note.clone(), theme::GOOD)));
    }
    (title, entries)
}

pub(super) fn of_end(trace: &Trace, end: &End) -> (String, Vec<Entry>) {
    let parts = trace.parts(end.reason).into_iter().take(LISTED);
    let parts = parts.map(|(name, sats)| entry("", format!("{sats} {name}")));
    (format!("{}: {}", end.reason.name(), end.counted()), parts.collect())
}

fn start(Shown { tree, movement, .. }: &Shown) -> Vec<Entry> {
    let (trace, rule) = (tree.trace(), tree.trace().question.scope.rule);
    let mut entries = vec![entry("from", trace.question.start.to_string())];
    if let Some(movement) = movement {
        let changes = counted(movement.moves.len(), "change");
        entries.push(entry("since", format!("{}: {changes}", date_time(movement.since))));
        entries.extend(
            movement.moves.iter().take(LISTED).map(|moved| entry("moved", moved.to_string())),
        );
    }
    entries.extend(tree.listed.iter().take(LISTED).map(|listed| entry("passes", listed)));
    entries.extend(trace.history.map(|history| entry("history", history.to_string())));
    entries.push(entry("rule", format!("{rule}: {}", rule.meaning())));
    let variants = tree.traced.variants.iter();
    entries.extend(variants.map(|variant| {
        entry("compare", format!("{}: {}", variant.name, trace.contrast(&variant.answer)))
    }));
    entries
}

fn chain(trace: &Trace, steps: &[usize], peels: &[usize]) -> Vec<Entry> {
    let [first, last] = [steps[0], steps[steps.len() - 1]].map(|step| &trace.steps[step]);
    let mut entries = vec![entry("first", first.at.when()), entry("last", last.at.when())];
    entries.push(entry("left", format!("{} at its last hop", last.traced_sats)));
    let ended = peels.iter().map(|&coin| &trace.coins[coin]);
    let ended = ended.map(|coin| {
        (
            coin.service
                .as_ref()
                .map(|service| &service.label.name[..])
                .or(coin.stop.map(|stop| stop.reason().name())),
            coin.traced_sats,
        )
    });
    let totals = ended
        .into_grouping_map()
        .sum()
        .into_iter()
        .sorted_by_key(|&(name, sats)| (std::cmp::Reverse(sats), name));
    entries.extend(
        totals
            .take(LISTED)
            .map(|(name, sats)| entry("aside", format!("{sats}: {}", name.unwrap_or("moved on")))),
    );
    entries
}

/// Values wrap beside their names, or where that leaves no room for an address, around them.
pub(super) fn lines(entries: Vec<Entry>, width: u16) -> Vec<Line<'static>> {
    let column = usize::from(NAME_WIDTH);
    let rows = entries.into_iter().flat_map(|Entry(name, value)| {
        if width < 44 || name.is_empty() {
            let name = (!matches!(name, "address" | "from" | ""))
                .then(|| Span::styled(format!("{name} "), theme::ACCENT));
            return wrap(Line::from_iter(name.into_iter().chain([value])), width);
        }
        let mut rows = wrap(Line::from(value), width - NAME_WIDTH);
        for (at, row) in rows.iter_mut().enumerate() {
            let name = if at == 0 { name } else { "" };
            row.spans.insert(0, Span::styled(format!("{name:<column$}"), theme::ACCENT));
        }
        rows
    });
    rows.collect()
}
