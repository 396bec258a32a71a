//! The workbench on an in-memory terminal, for tests and benchmarks.

use std::path::Path;

use anyhow::Result;
use crossterm::event::{Event, KeyCode};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::style::Style;

use super::app::App;
use super::keymap::key_event;
use super::opening::Opening;
use super::shell::Request;
use crate::config::{Config, Paths};
use crate::workflow::Context;

pub struct Headless {
    pub app: App,
    terminal: Terminal<TestBackend>,
}

impl Headless {
    /// At 80×24, with its first jobs done. Exports go to the config folder.
    pub fn open(context: Context, opening: Opening) -> Result<Self> {
        let terminal = Terminal::new(TestBackend::new(80, 24))?;
        let mut headless = Self { app: super::launch(context, opening)?, terminal };
        headless.app.shell.folder = headless.app.shell.context.paths.config.clone();
        match headless.wait().app.shell.requests.pop() {
            Some(Request::Abort(error)) => Err(error),
            _ => Ok(headless),
        }
    }

    /// The demo's ransom address, with `home` as the user's folder.
    pub fn demo(home: &Path) -> Result<Self> {
        let paths = Paths::under(home);
        Self::open(Context::new(Config::load(&paths)?, paths), Opening::demo())
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.terminal.backend_mut().resize(width, height);
        self.draw()
    }

    /// Presses keys such as `"j j enter ctrl-d"`, and waits for the jobs of each.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.split_whitespace() {
            self.tap(key).wait();
        }
        self
    }

    /// Presses one key and draws, without waiting for jobs.
    pub fn tap(&mut self, key: &str) -> &mut Self {
        self.app.handle(Event::Key(key_event(key).expect("a key's name")));
        self.draw()
    }

    pub fn type_text(&mut self, text: &str) -> &mut Self {
        text.chars().for_each(|c| self.app.handle(Event::Key(KeyCode::Char(c).into())));
        self.wait()
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.app.handle(Event::Paste(text.into()));
        self.wait()
    }

    /// Applies what jobs have sent by now.
    pub fn poll(&mut self) -> &mut Self {
        while let Ok(message) = self.app.shell.jobs.inbox.try_recv() {
            self.app.receive(message);
        }
        self
    }

    /// Until no job runs.
    pub fn wait(&mut self) -> &mut Self {
        self.wait_until(|_| false);
        self
    }

    /// Until the screen shows `text`; panics if all jobs end first.
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(|this| this.draw().text().contains(text));
        assert!(self.text().contains(text), "no {text:?} in\n{}", self.text());
        self
    }

    fn wait_until(&mut self, reached: impl Fn(&mut Self) -> bool) {
        self.app.settle();
        // Drawing can tell a screen its size, and so start more work.
        while !self.draw().app.shell.jobs.is_idle() && !reached(self) {
            let message =
                self.app.shell.jobs.inbox.blocking_recv().expect("the shell has a sender");
            self.app.receive(message);
        }
    }

    fn draw(&mut self) -> &mut Self {
        let Ok(_) = self.terminal.draw(|frame| self.app.draw(frame));
        self
    }

    /// The screen's rows, without trailing spaces.
    pub fn text(&self) -> String {
        self.rows().map(|row| row.trim_end().to_owned() + "\n").collect()
    }

    fn rows(&self) -> impl Iterator<Item = String> {
        let buffer = self.terminal.backend().buffer();
        let rows = buffer.content.chunks(usize::from(buffer.area.width).max(1));
        rows.map(|row| row.iter().map(|cell| cell.symbol()).collect())
    }

    /// The style where `text` first appears.
    pub fn style_at(&self, text: &str) -> Option<Style> {
        self.rows().zip(0..).find_map(|(row, y)| {
            let x = row[..row.find(text)?].chars().count() as u16;
            Some(self.terminal.backend().buffer()[(x, y)].style())
        })
    }

    pub fn has_dialog(&self) -> bool {
        !self.app.shell.modals.is_empty()
    }

    /// What was last sent to the clipboard.
    pub fn copied(&self) -> Option<&str> {
        self.app.shell.requests.iter().rev().find_map(|request| match request {
            Request::Copy(text) => Some(text.as_str()),
            _ => None,
        })
    }
}
