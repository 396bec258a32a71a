//! The panes: the tree, the ends, and the details of the chosen row.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};

use super::asking::{Shown, TRACING};
use super::tree::Tree;
use super::{Action, Pane, Tracing, detail};
use crate::text::abbreviated;
use crate::trace::{Direction, End, Item, Onward, Reason, Trace, percent};
use crate::tui::action::Global;
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::tui::widgets::{Pattern, bar, clip, framed, pane, placeholder};

const WIDE: u16 = 120;
const ENDS_WIDTH: u16 = 41;

pub(super) fn style(reason: Reason) -> Style {
    match reason {
        Reason::Service => theme::SERVICE,
        Reason::Coinjoin => theme::RELATED,
        Reason::Unspent | Reason::Mined => theme::GOOD,
        Reason::Fee | Reason::NotFollowed => Style::new(),
    }
}

fn mark(reason: Reason) -> Span<'static> {
    match reason {
        Reason::NotFollowed => Span::styled(theme::GAP_MARK, theme::GAP),
        Reason::Service => Span::styled("■", style(reason)),
        Reason::Coinjoin => Span::styled("×", style(reason)),
        Reason::Unspent | Reason::Mined => Span::styled("●", style(reason)),
        Reason::Fee => Span::raw("·"),
    }
}

impl Tracing {
    pub(super) fn draw_panes(&mut self, frame: &mut Frame, area: Rect, shell: &Shell) {
        let (Some(row), Some(shown)) = (self.chosen_row(), &self.shown) else {
            let inner = framed(frame, area, pane("Trace", true));
            return placeholder(frame, inner, self.why_empty(shell));
        };
        let (Shown { tree, .. }, trace) = (shown, shown.tree.trace());
        let [tree_area, ends_area, detail_area] = layout(area, trace.ends.len() as u16);

        let terms = trace.terms();
        let title = format!("{} from {}", terms[0], abbreviated(&trace.question.start.to_string()));
        let terms =
            clip(format!(" {} ", terms[1..].join(" · ")).into(), tree_area.width.saturating_sub(4));
        let block = pane(title, self.focus == Pane::Tree).title_bottom(terms.style(Style::reset()));
        let inner = framed(frame, tree_area, block);
        let window = self.rows.window(inner, tree.visible.len());
        // Deep rows push the shallow branch lines out to the left.
        let deepest = window.map(|at| tree.outline.0[tree.visible[at]].depth).max().unwrap_or(0);
        let hidden = deepest.saturating_sub(usize::from(inner.width) / 8);
        let line =
            |at: usize| tree_line(tree, tree.visible[at], hidden, inner.width - 1, &self.pattern);
        self.rows.draw(frame, inner, tree.visible.len(), self.focus == Pane::Tree, line);

        let verb =
            if trace.question.direction == Direction::Forward { "ended" } else { "came from" };
        let inner =
            framed(frame, ends_area, pane(format!("Where it {verb}"), self.focus == Pane::Ends));
        let [list, total] =
            Layout::vertical([Constraint::Max(trace.ends.len() as u16), 1.into()]).areas(inner);
        let line = |at: usize| end_line(trace, &trace.ends[at], inner.width);
        self.ends.draw(frame, list, trace.ends.len(), self.focus == Pane::Ends, line);
        frame.render_widget(clip(total_line(trace), total.width), total);

        let (title, rows) =
            match trace.ends.get(self.ends.selected).filter(|_| self.focus == Pane::Ends) {
                Some(end) => detail::of_end(trace, end),
                None => detail::of(shown, row, shell),
            };
        let inner = framed(frame, detail_area, pane(title, self.focus == Pane::Detail));
        self.detail.draw_scrolled(frame, inner, &detail::lines(rows, inner.width));
    }

    fn why_empty(&self, shell: &Shell) -> String {
        let (typed, start) = (shell.keys.key(Action::TraceTyped), shell.keys.key(Global::Start));
        match &self.problem {
            _ if shell.progress(TRACING).is_some() => "Following the coins…".into(),
            _ if shell.session.source.is_none() => {
                format!("A trace needs transactions. {start} opens a source.")
            }
            Some(problem) => {
                format!("{problem}\n\n{typed} traces from an address, a txid or an output.")
            }
            None => format!("{typed} traces from an address, a txid or an output."),
        }
    }
}

fn layout(area: Rect, ends: u16) -> [Rect; 3] {
    if area.width >= WIDE {
        let side = (area.width * 2 / 5).min(80);
        let [tree, side] = Layout::horizontal([Constraint::Fill(1), side.into()]).areas(area);
        let [ends, detail] = Layout::vertical([(ends + 3).into(), Constraint::Fill(1)]).areas(side);
        return [tree, ends, detail];
    }
    let lower = (area.height / 3).max(8).min(area.height / 2);
    let [tree, lower] = Layout::vertical([Constraint::Fill(1), lower.into()]).areas(area);
    let [ends, detail] =
        Layout::horizontal([Constraint::Max(ENDS_WIDTH), Constraint::Min(20)]).areas(lower);
    [tree, ends, detail]
}

fn tree_line(
    tree: &Tree,
    row: usize,
    hidden: usize,
    width: u16,
    pattern: &Pattern,
) -> Line<'static> {
    let item = tree.item(row);
    let words = item.wording(tree.trace(), &|name| abbreviated(name).into_owned());
    let guides = tree.outline.guides(row, tree.outline.0[row].depth.saturating_sub(hidden));
    let symbol = match (tree.is_folded(row), words.ending, item) {
        (Some(folded), ..) => Span::styled(if folded { "+" } else { "▾" }, theme::KEY),
        (_, Some(reason), _) => mark(reason),
        (_, _, Item::Coins { onward: Onward::Along, .. }) => "↓".into(),
        (_, _, Item::Coins { .. }) => "→".into(),
        _ => "·".into(),
    };
    let title = match item {
        _ if words.listed => Span::styled(format!("! {}", words.title), theme::LISTED),
        Item::Start | Item::Chain { .. } => words.title.bold(),
        Item::Step(_) | Item::Coins { .. } => words.title.into(),
    };
    let title = if tree.is_match(row, pattern) { title.patch_style(theme::MATCH) } else { title };
    let note =
        Span::styled(format!("  {}", words.note), words.ending.map(style).unwrap_or_default());
    let amount = format!(" {}", words.sats);
    let room = width.saturating_sub(amount.len() as u16);
    let mut line = clip(
        Line::from(vec![Span::styled(guides, theme::MUTED), symbol, " ".into(), title, note]),
        room,
    );
    line.push_span(" ".repeat(usize::from(room).saturating_sub(line.width())));
    line.push_span(amount);
    line
}

fn end_line(trace: &Trace, end: &End, width: u16) -> Line<'static> {
    let share = trace.share(end.sats);
    let figures = format!(" {:<12}{:>17}{:>7}", end.reason.name(), end.sats, percent(share));
    let room = usize::from(width).saturating_sub(figures.len() + 4);
    let mut line = Line::from(vec![mark(end.reason), figures.into()]);
    if room >= 4 {
        line.push_span(" ");
        let tone = if end.reason == Reason::NotFollowed { theme::GAP } else { style(end.reason) };
        line.extend(bar(share, room, tone));
    }
    line
}

fn total_line(trace: &Trace) -> Line<'static> {
    let (sign, remark) =
        if trace.question.scope.rule.conserves() { ('=', "") } else { ('≠', " poison") };
    Line::from(format!(" {sign} {:<12}{:>17}{remark}", "traced", trace.traced_sats)).bold()
}
