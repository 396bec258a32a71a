use anyhow::Result;

use super::scope::{ScopeArgs, replay};
use crate::cli::output::{Outcome, Output};
use crate::cli::source::SourceArgs;
use crate::report::KeptExposure;
use crate::workflow::{Context, case, trace};

/// Show how an address is linked to listed ones, and which links only look so
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hoplens exposure ADDRESS --from mempool --case alert.hoplens
  hoplens exposure ADDRESS --from history.json --labels ofac.txt --depth 3 --at-height 800000")]
pub struct Args {
    address: String,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub fn run(self, context: Context, output: &Output) -> Result<Outcome> {
        let address: crate::chain::Address = self.address.parse()?;
        let case = case::named(&context)?;
        let (key, rules) = (KeptExposure::key(address.as_str()), trace::rules(case.as_ref())?);
        let replayed = replay(case.as_ref(), &key, &self.source, &rules)?;
        let recorded =
            case.as_ref().filter(|_| replayed.is_some()).map(|case| case.get::<KeptExposure>(&key));
        let recorded = recorded.transpose()?.flatten().map(|kept| kept.exposure.scope);
        let scope = self.scope.over(recorded.unwrap_or(context.config.trace.exposure_scope()));
        let case = case.filter(|_| replayed.is_none());
        let load = || {
            let source = self.source.open(&context, output)?;
            output.with_progress(|progress| {
                trace::gather_around(
                    &context,
                    &mut source.load(),
                    &address,
                    &scope,
                    &rules,
                    progress,
                )
            })
        };
        let ground = replayed.map_or_else(load, Ok)?;
        let found = output.with_progress(|progress| {
            trace::exposure(&context, &ground, &address, &scope, progress)
        })?;
        if let Some(case) = &case {
            trace::keep_exposure(case, &ground, &found)?;
        }
        output.print(&found, || {
            found
                .exposure
                .statement(&found.variants)
                .iter()
                .map(|line| crate::text::plain_line(line) + "\n")
                .collect()
        })?;
        Ok(output.gaps(&found.exposure.gaps))
    }
}
