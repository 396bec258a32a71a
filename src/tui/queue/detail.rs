//! All that is known of one row: what was decided, what the list gave, and the evidence.

use itertools::Itertools;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::draw::outcome;
use super::view::View;
use crate::text::{counted, date_time, plain_line};
use crate::triage::Work;
use crate::tui::shell::Shell;
use crate::tui::theme;

pub(super) fn title(view: &View, row: usize) -> String {
    let alert = view.alert(row);
    let place = match &alert.sheet {
        Some(sheet) => format!("{sheet}, row {}", alert.line),
        None => format!("line {}", alert.line),
    };
    format!("Row {} · {place}", row + 1)
}

pub(super) fn lines(view: &View, work: &Work, row: usize, shell: &Shell) -> Vec<Line<'static>> {
    let (queue, alert) = (&view.queue, view.alert(row));
    let exposure = queue.result(alert).map(|result| &result.exposure);
    let reason = queue.reason(alert);
    let mut lines = vec![
        Line::from(format!("{:.200}", plain_line(&alert.address))).bold(),
        Line::from(vec![outcome(view, row), format!(": {}", plain_line(reason)).into()]),
    ];
    let lacks =
        exposure.iter().flat_map(|exposure| &exposure.gaps).filter_map(|gap| gap.subject.as_ref());
    lines.extend(lacks.filter(|lack| !reason.starts_with(*lack)).map(theme::warning));
    if work.is_reopened(queue, alert) {
        lines.push(theme::warning("open again: more was found since it was dismissed"));
    }
    let decision = work.decision(queue, alert);
    lines.extend(
        decision.map(|decision| field(&decision.verdict.to_string(), &date_time(decision.at))),
    );
    lines.extend(
        shell.session.annotations.notes.get(&alert.subject()).map(|note| field("note", note)),
    );
    lines.extend(
        work.opinions.get(&alert.address).map(|lead| field("models' lead", &lead.to_string())),
    );

    let given = queue.alerts.columns(alert).filter(|(_, cell)| !cell.is_empty());
    let given = given.map(|(heading, cell)| format!("{heading} {cell:.500}")).join(" · ");
    lines.extend((!given.is_empty()).then(|| field("given", &given)));
    let first = view.firsts[row];
    lines.extend((first != row).then(|| field("duplicate", &format!("of row {}", first + 1))));
    let mut groups = view.groups(row).map(|group| {
        field(
            &group.id,
            &format!("{}: {}", counted(group.addresses.len(), "address"), group.description),
        )
    });
    lines.extend(groups.next());
    if let Some(exposure) = exposure {
        lines.push(Line::default());
        // Its first line is the address and its class again.
        let statement = exposure.statement(&[]).into_iter().skip(1);
        lines.extend(statement.map(|line| match plain_line(&line).into_owned() {
            line if line.starts_with(' ') => Line::from(line),
            line => Line::from(line).bold(),
        }));
        lines.push(Line::default());
        lines.extend(groups);
        lines.extend(queue.lists.iter().map(|list| field("list", &list.to_string())));
    }
    lines
}

fn field(name: &str, value: &str) -> Line<'static> {
    Line::from(vec![
        Span::styled(format!("{name} "), theme::KEY),
        plain_line(value).into_owned().into(),
    ])
}
