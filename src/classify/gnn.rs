//! GraphSAGE on directed graphs. Twice, each node hears the mean of its payers and of its payees;
//! then the seed and the mean of all nodes decide the class.

use anyhow::Result;
use candle_core::{DType, Device, Tensor};
use candle_nn::loss::cross_entropy;
use foldhash::HashMap;
use itertools::Itertools;

use super::scale::Scale;
use super::training::{Training, indices, matrix, rows_of};
use super::{Rows, Targets, Trainer};
use crate::subgraph::{Kind, Node, NodeId, Sample};

const BATCH: usize = 16;
const FIGURES: usize = 7;

struct Graph {
    /// The seed first.
    nodes: Rows,
    /// From payer to payee, by place in `nodes`.
    edges: Vec<(usize, usize)>,
}

/// Several graphs as one.
struct Batch {
    nodes: Tensor,
    payers: Mean,
    payees: Mean,
    members: Mean,
    seeds: Tensor,
}

/// For each of some groups, the mean of its nodes' states.
struct Mean {
    nodes: Tensor,
    groups: Tensor,
    /// A column with one over each group's size.
    weights: Tensor,
}

pub(super) fn scores(
    trainer: &Trainer,
    examples: &[&Sample],
    targets: &Targets,
    queries: &[Sample],
) -> Result<Rows> {
    let known = examples.iter().flat_map(|sample| sample.nodes()).map(figures).collect_vec();
    let scale = Scale::of(known.iter());
    let examples = examples.iter().map(|sample| Graph::new(sample, &scale)).collect_vec();

    let mut training = Training::new(trainer, targets);
    let units = training.hidden_units();
    let rounds = [training.layer(3 * FIGURES, units)?, training.layer(3 * units, units)?];
    let last = training.layer(2 * units, targets.classes.len())?;
    let scores = |batch: Batch| -> Result<Tensor> {
        let mut states = batch.nodes;
        for round in &rounds {
            let heard = [batch.payers.of(&states)?, batch.payees.of(&states)?, states];
            states = Tensor::cat(&heard, 1)?.apply(round)?.relu()?;
        }
        let summary = [states.index_select(&batch.seeds, 0)?, batch.members.of(&states)?];
        Ok(Tensor::cat(&summary, 1)?.apply(&last)?)
    };
    training.run(BATCH, |batch, classes| {
        Ok(cross_entropy(&scores(Batch::new(batch.iter().map(|&at| &examples[at]))?)?, classes)?)
    })?;
    let rank = |query: &Sample| rows_of(&scores(Batch::new([&Graph::new(query, &scale)])?)?);
    queries.iter().map(rank).flatten_ok().collect()
}

fn figures(node: &Node) -> Vec<f64> {
    let figures: [u64; FIGURES] = [
        (node.kind() == Kind::Address).into(),
        node.layer.into(),
        node.in_degree.into(),
        node.out_degree.into(),
        node.in_sats.0,
        node.out_sats.0,
        node.time_range().unwrap_or(0),
    ];
    figures.map(|figure| figure as f64).into()
}

impl Graph {
    fn new(sample: &Sample, scale: &Scale) -> Self {
        let places: HashMap<NodeId, usize> = sample.nodes().map(|node| node.id).zip(0..).collect();
        Self {
            nodes: scale.apply(&sample.nodes().map(figures).collect_vec()),
            edges: sample.edges().map(|edge| (places[&edge.from], places[&edge.to])).collect(),
        }
    }
}

impl Batch {
    fn new<'a>(graphs: impl IntoIterator<Item = &'a Graph>) -> Result<Self> {
        let (mut nodes, mut edges, mut members, mut seeds) = (vec![], vec![], vec![], vec![]);
        for (number, graph) in graphs.into_iter().enumerate() {
            let first = nodes.len();
            nodes.extend(&graph.nodes);
            edges.extend(graph.edges.iter().map(|(payer, payee)| (first + payer, first + payee)));
            members.extend((first..nodes.len()).map(|node| (node, number)));
            seeds.push(first);
        }
        // Each node counts among its own neighbours, so that no group is empty.
        edges.extend((0..nodes.len()).map(|node| (node, node)));
        let reversed = edges.iter().map(|&(payer, payee)| (payee, payer)).collect_vec();
        Ok(Self {
            payers: Mean::new(&edges, nodes.len())?,
            payees: Mean::new(&reversed, nodes.len())?,
            members: Mean::new(&members, seeds.len())?,
            nodes: matrix(nodes)?,
            seeds: indices(seeds)?,
        })
    }
}

impl Mean {
    /// From pairs of a node and its group.
    fn new(pairs: &[(usize, usize)], groups: usize) -> Result<Self> {
        let mut sizes = vec![0f32; groups];
        pairs.iter().for_each(|&(_, group)| sizes[group] += 1.0);
        Ok(Self {
            nodes: indices(pairs.iter().map(|pair| pair.0))?,
            groups: indices(pairs.iter().map(|pair| pair.1))?,
            weights: Tensor::from_vec(sizes, (groups, 1), &Device::Cpu)?.recip()?,
        })
    }

    fn of(&self, states: &Tensor) -> Result<Tensor> {
        let zeros = Tensor::zeros((self.weights.dim(0)?, states.dim(1)?), DType::F32, &Device::Cpu);
        let sums = zeros?.index_add(&self.groups, &states.index_select(&self.nodes, 0)?, 0)?;
        Ok(sums.broadcast_mul(&self.weights)?)
    }
}
