//! A trace as text.

use itertools::Itertools;

use super::{Answer, Payments};
use crate::text::{abbreviated, counted, date_time, grouped, plain_line};
use crate::trace::{Item, Outline, Reason, Stop, Tip, Trace, percent};

const TREE_ROWS: usize = 60;
const TREE_LEVELS: usize = 16;
const COINS_PER_END: usize = 3;
const LINES: usize = 10;
const SIMULATED: &str = "Simulated data.";

pub(super) fn answer(Answer { trace, variants, movement, .. }: &Answer, unfold: bool) -> String {
    let mut lines: Vec<String> = trace.simulated.then(|| SIMULATED.into()).into_iter().collect();
    lines.push(format!("{} traced from {}", trace.traced_sats, trace.question.start));
    lines.extend([trace.terms().join(", "), String::new()]);
    lines.extend(tree(trace, unfold));
    lines.extend([String::new(), "Where it ended".into()]);
    if !trace.question.scope.rule.conserves() {
        lines.push(format!("  Under this rule {}.", trace.question.scope.rule.meaning()));
    }
    for end in &trace.ends {
        let share = percent(trace.share(end.sats));
        lines.push(format!(
            "  {:<13}{:>21}{share:>8}  {}",
            end.reason.name(),
            end.sats,
            end.counted()
        ));
        let parts = trace
            .parts(end.reason)
            .into_iter()
            .map(|(name, sats)| format!("{sats:>36}{:10}{name}", ""));
        lines.extend(some(parts.collect(), unfold));
    }
    let listed =
        some(trace.listed_on_path().iter().map(|listed| format!("  {listed}")).collect(), unfold);
    lines.extend(
        (!listed.is_empty())
            .then(|| [String::new(), "Listed addresses on the path".into()])
            .into_iter()
            .flatten(),
    );
    lines.extend(listed);
    lines.extend(details(trace, unfold));
    lines.extend([String::new(), "Computed again".into()]);
    lines.extend(
        variants
            .iter()
            .map(|variant| format!("  {}: {}", variant.name, trace.contrast(&variant.answer))),
    );
    if let Some(movement) = movement {
        lines.extend([String::new(), format!("Since {}", date_time(movement.since))]);
        lines.extend(movement.moves.iter().map(|moved| format!("  {moved}")));
        lines.extend(movement.moves.is_empty().then(|| "  the source shows no movement".into()));
    }
    lines.iter().map(|line| plain_line(line)).join("\n")
}

fn some(mut lines: Vec<String>, unfold: bool) -> Vec<String> {
    if !unfold && lines.len() > LINES {
        let more = lines.split_off(LINES).len();
        lines.push(format!("  --unfold prints {} more", grouped(more)));
    }
    lines
}

fn tree(trace: &Trace, unfold: bool) -> Vec<String> {
    let outline = Outline::new(trace);
    let rows = outline.visible(|row| !unfold && matches!(outline.0[row].item, Item::Chain { .. }));
    let shown = if unfold { rows.len() } else { rows.len().min(TREE_ROWS) };
    let spell = |name: &str| if unfold { name.into() } else { abbreviated(name).into_owned() };
    let line = |&row: &usize| {
        let words = outline.0[row].item.wording(trace, &spell);
        let (guides, mark) =
            (outline.guides(row, TREE_LEVELS), if words.listed { "! " } else { "" });
        let depth = outline.0[row].depth;
        let deep = if depth > TREE_LEVELS { format!("[{depth}] ") } else { String::new() };
        format!("{:>21}  {guides}{deep}{mark}{}  {}", words.sats, words.title, words.note)
            .trim_end()
            .into()
    };
    let hidden = outline.0.len() - shown;
    let rest = (hidden > 0)
        .then(|| format!("{:>21}  --unfold prints {}", "", counted(hidden, "more row")));
    rows[..shown].iter().map(line).chain(rest).collect()
}

/// The coins at services and CoinJoins, in full.
fn details(trace: &Trace, unfold: bool) -> Vec<String> {
    let (ending, mut lines) = (trace.ending_coins(), Vec::new());
    for reason in [Reason::Service, Reason::Coinjoin] {
        let coins = ending.iter().map(|&at| &trace.coins[at]);
        let mut coins = coins.filter(|coin| coin.stop.map(Stop::reason) == Some(reason));
        for coin in coins.by_ref().take(if unfold { usize::MAX } else { COINS_PER_END }) {
            lines.extend([String::new(), format!("{} at a {}", coin.traced_sats, reason.name())]);
            let facts = trace.coin_facts(coin).into_iter();
            lines.extend(facts.map(|fact| format!("  {:<9} {}", fact.name, fact.value)));
        }
        let more = coins.count();
        let rest = format!(
            "--unfold and --export list {} at a {}",
            counted(more, "smaller coin"),
            reason.name()
        );
        lines.extend((more > 0).then(|| [String::new(), rest]).into_iter().flatten());
    }
    lines
}

pub(super) fn payments(Payments { payments, history, tip, simulated, .. }: &Payments) -> String {
    let header = format!(
        "{:<20}  {:>9}  {:>13}  {:>17}  output",
        "time", "block", "confirmations", "satoshis"
    );
    let rows = payments.iter().map(|payment| {
        let time = payment.paid.time.map_or("unknown".into(), date_time);
        let block = payment.paid.height.map_or("none".into(), grouped);
        let confirmations = Tip::spell_confirmations(*tip, payment.paid.height);
        let (sats, txid) = (grouped(payment.sats.0), payment.paid.txid);
        format!("{time:<20}  {block:>9}  {confirmations:>13}  {sats:>17}  {txid}:{}", payment.vout)
    });
    let total = format!("{}; {history}", counted(payments.len(), "payment"));
    simulated
        .then(|| SIMULATED.into())
        .into_iter()
        .chain([header])
        .chain(rows)
        .chain([total])
        .join("\n")
}
