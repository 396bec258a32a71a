//! Comparing community methods on one graph.

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::Context;
use crate::chain::Gap;
use crate::community::{Estimate, Graph, Kind, Method, Options, Score, random_seeds};
use crate::progress::Progress;
use crate::text::counted;

/// What a comparison will run, known before it starts.
pub struct Plan<'a> {
    graph: &'a Graph,
    runs: Vec<Options>,
    seeds: Vec<u32>,
    /// For the runs that are long or large.
    pub notices: Vec<String>,
    /// The methods that are left out.
    gaps: Vec<Gap>,
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub simulated: bool,
    pub nodes: usize,
    pub edges: usize,
    /// The nodes that the local methods started from, by their places in the graph's order.
    pub seeds: Vec<u32>,
    pub cpm_clique_size: usize,
    pub methods: Vec<Score>,
    pub gaps: Vec<Gap>,
}

pub fn plan<'a>(
    context: &Context,
    graph: &'a Graph,
    methods: &[Method],
    progress: &Progress,
) -> Result<Plan<'a>> {
    progress.stage("Estimating the methods' costs", 0);
    let settings = &context.config.communities.compare;
    let mut options = context.config.detection();
    options.parameters.cpm_clique_size = settings.cpm_clique_size;
    let seeds = random_seeds(graph, settings.seeds.get(), options.rng_seed);
    let mut plan = Plan { graph, runs: Vec::new(), seeds, notices: Vec::new(), gaps: Vec::new() };
    for &method in methods.iter().unique() {
        progress.check()?;
        let options = Options { method, ..options };
        let mut estimate = Estimate::of(graph, &options);
        if method.kind() == Kind::Local {
            estimate.seconds *= plan.seeds.len() as f64;
        }
        let left_out = |limit| Gap::limit(format!("{estimate}, and is left out: raise {limit}"));
        if !estimate.fits_memory() {
            plan.gaps.push(left_out("communities.parameters.max_megabytes"));
        } else if estimate.seconds > settings.max_seconds.into() {
            plan.gaps.push(left_out("--max-seconds"));
        } else {
            plan.notices.extend(estimate.notice());
            plan.runs.push(options);
        }
    }
    Ok(plan)
}

impl Plan<'_> {
    pub fn run(self, context: &Context, progress: &Progress) -> Result<Comparison> {
        let Self { graph, runs, seeds, gaps, .. } = self;
        Ok(Comparison {
            simulated: false,
            nodes: graph.node_count(),
            edges: graph.edge_count(),
            cpm_clique_size: context.config.communities.compare.cpm_clique_size.get(),
            methods: runs
                .iter()
                .map(|run| Score::of(graph, run, &seeds, progress))
                .try_collect()?,
            seeds,
            gaps,
        })
    }
}

impl Comparison {
    pub fn subject(&self) -> String {
        let simulated = if self.simulated { ", simulated" } else { "" };
        format!("{}, {}{simulated}", counted(self.nodes, "node"), counted(self.edges, "edge"))
    }

    /// What a reader needs in order to compare the kinds of method fairly.
    pub fn remarks(&self) -> Vec<String> {
        let has = |kind| self.methods.iter().any(|score| score.kind == kind);
        let cpm = self.methods.iter().any(|score| score.method == Method::Cpm);
        let remarks = [
            (
                has(Kind::Overlapping),
                "Overlapping methods have their own modularity, on another scale.".into(),
            ),
            (cpm, format!("cpm uses cliques of {} nodes.", self.cpm_clique_size)),
            (
                has(Kind::Local),
                format!("Local methods: means over {}.", counted(self.seeds.len(), "random seed")),
            ),
        ];
        remarks.into_iter().filter_map(|(applies, remark)| applies.then_some(remark)).collect()
    }
}
