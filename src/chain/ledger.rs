use std::sync::OnceLock;

use foldhash::HashMap;
use rayon::prelude::*;

use super::names::Names;
use super::{Coverage, Gap, Outpoint, Parent, Records, Transaction, Txid};

/// An owner's place in one ledger. It means nothing in another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AddressIndex(pub u32);

/// A transaction's place in one ledger: by height, then time, then txid. Within a block, a child
/// can therefore come before its parent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TxIndex(pub u32);

/// The input that spends a coin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Spend {
    pub tx: TxIndex,
    pub input: u32,
}

/// How much of an address's history a ledger holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct History {
    pub held: u64,
    /// `None` where the address is only seen in passing.
    pub total: Option<u64>,
}

impl History {
    pub fn is_whole(self) -> bool {
        self.total.is_some_and(|total| self.held >= total)
    }
}

/// The transactions that we hold, merged by txid and numbered the same whatever order they came in.
#[derive(Debug, Default)]
pub struct Ledger {
    transactions: Vec<Transaction<AddressIndex>>,
    names: Names,
    coverage: Coverage,
    gaps: Vec<Gap>,
    // Built on first use: detecting communities needs none of them.
    by_parent: OnceLock<HashMap<Parent, TxIndex>>,
    activity: OnceLock<Vec<Vec<TxIndex>>>,
    spends: OnceLock<HashMap<(TxIndex, u32), Spend>>,
}

impl Ledger {
    pub fn new(records: impl Into<Records>) -> Self {
        let Records { mut transactions, coverage } = records.into();
        transactions.par_sort_unstable();
        transactions.dedup_by_key(|tx| tx.txid);
        transactions
            .par_sort_unstable_by_key(|tx| (tx.height.is_none(), tx.height, tx.time, tx.txid));
        let mut names = Names::default();
        let transactions = transactions
            .into_iter()
            .map(|tx| tx.map_owners(|name| AddressIndex(names.intern(name))))
            .collect();
        let gaps = coverage.gaps.clone();
        Self { transactions, names, coverage, gaps, ..Self::default() }
    }

    /// Everything needed to build this ledger again.
    pub fn records(&self) -> Records {
        Records {
            transactions: self.transactions().map(|(index, _)| self.named(index)).collect(),
            coverage: self.coverage.clone(),
        }
    }

    pub fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    /// What the ledger as a whole lacks, the gravest first.
    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    pub fn transaction_count(&self) -> usize {
        self.transactions.len()
    }

    pub fn transactions(
        &self,
    ) -> impl ExactSizeIterator<Item = (TxIndex, &Transaction<AddressIndex>)> {
        self.transactions.iter().enumerate().map(|(at, tx)| (TxIndex(at as u32), tx))
    }

    pub fn transaction(&self, index: TxIndex) -> &Transaction<AddressIndex> {
        &self.transactions[index.0 as usize]
    }

    /// A transaction with its owners spelled out.
    pub fn named(&self, index: TxIndex) -> Transaction {
        self.transaction(index).map_owners(|&owner| self.address(owner).into())
    }

    pub fn find_transaction(&self, txid: Txid) -> Option<TxIndex> {
        self.find_parent(Parent::Txid(txid))
    }

    /// The transaction that an input names, if we hold it.
    pub fn find_parent(&self, parent: Parent) -> Option<TxIndex> {
        let by_parent = self.by_parent.get_or_init(|| {
            let names = self.transactions().flat_map(|(index, tx)| {
                let names = [Some(Parent::Txid(tx.txid)), tx.explorer_id.map(Parent::ExplorerId)];
                names.into_iter().flatten().map(move |name| (name, index))
            });
            names.collect()
        });
        by_parent.get(&parent).copied()
    }

    pub fn address_count(&self) -> usize {
        self.names.len()
    }

    pub fn addresses(&self) -> impl ExactSizeIterator<Item = (AddressIndex, &str)> {
        (0..self.names.len() as u32).map(|number| (AddressIndex(number), self.names.get(number)))
    }

    pub fn address(&self, index: AddressIndex) -> &str {
        self.names.get(index.0)
    }

    pub fn find_address(&self, name: &str) -> Option<AddressIndex> {
        self.names.find(name).map(AddressIndex)
    }

    /// The transactions that pay or spend from an address, each once, in ledger order.
    pub fn activity(&self, address: AddressIndex) -> &[TxIndex] {
        let activity = self.activity.get_or_init(|| {
            let mut activity = vec![Vec::new(); self.address_count()];
            for (index, tx) in self.transactions() {
                for owner in tx.payers().chain(tx.payees()) {
                    let list = &mut activity[owner.0 as usize];
                    if list.last() != Some(&index) {
                        list.push(index);
                    }
                }
            }
            activity
        });
        &activity[address.0 as usize]
    }

    /// Also answers for an address that no transaction here names.
    pub fn history(&self, name: &str) -> History {
        let held = self.find_address(name).map_or(0, |at| self.activity(at).len() as u64);
        let total = self.coverage.histories.get(name).map(|history| history.total);
        History { held, total }
    }

    /// `None` means only that we hold no spend, not that the coin is unspent.
    pub fn spend_of(&self, tx: TxIndex, vout: u32) -> Option<Spend> {
        let spends = self.spends.get_or_init(|| {
            let mut spends = HashMap::default();
            for (tx, spender) in self.transactions() {
                for (input, coin) in (0..).zip(&spender.inputs) {
                    if let Some(Outpoint { parent, vout }) = coin.spends
                        && let Some(parent) = self.find_parent(parent)
                    {
                        // Confirmed transactions come first, so they win a double spend.
                        spends.entry((parent, vout)).or_insert(Spend { tx, input });
                    }
                }
            }
            spends
        });
        spends.get(&(tx, vout)).copied()
    }
}
