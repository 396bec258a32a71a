//! Made-up subgraphs, for tests and benchmarks.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Extraction, Reach, Subgraph, extract};
use crate::chain::{Ledger, Transaction, sketch};

/// The subgraph of five hops and at most 3,000 nodes around `seed`.
pub fn around(seed: &str, transactions: Vec<Transaction>) -> Subgraph {
    let ledger = Ledger::new(transactions);
    let seed = ledger.find_address(seed).expect("a transaction names the seed");
    extract(&ledger, seed, None, Reach { extraction: Extraction::Full, ..Reach::BASD })
}

/// Random payments among addresses `a0`, `a1`…, of which the first few are hubs. `a0` is in one
/// at least, and 2,000 of them fill a subgraph around it.
pub fn payments(count: u32, rng_seed: u64) -> Vec<Transaction> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(rng_seed);
    let mut coins = |most: u32| -> Vec<(String, u64)> {
        let coin = |rng: &mut Xoshiro256PlusPlus| {
            let owner = rng.random::<f64>().powi(2) * f64::from(count) * 2.0;
            (format!("a{}", owner as u32), 10f64.powf(rng.random_range(2.0..10.0)) as u64)
        };
        (0..rng.random_range(1..=most)).map(|_| coin(&mut rng)).collect()
    };
    let payment = |number| {
        let (inputs, mut outputs) = (coins(3), coins(5));
        if number == 0 {
            outputs[0].0 = "a0".into();
        }
        sketch::transaction(number, &borrowed(&inputs), &borrowed(&outputs))
    };
    (0..count).map(payment).collect()
}

fn borrowed(coins: &[(String, u64)]) -> Vec<(&str, u64)> {
    coins.iter().map(|(owner, sats)| (owner.as_str(), *sats)).collect()
}
