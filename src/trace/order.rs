//! An order in which every transaction comes after those that it spends from.

use crate::chain::{Ledger, TxIndex};

const UNSEEN: u32 = u32::MAX;
const OPEN: u32 = u32::MAX - 1;

/// Keeps the ledger's order wherever spends allow. Where false records spend in a circle, one
/// spend of the circle runs against it.
pub(super) struct SpendOrder(Vec<u32>);

impl SpendOrder {
    pub fn new(ledger: &Ledger) -> Self {
        let mut ranks = vec![UNSEEN; ledger.transaction_count()];
        let mut next = 0;
        let mut stack = Vec::new();
        for (first, _) in ledger.transactions() {
            if ranks[first.0 as usize] == UNSEEN {
                ranks[first.0 as usize] = OPEN;
                stack.push((first, ledger.funders(first).iter()));
            }
            while let Some((at, funders)) = stack.last_mut() {
                match funders.flatten().copied().find(|parent| ranks[parent.0 as usize] == UNSEEN) {
                    Some(parent) => {
                        ranks[parent.0 as usize] = OPEN;
                        stack.push((parent, ledger.funders(parent).iter()));
                    }
                    None => {
                        ranks[at.0 as usize] = next;
                        next += 1;
                        stack.pop();
                    }
                }
            }
        }
        Self(ranks)
    }

    pub fn rank(&self, tx: TxIndex) -> u32 {
        self.0[tx.0 as usize]
    }
}
