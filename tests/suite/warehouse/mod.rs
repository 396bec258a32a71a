mod faults;
mod servers;

use hoplens::config::{Config, Paths};
use hoplens::progress::Progress;
use hoplens::source::Reach;
use hoplens::workflow::{Context, source};
use serde_json::Value;

use crate::files::{CORE_BLOCK, EARLY_CHAIN, parquet};
use crate::support::{Home, data};
use servers::{Database, chdb, sql};

const WANNACRY: &str = "chain/wannacry";
const RANSOM: &str = "12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw";
const DEEP: &str = "17SkEw2md5avVNyYgj6RiXuQKNwkXaxFyQ";
const FIRST_PAYMENT: &str = "f4184fc596403b9d638783cf57adfe4c75c605f6356fbc91338530e9831e9e16";

/// A result without what names the source or times the run.
fn result(home: &Home, command: &[&str], from: &str) -> Value {
    let mut json = home.json(&[command, &["--from", from]].concat());
    for member in ["source", "detect_seconds"] {
        json.as_object_mut().unwrap().remove(member);
    }
    json
}

fn assert_same(home: &Home, files: &str, warehouse: &str, commands: &[&[&str]]) {
    for command in commands {
        let [expected, found] = [files, warehouse].map(|from| result(home, command, from));
        for (member, expected) in expected.as_object().unwrap() {
            assert!(
                &found[member] == expected,
                "{member} of {command:?}:\n{:.2000}\n{:.2000}",
                expected.to_string(),
                found[member].to_string()
            );
        }
    }
}

fn assert_wannacry(home: &Home, warehouse: &str) {
    let commands: [&[&str]; 8] = [
        &["inspect"],
        &["trace", RANSOM, "--backward"],
        &["show", RANSOM],
        &["show", RANSOM, "--max-nodes", "9000"],
        &["show", RANSOM, "--extraction", "basd"],
        &["trace", RANSOM],
        &["communities"],
        &["communities", "--day", "2017-05-12"],
    ];
    assert_same(home, &data(WANNACRY), warehouse, &commands);
}

fn assert_early_chain(home: &Home, warehouse: &str) {
    let commands: [&[&str]; 7] = [
        &["inspect"],
        &["show", DEEP],
        &["trace", DEEP],
        &["trace", FIRST_PAYMENT],
        &["communities"],
        &["communities", "--blocks", "50000..59000"],
        &["inspect", "--day", "2010-05-22"],
    ];
    assert_same(home, &data(EARLY_CHAIN), warehouse, &commands);
}

#[test]
#[ignore = "needs the real data and a ClickHouse cluster"]
fn wannacry_is_the_same_from_both_shards_however_often_it_is_loaded() {
    let (home, database) = (Home::new(), Database::new("wannacry"));
    let files = data(WANNACRY);
    assert_eq!(home.json(&database.loading(&files)), home.json(&database.loading(&files)));
    for shard in [0, 1] {
        for table in ["transactions_shard", "by_address_shard"] {
            assert_ne!(database.sql(shard, &format!("SELECT count() FROM {table}")), "0");
        }
    }
    assert_wannacry(&home, &database.url);
}

#[test]
#[ignore = "needs the real data and a ClickHouse cluster"]
fn the_early_chain_is_the_same_and_a_layer_costs_a_fixed_number_of_queries() {
    let (home, database) = (Home::new(), Database::new("early"));
    assert_eq!(home.json(&database.loading(&data(EARLY_CHAIN)))["notes"], serde_json::json!([]));
    assert_early_chain(&home, &database.url);

    let context = Context::new(Config::default(), Paths::under(home.path()));
    let progress = &Progress::default();
    let mut load =
        source::open(&context, &source::Options::of(&database.url), progress).unwrap().load();
    let opening = context.http.sent_since(0).len();
    load.grow(DEEP, Reach { hops: 5, max_nodes: 3000 }, progress, drop).unwrap();
    assert!(load.ledger().address_count() > 100 && !load.has_more());
    assert!(context.http.sent_since(opening).len() <= 3 * 3);
}

#[test]
#[ignore = "needs the real data and chdb-core"]
fn a_current_engine_gives_the_same_results() {
    let home = Home::new();
    let (_engine, port) = chdb(&home);
    let url = format!("clickhouse://127.0.0.1:{port}/ransom");
    home.json(&["warehouse", "load", "--from", &data(WANNACRY), "--to", &url]);
    assert_wannacry(&home, &url);
}

#[test]
#[ignore = "needs the real data, chdb-core and pyarrow"]
fn the_documented_sql_imports_what_hoplens_would() {
    let home = Home::new();
    let (_engine, port) = chdb(&home);
    let import = |database: &str, set| {
        let url = format!("clickhouse://127.0.0.1:{port}/{database}");
        home.json(&["warehouse", "create", "--to", &url]);
        let script = include_str!("../../../docs/warehouse-import.sql");
        let (before, rest) = script.split_once("s3(").unwrap();
        let after = rest.split_once(')').unwrap().1;
        sql(port, database, &format!("{before}file('{}'){after}", parquet(&home, "aws", set)));
        home.run(&["inspect", "--from", &url]).assert().code(3);
        home.json(&["warehouse", "audit", "--to", &url]);
        url
    };
    assert_early_chain(&home, &import("early", EARLY_CHAIN));
    assert_same(
        &home,
        &data(CORE_BLOCK),
        &import("block", CORE_BLOCK),
        &[&["inspect"], &["clusters"]],
    );
}

#[test]
#[ignore = "needs a ClickHouse cluster"]
fn the_demo_stays_simulated_and_apart() {
    let (home, database) = (Home::new(), Database::new("demo"));
    home.json(&database.loading("demo"));
    let seed = hoplens::demo::economy().seed.to_string();
    assert_same(&home, "demo", &database.url, &[&["inspect"], &["show", &seed], &["communities"]]);
    let real = home.write("real.json", crate::files::row(1));
    assert!(home.error(&database.loading(&real), 1).contains("simulated"));
}
