use super::*;
use crate::chain::Transaction;
use crate::chain::sketch::transaction;

const BTC: u64 = 100_000_000;

fn measure(transactions: Vec<Transaction>) -> Measured {
    let ledger = Ledger::new(transactions);
    of_address(&ledger, ledger.find_address("a").unwrap())
}

fn assert_values(features: &Features, expected: &[(&str, f64)]) {
    for &(name, value) in expected {
        let found = features.get(name).unwrap();
        assert!((found - value).abs() <= 1e-9 * value.abs(), "{name} is {found}, not {value}");
    }
}

/// Receives 1 and 3 BTC on day 0, then 2 BTC on day 2, and spends 1 and 3 half a day later.
fn small_history() -> Vec<Transaction> {
    let at = |hours: i64, tx| Transaction { time: Some(hours * 3600), ..tx };
    vec![
        at(1, transaction(1, &[("p", 4 * BTC)], &[("a", BTC), ("a", 3 * BTC)])),
        at(49, transaction(2, &[("q", 2 * BTC)], &[("a", 2 * BTC)])),
        at(61, transaction(3, &[("a", BTC), ("a", 3 * BTC)], &[("r", 4 * BTC)])),
    ]
}

#[test]
fn amounts_and_degrees_count_coins_and_only_amounts_merge_them() {
    let expected = [
        ("PAIa11-1", 6.0),
        ("PAIa12", -2.0),
        ("PAIa13", 4.0 / 6.0),
        ("PAIa14-2", 3.0),
        ("PAIa14-R2", 4.0),
        ("PAIa16-1", 0.333333),
        ("PAIa17-R3", 8f64.sqrt() / 3.0),
        ("PAIa21-1", 0.16667),
        ("PAIa22-R2", 0.0),
        ("PDIa1-R1", 3.0),
        ("PDIa12", 1.5),
        ("CI1a2", -2.0),
    ];
    assert_values(&measure(small_history()).features, &expected);
}

#[test]
fn times_keep_the_authors_slips() {
    let expected = [
        ("PTIa1", 3.0),
        ("PTIa21", 1.5),
        ("PTIa31-3", 2.5),
        ("PTIa41-1", 2.0),
        ("PTIa41-2", 0.5),
        ("CI2a11-2", 2.0),
        ("CI2a12-4", 0.0),
        ("CI2a22-2", 4.0 / 3.0),
        ("CI2a31-1", 1.0),
        ("CI3a22-6", 1.0),
        ("CI3a32-2", 0.5),
        ("CI4a21", 1.0 / 3.0),
        // The first day counts as its last coin alone: the mean goes from 3 to 2.5.
        ("CI4a31", -0.5 / 172_800.0),
        ("CI4a41", 0.0),
    ];
    assert_values(&measure(small_history()).features, &expected);
}

#[test]
fn paths_follow_the_direction_of_payment() {
    // p → 1 → a, q → 2 → a, a → 3 → r.
    let expected = [
        ("S1-1", 12.0 / 7.0),
        ("S2-1", 2.0),
        ("S4", 8.0 / 30.0),
        ("S5", 36.0 / 17.0),
        ("S6", 4.0),
        ("S7", 2.0 / 3.0),
        ("S9", 6.0 / 42.0),
    ];
    assert_values(&measure(small_history()).features, &expected);
}

#[test]
fn coins_with_no_time_are_a_gap_and_every_value_is_a_number() {
    let Measured { features, gaps } =
        measure(vec![Transaction { time: None, ..transaction(1, &[], &[("a", 0)]) }]);
    assert!(features.iter().all(|(_, value)| value.is_some_and(f64::is_finite)));
    assert!(gaps.iter().any(|gap| gap.summary.contains("1 coin with no time")));
}

#[test]
fn a_whole_graph_gives_the_structural_features_alone() {
    let payments = subgraph::sketch::payments(100, 1);
    let ledger = Ledger::new(payments.clone());
    let all = of_address(&ledger, ledger.find_address("a0").unwrap()).features;
    let some = of_graph(&subgraph::sketch::around("a0", payments)).unwrap().features;
    assert!(all.table_2().is_some() && some.table_2().is_none());
    for ((column, full), (_, part)) in all.iter().zip(some.iter()) {
        assert_eq!(part, full.filter(|_| column.name.starts_with('S')), "{}", column.name);
    }
}

#[test]
fn values_are_spelled_in_six_digits() {
    let spellings = [0.0, 3000.0, -0.333111111, 1234567.8, 5.4612345e-9].map(spelled);
    assert_eq!(spellings, ["0", "3000", "-0.333111", "1234568", "5.46123e-9"]);
}
