use std::sync::OnceLock;

use foldhash::HashMap;
use rayon::prelude::*;

use super::lineage::Lineage;
use super::names::Names;
use super::{Coverage, Gap, Parent, Records, Transaction, Txid, audit, links, merge};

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
    whole_through: Option<u32>,
    // Built on first use: detecting communities needs none of them.
    by_parent: OnceLock<HashMap<Parent, TxIndex>>,
    activity: OnceLock<Vec<Vec<TxIndex>>>,
    lineage: OnceLock<Lineage>,
}

impl Ledger {
    pub fn new(records: impl Into<Records>) -> Self {
        let Records { mut transactions, mut coverage } = records.into();
        // These go into the coverage, since a ledger rebuilt from this one could not find them again.
        coverage.gaps.extend(merge::merge_copies(&mut transactions));
        coverage.gaps.extend(links::settle_double_spends(&mut transactions));
        coverage.gaps.sort();
        coverage.gaps.dedup();
        links::fill_prevouts(&mut transactions);
        transactions
            .par_sort_unstable_by_key(|tx| (tx.height.is_none(), tx.height, tx.time, tx.txid));
        let (transactions, names) = number_owners(transactions);
        let mut ledger = Self { transactions, names, coverage, ..Self::default() };
        let blocks = audit::blocks(&ledger);
        ledger.whole_through = blocks.whole_through;
        ledger.gaps = [
            ledger.coverage.gaps.clone(),
            audit::partial_histories(&ledger.coverage.histories, |name| ledger.history(name).held),
            blocks.gaps,
            audit::flawed_transactions(&ledger.transactions),
        ]
        .concat();
        ledger.gaps.sort_by_key(|gap| gap.kind);
        ledger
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

    /// The last height, if the source is the whole chain from genesis to that block.
    pub fn whole_through(&self) -> Option<u32> {
        let Coverage { last_height, chain_counts, .. } = &self.coverage;
        self.whole_through.or(last_height.filter(|_| !chain_counts.is_empty()))
    }

    /// The height of the newest block that the source has anything of.
    pub fn last_height(&self) -> Option<u32> {
        self.transactions.iter().rev().find_map(|tx| tx.height).max(self.coverage.last_height)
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
        let counted = self.coverage.chain_counts.get(name).map(|count| count.unwrap_or(held));
        History { held, total: total.or(counted).or(self.whole_through.map(|_| held)) }
    }

    /// `None` means only that we hold no spend, not that the coin is unspent.
    pub fn spend_of(&self, tx: TxIndex, vout: u32) -> Option<Spend> {
        self.lineage().spend_of(tx, vout)
    }

    /// For each of a transaction's inputs, the transaction that it spends from, if we hold that.
    pub fn funders(&self, tx: TxIndex) -> &[Option<TxIndex>] {
        self.lineage().funders(tx)
    }

    fn lineage(&self) -> &Lineage {
        self.lineage.get_or_init(|| Lineage::new(self))
    }
}

fn number_owners(transactions: Vec<Transaction>) -> (Vec<Transaction<AddressIndex>>, Names) {
    let coins = transactions.iter().map(|tx| tx.inputs.len() + tx.outputs.len()).sum();
    let mut mentions = Vec::with_capacity(coins);
    let mut starts = Vec::with_capacity(transactions.len());
    for tx in &transactions {
        starts.push(mentions.len());
        mentions.extend(tx.payers().chain(tx.payees()).map(|name| &**name));
    }
    let (names, numbers) = Names::number(&mentions);
    drop(mentions);
    let number = |(tx, mut next): (Transaction, usize)| {
        tx.map_owners(|_| {
            next += 1;
            AddressIndex(numbers[next - 1])
        })
    };
    (transactions.into_par_iter().zip(starts).map(number).collect(), names)
}
