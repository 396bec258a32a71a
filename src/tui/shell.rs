//! What every screen shares, and what it can ask of the workbench.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::action::Global;
use super::app::{App, Update, update};
use super::jobs::{Jobs, Worker};
use super::keymap::Keymap;
use super::modal::{Modal, Pager, Prompt};
use super::screen::Screen;
use super::session::Session;
use super::widgets::typed_path;
use crate::chain::Gap;
use crate::progress::{Cancelled, Snapshot};
use crate::text::{abbreviated, counted};
use crate::workflow::case::Settings;
use crate::workflow::{self, Context};

pub struct Shell {
    pub context: Context,
    pub session: Session,
    pub keys: Keymap,
    /// The settings that a new case starts from.
    pub(super) launched_with: Settings,
    /// Where a typed file name is saved; empty for the working directory.
    pub folder: PathBuf,
    pub(super) tab: Global,
    pub(super) jobs: Jobs,
    pub(super) modals: Vec<Box<dyn Modal>>,
    pub(super) notice: Option<String>,
    pub(super) deferred: VecDeque<Update>,
    pub(super) requests: Vec<Request>,
}

/// What only the owner of the terminal can do.
pub(super) enum Request {
    Copy(String),
    Edit(String, Box<dyn FnOnce(String) -> Update>),
    ToggleMouse,
    Suspend,
    Quit,
    /// Ends the program with this error.
    Abort(anyhow::Error),
}

impl Shell {
    pub(super) fn new(context: Context, keys: Keymap) -> Self {
        let jobs = Jobs::new();
        Self {
            session: Session::new(&context, &jobs),
            launched_with: Settings::of(&context.config),
            context,
            keys,
            folder: PathBuf::new(),
            tab: Global::Start,
            jobs,
            modals: Vec::new(),
            notice: None,
            deferred: VecDeque::new(),
            requests: Vec::new(),
        }
    }

    /// What the seed's screens lack, whatever else they show.
    pub fn gaps(&self) -> Vec<Gap> {
        let Some(exploration) = &self.session.exploration else { return Vec::new() };
        let mut gaps = exploration.gaps.clone();
        if exploration.ledger.is_some() && exploration.labels.none_loaded() {
            // A seed that is only partly loaded has wrong figures, which is graver still.
            let is_whole = exploration.subgraph.seed().history().is_none_or(|held| held.is_whole());
            gaps.insert(if is_whole { 0 } else { gaps.len() }, Gap::missing(self.no_labels()));
        }
        gaps.extend(exploration.labels.gaps());
        gaps
    }

    /// Says that no labels are loaded, and how to get some.
    pub fn no_labels(&self) -> String {
        let (start, install) =
            (self.keys.key(Global::Start), self.keys.key(super::start::Action::Labels));
        format!("no labels are loaded, so nothing was screened: {start}, then {install}, gets some")
    }

    pub fn go_to(&mut self, tab: Global) {
        self.tab = tab;
    }

    /// Reaches another screen once the current action is done.
    pub fn tell<S: Screen>(&mut self, apply: impl FnOnce(&mut S, &mut Shell) + Send + 'static) {
        self.deferred.push_back(update(apply));
    }

    /// Runs `work` on a thread, then `done` here. The footer shows `name` until the work names a
    /// stage. A job of the same name is abandoned: the latest request wins.
    pub fn spawn<S: Screen, T: Send + 'static>(
        &mut self,
        name: &'static str,
        work: impl FnOnce(&Worker) -> T + Send + 'static,
        done: impl FnOnce(&mut S, &mut Shell, T) + Send + 'static,
    ) {
        self.jobs.start(name, self.context.clone(), move |worker| {
            let result = work(worker);
            update(move |screen, shell| done(screen, shell, result))
        });
    }

    /// As [`Self::spawn`], for work whose error only needs showing.
    pub fn try_spawn<S: Screen, T: Send + 'static>(
        &mut self,
        name: &'static str,
        work: impl FnOnce(&Worker) -> Result<T> + Send + 'static,
        done: impl FnOnce(&mut S, &mut Shell, T) + Send + 'static,
    ) {
        self.spawn(name, work, |screen, shell, result| match result {
            Ok(value) => done(screen, shell, value),
            Err(error) => shell.fail(&error),
        });
    }

    /// For work that concerns no screen, and ends in a notice.
    pub fn spawn_errand(
        &mut self,
        name: &'static str,
        work: impl FnOnce(&Worker) -> Result<String> + Send + 'static,
    ) {
        self.jobs.start(name, self.context.clone(), move |worker| {
            let result = work(worker);
            Box::new(move |app: &mut App| match result {
                Ok(notice) => app.shell.say(notice),
                Err(error) => app.shell.fail(&error),
            })
        });
    }

    /// `None` unless a job of this name runs.
    pub fn progress(&self, name: &str) -> Option<Snapshot> {
        self.jobs.progress(name)
    }

    /// Asks a job to stop; its `done` still runs. False if there was none to stop.
    pub fn cancel(&mut self, name: &str) -> bool {
        self.jobs.cancel(|running| running == name)
    }

    /// A line in the footer, until the next key.
    pub fn say(&mut self, notice: impl Into<String>) {
        self.notice = Some(notice.into());
    }

    /// Shows an error until it is dismissed, so that it cannot be missed or cut short.
    pub fn fail(&mut self, error: &anyhow::Error) {
        match error.chain().any(|cause| cause.is::<Cancelled>()) {
            true => self.say("Cancelled"),
            false => self.show(Pager::new("Failed", format!("{error:#}"))),
        }
    }

    pub fn show(&mut self, modal: impl Modal) {
        self.modals.push(Box::new(modal));
    }

    pub fn copy(&mut self, text: impl Into<String>) {
        let text = text.into();
        let what = match text.lines().count() {
            0 | 1 => abbreviated(&text).into_owned(),
            lines => counted(lines, "line"),
        };
        let export = self.keys.key(super::action::Common::Export);
        self.say(format!("Sent {what} to the clipboard; if the terminal refuses, {export} saves"));
        self.requests.push(Request::Copy(text));
    }

    /// Hands `text` to `$EDITOR`, and what was saved there to `done`.
    pub fn edit<S: Screen>(
        &mut self,
        text: String,
        done: impl FnOnce(&mut S, &mut Shell, String) + Send + 'static,
    ) {
        let done = move |text| update(move |screen, shell| done(screen, shell, text));
        self.requests.push(Request::Edit(text, Box::new(done)));
    }

    /// Asks for a file name, confirms before replacing a file, then makes and writes the content in
    /// a job. `content` gets the path, whose ending can choose the format.
    pub fn export<Content: AsRef<[u8]>>(
        &mut self,
        title: &str,
        suggested_name: &str,
        content: impl FnOnce(&Worker, &Path) -> Result<Content> + Send + 'static,
    ) {
        let prompt = Prompt::on_shell(title, move |shell, name| {
            let path = shell.folder.join(typed_path(&name));
            let exists = path.exists();
            let question = format!("{} exists. Replace it?", path.display());
            let write = move |shell: &mut Shell| {
                shell.spawn_errand("Exporting", move |worker| {
                    workflow::save::write(&path, content(worker, &path)?.as_ref())?;
                    Ok(format!("Saved {}", std::path::absolute(&path)?.display()))
                });
            };
            match exists {
                true => {
                    shell.show(Pager::new("Export", question).confirm_on_shell("replace", write))
                }
                false => write(shell),
            }
        });
        self.show(prompt.filled(suggested_name));
    }
}
