//! What is known about one node, in lines.

use itertools::Itertools;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};

use super::marks::Marks;
use crate::chain::{AddressIndex, History, Sats, Transaction};
use crate::label::Standing;
use crate::subgraph::{Detail, Edge, Node};
use crate::text::{counted, date, date_time, grouped};
use crate::tui::session::subject;
use crate::tui::theme;
use crate::wallet;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// The two dates beside the sparkline.
const DATES_WIDTH: u16 = 22;

pub(super) struct Facts<'a> {
    pub marks: &'a Marks<'a>,
    pub node: &'a Node,
    pub edges: &'a [Edge],
    pub width: u16,
}

impl Facts<'_> {
    pub fn lines(&self) -> Vec<Line<'static>> {
        let (node, exploration) = (self.node, self.marks.exploration);
        let mut lines =
            Vec::from_iter(node.identifier().map(|identifier| Line::from(identifier).bold()));
        match &node.detail {
            Detail::Address { name, time_range, history } => {
                lines.extend(name.iter().flat_map(|name| self.labels(name)));
                lines.extend(self.amounts("tx", "tx"));
                lines.push(self.activity().unwrap_or_else(|| {
                    format!("active over {}", counted(*time_range, "second")).into()
                }));
                lines.extend(history.and_then(|history| self.history(history)));
                lines.extend(name.iter().flat_map(|name| self.community(name)));
            }
            Detail::Transaction { txid, time, .. } => {
                lines.extend(self.amounts("inputs", "outputs"));
                let ledger = exploration.ledger.as_ref();
                match ledger
                    .and_then(|ledger| Some(ledger.transaction(ledger.find_transaction((*txid)?)?)))
                {
                    Some(tx) => lines.extend(transaction(tx)),
                    None => lines.extend(time.map(|time| date_time(time).into())),
                }
            }
        }
        let note = self.marks.session.annotations.notes.get(&subject(exploration, node.id));
        lines.extend(
            note.map(|note| {
                Line::from(vec![Span::styled("note ", theme::KEY), note.clone().into()])
            }),
        );
        lines
    }

    fn labels(&self, address: &str) -> Vec<Line<'static>> {
        let line = |label: &crate::label::Label| match label.standing {
            Standing::Listed => Line::styled(format!("! {label}"), theme::LISTED),
            Standing::Service => Line::styled(format!("$ {label}"), theme::SERVICE),
            Standing::Other => label.to_string().into(),
        };
        self.marks.exploration.labels.of(address).iter().map(line).collect()
    }

    /// On one row where both fit.
    fn amounts(&self, in_unit: &str, out_unit: &str) -> Vec<Line<'static>> {
        let side = |name: &str, sats: Sats, degree: u32, unit: &str| {
            let unit = if degree == 1 { unit.trim_end_matches('s') } else { unit };
            let count = Span::styled(format!(" {} {unit}", grouped(degree)), theme::MUTED);
            Line::from(vec![
                Span::styled(format!("{name} "), theme::MUTED),
                sats.to_string().into(),
                count,
            ])
        };
        let mut received = side("in", self.node.in_sats, self.node.in_degree, in_unit);
        let sent = side("out", self.node.out_sats, self.node.out_degree, out_unit);
        if received.width() + 2 + sent.width() > usize::from(self.width) {
            received.spans[0].content = "in  ".into();
            return vec![received, sent];
        }
        received.push_span("  ");
        received.extend(sent);
        vec![received]
    }

    fn activity(&self) -> Option<Line<'static>> {
        let times = self.edges.iter().filter_map(|edge| edge.time).collect_vec();
        let (first, last) = times.iter().copied().minmax().into_option()?;
        if first == last {
            return Some(date_time(first).into());
        }
        let bars = sparkline(
            &times,
            first,
            last,
            usize::from(self.width.saturating_sub(DATES_WIDTH).clamp(1, 40)),
        );
        Some(Line::from(vec![
            format!("{} ", date(first)).into(),
            Span::styled(bars, theme::ACCENT),
            format!(" {}", date(last)).into(),
        ]))
    }

    /// The figures count the edges in these layers, which need not be all that the address has.
    fn history(&self, history: History) -> Option<Line<'static>> {
        let shown = self
            .edges
            .iter()
            .map(|edge| if edge.to == self.node.id { edge.from } else { edge.to })
            .unique()
            .count() as u64;
        let text = match history.total.map(|total| total.max(history.held)) {
            Some(total) if shown >= total => return None,
            Some(total) => {
                format!("these are {} of its {}", grouped(shown), counted(total, "transaction"))
            }
            None if shown >= history.held => "seen in passing: its history is not loaded".into(),
            None => format!(
                "these are {} of {} or more transactions",
                grouped(shown),
                grouped(history.held)
            ),
        };
        Some(theme::warning(text))
    }

    fn community(&self, address: &str) -> Vec<Line<'static>> {
        let (Some(analysis), Some(member)) =
            (&self.marks.session.analysis, self.marks.membership(address))
        else {
            return Vec::new();
        };
        let mut lines = vec![match (member.community, member.illegal) {
            (_, Some(illegal)) => {
                format!("community {} · illegal: {}", illegal.number, illegal.share()).into()
            }
            (Some((number, size)), None) => {
                format!("community {number} · {}", counted(size, "wallet")).into()
            }
            (None, None) => Line::styled("in no community", theme::MUTED),
        }];
        // A listed address's labels already say so.
        if let Some(class) =
            member.class.filter(|_| !self.marks.exploration.labels.is_listed(address))
        {
            let style = if class.implicates() { theme::LISTED } else { Style::new() };
            lines.insert(
                0,
                Line::from(vec![
                    theme::evidence_mark(class),
                    Span::styled(format!(" {class}"), style),
                ]),
            );
        }
        let facts = analysis
            .users
            .ledger
            .find_address(address)
            .map(|at| analysis.evidence.facts(&analysis.users, at));
        lines.extend(facts.into_iter().flatten().map(Line::from));
        let lists = member.illegal.map(|illegal| {
            format!("the community's listed addresses are from {}", illegal.lists.iter().join("; "))
        });
        lines.extend(lists.map(|lists| Line::styled(lists, theme::MUTED)));
        lines
    }
}

