//! The paper's level 1: figures that a model reads off a graph, and their marking.

use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::facts::{Measure, some_of};
use super::task::{object, of_type};
use crate::chain::Sats;
use crate::subgraph::{Kind, Node, NodeId, Sample};

const NODES_ASKED: usize = 10;

/// The nodes that a model is asked about.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct Quiz {
    items: Vec<Item>,
    #[serde(skip)]
    sample: Sample,
}

#[derive(Debug, Clone, Copy, Serialize)]
struct Item {
    node: NodeId,
    /// For a transaction: is this address in one of its lists?
    probe: Option<NodeId>,
}

/// One answer against the truth.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// As in the paper's table 1, such as `global_in_degree` or `node_special_info_t`.
    pub measure: String,
    /// The node asked about, or for a maximum the node named.
    pub node: Option<NodeId>,
    /// In a few words, for people.
    pub question: String,
    /// `None` where the reply has no answer of the right type.
    pub given: Option<String>,
    pub truth: String,
    pub correct: bool,
}

impl Quiz {
    /// Ten nodes, with one from each layer. Every other transaction's probe is in its lists.
    pub fn draw(sample: &Sample, rng_seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(rng_seed);
        let mut nodes = sample.nodes().collect_vec();
        nodes.shuffle(&mut rng);
        let one_a_layer = nodes.iter().unique_by(|node| node.layer);
        let asked = one_a_layer.chain(&nodes).unique_by(|node| node.id).take(NODES_ASKED);
        let mut wants_member = false;
        let item = |node: &&Node| {
            let probe = (node.kind() == Kind::Transaction).then(|| {
                wants_member = !wants_member;
                let members = members(sample, node);
                let addresses = sample.nodes().filter(|other| other.kind() == Kind::Address);
                let others = addresses.map(|other| other.id).filter(|id| !members.contains(id));
                let (other, member) = (others.choose(&mut rng), members.choose(&mut rng).copied());
                let probe = if wants_member { member.or(other) } else { other.or(member) };
                probe.unwrap_or(sample.subgraph().seed().id)
            });
            Item { node: node.id, probe }
        };
        Self {
            items: asked.sorted_by_key(|node| node.id).map(item).collect(),
            sample: sample.clone(),
        }
    }

    pub fn schema(&self) -> Value {
        let global = Measure::GLOBAL.map(|measure| (global_field(measure), of_type("string")));
        let node = |item: &Item| {
            let kind = |measure: Measure| if measure.is_money() { "number" } else { "integer" };
            let stated = Measure::STATED.map(|measure| (measure.into(), of_type(kind(measure))));
            let special = of_type(if item.probe.is_some() { "boolean" } else { "integer" });
            (item.node.to_string(), object(stated.into_iter().chain([("special_info", special)])))
        };
        object([("global", object(global)), ("nodes", object(self.items.iter().map(node)))])
    }

    /// The six maxima, then five marks for each node. The answer is well formed if all are `given`.
    pub fn mark(&self, answer: &Value) -> Vec<Mark> {
        let global = Measure::GLOBAL.map(|measure| self.mark_maximum(measure, &answer["global"]));
        let mut marks = Vec::from(global);
        for item in &self.items {
            let Some(node) = self.sample.subgraph().node(item.node) else { continue };
            let answer = &answer["nodes"][item.node.to_string()];
            marks.extend(Measure::STATED.map(|measure| {
                mark_figure(format!("node_{measure}"), measure, node, &answer[measure.to_string()])
            }));
            let special = &answer["special_info"];
            marks.push(match item.probe {
                Some(probe) => self.mark_probe(node, probe, special),
                None => {
                    mark_figure("node_special_info_a".into(), Measure::TimeRange, node, special)
                }
            });
        }
        marks
    }

    fn mark_maximum(&self, measure: Measure, global: &Value) -> Mark {
        let (_, leaders) = measure.leaders(self.sample.nodes());
        let id = |named: &str| named.parse().ok().or_else(|| named.parse().ok().map(NodeId));
        let named = &global[global_field(measure)];
        let node = named.as_str().map_or_else(|| id(&named.to_string()), |named| id(named.trim()));
        Mark {
            measure: format!("global_{measure}"),
            node,
            question: format!("largest {measure}"),
            given: node.map(|node| node.to_string()),
            truth: some_of(&leaders),
            correct: node.is_some_and(|node| leaders.contains(&node)),
        }
    }

    fn mark_probe(&self, node: &Node, probe: NodeId, given: &Value) -> Mark {
        let truth = members(&self.sample, node).contains(&probe);
        Mark {
            measure: "node_special_info_t".into(),
            node: Some(node.id),
            question: format!("{} lists {probe}", node.id),
            given: given.as_bool().map(|given| given.to_string()),
            truth: truth.to_string(),
            correct: given.as_bool() == Some(truth),
        }
    }
}

/// A value counts in BTC or in satoshis, since formats differ.
fn mark_figure(name: String, measure: Measure, node: &Node, given: &Value) -> Mark {
    let truth = measure.of(node).unwrap_or(0);
    let in_btc = |number| measure.is_money() && Sats::from_btc(number) == Ok(Sats(truth));
    Mark {
        measure: name,
        node: Some(node.id),
        question: format!("{} {measure}", node.id),
        given: given.as_number().map(ToString::to_string),
        truth: measure.spell(truth),
        correct: given.as_f64().is_some_and(|number| number == truth as f64 || in_btc(number)),
    }
}

fn global_field(measure: Measure) -> String {
    format!("max_{measure}_node")
}

fn members(sample: &Sample, transaction: &Node) -> Vec<NodeId> {
    sample.shown(transaction.in_nodes()).chain(sample.shown(transaction.out_nodes())).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::llm::fixture;
    use crate::subgraph::sketch;

    #[test]
    fn ten_nodes_cover_every_layer_and_probes_go_both_ways() {
        let sample = Sample::whole(sketch::around("a0", sketch::payments(300, 1)));
        let quiz = Quiz::draw(&sample, 1);
        let layers = quiz.items.iter().map(|item| sample.subgraph().node(item.node).unwrap().layer);
        assert_eq!((quiz.items.len(), layers.unique().count()), (10, 6));
        let marks = quiz.mark(&Value::Null);
        let probes = marks.iter().filter(|mark| mark.measure == "node_special_info_t");
        assert_eq!(probes.map(|mark| &mark.truth).unique().count(), 2);
        assert_eq!(marks.iter().map(|mark| &mark.measure).unique().count(), 12);
        assert!(marks.iter().all(|mark| mark.given.is_none() && !mark.correct));
    }

    #[test]
    fn answers_are_marked_to_the_satoshi_and_any_tied_node_will_do() {
        let quiz = Quiz::draw(&Sample::whole(fixture::graph()), 1);
        let marks = quiz.mark(&json!({
            "global": {"max_in_degree_node": "n0", "max_out_degree_node": 2, "max_in_value_node": "n1"},
            "nodes": {"n0": {"in_value": 17.86713037, "out_value": 17.77113036, "special_info": 864000},
                      "n1": {"in_value": 50010000}},
        }));
        let questions = |correct| {
            let given = marks.iter().filter(|mark| mark.given.is_some() && mark.correct == correct);
            given.map(|mark| mark.question.as_str()).collect_vec()
        };
        let right = [
            "largest in_degree",
            "largest out_degree",
            "n0 in_value",
            "n0 time_range",
            "n1 in_value",
        ];
        assert_eq!(questions(true), right);
        assert_eq!(questions(false), ["largest in_value", "n0 out_value"]);
    }
}
