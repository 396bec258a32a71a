use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::*;

/// Coins that split, rejoin, return to old addresses and mix, in blocks of ten. With `holes`,
/// the source lacks some transactions and parts of others.
fn economy(seed: u64, holes: bool) -> Vec<Transaction> {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let owners = ["a", "b", "c", "d", "e", "f", "g", "h", "exchange!", "listed!"];
    let mut all =
        vec![transaction(0, &[], &owners.map(|name| (name, rng.random_range(1..1 << 40))))];
    let mut coins: Vec<(usize, u32)> = (0..10).map(|vout| (0, vout)).collect();
    for number in 1..40 {
        coins.shuffle(rng);
        let taken = coins.split_off(coins.len() - rng.random_range(1..4).min(coins.len()));
        let taken: Vec<_> = taken.into_iter().map(|(at, vout)| (&all[at], vout)).collect();
        let mut left = spending(0, &taken, &[]).input_sats().0;
        let output = |_| {
            let value = rng.random_range(0..=left);
            left -= value;
            (owners[rng.random_range(0..owners.len())], value)
        };
        let outputs: Vec<_> = (0..1 + number % 4).map(output).collect();
        let mut tx = match number % 13 {
            0 if taken[0].0.outputs[taken[0].1 as usize].value.0 > 2000 => {
                whirlpool(number, taken[0])
            }
            _ => spending(number, &taken, &outputs),
        };
        (tx.height, tx.time) = (Some(number / 10), None);
        tx.outputs[0].spent = rng.random_bool(0.3).then_some(false);
        tx.omitted_outputs = (holes && rng.random_bool(0.05)).into();
        coins.extend(tx.outputs.iter().map(|output| (all.len(), output.vout)));
        all.push(tx);
    }
    all.retain(|tx| tx.coinbase || !(holes && rng.random_bool(0.1)));
    all
}

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_satoshi_is_accounted_for_and_shown_once(
        seed: u64,
        holes: bool,
        depth in proptest::option::of(0..6u32),
        dust in prop_oneof![Just(0), 0..1u64 << 32],
        at_height in proptest::option::of(0..4u32),
        without_wallets: bool,
    ) {
        let world = World::new(&economy(seed, holes).iter().collect::<Vec<_>>());
        let without = without_wallets.then_some(Heuristic::Wallets).into_iter().collect();
        let scope = Scope { rule: Rule::Fifo, depth, dust_sats: Sats(dust), at_height, without };
        let starts = [Start::Address(address("a")), Start::Transaction(txid(0))];
        let (directions, rules) = ([Direction::Forward, Direction::Backward], [Rule::Proportional, Rule::Fifo]);
        for (start, direction, rule) in itertools::iproduct!(starts, directions, rules) {
            let trace = world.trace(&Question::new(start, direction, Scope { rule, ..scope.clone() }));
            prop_assert!(trace.traced_sats > Sats::ZERO && trace.is_sound());
            prop_assert_eq!(trace.ends.iter().map(|end| end.sats).sum::<Sats>(), trace.traced_sats);
            prop_assert_eq!(trace.end_rows().iter().map(|row| row.traced_sats).sum::<Sats>(), trace.traced_sats);
            prop_assert!(trace.coins.iter().all(|coin| coin.traced_sats <= coin.value_sats));
            let (mut coins, mut steps) = (0, 0);
            for row in Outline::new(&trace).0 {
                match row.item {
                    Item::Coins { coins: group, .. } => coins += group.len(),
                    Item::Step(_) => steps += 1,
                    _ => {}
                }
            }
            prop_assert_eq!((coins, steps), (trace.coins.len(), trace.steps.len()));
        }
    }

    #[test]
    fn under_fifo_both_directions_agree_to_the_satoshi(seed: u64) {
        let world = World::new(&economy(seed, false).iter().collect::<Vec<_>>());
        let mut scope = Scope::unlimited(Rule::Fifo);
        scope.without.insert(Heuristic::Services);
        let trace = |id, direction| world.trace(&Question::new(Start::Coin(id), direction, scope.clone()));
        let origin = CoinId { txid: txid(0), vout: 0 };
        for coin in trace(origin, Direction::Forward).coins {
            let back = trace(coin.id.unwrap(), Direction::Backward).coins;
            let found = back.iter().find(|coin| coin.id == Some(origin));
            prop_assert_eq!(found.map(|coin| coin.traced_sats), Some(coin.traced_sats));
        }
    }

    #[test]
    fn a_path_of_exposure_runs_along_spends_and_no_share_passes_the_whole(seed: u64, holes: bool) {
        let world = World::new(&economy(seed, holes).iter().collect::<Vec<_>>());
        let (tracer, mut scope) = (world.tracer(), Scope::unlimited(Rule::Proportional));
        scope.without.insert(Heuristic::Wallets);
        let exposure = Screening::new(&tracer, &scope).exposure(address("a").as_str());
        let verdict = exposure.verdict();
        prop_assert!(verdict.inbound_sats <= exposure.received_sats && verdict.outbound_sats <= exposure.sent_sats);
        for finding in exposure.findings.iter().filter(|finding| finding.kind.is_exposure()) {
            for pair in finding.paths.iter().flat_map(|path| path.hops.windows(2)) {
                let [tx, next] = [0, 1].map(|at| world.ledger.find_transaction(pair[at].at.txid).unwrap());
                prop_assert_eq!(world.ledger.spend_of(tx, pair[0].vout.unwrap()).map(|spend| spend.tx), Some(next));
                prop_assert!(pair[0].service.is_none());
            }
        }
    }

    #[test]
    fn mangled_starts_and_filters_are_read_or_refused(at in 0..70usize, noise in "\\PC{0,3}") {
        let mangle = |text: &str| {
            let (head, tail) = text.split_at(at % text.len());
            format!("{head}{noise}{}", &tail[1..])
        };
        for text in [format!("{}:1", txid(1)), address("a").to_string()] {
            if let Ok(start) = mangle(&text).parse::<Start>() {
                prop_assert_eq!(start.to_string().parse(), Ok(start));
            }
        }
        if let Ok(filter) = PaymentFilter::parse(&mangle("2017-05-12..2017-06-01"), &mangle("0.1..5000000000 sat")) {
            prop_assert!(filter.max_sats.is_none_or(|most| filter.min_sats <= Some(most)));
        }
    }
}

#[test]
fn paths_that_split_and_rejoin_are_crossed_once() {
    let mut all = vec![transaction(0, &[], &[("a", 5000), ("a", 5000)])];
    for n in 1..=500 {
        let last = all.last().unwrap();
        all.push(spending(n, &[(last, 0), (last, 1)], &[("b", 5000 - u64::from(n)), ("c", 5000)]));
    }
    let trace = World::new(&all.iter().collect::<Vec<_>>()).trace(&forward("a"));
    assert_eq!(
        (trace.steps.len(), trace.coins.len(), trace.ended(Reason::Fee).0),
        (500, 1002, 500)
    );
}
