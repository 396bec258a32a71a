//! The paper's plots of communities and methods, as SVG files.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::comparison::Comparison;
use super::save;
use crate::chain::Gap;
use crate::community::{Kind, Score};
use crate::format::communities::Export;
use crate::format::plot::{Axis, Mark, Plot};

/// Figures 2 to 5.
pub fn save_comparison(comparison: &Comparison, folder: &Path) -> Result<Vec<PathBuf>> {
    let plot = |title: &str, y: Axis, figure: fn(&Score) -> Option<f64>| {
        let bars = comparison.methods.iter().filter_map(|s| Some((s.method, figure(s)?)));
        let x = Axis::names(bars.clone().map(|bar| bar.0));
        let plot = Plot::new(format!("{title}: {}", comparison.subject()), x, y);
        comparison.remarks().into_iter().fold(plot.bars("", bars.map(|bar| bar.1)), Plot::note)
    };
    let higher = || Axis::linear("higher is better");
    let plots = [
        ("time", plot("Time", Axis::logarithmic("seconds"), |s| Some(s.detect_seconds))),
        ("modularity", plot("Modularity", higher(), |s| modularity(s, Kind::Disjoint))),
        (
            "overlapping-modularity",
            plot("Overlapping modularity", higher(), |s| modularity(s, Kind::Overlapping)),
        ),
        (
            "conductance",
            plot("Mean conductance", Axis::linear("lower is better"), |s| s.mean_conductance),
        ),
    ];
    save_all(plots, &comparison.gaps, folder)
}

/// The two modularities are on different scales, so they share no plot.
fn modularity(score: &Score, kind: Kind) -> Option<f64> {
    score.modularity.filter(|_| score.kind == kind)
}

/// Figure 7: the communities from the largest down, with the illegal ones marked.
pub fn save_ranks(found: Export, folder: &Path) -> Result<Vec<PathBuf>> {
    let plot = |name: &str, y: fn(String) -> Axis, figure: &dyn Fn(u32) -> f64| {
        let simulated = if found.is_simulated() { ", simulated" } else { "" };
        let title = format!("Communities by size ({}{simulated})", found.options.method);
        let all = 0..found.communities.len() as u32;
        let point = |number: u32| (f64::from(number + 1), figure(number));
        let plot = Plot::new(title, Axis::logarithmic("rank"), y(name.into()));
        let plot = plot.series("community", Mark::Dots, all.clone().map(point));
        match found.analysis().filter(|analysis| !analysis.labels.none_loaded()) {
            None => plot.note("Not checked against any labels."),
            Some(analysis) => {
                let illegal = all.filter(|&number| analysis.illegal(number).is_some());
                plot.series("holds a listed address", Mark::Alarm, illegal.map(point))
            }
        }
    };
    let size = |number| found.communities.members(number).len() as f64;
    let conductance = |number: u32| found.quality.cohesion[number as usize].conductance;
    let plots = [
        ("size-by-rank", plot("nodes", Axis::logarithmic, &size)),
        ("conductance-by-rank", plot("conductance", Axis::linear, &conductance)),
    ];
    save_all(plots, found.gaps, folder)
}

fn save_all<const N: usize>(
    plots: [(&str, Plot); N],
    gaps: &[Gap],
    folder: &Path,
) -> Result<Vec<PathBuf>> {
    let save = |(name, plot): (&str, Plot)| {
        let plot = gaps.iter().map(|gap| format!("Gap: {gap}")).fold(plot, Plot::note);
        let path = folder.join(name).with_extension("svg");
        save::write(&path, plot.svg()?.as_bytes())?;
        Ok(path)
    };
    plots.into_iter().map(save).collect()
}
