use std::io::{IsTerminal, stdin};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, ensure};
use crossterm::event::{self, KeyCode, KeyModifiers};
use crossterm::terminal;
use itertools::Itertools;

use super::Showing;
use crate::cli::output::{Outcome, Output, Usage, stop_flag};
use crate::eval::Grade;
use crate::workflow::Context;
use crate::workflow::eval::{self, Grading, Trait};

const OTHER_KEYS: &str =
    "g graph · s skip · u back · q quit    ✓ confirmed  ✗ wrong  ? unverifiable";

/// Grade the traits of a level 2 run, one key each, without seeing whose they are
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hoplens eval grade traits.jsonl")]
pub struct Args {
    /// From `eval run --level 2`; each grade is added to it at once
    file: PathBuf,
    /// Also the traits that have a grade
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    showing: Showing,
}

impl Args {
    pub fn run(self, context: &Context, output: &Output) -> Result<Outcome> {
        ensure!(stdin().is_terminal(), Usage("grading needs a terminal".into()));
        let mut grading = Grading::open(context, &self.file, self.all)?;
        let (stop, count) = (stop_flag()?, grading.traits.len());
        let (mut at, mut shown) = (0, None);
        while let Some(one) = grading.traits.get(at) {
            if shown.replace(at) != Some(at) {
                show(one, &format!("{} of {count}", at + 1), output);
            }
            match key(&stop)? {
                'q' => break,
                's' => at += 1,
                'u' => at = at.saturating_sub(1),
                'g' => {
                    one.graph.lines().for_each(|line| output.note(line));
                    shown = None;
                }
                digit @ '1'..='4' => {
                    let grade = Grade::ALL[digit as usize - '1' as usize];
                    grading.give(at, grade)?;
                    output.note(format!("→ {grade}"));
                    at += 1;
                }
                _ => {}
            }
        }
        output.note("");
        self.showing.show(&eval::score(context, &self.file)?, output)
    }
}

fn show(one: &Trait, place: &str, output: &Output) {
    let grade = one.grade.map(|grade| format!(" · graded {grade}")).unwrap_or_default();
    let keys =
        (1..).zip(Grade::ALL).map(|(key, grade)| format!("{key} {}", grade.meaning())).join(" · ");
    let text = format!(
        "\n== {place} · {}{grade}\n{}\n\n{keys}\n{OTHER_KEYS}",
        one.item(),
        one.reading.marked()
    );
    let width = terminal::size().map_or(80, |(columns, _)| columns.max(20).into());
    textwrap::wrap(&text, width).iter().for_each(|line| output.note(line));
}

/// Esc, Ctrl-C, Ctrl-D and a signal to stop all count as `q`.
fn key(stop: &AtomicBool) -> Result<char> {
    let read = || {
        while !stop.load(Relaxed) {
            let event = event::poll(Duration::from_millis(200))?.then(event::read).transpose()?;
            let Some(key) = event.and_then(|event| event.as_key_press_event()) else { continue };
            match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
                (KeyCode::Esc, _) | (KeyCode::Char('c' | 'd'), true) => break,
                (KeyCode::Char(letter), false) => return Ok(letter.to_ascii_lowercase()),
                _ => {}
            }
        }
        Ok('q')
    };
    terminal::enable_raw_mode()?;
    let key = read();
    terminal::disable_raw_mode()?;
    key
}
