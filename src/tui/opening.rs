//! Opening a source, a case and a seed, from the command line or from the start screen.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Result;

use super::action::Global;
use super::app::App;
use super::jobs::Worker;
use super::layers::Layers;
use super::queue::Queue;
use super::screen::Screen;
use super::shell::{Request, Shell};
use super::start::Start;
use super::trace::Tracing;
use super::widgets::typed_path;
use crate::chain::Txid;
use crate::demo;
use crate::progress::Cancelled;
use crate::report::KeptTrace;
use crate::source::Source;
use crate::store::case::{Case, Seed};
use crate::trace::CoinId;
use crate::triage::Alerts;
use crate::workflow::case::{self, Annotations, Replay, Settings};
use crate::workflow::explore::{Size, Target};
use crate::workflow::source::{self, DEMO, Options};
use crate::workflow::{Context, triage};

const OPENING: &str = "Opening";

#[derive(Debug, Clone, Default)]
pub struct Opening {
    pub subject: Option<Subject>,
    /// With an empty `from`, the source stays as it is.
    pub source: Options,
    pub size: Option<Size>,
    /// It was asked for on the command line, so a failure ends the program.
    pub at_launch: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Subject {
    Seed(Target),
    /// An output, which is traced.
    Coin(CoinId),
    Case(PathBuf),
    /// Addresses for the Queue, in a file or already read.
    ListFile(PathBuf),
    List(Alerts),
}

impl FromStr for Subject {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let path = typed_path(text);
        let is_case =
            path.extension().is_some_and(|ending| ending == "hoplens") || Case::is_case(&path);
        match is_case {
            true => Ok(Self::Case(path)),
            false if triage::is_list(&path) => Ok(Self::ListFile(path)),
            false if path.exists() => path.to_string_lossy().parse().map(Self::Seed),
            false if text.split_once(':').is_some_and(|(txid, _)| txid.parse::<Txid>().is_ok()) => {
                Ok(Self::Coin(text.parse()?))
            }
            false => text.parse().map(Self::Seed),
        }
    }
}

struct Opened {
    case: Case,
    annotations: Annotations,
    has_traces: bool,
    /// Why the case lives in memory only.
    unsaved: Option<anyhow::Error>,
}

impl Opened {
    /// A read-only home must not keep anyone from looking; a case that was named must open.
    fn by_name(context: &Context, name: &str) -> Result<Self> {
        match case::open(context, name).and_then(Self::new) {
            Err(error) if context.case_file.is_none() => {
                let unsaved = Some(error.context("nothing that you do will be saved"));
                Ok(Self { unsaved, ..Self::new(Case::unsaved()?)? })
            }
            opened => opened,
        }
    }

    fn new(case: Case) -> Result<Self> {
        let has_traces = !case.all::<KeptTrace>()?.is_empty();
        Ok(Self { annotations: Annotations::read(&case)?, has_traces, case, unsaved: None })
    }

    fn adopt(self, shell: &mut Shell) {
        (shell.session.case, shell.session.annotations) = (Some(self.case), self.annotations);
        shell.session.unsaved = self.unsaved.is_some();
        self.unsaved.inspect(|error| shell.fail(error));
    }
}

impl Opening {
    pub fn demo() -> Self {
        let seed = Target::Address(demo::economy().seed.as_str().into());
        Self { subject: Some(Subject::Seed(seed)), source: Options::of(DEMO), ..Self::default() }
    }

    /// What can be refused without reading or asking anything.
    pub(super) fn check(&self, context: &Context) -> Result<()> {
        if !self.source.from.is_empty() {
            source::check(&context.config, &self.source)?;
        }
        Ok(())
    }

    pub(super) fn launch(mut self, shell: &mut Shell) {
        self.at_launch = true;
        let named_case = shell.context.case_file.clone().filter(|path| path.exists());
        let is_demo = matches!(&self.source.from[..], [only] if only.eq_ignore_ascii_case(DEMO));
        let demo_seed = is_demo.then(|| Self::demo().subject).flatten();
        self.subject = self.subject.or(named_case.map(Subject::Case)).or(demo_seed);
        self.begin(shell);
    }

    pub(super) fn begin(self, shell: &mut Shell) {
        let has_source = shell.session.source.is_some() || !self.source.from.is_empty();
        match &self.subject {
            Some(Subject::Seed(Target::Address(_) | Target::Transaction(_)) | Subject::Coin(_))
                if !has_source =>
            {
                shell.tell(move |start: &mut Start, shell| start.pick_source(self, shell));
            }
            None if self.source.from.is_empty() => {}
            _ => {
                let (options, at_launch) = (self.source.clone(), self.at_launch);
                let open = move |worker: &Worker| match options.from.is_empty() {
                    true => Ok(None),
                    false => source::open(&worker.context, &options, &worker.progress).map(Some),
                };
                shell.spawn(OPENING, open, move |_: &mut Start, shell, source| match source {
                    Ok(source) => {
                        shell.deferred.push_back(Box::new(|app| self.with_source(source, app)))
                    }
                    Err(error) => shell.fail_opening(error, at_launch),
                });
            }
        }
    }

