use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::CommandFactory;

use super::output::{Outcome, Output};
use crate::workflow::Context;

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hoplens man | man -l -\n  hoplens man ~/.local/share/man/man1"
)]
pub struct Args {
    /// Write hoplens.1, hoplens-show.1 and the others into this folder
    folder: Option<PathBuf>,
}

impl Args {
    pub fn run(self, _: Context, output: &Output) -> Result<Outcome> {
        let command = super::Cli::command();
        if let Some(folder) = self.folder {
            let written = std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(command, &folder));
            written.with_context(|| format!("cannot write to {}", folder.display()))?;
            output.print(&folder, || format!("Wrote the man pages to {}", folder.display()))?;
        } else {
            let mut page = Vec::new();
            clap_mangen::Man::new(command).render(&mut page)?;
            let page = String::from_utf8(page)?;
            output.print(&page, || page.clone())?;
        }
        Ok(Outcome::Done)
    }
}
