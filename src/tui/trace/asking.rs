//! Putting questions to the source in a job, and keeping the answers in the case.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use super::Tracing;
use super::means::Means;
use super::tree::Tree;
use crate::chain::Txid;
use crate::report::{KeptTrace, Movement};
use crate::source::{Load, Source};
use crate::text::{counted, date_time};
use crate::trace::{CoinId, Direction, Question, Start};
use crate::tui::action::Global;
use crate::tui::jobs::Worker;
use crate::tui::modal::Picker;
use crate::tui::shell::Shell;
use crate::tui::widgets::Cursor;
use crate::workflow::trace::{self, Ground};

pub(super) const TRACING: &str = "Tracing";

/// What a trace depends on, beside its question.
#[derive(PartialEq)]
pub(super) struct Setting {
    seed: Option<String>,
    source: String,
    lists: Vec<String>,
    excluded_merges: BTreeSet<Txid>,
}

/// The load of one start and direction. A change of rule asks for nothing twice.
pub(super) struct Fetching {
    key: String,
    load: Arc<Mutex<Load>>,
}

pub(super) struct Shown {
    pub ground: Ground,
    pub tree: Tree,
    pub movement: Option<Movement>,
    pub has_more: bool,
}

fn key_of(question: &Question) -> String {
    KeptTrace::key(&question.start, question.direction)
}

impl Tracing {
    pub(super) fn follow_session(&mut self, shell: &mut Shell) {
        let session = &shell.session;
        let (Some(source), exploration) = (&session.source, session.exploration.as_ref()) else {
            return;
        };
        let now = Setting {
            seed: exploration.map(|seed| seed.target.to_string()),
            source: source.name().into(),
            lists: exploration.map(|seed| seed.labels.lists.clone()).unwrap_or_default(),
            excluded_merges: session.annotations.excluded_merges.clone(),
        };
        if self.setting.as_ref() == Some(&now) {
            return;
        }
        let start = now.seed.as_ref().and_then(|seed| seed.parse::<Start>().ok());
        let same_seed = self.setting.as_ref().is_some_and(|before| before.seed == now.seed);
        (self.setting, self.fetching, self.shown) = (Some(now), None, None);
        match (self.question.take().filter(|_| same_seed), start) {
            (Some(question), _) => self.ask(question, shell),
            (None, Some(start)) => self.begin(start, Direction::Forward, shell),
            (None, None) => Self::recall(shell, |this, shell, saved| {
                saved.into_iter().take(1).for_each(|latest| this.ask(latest, shell));
            }),
        }
    }

    /// Traces an output that was given in place of a seed.
    pub fn open(&mut self, coin: CoinId, shell: &mut Shell) {
        shell.go_to(Global::Trace);
        self.follow_session(shell);
        self.begin(Start::Coin(coin), Direction::Forward, shell);
    }

    /// The questions of the case's traces, the latest first.
    fn recall(shell: &mut Shell, done: fn(&mut Self, &mut Shell, Vec<Question>)) {
        if let Some(case) = shell.session.case().cloned() {
            let saved = shell.session.saved();
            let read = move |_: &Worker| {
                saved();
                trace::questions(&case)
            };
            shell.try_spawn(TRACING, read, done);
        }
    }

    pub(super) fn pick_saved(shell: &mut Shell) {
        Self::recall(shell, |_, shell, saved| {
            let choices = saved
                .into_iter()
                .map(|asked| (format!("{:<9}{}", asked.direction, asked.start), asked));
            shell.show(Picker::new(
                "The traces in this case",
                choices,
                |this: &mut Self, shell, question| {
                    this.go_on_to(question, shell);
                },
            ));
        });
    }

    /// Traces from another start, or the other way, as it was last asked if it ever was.
    pub(super) fn begin(&mut self, start: Start, direction: Direction, shell: &mut Shell) {
        let key = KeptTrace::key(&start, direction);
        let scope = self.question.as_ref().map(|question| question.scope.clone());
        let fresh = Question::new(
            start,
            direction,
            scope.unwrap_or(shell.context.config.trace.trace_scope()),
        );
        if let Some(question) = self.asked.get(&key).cloned() {
            return self.go_on_to(question, shell);
        }
        shell.with_case(&fresh.start.to_string(), move |_: &mut Self, shell| {
            let case = shell.session.case().cloned();
            let recall =
                move |_: &Worker| Ok(case.map(|case| case.get(&key)).transpose()?.flatten());
            shell.try_spawn(TRACING, recall, move |this: &mut Self, shell, recalled| {
                this.go_on_to(recalled.unwrap_or(fresh), shell);
            });
        });
    }

    fn go_on_to(&mut self, question: Question, shell: &mut Shell) {
        self.earlier.extend(self.question.take().filter(|last| last.start != question.start));
        self.ask(question, shell);
    }

    pub(super) fn revise(&mut self, shell: &mut Shell, change: impl FnOnce(&mut Question)) {
        if let Some(mut question) = self.question.clone() {
            change(&mut question);
            self.ask(question, shell);
        }
    }

    pub(super) fn ask(&mut self, question: Question, shell: &mut Shell) {
        self.fetch_and_trace(question, false, shell);
    }

