//! How records become a ledger.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::sketch::{spending, transaction, txid};
use super::*;

fn gaps(ledger: &Ledger) -> Vec<String> {
    ledger.gaps().iter().map(Gap::to_string).collect()
}

fn only(copies: Vec<Transaction>) -> Transaction {
    let ledger = Ledger::new(copies);
    assert_eq!((ledger.transaction_count(), gaps(&ledger)), (1, vec![]));
    ledger.named(TxIndex(0))
}

fn without_prevouts(mut tx: Transaction) -> Transaction {
    for input in &mut tx.inputs {
        (input.owner, input.value) = (None, None);
    }
    tx
}

/// A mined coin of each of A and B, and a payment of both to C and D.
fn story() -> [Transaction; 3] {
    let [a, b] = [(0, "A"), (1, "B")].map(|(n, miner)| transaction(n, &[], &[(miner, 50)]));
    let payment = spending(2, &[(&a, 0), (&b, 0)], &[("C", 60), ("D", 39)]);
    [a, b, payment]
}

/// The transaction as seen from one input and one output.
fn excerpt(tx: &Transaction, at: usize) -> Transaction {
    let (inputs, outputs) = (vec![tx.inputs[at].clone()], vec![tx.outputs[at].clone()]);
    Transaction { inputs, outputs, omitted_inputs: 1, omitted_outputs: 1, ..tx.clone() }
}

fn blocks(heights: &[u32]) -> Records {
    let mut records = Records::default();
    for &height in heights {
        records.transactions.push(transaction(height, &[], &[("miner", 50)]));
        records.coverage.add_block(height, None);
    }
    records
}

#[test]
fn copies_pool_what_they_know() {
    let [.., payment] = story();
    let unconfirmed = Transaction { height: None, time: Some(5), ..payment.clone() };
    let mut explorers = without_prevouts(Transaction { explorer_id: Some(7), ..payment.clone() });
    explorers.outputs[0].spent = Some(true);
    let mut expected = Transaction { explorer_id: Some(7), ..payment };
    expected.outputs[0].spent = Some(true);
    assert_eq!(only(vec![unconfirmed, explorers]), expected);
}

#[test]
fn excerpts_add_up_to_the_whole() {
    let [.., payment] = story();
    let merged = only(vec![excerpt(&payment, 1), excerpt(&payment, 0), excerpt(&payment, 1)]);
    assert_eq!((merged.fee(), &merged.outputs), (Some(Sats(1)), &payment.outputs));
    assert_eq!(only(vec![excerpt(&payment, 1), payment.clone()]), payment);
}

#[test]
fn copies_that_disagree_are_named_and_stay_named() {
    let [.., payment] = story();
    let changes: [fn(&mut Transaction); 4] = [
        |tx| tx.outputs[0].value = Sats(6),
        |tx| tx.outputs[1].owner = Some("E".into()),
        |tx| tx.inputs[0].value = Some(Sats(51)),
        |tx| tx.height = Some(3),
    ];
    for change in changes {
        let mut other = payment.clone();
        change(&mut other);
        let ledger = Ledger::new(Ledger::new(vec![payment.clone(), other]).records());
        let summary = "copies of 1 transaction contradict each other; the fullest was kept";
        assert_eq!(gaps(&ledger), [format!("{summary} ({})", txid(2))]);
    }
}

#[test]
fn the_order_of_copies_changes_nothing() {
    let [a, b, payment] = story();
    let mut wrong = payment.clone();
    wrong.outputs[0].value = Sats(6);
    let renumbered = |id| Transaction { explorer_id: Some(id), ..payment.clone() };
    let mut copies = vec![a, b, wrong, excerpt(&payment, 1), renumbered(1), renumbered(2)];
    copies.push(without_prevouts(payment));
    let expected = Ledger::new(copies.clone()).records();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..50 {
        copies.shuffle(&mut rng);
        assert_eq!(Ledger::new(copies.clone()).records(), expected);
    }
}

#[test]
fn a_child_finds_its_parent_under_either_explorer_id() {
    let [a, _, mut payment] = story();
    let copy = |id| Transaction { explorer_id: Some(id), ..a.clone() };
    for id in [1, 2] {
        payment.inputs[0].spends = Some(Outpoint { parent: Parent::ExplorerId(id), vout: 0 });
        let ledger = Ledger::new(vec![copy(1), copy(2), payment.clone()]);
        assert_eq!(ledger.spend_of(TxIndex(0), 0), Some(Spend { tx: TxIndex(1), input: 0 }));
    }
}

