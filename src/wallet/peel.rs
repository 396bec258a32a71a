//! Peel chains: a large coin sheds one small payment after another.

use std::iter::successors;

use crate::chain::{Ledger, TxIndex};

/// Two peels in a row are just someone paying twice.
const SHORTEST_CHAIN: usize = 3;

/// The output that carries a peel chain on, if the transaction is a link of one.
pub fn peel_remainder(ledger: &Ledger, tx: TxIndex) -> Option<u32> {
    let vout = remainder(ledger, tx)?;
    let run = |step: fn(&Ledger, TxIndex) -> Option<TxIndex>| {
        successors(step(ledger, tx), |&at| step(ledger, at)).take(SHORTEST_CHAIN).count()
    };
    (run(previous) + 1 + run(next) >= SHORTEST_CHAIN).then_some(vout)
}

/// Of one input and two outputs, the one that is at least three times the other.
fn remainder(ledger: &Ledger, tx: TxIndex) -> Option<u32> {
    let tx = ledger.transaction(tx);
    let ([_], [a, b]) = (&tx.inputs[..], &tx.outputs[..]) else { return None };
    let (small, large) = if a.value < b.value { (a, b) } else { (b, a) };
    let peels = small.owner.is_some() && large.value.0 / 3 >= small.value.0;
    (peels && !tx.omits_coins()).then_some(large.vout)
}

fn next(ledger: &Ledger, tx: TxIndex) -> Option<TxIndex> {
    let spender = ledger.spend_of(tx, remainder(ledger, tx)?)?.tx;
    remainder(ledger, spender).map(|_| spender)
}

fn previous(ledger: &Ledger, tx: TxIndex) -> Option<TxIndex> {
    let coin = ledger.transaction(tx).inputs.first()?.spends?;
    let parent = ledger.find_parent(coin.parent)?;
    (remainder(ledger, parent)? == coin.vout).then_some(parent)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::sketch::{spending, transaction};

    fn remainders(peels: u32) -> Vec<Option<u32>> {
        let mut chain = vec![transaction(0, &[], &[("x", 1), ("r0", 1000)])];
        for n in 1..=peels {
            let outputs = [("shop", 10), (&format!("r{n}")[..], 1000 - 11 * u64::from(n))];
            chain.push(spending(n, &[(&chain[n as usize - 1], 1)], &outputs));
        }
        let ledger = Ledger::new(chain);
        (1..=peels).map(|n| peel_remainder(&ledger, TxIndex(n))).collect()
    }

    #[test]
    fn three_peels_make_a_chain_and_two_do_not() {
        assert_eq!(remainders(2), [None; 2]);
        assert_eq!(remainders(3), [Some(1); 3]);
    }
}
