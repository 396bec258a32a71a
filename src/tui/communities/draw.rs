//! Where each pane goes.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::browser::{Browser, RANKING, View};
use super::detail::{self, Length};
use super::{Action, Arrangement, Pane};
use crate::text::{counted, grouped};
use crate::tui::action::Global;
use crate::tui::analysis::ANALYSING;
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::tui::widgets::{Cursor, clip, framed, pane, placeholder, wrap};

/// From this size on, the rank plots have a place of their own.
const ROOMY: (u16, u16) = (130, 32);
/// From this width on, a path has room for whole addresses.
const WHOLE_IDENTIFIERS: u16 = 96;

/// A pane that is not shown has an empty area.
#[derive(Default)]
struct Areas {
    table: Rect,
    members: Rect,
    picture: Rect,
    plots: Rect,
    detail: Rect,
}

impl Areas {
    fn new(area: Rect, Arrangement { focus, maximised, plots, .. }: Arrangement) -> Self {
        let mut areas = Self::default();
        let fill = [Constraint::Fill(1); 2];
        if maximised {
            *match focus {
                Pane::Table => &mut areas.table,
                Pane::Members => &mut areas.members,
                Pane::Picture => &mut areas.picture,
                Pane::Detail => &mut areas.detail,
            } = area;
        } else {
            let side = (area.width * 3 / 10).clamp(34, 52).min(area.width / 2);
            let [left, right] = Layout::horizontal([side.into(), fill[0]]).areas(area);
            let share = if focus == Pane::Detail { 15 } else { 10 };
            let lower = (area.height * share / 22).min(share + share / 2);
            let rows = Layout::vertical([fill[0], lower.into()]);
            [areas.picture, areas.detail] = rows.areas(right);
            [areas.table, areas.members] = Layout::vertical(fill).areas(left);
            if area.width >= ROOMY.0 && area.height >= ROOMY.1 && !plots {
                [areas.detail, areas.plots] = Layout::horizontal(fill).areas(areas.detail);
            } else if area.height <= 22 && focus != Pane::Detail {
                [areas.table, areas.members] = rows.areas(left);
            }
        }
        if plots {
            areas.plots = std::mem::take(&mut areas.picture);
        }
        areas
    }
}

impl Browser {
    pub fn draw(&mut self, frame: &mut Frame, area: Rect, arrangement: Arrangement, shell: &Shell) {
        let (areas, focus) = (Areas::new(area, arrangement), arrangement.focus);
        self.canvas.hide();
        if !areas.table.is_empty() {
            self.table.draw(frame, areas.table, &self.analysis, focus == Pane::Table);
        }
        if !areas.members.is_empty() {
            self.draw_members(frame, areas.members, focus == Pane::Members);
        }
        if !areas.picture.is_empty() {
            self.draw_picture(frame, areas.picture, focus == Pane::Picture);
        }
        if !areas.plots.is_empty() {
            let focused = focus == Pane::Picture && arrangement.plots;
            self.plots.draw(frame, areas.plots, &self.analysis, self.table.chosen(), focused);
        }
        if !areas.detail.is_empty() {
            self.draw_detail(frame, areas.detail, arrangement, shell);
        }
    }

    /// The view that is on the screen, even if it lags, and its chosen member.
    fn drawn(&self) -> Option<(Arc<View>, u32)> {
        let view = self.table.chosen().and(self.view.clone())?;
        let member = *view.roster.order.get(self.members.selected)?;
        Some((view, member))
    }

    fn draw_picture(&mut self, frame: &mut Frame, area: Rect, focused: bool) {
        let Some((view, member)) = self.drawn() else {
            return frame.render_widget(pane("Picture", focused), area);
        };
        let number = view.roster.number;
        let block = pane(format!("No. {}", grouped(number)), focused);
        let size = counted(view.roster.nodes.len(), "wallet");
        let share = match self.analysis.illegal(number) {
            Some(illegal) => {
                let listed = counted(illegal.listed.len(), "listed address");
                Span::styled(format!(" {listed}, {size} "), theme::LISTED)
            }
            None => Span::styled(format!(" {size} "), Style::reset()),
        };
        let left_out =
            self.canvas.draw(frame, block.inner(area), &self.analysis, &view, member, focused);
        let mut block = block.title(share);
        if !left_out.is_empty() {
            let note = Line::from(Span::styled(format!(" {left_out} "), Style::reset()));
            block = block.title_bottom(clip(note, area.width.saturating_sub(2)).right_aligned());
        }
        frame.render_widget(block, area);
    }

    fn draw_detail(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        arrangement: Arrangement,
        shell: &Shell,
    ) {
        let focused = arrangement.focus == Pane::Detail;
        let block = pane(if arrangement.of_member { "Member" } else { "Community" }, focused);
        let Some((view, member)) = self.drawn() else { return frame.render_widget(block, area) };
        let node = view.roster.nodes[member as usize];
        let about = arrangement.of_member.then(|| format!(" {} ", self.wallet_line(node)));
        let about = Span::styled(about.unwrap_or_default(), Style::reset());
        let inside =
            framed(frame, area, block.title(clip(about.into(), area.width.saturating_sub(11))));
        let length = if inside.width >= WHOLE_IDENTIFIERS { Length::Wide } else { Length::Narrow };
        let text = match arrangement.of_member {
            true => self.of_member(&view.roster, member, length, shell),
            false => detail::of_community(&self.analysis, &view.roster, shell),
        };
        let mut unscrolled = Cursor::default();
        let scroll = if focused { &mut self.detail } else { &mut unscrolled };
        scroll.draw_scrolled(frame, inside, &wrap(text, inside.width));
    }
}

/// Says why there is nothing to show.
pub fn absence(frame: &mut Frame, area: Rect, shell: &Shell) {
    let is_busy = [ANALYSING, RANKING].iter().any(|job| shell.progress(job).is_some());
    let text = match &shell.session.exploration {
        _ if is_busy => "Finding communities…".into(),
        None => {
            format!("No seed is open. {} goes to the start screen.", shell.keys.key(Global::Start))
        }
        Some(exploration) if exploration.ledger.is_none() => {
            "A graph file holds no transactions to find wallets in. Open an address.".into()
        }
        Some(_) => format!("No method has finished. {} runs one.", shell.keys.key(Action::Method)),
    };
    placeholder(frame, area, text);
}
