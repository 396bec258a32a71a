//! Opening a list, screening it, and reading a case's queue back.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::view::View;
use super::{Action, Queue};
use crate::chain::Ledger;
use crate::source::Source;
use crate::store::case::Case;
use crate::text::counted;
use crate::triage::{self as model, Alerts, Effort, Work};
use crate::tui::action::Global;
use crate::tui::jobs::Worker;
use crate::tui::modal::{Pager, Picker, Prompt};
use crate::tui::shell::Shell;
use crate::tui::start::Start;
use crate::tui::widgets::typed_path;
use crate::tui::{Opening, Subject};
use crate::workflow::triage::{self, Options};

pub(super) const SCREENING: &str = "Screening the list";
pub(super) const READING: &str = "Reading the list";

#[derive(Default)]
pub(super) struct Fetching {
    /// The case's queue has been asked for, or a list was opened in its place.
    begun: bool,
    /// The list is screened as soon as the session has a source.
    awaits_source: bool,
}

pub(super) fn ask_for_file(shell: &mut Shell) {
    let prompt = Prompt::on_shell("File of addresses", |shell, text| {
        open(Subject::ListFile(typed_path(&text)), shell)
    });
    shell.show(prompt.explained("A CSV, TSV, xlsx or plain list. Its other columns are kept."));
}

pub(in crate::tui) fn open_pasted(text: &str, shell: &mut Shell) {
    let text = text.to_owned();
    shell.try_spawn(
        READING,
        move |_| triage::pasted(&text),
        |_: &mut Queue, shell, alerts| {
            open(Subject::List(alerts), shell);
        },
    );
}

/// What Enter does on the empty screen.
pub(super) fn open_first(shell: &mut Shell) -> bool {
    match shell.session.is_simulated().then(triage::demo_alerts) {
        Some(Ok(alerts)) => open(Subject::List(alerts), shell),
        Some(Err(error)) => shell.fail(&error),
        None => ask_for_file(shell),
    }
    true
}

fn open(subject: Subject, shell: &mut Shell) {
    Opening { subject: Some(subject), ..Opening::default() }.begin(shell);
}

fn pick_source(subject: Option<Subject>, shell: &mut Shell) {
    let opening = Opening { subject, ..Opening::default() };
    shell.tell(|start: &mut Start, shell| start.pick_source(opening, shell));
}

impl Queue {
    pub(in crate::tui) fn open_file(
        path: PathBuf,
        agreed: bool,
        at_launch: bool,
        shell: &mut Shell,
    ) {
        let read = move |_: &Worker| triage::read(&path, None);
        shell.spawn(READING, read, move |this: &mut Self, shell, alerts| match alerts {
            Ok(alerts) => this.open(alerts, agreed, shell),
            Err(error) => shell.fail_opening(error, at_launch),
        });
    }

    /// Shows what the label lists say at once, then screens against the source. `agreed` says
    /// that the source was chosen for this very list.
    pub(in crate::tui) fn open(&mut self, alerts: Alerts, agreed: bool, shell: &mut Shell) {
        let demo = shell.session.source.as_ref().filter(|source| source.is_simulated());
        let is_foreign = |demo: Arc<Ledger>| {
            alerts.addresses().iter().all(|address| demo.find_address(address).is_none())
        };
        // Neither the demo nor an old case's evidence can answer for a new list.
        if !agreed
            && (shell.session.replay.is_some()
                || demo.and_then(|demo| demo.whole().ok()).is_some_and(is_foreign))
        {
            return pick_source(Some(Subject::List(alerts)), shell);
        }
        self.fetching = Fetching { begun: true, awaits_source: false };
        shell.go_to(Global::Queue);
        let name = format!("{:.60}-{:.8}", alerts.name, alerts.sha256);
        shell.with_case(&name, move |_: &mut Self, shell| {
            let (Some(case), saved) = (shell.session.case().cloned(), shell.session.saved()) else {
                return;
            };
            let simulated = shell.session.is_simulated();
            let first_look = move |worker: &Worker| {
                saved();
                let queue = match case.get(&model::Queue::key(&alerts))? {
                    Some(kept) => Arc::new(kept),
                    None => {
                        let why = "its source has not been searched yet";
                        let queue = triage::by_lists(
                            &worker.context,
                            alerts,
                            simulated,
                            why,
                            &worker.progress,
                        )?
                        .queue;
                        triage::keep(&case, &queue)?;
                        queue
                    }
                };
                Ok((View::new(queue, None), Work::read(&case)?))
            };
            // Under the same name, so that it ends the screening of any earlier list.
            shell.try_spawn(SCREENING, first_look, move |this: &mut Self, shell, (view, work)| {
                this.work = work;
                this.show(view);
                this.screen(Effort::default(), agreed, shell);
            });
        });
    }