    pub(super) fn load_more(&mut self, shell: &mut Shell) {
        if let Some((_, question)) = self.on_a_server(shell) {
            self.fetch_and_trace(question, true, shell);
        }
    }

    pub(super) fn look_again(&mut self, shell: &mut Shell) {
        if let Some((source, question)) = self.on_a_server(shell) {
            source.refresh();
            (self.fetching, self.shown) = (None, None);
            self.ask(question, shell);
        }
    }

    fn on_a_server(&self, shell: &mut Shell) -> Option<(Source, Question)> {
        let server = shell.session.source.clone().filter(Source::is_live);
        if server.is_none() {
            shell.say("Only a server can be asked for more");
        }
        server.zip(self.question.clone())
    }

    fn fetch_and_trace(&mut self, question: Question, more: bool, shell: &mut Shell) {
        let Some(means) = Means::of(shell) else { return };
        let key = key_of(&question);
        let fetching = self.fetching.take().filter(|fetching| fetching.key == key);
        let load =
            fetching.map_or_else(|| Arc::new(means.source.load().into()), |fetching| fetching.load);
        self.fetching = Some(Fetching { key: key.clone(), load: Arc::clone(&load) });
        self.shown.take_if(|shown| key_of(&shown.tree.trace().question) != key);
        let settled = self.shown.as_ref().filter(|_| !means.source.is_live());
        let settled = settled.map(|shown| shown.ground.clone());
        let toggled =
            self.shown.as_ref().map(|shown| shown.tree.toggled.clone()).unwrap_or_default();
        let (first_look, comes_back) = (self.shown.is_none(), !self.asked.contains_key(&key));
        (self.question, self.problem) = (Some(question.clone()), None);

        let work = move |worker: &Worker| {
            let load = &mut load.lock().unwrap_or_else(PoisonError::into_inner);
            if more {
                load.more();
            }
            if let Some(case) = means.case.as_ref().filter(|_| comes_back) {
                trace::come_back(case, &means.source, &key)?;
            }
            trace::load_start(load, &question.start, &worker.progress);
            let questions = std::slice::from_ref(&question);
            let gather =
                || trace::gather(&worker.context, load, questions, &means.rules, &worker.progress);
            let ground = settled.map_or_else(|| means.ground(&key, gather), Ok)?;
            let traced = trace::trace(&ground, &question, &worker.progress)?;
            let case = means.case.as_ref().filter(|_| first_look && !means.replays);
            let movement = case
                .map(|case| trace::movement(case, &ground, &traced.trace))
                .transpose()?
                .flatten();
            let has_more = means.source.is_live() && load.has_more();
            anyhow::Ok(Shown {
                tree: Tree::new(traced.into(), toggled),
                ground,
                movement,
                has_more,
            })
        };
        shell.spawn(TRACING, work, |this: &mut Self, shell, shown| match (shown, &this.shown) {
            (Ok(shown), _) => this.adopt(shown, shell),
            (Err(error), Some(before)) => {
                this.question = Some(before.tree.trace().question.clone());
                shell.fail(&error);
            }
            (Err(error), None) => this.problem = Some(format!("{error:#}")),
        });
    }

    fn adopt(&mut self, mut shown: Shown, shell: &mut Shell) {
        let question = shown.tree.trace().question.clone();
        let key = key_of(&question);
        let (ground, traced, movement) =
            (shown.ground.clone(), Arc::clone(&shown.tree.traced), shown.movement.clone());
        self.asked.insert(key.clone(), question.clone());
        if let Some(Movement { moves, since, .. }) =
            movement.as_ref().filter(|found| !found.moves.is_empty())
        {
            shell.say(format!(
                "{} since {}: see the first row",
                counted(moves.len(), "change"),
                date_time(*since)
            ));
        }
        // Only looking at a replayed trace must not make it seem newly made.
        let looks_only = shell.session.replay.is_some() && self.shown.is_none();
        let kept_key = key.clone();
        shell.session.save(move |case| case.put(&key, &question));
        shell.session.save_evidence(move |case| {
            match looks_only && case.get::<KeptTrace>(&kept_key)?.is_some() {
                true => Ok(()),
                false => trace::keep_trace(case, &ground, &traced, movement.as_ref()),
            }
        });
        shell.session.source_notes = shell.session.source.iter().flat_map(Source::notes).collect();

        let anchor = self.chosen_row().and_then(|row| self.shown.as_ref()?.tree.anchor(row));
        let row = anchor.and_then(|anchor| shown.tree.find(anchor));
        shown.movement = shown.movement.or(self.shown.take().and_then(|before| before.movement));
        self.shown = Some(shown);
        if row.is_none() {
            self.rows = Cursor::default();
        }
        self.choose(row.unwrap_or(0));
    }

    pub(super) fn forget(&mut self, shell: &mut Shell) {
        if let Some(key) = self.question.as_ref().map(key_of) {
            shell.session.save_evidence(move |case| trace::forget_trace(case, &key));
            shell.say("This trace is left out of the report, until you trace it again");
        }
    }
}
