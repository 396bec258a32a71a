use std::io::{Read, Write};
use std::net::TcpListener;

use super::*;
use crate::replay::{Dialect, Response};

const SECRET: &str = "hunter2";

/// All that the program prints when it shows the seed, and whether it succeeded.
fn show(user: &User, more: &[&str], variables: &[(&str, &str)]) -> (String, bool) {
    let mut command = user.saved().run(&["show", &address("seed"), "--hops", "1"]);
    let output = command.args(more).envs(variables.iter().copied()).output().unwrap();
    (String::from_utf8([output.stdout, output.stderr].concat()).unwrap(), output.status.success())
}

#[test]
fn with_no_source_the_command_says_how_to_pick_one() {
    let error = Home::new().error(&["show", &address("seed")], 2);
    assert!(error.contains("--from") && error.contains("mempool (mempool.space)"), "{error}");
}

#[test]
fn mistaken_sources_are_refused_before_any_request() {
    let server = Replay::new(Dialect::Blockstream, payments(1));
    let other = format!("http://{}/other", server.host());
    for (from, cause) in
        [("demo", "simulated"), ("gone.json", "no such file"), (&other, "two servers")]
    {
        let mut user = User::of(&server);
        user.options.from.push(from.into());
        assert!(user.seed_error().contains(cause));
    }
    assert!(server.requests().is_empty());
}

#[test]
fn a_redirect_never_takes_an_address_to_another_server() {
    let (server, other) =
        (Replay::new(Dialect::Mempool, vec![]), Replay::new(Dialect::Mempool, vec![]));
    let host = other.host();
    server.misbehave(move |request| {
        Some(Response::new(307, "").header("location", &format!("http://{host}{}", request.target)))
    });
    assert!(User::of(&server).seed_error().contains(&format!("redirects to {}", other.host())));
    assert!(other.requests().is_empty());
}

#[test]
fn a_proxy_carries_every_request() {
    let (server, proxy) =
        (Replay::new(Dialect::Mempool, vec![]), Replay::new(Dialect::Mempool, payments(3)));
    let url = format!("http://{}", proxy.host());
    let named = ["--from", "replay", "--proxy", &url];
    assert!(show(&User::of(&server), &named, &[("NO_PROXY", "*")]).1);
    assert!(show(&User::of(&server), &named[..2], &[("ALL_PROXY", &url)]).1);
    assert_eq!(proxy.requests().len(), 4);

    let mistyped = format!("sock5://me:{SECRET}@{}", proxy.host());
    for (flags, variables) in
        [(&["--proxy", &mistyped][..], &[][..]), (&[], &[("ALL_PROXY", &*mistyped)])]
    {
        let (text, done) = show(&User::of(&server), &[&named[..2], flags].concat(), variables);
        assert!(!done && text.contains("a proxy is written") && !text.contains(SECRET), "{text}");
    }
    assert!(server.requests().is_empty());
}

#[test]
fn a_socks_proxy_gets_the_name_and_its_refusal_is_final() {
    let server = Replay::new(Dialect::Mempool, payments(1));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = format!("proxy = 'socks5://{}'\nretries = 0", listener.local_addr().unwrap());
    let asked = std::thread::spawn(move || {
        let (mut stream, mut request) = (listener.accept().unwrap().0, [0; 14]);
        stream.read_exact(&mut [0; 3]).unwrap();
        stream.write_all(&[5, 0]).unwrap();
        stream.read_exact(&mut request).unwrap();
        request
    });
    let mut user = User::of(&server).set("network", &proxy);
    user.options.from = vec![server.url().replace("127.0.0.1", "localhost")];
    assert!(user.seed_error().contains("could not be reached"));
    assert!(asked.join().unwrap().ends_with(b"localhost"));
    assert!(server.requests().is_empty());
}

#[test]
fn credentials_reach_the_server_and_nothing_else() {
    for dialect in [Dialect::Mempool, Dialect::BlockchainCom] {
        let server = Replay::new(dialect, payments(60));
        let echo = |request: &crate::replay::Request| Response::new(403, request.head.clone());
        server.misbehave(move |request| (request.number > 1).then(|| echo(request)));
        let user = User::of(&server).set("sources.replay", "api_key_env = 'KEY'");
        let (text, _) = show(&user, &["--from", "replay"], &[("KEY", SECRET)]);
        assert!(server.requests()[0].head.contains(SECRET));
        assert!(text.contains("[hidden]") && !text.contains(SECRET), "{text}");

        let url = format!("http://me:{SECRET}@{}/{SECRET}/api?key={SECRET}", server.host());
        let (text, _) = show(&user, &["--from", &url], &[]);
        assert!(text.contains("403") && !text.contains(SECRET), "{text}");
        let (text, _) = show(&user, &["--from", url.trim_start_matches("http://")], &[]);
        assert!(text.contains("URL is written") && !text.contains(SECRET), "{text}");
        let cache = std::fs::read(user.home.path().join("cache/replies.sqlite")).unwrap();
        assert!(!String::from_utf8_lossy(&cache).contains(SECRET));
    }
}

#[test]
fn a_node_is_asked_with_its_cookie_or_a_password() {
    let server = Replay::new(Dialect::Core, payments(1));
    // "me:hunter2" in Base64.
    server.misbehave(|request| {
        (!request.head.contains("bWU6aHVudGVyMg==")).then(|| Response::new(401, ""))
    });
    let flags = ["--from", "replay", "--blocks", "1"];
    let cookie = User::of(&server).set("sources.replay", "cookie_file = '.cookie'");
    assert!(show(&cookie, &flags, &[]).0.contains("cookie file .cookie"));
    cookie.home.write(".cookie", format!("me:{SECRET}\n"));
    assert!(show(&cookie, &flags, &[]).1);
    let password = User::of(&server).set("sources.replay", "user = 'me'\npassword_env = 'PASS'");
    assert!(show(&password, &flags, &[("PASS", "wrong")]).0.contains("refuses the login"));
    assert!(show(&password, &flags, &[("PASS", SECRET)]).1);
}
