//! The frame around a screen: header, footer and modals.

use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};

use super::action::{Actions, Global, Hint};
use super::app::App;
use super::shell::Shell;
use super::theme;
use crate::chain::Gap;
use crate::text::{counted, plain_line};

const SMALLEST: (u16, u16) = (40, 13);
const NAME: &str = " hoplens ";

pub(super) fn draw(app: &mut App, frame: &mut Frame) {
    let area = frame.area();
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let notice = format!("Too small: hoplens needs {}×{}", SMALLEST.0, SMALLEST.1);
        return frame.render_widget(Paragraph::new(notice).wrap(Wrap { trim: true }), area);
    }
    let [tabs_row, status_row, body, footer] =
        Layout::vertical([1.into(), 1.into(), Constraint::Fill(1), 1.into()]).areas(area);
    let tabs: Line = [NAME.bold()].into_iter().chain(tabs(app).map(|(_, tab)| tab)).collect();
    let [tabs_row, corner] =
        Layout::horizontal([(tabs.width() as u16).into(), Constraint::Fill(1)]).areas(tabs_row);
    frame.render_widget(tabs, tabs_row);
    draw_corner(app, frame, area, corner);
    draw_status(app, frame, status_row);
    app.with_shown(|screen, shell| screen.draw(frame, body, shell));
    draw_footer(app, frame, footer);
    if let Some(mut modal) = app.shell.modals.pop() {
        modal.draw(frame, area, &app.shell);
        app.shell.modals.push(modal);
    }
    // The last line of defence for foreign text that a screen forgot to clean.
    for cell in &mut frame.buffer_mut().content {
        if plain_line(cell.symbol()) != cell.symbol() {
            cell.set_symbol(" ");
        }
    }
}

fn tabs(app: &App) -> impl Iterator<Item = (Global, Span<'static>)> {
    let tabs = app.screens.iter().map(|screen| screen.tab()).filter(|&tab| tab != Global::Start);
    tabs.map(|tab| {
        let title = format!("{} {tab:?}", app.shell.keys.key(tab));
        match tab == app.shown().tab() {
            true => (tab, Span::styled(format!("[{title}]"), theme::ACCENT).bold()),
            false => (tab, Span::raw(format!(" {title} "))),
        }
    })
}

pub(super) fn tab_at(app: &App, at: Position) -> Option<Global> {
    let mut end = NAME.len();
    let mut tabs = tabs(app).filter(|_| at.y == 0 && usize::from(at.x) >= NAME.len());
    let clicked = tabs.find(|(_, title)| {
        end += title.width();
        usize::from(at.x) < end
    });
    clicked.map(|(tab, _)| tab)
}

/// Badges, over the tabs if need be, and the source's notes in what room is left.
fn draw_corner(app: &App, frame: &mut Frame, area: Rect, corner: Rect) {
    let session = &app.shell.session;
    let badges = [(session.unsaved, " NOT SAVED "), (session.is_simulated(), " SIMULATED ")];
    let badges = badges.into_iter().filter(|(applies, _)| *applies);
    let badges = Line::from_iter(badges.map(|(_, text)| Span::styled(text, theme::BADGE)));
    let room = Rect { width: corner.width.saturating_sub(badges.width() as u16), ..corner };
    let notes = Line::from(Span::styled(session.source_notes.join(" · "), theme::MUTED));
    frame.render_widget(super::widgets::clip(notes, room.width).right_aligned(), room);
    frame.render_widget(badges.right_aligned(), Rect { height: 1, ..area });
}

/// The seed, the source and the gravest gap. The number of gaps is never what gets cut.
fn draw_status(app: &App, frame: &mut Frame, row: Rect) {
    let mut line = Line::from(format!(" {}", app.shell.session.summary().join(" · ")));
    let gaps = app.shown().gaps(&app.shell);
    let Some(gravest) = gaps.iter().min_by_key(|gap| gap.kind) else {
        return frame.render_widget(line, row);
    };
    let badge = gap_badge(&gaps, &app.shell);
    let [rest, right] =
        Layout::horizontal([Constraint::Fill(1), (badge.width() as u16 + 1).into()]).areas(row);
    line.push_span(Span::styled(format!("  {} ", theme::GAP_MARK), theme::GAP));
    line.push_span(gravest.summary.clone());
    frame.render_widget(super::widgets::clip(line, rest.width), rest);
    frame.render_widget(Line::from(badge).right_aligned(), right);
}

fn gap_badge(gaps: &[Gap], shell: &Shell) -> Span<'static> {
    let text = format!(" {} ({}) ", counted(gaps.len(), "gap"), shell.keys.key(Global::Gaps));
    Span::styled(text, theme::BADGE)
}

fn draw_footer(app: &App, frame: &mut Frame, mut row: Rect) {
    let shell = &app.shell;
    if let Some((name, progress, age)) = shell.jobs.shown() {
        let spinner = ['|', '/', '-', '\\'][(age.as_millis() / 100 % 4) as usize];
        let stage = if progress.stage.is_empty() { name } else { &progress.stage };
        let share =
            progress.total.map(|total| format!(" {}%", progress.done.min(total) * 100 / total));
        let text = format!(" {spinner} {stage}{} ", share.unwrap_or_default());
        let line = super::widgets::clip(Line::styled(text, theme::ACCENT), row.width * 2 / 3);
        let right;
        [row, right] =
            Layout::horizontal([Constraint::Fill(1), (line.width() as u16).into()]).areas(row);
        frame.render_widget(line, right);
    }
    let line = match &shell.notice {
        Some(notice) => Line::from(format!(" {notice}")).bold(),
        None if shell.modals.is_empty() => hint_line(&app.shown().hints(shell), shell, row.width),
        None => Line::default(),
    };
    frame.render_widget(super::widgets::clip(line, row.width), row);
}

/// As many whole hints as fit, and always the way to the rest.
fn hint_line(hints: &[Hint], shell: &Shell, width: u16) -> Line<'static> {
    let spans = |hint: &Hint| {
        let keys =
            hint.actions.iter().filter_map(|&action| shell.keys.keys(action).next()).join("/");
        let spans =
            [Span::styled(format!(" {keys}"), theme::KEY), format!(" {} ", hint.text).into()];
        Line::from_iter(spans.into_iter().filter(|_| !keys.is_empty()))
    };
    let help = spans(&Hint { actions: vec![Global::Help.id()], text: "help".into() });
    let mut line = Line::default();
    for hint in hints.iter().map(spans) {
        if line.width() + hint.width() + help.width() > usize::from(width) + 1 {
            break;
        }
        line.extend(hint);
    }
    line.extend(help);
    line.spans
        .last_mut()
        .into_iter()
        .for_each(|last| last.content = last.content.trim_end().to_owned().into());
    line
}
