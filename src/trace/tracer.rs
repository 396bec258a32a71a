//! What every trace on one ledger needs, prepared once.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::coin::Coin;
use super::order::SpendOrder;
use super::{Change, Heuristic, Scope, SharedWallet, Tip};
use crate::chain::{AddressIndex, Gap, Ledger, TxIndex};
use crate::label::{Label, Labels, Standing};
use crate::wallet::{self, WalletIndex, Wallets};

pub struct Tracer<'a> {
    pub(super) ledger: &'a Ledger,
    pub(super) labels: &'a Labels,
    pub(super) order: SpendOrder,
    pub(super) listed: BTreeSet<AddressIndex>,
    wallets: &'a Wallets,
    services: BTreeSet<AddressIndex>,
    /// The listed addresses of each wallet that has any, and its first labelled as a service.
    listed_in: HashMap<WalletIndex, Vec<AddressIndex>>,
    service_in: HashMap<WalletIndex, AddressIndex>,
    current_height: Option<u32>,
}

impl<'a> Tracer<'a> {
    pub fn new(ledger: &'a Ledger, labels: &'a Labels, wallets: &'a Wallets) -> Self {
        let (mut listed, mut services) = (BTreeSet::new(), BTreeSet::new());
        let (mut listed_in, mut service_in) = (HashMap::<_, Vec<_>>::default(), HashMap::default());
        for (name, _) in labels.iter() {
            let Some(address) = ledger.find_address(name) else { continue };
            match labels.standing(name) {
                Some(Standing::Listed) => {
                    listed.insert(address);
                    listed_in.entry(wallets.of(address)).or_default().push(address);
                }
                Some(Standing::Service) => {
                    services.insert(address);
                    service_in.entry(wallets.of(address)).or_insert(address);
                }
                _ => {}
            }
        }
        let (order, current_height) = (SpendOrder::new(ledger), None);
        Self {
            ledger,
            labels,
            order,
            listed,
            wallets,
            services,
            listed_in,
            service_in,
            current_height,
        }
    }

    /// The height of the chain now, where a live source gives it.
    pub fn with_tip(self, current_height: Option<u32>) -> Self {
        Self { current_height, ..self }
    }

    pub(super) fn tip(&self) -> Option<Tip> {
        Tip::of(self.ledger, self.current_height)
    }

    pub(super) fn label(&self, address: AddressIndex) -> Option<&'a Label> {
        self.labels.of(self.ledger.address(address)).first()
    }

    pub(super) fn is_listed(&self, owner: Option<AddressIndex>) -> bool {
        owner.is_some_and(|owner| self.listed.contains(&owner))
    }

    /// The labelled address that makes this one a service's: itself, or one of its wallet.
    pub(super) fn service(
        &self,
        owner: Option<AddressIndex>,
        scope: &Scope,
    ) -> Option<AddressIndex> {
        let owner = owner.filter(|_| scope.uses(Heuristic::Services) && !self.is_listed(owner))?;
        if self.services.contains(&owner) {
            return Some(owner);
        }
        let inferred = self.service_in.get(&self.wallets.of(owner));
        inferred.copied().filter(|_| scope.uses(Heuristic::Wallets))
    }

    /// A listed address in this one's wallet. A service's wallet holds many people's addresses,
    /// so it gives none.
    pub(super) fn listed_wallet_mate(
        &self,
        address: AddressIndex,
        scope: &Scope,
    ) -> Option<AddressIndex> {
        let personal =
            scope.uses(Heuristic::Wallets) && self.service(Some(address), scope).is_none();
        self.listed_in.get(&self.wallets.of(address)).filter(|_| personal)?.first().copied()
    }

    pub(super) fn shared_wallet(
        &self,
        address: AddressIndex,
        scope: &Scope,
    ) -> Option<SharedWallet> {
        let wallet = self.wallets.of(address);
        let all = self.listed_in.get(&wallet).filter(|_| scope.uses(Heuristic::Wallets))?;
        let listed = *all.iter().find(|&&listed| listed != address)?;
        let service = self.service(Some(address), scope).and_then(|service| self.label(service));
        let links = self.wallets.why(self.ledger, address, listed)?.into_iter();
        let link =
            |link: wallet::Link| (self.ledger.transaction(link.tx).txid, link.basis.to_string());
        Some(SharedWallet {
            listed: self.ledger.address(listed).into(),
            label: self.label(listed)?.clone(),
            addresses: self.wallets.members(wallet).len(),
            listed_addresses: all.len(),
            joined_by: links.map(link).collect(),
            service: service.map(|label| label.name.clone()),
        })
    }

    pub(super) fn mixes(&self, tx: TxIndex) -> bool {
        self.wallets.mixes(tx)
    }

    pub(super) fn coinjoin_name(&self, tx: TxIndex) -> Option<String> {
        self.wallets.coinjoins().get(&tx).map(ToString::to_string)
    }

    pub(super) fn guess_change(&self, tx: TxIndex) -> Option<Change> {
        let guess = wallet::guess_change(self.ledger, tx)?;
        let reasons = guess.reasons.iter().map(ToString::to_string).collect();
        Some(Change { vout: Some(guess.vout), by_analyst: false, reasons })
    }

    /// Whether a coin is known to have been made by the scope's block.
    pub(super) fn exists(&self, coin: &Coin, scope: &Scope) -> bool {
        let first_seen = coin.made.or(coin.spent);
        scope.covers(first_seen.and_then(|(tx, _)| self.ledger.transaction(tx).height))
    }

    /// Only where that is certain: within a block, unrelated transactions have no order.
    pub(super) fn is_later(&self, tx: TxIndex, other: TxIndex) -> bool {
        let [tx, other] = [tx, other].map(|index| self.ledger.transaction(index));
        match (tx.height, other.height) {
            (Some(height), Some(other)) => height > other,
            _ => tx.time.zip(other.time).is_some_and(|(time, other)| time > other),
        }
    }

    /// What any result on this ledger lacks.
    pub(super) fn standing_gaps(&self) -> Vec<Gap> {
        let unlabelled = "no labels are loaded, so no service or listed address can be recognised; \
                          get some with `hoplens labels update` or --labels";
        let unlabelled = self.labels.none_loaded().then(|| Gap::missing(unlabelled));
        self.ledger.gaps().iter().cloned().chain(self.labels.gaps()).chain(unlabelled).collect()
    }
}
