//! Opening seeds, loading more of them, and going back.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use super::Layers;
use crate::source::{Load, Source};
use crate::store::case::Seed;
use crate::tui::action::Global;
use crate::tui::jobs::Worker;
use crate::tui::session::subject;
use crate::tui::shell::Shell;
use crate::workflow::Context;
use crate::workflow::case::{self, Replay};
use crate::workflow::explore::{self, Exploration, Size, Target};

const LOADING: &str = "Loading";

/// One opened seed, as Esc brings it back.
pub(super) struct Visit {
    pub arrival: Arrival,
    /// The CETraS target.
    pub nodes: usize,
    /// The address or txid that the cursor was on when another seed was opened.
    chosen: Option<String>,
}

#[derive(Clone)]
pub(super) struct Arrival {
    pub exploration: Arc<Exploration>,
    pub has_more: bool,
    fetcher: Fetcher,
    notes: Vec<String>,
    /// False while layers are still arriving.
    settled: bool,
}

/// A seed's load, which later jobs continue.
#[derive(Clone)]
struct Fetcher {
    source: Source,
    load: Arc<Mutex<Load>>,
}

/// What to do to a load before exploring it again.
pub(super) enum Further {
    Nothing,
    More,
    Expand(String),
}

struct Request {
    target: Target,
    size: Option<Size>,
    further: Further,
    replay: Option<Replay>,
}

impl Layers {
    pub(in crate::tui) fn open(
        &mut self,
        target: Target,
        size: Option<Size>,
        at_launch: bool,
        shell: &mut Shell,
    ) {
        let source = shell.session.source.clone();
        let request = Request {
            target,
            size,
            further: Further::Nothing,
            replay: shell.session.replay.clone(),
        };
        self.run(request, at_launch, shell, move |request, context| {
            let key = Seed::evidence_key(&request.target.key());
            let source = match (&request.replay, source) {
                (Some(replay), _) => replay.source_for(&key, context)?,
                (None, source) => {
                    source.unwrap_or_else(|| Source::from_records("no source", Vec::new()))
                }
            };
            Ok(Fetcher { load: Arc::new(source.load().into()), source })
        });
    }

    /// Explores the seed again, as after a change of labels or of reach.
    pub(in crate::tui) fn reload(&mut self, shell: &mut Shell) {
        self.go_further(Further::Nothing, shell);
    }

    pub(super) fn go_further(&mut self, further: Further, shell: &mut Shell) {
        let Some(Arrival { exploration, fetcher, .. }) =
            self.visits.last().map(|visit| visit.arrival.clone())
        else {
            return;
        };
        let (target, replay) = (exploration.target.clone(), shell.session.replay.clone());
        self.run(Request { target, size: None, further, replay }, false, shell, |_, _| Ok(fetcher));
    }

    fn run(
        &mut self,
        request: Request,
        at_launch: bool,
        shell: &mut Shell,
        fetcher: impl FnOnce(&Request, &mut Context) -> Result<Fetcher> + Send + 'static,
    ) {
        let size = request.size;
        let work = move |worker: &Worker| {
            let mut context = worker.context.clone();
            let fetcher = fetcher(&request, &mut context)?;
            fetcher.fetch(&request, &context, worker)
        };
        shell.spawn(LOADING, work, move |this: &mut Self, shell, arrival| match arrival {
            Ok(arrival) => this.arrive(arrival, size, shell),
            Err(error) => shell.fail_opening(error, at_launch && this.visits.is_empty()),
        });
    }

    pub(super) fn is_loading(&self, shell: &Shell) -> bool {
        shell.progress(LOADING).is_some()
    }

    pub(super) fn cancel_loading(&self, shell: &mut Shell) -> bool {
        shell.cancel(LOADING)
    }

    fn arrive(&mut self, arrival: Arrival, size: Option<Size>, shell: &mut Shell) {
        let name = match &arrival.exploration.target {
            Target::File(path) => path.file_stem().unwrap_or_default().display().to_string(),
            target => target.to_string(),
        };
        // The case comes first, since its pins shape the sample.
        shell.with_case(&name, move |this: &mut Self, shell| this.show(arrival, size, shell));
    }

