//! The workbench. A [`screen::Screen`] turns actions into changes of its state and draws it; the
//! [`shell::Shell`] holds what screens share, and runs their slow work as jobs.

pub mod action;
pub mod analysis;
mod app;
mod casework;
mod chrome;
mod event_loop;
pub mod headless;
pub mod jobs;
pub mod keymap;
pub mod modal;
mod opening;
mod saver;
pub mod screen;
pub mod session;
pub mod shell;
mod terminal;
pub mod theme;
pub mod widgets;

pub mod ask;
pub mod communities;
pub mod layers;
pub mod queue;
pub mod start;
pub mod trace;

use std::io::{IsTerminal, stdin, stdout};

use anyhow::{Result, ensure};

use crate::config::Config;
use crate::workflow::Context;
pub use app::App;
pub use opening::{Opening, Subject};

pub fn run(context: Context, opening: Opening) -> Result<()> {
    check_keys(&context.config)?;
    opening.check(&context)?;
    ensure!(
        stdin().is_terminal() && stdout().is_terminal(),
        "the workbench needs a terminal; in a script or a pipe, use a command such as `hoplens show`"
    );
    let mut app = launch(context, opening)?;
    let ended = event_loop::run(&mut app);
    ended.and(app.close())
}

/// Fails on an unknown action or key, and on two actions that share a key.
pub fn check_keys(config: &Config) -> Result<()> {
    keymap::Keymap::new(&config.keys, &app::all_actions()).map(drop)
}

fn launch(context: Context, opening: Opening) -> Result<App> {
    let mut app = App::new(context)?;
    opening.launch(&mut app.shell);
    Ok(app)
}
