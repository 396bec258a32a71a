//! Communities with their labels: which are illegal, and on what evidence.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use super::{
    Communities, DetectError, Detection, Evidence, EvidenceClass, Options, Quality, UserGraph,
};
use crate::chain::{AddressIndex, Gap, Sats};
use crate::label::{Labels, Standing};
use crate::progress::Progress;
use crate::text::counted;

#[derive(Debug)]
pub struct Analysis {
    pub users: Arc<UserGraph>,
    pub labels: Arc<Labels>,
    pub evidence: Evidence,
    pub options: Options,
    pub communities: Communities,
    pub quality: Quality,
    pub detect_seconds: f64,
    /// By community number.
    illegal: BTreeMap<u32, Illegal>,
}

/// A community that holds a listed address. That accuses none of its other members.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Illegal {
    pub number: u32,
    /// In wallets.
    pub size: usize,
    /// In the order of their names.
    pub listed: Vec<AddressIndex>,
    /// Whose addresses they are said to be, and by which lists of what date.
    pub names: Vec<String>,
    pub lists: Vec<Listing>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Listing {
    pub source: String,
    /// The latest among the labels concerned.
    pub date: Option<jiff::civil::Date>,
}

/// Where an address stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Membership<'a> {
    /// Its number and its size in wallets. Of several, the first in rank; overlapping and local
    /// methods can leave an address in none.
    pub community: Option<(u32, usize)>,
    pub illegal: Option<&'a Illegal>,
    /// `None` if nothing here ties it to a listed address. A tie can reach outside a community.
    pub class: Option<EvidenceClass>,
}

impl std::fmt::Display for Listing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.date {
            Some(date) => write!(f, "{}, {date}", self.source),
            None => write!(f, "{}, undated", self.source),
        }
    }
}

/// Both units are named, since one wallet can hold several listed addresses.
pub fn listed_among(addresses: usize, wallets: usize) -> String {
    format!("{} among {}", counted(addresses, "listed address"), counted(wallets, "wallet"))
}

impl Illegal {
    /// `3 listed addresses among 412 wallets`.
    pub fn share(&self) -> String {
        listed_among(self.listed.len(), self.size)
    }

    fn new(number: u32, size: usize, listed: Vec<AddressIndex>, analysis: &Analysis) -> Self {
        let labels = listed.iter().flat_map(|&at| analysis.labels.of(analysis.address(at)));
        let labels = labels.filter(|label| label.standing == Standing::Listed);
        let (mut names, mut dates) = (BTreeMap::new(), BTreeMap::new());
        for label in labels {
            *names.entry(&label.name).or_insert(0) += 1;
            let latest = dates.entry(&label.source).or_insert(label.date);
            *latest = label.date.max(*latest);
        }
        let names = names.into_iter().sorted_by_key(|&(_, count)| Reverse(count));
        let lists =
            dates.into_iter().map(|(source, date)| Listing { source: source.clone(), date });
        let names = names.map(|(name, _)| name.clone()).collect();
        Self { number, size, listed, names, lists: lists.collect() }
    }

    fn rank(&self) -> impl Ord {
        (Reverse(self.listed.len()), self.number)
    }
}

impl Analysis {
    pub fn new(
        users: Arc<UserGraph>,
        labels: Arc<Labels>,
        options: Options,
        dust: Sats,
        progress: &Progress,
    ) -> Result<Self, DetectError> {
        let find = || Detection::run(&users.graph, &options, progress);
        let (found, evidence) = rayon::join(find, || Evidence::gather(&users, &labels, dust));
        let Detection { communities, quality, seconds: detect_seconds } = found?;
        let illegal = BTreeMap::new();
        let mut analysis = Self {
            users,
            labels,
            evidence,
            options,
            communities,
            quality,
            detect_seconds,
            illegal,
        };
        analysis.illegal = analysis.find_illegal();
        Ok(analysis)
    }

    fn find_illegal(&self) -> BTreeMap<u32, Illegal> {
        let placed = self.evidence.listed().iter().flat_map(|&address| {
            self.communities_of(address).iter().map(move |&number| (number, address))
        });
        let illegal = placed.into_group_map().into_iter().map(|(number, listed)| {
            (number, Illegal::new(number, self.communities.members(number).len(), listed, self))
        });
        illegal.collect()
    }

    fn communities_of(&self, address: AddressIndex) -> &[u32] {
        self.communities.of(self.users.wallets.of(address).0)
    }

    pub fn address(&self, address: AddressIndex) -> &str {
        self.users.ledger.address(address)
    }

    pub fn illegal(&self, number: u32) -> Option<&Illegal> {
        self.illegal.get(&number)
    }

    /// Those with the most listed addresses first, then the largest.
    pub fn all_illegal(&self) -> Vec<&Illegal> {
        self.illegal.values().sorted_by_key(|&illegal| illegal.rank()).collect()
    }

    /// Every community's number: the illegal ones first, then the others by size.
    pub fn ranked(&self) -> Vec<u32> {
        let others = (0..self.communities.len() as u32).filter(|n| !self.illegal.contains_key(n));
        self.all_illegal().into_iter().map(|illegal| illegal.number).chain(others).collect()
    }

    /// `None` for an address that no transaction here names.
    pub fn membership(&self, address: &str) -> Option<Membership<'_>> {
        let address = self.users.ledger.find_address(address)?;
        let numbers = self.communities_of(address);
        let illegal = numbers.iter().filter_map(|&n| self.illegal(n)).min_by_key(|&it| it.rank());
        let number = illegal.map(|illegal| illegal.number).or(numbers.first().copied());
        Some(Membership {
            community: number.map(|number| (number, self.communities.members(number).len())),
            illegal,
            class: self.evidence.class(address).or(illegal.map(|_| EvidenceClass::CommunityOnly)),
        })
    }

    /// The class of a wallet as a member of one community: the strongest among its addresses.
    pub fn member_class(&self, number: u32, node: u32) -> Option<EvidenceClass> {
        let by_association = || self.illegal(number).map(|_| EvidenceClass::CommunityOnly);
        self.evidence.strongest(node).map(|(class, _)| class).or_else(by_association)
    }

    /// The address that stands for a wallet: that with the strongest tie, or a service's.
    pub fn representative(&self, node: u32) -> AddressIndex {
        let tied = self.evidence.strongest(node).map(|(_, address)| address);
        tied.or(self.evidence.service(node)).unwrap_or(self.users.addresses(node)[0])
    }

    /// The name that a list gives the wallet.
    pub fn label(&self, node: u32) -> Option<&str> {
        let name = |address| Some(self.labels.of(self.address(address)).first()?.name.as_str());
        name(self.representative(node)).or_else(|| name(self.evidence.service(node)?))
    }

    pub fn gaps(&self) -> Vec<Gap> {
        let mut gaps = self.users.gaps();
        let listed = self.evidence.listed().iter();
        let outside = listed.filter(|&&address| self.communities_of(address).is_empty());
        if let count @ 1.. = outside.clone().count() {
            let (count, method) = (counted(count, "listed address"), self.options.method);
            let gap = Gap::limit(format!("{method} puts {count} in no community"));
            gaps.push(gap.about_some(outside.map(|&address| self.address(address))));
        }
        gaps
    }
}
