//! What ties each address to a listed one. None of it depends on the communities.

mod class;
mod flow;
mod route;
mod ties;

use foldhash::HashMap;
use itertools::Itertools;

pub use class::EvidenceClass;
pub use route::{Route, Step, StepKind};

use super::UserGraph;
use crate::chain::{AddressIndex, Sats, Transaction, TxIndex};
use crate::label::{Labels, Standing};
use crate::text::counted;
use flow::Flows;
use ties::{Dealings, Ties};

#[derive(Debug, Default)]
pub struct Evidence {
    /// In the order of their names.
    listed: Vec<AddressIndex>,
    ties: HashMap<AddressIndex, Ties>,
    flows: Flows,
    /// For each node with a tie, the strongest and the address that has it.
    strongest: HashMap<u32, (EvidenceClass, AddressIndex)>,
    /// An address that is labelled as a service, by node and by the group that co-spends with it.
    service_nodes: HashMap<u32, AddressIndex>,
    service_groups: HashMap<u32, AddressIndex>,
}

impl Evidence {
    /// A payment of up to `dust` is no sign of dealings, and is not followed.
    pub fn gather(users: &UserGraph, labels: &Labels, dust: Sats) -> Self {
        let mut evidence = Self::default();
        evidence.place_labels(users, labels);
        if evidence.listed.is_empty() {
            return evidence;
        }
        let acts_as_listed = evidence.tie_wallets(users);
        let (mut spends, mut sent_by_node) = (Vec::new(), HashMap::default());
        for (index, tx) in users.ledger.transactions().filter(|&(at, _)| !users.wallets.mixes(at)) {
            let payers = tx.payers().filter(|payer| acts_as_listed[payer.0 as usize]);
            match payers.min_by_key(|&&payer| !evidence.is_listed(payer)) {
                Some(&payer) => {
                    evidence.tie_payees(index, tx, payer, dust);
                    spends.push((index, payer));
                }
                None => {
                    if let Some(sats) = evidence.tie_payers(index, tx, &acts_as_listed) {
                        for node in tx.payers().map(|&payer| users.wallets.of(payer).0).unique() {
                            *sent_by_node.entry(node).or_default() += sats;
                        }
                    }
                }
            }
        }
        let stops_at = |address: AddressIndex| {
            acts_as_listed[address.0 as usize] || evidence.custodian(users, address).is_some()
        };
        let (flows, reached) = Flows::follow(users, spends, dust, stops_at);
        for (address, coin) in reached {
            evidence.ties.entry(address).or_default().flow.get_or_insert(coin);
        }
        evidence.flows = flows;
        evidence.find_strongest(users, &sent_by_node);
        evidence
    }

    /// A wallet that paid at least as much as it got back is a payer, whichever address got it.
    fn find_strongest(&mut self, users: &UserGraph, sent_by_node: &HashMap<u32, Sats>) {
        let node_of = |address| users.wallets.of(address).0;
        let mut received: HashMap<u32, Sats> = HashMap::default();
        for (&address, ties) in &self.ties {
            if let Some(dealings) = ties.received {
                *received.entry(node_of(address)).or_default() += dealings.total;
            }
        }
        for (&address, ties) in &self.ties {
            let (Some(class), node) = (ties.class(address), node_of(address)) else { continue };
            if class != EvidenceClass::PaidByListed || sent_by_node.get(&node) < received.get(&node)
            {
                let strongest = self.strongest.entry(node).or_insert((class, address));
                *strongest = (class, address).min(*strongest);
            }
        }
    }

    fn place_labels(&mut self, users: &UserGraph, labels: &Labels) {
        for (name, _) in labels.iter() {
            let Some(address) = users.ledger.find_address(name) else { continue };
            match labels.standing(name) {
                Some(Standing::Listed) => self.listed.push(address),
                Some(Standing::Service) => {
                    let wallets = &users.wallets;
                    self.service_nodes.entry(wallets.of(address).0).or_insert(address);
                    self.service_groups.entry(wallets.proven_group(address)).or_insert(address);
                }
                _ => {}
            }
        }
    }

