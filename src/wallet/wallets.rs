//! Groups a ledger's addresses into wallets.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::unionfind::UnionFind;
use serde::{Deserialize, Serialize};

use super::{Change, ChangeReason, CoinJoin, coinjoin, guess_change, peel_remainder};
use crate::chain::{AddressIndex, Ledger, TxIndex, Txid};

/// What may join addresses. By default only co-spending does, and not in a CoinJoin.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    pub merge_coinjoins: bool,
    pub guess_change: bool,
    pub guess_peels: bool,
    /// Transactions that join nothing. Their payments still count.
    pub excluded: BTreeSet<Txid>,
}

/// Wallets are numbered in the order of their first addresses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WalletIndex(pub u32);

/// Every address of one ledger is in exactly one wallet, most of them alone.
#[derive(Debug)]
pub struct Wallets {
    rules: Rules,
    wallet_of: Vec<u32>,
    /// The wallets before any guess, if guesses were made.
    proven: Option<Vec<u32>>,
    /// All addresses by wallet, and where each wallet's begin.
    members: Vec<AddressIndex>,
    starts: Vec<u32>,
    coinjoins: BTreeMap<TxIndex, CoinJoin>,
    guesses: BTreeMap<TxIndex, Change>,
}

impl Wallets {
    pub fn new(ledger: &Ledger, rules: &Rules) -> Self {
        let coinjoins = ledger.transactions().filter_map(|(at, tx)| Some((at, coinjoin(tx)?)));
        let mut wallets = Self {
            rules: rules.clone(),
            wallet_of: Vec::new(),
            proven: None,
            members: Vec::new(),
            starts: Vec::new(),
            coinjoins: coinjoins.collect(),
            guesses: BTreeMap::new(),
        };
        let mut sets = UnionFind::<u32>::new(ledger.address_count());
        for (index, tx) in ledger.transactions() {
            let mut payers = tx.payers();
            if let Some(first) = payers.next().filter(|_| wallets.merges(ledger, index)) {
                payers.for_each(|other| _ = sets.union(first.0, other.0));
            }
        }
        if rules.guess_change || rules.guess_peels {
            wallets.proven = Some(sets.clone().into_labeling());
            wallets.add_guesses(ledger, &mut sets);
        }
        wallets.number(sets.into_labeling());
        wallets
    }

    fn add_guesses(&mut self, ledger: &Ledger, sets: &mut UnionFind<u32>) {
        for (index, tx) in ledger.transactions() {
            if self.merges(ledger, index)
                && let Some(change) = self.guess(ledger, index)
                && let Some(payer) = tx.payers().next()
                && let Some(owner) = tx.output(change.vout).and_then(|output| output.owner)
            {
                sets.union(payer.0, owner.0);
                self.guesses.insert(index, change);
            }
        }
    }

    fn guess(&self, ledger: &Ledger, tx: TxIndex) -> Option<Change> {
        let change = match self.rules.guess_change {
            true => guess_change(ledger, tx)?,
            false => {
                let vout = peel_remainder(ledger, tx)?;
                guess_change(ledger, tx).filter(|change| change.vout == vout)?
            }
        };
        (change.reasons != [ChangeReason::BackToPayer]).then_some(change)
    }

    fn number(&mut self, mut roots: Vec<u32>) {
        let mut numbers = vec![u32::MAX; roots.len()];
        let mut ends = Vec::new();
        for root in &mut roots {
            let number = &mut numbers[*root as usize];
            if *number == u32::MAX {
                *number = ends.len() as u32;
                ends.push(0);
            }
            *root = *number;
            ends[*number as usize] += 1;
        }
        (1..ends.len()).for_each(|wallet| ends[wallet] += ends[wallet - 1]);
        self.members = vec![AddressIndex(0); roots.len()];
        for (address, &wallet) in roots.iter().enumerate().rev() {
            ends[wallet as usize] -= 1;
            self.members[ends[wallet as usize] as usize] = AddressIndex(address as u32);
        }
        ends.push(roots.len() as u32);
        (self.wallet_of, self.starts) = (roots, ends);
    }

    /// Whether the transaction's inputs count as one owner's.
    pub fn merges(&self, ledger: &Ledger, tx: TxIndex) -> bool {
        (self.rules.merge_coinjoins || !self.coinjoins.contains_key(&tx))
            && !self.rules.excluded.contains(&ledger.transaction(tx).txid)
    }

