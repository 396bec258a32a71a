//! Node2Vec (Grover and Leskovec, 2016): skip-gram with negative sampling, on biased walks.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::{Labels, Watch, dbscan};
use crate::community::methods::{DetectError, Rng};
use crate::community::{Communities, Graph, Parameters, Quality};

const NEGATIVES: usize = 5;
const FIRST_RATE: f32 = 0.025;
/// Vectors are handled in groups of this many numbers, which the compiler turns into SIMD.
const LANES: usize = 8;

pub fn labels(graph: &Graph, parameters: &Parameters, rng: &mut Rng, watch: &Watch) -> Labels {
    let min_points = parameters.dbscan_min_points.get();
    // Here every walk's window takes in the whole component, or DBSCAN could only find noise.
    if graph.node_count() <= min_points.max(2 * parameters.node2vec_window.get() + 1) {
        return Ok(vec![0; graph.node_count()]);
    }
    let Model { mut vectors, width, .. } = trained(graph, parameters, rng, watch)?;
    for vector in vectors.chunks_mut(width) {
        let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
        vector.iter_mut().for_each(|x| *x /= length);
    }
    // No one radius suits all graphs: a little too small leaves only noise, too large one cluster.
    let (widest, steps) = (parameters.dbscan_max_radius.get(), parameters.dbscan_radii.get());
    let radii: Vec<f64> = (1..=steps).map(|step| widest * step as f64 / steps as f64).collect();
    let scored = |labels: Vec<u32>| {
        (Quality::of(graph, &Communities::from_labels(&labels)).modularity.unwrap_or(0.0), labels)
    };
    let all = dbscan::labels_by_radius(&vectors, width, &radii, min_points, watch)?;
    Ok(all.into_iter().map(scored).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1)
}

/// Runs on one thread: updates in any other order would give other vectors.
fn trained(
    graph: &Graph,
    parameters: &Parameters,
    rng: &mut Rng,
    watch: &Watch,
) -> Result<Model, DetectError> {
    let mut model = Model::new(graph, parameters.node2vec_dimensions.get(), rng);
    let walks = parameters.node2vec_walks.get() * graph.node_count();
    watch.stage("Learning from walks", walks);
    let mut starts: Vec<u32> = graph.nodes().collect();
    starts.shuffle(rng);
    for (&start, done) in starts.iter().cycle().zip(0..walks) {
        watch.step()?;
        let walk = walk(graph, start, parameters, rng);
        let rate = FIRST_RATE * (1.0 - done as f32 / walks as f32);
        for (at, &node) in walk.iter().enumerate() {
            let reach = rng.random_range(1..=parameters.node2vec_window.get());
            let before = &walk[at.saturating_sub(reach)..at];
            let after = &walk[at + 1..walk.len().min(at + 1 + reach)];
            model.learn(node, [before, after], rate, rng);
        }
    }
    Ok(model)
}

/// Steps are drawn by rejection: tables for each pair of edges would not fit beside a hub.
fn walk(graph: &Graph, start: u32, parameters: &Parameters, rng: &mut Rng) -> Vec<u32> {
    let (back, away) = (parameters.node2vec_p.get().recip(), parameters.node2vec_q.get().recip());
    let (lowest, highest) = (back.min(away).min(1.0), back.max(away).max(1.0));
    let length = parameters.node2vec_walk_length.get();
    let mut walk = Vec::with_capacity(length);
    let (mut previous, mut here) = (None, start);
    while walk.len() < length {
        let neighbours = graph.neighbours(here);
        let next = neighbours[rng.random_range(0..neighbours.len())];
        let weight = |previous: u32| match previous == next {
            true => back,
            false if graph.has_edge(previous, next) => 1.0,
            false => away,
        };
        let draw = rng.random::<f64>() * highest;
        if draw < lowest || previous.is_none_or(|previous| draw < weight(previous)) {
            walk.push(here);
            (previous, here) = (Some(here), next);
        }
    }
    walk
}

struct Model {
    /// The dimensions, padded with zeros to whole lanes.
    width: usize,
    vectors: Vec<f32>,
    contexts: Vec<f32>,
    /// Each node about degree^¾ times, to draw the negative samples from.
    noise: Vec<u32>,
    change: Vec<f32>,
}

impl Model {
    fn new(graph: &Graph, dimensions: usize, rng: &mut Rng) -> Self {
        let width = dimensions.next_multiple_of(LANES);
        let mut vectors = vec![0.0; graph.node_count() * width];
        for vector in vectors.chunks_mut(width) {
            vector[..dimensions].fill_with(|| (rng.random::<f32>() - 0.5) / dimensions as f32);
        }
        let copies = |node| (2.0 * f64::from(graph.degree(node)).powf(0.75)).round() as usize;
        let noise =
            graph.nodes().flat_map(|node| std::iter::repeat_n(node, copies(node))).collect();
        Self { width, contexts: vec![0.0; vectors.len()], vectors, noise, change: vec![0.0; width] }
    }

    /// Draws a node towards those seen around it, and away from a few others. All the pairs of
    /// one window share their negative samples, which weigh that much more.
    fn learn(&mut self, node: u32, around: [&[u32]; 2], rate: f32, rng: &mut Rng) {
        let pairs = (around[0].len() + around[1].len()) as f32;
        let others: [u32; NEGATIVES] =
            std::array::from_fn(|_| self.noise[rng.random_range(0..self.noise.len())]);
        let vector = &mut self.vectors[node as usize * self.width..][..self.width];
        self.change.fill(0.0);
        let mut update = |other: u32, truth: f32, rate: f32| {
            let context = &mut self.contexts[other as usize * self.width..][..self.width];
            let step = rate * (truth - 1.0 / (1.0 + (-dot(vector, context)).exp()));
            add(&mut self.change, step, context);
            add(context, step, vector);
        };
        around.into_iter().flatten().for_each(|&other| update(other, 1.0, rate));
        others.into_iter().for_each(|other| update(other, 0.0, (rate * pairs).min(0.25)));
        add(vector, 1.0, &self.change);
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum()
}

fn add(to: &mut [f32], factor: f32, vector: &[f32]) {
    to.iter_mut().zip(vector).for_each(|(to, x)| *to += factor * x);
}