    /// Marks the addresses that count as a listed owner's. In a service's wallet those are only
    /// the listed ones, or one listed account would implicate the service and all its customers.
    fn tie_wallets(&mut self, users: &UserGraph) -> Vec<bool> {
        let UserGraph { ledger, wallets, .. } = users;
        let mut acts_as_listed = vec![false; ledger.address_count()];
        let (mut by_node, mut by_group) = (HashMap::default(), HashMap::default());
        for &listed in &self.listed {
            self.ties.entry(listed).or_default().wallet = Some(listed);
            by_node.entry(wallets.of(listed).0).or_insert(listed);
            by_group.entry(wallets.proven_group(listed)).or_insert(listed);
        }
        for (node, in_wallet) in by_node {
            for &member in users.addresses(node) {
                if self.custodian(users, member).is_some() && !self.is_listed(member) {
                    continue;
                }
                let ties = self.ties.entry(member).or_default();
                ties.wallet = ties.wallet.or(by_group.get(&wallets.proven_group(member)).copied());
                ties.guessed_wallet = ties.wallet.is_none().then_some(in_wallet);
                acts_as_listed[member.0 as usize] = ties.wallet.is_some();
            }
        }
        acts_as_listed
    }

    fn tie_payees(&mut self, at: TxIndex, tx: &LedgerTx, payer: AddressIndex, dust: Sats) {
        for output in &tx.outputs {
            if let Some(payee) = output.owner {
                let ties = self.ties.entry(payee).or_default();
                let kind = if output.value > dust { &mut ties.received } else { &mut ties.dust };
                Dealings::add(kind, output.value, at, payer);
            }
        }
    }

    /// Gives what the transaction pays to listed wallets, if anything.
    fn tie_payers(&mut self, at: TxIndex, tx: &LedgerTx, acts_as_listed: &[bool]) -> Option<Sats> {
        let paid = tx.outputs.iter().filter_map(|output| Some((output.value, output.owner?)));
        let paid = paid.filter(|(_, payee)| acts_as_listed[payee.0 as usize]);
        let (_, payee) = paid.clone().max()?;
        let sats = paid.map(|(value, _)| value).sum();
        for &payer in tx.payers() {
            let sent = &mut self.ties.entry(payer).or_default().sent;
            if sent.is_none_or(|sent| sent.last != at) {
                Dealings::add(sent, sats, at, payee);
            }
        }
        Some(sats)
    }

    /// The listed addresses of the ledger, in the order of their names.
    pub fn listed(&self) -> &[AddressIndex] {
        &self.listed
    }

    fn is_listed(&self, address: AddressIndex) -> bool {
        self.ties.get(&address).is_some_and(|ties| ties.wallet == Some(address))
    }

    /// Never [`EvidenceClass::CommunityOnly`], which takes communities to say.
    pub fn class(&self, address: AddressIndex) -> Option<EvidenceClass> {
        self.ties.get(&address)?.class(address)
    }

    /// The strongest class among a node's addresses, and the first address that has it.
    pub fn strongest(&self, node: u32) -> Option<(EvidenceClass, AddressIndex)> {
        self.strongest.get(&node).copied()
    }

    /// An address of the node that is labelled as a service.
    pub fn service(&self, node: u32) -> Option<AddressIndex> {
        self.service_nodes.get(&node).copied()
    }

    fn custodian(&self, users: &UserGraph, address: AddressIndex) -> Option<AddressIndex> {
        self.service_groups.get(&users.wallets.proven_group(address)).copied()
    }

    /// Every tie of an address in words, since its class names only the strongest.
    pub fn facts(&self, users: &UserGraph, address: AddressIndex) -> Vec<String> {
        let Some(&ties) = self.ties.get(&address) else { return Vec::new() };
        let name = |address| users.ledger.address(address);
        if let Some(listed) = ties.wallet {
            let wallet = (listed != address).then(|| format!("co-spends with {}", name(listed)));
            let custody = self.custodian(users, address).map(|service| {
                format!(
                    "shares its wallet with the service {}: it may be an account",
                    name(service)
                )
            });
            return wallet.into_iter().chain(custody).collect();
        }
        let facts = [
            ties.guessed_wallet.map(|listed| format!("guessed to be with {}", name(listed))),
            ties.sent.map(|all| format!("paid to listed: {}", all.describe())),
            ties.received.map(|all| format!("paid by listed: {}", all.describe())),
            ties.flow.map(|coin| {
                let hops = self.flows.back_from(coin).count();
                format!("flow from listed: through {}", counted(hops, "transaction"))
            }),
            ties.dust.map(|all| format!("dust from listed: {}", all.describe())),
        ];
        facts.into_iter().flatten().collect()
    }
}

type LedgerTx = Transaction<AddressIndex>;

#[cfg(test)]
mod tests;
