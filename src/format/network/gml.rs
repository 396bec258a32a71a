use std::fmt::{self, Display, Formatter, Result, Write};

use super::{Attributes, Network, Value};
use crate::text::plain;

pub(super) fn write(f: &mut Formatter, network: &Network) -> Result {
    writeln!(f, "graph [\n  directed {}", u8::from(network.directed))?;
    pairs(f, "  ", &network.attributes)?;
    for (number, node) in network.nodes.iter().enumerate() {
        writeln!(f, "  node [\n    id {number}\n    label {}", quoted(&node.id))?;
        pairs(f, "    ", &node.attributes)?;
        writeln!(f, "  ]")?;
    }
    for edge in &network.edges {
        writeln!(f, "  edge [\n    source {}\n    target {}", edge.source, edge.target)?;
        pairs(f, "    ", &edge.attributes)?;
        writeln!(f, "  ]")?;
    }
    writeln!(f, "]")
}

fn pairs(f: &mut Formatter, indent: &str, attributes: &Attributes) -> Result {
    attributes.iter().try_for_each(|(name, value)| match value {
        Value::Text(text) => writeln!(f, "{indent}{name} {}", quoted(text)),
        number => writeln!(f, "{indent}{name} {number}"),
    })
}

/// GML is ASCII, with character references for all else. Gephi takes a backslash as an escape.
fn quoted(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for c in plain(text).chars() {
            match c {
                ' '..='~' if !matches!(c, '"' | '&' | '\\') => f.write_char(c)?,
                _ => write!(f, "&#{};", u32::from(c))?,
            }
        }
        f.write_char('"')
    })
}
