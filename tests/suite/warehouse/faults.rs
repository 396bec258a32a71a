use std::process::Stdio;
use std::time::Duration;

use hoplens::chain::sketch::{address, txid};
use itertools::Itertools;
use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::servers::{Database, Guarded, Running, wait_until};
use crate::files::row;
use crate::support::Home;

/// `count` payments from a hub, each to an address of its own.
fn hub(home: &Home, count: u32) -> (String, String) {
    let hub = address("hub").to_string();
    let payment = |n: u32| {
        let coin = |owner: &str| json!({"scriptpubkey_address": owner, "value": 5});
        let status = json!({"block_height": n, "block_time": 1_500_000_000 + n});
        let vin = json!([{"txid": txid(n + count), "vout": 0, "prevout": coin(&hub)}]);
        json!({"txid": txid(n), "vin": vin, "vout": [coin(&format!("it's-{n}"))], "status": status})
    };
    (home.write("hub.json", (0..count).map(payment).join("\n")), hub)
}

fn gaps(json: &Value) -> String {
    json["gaps"].to_string()
}

#[test]
fn a_bad_url_is_one_line_that_never_holds_the_password() {
    let home = Home::new();
    let load = |to| ["warehouse", "load", "--from", "demo", "--to", to];
    let error = home.error(&load("clickhouse://me:sesame@127.0.0.1:1/chain"), 2);
    assert!(error.contains("CLICKHOUSE_PASSWORD") && !error.contains("sesame"));
    assert!(home.error(&load("clickhouse://127.0.0.1:1"), 2).contains("/DATABASE"));
    assert!(home.error(&load("clickhouse://127.0.0.1:1/a;DROP"), 1).contains("only letters"));
}

#[tokio::test]
async fn a_server_that_is_slow_wrong_or_unencrypted_gets_no_further() {
    let (home, server) = (Home::new(), MockServer::start().await);
    let settings = "[network]\nfirst_retry_milliseconds = 1\n[warehouse]\npatience_seconds = 1";
    home.write("config.toml", format!("{settings}\nunencrypted_hosts = []"));
    let url = format!("clickhouse://{}/chain", server.address());
    let inspect = ["inspect", "--from", &url];
    let refused = home.run(&inspect).env("CLICKHOUSE_PASSWORD", "sesame").assert().code(1);
    assert!(String::from_utf8_lossy(&refused.get_output().stderr).contains("unencrypted"));
    assert!(server.received_requests().await.unwrap().is_empty());
    for (reply, cause) in [
        (ResponseTemplate::new(200).set_delay(Duration::from_secs(30)), "timed out"),
        (ResponseTemplate::new(200).set_body_string("<html>"), "not ClickHouse's"),
        (ResponseTemplate::new(200), "empty reply"),
    ] {
        server.reset().await;
        Mock::given(any()).respond_with(reply).mount(&server).await;
        assert!(home.error(&inspect, 1).contains(cause), "{cause}");
    }
}

#[test]
#[ignore = "needs a ClickHouse cluster"]
fn a_missing_block_shows_until_it_is_loaded() {
    let (home, database) = (Home::new(), Database::new("holes"));
    assert!(home.error(&["inspect", "--from", &database.url], 1).contains("has no warehouse"));
    let (most, rest) = ([100, 101, 103].map(row).concat(), row(102));
    assert!(gaps(&home.json(&database.loading(&home.write("a.json", most)))).contains("block 102"));
    let show = ["show", &format!("{:064x}", 100), "--from", &database.url];
    assert!(gaps(&home.json(&show)).contains("block 102"));
    home.json(&database.loading(&home.write("b.json", rest)));
    assert!(!gaps(&home.json(&show)).contains("block 102"));
}

#[test]
#[ignore = "needs a ClickHouse cluster"]
fn a_database_that_is_laid_out_otherwise_is_left_alone() {
    let (home, database) = (Home::new(), Database::new("layout"));
    let create = ["warehouse", "create", "--to", &database.url];
    home.json(&create);
    assert!(home.error(&database.loading("demo"), 1).contains("is not sharded"));
    database.sql(0, "DROP TABLE transactions");
    database.sql(0, "CREATE TABLE transactions (hash String) ENGINE = Log");
    assert!(home.error(&create, 1).contains("another table named transactions"));
}

