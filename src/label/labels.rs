use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{List, ListProvenance, Rules};
use crate::chain::Gap;

/// One list's claim about one address. Its text is foreign.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Label {
    pub standing: Standing,
    /// Whose address the list says it is.
    pub name: String,
    pub category: Option<String>,
    /// The list that says so.
    pub source: String,
    /// Of the list, or of this entry's last change.
    pub date: Option<jiff::civil::Date>,
    /// When its owner was sanctioned, which can be long before the list's date.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub designated: Option<jiff::civil::Date>,
}

impl fmt::Display for Label {
    /// `Wannacry · ransomware (Ransomware Tagpack, 2021-11-14)`
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let category = self.category.as_deref().unwrap_or("no category");
        let date = self.date.map_or("undated".into(), |date| date.to_string());
        let designated = self.designated.map(|date| format!(", designated {date}"));
        let designated = designated.unwrap_or_default();
        write!(f, "{} · {category}{designated} ({}, {date})", self.name, self.source)
    }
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
    /// The origin, date and hash of each list that came from a file.
    #[serde(default)]
    pub provenance: Vec<ListProvenance>,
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

    /// Records that a list was consulted, and takes in the part of it that was found.
    pub fn consult(&mut self, provenance: &ListProvenance, found: &List, rules: &Rules) {
        if !self.lists.contains(&provenance.title) {
            self.lists.push(provenance.title.clone());
        }
        let cited = provenance.without_folder();
        if !self.provenance.contains(&cited) {
            self.provenance.push(cited);
        }
        let label = |claim| rules.label(claim, &provenance.title);
        let labels: Vec<Label> = found.claims().iter().map(label).collect();
        for (address, claim) in found.entries() {
            self.add(address, labels[claim].clone());
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.lists = self.lists.drain(..).chain(other.lists).unique().collect();
        let unseen = other.provenance.into_iter().filter(|list| !self.provenance.contains(list));
        self.provenance.extend(unseen.collect_vec());
        for (address, labels) in other.by_address {
            labels.into_iter().for_each(|label| self.add(&address, label));
        }
    }

    /// What the consulted lists lack.
    pub fn gaps(&self) -> Vec<Gap> {
        self.provenance.iter().flat_map(ListProvenance::gaps).collect()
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
