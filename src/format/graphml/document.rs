//! The elements of a GraphML file, with their data under the attributes' names.

use anyhow::{Context, Result, anyhow, ensure};
use foldhash::HashMap;
use serde::Deserialize;

pub(super) struct Document {
    keys: HashMap<String, String>,
    graph: Element,
}

/// The `graphml` element, or a `graph` in it.
#[derive(Deserialize)]
struct Element<Child = GraphChild> {
    #[serde(rename = "@edgedefault")]
    edge_default: Option<String>,
    #[serde(rename = "$value", default = "Vec::new")]
    children: Vec<Child>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum RootChild {
    Key(Key),
    Graph(Element),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Key {
    #[serde(rename = "@id")]
    id: String,
    #[serde(rename = "@attr.name")]
    name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum GraphChild {
    Data(Data),
    Node(Item),
    Edge(Item),
    #[serde(other)]
    Other,
}

/// A node, which has an id, or an edge, which has two ends.
#[derive(Deserialize)]
pub(super) struct Item {
    #[serde(rename = "@id", default)]
    pub id: String,
    #[serde(rename = "@source", default)]
    pub source: String,
    #[serde(rename = "@target", default)]
    pub target: String,
    #[serde(default)]
    data: Vec<Data>,
}

#[derive(Deserialize)]
struct Data {
    #[serde(rename = "@key")]
    key: String,
    #[serde(rename = "$text", default)]
    text: String,
}

impl Document {
    pub fn parse(text: &str) -> Result<Self> {
        let mut reader = quick_xml::de::Deserializer::from_str(text);
        let root = Element::<RootChild>::deserialize(&mut reader).map_err(|error| {
            let position = reader.get_ref().get_ref().buffer_position() as usize;
            let line = 1 + text.bytes().take(position).filter(|&byte| byte == b'\n').count();
            anyhow!("line {line}: {:.200}", error.to_string())
        })?;
        let (mut keys, mut graphs) = (HashMap::default(), Vec::new());
        for child in root.children {
            match child {
                RootChild::Key(Key { id, name }) => keys.extend(name.map(|name| (id, name))),
                RootChild::Graph(graph) => graphs.push(graph),
                RootChild::Other => {}
            }
        }
        let graph = graphs.pop().context("the XML holds no GraphML graph")?;
        ensure!(graphs.is_empty(), "the file holds several graphs: save each in a file of its own");
        let undirected = graph.edge_default.as_deref() == Some("undirected");
        ensure!(!undirected, "the graph is undirected, so it does not say who paid whom");
        Ok(Self { keys, graph })
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Item> {
        self.graph.children.iter().filter_map(|child| match child {
            GraphChild::Node(node) => Some(node),
            _ => None,
        })
    }

    pub fn edges(&self) -> impl Iterator<Item = &Item> {
        self.graph.children.iter().filter_map(|child| match child {
            GraphChild::Edge(edge) => Some(edge),
            _ => None,
        })
    }

    pub fn of_graph(&self, name: &str) -> Option<&str> {
        let data = self.graph.children.iter().filter_map(|child| match child {
            GraphChild::Data(data) => Some(data),
            _ => None,
        });
        self.find(data, name)
    }

    pub fn of<'a>(&self, item: &'a Item, name: &str) -> Option<&'a str> {
        self.find(item.data.iter(), name)
    }

    /// graph-tool and igraph write an empty text or NaN where a node has no such attribute.
    fn find<'a>(&self, mut data: impl Iterator<Item = &'a Data>, name: &str) -> Option<&'a str> {
        let data = data.find(|data| self.keys.get(&data.key).is_some_and(|key| key == name))?;
        Some(data.text.trim()).filter(|text| !text.is_empty() && !text.eq_ignore_ascii_case("nan"))
    }
}
