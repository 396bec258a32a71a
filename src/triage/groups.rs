use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::community::{Analysis, UserGraph};
use crate::text::counted;

/// Two or more of a queue's addresses that have something in common.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// `W1`, `P1` or `C1`.
    pub id: String,
    pub bond: Bond,
    pub description: String,
    pub addresses: Vec<String>,
}

/// The closest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bond {
    Wallet,
    Counterparty,
    Community,
}

/// The queue's addresses, by the user graph's node for their wallet.
type Wallets<'a> = BTreeMap<u32, Vec<&'a str>>;

/// The closest bonds first, and within each the largest groups.
pub(super) fn find(analysis: &Analysis, addresses: &[&str]) -> Vec<Group> {
    let mut wallets = Wallets::new();
    for &address in addresses {
        if let Some(node) = analysis.users.node_of(address) {
            wallets.entry(node).or_default().push(address);
        }
    }
    let kinds = [
        (Bond::Wallet, 'W', same_wallet(analysis, &wallets)),
        (Bond::Counterparty, 'P', same_counterparty(analysis, &wallets)),
        (Bond::Community, 'C', same_community(analysis, &wallets)),
    ];
    let mut groups = Vec::new();
    for (bond, letter, found) in kinds {
        let members = |nodes: Vec<u32>| {
            nodes.iter().flat_map(|node| &wallets[node]).map(|&a| a.to_owned()).sorted()
        };
        let found = found
            .into_iter()
            .map(|(description, nodes)| (members(nodes).collect_vec(), description));
        let found = found
            .sorted_by_cached_key(|(addresses, _)| (Reverse(addresses.len()), addresses.clone()));
        groups.extend((1..).zip(found).map(|(number, (addresses, description))| Group {
            id: format!("{letter}{number}"),
            bond,
            description,
            addresses,
        }));
    }
    groups
}

fn same_wallet(analysis: &Analysis, wallets: &Wallets) -> Vec<(String, Vec<u32>)> {
    let describe = |node: u32| {
        let size = counted(analysis.users.addresses(node).len(), "address");
        match analysis.evidence.service(node) {
            Some(_) => format!("a service's wallet of {size}, which serves many people"),
            None => format!("one wallet of {size}, inferred from co-spending"),
        }
    };
    let shared = wallets.iter().filter(|(_, addresses)| addresses.len() > 1);
    shared.map(|(&node, _)| (describe(node), vec![node])).collect()
}

/// Payers and payees are kept apart, so that a victim is never grouped with whoever took the money.
/// Everyone deals with services, so they join nobody; nor does a stranger's batch payout join an
/// address to a listed one. The most widely shared counterparties are taken, until every wallet
/// that shares one is in a group.
fn same_counterparty(analysis: &Analysis, wallets: &Wallets) -> Vec<(String, Vec<u32>)> {
    let is_listed =
        |node| analysis.labels.is_listed(analysis.address(analysis.representative(node)));
    let is_service = |node| analysis.evidence.service(node).is_some() && !is_listed(node);
    let mut dealers = HashMap::<(u32, bool), Vec<u32>>::default();
    for (&node, addresses) in wallets {
        if !is_service(node) && !is_listed(node) {
            for dealing in dealings(&analysis.users, node, addresses) {
                dealers.entry(dealing).or_default().push(node);
            }
        }
    }
    dealers.retain(|&(other, _), nodes| nodes.len() > 1 && !is_service(other));
    let mut covered = HashSet::<u32>::default();
    let mut groups = Vec::new();
    for ((other, paid), nodes) in
        dealers.into_iter().sorted_by_key(|(dealing, nodes)| (Reverse(nodes.len()), *dealing))
    {
        if nodes.iter().any(|node| !covered.contains(node)) {
            covered.extend(&nodes);
            let address = analysis.address(analysis.representative(other));
            let name = analysis.label(other).map(|name| format!(" ({name})")).unwrap_or_default();
            let verb = if paid { "paid" } else { "was paid by" };
            groups.push((format!("each {verb} the wallet of {address}{name}"), nodes));
        }
    }
    groups
}

/// The wallets that these addresses of one wallet dealt with, and whether they paid them.
fn dealings(users: &UserGraph, node: u32, addresses: &[&str]) -> HashSet<(u32, bool)> {
    let UserGraph { ledger, wallets, .. } = users;
    let own = addresses.iter().filter_map(|address| ledger.find_address(address));
    let transactions = own.flat_map(|address| ledger.activity(address)).unique();
    let mut found = HashSet::default();
    for tx in transactions.filter(|&&tx| !wallets.mixes(tx)).map(|&tx| ledger.transaction(tx)) {
        let payers = tx.payers().map(|&payer| wallets.of(payer).0);
        match payers.clone().contains(&node) {
            true => found.extend(tx.payees().map(|&payee| (wallets.of(payee).0, true))),
            false => found.extend(payers.map(|payer| (payer, false))),
        }
    }
    found.retain(|&(other, _)| other != node);
    found
}

fn same_community(analysis: &Analysis, wallets: &Wallets) -> Vec<(String, Vec<u32>)> {
    let mut communities = BTreeMap::<_, BTreeSet<u32>>::new();
    for (&node, addresses) in wallets {
        if let Some(community) = analysis.membership(addresses[0]).and_then(|found| found.community)
        {
            communities.entry(community).or_default().insert(node);
        }
    }
    let shared = communities.into_iter().filter(|(_, nodes)| nodes.len() > 1);
    let describe = |(number, size)| {
        let size =
            analysis.illegal(number).map_or(counted(size, "wallet"), |illegal| illegal.share());
        format!("one community ({size}); that alone shows no dealing")
    };
    shared.map(|(community, nodes)| (describe(community), nodes.into_iter().collect())).collect()
}