    pub(super) fn follow_session(&mut self, shell: &mut Shell) {
        if self.fetching.awaits_source && shell.session.source.is_some() {
            self.screen(Effort::default(), false, shell);
        }
        if self.fetching.begun {
            return;
        }
        let Some(case) = shell.session.case().cloned() else { return };
        self.fetching.begun = true;
        let read = move |_: &Worker| {
            let view = model::Queue::all(&case)?.pop().map(|queue| View::new(queue.into(), None));
            Ok((view, Work::read(&case)?))
        };
        shell.try_spawn(SCREENING, read, |this: &mut Self, _, (view, work)| {
            this.work = work;
            if let Some(view) = view {
                this.show(view);
            }
        });
    }

    /// A new screening of the same list keeps the marks, the undo history and a moved cursor.
    fn show(&mut self, mut view: View) {
        let chosen = self.chosen().filter(|_| self.cursor.selected > 0);
        let earlier =
            self.view.take().filter(|old| old.queue.alerts.rows == view.queue.alerts.rows);
        view.arrange(self.order);
        let kept = chosen.filter(|_| earlier.is_some());
        match earlier {
            Some(earlier) => view.marked = earlier.marked,
            None => self.undo.clear(),
        }
        self.open_rows = view.shown.iter().filter(|&&row| self.is_open(&view, row)).count();
        self.view = Some(view);
        match kept {
            Some(row) => self.go_to_row(row),
            None if self.seek(0, false, Self::is_open) => {}
            None => self.choose(0),
        }
    }

    pub(super) fn go_further(&mut self, deeper: bool, shell: &mut Shell) {
        if shell.session.replay.is_some() {
            let case =
                shell.session.case().and_then(Case::path).map(|path| Subject::Case(path.into()));
            shell.say(format!(
                "Choose a source for this case, then press {} again",
                shell.keys.key(Action::More)
            ));
            return pick_source(case, shell);
        }
        let Some(queue) = self.view.as_ref().map(|view| &view.queue) else { return };
        let longer = !deeper && queue.source.is_some();
        self.screen(Effort { deeper: deeper.into(), longer: longer.into() }, false, shell);
    }

    /// A server learns the whole list, so it is named first unless it was chosen for it.
    fn screen(&mut self, more: Effort, agreed: bool, shell: &mut Shell) {
        self.fetching.awaits_source = shell.session.source.is_none();
        let Some(view) = &self.view else { return };
        let Some(source) = shell.session.source.clone() else { return pick_source(None, shell) };
        let (queue, hosts) = (Arc::clone(&view.queue), source.hosts().join(", "));
        if agreed || !source.is_live() {
            return Self::start(queue, more, source, shell);
        }
        let addresses = counted(queue.results.len(), "address");
        let text = format!(
            "This asks {hosts} about {addresses}, so it learns that you are interested in them."
        );
        let start = move |shell: &mut Shell| Self::start(queue, more, source, shell);
        shell.show(Pager::new("Screen the list", text).confirm_on_shell("fetch", start));
    }

    fn start(queue: Arc<model::Queue>, more: Effort, source: Source, shell: &mut Shell) {
        let config = &shell.context.config;
        let options = Options {
            effort: Effort {
                deeper: queue.effort.deeper.saturating_add(more.deeper),
                longer: queue.effort.longer.saturating_add(more.longer),
            },
            one_budget: source.budget() != Some(config.loading.max_requests),
            rules: config.wallet_rules(shell.session.annotations.excluded_merges.iter().copied()),
        };

        let work = move |worker: &Worker| -> Result<_> {
            let mut load = source.load();

            let triaged = triage::screen(
                &worker.context,
                queue.alerts.clone(),
                &mut load,
                &options,
                &worker.progress,
            )?;
            let gaps = &triaged.queue.gaps;
            ensure!(
                !triaged.queue.is_poorer_than(&queue),
                "{}: {}",
                triage::POORER,
                gaps.iter().join("; ")
            );
            let view = View::new(Arc::clone(&triaged.queue), Some(Arc::clone(&triaged.ledger)));
            Ok((view, triaged, source.notes()))
        };
        shell.try_spawn(SCREENING, work, |this: &mut Self, shell, (view, triaged, notes)| {
            let queue = Arc::clone(&triaged.queue);
            shell.session.save(move |case| triage::keep(case, &queue));
            shell.session.save_evidence(move |case| triage::keep_evidence(case, &triaged));
            shell.session.source_notes = notes;
            this.show(view);
        });
    }

    pub(super) fn pick_list(&self, shell: &mut Shell) {
        let (Some(case), saved) = (shell.session.case().cloned(), shell.session.saved()) else {
            return;
        };
        let read = move |_: &Worker| {
            saved();
            let views = model::Queue::all(&case)?
                .into_iter()
                .rev()
                .map(|queue| View::new(queue.into(), None));
            Ok(views.collect::<Vec<_>>())
        };
        shell.try_spawn(READING, read, |_: &mut Self, shell, views| {
            let rows = views
                .into_iter()
                .map(|view| (format!("{}: {}", view.queue.alerts.name, view.tally), view));
            shell.show(Picker::new("Lists in this case", rows, |this: &mut Self, shell, view| {
                shell.jobs.abandon(|name| name == SCREENING);
                this.fetching = Fetching { begun: true, awaits_source: false };
                this.show(view);
            }));
        });
    }
}
