//! Taking over the terminal, and giving it back whatever happens.

use std::io::{Write, stdout};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};

type Output = CrosstermBackend<std::io::BufWriter<std::io::Stdout>>;

pub(super) struct Console {
    terminal: Terminal<Output>,
    mouse: bool,
}

impl Console {
    pub fn open() -> Result<Self> {
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));
        let mut console = Self { terminal: fresh_terminal()?, mouse: false };
        console.take_over()?;
        Ok(console)
    }

    fn take_over(&mut self) -> Result<()> {
        terminal::enable_raw_mode()?;
        execute!(
            stdout(),
            EnterAlternateScreen,
            terminal::Clear(terminal::ClearType::All),
            EnableBracketedPaste
        )?;
        if self.mouse {
            execute!(stdout(), EnableMouseCapture)?;
        }
        // A fresh one assumes an empty screen, and so repaints all of it.
        self.terminal = fresh_terminal()?;
        Ok(())
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> Result<()> {
        self.terminal.draw(draw)?;
        Ok(())
    }

    /// Returns whether the mouse is now on.
    pub fn toggle_mouse(&mut self) -> Result<bool> {
        self.mouse = !self.mouse;
        match self.mouse {
            true => execute!(stdout(), EnableMouseCapture)?,
            false => execute!(stdout(), DisableMouseCapture)?,
        }
        Ok(self.mouse)
    }

    pub fn copy(&self, text: &str) -> Result<()> {
        Ok(execute!(stdout(), CopyToClipboard::to_clipboard_from(text))?)
    }

    pub fn suspend(&mut self) -> Result<()> {
        restore();
        #[cfg(unix)]
        signal_hook::low_level::raise(signal_hook::consts::SIGTSTP)?;
        self.take_over()
    }

    pub fn edit(&mut self, text: &str) -> Result<String> {
        let editor = std::env::var("VISUAL").or_else(|_| std::env::var("EDITOR"));
        let words = shell_words::split(&editor.unwrap_or_default())?;
        let Some((program, arguments)) = words.split_first() else {
            bail!("set EDITOR to the editor that you want");
        };
        let mut file = tempfile::Builder::new().prefix("hoplens-").suffix(".txt").tempfile()?;
        file.write_all(text.as_bytes())?;
        restore();
        let status = Command::new(program).args(arguments).arg(file.path()).status();
        self.take_over()?;
        let status = status.with_context(|| format!("cannot start {program}"))?;
        ensure!(status.success(), "{program} ended with {status}, so the text is unchanged");
        Ok(std::fs::read_to_string(file.path())?)
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        restore();
    }
}

fn fresh_terminal() -> std::io::Result<Terminal<Output>> {
    Terminal::new(CrosstermBackend::new(std::io::BufWriter::with_capacity(1 << 16, stdout())))
}

/// Ignores errors: after a hang-up there is no terminal left to restore.
fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ = execute!(
            stdout(),
            DisableMouseCapture,
            DisableBracketedPaste,
            LeaveAlternateScreen,
            cursor::Show
        );
        let _ = terminal::disable_raw_mode();
    }
}
