//! Wallets as nodes, payments as edges.

use std::sync::Arc;

use itertools::Itertools;

use super::Graph;
use crate::chain::{AddressIndex, Gap, Ledger};
use crate::wallet::{Rules, WalletIndex, Wallets, seen_in_passing};

/// Node `n` is wallet `n`.
#[derive(Debug)]
pub struct UserGraph {
    pub ledger: Arc<Ledger>,
    pub wallets: Wallets,
    pub graph: Graph,
}

impl UserGraph {
    pub fn new(ledger: Arc<Ledger>, rules: &Rules) -> Self {
        let wallets = Wallets::new(&ledger, rules);
        let node = |&address: &AddressIndex| wallets.of(address).0;
        let mut edges = Vec::new();
        let mut payers = Vec::new();
        for (_, tx) in ledger.transactions().filter(|&(index, _)| !wallets.mixes(index)) {
            payers.clear();
            payers.extend(tx.payers().map(node).dedup());
            payers.sort_unstable();
            for &payer in payers.iter().dedup() {
                edges.extend(tx.payees().map(|payee| (payer, node(payee))));
            }
        }
        let graph = Graph::from_edges(wallets.count(), edges);
        Self { ledger, wallets, graph }
    }

    pub fn gaps(&self) -> Vec<Gap> {
        self.ledger.gaps().iter().cloned().chain(seen_in_passing(&self.ledger)).collect()
    }

    pub fn node_of(&self, address: &str) -> Option<u32> {
        Some(self.wallets.of(self.ledger.find_address(address)?).0)
    }

    pub fn addresses(&self, node: u32) -> &[AddressIndex] {
        self.wallets.members(WalletIndex(node))
    }

    /// The first of a node's addresses.
    pub fn name(&self, node: u32) -> &str {
        self.ledger.address(self.addresses(node)[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::Transaction;
    use crate::chain::sketch::{transaction, txid};

    fn edges(tx: Transaction, rules: &Rules) -> Vec<String> {
        let users = UserGraph::new(Arc::new(Ledger::new(vec![tx])), rules);
        users.graph.edges().map(|(a, b)| [users.name(a), users.name(b)].concat()).collect()
    }

    #[test]
    fn a_wallet_pays_as_one_unless_its_merge_is_excluded() {
        let tx = transaction(1, &[("a", 9), ("b", 9)], &[("c", 5), ("c", 4), ("b", 3)]);
        assert_eq!(edges(tx.clone(), &Rules::default()), ["ac"]);
        let rules = Rules { excluded: [txid(1)].into(), ..Rules::default() };
        assert_eq!(edges(tx, &rules), ["ab", "ac", "bc"]);
    }

    #[test]
    fn a_coinjoin_has_no_edges_but_a_possible_one_keeps_them() {
        let inputs = [("a", 900), ("b", 900), ("c", 900)];
        let outputs = [("u", 1), ("v", 500), ("w", 500), ("x", 500), ("y", 2)];
        assert!(edges(transaction(1, &inputs, &outputs), &Rules::default()).is_empty());
        let two_party = edges(transaction(1, &inputs[..2], &outputs[..3]), &Rules::default());
        assert_eq!(two_party, ["au", "av", "aw", "bu", "bv", "bw"]);
    }
}
