use hoplens::source::{CacheUse, Span};
use serde_json::json;

use super::*;
use crate::replay::{Dialect, Response};

const SERVERS: [Dialect; 4] =
    [Dialect::Blockstream, Dialect::Electrum, Dialect::BlockchainCom, Dialect::Core];
/// 2017-01-25 00:00 UTC.
const MIDNIGHT: i64 = 1_485_302_400;

fn block(height: u32, time: i64, size: u32) -> impl Iterator<Item = Transaction> {
    let reward = sketch::transaction(height * 1000, &[], &[(&address("miner"), 50)]);
    let rest = (1..size).map(move |n| payment(height * 1000 + n, "a", "b", 7));
    let place = move |tx| Transaction { height: Some(height), time: Some(time), ..tx };
    [reward].into_iter().chain(rest).map(place)
}

fn blocks(heights: &[u32], size: u32) -> Vec<Transaction> {
    heights.iter().flat_map(|&at| block(at, MIDNIGHT + i64::from(at), size)).collect()
}

fn user_of(server: &Replay, span: Result<Span, String>) -> User {
    let mut user = User::of(server);
    user.options.span = Some(span.unwrap());
    user
}

fn whole(user: &User) -> Arc<Ledger> {
    user.open().unwrap().whole().unwrap()
}

#[test]
fn a_range_comes_whole_and_then_from_the_cache() {
    for dialect in SERVERS {
        let server = Replay::new(dialect, blocks(&[99, 100, 101, 102], 53));
        let user = user_of(&server, Span::blocks("100..101"));
        let (ledger, asked) = (whole(&user), server.requests().len());
        assert_eq!((ledger.transaction_count(), ledger.gaps()), (106, &[][..]), "{dialect:?}");
        assert!(whole(&user).records() == ledger.records());
        assert_eq!(server.requests().len(), asked);
    }
}

#[test]
fn blocks_that_did_not_come_are_named() {
    for dialect in SERVERS {
        let server = Replay::new(dialect, blocks(&[100, 101, 103], 2));
        let ledger = whole(&user_of(&server, Span::blocks("100..103")));
        assert_gap(&ledger, GapKind::Failure, "block 102 not loaded");
        let ledger = whole(&user_of(&server, Span::blocks("103..900000")));
        assert_gap(&ledger, GapKind::Missing, "blocks 104..900000 not loaded");
        assert!(server.requests().len() < 50);
    }
}

#[test]
fn a_page_that_omits_a_transaction_is_a_failure() {
    let server = Replay::new(Dialect::Electrum, blocks(&[100], 23));
    server.garble(|request, body| {
        if request.target.ends_with("/txs/0") {
            let page: Vec<serde_json::Value> = serde_json::from_slice(body).unwrap();
            *body = serde_json::to_vec(&page[..9]).unwrap();
        }
    });
    let ledger = whole(&user_of(&server, Span::blocks("100")));
    assert_gap(&ledger, GapKind::Failure, "block 100 came with 22 of 23 transactions");
}

#[test]
fn blocks_of_two_forks_are_not_joined_in_silence() {
    let server = Replay::new(Dialect::Core, blocks(&[100, 101], 1));
    server.garble(|_, body| {
        let link = |height: u32| format!(r#""previousblockhash":"{height:064x}""#);
        *body = String::from_utf8_lossy(body).replace(&link(100), &link(7)).into();
    });
    let ledger = whole(&user_of(&server, Span::blocks("100..101")));
    assert_gap(&ledger, GapKind::Failure, "block 101 does not follow");
}

#[test]
fn a_spent_budget_names_the_rest_and_the_next_run_goes_on() {
    let server = Replay::new(Dialect::Blockstream, blocks(&(1..=30).collect::<Vec<_>>(), 1));
    let user = user_of(&server, Span::blocks("1..30"));
    assert_gap(&whole(&user), GapKind::Limit, "..30 not loaded: the request budget is spent");
    assert_eq!(server.requests().len(), 60);
    assert_eq!((whole(&user).transaction_count(), server.requests().len()), (30, 90));
}

#[test]
fn a_day_is_the_blocks_stamped_with_it_even_out_of_order() {
    let time = |height: u32| match height {
        18 => MIDNIGHT + 5,
        42 => MIDNIGHT + 86_400,
        45 => MIDNIGHT + 86_399,
        _ => MIDNIGHT + (i64::from(height) - 20) * 3600,
    };
    let chain: Vec<_> = (0..60).flat_map(|height| block(height, time(height), 1)).collect();
    let expected: Vec<_> = [18].into_iter().chain(20..=41).chain([43, 45]).map(Some).collect();
    for dialect in SERVERS {
        let server = Replay::new(dialect, chain.clone());
        let mut user = user_of(&server, Span::day("2017-01-25"));
        user.options.max_requests = Some(500);
        for cache in [CacheUse::Normal, CacheUse::Offline] {
            user.options.cache = cache;
            let ledger = whole(&user);
            let heights: Vec<_> = ledger.transactions().map(|(_, tx)| tx.height).collect();
            assert_eq!((&heights, ledger.gaps()), (&expected, &[][..]), "{dialect:?}");
        }
    }
}

#[test]
fn a_day_that_the_server_has_not_finished_is_a_gap() {
    let server = Replay::new(Dialect::Core, blocks(&[0, 1, 2], 1));
    assert_gap(
        &whole(&user_of(&server, Span::day("2017-01-25"))),
        GapKind::Missing,
        "ends too soon",
    );
    let error = user_of(&server, Span::day("2018-01-25")).open().unwrap_err().to_string();
    assert!(error.contains("no transactions are known to be in 2018-01-25"), "{error}");
}

#[test]
fn a_day_or_a_range_also_filters_files() {
    let home = Home::new();
    let line = |height: u32| {
        let coin = json!({"value": 0.29, "n": 0, "scriptPubKey": {"address": address("miner")}});
        let tx = json!({"txid": sketch::txid(height), "vin": [{"coinbase": "00"}], "vout": [coin]});
        let time = MIDNIGHT + (i64::from(height) - 101) * 43_200;
        format!("{}\n", json!({"height": height, "time": time, "nTx": 1, "tx": [tx]}))
    };
    let file = home.write("blocks.jsonl", [100, 101, 102, 103, 105].map(line).concat());
    let cut = |span: Result<Span, String>| {
        let options = Options { span: span.ok(), ..Options::of(&file) };
        whole(&User { home: Home::new(), config: String::new(), options })
    };
    let day = cut(Span::day("2017-01-25"));
    assert_eq!((day.transaction_count(), day.gaps()), (2, &[][..]));
    assert_gap(&cut(Span::day("2017-01-24")), GapKind::Missing, "may go beyond block 100");
    let range = cut(Span::blocks("102..109"));
    assert_eq!(range.transaction_count(), 3);
    assert_gap(&range, GapKind::Missing, "block 104");
    assert_gap(&range, GapKind::Missing, "hold only blocks 102..105");
}

#[test]
fn a_node_explains_what_it_cannot_do() {
    let server = Replay::new(Dialect::Core, blocks(&[1], 1));
    assert!(User::of(&server).seed_error().contains("--day or --blocks"));
    let refusal =
        r#"{"result":null,"error":{"code":-1,"message":"Block not available (pruned data)"}}"#;
    server.misbehave(move |_| Some(Response::new(500, refusal)));
    assert!(user_of(&server, Span::blocks("1")).seed_error().contains("pruned data"));
    assert_eq!(server.requests().len(), 1);
}
