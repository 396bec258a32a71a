use hoplens::source::CacheUse;

use super::*;
use crate::replay::{Dialect, Response};

fn cache_file(user: &User) -> std::path::PathBuf {
    user.home.path().join("cache/replies.sqlite")
}

#[test]
fn a_second_load_asks_nothing_and_reaches_as_far() {
    for dialect in [Dialect::Blockstream, Dialect::Mempool, Dialect::BlockchainCom] {
        let server = Replay::new(dialect, payments(90));
        let mut user = User::of(&server);
        let first = user.grow(&address("seed"), FIVE_HOPS).unwrap();
        let second = user.grow(&address("seed"), FIVE_HOPS).unwrap();
        assert_eq!(first.gaps(), second.gaps());
        user.options.cache = CacheUse::Offline;
        let offline = user.grow(&address("seed"), FIVE_HOPS).unwrap();
        assert_gap(&offline, GapKind::Missing, "--offline is set and the cache lacks it");
        for again in [second, offline] {
            assert!(first.coverage().histories.keys().eq(again.coverage().histories.keys()));
        }
        assert_eq!(server.requests().len(), 60);
    }
}

#[test]
fn offline_with_nothing_cached_says_so() {
    let server = Replay::new(Dialect::Blockstream, payments(1));
    let mut user = User::of(&server);
    user.options.cache = CacheUse::Offline;
    assert!(user.seed_error().contains("the cache lacks it"));
    assert!(server.requests().is_empty());
}

#[test]
fn refreshing_picks_up_new_and_reorganised_transactions() {
    for dialect in Dialect::EXPLORERS {
        let server = Replay::new(dialect, payments(60));
        let mut user = User::of(&server);
        user.seed_history().unwrap();
        let mut later = payments(62);
        later.remove(2);
        server.replace(later);
        assert_eq!(user.seed_history().unwrap().transaction_count(), 60);
        for cache in [CacheUse::Refresh, CacheUse::Offline] {
            user.options.cache = cache;
            let ledger = user.seed_history().unwrap();
            assert_eq!((ledger.transaction_count(), ledger.gaps()), (61, &[][..]));
            assert!(ledger.find_transaction(sketch::txid(3)).is_none());
        }
    }
}

#[test]
fn the_age_is_shown_and_an_old_history_is_a_gap() {
    let server = Replay::new(Dialect::Blockstream, payments(3));
    let user = User::of(&server);
    user.seed_history().unwrap();
    let cache = rusqlite::Connection::open(cache_file(&user)).unwrap();
    cache.execute("UPDATE reply SET fetched_ms = fetched_ms - 3 * 86400000", []).unwrap();
    let source = user.open().unwrap();
    let mut load = source.load();
    load.histories(&[&address("seed")], &Progress::default());
    assert!(source.notes().concat().contains("cache 3 days old"));
    assert_gap(&load.ledger(), GapKind::Missing, "may be lacking");
}

#[test]
fn a_load_resumes_after_a_kill() {
    let server = Replay::new(Dialect::Blockstream, payments(260));
    let (reached, wait) = std::sync::mpsc::channel();
    server.misbehave(move |request| {
        (request.number == 7).then(|| reached.send(())).map(|_| Response::Silent)
    });
    let (user, seed) = (User::of(&server), address("seed"));
    let args = ["show", &seed, "--from", "replay", "--hops", "1"];
    let mut child = user.saved().process(&args).spawn().unwrap();
    wait.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    let run = user.home.run(&args).arg("--json").assert().success();
    let shown: serde_json::Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
    assert_eq!(shown["nodes"].as_array().unwrap().len(), 261);
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains(" old: replies from "));
    assert_eq!(server.requests().len(), 13, "only the interrupted request is repeated");
}

#[test]
fn a_broken_cache_costs_a_note_and_not_the_load() {
    for blocked in ["cache", "cache/replies.sqlite"] {
        let server = Replay::new(Dialect::Blockstream, payments(30));
        let user = User::of(&server);
        user.home.write(blocked, "neither a folder nor a database, whatever it was");
        assert_eq!(user.seed_history().unwrap().transaction_count(), 30);
        assert!(user.open().unwrap().notes().concat().contains("the cache failed"));
    }
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_the_cache() {
    use std::os::unix::fs::PermissionsExt;
    let server = Replay::new(Dialect::Blockstream, payments(1));
    let user = User::of(&server);
    user.seed_history().unwrap();
    assert_eq!(cache_file(&user).metadata().unwrap().permissions().mode() & 0o077, 0);
}