fn transaction(tx: &Transaction<AddressIndex>) -> Vec<Line<'static>> {
    let time = tx.time.map_or("no time given".into(), date_time);
    let block =
        tx.height.map_or("no block known".into(), |height| format!("block {}", grouped(height)));
    let fee = tx
        .fee()
        .map(|fee| format!("fee {} sat", grouped(fee.0)))
        .or(tx.coinbase.then(|| "coinbase".into()));
    let mut lines = vec![Line::from([time, block].into_iter().chain(fee).join(" · "))];
    lines.extend(
        wallet::coinjoin(tx).map(|coinjoin| Line::styled(coinjoin.to_string(), theme::RELATED)),
    );
    lines.extend(
        tx.lacks_prevouts().then(|| theme::warning("the source lacks the values of some inputs")),
    );
    lines.extend(
        tx.omits_coins().then(|| theme::warning("the source leaves out some inputs or outputs")),
    );
    lines
}

/// A stretch with no transaction is a dot, so that it never looks like a quiet one.
fn sparkline(times: &[i64], first: i64, last: i64, width: usize) -> String {
    let mut counts = vec![0usize; width];
    for time in times {
        counts[(u128::from(time.abs_diff(first)) * width as u128
            / (u128::from(last.abs_diff(first)) + 1)) as usize] += 1;
    }
    let most = counts.iter().copied().max().unwrap_or(1);
    let bar = |count: &usize| {
        if *count == 0 { '.' } else { BARS[(count * BARS.len()).div_ceil(most) - 1] }
    };
    counts.iter().map(bar).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_sparkline_tells_none_from_few() {
        let times = [[0; 16].as_slice(), &[40, 99, 99, 99, 99, 99, 99, 99, 99]].concat();
        assert_eq!(super::sparkline(&times, 0, 99, 5), "█.▁.▄");
    }
}
