//! Picks a few references of each class for one query.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result};
use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{Graph, Reference, ReferenceSet};
use crate::chain::Name;
use crate::config::Choice;
use crate::features::{Column, Features};
use crate::label::Class;
use crate::progress::Progress;
use crate::subgraph::Subgraph;

pub struct Choosing<'a> {
    pub per_class: usize,
    pub choice: Choice,
    pub rng_seed: u64,
    pub query: &'a Material,
    /// The query's address and the rest of its wallet. Empty if the address is unknown.
    pub wallet: &'a BTreeSet<Name>,
}

#[derive(Debug, Clone, Default)]
pub struct Chosen {
    /// Each class's first pick, then each one's second, and so on.
    pub examples: Vec<Example>,
    /// The references that could not be read, each by name.
    pub problems: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Example {
    pub class: Class,
    /// Its place among the picks of its class, from 0.
    pub rank: usize,
    pub address: Option<Name>,
    pub material: Material,
}

/// What a model is shown of an address.
#[derive(Debug, Clone)]
pub enum Material {
    Graph(Arc<Subgraph>),
    /// The ten of the paper's table 2.
    Features(Vec<(&'static Column, f64)>),
}

/// What a classic classifier learns from.
#[derive(Debug, Clone)]
pub struct Points {
    pub rows: Vec<(Class, Vec<f64>)>,
    /// The references that could not be read, each by name.
    pub problems: Vec<String>,
}

impl Material {
    /// Its features, or a graph's nine figures.
    pub fn point(&self) -> Vec<f64> {
        match self {
            Self::Graph(graph) => Profile::of(graph).point(),
            Self::Features(features) => features.iter().map(|(_, value)| *value).collect(),
        }
    }
}

/// The seed's five figures and the sizes of the next four layers, which sampling leaves as they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Profile([u64; 9]);

impl Profile {
    fn of(graph: &Subgraph) -> Self {
        let seed = graph.seed();
        let size = |layer: usize| graph.layers().get(layer).map_or(0, |layer| layer.size as u64);
        let (received, spent) = (seed.in_sats.0, seed.out_sats.0);
        let (inward, outward) = (seed.in_degree.into(), seed.out_degree.into());
        let span = seed.time_range().unwrap_or(0);
        Self([inward, outward, received, spent, span, size(1), size(2), size(3), size(4)])
    }

    fn point(self) -> Vec<f64> {
        self.0.map(|figure| figure as f64).into()
    }
}

impl ReferenceSet {
    pub fn choose(&self, choosing: &Choosing, progress: &Progress) -> Result<Chosen> {
        let from_features = matches!(choosing.query, Material::Features(_));
        let (mut candidates, mut chosen) = (self.candidates(choosing), Chosen::default());
        match choosing.choice {
            Choice::Random => {
                candidates.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(choosing.rng_seed))
            }
            Choice::Nearest => {
                progress.stage("Comparing the references with the query", candidates.len() as u64);
                let points = candidates.par_iter().map(|reference| {
                    progress.check()?;
                    progress.advance(1);
                    Ok(reference.point(from_features).map(|point| (*reference, point)))
                });
                let points: Vec<Result<_>> = points.collect::<Result<_>>()?;
                let (points, faults): (_, Vec<_>) = points.into_iter().partition_result();
                chosen.problems.extend(faults.iter().map(|error| format!("{error:#}")));
                candidates = nearest_first(points, &choosing.query.point());
            }
        }
        let mut taken = [0; Class::ALL.len()];
        for reference in candidates {
            let rank = &mut taken[reference.class as usize];
            if *rank == choosing.per_class {
                continue;
            }
            progress.check()?;
            match reference.example(*rank, choosing) {
                Ok(example) => {
                    *rank += usize::from(example.is_some());
                    chosen.examples.extend(example);
                }
                Err(error) => chosen.problems.push(format!("{error:#}")),
            }
        }
        chosen.examples.sort_by_key(|example| (example.rank, example.class));
        Ok(chosen)
    }

    /// The figures of a random choice. Those of graph files are remembered.
    pub fn points(&self, choosing: &Choosing, progress: &Progress) -> Result<Points> {
        let (mut candidates, mut taken) = (self.candidates(choosing), [0; Class::ALL.len()]);
        candidates.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(choosing.rng_seed));
        candidates.retain(|reference| {
            taken[reference.class as usize] += 1;
            taken[reference.class as usize] <= choosing.per_class
        });
        let from_features = matches!(choosing.query, Material::Features(_));
        let point = |reference: &Reference| match reference.address {
            Some(_) if !choosing.wallet.is_empty() => reference.point(from_features).map(Some),
            _ => Ok(reference.example(0, choosing)?.map(|example| example.material.point())),
        };
        let rows = candidates.into_par_iter().map(|reference| {
            progress.check()?;
            Ok(point(reference).map(|point| Some((reference.class, point?))))
        });
        let rows: Vec<Result<_>> = rows.collect::<Result<_>>()?;
        let (rows, faults): (_, Vec<_>) = rows.into_iter().flatten_ok().partition_result();
        Ok(Points { rows, problems: faults.iter().map(|error| format!("{error:#}")).collect() })
    }

