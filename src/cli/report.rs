use std::io::{IsTerminal, stdout};
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::output::{Outcome, Output, Usage};
use crate::store::case::Case;
use crate::workflow::{Context, report, save};

/// Write a case as one HTML file, with no network
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hoplens report ransom.hoplens --output ransom.html")]
pub struct Args {
    /// The case, unless --case names it
    #[arg(value_name = "CASE")]
    file: Option<PathBuf>,
    /// Write it here, and not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The heading, in place of the case's name
    #[arg(long)]
    title: Option<String>,
}

impl Args {
    pub fn run(self, context: Context, output: &Output) -> Result<Outcome> {
        let Some(path) = self.file.as_ref().or(context.case_file.as_ref()) else {
            let recent = crate::workflow::case::recent(&context).into_iter().next();
            let recent = recent.map(|(path, _)| format!("; the latest is {}", path.display()));
            return Err(Usage(format!("name a case file{}", recent.unwrap_or_default())).into());
        };
        let case = Case::open(path)?;
        if self.output.is_none() && stdout().is_terminal() && !output.json {
            return Err(Usage("name the HTML file with --output, or redirect it".into()).into());
        }
        let page = output.with_progress(|progress| {
            report::page(&context, &case, self.title.as_deref(), progress)
        })?;
        match &self.output {
            Some(file) => {
                save::write(file, page.html.as_bytes())?;
                output
                    .print(&json!({ "file": file.to_string_lossy(), "gaps": page.gaps }), || {
                        format!("Wrote {}", file.display())
                    })?;
            }
            None => output
                .print(&json!({ "html": page.html, "gaps": page.gaps }), || page.html.clone())?,
        }
        // A source that once failed is a gap in the report, not a failure to write it.
        output.gaps(&page.gaps);
        Ok(Outcome::Done)
    }
}
