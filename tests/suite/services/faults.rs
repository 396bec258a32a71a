use std::io::Write;
use std::time::{Duration, Instant};

use hoplens::source::Span;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use super::*;
use crate::replay::{Dialect, Response};

fn busy_server() -> Replay {
    Replay::new(Dialect::Blockstream, payments(260))
}

#[test]
fn a_passing_fault_loses_nothing() {
    for fault in [Response::new(429, ""), Response::new(503, "<html>"), Response::CutOff] {
        let server = busy_server();
        server.misbehave(move |request| (request.number == 10).then(|| fault.clone()));
        let ledger = User::of(&server).seed_history().unwrap();
        assert_eq!((ledger.transaction_count(), ledger.gaps()), (260, &[][..]));
    }
}

#[test]
fn a_lasting_429_is_a_counted_failure() {
    let server = busy_server();
    server.misbehave(|request| (request.number >= 10).then(|| Response::new(429, "slow down")));
    let ledger = User::of(&server).seed_history().unwrap();
    assert_gap(&ledger, GapKind::Failure, "history incomplete: 200 of 260 transactions");
    assert_gap(&ledger, GapKind::Failure, "429 Too Many Requests: slow down");
    assert!(ledger.gaps().iter().all(|gap| !gap.summary.contains("127.0.0.1")));
}

#[test]
fn a_pause_is_waited_out_unless_it_is_long() {
    let server = busy_server();
    let pause = |seconds| Response::new(429, "").header("Retry-After", seconds);
    server.misbehave(move |request| (request.number == 1).then(|| pause("1")));
    let started = Instant::now();
    assert_eq!(User::of(&server).seed_history().unwrap().transaction_count(), 260);
    assert!(started.elapsed() >= Duration::from_secs(1));

    let server = busy_server();
    server.misbehave(move |_| Some(pause("3600")));
    assert!(User::of(&server).seed_error().contains("asks for a pause of 3600 s"));
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_server_that_is_down_is_not_asked_for_every_address() {
    let server = busy_server();
    server.misbehave(|_| Some(Response::new(503, "")));
    let user = User::of(&server).set("sources.replay", "own = true");
    let mut load = user.open().unwrap().load();
    let payers: Vec<_> = (1..=200).map(|n| address(&format!("payer {n}"))).collect();
    load.histories(&payers.iter().map(String::as_str).collect::<Vec<_>>(), &Progress::default());
    assert_gap(&load.ledger(), GapKind::Failure, "195 histories not loaded");
    assert!(server.requests().len() <= 40);
}

#[test]
fn an_ignored_cursor_is_an_error_and_no_loop() {
    for (dialect, requests) in [(Dialect::Blockstream, 3), (Dialect::BlockchainCom, 2)] {
        let server = Replay::new(dialect, payments(60));
        server.rewrite(|target| {
            target.split("/chain/").next().unwrap().replace("offset=50", "offset=0")
        });
        let ledger = User::of(&server).seed_history().unwrap();
        assert_gap(&ledger, GapKind::Failure, "ignores the cursor");
        assert_eq!(server.requests().len(), requests);
    }
}

#[test]
fn a_withheld_history_is_unavailable_and_never_empty() {
    for history in [Response::new(200, "[]"), Response::new(413, ""), Response::new(500, "")] {
        let server = busy_server();
        let counts = json!({"chain_stats": {"tx_count": 40_000}, "mempool_stats": {"tx_count": 0}});
        server.misbehave(move |request| match request.target.ends_with("/txs") {
            true => Some(history.clone()),
            false => Some(Response::json(counts.clone())),
        });
        let user = User::of(&server);
        assert!(user.seed_error().contains("history unavailable: 0 of 40,000 transactions"));
        server.misbehave(|_| None);
        assert_eq!(user.seed_history().unwrap().transaction_count(), 260, "no fault is cached");
    }
}

#[test]
fn a_short_first_page_is_checked_against_the_count() {
    let server = Replay::new(Dialect::Blockstream, payments(3));
    let counts = json!({"chain_stats": {"tx_count": 9}, "mempool_stats": {"tx_count": 0}});
    server.misbehave(move |request| (request.number == 2).then(|| Response::json(counts.clone())));
    assert_gap(&User::of(&server).seed_history().unwrap(), GapKind::Failure, "3 of 9");
}

#[test]
fn another_addresss_history_is_refused() {
    for dialect in [Dialect::Mempool, Dialect::BlockchainCom] {
        let server = Replay::new(dialect, vec![payment(1, "a", "b", 5)]);
        server.rewrite(|target| target.replace(&address("seed"), &address("a")));
        assert!(User::of(&server).seed_error().contains("can't be used"));
    }
}

#[test]
fn each_bad_reply_is_one_line_that_names_its_cause() {
    let mut bomb = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    bomb.write_all(&vec![b' '; 3_000_000]).unwrap();
    let bomb = Response::new(200, bomb.finish().unwrap()).header("content-encoding", "gzip");
    let cases = [
        (Response::new(200, ""), "can't be used"),
        (Response::new(200, "{}"), "can't be used"),
        (Response::new(200, "[".repeat(100_000)), "can't be used"),
        (Response::new(200, "<!doctype html>"), "sent a web page"),
        (Response::new(404, "\x1b[2Jno\nsuch route"), "404 Not Found: [2Jno such route"),
        (Response::CutOff, "broke off"),
        (Response::Silent, "timed out after 1 s"),
        (Response::Endless(65_536, Duration::ZERO), "limit of 1 MB"),
        (bomb, "limit of 1 MB"),
    ];
    std::thread::scope(|scope| {
        for dialect in [Dialect::Blockstream, Dialect::BlockchainCom, Dialect::Core] {
            for (reply, cause) in cases.clone() {
                scope.spawn(move || {
                    let server = Replay::new(dialect, payments(1));
                    let patience = if matches!(reply, Response::Silent) { 1 } else { 60 };
                    server.misbehave(move |_| Some(reply.clone()));
                    let limits = format!("timeout_seconds = {patience}\nmax_reply_megabytes = 1");
                    let mut user = User::of(&server).set("network", &limits);
                    user.options.span = Span::blocks("1").ok().filter(|_| dialect == Dialect::Core);
                    let error = user.seed_error();
                    assert!(error.contains(cause) && error.contains(&server.host()), "{error}");
                    assert_eq!(error.lines().count(), 1);
                });
            }
        }
    });
}

#[test]
fn mutated_replies_never_pass_for_a_shorter_whole() {
    for seed in 0..100 {
        let dialect = [Dialect::EXPLORERS.as_slice(), &[Dialect::Core]].concat()[seed % 5];
        let server = Replay::new(dialect, payments(30));
        server.garble(move |request, body| {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64((seed * 1000 + request.number) as u64);
            let at = rng.random_range(0..body.len());
            match rng.random_range(0..8) {
                0 => body.truncate(at),
                1 => body[at] = b"[]{}\":,-9e\xff"[rng.random_range(0..11)],
                2 => drop(body.drain(at..rng.random_range(at..body.len()))),
                _ => {}
            }
        });
        let mut user = User::of(&server);
        if dialect != Dialect::Core
            && let Ok(ledger) = user.seed_history()
        {
            assert!(ledger.transaction_count() >= 30 || !ledger.gaps().is_empty(), "seed {seed}");
        }
        user.options.span = Span::blocks("1..4").ok();
        if let Ok(ledger) = user.open().and_then(|source| source.whole()) {
            assert!(ledger.transaction_count() == 4 || !ledger.gaps().is_empty(), "seed {seed}");
        }
    }
}
