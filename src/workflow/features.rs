//! The features of an address in an exploration.

use anyhow::{Context as _, Result, ensure};

use super::explore::Exploration;
use crate::features::{self, Measured};
use crate::subgraph::{NodeId, ledger_gaps};

/// From what the exploration has loaded, with all that this lacks. Fetches nothing.
pub fn measure(exploration: &Exploration, id: NodeId) -> Result<Measured> {
    let subgraph = &exploration.subgraph;
    let Some(ledger) = &exploration.ledger else {
        ensure!(id == subgraph.seed().id, "in a graph file, only the seed has features");
        let mut measured = features::of_graph(subgraph)?;
        measured.gaps.extend_from_slice(subgraph.gaps());
        return Ok(measured);
    };
    let address = subgraph.node(id).and_then(|node| ledger.find_address(node.address()?));
    let address = address.context("only addresses have features")?;
    let mut measured = features::of_address(ledger, address);
    measured.gaps.extend(ledger_gaps(ledger, ledger.address(address)));
    measured.gaps.extend(exploration.simulation_gap());
    Ok(measured)
}
