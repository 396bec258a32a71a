//! Parts a data set into references and queries, the same for every model and classifier.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::chain::Gap;
use crate::label::Class;
use crate::llm::references::{Example, Graph, Material, Reference, ReferenceSet};
use crate::progress::Progress;

/// As in the paper, this many queries of each class come first, so that rare ones are asked about.
const FIRST_OF_EACH: usize = 8;

#[derive(Debug, Clone, Copy)]
pub struct Wanted {
    pub from_features: bool,
    pub per_class: usize,
    pub queries: usize,
    pub rng_seed: u64,
}

#[derive(Debug, Clone)]
pub struct Split {
    pub examples: Vec<Example>,
    /// A longer list begins with every shorter one.
    pub queries: Vec<Item>,
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Clone)]
pub struct Item {
    /// Its address, or else its class and file.
    pub name: String,
    pub class: Class,
    pub material: Material,
}

/// Reads references, and each address once.
struct Reader<'a> {
    wanted: Wanted,
    progress: &'a Progress,
    seen: HashSet<String>,
    problems: Vec<String>,
}

impl Split {
    /// Without `references`, they are taken out of `data`: of a small class, the larger half.
    pub fn draw(
        data: &ReferenceSet,
        references: Option<&ReferenceSet>,
        wanted: Wanted,
        progress: &Progress,
    ) -> Result<Self> {
        progress.stage("Reading the data set", 0);
        let problems = references.into_iter().chain([data]).flat_map(|set| set.problems.clone());
        let mut reader =
            Reader { wanted, progress, seen: HashSet::new(), problems: problems.collect() };
        let candidates = shuffled(references.unwrap_or(data), wanted);
        let mut room = candidates.iter().counts_by(|reference| reference.class);
        for count in room.values_mut() {
            *count =
                wanted.per_class.min(if references.is_some() { *count } else { count.div_ceil(2) });
        }
        let (mut examples, mut taken) = (Vec::new(), [0; Class::ALL.len()]);
        for reference in candidates {
            let rank = &mut taken[reference.class as usize];
            if *rank < room[&reference.class]
                && let Some(Item { name, class, material }) = reader.read(reference)?
            {
                examples.push(Example { class, rank: *rank, address: Some(name.into()), material });
                *rank += 1;
            }
        }
        examples.sort_by_key(|example| (example.rank, example.class));
        let queries = reader.queries(data, &examples)?;
        let gaps = super::skipped(&reader.problems.into_iter().unique().collect_vec());
        let cause = gaps.first().map(|gap| format!("; {gap}")).unwrap_or_default();
        ensure!(!queries.is_empty(), "`{}` leaves nothing to ask about{cause}", data.name);
        Ok(Self { examples, queries, gaps })
    }
}

impl Reader<'_> {
    fn queries(&mut self, data: &ReferenceSet, examples: &[Example]) -> Result<Vec<Item>> {
        let (mut candidates, mut met) = (shuffled(data, self.wanted), [0; Class::ALL.len()]);
        candidates.retain(|reference| !self.seen.contains(&name_of(reference)));
        let turn = |reference: &&Reference| {
            met[reference.class as usize] += 1;
            met[reference.class as usize].min(FIRST_OF_EACH + 1)
        };
        let turns = candidates.iter().map(turn).collect_vec();
        let mut queries = Vec::new();
        for (_, reference) in turns.into_iter().zip(candidates).sorted_by_key(|(turn, _)| *turn) {
            if queries.len() == self.wanted.queries {
                break;
            }
            let is_new =
                |item: &Item| !examples.iter().any(|one| is_copy(&one.material, &item.material));
            queries.extend(self.read(reference)?.filter(is_new));
        }
        Ok(queries)
    }

    fn read(&mut self, reference: &Reference) -> Result<Option<Item>> {
        self.progress.check()?;
        let material = reference.material(self.wanted.from_features);
        let Ok(material) = material.inspect_err(|error| self.problems.push(format!("{error:#}")))
        else {
            return Ok(None);
        };
        let named_within = match &material {
            Material::Graph(graph) => graph.seed().address().map(String::from),
            Material::Features(_) => None,
        };
        let name = named_within.unwrap_or_else(|| name_of(reference));
        Ok(self.seen.insert(name.clone()).then_some(Item {
            name,
            class: reference.class,
            material,
        }))
    }
}

fn shuffled(set: &ReferenceSet, wanted: Wanted) -> Vec<&Reference> {
    let serving = set.references.iter().filter(|reference| reference.serves(wanted.from_features));
    let mut references =
        serving.sorted_by_cached_key(|one| (name_of(one), one.class)).collect_vec();
    references.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(wanted.rng_seed));
    references
}

fn name_of(reference: &Reference) -> String {
    match (&reference.address, &reference.graph) {
        (Some(address), _) => address.to_string(),
        (None, Some(Graph::File(path))) => {
            format!("{}/{}", reference.class, path.file_name().unwrap_or_default().display())
        }
        (None, _) => reference.class.to_string(),
    }
}

/// The same graph under another name. Feature rows always have an address to tell them apart.
fn is_copy(a: &Material, b: &Material) -> bool {
    matches!((a, b), (Material::Graph(a), Material::Graph(b)) if a.nodes().eq(b.nodes()))
}
