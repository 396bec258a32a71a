//! Waits for a key, a job's message or a signal, and draws only after one of them.

use std::time::{Duration, Instant};

use anyhow::Result;
use crossterm::event::{Event, EventStream};
use futures_util::StreamExt;
use tokio::runtime::Builder;

use super::app::App;
use super::jobs::Message;
use super::shell::Request;
use super::terminal::Console;

const FRAME: Duration = Duration::from_millis(16);
/// How often a running job's progress is redrawn.
const PROGRESS_TICK: Duration = Duration::from_millis(100);

enum Wake {
    Input(Event),
    Job(Message),
    Tick,
    Stop,
}

pub(super) fn run(app: &mut App) -> Result<()> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let mut stop = Box::pin(runtime.block_on(async { stop_signal() })?);
    let mut console = Console::open()?;
    // `None` while an editor needs the keyboard.
    let mut events = None;
    let mut drawn = Instant::now();
    let mut draw_at = Some(drawn);
    app.settle();
    loop {
        if draw_at.is_some_and(|due| due <= Instant::now()) {
            console.draw(|frame| app.draw(frame))?;
            drawn = Instant::now();
            draw_at = (!app.shell.jobs.is_idle()).then_some(drawn + PROGRESS_TICK);
        }
        let wake = runtime.block_on(async {
            let due = draw_at.unwrap_or(drawn).into();
            tokio::select! {
                biased;
                () = &mut stop => Wake::Stop,
                event = events.get_or_insert_with(EventStream::new).next() => match event {
                    Some(Ok(event)) => Wake::Input(event),
                    _ => Wake::Stop,
                },
                Some(message) = app.shell.jobs.inbox.recv() => Wake::Job(message),
                () = tokio::time::sleep_until(due), if draw_at.is_some() => Wake::Tick,
            }
        });
        match wake {
            Wake::Input(event) => {
                app.handle(event);
                draw_at = Some(drawn);
            }
            // Streamed text is batched into frames.
            Wake::Job(message) => {
                app.receive(message);
                draw_at = Some(draw_at.map_or(drawn + FRAME, |due| due.min(drawn + FRAME)));
            }
            Wake::Tick => app.settle(),
            Wake::Stop => return Ok(()),
        }
        for request in std::mem::take(&mut app.shell.requests) {
            match request {
                Request::Quit => return Ok(()),
                Request::Abort(error) => return Err(error),
                Request::Copy(text) => console.copy(&text)?,
                Request::Suspend => console.suspend()?,
                Request::ToggleMouse => match console.toggle_mouse()? {
                    true => {
                        app.shell.say("Mouse on: wheel and clicks work, selecting text does not")
                    }
                    false => app.shell.say("Mouse off"),
                },
                Request::Edit(text, done) => {
                    events = None;
                    match console.edit(&text) {
                        Ok(text) => app.shell.deferred.push_back(done(text)),
                        Err(error) => app.shell.fail(&error),
                    }
                    // The dropped stream left a wake-up behind, and crossterm would hold back a
                    // key that it finds together with that.
                    crossterm::event::poll(Duration::ZERO)?;
                    app.settle();
                }
            }
        }
    }
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()> + use<>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hang_up = signal(SignalKind::hangup())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = hang_up.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()> + use<>> {
    Ok(std::future::pending())
}
