use std::fmt::{Formatter, Result};

use super::{Attributes, Key, Network, escaped};

pub(super) fn write(f: &mut Formatter, network: &Network) -> Result {
    let keys = network.keys();
    let data = |f: &mut Formatter, owner, attributes: &Attributes| {
        let mut values = keys.number(owner, attributes);
        values.try_for_each(|(key, value)| writeln!(f, r#"  <data key="d{key}">{value}</data>"#))
    };
    writeln!(f, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(f, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    for (key, Key { owner, name, xml_type }) in keys.0.iter().enumerate() {
        writeln!(
            f,
            r#"<key id="d{key}" for="{owner}" attr.name="{name}" attr.type="{xml_type}"/>"#
        )?;
    }
    writeln!(f, r#"<graph edgedefault="{}">"#, network.direction())?;
    data(f, "graph", &network.attributes)?;
    let ids: Vec<String> = network.nodes.iter().map(|node| escaped(&node.id)).collect();
    for (node, id) in network.nodes.iter().zip(&ids) {
        writeln!(f, r#"<node id="{id}">"#)?;
        data(f, "node", &node.attributes)?;
        writeln!(f, "</node>")?;
    }
    for edge in &network.edges {
        writeln!(f, r#"<edge source="{}" target="{}">"#, ids[edge.source], ids[edge.target])?;
        data(f, "edge", &edge.attributes)?;
        writeln!(f, "</edge>")?;
    }
    writeln!(f, "</graph>\n</graphml>")
}
