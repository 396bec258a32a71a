//! Communities as CSV, JSON and GEXF.

mod csv;
mod gexf;
mod json;

use std::io;
use std::path::Path;

use itertools::{Either, Itertools};
use serde::Serialize;

use crate::chain::Gap;
use crate::community::{Analysis, Communities, EvidenceClass, Graph, Illegal, Options, Quality};
use crate::label::Label;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Format {
    Csv,
    Json,
    Gexf,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}: the name must end in .csv, .json or .gexf")]
pub struct UnknownFormat(String);

impl Format {
    pub fn of(path: &Path) -> Result<Self, UnknownFormat> {
        let format = path.extension().and_then(|ending| ending.to_str()?.parse().ok());
        format.ok_or_else(|| UnknownFormat(path.display().to_string()))
    }
}

#[derive(Clone, Copy)]
pub struct Export<'a> {
    pub graph: &'a Graph,
    pub options: &'a Options,
    pub communities: &'a Communities,
    pub quality: &'a Quality,
    pub nodes: Nodes<'a>,
    pub gaps: &'a [Gap],
    /// Only this community.
    pub only: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum Nodes<'a> {
    /// Those of an edge list, of which only the names are known.
    Named(&'a [String]),
    Wallets(&'a Analysis),
}

#[derive(Serialize)]
struct Member<'a> {
    address: &'a str,
    /// The first address of its wallet.
    wallet: &'a str,
    /// Whether it is in that wallet only by a guess.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    guessed: bool,
    evidence: Option<EvidenceClass>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    labels: &'a [Label],
}

impl<'a> Export<'a> {
    pub fn of(analysis: &'a Analysis, gaps: &'a [Gap], only: Option<u32>) -> Self {
        let Analysis { users, options, communities, quality, .. } = analysis;
        let (graph, nodes) = (&users.graph, Nodes::Wallets(analysis));
        Self { graph, options, communities, quality, nodes, gaps, only }
    }

    pub fn render(self, format: Format) -> io::Result<Vec<u8>> {
        match format {
            Format::Csv => csv::render(self),
            Format::Json => json::render(self),
            Format::Gexf => Ok(gexf::render(self).into_bytes()),
        }
    }

    pub fn analysis(self) -> Option<&'a Analysis> {
        match self.nodes {
            Nodes::Named(_) => None,
            Nodes::Wallets(analysis) => Some(analysis),
        }
    }

    fn ranked(self) -> Vec<u32> {
        let by_size = 0..self.communities.len() as u32;
        let all = || self.analysis().map_or_else(|| by_size.collect(), Analysis::ranked);
        self.only.map_or_else(all, |number| vec![number])
    }

    fn illegal(self, number: u32) -> Option<&'a Illegal> {
        self.analysis()?.illegal(number)
    }

    /// `None` without labels, when nothing can be said.
    fn listed_count(self, number: u32) -> Option<usize> {
        let count = self.illegal(number).map_or(0, |illegal| illegal.listed.len());
        self.analysis().filter(|analysis| !analysis.labels.none_loaded()).map(|_| count)
    }

    pub fn is_simulated(self) -> bool {
        self.analysis().is_some_and(|analysis| analysis.users.ledger.coverage().simulated)
    }

    fn caveats(self) -> String {
        caveats(self.is_simulated(), self.gaps)
    }

    /// Every address of a community.
    fn members(self, number: u32) -> impl Iterator<Item = Member<'a>> {
        let nodes = self.communities.members(number).iter().copied();
        let analysis = match self.nodes {
            Nodes::Wallets(analysis) => analysis,
            Nodes::Named(names) => {
                return Either::Left(nodes.map(|node| {
                    let name = &names[node as usize];
                    Member {
                        address: name,
                        wallet: name,
                        guessed: false,
                        evidence: None,
                        labels: &[],
                    }
                }));
            }
        };
        let by_association = self.illegal(number).map(|_| EvidenceClass::CommunityOnly);
        Either::Right(nodes.flat_map(move |node| {
            let (users, addresses) = (&analysis.users, analysis.users.addresses(node));
            addresses.iter().map(move |&at| Member {
                address: analysis.address(at),
                wallet: users.name(node),
                guessed: users.wallets.needs_guess(addresses[0], at),
                evidence: analysis.evidence.class(at).or(by_association),
                labels: analysis.labels.of(analysis.address(at)),
            })
        }))
    }
}

/// For formats with no better place for them than one line of text.
pub fn caveats(simulated: bool, gaps: &[Gap]) -> String {
    let simulated = simulated.then(|| "simulated data".to_string());
    simulated.into_iter().chain(gaps.iter().map(Gap::to_string)).join("; ")
}
