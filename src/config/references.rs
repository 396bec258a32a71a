use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use serde::Deserialize;

use crate::label::Class;
use crate::text::keyword;

/// The `[references]` table.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct References {
    pub graphs_per_class: NonZeroUsize,
    pub rows_per_class: NonZeroUsize,
    categories: BTreeMap<String, Class>,
}

impl References {
    /// The class that a label's category stands for.
    pub fn class_of(&self, category: &str) -> Option<Class> {
        let wanted = keyword(category);
        let spellings = [wanted.as_str(), wanted.strip_suffix('s').unwrap_or(&wanted)];
        spellings.into_iter().find_map(|word| {
            let mapped = self.categories.iter().find(|(known, _)| keyword(known) == word);
            mapped.map(|(_, class)| *class).or_else(|| word.parse().ok())
        })
    }
}
