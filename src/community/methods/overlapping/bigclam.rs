//! BigCLAM (Yang and Leskovec, 2013). Each node has a strength in each community, and two nodes
//! are joined with chance 1 − exp(−x), where x sums the products of their strengths. The strengths
//! that make the graph likeliest are found one node at a time.

use std::mem::take;

use rayon::prelude::*;

use super::Sets;
use crate::community::methods::{Rng, moves};
use crate::community::quality::conductance;
use crate::community::{Communities, Graph};
use crate::progress::Progress;

/// Inside a clique the likelihood would grow without end.
const MAX_STRENGTH: f64 = 10.0;
/// Otherwise a hub hands its hundreds of communities on to each of its customers.
const MAX_MEMBERSHIPS: usize = 16;
const MAX_SLOPE: f64 = 10.0;
/// The fit ends when a round gains less log-likelihood than this for each edge.
const LEAST_GAIN: f64 = 1e-3;
/// The share of the gain that the slope promises which a step must bring.
const ENOUGH: f64 = 0.05;
const SHRINK: f64 = 0.3;
const TRIES: usize = 12;

/// A node's strengths that are not 0, by community.
type Row = Vec<(u32, f64)>;

pub fn bigclam(graph: &Graph, rounds: usize, rng: &mut Rng, progress: &Progress) -> Sets {
    let regions = Communities::from_labels(&moves::louvain(graph, rng, progress)?);
    let regions: Vec<&[u32]> = regions.iter().filter(|members| members.len() > 1).collect();
    let centres: Vec<u32> = regions.par_iter().map(|members| centre(graph, members)).collect();
    let mut model = Model::new(graph, &centres);
    progress.stage("Fitting affiliations", rounds as u64);
    for _ in 0..rounds {
        let mut gain = 0.0;
        for node in graph.nodes() {
            if node % 256 == 0 {
                progress.check()?;
            }
            gain += model.improve(node);
        }
        progress.advance(1);
        if gain <= LEAST_GAIN * graph.edge_count() as f64 {
            break;
        }
    }
    Ok(model.members())
}

/// The member whose neighbourhood has the lowest conductance.
fn centre(graph: &Graph, members: &[u32]) -> u32 {
    let around = |node: u32| {
        let neighbours = graph.neighbours(node);
        let volume = graph.degree(node) + neighbours.iter().map(|&n| graph.degree(n)).sum::<u32>();
        let inner = graph.degree(node) + graph.among(neighbours).edge_count() as u32;
        (conductance(graph, volume - 2 * inner, volume), node)
    };
    members.iter().map(|&node| around(node)).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |c| c.1)
}

struct Model<'a> {
    graph: &'a Graph,
    rows: Vec<Row>,
    /// The strengths of each community, summed. They stand in for all who are not neighbours.
    totals: Vec<f64>,
    /// The x of two nodes that share no community.
    background: f64,
    /// Each node's last good step, from which its next search starts.
    steps: Vec<f64>,
    /// One row, spread out by community; all 0 between uses. So are the slopes.
    spread: Vec<f64>,
    slopes: Vec<f64>,
}

impl<'a> Model<'a> {
    fn new(graph: &'a Graph, centres: &[u32]) -> Self {
        let mut rows = vec![Row::new(); graph.node_count()];
        for (&centre, community) in centres.iter().zip(0..) {
            for &node in graph.neighbours(centre).iter().chain([&centre]) {
                rows[node as usize].push((community, 1.0));
            }
        }
        Self {
            graph,
            rows,
            totals: centres.iter().map(|&centre| f64::from(graph.degree(centre) + 1)).collect(),
            background: 1.0 / graph.node_count() as f64,
            steps: vec![1.0; graph.node_count()],
            spread: vec![0.0; centres.len()],
            slopes: vec![0.0; centres.len()],
        }
    }

