use anyhow::Result;
use clap::CommandFactory;

use super::output::{Outcome, Output};
use crate::workflow::Context;

/// Print shell completions
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  hoplens completions bash > ~/.local/share/bash-completion/completions/hoplens"
)]
pub struct Args {
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, _: Context, output: &Output) -> Result<Outcome> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Cli::command(), "hoplens", &mut script);
        let script = String::from_utf8(script)?;
        output.print(&script, || script.clone())?;
        Ok(output.gaps(&[]))
    }
}
