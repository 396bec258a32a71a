//! The transactions behind a merge.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::fmt;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde::Serialize;

use super::{ChangeReason, CoinJoin, Wallets};
use crate::chain::{AddressIndex, Ledger, TxIndex};

/// One transaction that puts two addresses in a wallet.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    pub from: AddressIndex,
    pub to: AddressIndex,
    pub tx: TxIndex,
    pub basis: Basis,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "basis", content = "detail", rename_all = "snake_case")]
pub enum Basis {
    CoSpend,
    /// Merged only because the user asked for that.
    #[serde(rename = "coinjoin")]
    CoinJoin(CoinJoin),
    Guess(Vec<ChangeReason>),
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CoSpend => f.write_str("spent together"),
            Self::CoinJoin(coinjoin) => write!(f, "spent together in a {coinjoin}"),
            Self::Guess(reasons) => write!(f, "guessed change: {}", reasons.iter().join("; ")),
        }
    }
}

impl Wallets {
    /// The shortest chain of transactions from `a` to `b`, with no guess if there is such a one.
    /// `None` if they are in different wallets.
    pub fn why(&self, ledger: &Ledger, a: AddressIndex, b: AddressIndex) -> Option<Vec<Link>> {
        if self.of(a) != self.of(b) {
            return None;
        }
        let needs_guesses = self.needs_guess(a, b);
        // Searching from the far end leaves each address pointing the way there.
        let mut onward: HashMap<AddressIndex, (TxIndex, AddressIndex)> = HashMap::default();
        let mut searched = HashSet::default();
        let mut queue = VecDeque::from_iter((a != b).then_some(b));
        while let Some(address) = queue.pop_front().filter(|_| !onward.contains_key(&a)) {
            for &tx in ledger.activity(address).iter().filter(|&&tx| self.merges(ledger, tx)) {
                let change = self.guessed_owner(ledger, tx).filter(|_| needs_guesses);
                let mut joined = ledger.transaction(tx).payers().copied().chain(change);
                if searched.contains(&tx) || !joined.clone().contains(&address) {
                    continue;
                }
                searched.insert(tx);
                for other in joined.by_ref().filter(|&other| other != b) {
                    if let Entry::Vacant(entry) = onward.entry(other) {
                        entry.insert((tx, address));
                        queue.push_back(other);
                    }
                }
            }
        }
        let step = |from| onward.get(&from).map(|&(tx, to)| self.link(ledger, from, to, tx));
        Some(std::iter::successors(step(a), |link| step(link.to)).collect())
    }

    fn guessed_owner(&self, ledger: &Ledger, tx: TxIndex) -> Option<AddressIndex> {
        ledger.transaction(tx).output(self.guesses().get(&tx)?.vout)?.owner
    }

    fn link(&self, ledger: &Ledger, from: AddressIndex, to: AddressIndex, tx: TxIndex) -> Link {
        let guessed = self.guessed_owner(ledger, tx).is_some_and(|it| it == from || it == to);
        let basis = match self.coinjoins().get(&tx) {
            _ if guessed => Basis::Guess(self.guesses()[&tx].reasons.clone()),
            Some(&coinjoin) => Basis::CoinJoin(coinjoin),
            None => Basis::CoSpend,
        };
        Link { from, to, tx, basis }
    }
}
