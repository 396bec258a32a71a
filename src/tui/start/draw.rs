use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::Padding;

use super::{Focus, SETUP, Start};
use crate::text::date_time;
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::tui::widgets::{framed, pane, wrap};

const WIDEST: u16 = 100;

impl Start {
    pub(super) fn draw_panes(&mut self, frame: &mut Frame, area: Rect, shell: &Shell) {
        let area = area.centered(Constraint::Max(WIDEST), Constraint::Max(26));
        let rows = [Constraint::Max(3), 3.into(), 2.into(), 6.into(), Constraint::Fill(1)];
        let [heading, input, complaint, setup, cases] = Layout::vertical(rows).areas(area);

        let title = Line::from(vec![
            Span::styled("hoplens", theme::KEY),
            "  a workbench for Bitcoin investigators".bold(),
        ]);
        let promise = Line::from("Nothing leaves this machine until you pick a server or a model.");
        frame.render_widget(Text::from(vec![title, promise]).centered(), heading);

        let focused = self.focus == Focus::Input;
        let block = pane("Address, txid, list, graph file or case", focused)
            .padding(Padding::horizontal(1));
        let inside = framed(frame, input, block);
        self.input.draw(frame, inside, focused);
        let lines =
            wrap(Text::from_iter(self.complaint.clone().map(theme::warning)), area.width - 2);
        frame.render_widget(Text::from(lines), complaint.inner(ratatui::layout::Margin::new(1, 0)));

        let focused = self.focus == Focus::Setup;
        let inside = framed(frame, setup, pane("Set-up", focused));
        self.setup.draw(frame, inside, SETUP.len(), focused, |row| {
            let key = Span::styled(format!("{:<3}", shell.keys.key(SETUP[row])), theme::KEY);
            let mut line =
                Line::from(vec![key, format!("{:<11}", format!("{:?}", SETUP[row])).bold()]);
            line.extend(super::setup::status(SETUP[row], self.installed.as_ref(), shell));
            line
        });

        let focused = self.focus == Focus::Cases;
        let inside = framed(frame, cases, pane("Recent cases", focused));
        if self.recent.is_empty() {
            frame.render_widget(
                Line::styled(" None yet. Your work is saved as you go.", theme::MUTED),
                inside,
            );
        }
        let open = shell.session.case().and_then(|case| case.path());
        self.cases.draw(frame, inside, self.recent.len(), focused, |row| {
            let (path, changed) = &self.recent[row];
            let name = path.file_stem().unwrap_or_default().display();
            let state = if open == Some(path) { "  (open)" } else { "" };
            Line::from(vec![
                Span::styled(date_time(*changed), theme::MUTED),
                format!("  {name}{state}").into(),
            ])
        });
    }
}
