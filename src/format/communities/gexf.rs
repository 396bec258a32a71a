//! The user graph for Gephi, with each node's community and evidence.

use itertools::Itertools;

use super::{Export, Nodes};
use crate::format::network::{Edge, Network, Node, Value};

pub fn render(export: Export) -> String {
    let members = match export.only {
        Some(number) => export.communities.members(number).to_vec(),
        None => export.graph.nodes().collect(),
    };
    let edge = |(a, b)| Edge { source: a as usize, target: b as usize, attributes: Vec::new() };
    let method = ("method", Value::Text(export.options.method.to_string()));
    let caveats = Some(export.caveats()).filter(|caveats| !caveats.is_empty());
    let caveats = caveats.map(|caveats| ("caveats", Value::Text(caveats)));
    let network = Network {
        directed: false,
        attributes: [method].into_iter().chain(caveats).collect(),
        nodes: members.iter().map(|&member| node(export, member)).collect(),
        edges: export.graph.among(&members).edges().map(edge).collect(),
    };
    network.gexf()
}

fn node(export: Export, node: u32) -> Node {
    let all = export.communities.of(node);
    let first_illegal = all.iter().find(|&&number| export.illegal(number).is_some());
    let number = export.only.or(first_illegal.or(all.first()).copied());
    let analysis = export.analysis();
    let class = analysis.and_then(|analysis| match number {
        Some(number) => analysis.member_class(number, node),
        None => analysis.evidence.strongest(node).map(|(class, _)| class),
    });
    let count = |count: usize| Value::Integer(count as i64);
    let attributes = [
        ("community", number.map(|number| Value::Integer(number.into()))),
        ("communities", (all.len() > 1).then(|| Value::Text(all.iter().join(" ")))),
        ("listed_in_community", number.and_then(|number| export.listed_count(number)).map(count)),
        ("addresses", analysis.map(|analysis| count(analysis.users.addresses(node).len()))),
        ("evidence", class.map(|class| Value::Text(class.to_string()))),
        ("name", analysis.and_then(|it| it.label(node)).map(|name| Value::Text(name.into()))),
    ];
    let id = match export.nodes {
        Nodes::Named(names) => &names[node as usize],
        Nodes::Wallets(analysis) => analysis.address(analysis.representative(node)),
    };
    let known = attributes.into_iter().filter_map(|(name, value)| Some((name, value?)));
    Node { id: id.into(), attributes: known.collect() }
}
