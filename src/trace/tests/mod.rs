mod conservation;
mod exposure;
mod following;

use super::*;
use crate::chain::sketch::{address, spending, transaction, txid};
use crate::chain::{Ledger, Transaction};
use crate::label::{Label, Labels, Standing};
use crate::wallet::{Rules, Wallets};

/// A ledger whose owners are spelled by short names.
struct World {
    ledger: Ledger,
    labels: Labels,
    wallets: Wallets,
}

impl World {
    /// Owners whose names start with `listed` or `exchange` are labelled so, if they end in `!`.
    fn new(transactions: &[&Transaction]) -> Self {
        let mut labels = Labels::default();
        let mut spell = |name: &str| {
            let standing =
                if name.starts_with("listed") { Standing::Listed } else { Standing::Service };
            if name.ends_with('!') {
                let (source, date) = ("a list".into(), Some(jiff::civil::date(2020, 1, 1)));
                let entity = name.split(' ').next().unwrap().trim_end_matches('!').into();
                let label = Label {
                    standing,
                    name: entity,
                    category: None,
                    source,
                    date,
                    designated: None,
                };
                labels.add(address(name).as_str(), label);
            }
            address(name).as_str().into()
        };
        let named = transactions.iter().map(|tx| tx.map_owners(|name| spell(name)));
        Self::of(Ledger::new(named.collect::<Vec<_>>()), labels)
    }

    fn of(ledger: Ledger, labels: Labels) -> Self {
        Self { wallets: Wallets::new(&ledger, &Rules::default()), ledger, labels }
    }

    fn tracer(&self) -> Tracer<'_> {
        Tracer::new(&self.ledger, &self.labels, &self.wallets)
    }

    fn trace(&self, question: &Question) -> Trace {
        self.tracer().trace(question).unwrap()
    }
}

fn from(name: &str, direction: Direction, rule: Rule) -> Question {
    Question::new(Start::Address(address(name)), direction, Scope::unlimited(rule))
}

fn forward(name: &str) -> Question {
    from(name, Direction::Forward, Rule::Proportional)
}

fn ends(ends: &[End]) -> Vec<(Reason, u64)> {
    ends.iter().map(|end| (end.reason, end.sats.0)).collect()
}

/// Five parties mix the given coin's value, less a fee.
fn whirlpool(number: u32, coin: (&Transaction, u32)) -> Transaction {
    let value = coin.0.outputs[coin.1 as usize].value.0;
    let mixed = ["m1", "m2", "m3", "m4", "m5"].map(|name| (name, value - 1000));
    let mut mix = spending(number, &[coin], &mixed);
    mix.inputs
        .extend(transaction(0, &["p1", "p2", "p3", "p4"].map(|name| (name, value)), &[]).inputs);
    mix
}
