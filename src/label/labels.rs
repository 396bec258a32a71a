use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// One list's claim about one address. Its text is foreign.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Label {
    pub standing: Standing,
    /// Whose address the list says it is.
    pub name: String,
    pub category: Option<String>,
    /// The list that says so.
    pub source: String,
    pub date: Option<jiff::civil::Date>,
}

/// What a label means for an investigation, the gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Listed,
    Service,
    /// Shown, and nothing more.
    Other,
}

/// The labels of the addresses at hand.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    by_address: BTreeMap<String, Vec<Label>>,
    /// The lists that were consulted. Without any, finding no label means nothing.
    pub lists: Vec<String>,
}

impl Labels {
    pub fn add(&mut self, address: &str, label: Label) {
        if !self.lists.contains(&label.source) {
            self.lists.push(label.source.clone());
        }
        let labels = self.by_address.entry(address.into()).or_default();
        if let Err(at) = labels.binary_search(&label) {
            labels.insert(at, label);
        }
    }

    pub fn none_loaded(&self) -> bool {
        self.lists.is_empty()
    }

    /// All of an address's labels, the gravest first.
    pub fn of(&self, address: &str) -> &[Label] {
        self.by_address.get(address).map_or(&[], Vec::as_slice)
    }

    /// Listed beats service.
    pub fn standing(&self, address: &str) -> Option<Standing> {
        self.of(address).first().map(|label| label.standing)
    }

    pub fn is_listed(&self, address: &str) -> bool {
        self.standing(address) == Some(Standing::Listed)
    }

    pub fn is_service(&self, address: &str) -> bool {
        self.standing(address) == Some(Standing::Service)
    }

    /// In the order of the addresses.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[Label])> {
        self.by_address.iter().map(|(address, labels)| (address.as_str(), labels.as_slice()))
    }
}
