//! The start screen: what to open, from where, and what is still to be set up.

mod draw;
mod setup;

use std::path::PathBuf;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use strum::{EnumMessage, IntoStaticStr, VariantArray};

use super::action::{Actions, Common, Global, Hint};
use super::opening::{Opening, Subject};
use super::screen::Screen;
use super::shell::Shell;
use super::widgets::{Cursor, Field};
use crate::chain::Gap;
use crate::workflow::{case, triage};
use setup::Installed;

#[derive(Debug, Clone, Copy, PartialEq, Eq, VariantArray, IntoStaticStr, EnumMessage)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    /// Choose where transactions come from
    Source,
    /// Download or add labels
    Labels,
    /// Add a model
    Model,
    /// Build few-shot references
    References,
    /// Close this case, so that the next seed begins a new one
    NewCase,
}

impl Actions for Action {
    const SCOPE: &'static str = "start";
}

/// The rows between the input and the recent cases.
const SETUP: [Action; 4] = [Action::Source, Action::Labels, Action::Model, Action::References];

pub struct Start {
    input: Field,
    complaint: Option<String>,
    focus: Focus,
    setup: Cursor,
    cases: Cursor,
    /// `None` until it is first looked up.
    installed: Option<Installed>,
    recent: Vec<(PathBuf, i64)>,
    stale: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Focus {
    Input,
    Setup,
    Cases,
}

impl Default for Start {
    fn default() -> Self {
        Self {
            input: Field::new("paste one here, or press Enter for the demo"),
            complaint: None,
            focus: Focus::Input,
            setup: Cursor::default(),
            cases: Cursor::default(),
            installed: None,
            recent: Vec::new(),
            stale: true,
        }
    }
}

impl Start {
    /// Has the screen look again at what is installed.
    pub fn look_again(&mut self) {
        self.stale = true;
    }

    fn open(&mut self, shell: &mut Shell) {
        let subject = match self.focus {
            Focus::Setup => return self.act(SETUP[self.setup.selected], shell),
            Focus::Cases => Ok(Subject::Case(self.recent[self.cases.selected].0.clone())),
            Focus::Input if self.input.text().trim().is_empty() => {
                return Opening::demo().begin(shell);
            }
            Focus::Input => self.input.text().parse(),
        };
        match subject {
            Ok(subject) => {
                let opening = Opening { subject: Some(subject), ..Opening::default() };
                match is_beyond_demo(&opening, shell) {
                    true => self.pick_source(opening, shell),
                    false => opening.begin(shell),
                }
            }
            Err(error) => self.complaint = Some(format!("{error:#}")),
        }
    }

    fn step(&mut self, action: Common) {
        let cases = if self.recent.is_empty() { Focus::Input } else { Focus::Cases };
        self.focus = match (self.focus, action) {
            (Focus::Input, Common::Down | Common::NextPane) => Focus::Setup,
            (Focus::Setup, Common::NextPane) => cases,
            (Focus::Setup, Common::Down) if self.setup.selected + 1 == SETUP.len() => cases,
            (Focus::Setup, Common::Up) if self.setup.selected == 0 => Focus::Input,
            (Focus::Cases, Common::Up) if self.cases.selected == 0 => Focus::Setup,
            (Focus::Input | Focus::Cases, Common::PreviousPane) => Focus::Setup,
            (_, Common::NextPane | Common::PreviousPane) => Focus::Input,
            (focus, _) => {
                match focus {
                    Focus::Input => false,
                    Focus::Setup => self.setup.step(action, SETUP.len()),
                    Focus::Cases => self.cases.step(action, self.recent.len()),
                };
                focus
            }
        };
    }
}

/// A real address typed after a look at the demo needs a real source.
fn is_beyond_demo(opening: &Opening, shell: &Shell) -> bool {
    use crate::workflow::explore::Target;
    let demo = shell.session.source.as_ref().filter(|source| source.is_simulated());
    match (demo.and_then(|source| source.whole().ok()), &opening.subject) {
        (Some(demo), Some(Subject::Seed(Target::Address(name)))) => {
            demo.find_address(name).is_none()
        }
        (Some(demo), Some(Subject::Seed(Target::Transaction(txid)))) => {
            demo.find_transaction(*txid).is_none()
        }
        (Some(demo), Some(Subject::Coin(coin))) => demo.find_transaction(coin.txid).is_none(),
        _ => false,
    }
}

impl Screen for Start {
    type Action = Action;
    const TAB: Global = Global::Start;

    fn refresh(&mut self, shell: &mut Shell) {
        if std::mem::take(&mut self.stale) {
            shell.spawn(
                "Looking at what is installed",
                |worker| (Installed::read(&worker.context), case::recent(&worker.context)),
                |this: &mut Self, _, (installed, recent)| {
                    (this.installed, this.recent) = (Some(installed), recent);
                    if this.focus == Focus::Cases {
                        this.focus = Focus::Input;
                    }
                },
            );
        }
    }

    fn seed_changed(&mut self, _: &mut Shell) {
        *self = Self { installed: self.installed.take(), ..Self::default() };
    }

    fn act(&mut self, action: Action, shell: &mut Shell) {
        match action {
            Action::Source => self.pick_source(Opening::default(), shell),
            Action::Labels => setup::labels(shell),
            Action::Model => super::ask::add_model(shell),
            Action::References => super::ask::set_up_references(shell),
            Action::NewCase => shell.deferred.push_back(Box::new(|app| {
                app.reset();
                app.shell.context.case_file = None;
            })),
        }
    }

    fn common(&mut self, action: Common, shell: &mut Shell) -> bool {
        match action {
            Common::Open => self.open(shell),
            Common::Back if shell.jobs.is_idle() && shell.session.exploration.is_some() => {
                shell.go_to(Global::Layers);
            }
            Common::Back | Common::Search => return false,
            _ => self.step(action),
        }
        true
    }

    fn type_key(&mut self, key: KeyEvent, _: &mut Shell) -> bool {
        self.complaint = None;
        // No address or file begins with these, so they keep their meaning.
        let is_command =
            self.input.text().is_empty() && matches!(key.code, KeyCode::Char('?' | ':'));
        self.focus == Focus::Input && !is_command && self.input.key(key)
    }

    fn paste(&mut self, text: &str, shell: &mut Shell) {
        if triage::is_pasted_list(text) {
            return super::queue::open_pasted(text, shell);
        }
        self.focus = Focus::Input;
        self.input.paste(text.trim());
    }

    fn click(&mut self, at: Position, _: &mut Shell) {
        self.focus = match () {
            () if self.setup.click(at, SETUP.len()) => Focus::Setup,
            () if self.cases.click(at, self.recent.len()) => Focus::Cases,
            () => Focus::Input,
        };
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, shell: &Shell) {
        self.draw_panes(frame, area, shell);
    }

    fn hints(&self, shell: &Shell) -> Vec<Hint> {
        let enter = match self.focus {
            Focus::Input if self.input.text().is_empty() => "demo",
            Focus::Setup => "set up",
            _ => "open",
        };
        let quit = if self.focus == Focus::Input { Global::Interrupt } else { Global::Quit };
        let mut hints =
            vec![Hint::new(Common::Open, enter), Hint::new(Common::NextPane, "next pane")];
        if shell.session.case().is_some() {
            hints.extend([Hint::new(Common::Back, "back"), Hint::new(Action::NewCase, "new case")]);
        }
        hints.push(Hint::new(quit, "quit"));
        hints
    }

    fn gaps(&self, _: &Shell) -> Vec<Gap> {
        Vec::new()
    }
}
