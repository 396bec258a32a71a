//! Which transaction funds each input and which spends each output, in flat arrays: a trace asks
//! for every coin that it passes.

use foldhash::HashMap;

use super::{Ledger, Outpoint, Spend, TxIndex};

#[derive(Debug)]
pub(super) struct Lineage {
    /// Where each transaction's inputs and outputs begin in the two arrays below.
    starts: Vec<(usize, usize)>,
    funders: Vec<Option<TxIndex>>,
    spends: Vec<Option<Spend>>,
    /// Spends of outputs that lie past the number that their transaction lists.
    beyond: HashMap<(TxIndex, u32), Spend>,
}

impl Lineage {
    pub fn new(ledger: &Ledger) -> Self {
        let mut starts = vec![(0, 0)];
        for (at, tx) in ledger.transactions() {
            let (inputs, outputs) = starts[at.0 as usize];
            starts.push((inputs + tx.inputs.len(), outputs + tx.outputs.len()));
        }
        let (inputs, outputs) = starts[ledger.transaction_count()];
        let (funders, spends) = (Vec::with_capacity(inputs), vec![None; outputs]);
        let mut lineage = Self { starts, funders, spends, beyond: HashMap::default() };
        for (tx, spender) in ledger.transactions() {
            for (input, coin) in (0..).zip(&spender.inputs) {
                let funder = coin.spends.and_then(|outpoint| ledger.find_parent(outpoint.parent));
                lineage.funders.push(funder);
                if let (Some(funder), Some(Outpoint { vout, .. })) = (funder, coin.spends) {
                    // Confirmed transactions come first, so they win a double spend.
                    match lineage.place(funder, vout) {
                        Some(place) => lineage.spends[place].get_or_insert(Spend { tx, input }),
                        None => lineage.beyond.entry((funder, vout)).or_insert(Spend { tx, input }),
                    };
                }
            }
        }
        lineage
    }

    fn place(&self, tx: TxIndex, vout: u32) -> Option<usize> {
        let end = self.starts.get(tx.0 as usize + 1)?.1;
        let place = self.starts[tx.0 as usize].1 + vout as usize;
        (place < end).then_some(place)
    }

    pub fn funders(&self, tx: TxIndex) -> &[Option<TxIndex>] {
        &self.funders[self.starts[tx.0 as usize].0..self.starts[tx.0 as usize + 1].0]
    }

    pub fn spend_of(&self, tx: TxIndex, vout: u32) -> Option<Spend> {
        match self.place(tx, vout) {
            Some(place) => self.spends[place],
            None => self.beyond.get(&(tx, vout)).copied(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::sketch::{spending, transaction};

    #[test]
    fn an_empty_ledger_has_no_spends() {
        assert!(Ledger::new(crate::chain::Records::default()).spend_of(TxIndex(0), 0).is_none());
    }

    #[test]
    fn spends_are_found_even_of_an_output_that_the_source_omits() {
        let mut parent = transaction(1, &[("x", 9)], &[("a", 4), ("b", 3), ("c", 2)]);
        let child = spending(2, &[(&parent, 2), (&parent, 0)], &[("d", 6)]);
        parent.outputs.pop();
        parent.omitted_outputs = 1;
        let ledger = Ledger::new(vec![child, parent]);
        let (parent, tx) = (TxIndex(0), TxIndex(1));
        let spends =
            [0, 1, 2, 3].map(|vout| ledger.spend_of(parent, vout).map(|it| (it.tx, it.input)));
        assert_eq!(spends, [Some((tx, 1)), None, Some((tx, 0)), None]);
        assert_eq!([ledger.funders(parent), ledger.funders(tx)], [&[None][..], &[Some(parent); 2]]);
    }
}
