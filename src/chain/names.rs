use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use rayon::prelude::*;

/// Distinct names, numbered in the order of first sight and kept in one allocation.
#[derive(Debug, Default)]
pub(super) struct Names {
    text: String,
    ends: Vec<usize>,
    numbers: OnceLock<HashTable<u32>>,
    hasher: RandomState,
}

impl Names {
    /// Also gives the number of each mention.
    pub fn number(mentions: &[&str]) -> (Self, Vec<u32>) {
        let mut names = Self::default();
        let mut numbers = names.first_mentions(mentions);
        for (at, name) in mentions.iter().enumerate() {
            let first = numbers[at] as usize;
            numbers[at] = if first == at { names.push(name) } else { numbers[first] };
        }
        (names, numbers)
    }

    /// Where each mention's name first appears. Sorting by hash runs in parallel, and misses the
    /// cache far less often than a hash table of this size does.
    fn first_mentions(&self, mentions: &[&str]) -> Vec<u32> {
        let key = |(at, name)| (self.hasher.hash_one(name) << 32) | at as u64;
        let mut keys: Vec<u64> = mentions.par_iter().enumerate().map(key).collect();
        keys.par_sort_unstable();
        let name = |key: &u64| mentions[*key as u32 as usize];
        let repeats = keys.par_chunk_by(|a, b| a >> 32 == b >> 32).flat_map_iter(|alike| {
            let mut others = Vec::new();
            alike[1..].iter().filter_map(move |&key| {
                let mut distinct = alike[..1].iter().chain(&others);
                let first = distinct.find(|earlier| name(earlier) == name(&key)).copied();
                others.extend(first.is_none().then_some(key));
                Some((key as u32, first? as u32))
            })
        });
        let mut firsts: Vec<u32> = (0..mentions.len() as u32).collect();
        for (at, first) in repeats.collect_vec_list().into_iter().flatten() {
            firsts[at as usize] = first;
        }
        firsts
    }

    fn push(&mut self, name: &str) -> u32 {
        self.text.push_str(name);
        self.ends.push(self.text.len());
        self.ends.len() as u32 - 1
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, number: u32) -> &str {
        let number = number as usize;
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[number]]
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        let numbers = self.numbers.get_or_init(|| {
            let hash = |&number: &u32| self.hasher.hash_one(self.get(number));
            let mut numbers = HashTable::with_capacity(self.len());
            for number in 0..self.len() as u32 {
                numbers.insert_unique(hash(&number), number, hash);
            }
            numbers
        });
        numbers.find(self.hasher.hash_one(name), |&number| self.get(number) == name).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_numbered_by_first_sight_even_where_hashes_collide() {
        // Among this many, about ten pairs share their 32 bits of hash.
        let distinct: Vec<String> = (0..300_000).map(|number| number.to_string()).collect();
        let mentions: Vec<&str> = distinct.iter().chain(&distinct).map(String::as_str).collect();
        let (names, numbers) = Names::number(&mentions);
        assert!(numbers.into_iter().eq((0..300_000).chain(0..300_000)));
        assert_eq!(
            (names.len(), names.get(77), names.find("99"), names.find("x")),
            (300_000, "77", Some(99), None)
        );
    }
}