#[test]
#[ignore = "needs a ClickHouse cluster"]
fn a_killed_load_is_a_gap_until_it_is_repeated() {
    let (home, database) = (Home::new(), Database::new("killed"));
    let (file, _) = hub(&home, 30_000);
    home.json(&["warehouse", "create", "--to", &database.url, "--cluster", "test"]);
    let loading =
        Running(home.process(&database.loading(&file)).stdout(Stdio::null()).spawn().unwrap());
    wait_until("the load to begin", || database.sql(0, "SELECT count() FROM loads") != "0");
    drop(loading);
    home.run(&["inspect", "--from", &database.url]).assert().code(3);
    home.json(&database.loading(&file));
    super::assert_same(&home, &file, &database.url, &[&["inspect"]]);
}

#[test]
#[ignore = "needs a ClickHouse cluster"]
fn limits_and_lost_rows_are_named() {
    let (home, database) = (Home::new(), Database::new("limits"));
    let (file, hub) = hub(&home, 3000);
    home.json(&database.loading(&file));
    home.write("config.toml", "[warehouse]\ncoins_per_layer = 4000\nmax_transactions = 100");
    let show = ["show", &hub, "--from", &database.url];
    assert!(gaps(&home.json(&show)).contains("newest 2,000 of 3,000 transactions"));
    assert!(home.error(&["clusters", "--from", &database.url], 1).contains("--blocks"));
    database.sql(1, "TRUNCATE TABLE transactions_shard");
    assert!(home.error(&show, 1).contains("that its indexes name"));
    database.sql(1, "TRUNCATE TABLE markers_shard");
    assert!(home.error(&show, 1).contains("a shard is gone or was emptied"));
}

#[test]
#[ignore = "needs clickhouse-server and openssl"]
fn no_account_or_lost_shard_gives_a_smaller_graph() {
    let home = Home::new();
    let mut cluster = Guarded::start(&home);
    let (file, hub) = hub(&home, 200);
    let to = format!("clickhouse://127.0.0.1:{}/chain", cluster.http[0]);
    let other = format!("http://127.0.0.1:{}", cluster.http[1]);
    home.json(&[
        "warehouse",
        "load",
        "--from",
        &file,
        "--to",
        &to,
        "--cluster",
        "test",
        "--shard",
        &other,
    ]);
    let (https, authority) = (cluster.https, cluster.authority.clone());
    let run = |user: &str, password: &str, command: &[&str]| {
        let url = format!("clickhouses://{user}@127.0.0.1:{https}/chain");
        let mut run = home.run(&[command, &[&url]].concat());
        let done = run
            .env("CLICKHOUSE_PASSWORD", password)
            .env("SSL_CERT_FILE", &authority)
            .output()
            .unwrap();
        let error = String::from_utf8(done.stderr).unwrap();
        assert!(!error.contains(password));
        if done.status.success() { Ok(String::from_utf8(done.stdout).unwrap()) } else { Err(error) }
    };
    let show = ["show", &hub, "--from"];
    let expected = home.text(&[&show[..], &[&file]].concat());
    assert_eq!(run("reader", "sesame", &show), Ok(expected.clone()));
    assert_eq!(run("lenient", "sesame", &show), Ok(expected));
    assert!(run("reader", "sesame", &["inspect", "--from"]).unwrap().contains("201"));
    assert!(run("reader", "mistyped", &show).unwrap_err().contains("password"));
    assert!(
        run("reader", "sesame", &["warehouse", "load", "--from", &file, "--to"])
            .unwrap_err()
            .contains("readonly")
    );
    assert!(run("hasty", "sesame", &show).unwrap_err().contains("Limit for rows"));
    assert!(
        run("stuck", "sesame", &show).unwrap_err().contains("skip_unavailable_shards could hide")
    );
    let untrusted = format!("clickhouses://127.0.0.1:{https}/chain");
    assert!(home.error(&["inspect", "--from", &untrusted], 1).contains("certificate"));
    cluster.shards.pop();
    for user in ["reader", "lenient"] {
        assert!(run(user, "sesame", &show).unwrap_err().contains("a shard can't be reached: Conn"));
    }
}
