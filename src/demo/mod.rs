//! A small simulated economy, so that everything can be tried with no data and no network.

mod bank;
mod crime;
mod labels;
mod ransom;
mod services;
mod town;

use std::sync::LazyLock;

use crate::chain::{Address, Records};
use crate::label::{Class, Labels};
use town::Town;

#[derive(Debug)]
pub struct Economy {
    /// Every transaction, so each address's history is whole.
    pub records: Records,
    /// Some of the actors, as real lists know only some.
    pub labels: Labels,
    /// A ransom address.
    pub seed: Address,
    /// Five of each class, in the order of [`Class::ALL`]. The seed is none of them, so that a
    /// reference never gives its answer away.
    pub actors: Vec<Actor>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Actor {
    pub class: Class,
    pub address: Address,
}

/// Always the same economy, simulated on first use.
pub fn economy() -> &'static Economy {
    static ECONOMY: LazyLock<Economy> = LazyLock::new(simulate);
    &ECONOMY
}

fn simulate() -> Economy {
    let mut town = Town::found();
    town.live();
    let actors = town.actors();
    let seed = town.bank.address(town.ransom.seed);
    let labels = labels::of(&actors, &seed, &town.bank.address(town.ransom.second));
    Economy { records: town.bank.into_records(), labels, seed, actors }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::chain::{Ledger, Sats};

    #[test]
    fn every_coin_is_spent_at_most_once_and_in_a_later_block() {
        let ledger = Ledger::new(economy().records.clone());
        let mut spent = BTreeSet::new();
        for (_, tx) in ledger.transactions() {
            assert!(tx.coinbase || tx.fee().is_some_and(|fee| fee > Sats::ZERO && fee.0 < 500_000));
            for input in &tx.inputs {
                let outpoint = input.spends.unwrap();
                let parent = ledger.transaction(ledger.find_parent(outpoint.parent).unwrap());
                let coin = parent.output(outpoint.vout).unwrap();
                assert_eq!((coin.owner, Some(coin.value)), (input.owner, input.value));
                assert!(coin.spent == Some(true) && parent.height < tx.height);
                assert!(spent.insert(outpoint));
            }
        }
        let outputs = ledger.transactions().flat_map(|(_, tx)| &tx.outputs);
        assert_eq!(outputs.filter(|output| output.spent == Some(true)).count(), spent.len());
    }

    #[test]
    fn addresses_are_valid_and_their_histories_whole() {
        let ledger = Ledger::new(economy().records.clone());
        assert!(ledger.coverage().simulated);
        for (_, name) in ledger.addresses() {
            assert!(name.parse::<Address>().is_ok());
            let history = ledger.history(name);
            assert_eq!(history.total, Some(history.held));
        }
    }

    #[test]
    fn every_class_has_five_active_actors() {
        let Economy { records, actors, .. } = economy();
        for class in Class::ALL {
            let of_class = actors.iter().filter(|actor| actor.class == class);
            let total = |actor: &Actor| records.coverage.histories[actor.address.as_str()].total;
            let totals: Vec<u64> = of_class.map(total).collect();
            assert!(totals.len() == 5 && totals.iter().all(|&n| n >= 4), "{class}: {totals:?}");
        }
    }

    #[test]
    fn five_hops_from_the_listed_seed_pass_three_thousand_nodes() {
        let Economy { records, labels, seed, .. } = economy();
        assert!(labels.is_listed(seed.as_str()));
        let ledger = Ledger::new(records.clone());
        let mut addresses = BTreeSet::from([ledger.find_address(seed.as_str()).unwrap()]);
        let mut transactions = BTreeSet::new();
        for hop in [1, 3, 5] {
            transactions.extend(addresses.iter().flat_map(|&at| ledger.activity(at)).copied());
            for tx in transactions.iter().filter(|_| hop < 5).map(|&tx| ledger.transaction(tx)) {
                addresses.extend(tx.payers().chain(tx.payees()));
            }
        }
        assert!(addresses.len() + transactions.len() > 3300);
    }

    #[test]
    fn the_simulation_repeats() {
        assert!(simulate().records == economy().records);
    }
}