    /// One step of projected gradient ascent for one node. Returns the gain.
    fn improve(&mut self, node: u32) -> f64 {
        let mut row = take(&mut self.rows[node as usize]);
        row.iter().for_each(|&(c, strength)| self.totals[c as usize] -= strength);
        let (before, slopes) = self.slopes_at(node, &row);
        let (mut step, mut gain) = (self.steps[node as usize], 0.0);
        for _ in 0..TRIES {
            let (mut moved, mut promised) = (Row::new(), 0.0);
            for &(community, strength, slope) in &slopes {
                let new = (strength + step * slope).clamp(0.0, MAX_STRENGTH);
                promised += slope * (new - strength);
                moved.extend((new > 0.0).then_some((community, new)));
            }
            if promised < LEAST_GAIN / 10.0 {
                break;
            }
            let found = self.likelihood(node, &moved, |_, _, _| ()) - before;
            if found >= ENOUGH * promised {
                (row, gain) = (moved, found);
                break;
            }
            step *= SHRINK;
        }
        self.steps[node as usize] = (step / SHRINK).min(1.0);
        row.iter().for_each(|&(c, strength)| self.totals[c as usize] += strength);
        self.rows[node as usize] = row;
        gain
    }

    /// The likelihood with `row`, and the strength and slope in each community that can change.
    fn slopes_at(&mut self, node: u32, row: &Row) -> (f64, Vec<(u32, f64, f64)>) {
        let (mut pulls, mut near) = (take(&mut self.slopes), Vec::new());
        let likelihood = self.likelihood(node, row, |community, strength, chance| {
            if pulls[community as usize] == 0.0 {
                near.push((community, 0.0));
            }
            pulls[community as usize] += strength / chance;
        });
        if row.len() + near.len() > MAX_MEMBERSHIPS {
            let slope = |&(c, _): &(u32, f64)| pulls[c as usize] - self.totals[c as usize];
            near.sort_by(|a, b| slope(b).total_cmp(&slope(a)));
        }
        // Taking a pull leaves 0, so the second mention of the node's own communities drops out.
        let slopes = row.iter().chain(&near).filter_map(|&(community, strength)| {
            let pull = take(&mut pulls[community as usize]);
            let slope = (pull - self.totals[community as usize]).clamp(-MAX_SLOPE, MAX_SLOPE);
            (strength > 0.0 || (pull > 0.0 && slope > 0.0)).then_some((community, strength, slope))
        });
        let mut slopes: Vec<_> = slopes.collect();
        slopes.truncate(row.len().max(MAX_MEMBERSHIPS));
        self.slopes = pulls;
        (likelihood, slopes)
    }

    /// The part of the log-likelihood that depends on a node's row. `each` sees every neighbour's
    /// strengths, with the chance of the edge to that neighbour.
    fn likelihood(&mut self, node: u32, row: &Row, mut each: impl FnMut(u32, f64, f64)) -> f64 {
        row.iter().for_each(|&(c, strength)| self.spread[c as usize] = strength);
        let dot =
            |row: &Row, with: &[f64]| row.iter().map(|&(c, s)| s * with[c as usize]).sum::<f64>();
        let mut sum = -dot(row, &self.totals);
        for &other in self.graph.neighbours(node) {
            let theirs = &self.rows[other as usize];
            let x = dot(theirs, &self.spread);
            let chance = 1.0 - (-x - self.background).exp();
            sum += chance.ln() + x;
            theirs.iter().for_each(|&(community, strength)| each(community, strength, chance));
        }
        row.iter().for_each(|&(c, _)| self.spread[c as usize] = 0.0);
        sum
    }

    /// A member is strong enough that an edge to its like is likelier than between any two nodes.
    fn members(&self) -> Vec<Vec<u32>> {
        let nodes = self.graph.node_count() as f64;
        let density = 2.0 * self.graph.edge_count() as f64 / (nodes * (nodes - 1.0));
        let least = (-(1.0 - density.min(0.5)).ln()).sqrt();
        let mut members = vec![Vec::new(); self.totals.len()];
        for (row, node) in self.rows.iter().zip(0..) {
            let strong = row.iter().filter(|&&(_, strength)| strength >= least);
            strong.for_each(|&(community, _)| members[community as usize].push(node));
        }
        members.retain(|members| members.len() > 1);
        members
    }
}
