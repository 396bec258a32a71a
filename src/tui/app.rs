//! Routes input to the top modal, an action or the shown screen.

use std::any::Any;

use anyhow::Result;
use crossterm::event::{Event, KeyEvent, KeyEventKind, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::Position;

use super::action::{ActionId, Actions, Common, Global};
use super::jobs::Message;
use super::keymap::Keymap;
use super::modal::{self, Flow, Pager};
use super::screen::{AnyScreen, Screen};
use super::shell::{Request, Shell};
use super::widgets::Pattern;
use super::{chrome, theme};
use crate::workflow::Context;

/// The tabs, in order.
fn screens() -> Vec<Box<dyn AnyScreen>> {
    vec![
        Box::<super::start::Start>::default(),
        Box::<super::layers::Layers>::default(),
        Box::<super::ask::Ask>::default(),
        Box::<super::communities::Communities>::default(),
        Box::<super::trace::Tracing>::default(),
        Box::<super::queue::Queue>::default(),
    ]
}

pub(super) fn all_actions() -> Vec<ActionId> {
    let of_screens = screens().into_iter().flat_map(|screen| screen.actions());
    of_screens.chain(Common::ids()).chain(Global::ids()).collect()
}

/// A change of state that waits its turn.
pub(super) type Update = Box<dyn FnOnce(&mut App) + Send>;

pub(super) fn update<S: Screen>(apply: impl FnOnce(&mut S, &mut Shell) + Send + 'static) -> Update {
    Box::new(move |app| {
        let mut screens = app.screens.iter_mut().map(|screen| screen.as_mut() as &mut dyn Any);
        let screen = screens.find_map(|screen| screen.downcast_mut()).expect("a listed screen");
        apply(screen, &mut app.shell);
    })
}

/// The whole workbench, less the terminal.
pub struct App {
    pub shell: Shell,
    pub(super) screens: Vec<Box<dyn AnyScreen>>,
}

impl App {
    pub fn new(context: Context) -> Result<Self> {
        let keys = Keymap::new(&context.config.keys, &all_actions())?;
        Ok(Self { shell: Shell::new(context, keys), screens: screens() })
    }

    /// Forgets all that belongs to the case at hand.
    pub(super) fn reset(&mut self) {
        let shell = &mut self.shell;
        shell.jobs.abandon(|_| true);
        shell.session.close_case(&shell.context.http);
        shell.launched_with.apply(&mut shell.context.config);
        shell.context.case_labels = None;
        self.screens = screens();
    }

    /// Waits until the case holds everything. Fails if anything could not be saved.
    pub fn close(mut self) -> Result<()> {
        self.shell.jobs.abandon(|_| true);
        self.shell.session.finish(&self.shell.context.http)
    }

    pub(super) fn shown(&self) -> &dyn AnyScreen {
        self.screens[self.shown_at()].as_ref()
    }

    fn shown_at(&self) -> usize {
        self.screens.iter().position(|screen| screen.tab() == self.shell.tab).unwrap_or(0)
    }

    pub(super) fn with_shown<T>(
        &mut self,
        use_it: impl FnOnce(&mut dyn AnyScreen, &mut Shell) -> T,
    ) -> T {
        let at = self.shown_at();
        use_it(self.screens[at].as_mut(), &mut self.shell)
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.key(key),
            Event::Paste(text) => {
                let text = text.replace("\r\n", "\n").replace('\r', "\n");
                if !self.offer_modal(|modal, shell| modal.paste(&text, shell)) {
                    self.with_shown(|screen, shell| screen.paste(&text, shell));
                }
            }
            Event::Mouse(mouse) if self.shell.modals.is_empty() => self.mouse(mouse),
            _ => {}
        }
        self.settle();
    }

    pub(super) fn receive(&mut self, message: Message) {
        self.shell.deferred.extend(self.shell.jobs.accept(message));
        self.settle();
    }

    /// Applies deferred updates, and brings the shown screen up to date.
    pub(super) fn settle(&mut self) {
        self.shell.session.log_traffic(&self.shell.context.http);
        loop {
            while let Some(update) = self.shell.deferred.pop_front() {
                update(self);
            }
            self.with_shown(|screen, shell| screen.refresh(shell));
            if self.shell.deferred.is_empty() {
                return;
            }
        }
    }

    fn key(&mut self, key: KeyEvent) {
        self.shell.notice = None;
        self.shell.session.catch_up();
        let action = self.shell.keys.action(self.shown().scope(), key);
        // These two must work inside any text field.
        let urgent = key.modifiers.contains(KeyModifiers::CONTROL)
            && matches!(
                action.and_then(Global::from_id),
                Some(Global::Interrupt | Global::Suspend)
            );
        let taken = !urgent
            && (self.offer_modal(|modal, shell| modal.key(key, shell))
                || self.with_shown(|screen, shell| screen.type_key(key, shell)));
        if let (Some(action), false) = (action, taken) {
            self.perform(action);
        }
    }

    /// False if no modal is open.
    fn offer_modal(
        &mut self,
        input: impl FnOnce(&mut dyn modal::Modal, &mut Shell) -> Flow,
    ) -> bool {
        let Some(mut modal) = self.shell.modals.pop() else { return false };
        let depth = self.shell.modals.len();
        if input(modal.as_mut(), &mut self.shell) == Flow::Stay {
            self.shell.modals.insert(depth, modal);
        }
        true
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::ScrollUp => self.perform(Common::Up.id()),
            MouseEventKind::ScrollDown => self.perform(Common::Down.id()),
            MouseEventKind::Down(_) => match chrome::tab_at(self, at) {
                Some(tab) => self.shell.go_to(tab),
                None => self.with_shown(|screen, shell| screen.click(at, shell)),
            },
            _ => {}
        }
    }

    pub(super) fn perform(&mut self, action: ActionId) {
        if let Some(global) = Global::from_id(action) {
            return self.global(global);
        }
        // The palette also runs the actions of other screens.
        if let Some(owner) = self.screens.iter().find(|screen| screen.scope() == action.scope) {
            self.shell.tab = owner.tab();
            self.settle();
        }
        let used = self.with_shown(|screen, shell| screen.perform(action, shell));
        match Common::from_id(action) {
            Some(Common::Back) if !used => drop(self.shell.jobs.cancel(|_| true)),
            Some(Common::Search) if !used && self.search("").is_some() => {
                self.shell.show(modal::SearchLine::default());
            }
            _ => {}
        }
    }

    pub(super) fn search(&mut self, text: &str) -> Option<usize> {
        self.with_shown(|screen, shell| screen.search(&Pattern::new(text), shell))
    }

    fn global(&mut self, action: Global) {
        match action {
            Global::Start
            | Global::Layers
            | Global::Ask
            | Global::Communities
            | Global::Trace
            | Global::Queue => self.shell.go_to(action),
            Global::Gaps => {
                let gaps = self.shown().gaps(&self.shell);
                let mut text = match gaps.is_empty() {
                    true => "No gap is known in what this screen shows.".into(),
                    false => theme::gap_list(&gaps),
                };
                text.extend(self.shell.session.source_notes.clone());
                self.shell.show(Pager::new("Gaps", text));
            }
            Global::Case => self.shell.show_case(),
            Global::Report => self.shell.export_report(),
            Global::Help => self.shell.show(modal::help(self)),
            Global::Palette => self.shell.show(modal::palette(self)),
            Global::Mouse => self.shell.requests.push(Request::ToggleMouse),
            Global::Suspend => self.shell.requests.push(Request::Suspend),
            Global::Interrupt if self.shell.jobs.cancel(|_| true) => {}
            Global::Interrupt | Global::Quit => self.shell.requests.push(Request::Quit),
        }
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        chrome::draw(self, frame);
    }
}
