//! The layout of the Ask screen.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::Padding;

use super::{Ask, Focus};
use crate::llm::{WHAT_IS_SENT, dollars};
use crate::text::{counted, grouped, plain};
use crate::tui::action::Global;
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::tui::widgets::{clip, framed, pane, placeholder};

/// From this height on, the choices and the replies are in sight together.
const TALL: u16 = 34;
/// And from this one the prompt too.
const VERY_TALL: u16 = 48;

impl Ask {
    pub(super) fn draw_panes(&mut self, frame: &mut Frame, area: Rect, shell: &Shell) {
        if shell.session.exploration.is_none() {
            let start = shell.keys.key(Global::Start);
            return placeholder(
                frame,
                area,
                format!("No seed is open. {start} goes to the start screen."),
            );
        }
        let rows = self.setup_rows(area.width.saturating_sub(4), shell);
        let setup = rows.len() as u16 + 2;
        let height = match (self.replies.shown(), self.focus) {
            (None, _) => area.height,
            (_, Focus::Prompt) if area.height >= TALL => area.height * 3 / 5,
            (_, Focus::Prompt) => area.height,
            (_, Focus::Replies) if area.height >= VERY_TALL => area.height * 2 / 5,
            (_, Focus::Replies) if area.height >= TALL => setup.min(area.height / 2),
            (_, Focus::Replies) => 0,
        };
        let [above, below] = Layout::vertical([height.into(), Constraint::Fill(1)]).areas(area);
        let least = if self.focus == Focus::Prompt { 3 } else { 0 };
        let [setup, page] = Layout::vertical([setup.into(), Constraint::Min(least)]).areas(above);
        draw_setup(frame, setup, rows, shell);
        self.page.area = Rect::ZERO;
        if page.height >= 3 {
            self.draw_prompt(frame, page);
        }
        match below.is_empty() {
            true => self.replies.hide(),
            false => self.replies.draw(
                frame,
                below,
                self.focus == Focus::Replies,
                &self.panel.clients,
                shell,
            ),
        }
    }

    fn draw_prompt(&mut self, frame: &mut Frame, page: Rect) {
        let focused = self.focus == Focus::Prompt;
        let Some(draft) = &self.drafting.draft else {
            let inside = framed(frame, page, pane("Prompt", focused));
            let failure =
                self.drafting.failure.as_ref().map(|failure| theme::warning(plain(failure)));
            return placeholder(frame, inside, failure.unwrap_or("Writing the prompt…".into()));
        };
        let state = match (self.page.is_editing(), draft.is_edited) {
            (true, _) => " · editing; Esc ends",
            (_, true) => " · edited",
            _ => "",
        };
        let title = format!("Prompt · {}{state}", counted(draft.counts.tokens, "token"));
        let block = pane(title, focused).padding(Padding::horizontal(1));
        self.page.draw(frame, block.inner(page), &draft.prompt.text);
        let lines = grouped(draft.prompt.text.lines().count().max(self.page.line()));
        let place = Line::from(format!(" line {} of {lines} ", grouped(self.page.line())));
        let disclosure = clip(plainly(format!(" {WHAT_IS_SENT} ")), page.width.saturating_sub(2));
        frame.render_widget(block.title(place.right_aligned()).title_bottom(disclosure), page);
    }
}

fn draw_setup(frame: &mut Frame, area: Rect, rows: Vec<Line>, shell: &Shell) {
    let mut block = pane("Ask", false).padding(Padding::horizontal(1));
    if let spent @ 1e-9.. = shell.context.spending.total() {
        let cap = dollars(shell.context.config.ask.spending_cap);
        block =
            block.title(plainly(format!(" {} of {cap} spent ", dollars(spent))).right_aligned());
    }
    let inside = framed(frame, area, block);
    frame.render_widget(Text::from(rows), inside);
}

/// Without the border's colour.
fn plainly(text: String) -> Line<'static> {
    Span::styled(text, Style::reset()).into()
}
