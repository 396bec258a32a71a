//! Any graph with attributes, written for Gephi and NetworkX as GraphML, GEXF or GML.

mod gexf;
mod gml;
mod graphml;

use std::fmt::{self, Display};

use itertools::Itertools;

use crate::chain::Sats;
use crate::text::plain;

#[derive(Debug, Clone, Default)]
pub struct Network {
    pub directed: bool,
    /// What is said of the graph as a whole, such as its gaps.
    pub attributes: Attributes,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Debug, Clone)]
pub struct Node {
    /// Unique, and also its label.
    pub id: String,
    pub attributes: Attributes,
}

/// Its ends are places in [`Network::nodes`].
#[derive(Debug, Clone)]
pub struct Edge {
    pub source: usize,
    pub target: usize,
    pub attributes: Attributes,
}

/// A name keeps one type of value throughout, and is spelled in `[a-z_]`.
pub type Attributes = Vec<(&'static str, Value)>;

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Text(String),
    Integer(i64),
    /// Written in BTC, with every digit.
    Amount(Sats),
}

impl Network {
    pub fn graphml(&self) -> String {
        fmt::from_fn(|f| graphml::write(f, self)).to_string()
    }

    pub fn gexf(&self) -> String {
        fmt::from_fn(|f| gexf::write(f, self)).to_string()
    }

    pub fn gml(&self) -> String {
        fmt::from_fn(|f| gml::write(f, self)).to_string()
    }

    fn direction(&self) -> &'static str {
        if self.directed { "directed" } else { "undirected" }
    }

    /// The attributes that XML declares in advance, numbered by their place here.
    fn keys(&self) -> Keys {
        let graph = self.attributes.iter().map(|attribute| ("graph", attribute));
        let nodes = self.nodes.iter().flat_map(|node| &node.attributes).map(|a| ("node", a));
        let edges = self.edges.iter().flat_map(|edge| &edge.attributes).map(|a| ("edge", a));
        let mut keys: Vec<Key> = Vec::new();
        for (owner, (name, value)) in graph.chain(nodes).chain(edges) {
            if !keys.iter().any(|key| key.name == *name && key.owner == owner) {
                keys.push(Key { owner, name, xml_type: value.xml_type() });
            }
        }
        Keys(keys)
    }
}

struct Key {
    owner: &'static str,
    name: &'static str,
    xml_type: &'static str,
}

struct Keys(Vec<Key>);

impl Keys {
    /// Each value as XML text, after the number of its key.
    fn number<'a>(
        &'a self,
        owner: &'a str,
        attributes: &'a Attributes,
    ) -> impl Iterator<Item = (usize, impl Display)> {
        attributes.iter().filter_map(move |(name, value)| {
            let (number, _) =
                self.0.iter().find_position(|key| key.name == *name && key.owner == owner)?;
            let text = fmt::from_fn(move |f| match value {
                Value::Text(text) => f.write_str(&escaped(text)),
                number => number.fmt(f),
            });
            Some((number, text))
        })
    }
}

/// Without the characters that XML cannot hold at all.
fn escaped(text: &str) -> String {
    quick_xml::escape::escape(plain(text)).replace(['\u{fffe}', '\u{ffff}'], "")
}

impl Value {
    fn xml_type(&self) -> &'static str {
        match self {
            Self::Text(_) => "string",
            Self::Integer(_) => "long",
            Self::Amount(_) => "double",
        }
    }
}

/// Amounts have a point and no exponent, which some readers of GML need.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Integer(number) => number.fmt(f),
            Self::Amount(sats) => f.write_str(&super::btc::decimal(*sats)),
        }
    }
}