#[test]
fn parents_supply_prevouts_and_the_rest_are_a_gap() {
    let [a, b, payment] = story();
    let bare = without_prevouts(payment.clone());
    let ledger = Ledger::new(vec![a.clone(), b, bare.clone()]);
    assert_eq!((ledger.named(TxIndex(2)), gaps(&ledger)), (payment, vec![]));
    let ledger = Ledger::new(vec![a, bare]);
    assert!(gaps(&ledger)[0].starts_with("no prevouts") && gaps(&ledger)[0].contains("1 of 2"));
}

#[test]
fn a_replaced_payment_is_left_out_and_open_rivals_are_named() {
    let [a, _, payment] = story();
    let rival = Transaction { height: None, ..spending(3, &[(&a, 0)], &[("E", 49)]) };
    let ledger = Ledger::new(vec![payment.clone(), rival.clone()]);
    assert_eq!(ledger.find_address("E"), None);
    assert!(gaps(&ledger)[0].starts_with("left out 1 unconfirmed transaction"));
    let ledger = Ledger::new(vec![Transaction { height: None, ..payment }, rival]);
    assert!(gaps(&ledger)[0].starts_with("2 transactions spend the same coins"));
}

#[test]
fn a_payment_of_several_coins_counts_once() {
    let ledger = Ledger::new(vec![transaction(1, &[("A", 5), ("A", 6)], &[("B", 4), ("B", 7)])]);
    assert_eq!([ledger.history("A").held, ledger.history("B").held], [1, 1]);
    assert_eq!(ledger.transaction(TxIndex(0)).output_sats(), Sats(11));
}

#[test]
fn partial_histories_read_n_of_m_and_many_are_summed_up() {
    let mut records = Records::from(story().to_vec());
    let mut report = |name: &str, total| {
        records.coverage.add_history(name.into(), ReportedHistory { total, as_of: None });
        gaps(&Ledger::new(records.clone()))
    };
    assert!(report("A", 2).is_empty());
    assert_eq!(report("B", 260), ["a partial history: 2 of 260 transactions (B)"]);
    let many = ["C", "D", "E"].map(|name| report(name, 10));
    assert!(many[2].len() == 1 && many[2][0].starts_with("4 partial histories: 4 of 290"));
}

#[test]
fn missing_short_and_rival_blocks_are_named_by_height() {
    assert_eq!(gaps(&Ledger::new(blocks(&[100, 101, 103]))), ["1 block missing (block 102)"]);
    let mut records = blocks(&[1, 2, 3, 4, 5]);
    records.coverage.add_block(1, Some(2));
    records.transactions[1] = transaction(2, &[("A", 5)], &[("B", 5)]);
    records.transactions[3].outputs[0].value = Sats(5_000_000_001);
    records.transactions.push(Transaction { txid: txid(9), ..records.transactions[4].clone() });
    let gaps = gaps(&Ledger::new(records));
    assert_eq!(gaps[0], "3 blocks held only in part (blocks 1 to 2, block 4)");
    assert!(
        gaps[1].starts_with("1 block held in rival versions") && gaps[1].ends_with("(block 5)")
    );
}

#[test]
fn the_coinbases_that_the_chain_repeats_are_no_fault() {
    let mut records = blocks(&Vec::from_iter(91_812..=91_842));
    records.transactions[30].txid = txid(91_812);
    assert!(Ledger::new(records).gaps().is_empty());
}

#[test]
fn only_the_unbroken_chain_from_genesis_makes_every_history_whole() {
    let ledger = Ledger::new(blocks(&[0, 1, 2]));
    assert_eq!(ledger.history("miner"), History { held: 3, total: Some(3) });
    assert!(ledger.history("nobody").is_whole());
    assert_eq!(gaps(&ledger), ["the blocks end at 2 on 2017-07-14; nothing later is known"]);
    let mut with_later = blocks(&[0, 1, 2]);
    with_later.transactions.push(transaction(9, &[("miner", 50)], &[("A", 50)]));
    for records in [blocks(&[1, 2]), blocks(&[0, 2]), with_later] {
        assert!(!Ledger::new(records).history("miner").is_whole());
    }
}

#[test]
fn a_flaw_is_one_gap_however_often_it_occurs() {
    let timeless = |n| Transaction { time: None, ..transaction(n, &[("A", 1)], &[("B", 2)]) };
    let ledger = Ledger::new((0..2000).map(timeless).collect::<Vec<_>>());
    let summaries: Vec<_> = ledger.gaps().iter().map(|gap| &gap.summary).collect();
    assert!(summaries.len() == 2 && summaries[0].starts_with("more paid out than in"));
    assert_eq!(summaries[1], "no time for 2,000 of 2,000 transactions");
}
