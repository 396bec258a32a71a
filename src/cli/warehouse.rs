use anyhow::Result;

use super::output::{Outcome, Output, Usage};
use super::source::SourceArgs;
use crate::config::{BaseUrl, Location};
use crate::source::warehouse::Cluster;
use crate::workflow::{Context, warehouse};

/// Keep more of the chain than memory holds, in ClickHouse
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  hoplens warehouse load --from exports/ --to clickhouse://localhost:8123/chain"
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Create the tables and load a source into them; repeating it is harmless
    #[command(
        after_help = "Example:\n  hoplens warehouse load --from exports/ --to clickhouse://localhost:8123/chain --cluster main"
    )]
    Load {
        #[command(flatten)]
        to: Target,
        #[command(flatten)]
        sharding: Sharding,
        #[command(flatten)]
        source: SourceArgs,
    },
    /// Create the tables alone, for an import by SQL
    #[command(
        after_help = "Example:\n  hoplens warehouse create --to clickhouse://localhost:8123/chain"
    )]
    Create {
        #[command(flatten)]
        to: Target,
        #[command(flatten)]
        sharding: Sharding,
    },
    /// Take stock of the blocks after an import by SQL
    #[command(
        after_help = "Example:\n  hoplens warehouse audit --to clickhouse://localhost:8123/chain"
    )]
    Audit {
        #[command(flatten)]
        to: Target,
    },
}

#[derive(clap::Args)]
struct Target {
    /// clickhouse://[USER@]HOST:PORT/DATABASE, with the HTTP port; clickhouses:// for TLS
    #[arg(long, value_name = "URL")]
    to: String,
}

#[derive(clap::Args)]
struct Sharding {
    /// Spread the tables over this cluster's shards
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Another shard's HTTP interface, if it is not found by itself (repeatable)
    #[arg(long, value_name = "URL", requires = "cluster")]
    shard: Vec<BaseUrl>,
}

impl Args {
    pub fn run(self, context: Context, output: &Output) -> Result<Outcome> {
        let inspection = output.with_progress(|progress| match self.action {
            Action::Load { to, sharding, source } => {
                let (from, cluster) = (source.required(&context)?, sharding.cluster());
                warehouse::load(&context, &from, &to.location()?, cluster.as_ref(), progress)
            }
            Action::Create { to, sharding } => {
                warehouse::create(&context, &to.location()?, sharding.cluster().as_ref(), progress)
            }
            Action::Audit { to } => warehouse::audit(&context, &to.location()?, progress),
        })?;
        super::inspect::print(&inspection, output)
    }
}

impl Target {
    /// Parsed here, since clap would repeat a mistyped URL, password and all.
    fn location(&self) -> Result<Location, Usage> {
        self.to.parse().map_err(|error| Usage(format!("--to: {error}")))
    }
}

impl Sharding {
    fn cluster(self) -> Option<Cluster> {
        self.cluster.map(|name| Cluster { name, shards: self.shard })
    }
}
