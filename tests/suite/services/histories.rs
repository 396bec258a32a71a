use std::time::Duration;

use hoplens::chain::Script;

use super::*;
use crate::replay::{Dialect, Response};

fn unconfirmed(tx: Transaction) -> Transaction {
    Transaction { height: None, time: None, ..tx }
}

#[test]
fn every_dialect_gives_the_same_history() {
    for (confirmed, waiting) in [(60, 3), (0, 0), (25, 0), (50, 0), (10, 0), (0, 12), (30, 50)] {
        let mut all = payments(confirmed + waiting);
        let newest = all.split_off(confirmed as usize);
        all.extend(newest.into_iter().map(unconfirmed));
        for dialect in Dialect::EXPLORERS {
            let ledger = User::of(&Replay::new(dialect, all.clone())).seed_history().unwrap();
            let history = ledger.history(&address("seed"));
            assert_eq!(history.held, all.len() as u64, "{dialect:?} {confirmed} {waiting}");
            assert!(history.is_whole());
            assert_no_failure(&ledger);
        }
    }
}

#[test]
fn unconfirmed_transactions_that_cannot_be_paged_are_counted() {
    let server =
        Replay::new(Dialect::Blockstream, payments(70).into_iter().map(unconfirmed).collect());
    let ledger =
        User::of(&server).set("loading", "seed_transactions = 100").seed_history().unwrap();
    assert_gap(&ledger, GapKind::Missing, "50 of 70");
    assert_no_failure(&ledger);
}

#[test]
fn a_busy_address_is_capped_and_counted() {
    let server = Replay::new(Dialect::Blockstream, payments(260));
    let user = User::of(&server).set("loading", "seed_transactions = 100");
    let (mut load, progress) = (user.open().unwrap().load(), &Progress::default());
    load.grow(&address("seed"), ONE_HOP, progress, drop).unwrap();
    assert_gap(&load.ledger(), GapKind::Missing, "100 of 260");
    assert!(load.has_more());
    load.expand(&address("seed"), progress);
    assert_gap(&load.ledger(), GapKind::Missing, "200 of 260");
    load.expand(&address("seed"), progress);
    assert_eq!(load.ledger().gaps(), []);
    assert!(!load.has_more());
    assert_eq!(server.requests().len(), 12, "eleven pages and the count, once each");
}

#[test]
fn the_budget_goes_to_the_largest_payers_and_more_goes_on() {
    let server = Replay::new(Dialect::Blockstream, payments(20));
    let mut user = User::of(&server);
    user.options.max_requests = Some(12);
    let (mut load, progress) = (user.open().unwrap().load(), &Progress::default());
    let mut layers = Vec::new();
    let on_layer = |ledger: Arc<Ledger>| layers.push(ledger.coverage().histories.len());
    load.grow(&address("seed"), FIVE_HOPS, progress, on_layer).unwrap();
    assert_eq!((layers, server.requests().len()), (vec![1, 6, 11], 12));
    let whole = |n| load.ledger().history(&address(&format!("payer {n}"))).is_whole();
    assert_eq!((1..=20).filter(|&n| whole(n)).collect::<Vec<_>>(), (11..=20).collect::<Vec<_>>());
    assert_gap(&load.ledger(), GapKind::Limit, "10 histories not loaded in full");

    load.more();
    load.grow(&address("seed"), FIVE_HOPS, progress, drop).unwrap();
    assert_eq!((load.ledger().gaps(), server.requests().len()), (&[][..], 22));
    assert!(Arc::ptr_eq(&load.ledger(), &load.ledger()));
}

#[test]
fn the_default_budget_binds_a_public_server_only() {
    let server = Replay::new(Dialect::Mempool, payments(90));
    User::of(&server).grow(&address("seed"), FIVE_HOPS).unwrap();
    assert_eq!(server.requests().len(), 60);
    let own = User::of(&server).set("sources.replay", "own = true");
    assert_eq!(own.grow(&address("seed"), FIVE_HOPS).unwrap().gaps(), []);
}

#[test]
fn a_cancelled_load_keeps_what_came() {
    let server = Replay::new(Dialect::Blockstream, payments(260));
    let progress = Progress::default();
    let canceller = progress.clone();
    server.misbehave(move |request| {
        (request.number == 4).then(|| canceller.cancel()).map(|()| Response::Silent)
    });
    let user = User::of(&server);
    let mut load = user.open().unwrap().load();
    load.grow(&address("seed"), FIVE_HOPS, &progress, drop).unwrap();
    assert_gap(&load.ledger(), GapKind::Limit, "cancelled");
    assert_gap(&load.ledger(), GapKind::Missing, "50 of 260");
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn a_refused_address_does_not_hold_up_the_rest() {
    let server = Replay::new(Dialect::Blockstream, payments(12));
    let (first, second) = (address("payer 1"), address("payer 2"));
    let (slow, refused) = (first.clone(), second.clone());
    server.misbehave(move |request| match &request.target {
        target if target.contains(&slow) => Some(Response::Endless(1, Duration::from_millis(50))),
        target => target.contains(&refused).then(|| Response::new(429, "")),
    });
    let user = User::of(&server).set("network", "whole_reply_seconds = 1");
    let mut load = user.open().unwrap().load();
    let payers: Vec<_> = (1..=12).map(|n| address(&format!("payer {n}"))).collect();
    load.histories(&payers.iter().map(String::as_str).collect::<Vec<_>>(), &Progress::default());
    assert!(payers[2..].iter().all(|payer| load.ledger().history(payer).is_whole()));
    assert!(load.shortfall(&first).unwrap().to_string().contains("timed out"));
    assert!(load.shortfall(&second).unwrap().to_string().contains("429"));
    assert!(
        server.requests().last().unwrap().target.contains(&first),
        "the rest came before its retry"
    );
}

#[test]
fn a_look_up_says_that_it_omits_bare_keys() {
    const LEGACY: &str = "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa";
    let gift = sketch::transaction(2, &[(&address("fan"), 1094)], &[(LEGACY, 1094)]);
    let mut reward = sketch::transaction(1, &[], &[(LEGACY, 5_000_000_000)]);
    reward.outputs[0].script = Script::PublicKey;

    let server = Replay::new(Dialect::BlockchainCom, vec![reward, gift.clone()]);
    let ledger = User::of(&server).grow(LEGACY, ONE_HOP).unwrap();
    let coins = ledger.transactions().map(|(_, tx)| (tx.outputs[0].script, tx.outputs[0].value.0));
    assert!(coins.eq([(Script::PublicKey, 5_000_000_000), (Script::Ordinary, 1094)]));

    let server = Replay::new(Dialect::Blockstream, vec![gift]);
    let user = User::of(&server);
    let source = user.open().unwrap();
    source.load().histories(&[LEGACY], &Progress::default());
    assert!(source.notes().concat().contains("omits coins paid to the address's bare public key"));
}

#[test]
fn requests_keep_to_the_sources_pace() {
    let server = Replay::new(Dialect::Blockstream, payments(100));
    let started = std::time::Instant::now();
    User::of(&server).set("sources.replay", "requests_per_second = 20").seed_history().unwrap();
    assert_eq!(server.requests().len(), 5);
    assert!(started.elapsed() >= Duration::from_millis(200));
}
