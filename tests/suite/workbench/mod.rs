//! The workbench as a whole: on an in-memory terminal, and on a real one.

mod case;
mod communities;
mod layers;
mod main_job;
mod robustness;
mod start;
mod stored_case;
mod terminal;

use hoplens::config::{Config, Paths};
use hoplens::tui::Opening;
use hoplens::tui::headless::Headless;
use hoplens::workflow::Context;
use hoplens::workflow::source::Options;

use crate::support::Home;

pub fn context(home: &Home) -> Context {
    let paths = Paths::under(home.path());
    Context::new(Config::load(&paths).unwrap(), paths)
}

/// As `hoplens SUBJECT --from FROM…`.
pub fn open(home: &Home, subject: &str, from: &[&str]) -> Headless {
    let source =
        Options { from: from.iter().map(ToString::to_string).collect(), ..Options::default() };
    let subject = (!subject.is_empty()).then(|| subject.parse().unwrap());
    Headless::open(context(home), Opening { subject, source, ..Opening::default() }).unwrap()
}

pub fn demo_seed() -> &'static str {
    hoplens::demo::economy().seed.as_str()
}

/// The number that stands before `unit` on the screen.
pub fn figure(screen: &str, unit: &str) -> usize {
    let mut befores = screen.match_indices(unit).map(|(at, _)| &screen[..at]);
    let before = befores.find(|before| before.ends_with(|c: char| c.is_ascii_digit()));
    let before = before.unwrap_or_else(|| panic!("no {unit:?} in\n{screen}"));
    let digits = before.rsplit(|c: char| !c.is_ascii_digit() && c != ',').next().unwrap();
    digits.replace(',', "").parse().unwrap()
}
