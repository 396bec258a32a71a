use std::io;

use serde::Serialize;

use super::{Export, Member};
use crate::chain::Gap;
use crate::community::{Listing, Method};
use crate::wallet::Rules;

#[derive(Serialize)]
struct Document<'a> {
    method: Method,
    rng_seed: u64,
    wallet_rules: Option<&'a Rules>,
    simulated: bool,
    nodes: usize,
    edges: usize,
    modularity: Option<f64>,
    mean_conductance: Option<f64>,
    gaps: &'a [Gap],
    communities: Vec<Community<'a>>,
}

#[derive(Serialize)]
struct Community<'a> {
    number: u32,
    size: usize,
    conductance: f64,
    illegal: Option<bool>,
    listed: Vec<&'a str>,
    lists: &'a [Listing],
    members: Vec<Member<'a>>,
}

pub fn render(export: Export) -> io::Result<Vec<u8>> {
    let community = |number: u32| {
        let illegal = export.illegal(number);
        let listed = illegal.zip(export.analysis()).into_iter().flat_map(|(illegal, analysis)| {
            illegal.listed.iter().map(|&address| analysis.address(address))
        });
        Community {
            number,
            size: export.communities.members(number).len(),
            conductance: export.quality.cohesion[number as usize].conductance,
            illegal: export.listed_count(number).map(|count| count > 0),
            listed: listed.collect(),
            lists: illegal.map_or(&[], |illegal| &illegal.lists),
            members: export.members(number).collect(),
        }
    };
    let document = Document {
        method: export.options.method,
        rng_seed: export.options.rng_seed,
        wallet_rules: export.analysis().map(|analysis| analysis.users.wallets.rules()),
        simulated: export.is_simulated(),
        nodes: export.graph.node_count(),
        edges: export.graph.edge_count(),
        modularity: export.quality.modularity,
        mean_conductance: export.quality.mean_conductance,
        gaps: export.gaps,
        communities: export.ranked().into_iter().map(community).collect(),
    };
    let mut text = serde_json::to_vec(&document)?;
    text.push(b'\n');
    Ok(text)
}
