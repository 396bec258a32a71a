use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::graph;
use super::output::{Outcome, Output};
use super::source::SourceArgs;
use crate::chain::Gap;
use crate::features::{self, Features, spelled};
use crate::workflow::{self, Context};

/// Compute an address's 148 BABD features
#[derive(clap::Args)]
#[command(after_help = "Example:
  hoplens features 12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw --from case/ --json")]
pub struct Args {
    /// An address; or an unsampled graph file, which gives the structural features alone
    target: String,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    account: Option<&'a str>,
    #[serde(flatten)]
    features: &'a Features,
    gaps: &'a [Gap],
}

impl Args {
    pub fn run(self, mut context: Context, output: &Output) -> Result<Outcome> {
        context.config.subgraph = features::REACH;
        let exploration = graph::explore(&self.target.parse()?, &self.source, &context, output)?;
        let measured = workflow::features::measure(&exploration, exploration.subgraph.seed().id)?;
        let gaps = &measured.gaps;
        let account = exploration.seed.as_deref();
        output.print(&Report { account, features: &measured.features, gaps }, || {
            text(&measured.features)
        })?;
        Ok(output.gaps(gaps))
    }
}

fn text(features: &Features) -> String {
    let mut text = String::new();
    for (family, columns) in &features.known().chunk_by(|(column, _)| column.family()) {
        text += &format!("{family}\n");
        for (column, value) in columns {
            let mark = if column.is_in_table_2() { '*' } else { ' ' };
            text +=
                &format!("{mark} {:<10}{:>13}  {}\n", column.name, spelled(value), column.meaning);
        }
        text.push('\n');
    }
    text + "* one of the ten that prompts use"
}