    fn show(&mut self, arrival: Arrival, size: Option<Size>, shell: &mut Shell) {
        arrival.record(shell);
        let chosen = self
            .chosen()
            .zip(self.visits.last())
            .map(|(id, visit)| subject(&visit.arrival.exploration, id));
        match self.visits.last_mut() {
            Some(visit) if Arc::ptr_eq(&visit.arrival.fetcher.load, &arrival.fetcher.load) => {
                (visit.arrival, visit.chosen) = (arrival, chosen);
            }
            previous => {
                let nodes = match (size, &previous, &arrival.exploration.target) {
                    (Some(Size::Nodes(nodes)), ..) => nodes,
                    (Some(Size::Whole), ..) | (None, _, Target::File(_)) => usize::MAX,
                    (_, Some(previous), _) if previous.nodes < usize::MAX => previous.nodes,
                    _ => shell.context.config.sampling.nodes.get(),
                };
                previous.into_iter().for_each(|previous| previous.chosen = chosen.clone());
                let focus = arrival.exploration.focus.map(|id| subject(&arrival.exploration, id));
                self.visits.push(Visit { arrival, nodes, chosen: focus });
                shell.go_to(Global::Layers);
            }
        }
        self.enter_visit(shell);
        if let Some(Size::Budget(budget)) = size {
            self.budget = Some(budget);
            self.fit(shell);
        }
    }

    /// False if this is the first seed.
    pub(super) fn leave_visit(&mut self, shell: &mut Shell) -> bool {
        let can = self.visits.len() > 1;
        if can {
            shell.jobs.abandon(|job| job == LOADING);
            self.visits.pop();
            self.enter_visit(shell);
        }
        can
    }

    fn enter_visit(&mut self, shell: &mut Shell) {
        let Some(Visit { arrival, chosen, .. }) = self.visits.last() else { return };
        let exploration = arrival.exploration.clone();
        let chosen =
            chosen.as_ref().and_then(|chosen| crate::tui::session::find(&exploration, chosen));
        shell.session.source_notes = arrival.notes.clone();
        shell.session.exploration = Some(exploration.clone());
        shell.update_analysis();
        *self = Self {
            visits: std::mem::take(&mut self.visits),
            budget: self.budget,
            ..Self::default()
        };
        self.sample_with(None, chosen, chosen.or(Some(exploration.subgraph.seed().id)), shell);
        shell.deferred.push_back(Box::new(|app| {
            app.screens.iter_mut().for_each(|screen| screen.seed_changed(&mut app.shell));
        }));
    }
}

impl Fetcher {
    fn fetch(&self, request: &Request, context: &Context, worker: &Worker) -> Result<Arrival> {
        let mut load = self.load.lock().unwrap_or_else(PoisonError::into_inner);
        match &request.further {
            Further::Nothing => {}
            Further::More => load.more(),
            Further::Expand(address) => load.expand(address, &worker.progress),
        }
        let arrival = |exploration, has_more, settled| {
            super::sampling::load_vocabularies(&context.config);
            let (fetcher, notes) = (self.clone(), self.source.notes());
            Arrival { exploration: Arc::new(exploration), has_more, fetcher, notes, settled }
        };
        let explored =
            explore::explore(context, &mut load, &request.target, &worker.progress, |ledger| {
                // A failure here comes again at the end, where it is shown.
                if let Ok(early) =
                    explore::from_ledger(context, ledger, &request.target, &worker.progress)
                {
                    let (early, size) = (arrival(early, true, false), request.size);
                    worker
                        .post(move |layers: &mut Layers, shell| layers.arrive(early, size, shell));
                }
            });
        Ok(arrival(explored?, self.source.is_live() && load.has_more(), true))
    }
}

impl Arrival {
    fn record(&self, shell: &Shell) {
        let target = self.exploration.target.key();
        shell.session.save(move |case| case.put(&target, &Seed { target: target.clone() }));
        let (exploration, source) =
            (self.exploration.clone(), self.fetcher.source.name().to_owned());
        // A replayed case already holds these transactions.
        if self.settled && (shell.session.replay.is_none() || exploration.ledger.is_none()) {
            shell.session.save_evidence(move |case| case::keep(case, &source, &exploration));
        }
    }

    pub fn host(&self) -> Option<&str> {
        self.fetcher
            .source
            .hosts()
            .first()
            .filter(|_| self.fetcher.source.is_live())
            .map(String::as_str)
    }
}
