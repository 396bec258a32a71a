use serde_json::{Value, json};

use super::*;
use crate::replay::{Dialect, Response};

const GENESIS: &str = "000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f";

fn with_model(server: &Replay) -> User {
    let mut user = User::of(server);
    user.config += "[[models]]\nname = 'local'\nprovider = 'openai'\nmodel = 'tiny'\n";
    user.config += &format!("context_tokens = 4096\nbase_url = '{}'\n", server.url());
    user
}

/// The state and detail of one check, in a run that ends with `status`.
fn check(user: &User, flags: &[&str], status: i32, subject: &str) -> String {
    let run = user.saved().run(&["doctor", "--json"]).args(flags).assert().code(status);
    let report: Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
    let mut checks = report["checks"].as_array().unwrap().iter();
    let found = checks.find(|check| check["subject"] == subject).unwrap();
    format!("{} {}", found["state"], found["detail"]).replace('"', "")
}

#[test]
fn unasked_it_contacts_and_creates_nothing() {
    let server = Replay::new(Dialect::Blockstream, payments(1));
    let user = with_model(&server);
    assert!(check(&user, &[], 0, "config").starts_with("ok loaded"));
    assert!(check(&user, &[], 0, "source replay").contains(&server.host()));
    assert!(check(&user, &[], 0, "model local").starts_with("note"));
    assert!(server.requests().is_empty());
    assert_eq!(user.home.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_named_source_is_asked_for_its_tip_and_network() {
    for dialect in [Dialect::Mempool, Dialect::BlockchainCom, Dialect::Core] {
        let server =
            Replay::new(dialect, vec![payment(0, "a", "b", 1), payment(1234, "b", "c", 1)]);
        let (user, flags) = (User::of(&server), ["--from", "replay"]);
        assert!(check(&user, &flags, 1, "source").contains("not on Bitcoin's main network"));
        server.garble(|_, body| {
            let text = String::from_utf8_lossy(body).into_owned();
            let in_header =
                |key| (format!(r#""{key}":"{:064}""#, 0), format!(r#""{key}":"{GENESIS}""#));
            let pairs = ["id", "hash"].map(in_header);
            *body = pairs.iter().fold(text, |text, (ours, real)| text.replace(ours, real)).into();
        });
        assert!(check(&user, &flags, 0, "source").ends_with("answers, at block 1,234"));
    }
}

#[test]
fn a_named_model_is_asked_without_a_prompt() {
    let server = Replay::new(Dialect::Mempool, vec![]);
    let (user, flags) = (with_model(&server), ["--model", "local"]);
    server.misbehave(|_| Some(Response::json(json!({"data": [{"id": "tiny"}]}))));
    assert!(
        check(&user, &flags, 0, "model local").ends_with("answers; the window is 4,096 tokens")
    );
    assert!(server.requests().iter().all(|request| request.body.is_empty()));
    server.misbehave(|_| Some(Response::new(401, "")));
    assert!(check(&user, &flags, 1, "model local").contains("401"));
}

#[test]
fn a_blocked_folder_and_a_damaged_cache_fail() {
    let user = User::of(&Replay::new(Dialect::Mempool, vec![]));
    user.home.write("data", "a file in the folder's place");
    user.home.write("cache/replies.sqlite", "no database, and long enough to show it");
    assert!(check(&user, &[], 1, "data").contains("can't be written to"));
    assert!(check(&user, &[], 1, "cache").contains("safe to delete"));
}
