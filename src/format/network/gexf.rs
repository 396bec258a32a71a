//! GEXF 1.2, which every release of Gephi and NetworkX reads.

use std::fmt::{Formatter, Result};

use super::{Attributes, Key, Network, escaped};

pub(super) fn write(f: &mut Formatter, network: &Network) -> Result {
    let keys = network.keys();
    let close = |f: &mut Formatter, owner, attributes: &Attributes| {
        if attributes.is_empty() {
            return writeln!(f, "/>");
        }
        writeln!(f, "><attvalues>")?;
        for (key, value) in keys.number(owner, attributes) {
            writeln!(f, r#"  <attvalue for="{key}" value="{value}"/>"#)?;
        }
        writeln!(f, "</attvalues></{owner}>")
    };
    writeln!(f, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(f, r#"<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">"#)?;
    // GEXF has no attributes of the whole graph.
    writeln!(f, "<meta><creator>hoplens</creator><description>")?;
    for (name, value) in &network.attributes {
        writeln!(f, "{name}: {}", escaped(&value.to_string()))?;
    }
    writeln!(f, "</description></meta>")?;
    writeln!(f, r#"<graph defaultedgetype="{}" mode="static">"#, network.direction())?;
    for class in ["node", "edge"] {
        writeln!(f, r#"<attributes class="{class}" mode="static">"#)?;
        for (key, Key { owner, name, xml_type }) in keys.0.iter().enumerate() {
            if *owner == class {
                writeln!(f, r#"  <attribute id="{key}" title="{name}" type="{xml_type}"/>"#)?;
            }
        }
        writeln!(f, "</attributes>")?;
    }
    writeln!(f, "<nodes>")?;
    let ids: Vec<String> = network.nodes.iter().map(|node| escaped(&node.id)).collect();
    for (node, id) in network.nodes.iter().zip(&ids) {
        write!(f, r#"<node id="{id}" label="{id}""#)?;
        close(f, "node", &node.attributes)?;
    }
    writeln!(f, "</nodes>\n<edges>")?;
    for (number, edge) in network.edges.iter().enumerate() {
        let (source, target) = (&ids[edge.source], &ids[edge.target]);
        write!(f, r#"<edge id="{number}" source="{source}" target="{target}""#)?;
        close(f, "edge", &edge.attributes)?;
    }
    writeln!(f, "</edges>\n</graph>\n</gexf>")
}