    fn with_source(self, source: Option<Source>, app: &mut App) {
        let session = &app.shell.session;
        // The demo, a replay and real data never share a case.
        let other_world = source.as_ref().is_some_and(|source| {
            session.case.is_some()
                && (source.is_simulated() != session.is_simulated() || session.replay.is_some())
        });
        if other_world || matches!(self.subject, Some(Subject::Case(_))) {
            app.reset();
        }
        let (shell, replays) = (&mut app.shell, source.is_none());
        shell.session.source = source.or(shell.session.source.take());
        match self.subject.clone() {
            Some(Subject::Seed(target)) => shell.tell(move |layers: &mut Layers, shell| {
                layers.open(target, self.size, self.at_launch, shell);
            }),
            Some(Subject::Coin(coin)) => {
                shell.tell(move |tracing: &mut Tracing, shell| tracing.open(coin, shell))
            }
            Some(Subject::Case(path)) => self.open_case(path, replays, shell),
            Some(Subject::ListFile(path)) => {
                Queue::open_file(path, !replays, self.at_launch, shell);
            }
            Some(Subject::List(alerts)) => {
                shell.tell(move |queue: &mut Queue, shell| queue.open(alerts, !replays, shell));
            }
            None => {}
        }
    }

    /// Without a source of its own, the case replays the evidence that it holds.
    fn open_case(self, path: PathBuf, replays: bool, shell: &mut Shell) {
        let saved = shell.session.saved();
        let read = move |worker: &Worker| {
            saved();
            let case = Case::open(&path)?;
            let settings = case.get::<Settings>(Settings::KEY)?;
            let shown = settings.as_ref().and_then(|settings| settings.shown.clone());
            let last = case.all::<Seed>()?.pop().map(|seed| seed.key);
            let seed = shown.as_ref().map(|(seed, _)| seed.clone()).or(last);
            let target =
                seed.map(|seed| case::stored_target(&worker.context, &case, &seed)).transpose()?;
            let replay = replays.then(|| Replay::new(&case)).transpose()?;
            anyhow::Ok((
                Opened::new(case)?,
                settings,
                replay,
                target,
                shown.map(|(_, nodes)| Size::Nodes(nodes)),
            ))
        };
        shell.spawn(OPENING, read, move |layers: &mut Layers, shell, read| match read {
            Ok((opened, settings, replay, target, size)) => {
                let has_traces = opened.has_traces;
                opened.adopt(shell);
                settings.inspect(|settings| settings.apply(&mut shell.context.config));
                if let Some(replay) = &replay {
                    shell.session.source = Some(replay.source.clone());
                    shell.context.case_labels = Some(replay.labels.clone());
                }
                shell.session.replay = replay;
                match target {
                    Some(target) => layers.open(target, self.size.or(size), false, shell),
                    None if has_traces => shell.go_to(Global::Trace),
                    None => shell.go_to(Global::Queue),
                }
            }
            Err(error) => shell.fail_opening(error, self.at_launch),
        });
    }
}

impl Shell {
    /// Makes this the seed and shows its layers; Esc there goes back.
    pub fn open_seed(&mut self, target: Target) {
        Opening { subject: Some(Subject::Seed(target)), ..Opening::default() }.begin(self);
    }

    /// Runs `then` once a case is open. If none is, the case called `name` is opened or begun.
    pub fn with_case<S: Screen>(
        &mut self,
        name: &str,
        then: impl FnOnce(&mut S, &mut Shell) + Send + 'static,
    ) {
        if self.session.case.is_some() {
            return self.tell(then);
        }
        let simulated = self.session.source.as_ref().is_some_and(Source::is_simulated);
        let name = if simulated { DEMO } else { name }.to_owned();
        let open = move |worker: &Worker| Opened::by_name(&worker.context, &name);
        self.try_spawn("Opening the case", open, |screen, shell, opened| {
            opened.adopt(shell);
            then(screen, shell);
        });
    }

    pub(super) fn fail_opening(&mut self, error: anyhow::Error, at_launch: bool) {
        match at_launch && !error.chain().any(|cause| cause.is::<Cancelled>()) {
            true => self.requests.push(Request::Abort(error)),
            false => self.fail(&error),
        }
    }
}
