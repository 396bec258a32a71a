//! What a run will cost, known before it starts.

use super::{embedding, local, overlapping, rng_for};
use crate::community::{Graph, Method, Options};
use crate::text::{counted, grouped};

const NANOSECOND: f64 = 1e-9;

/// A rough figure, from counts of each method's steps and their times on one core of a server.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub seconds: f64,
    /// Beside the graph itself.
    pub megabytes: f64,
    options: Options,
}

impl Estimate {
    /// Reads the whole graph for some methods, so it is work for a job's thread.
    pub fn of(graph: &Graph, options: &Options) -> Self {
        let (nanoseconds, bytes) = cost(graph, options);
        Self { seconds: nanoseconds * NANOSECOND, megabytes: bytes / 1e6, options: *options }
    }

    /// What to tell the user before a long or large run. None for any other.
    pub fn notice(&self) -> Option<String> {
        let limits = &self.options.parameters;
        let notable = self.seconds > limits.notice_seconds.into()
            || self.megabytes > limits.notice_megabytes.into();
        notable.then(|| self.to_string())
    }

    pub fn fits_memory(&self) -> bool {
        self.megabytes <= self.options.parameters.max_megabytes.into()
    }
}

impl std::fmt::Display for Estimate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let units = [(86_400.0, "day"), (3600.0, "hour"), (60.0, "minute")];
        let unit = units.into_iter().find(|(seconds, _)| self.seconds >= 2.0 * seconds);
        let (seconds, unit) = unit.unwrap_or((1.0, "second"));
        let time = counted((self.seconds / seconds).ceil() as u64, unit);
        let memory = grouped(self.megabytes.ceil() as u64);
        write!(f, "{} needs about {time} and {memory} MB on this graph", self.options.method)
    }
}

/// Nanoseconds and bytes.
fn cost(graph: &Graph, options: &Options) -> (f64, f64) {
    let settings = &options.parameters;
    let (nodes, edges) = (graph.node_count() as f64, graph.edge_count() as f64);
    let epsilon = settings.local_epsilon.get();
    match options.method {
        Method::Louvain => (200.0 * edges, 30.0 * (nodes + edges)),
        Method::Leiden => (400.0 * edges, 50.0 * (nodes + edges)),
        Method::LabelPropagation => (120.0 * edges, 15.0 * (nodes + edges)),
        Method::Spectral => per_component(graph, |nodes, edges| {
            let wanted = settings.spectral_max_communities.get() + 1;
            let width = embedding::block_width(nodes as usize, wanted) as f64;
            let rounds = if width == nodes { 1.0 } else { 12.0 };
            let round = 40.0 * width * (nodes + 2.0 * edges) + 2.0 * nodes * width * width;
            (rounds * round, 40.0 * nodes * width)
        }),
        Method::Node2vec => per_component(graph, |nodes, _| {
            let width = settings.node2vec_dimensions.get() as f64;
            let steps =
                (settings.node2vec_walks.get() * settings.node2vec_walk_length.get()) as f64;
            let clusterings =
                (settings.dbscan_radii.get() * (8 + 5 * rayon::current_num_threads())) as f64;
            let (back, away) = (1.0 / settings.node2vec_p.get(), 1.0 / settings.node2vec_q.get());
            let draws = back.max(away).max(1.0) / back.min(away).min(1.0);
            let step =
                10.0 * draws + (settings.node2vec_window.get() as f64 + 6.0) * (20.0 + 2.0 * width);
            (
                nodes * steps * step + nodes * nodes * width / 50.0,
                nodes * (8.0 * width + 80.0 + clusterings),
            )
        }),
        Method::Cpm => {
            let k = settings.cpm_clique_size.get();
            let counts = overlapping::clique_counts(graph, k, &mut rng_for(options, 0));
            let faces = counts[k - 1].min(k as f64 * counts[k]);
            let search: f64 = counts[..k].iter().sum();
            let bytes = 12.0 * (nodes + edges) + faces * (16.0 * k as f64 + 20.0);
            (100.0 * search + 50.0 * k as f64 * counts[k], bytes)
        }
        Method::Demon => {
            let lighter = |(a, b)| f64::from(graph.degree(a).min(graph.degree(b)));
            (
                1000.0 * edges + 30.0 * graph.edges().map(lighter).sum::<f64>(),
                60.0 * (nodes + edges),
            )
        }
        Method::Bigclam => (
            1200.0 * edges * settings.bigclam_max_rounds.get() as f64,
            400.0 * nodes + 30.0 * edges,
        ),
        Method::Ppr => {
            let pushed = (1.0 / epsilon).min(edges * -epsilon.ln()) / settings.ppr_alpha.get();
            (20.0 * pushed, 60.0 * pushed.min(nodes))
        }
        Method::HeatKernel => {
            let steps = local::heat_kernel_steps(settings.heat_kernel_time.get(), epsilon).len();
            let each = 2.0 * edges.min(steps as f64 / epsilon);
            (20.0 * steps as f64 * each, 60.0 * each.min(nodes))
        }
    }
}

/// The components' times add up; the largest sets the memory.
fn per_component(graph: &Graph, cost: impl Fn(f64, f64) -> (f64, f64)) -> (f64, f64) {
    let components = graph.components();
    let costs = components.iter().filter(|members| members.len() > 3).map(|members| {
        let ends: u32 = members.iter().map(|&node| graph.degree(node)).sum();
        cost(members.len() as f64, f64::from(ends / 2))
    });
    costs.fold((0.0, 0.0), |all, one| (all.0 + one.0, f64::max(all.1, one.1)))
}