    /// Whether a CoinJoin hides who paid whom.
    pub fn mixes(&self, tx: TxIndex) -> bool {
        self.coinjoins.get(&tx).is_some_and(|coinjoin| !coinjoin.only_possible)
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn of(&self, address: AddressIndex) -> WalletIndex {
        WalletIndex(self.wallet_of[address.0 as usize])
    }

    /// Never empty, and in ledger order.
    pub fn members(&self, WalletIndex(wallet): WalletIndex) -> &[AddressIndex] {
        let [start, end] = [wallet, wallet + 1].map(|at| self.starts[at as usize] as usize);
        &self.members[start..end]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (WalletIndex, &[AddressIndex])> {
        (0..self.count() as u32).map(WalletIndex).map(|wallet| (wallet, self.members(wallet)))
    }

    /// The same for two addresses exactly when co-spending joins them without any guess.
    pub fn proven_group(&self, address: AddressIndex) -> u32 {
        self.proven.as_ref().unwrap_or(&self.wallet_of)[address.0 as usize]
    }

    /// Of two addresses of one wallet.
    pub fn needs_guess(&self, a: AddressIndex, b: AddressIndex) -> bool {
        self.proven_group(a) != self.proven_group(b)
    }

    pub fn coinjoins(&self) -> &BTreeMap<TxIndex, CoinJoin> {
        &self.coinjoins
    }

    /// The outputs that were joined to their payer on a guess.
    pub fn guesses(&self) -> &BTreeMap<TxIndex, Change> {
        &self.guesses
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::chain::sketch::{transaction, txid};
    use crate::chain::{Sats, Transaction};
    use crate::demo;
    use crate::wallet::{Basis, Protocol};

    fn co_spend(number: u32, payers: &[&str]) -> Transaction {
        transaction(number, &payers.iter().map(|&payer| (payer, 10)).collect_vec(), &[("z", 5)])
    }

    fn clusters(ledger: &Ledger, rules: &Rules) -> Vec<String> {
        let wallets = Wallets::new(ledger, rules);
        let shared = wallets.iter().filter(|(_, members)| members.len() > 1);
        shared.map(|(_, all)| all.iter().map(|&at| ledger.address(at)).sorted().join("")).collect()
    }

    fn why(ledger: &Ledger, rules: &Rules, a: &str, b: &str) -> Option<Vec<(Txid, Basis)>> {
        let [a, b] = [a, b].map(|name| ledger.find_address(name).unwrap());
        let links = Wallets::new(ledger, rules).why(ledger, a, b)?;
        Some(links.into_iter().map(|link| (ledger.transaction(link.tx).txid, link.basis)).collect())
    }

    #[test]
    fn change_joins_wallets_only_when_asked_and_as_a_guess() {
        let pays = transaction(3, &[("a", 900_000)], &[("shop", 500_000), ("c", 398_765)]);
        let ledger = Ledger::new(vec![co_spend(1, &["a", "b"]), co_spend(2, &["c", "d"]), pays]);
        assert_eq!(clusters(&ledger, &Rules::default()), ["ab", "cd"]);
        let rules = Rules { guess_change: true, ..Rules::default() };
        assert_eq!(clusters(&ledger, &rules), ["abcd"]);
        let guess = Basis::Guess(vec![ChangeReason::NotRound]);
        let chain = vec![(txid(1), Basis::CoSpend), (txid(3), guess), (txid(2), Basis::CoSpend)];
        assert_eq!(why(&ledger, &rules, "b", "d"), Some(chain));
    }

    #[test]
    fn a_coinjoin_merges_nothing_unless_asked() {
        let inputs = ["a", "b", "c", "d", "e"].map(|name| (name, 1_010_000));
        let outputs = ["f", "g", "h", "i", "j"].map(|name| (name, 1_000_000));
        let ledger = Ledger::new(vec![transaction(1, &inputs, &outputs)]);
        assert!(clusters(&ledger, &Rules::default()).is_empty());
        let rules = Rules { merge_coinjoins: true, ..Rules::default() };
        assert_eq!(clusters(&ledger, &rules), ["abcde"]);
        assert!(matches!(why(&ledger, &rules, "a", "e").unwrap()[..], [(_, Basis::CoinJoin(_))]));
    }

    #[test]
    fn a_merge_is_explained_and_can_be_excluded() {
        let ledger = Ledger::new(vec![co_spend(1, &["a", "b"]), co_spend(2, &["b", "c"])]);
        let both = [1, 2].map(|number| (txid(number), Basis::CoSpend));
        assert_eq!(why(&ledger, &Rules::default(), "a", "c").unwrap(), both);
        let rules = Rules { excluded: [txid(2)].into(), ..Rules::default() };
        assert_eq!(clusters(&ledger, &rules), ["ab"]);
        assert_eq!(why(&ledger, &rules, "a", "c"), None);
    }

    #[test]
    fn the_order_of_arrival_does_not_matter() {
        let all = [co_spend(1, &["a", "b"]), co_spend(2, &["d", "c"]), co_spend(3, &["e", "b"])];
        for order in all.into_iter().permutations(3) {
            assert_eq!(clusters(&Ledger::new(order), &Rules::default()), ["abe", "cd"]);
        }
    }

    #[test]
    fn the_demo_has_one_coinjoin_and_a_peel_chain_of_forty() {
        let ledger = Ledger::new(demo::economy().records.clone());
        let wallets = Wallets::new(&ledger, &Rules::default());
        let found =
            wallets.coinjoins().values().map(|c| (c.protocol, c.denomination)).collect_vec();
        assert_eq!(found, [(Protocol::JoinMarket, Sats(50_000_000))]);

        let seed = ledger.find_address(demo::economy().seed.as_str()).unwrap();
        assert_eq!(wallets.members(wallets.of(seed)).len(), 3);
        let spends = |&&tx: &&TxIndex| ledger.transaction(tx).payers().contains(&seed);
        let cash_out = *ledger.activity(seed).iter().find(spends).unwrap();
        let next = |&tx: &TxIndex| Some(ledger.spend_of(tx, peel_remainder(&ledger, tx)?)?.tx);
        let first = ledger.spend_of(cash_out, 0).map(|spend| spend.tx);
        assert_eq!(std::iter::successors(first, next).count(), 40);
    }
}
