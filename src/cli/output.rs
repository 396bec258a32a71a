//! Data goes to standard output; progress, gaps and errors go to standard error.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use signal_hook::consts::TERM_SIGNALS;

use crate::chain::{Gap, GapKind};
use crate::progress::Progress;
use crate::text::{plain, plain_line};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// A source or model failed part-way, and the output says what is missing.
    Partial,
}

/// Wrong usage that only shows after the arguments are parsed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `data` under `--json`, and otherwise its text, without control characters.
    pub fn print(&self, data: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let text = match self.json {
            true => serde_json::to_string_pretty(data)?,
            false => text(),
        };
        let text = plain(&text);
        writeln!(io::stdout().lock(), "{}", text.strip_suffix('\n').unwrap_or(&text))?;
        Ok(())
    }

    pub fn note(&self, note: impl AsRef<str>) {
        // With standard error gone there is nobody left to tell.
        let _ = writeln!(io::stderr(), "{}", plain_line(note.as_ref()));
    }

    /// Names each gap, and says how the command ends because of them.
    pub fn gaps(&self, gaps: &[Gap]) -> Outcome {
        for gap in gaps {
            self.note(format!("gap: {gap}"));
        }
        match gaps.iter().any(|gap| gap.kind == GapKind::Failure) {
            true => Outcome::Partial,
            false => Outcome::Done,
        }
    }

    /// Runs slow work, under a progress bar if standard error is a terminal.
    pub fn with_progress<T>(&self, work: impl FnOnce(&Progress) -> T) -> T {
        let progress = &Progress::default();
        if !io::stderr().is_terminal() {
            return work(progress);
        }
        std::thread::scope(|scope| {
            let (_running, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                let bar = ProgressBar::no_length();
                while goes_on(&ended) {
                    draw(&bar, progress);
                }
                bar.finish_and_clear();
            });
            work(progress)
        })
    }

    /// For work that is paid for: Ctrl-C cancels it, and the command goes on with what it has.
    pub fn with_cancellation<T>(&self, work: impl FnOnce(&Progress) -> Result<T>) -> Result<T> {
        let stop = &stop_flag()?;
        self.with_progress(|progress| {
            std::thread::scope(|scope| {
                let (_running, ended) = mpsc::channel::<()>();
                scope.spawn(move || {
                    while goes_on(&ended) {
                        if stop.load(Relaxed) {
                            progress.cancel();
                        }
                    }
                });
                work(progress)
            })
        })
    }
}

/// From now on a first Ctrl-C or SIGTERM only sets this flag. A second ends the program.
pub fn stop_flag() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register_conditional_default(signal, stop.clone())?;
        signal_hook::flag::register(signal, stop.clone())?;
    }
    Ok(stop)
}

/// Waits a moment, or until the sender is dropped.
fn goes_on(ended: &mpsc::Receiver<()>) -> bool {
    ended.recv_timeout(Duration::from_millis(150)) == Err(RecvTimeoutError::Timeout)
}

fn draw(bar: &ProgressBar, progress: &Progress) {
    let now = progress.snapshot();
    let template = match now.total {
        Some(_) => "{spinner} {msg} {wide_bar} {percent}%",
        None => "{spinner} {msg}",
    };
    bar.set_style(ProgressStyle::with_template(template).expect("a fixed template"));
    bar.set_length(now.total.unwrap_or(0));
    bar.set_position(now.done);
    bar.set_message(plain_line(&now.stage).into_owned());
    bar.tick();
}

pub fn exit_code(result: Result<Outcome>) -> ExitCode {
    let closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match result {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Partial) => ExitCode::from(3),
        Err(error) if error.downcast_ref().is_some_and(closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            Output { json: false }.note(format!("hoplens: {error:#}"));
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}
