use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Text;

use super::{Flow, Modal, dialog, dialog_width};
use crate::tui::app::{App, Update, update};
use crate::tui::screen::Screen;
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::tui::widgets::{Field, wrap};

type Check = Box<dyn Fn(&str) -> anyhow::Result<()>>;

/// Asks for one line of text.
pub struct Prompt {
    title: String,
    explanation: Text<'static>,
    field: Field,
    check: Check,
    complaint: Option<String>,
    done: Option<Box<dyn FnOnce(String) -> Update>>,
}

impl Prompt {
    pub fn new<S: Screen>(
        title: impl Into<String>,
        done: impl FnOnce(&mut S, &mut Shell, String) + Send + 'static,
    ) -> Self {
        Self::build(title.into(), |text| update(move |screen, shell| done(screen, shell, text)))
    }

    pub fn on_shell(
        title: impl Into<String>,
        done: impl FnOnce(&mut Shell, String) + Send + 'static,
    ) -> Self {
        Self::build(title.into(), |text| Box::new(move |app: &mut App| done(&mut app.shell, text)))
    }

    fn build(title: String, done: impl FnOnce(String) -> Update + 'static) -> Self {
        Self {
            title,
            explanation: Text::default(),
            field: Field::default(),
            check: Box::new(|_| Ok(())),
            complaint: None,
            done: Some(Box::new(done)),
        }
    }

    pub fn filled(mut self, text: &str) -> Self {
        self.field.paste(text);
        self
    }

    pub fn explained(self, text: impl Into<Text<'static>>) -> Self {
        Self { explanation: text.into(), ..self }
    }

    /// Keeps the dialog open, with the error, until the text passes.
    pub fn checked(self, check: impl Fn(&str) -> anyhow::Result<()> + 'static) -> Self {
        Self { check: Box::new(check), ..self }
    }
}

impl Modal for Prompt {
    fn key(&mut self, key: KeyEvent, shell: &mut Shell) -> Flow {
        let text = self.field.text().trim().to_owned();
        self.complaint = None;
        match key.code {
            KeyCode::Esc => return Flow::Close,
            KeyCode::Enter => match (self.check)(&text) {
                Ok(()) => {
                    shell.deferred.extend(self.done.take().map(|done| done(text)));
                    return Flow::Close;
                }
                Err(error) => self.complaint = Some(format!("{error:#}")),
            },
            _ => drop(self.field.key(key)),
        }
        Flow::Stay
    }

    fn paste(&mut self, text: &str, _: &mut Shell) -> Flow {
        self.field.paste(text);
        Flow::Stay
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &Shell) {
        let mut text = self.explanation.clone();
        text.extend(self.complaint.clone().map(theme::warning));
        let lines = wrap(text, dialog_width(area));
        let keys = [("Enter", "accept"), ("Ctrl-u", "clear"), ("Esc", "cancel")];
        let inside = dialog(frame, area, &self.title, lines.len() + 1, &keys);
        let [above, row] = Layout::vertical([Constraint::Fill(1), 1.into()]).areas(inside);
        frame.render_widget(Text::from(lines), above);
        self.field.draw(frame, row, true);
    }
}
