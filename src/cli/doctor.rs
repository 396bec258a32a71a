use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::json;

use super::output::{Outcome, Output};
use crate::text::{counted, plain_line};
use crate::workflow::Context;
use crate::workflow::doctor::{self, Check, State};

/// Check the config, folders and labels, and the sources and models that you name
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hoplens doctor\n  hoplens doctor --from mempool --model local"
)]
pub struct Args {
    /// Read this file or folder, or ask this server for its newest block (repeatable)
    #[arg(long, value_name = "SOURCE")]
    from: Vec<String>,
    /// Ask this model's server for its models and window; no prompt is sent (repeatable)
    #[arg(long, value_name = "NAME")]
    model: Vec<String>,
}

impl Args {
    pub fn run(self, context: Context, output: &Output) -> Result<Outcome> {
        crate::tui::check_keys(&context.config)?;
        let checks = output
            .with_progress(|progress| doctor::examine(&context, &self.from, &self.model, progress));
        let data = json!({ "version": env!("CARGO_PKG_VERSION"), "checks": checks });
        output.print(&data, || table(&checks))?;
        let failed = checks.iter().filter(|check| check.state == State::Failed).count();
        ensure!(failed == 0, "{} failed", counted(failed, "check"));
        Ok(Outcome::Done)
    }
}

fn table(checks: &[Check]) -> String {
    let width = checks.iter().map(|check| check.subject.chars().count()).max().unwrap_or(0);
    let row = |Check { subject, state, detail }: &Check| {
        format!("{state:6}  {:width$}  {}", plain_line(subject), plain_line(detail))
    };
    checks.iter().map(row).join("\n")
}
