use std::borrow::Cow;

use itertools::Itertools;
use serde::Serialize;

use super::input::Input;
use crate::chain::Gap;
use crate::community::{Analysis, Illegal, Kind, Listing, Method};
use crate::format::communities::Export;
use crate::text::{counted, grouped, plain_line};

/// The text names no more than these; the JSON names all.
const COMMUNITIES_SHOWN: usize = 20;
const ADDRESSES_SHOWN: usize = 5;
const MEMBERS_SHOWN: usize = 50;

#[derive(Serialize)]
pub struct Summary<'a> {
    method: Method,
    kind: Kind,
    rng_seed: u64,
    simulated: bool,
    nodes: usize,
    edges: usize,
    communities: usize,
    largest: usize,
    modularity: Option<f64>,
    mean_conductance: Option<f64>,
    /// Communities with zero conductance.
    cut_off: usize,
    detect_seconds: f64,
    /// The names in the seed's community, if a seed was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    members: Option<Vec<Cow<'a, str>>>,
    /// Without this, an empty `illegal` says nothing.
    labels_checked: bool,
    illegal_share: Option<f64>,
    illegal: Vec<Entry<'a>>,
    gaps: &'a [Gap],
}

#[derive(Serialize)]
struct Entry<'a> {
    community: u32,
    size: usize,
    conductance: f64,
    cut_off: bool,
    listed: Vec<&'a str>,
    names: &'a [String],
    lists: &'a [Listing],
    #[serde(skip)]
    share: String,
}

impl<'a> Summary<'a> {
    pub fn new(input: &'a Input, found: Export<'a>, detect_seconds: f64) -> Self {
        let Export { graph, options, communities, quality, gaps, .. } = found;
        let labelled = found.analysis().filter(|analysis| !analysis.labels.none_loaded());
        let entries = |analysis: &'a Analysis| {
            analysis.all_illegal().into_iter().map(|illegal| Entry::new(illegal, analysis))
        };
        let illegal = labelled.into_iter().flat_map(entries).collect_vec();
        let members = options.seed.map(|seed| {
            let nodes = communities.of(seed).iter().flat_map(|&number| communities.members(number));
            nodes.unique().flat_map(|&node| input.names(node)).collect()
        });
        Self {
            method: options.method,
            kind: options.method.kind(),
            rng_seed: options.rng_seed,
            simulated: found.is_simulated(),
            nodes: graph.node_count(),
            edges: graph.edge_count(),
            communities: communities.len(),
            largest: communities.iter().next().map_or(0, <[u32]>::len),
            modularity: quality.modularity,
            mean_conductance: quality.mean_conductance,
            cut_off: quality.cut_off(),
            detect_seconds,
            members,
            labels_checked: labelled.is_some(),
            illegal_share: (labelled.is_some() && !communities.is_empty())
                .then(|| illegal.len() as f64 / communities.len() as f64),
            illegal,
            gaps,
        }
    }

    pub fn text(&self) -> String {
        let simulated = if self.simulated { ", simulated" } else { "" };
        let modularity = if self.kind == Kind::Overlapping { " (overlapping)" } else { "" };
        let found = match self.communities {
            0 => "none found".into(),
            count => {
                format!("{}; the largest has {}", grouped(count), counted(self.largest, "node"))
            }
        };
        let figures = [
            (
                "Graph",
                format!(
                    "{}, {}{simulated}",
                    counted(self.nodes, "node"),
                    counted(self.edges, "edge")
                ),
            ),
            ("Method", format!("{}, {}", self.method, duration(self.detect_seconds))),
            ("Communities", found),
            ("Cut off", format!("{} with zero conductance", grouped(self.cut_off))),
            ("Modularity", format!("{}{modularity}", measure(self.modularity))),
            ("Mean conductance", measure(self.mean_conductance)),
            ("Illegal", self.verdict()),
        ];
        let mut lines = figures.map(|(name, figure)| format!("{name:<18}{figure}")).to_vec();
        for entry in self.illegal.iter().take(COMMUNITIES_SHOWN) {
            lines.extend(entry.lines());
        }
        if let more @ 1.. = self.illegal.len().saturating_sub(COMMUNITIES_SHOWN) {
            lines.extend([String::new(), more_in_json(more)]);
        }
        if !self.illegal.is_empty() {
            let caution =
                "Sharing a community accuses nobody: --export gives each member's evidence.";
            lines.extend([String::new(), caution.into()]);
        }
        if let Some(members) = &self.members {
            let heading =
                if members.is_empty() { "The seed is in no community." } else { "With the seed:" };
            lines.extend([String::new(), heading.into()]);
            lines.extend(first_of(members, MEMBERS_SHOWN));
        }
        lines.iter().map(|line| plain_line(line)).join("\n")
    }

    fn verdict(&self) -> String {
        let cut_off = self.illegal.iter().filter(|entry| entry.cut_off).count();
        match (self.labels_checked, self.illegal_share) {
            (false, _) => "not checked against any labels".into(),
            (true, Some(share)) if share > 0.0 => {
                // Two digits that count, however small the share.
                let decimals = (1.0 - (100.0 * share).log10().floor()).max(0.0) as usize;
                let (count, all) = (grouped(self.illegal.len()), grouped(self.communities));
                format!(
                    "{count} of {all} ({:.decimals$}%); {} cut off",
                    100.0 * share,
                    grouped(cut_off)
                )
            }
            (true, _) => "none holds an address that the loaded labels list".into(),
        }
    }
}

impl<'a> Entry<'a> {
    fn new(illegal: &'a Illegal, analysis: &'a Analysis) -> Self {
        let cohesion = analysis.quality.cohesion[illegal.number as usize];
        Self {
            community: illegal.number,
            size: illegal.size,
            conductance: cohesion.conductance,
            cut_off: cohesion.cut_edges == 0,
            listed: illegal.listed.iter().map(|&address| analysis.address(address)).collect(),
            names: &illegal.names,
            lists: &illegal.lists,
            share: illegal.share(),
        }
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        let ties = if self.cut_off {
            "cut off".into()
        } else {
            format!("conductance {:.4}", self.conductance)
        };
        let heading = format!("! Community {}: {}, {ties}", self.community, self.share);
        let mut names = self.names.iter().take(ADDRESSES_SHOWN).join(", ");
        if self.names.len() > ADDRESSES_SHOWN {
            names.push_str(", …");
        }
        let evidence = format!("  {names} ({})", self.lists.iter().join("; "));
        [String::new(), heading, evidence]
            .into_iter()
            .chain(first_of(&self.listed, ADDRESSES_SHOWN))
    }
}

fn first_of(names: &[impl AsRef<str>], most: usize) -> impl Iterator<Item = String> {
    let more = (names.len() > most).then(|| more_in_json(names.len() - most));
    let shown = names.iter().take(most).map(|name| name.as_ref().to_string());
    shown.chain(more).map(|line| format!("  {line}"))
}

fn more_in_json(count: usize) -> String {
    format!("and {} more, which --json names", grouped(count))
}

pub fn measure(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{value:.4}"))
}

pub fn duration(seconds: f64) -> String {
    format!("{:.1?}", std::time::Duration::from_secs_f64(seconds))
}
