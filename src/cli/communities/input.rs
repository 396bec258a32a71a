use std::borrow::Cow;
use std::fmt::Write;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use itertools::Either;

use super::Args;
use crate::chain::Gap;
use crate::cli::clusters::address;
use crate::cli::output::Output;
use crate::community::{Communities, Graph, UserGraph};
use crate::source::edge_list::EdgeList;
use crate::text::plain_line;
use crate::workflow::{Context, clusters, communities};

/// The graph that the command works on.
pub enum Input {
    Edges(EdgeList),
    Chain(Arc<UserGraph>),
}

impl Input {
    pub fn open(args: &Args, context: &Context, output: &Output) -> Result<Self> {
        if let Some(path) = &args.edges {
            let list = output.with_progress(|progress| EdgeList::read(path, progress))?;
            list.notes
                .iter()
                .for_each(|note| output.note(format!("note: {}: {note}", path.display())));
            return Ok(Self::Edges(list));
        }
        let seed = args.seed.as_deref().map(address).transpose()?;
        let source = args.source.open(context, output)?;
        let users = output.with_progress(|progress| {
            let ledger = clusters::load(context, &source, seed.as_slice(), progress)?;
            let rules = args.wallets.rules(context, &ledger)?;
            communities::user_graph(ledger, &rules, progress)
        })?;
        let input = Self::Chain(users);
        if input.graph().node_count() == 0 {
            output.gaps(&input.gaps());
        }
        ensure!(
            input.graph().node_count() > 0,
            "the graph is empty: {} names no address",
            source.name()
        );
        Ok(input)
    }

    pub fn graph(&self) -> &Graph {
        match self {
            Self::Edges(list) => &list.graph,
            Self::Chain(users) => &users.graph,
        }
    }

    pub fn node_of(&self, name: &str) -> Result<u32> {
        let node = match self {
            Self::Edges(list) => list.node_of(name),
            Self::Chain(users) => users.node_of(&address(name)?),
        };
        node.with_context(|| format!("{name} is not in the graph"))
    }

    /// A node's name, or all the addresses of a wallet.
    pub fn names(&self, node: u32) -> impl Iterator<Item = Cow<'_, str>> {
        match self {
            Self::Edges(list) => Either::Left([list.name(node)].into_iter()),
            Self::Chain(users) => Either::Right(
                users.addresses(node).iter().map(|&at| users.ledger.address(at).into()),
            ),
        }
    }

    /// What the graph itself lacks.
    pub fn gaps(&self) -> Vec<Gap> {
        match self {
            Self::Edges(_) => Vec::new(),
            Self::Chain(users) => users.ledger.gaps().to_vec(),
        }
    }

    /// One `node community` line for each name in each community.
    pub fn membership(&self, communities: &Communities) -> String {
        let mut lines = String::new();
        for node in self.graph().nodes() {
            for name in self.names(node) {
                for community in communities.of(node) {
                    writeln!(lines, "{} {community}", plain_line(&name)).expect("a string grows");
                }
            }
        }
        lines
    }
}
