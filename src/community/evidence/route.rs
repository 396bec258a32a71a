//! The transactions between a listed address and another.

use itertools::Itertools;

use super::{Dealings, Evidence, EvidenceClass};
use crate::chain::{AddressIndex, Sats, TxIndex};
use crate::community::UserGraph;
use crate::wallet::Basis;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Route {
    /// From the listed end to the member.
    pub steps: Vec<Step>,
    /// A service on the way, which pools its customers' coins.
    pub through_service: Option<AddressIndex>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    pub tx: TxIndex,
    /// In a payment, the payer and the payee, whichever way the route runs.
    pub from: AddressIndex,
    pub to: AddressIndex,
    pub kind: StepKind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum StepKind {
    Payment(Sats),
    Merge(Basis),
}

impl Step {
    fn payment(tx: TxIndex, from: AddressIndex, to: AddressIndex, sats: Sats) -> Self {
        Self { tx, from, to, kind: StepKind::Payment(sats) }
    }
}

impl Evidence {
    /// What gives an address its class. Of several direct payments it holds the largest.
    pub fn route(&self, users: &UserGraph, address: AddressIndex) -> Option<Route> {
        let ties = self.ties.get(&address)?;
        let received = |dealings: Option<Dealings>| {
            let (sats, tx, payer) = dealings?.largest;
            Some((payer, vec![Step::payment(tx, payer, address, sats)]))
        };
        let (start, payments) = match ties.class(address)? {
            EvidenceClass::PaidByListed => received(ties.received)?,
            EvidenceClass::Dust => received(ties.dust)?,
            EvidenceClass::PaidListed => {
                let (sats, tx, payee) = ties.sent?.largest;
                (payee, vec![Step::payment(tx, address, payee, sats)])
            }
            EvidenceClass::IndirectFlow => {
                let steps = self.flows.back_from(ties.flow?).map(|(payer, coin)| {
                    let output = users.ledger.transaction(coin.tx).output(coin.vout)?;
                    Some(Step::payment(coin.tx, payer, output.owner?, output.value))
                });
                let mut steps: Vec<Step> = steps.collect::<Option<_>>()?;
                steps.reverse();
                (steps.first()?.from, steps)
            }
            _ => (address, Vec::new()),
        };
        let start_ties = self.ties.get(&start)?;
        let listed = start_ties.wallet.or(start_ties.guessed_wallet)?;
        let merges = users.wallets.why(&users.ledger, listed, start)?.into_iter().map(|link| {
            Step { tx: link.tx, from: link.from, to: link.to, kind: StepKind::Merge(link.basis) }
        });
        Some(Route { steps: merges.chain(payments).collect(), through_service: None })
    }

    /// A payment for each edge of a path of nodes. They run either way and at any time: no flow.
    pub fn route_along(&self, users: &UserGraph, nodes: &[u32]) -> Route {
        let steps =
            nodes.iter().tuple_windows().filter_map(|(&a, &b)| payment_between(users, a, b));
        let before_the_member = &nodes[..nodes.len().saturating_sub(1)];
        let through_service = before_the_member.iter().find_map(|&node| self.service(node));
        Route { steps: steps.collect(), through_service }
    }
}

fn payment_between(users: &UserGraph, a: u32, b: u32) -> Option<Step> {
    let UserGraph { ledger, wallets, graph } = users;
    let quieter = if graph.degree(a) <= graph.degree(b) { a } else { b };
    let activity = users.addresses(quieter).iter().flat_map(|&address| ledger.activity(address));
    let mut both_ways =
        activity.filter(|&&tx| !wallets.mixes(tx)).cartesian_product([(a, b), (b, a)]);
    both_ways.find_map(|(&index, (payer, payee))| {
        let tx = ledger.transaction(index);
        let from = *tx.payers().find(|&&owner| wallets.of(owner).0 == payer)?;
        let mut coins = tx.outputs.iter().filter_map(|output| Some((output.owner?, output.value)));
        let (to, sats) = coins.find(|&(owner, _)| wallets.of(owner).0 == payee)?;
        Some(Step::payment(index, from, to, sats))
    })
}
