use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span, Text};

use super::screening::{READING, SCREENING};
use super::view::View;
use super::{Action, Queue, detail};
use crate::text::{abbreviated, grouped, plain_line};
use crate::triage::{Outcome, Screened, Verdict, Work};
use crate::tui::action::Common;
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::tui::widgets::{Pattern, clip, framed, pane, placeholder, wrap};

/// From here on the panes stand side by side.
const WIDE: u16 = 140;
const ID_WIDTH: u16 = 10;
const ADDRESS_WIDTH: u16 = 14;

impl Queue {
    pub(super) fn draw_panes(&mut self, frame: &mut Frame, area: Rect, shell: &Shell) {
        let Some(view) = &self.view else { return draw_empty(frame, area, shell) };
        let needed = Constraint::Max(view.shown.len().min(999) as u16 + 3);
        let [list, details] = match (area.width >= WIDE, self.in_detail) {
            (true, _) => Layout::horizontal([Constraint::Fill(1), 76.into()]).areas(area),
            (false, true) => Layout::vertical([6.into(), Constraint::Fill(1)]).areas(area),
            (false, false) => {
                Layout::vertical([needed, Constraint::Min(area.height * 9 / 20)]).areas(area)
            }
        };

        let marked =
            (!view.marked.is_empty()).then(|| format!("{} marked · ", grouped(view.marked.len())));
        let state = format!(
            " {}{} of {} open · {} ",
            marked.unwrap_or_default(),
            grouped(self.open_rows),
            grouped(view.shown.len()),
            self.order
        );
        let block = pane(format!("{:.28}", view.queue.alerts.name), !self.in_detail)
            .title(Line::styled(state, Style::reset()).right_aligned())
            .title_bottom(Line::styled(format!(" {} ", view.tally), Style::reset()));
        let [header, rows] =
            Layout::vertical([1.into(), Constraint::Fill(1)]).areas(framed(frame, list, block));
        let table = Table { view, work: &self.work, pattern: &self.pattern, shell };
        frame.render_widget(table.header(), header);
        self.cursor.draw(frame, rows, view.shown.len(), !self.in_detail, |place| {
            table.row(view.shown[place])
        });

        let Some(row) = self.chosen() else { return };
        let inside = framed(frame, details, pane(detail::title(view, row), self.in_detail));
        let lines = wrap(detail::lines(view, &self.work, row, shell), inside.width);
        self.detail.draw_scrolled(frame, inside, &lines);
    }
}

fn draw_empty(frame: &mut Frame, area: Rect, shell: &Shell) {
    let inside = framed(frame, area, pane("Queue", true));
    if shell.progress(SCREENING).or(shell.progress(READING)).is_some() {
        return placeholder(frame, inside, "Reading the list…");
    }
    let mut text = Text::from_iter([
        Line::from("Screen many addresses at once, and decide on each.").bold(),
        Line::default(),
        format!(
            "Paste a list here, or press {} to open a CSV, xlsx or text file.",
            shell.keys.key(Action::OpenList)
        )
        .into(),
    ]);
    if shell.session.is_simulated() {
        text.push_line(format!("{} screens the demo's actors.", shell.keys.key(Common::Open)));
    }
    placeholder(frame, inside, text);
}

/// A symbol and a word. Only ownership is red, and a possible victim never looks like a suspect.
pub(super) fn outcome(view: &View, row: usize) -> Span<'static> {
    let (outcome, result) =
        (view.queue.outcome(view.alert(row)), view.queue.result(view.alert(row)));
    let (symbol, style) = match (outcome, result.and_then(|result| result.exposure.class)) {
        (Outcome::Listed | Outcome::Exposed, Some(class)) => {
            (class.symbol().into(), theme::evidence(class))
        }
        (Outcome::Incomplete, _) => (theme::GAP_MARK.into(), theme::GAP),
        (Outcome::Invalid, _) => ('×'.into(), theme::MUTED),
        _ => (String::from('·'), Style::new()),
    };
    Span::styled(format!("{symbol} {outcome}"), style)
}

struct Table<'a> {
    view: &'a View,
    work: &'a Work,
    pattern: &'a Pattern,
    shell: &'a Shell,
}

impl Table<'_> {
    fn header(&self) -> Line<'static> {
        let id = self.view.queue.alerts.headings.first().map_or("row", String::as_str);
        let titles = ["     ", id, "address", "outcome", "", "evidence"];
        columns(titles.map(|title| Span::raw(title.to_owned()))).style(theme::MUTED)
    }

    fn row(&self, row: usize) -> Line<'static> {
        let Self { view, work, shell, .. } = *self;
        let (queue, alert) = (&view.queue, view.alert(row));
        let verdict = work.decision(queue, alert).map(|decision| decision.verdict);
        let decision = match verdict {
            Some(Verdict::Escalated) => '↑',
            Some(Verdict::Dismissed) => '-',
            None if work.is_reopened(queue, alert) => '?',
            None => ' ',
        };
        let mark = if view.marked.contains(&row) { '*' } else { ' ' };
        let noted =
            if shell.session.annotations.notes.contains_key(&alert.subject()) { '"' } else { ' ' };
        let id = match queue.alerts.columns(alert).next() {
            Some((_, cell)) => cell.into(),
            None => (row + 1).to_string(),
        };
        let found =
            if view.matches(row, self.pattern, shell) { theme::MATCH } else { Style::new() };
        let reason = queue.reason(alert);
        let brief = queue.result(alert).map_or_else(
            || reason.trim_start_matches(&alert.address).trim().into(),
            Screened::brief,
        );
        let evidence = match (view.firsts[row], work.opinions.get(&alert.address)) {
            (first, _) if first != row => format!("as row {}: {brief}", first + 1),
            (_, Some(opinion)) if queue.outcome(alert).is_remainder() => {
                format!("lead: {}", opinion.models)
            }
            _ => brief,
        };
        let line = columns([
            Span::styled(format!("{mark}{decision}{noted} "), theme::KEY),
            Span::styled(id, found),
            Span::styled(abbreviated(&alert.address).into_owned(), found),
            outcome(view, row),
            Span::styled(
                view.groups(row).next().map(|group| group.id.clone()).unwrap_or_default(),
                theme::ACCENT,
            ),
            evidence.into(),
        ]);
        if verdict == Some(Verdict::Dismissed) { line.dim() } else { line }
    }
}

fn columns([marks, id, address, outcome, group, evidence]: [Span<'static>; 6]) -> Line<'static> {
    let one_line = |span: Span| Span::styled(plain_line(&span.content).into_owned(), span.style);
    let mut line = Line::from(marks);
    for (cell, width) in [(id, ID_WIDTH), (address, ADDRESS_WIDTH), (outcome, 12), (group, 3)] {
        let cell = clip(one_line(cell).into(), width);
        let padding = " ".repeat(usize::from(width + 1).saturating_sub(cell.width()));
        line.extend(cell.into_iter().chain([padding.into()]));
    }
    line.push_span(one_line(evidence));
    line
}