    fn candidates(&self, choosing: &Choosing) -> Vec<&Reference> {
        let from_features = matches!(choosing.query, Material::Features(_));
        let is_own = |address: &Name| choosing.wallet.contains(address);
        let candidates = self.references.iter().filter(|reference| {
            reference.serves(from_features) && !reference.address.as_ref().is_some_and(is_own)
        });
        candidates.collect()
    }
}

impl Reference {
    /// Whether it has the ten features, or else a graph.
    pub fn serves(&self, from_features: bool) -> bool {
        match from_features {
            true => self.features.as_ref().is_some_and(|features| features.table_2().is_some()),
            false => self.graph.is_some(),
        }
    }

    pub fn material(&self, from_features: bool) -> Result<Material> {
        let material = match from_features {
            true => self.features.as_ref().and_then(Features::table_2).map(Material::Features),
            false => self.graph.as_ref().map(Graph::load).transpose()?.map(Material::Graph),
        };
        material.context("a reference lacks what the prompt shows")
    }

    /// A graph's is remembered, since it takes reading a file.
    fn point(&self, from_features: bool) -> Result<Vec<f64>> {
        if let Some(profile) = self.profile.get().filter(|_| !from_features) {
            return Ok(profile.point());
        }
        let material = self.material(from_features)?;
        if let Material::Graph(graph) = &material {
            self.profile.get_or_init(|| Profile::of(graph));
        }
        Ok(material.point())
    }

    /// `None` if it turns out to be the query or of its wallet.
    fn example(&self, rank: usize, choosing: &Choosing) -> Result<Option<Example>> {
        let material = self.material(matches!(choosing.query, Material::Features(_)))?;
        let named_within = match &material {
            Material::Graph(graph) => graph.seed().address().map(Name::from),
            Material::Features(_) => None,
        };
        let address = named_within.or_else(|| self.address.clone());
        let is_own = match &address {
            Some(address) if !choosing.wallet.is_empty() => choosing.wallet.contains(address),
            _ => material.point() == choosing.query.point(),
        };
        Ok((!is_own).then_some(Example { class: self.class, rank, address, material }))
    }
}

/// By Euclidean distance, with each figure on a logarithmic scale and in units of its spread.
fn nearest_first<T>(points: Vec<(T, Vec<f64>)>, query: &[f64]) -> Vec<T> {
    let log = |figure: f64| figure.abs().ln_1p().copysign(figure);
    let variance = |axis: usize| {
        let (figures, count) =
            (points.iter().map(|(_, point)| log(point[axis])), points.len() as f64);
        let mean = figures.clone().sum::<f64>() / count;
        figures.map(|figure| (figure - mean).powi(2)).sum::<f64>() / count
    };
    let axes = (0..query.len()).map(|axis| (axis, variance(axis)));
    let axes = axes.filter(|&(_, variance)| variance > 1e-12).collect_vec();
    let distance = |point: &[f64]| -> f64 {
        axes.iter()
            .map(|&(axis, variance)| (log(point[axis]) - log(query[axis])).powi(2) / variance)
            .sum()
    };
    let measured = points.into_iter().map(|(item, point)| (distance(&point), item));
    measured.sorted_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::sketch::transaction;
    use crate::llm::references::Manifest;
    use crate::subgraph::{Reach, sketch};

    fn receiving(address: &str, sats: u64) -> Subgraph {
        sketch::around(address, vec![transaction(1, &[("payer", sats)], &[(address, sats)])])
    }

    fn picks(choice: Choice, rng_seed: u64, wallet: &[&str]) -> Vec<String> {
        let reference = |power: u32| {
            let (address, class) = (format!("a{power}"), Class::ALL[power as usize % 2]);
            let graph = Graph::Held(receiving(&address, 10u64.pow(power)).into());
            Reference::new(class, Some(address.as_str().into()), Some(graph))
        };
        let broken = Reference::new(Class::Pool, None, Some(Graph::File("gone.llm4tg".into())));
        let set = ReferenceSet {
            name: "powers".into(),
            manifest: Manifest { simulated: false, subgraph: Reach::BASD },
            references: (1..=12).map(reference).chain([broken]).collect(),
            problems: Vec::new(),
        };
        let wallet = &wallet.iter().map(|&address| address.into()).collect();
        let query = &Material::Graph(receiving("a4", 10_000).into());
        let choosing = Choosing { per_class: 2, choice, rng_seed, query, wallet };
        let chosen = set.choose(&choosing, &Progress::default()).unwrap();
        assert!(matches!(&chosen.problems[..], [problem] if problem.starts_with("gone.llm4tg")));
        chosen
            .examples
            .iter()
            .map(|example| example.address.as_ref().unwrap().to_string())
            .collect()
    }

    #[test]
    fn the_nearest_are_never_the_query_or_its_wallet() {
        assert_eq!(picks(Choice::Nearest, 1, &["a4", "a3"]), ["a2", "a5", "a6", "a1"]);
    }

    #[test]
    fn a_query_with_no_address_is_known_by_its_figures() {
        assert_eq!(picks(Choice::Nearest, 1, &[]), ["a2", "a3", "a6", "a5"]);
    }

    #[test]
    fn a_random_choice_follows_its_seed() {
        let [first, again, other] = [1, 1, 2].map(|seed| picks(Choice::Random, seed, &["a4"]));
        assert!(first == again && first != other && first.len() == 4);
    }
}
