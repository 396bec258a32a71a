use super::{demo_seed, open};
use crate::replay::{Dialect, Replay};
use crate::support::Home;

const GENESIS: &str = "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa";

#[test]
fn the_start_screen_and_enter_for_the_demo() {
    let home = Home::new();
    let mut screen = open(&home, "", &[]);
    insta::assert_snapshot!("start_80x24", screen.text());
    insta::assert_snapshot!("start_140x36", screen.resize(140, 36).text());
    assert!(screen.press("enter").text().contains("SIMULATED"));
    assert!(screen.press("0").text().contains("demo  (open)"));
}

#[test]
fn a_mistyped_address_keeps_the_input_and_names_the_cause() {
    let home = Home::new();
    let mistyped = GENESIS.replace("Na", "Nb");
    let text = open(&home, "", &[]).paste(&mistyped).press("enter").text();
    assert!(text.contains("fails its checksum") && text.matches(&mistyped).count() == 2, "{text}");
}

#[test]
fn a_server_is_named_and_asked_only_once_it_is_picked() {
    let (home, server) = (
        Home::new(),
        Replay::new(Dialect::Blockstream, hoplens::demo::economy().records.transactions.clone()),
    );
    home.write("config.toml", server.config());
    let mut screen = open(&home, demo_seed(), &[]);
    assert!(
        screen.text().contains(&format!("{} learns what you look up", server.host())),
        "{}",
        screen.text()
    );
    screen.type_text("replay");
    assert!(server.requests().is_empty());
    assert!(screen.press("enter").text().contains("Layer 0: 1 address nodes"));
    assert!(screen.text().lines().nth(1).unwrap().contains(&server.host()));
}

#[test]
fn a_real_address_after_the_demo_asks_for_a_real_source() {
    let home = Home::new();
    let text = open(&home, "", &["demo"]).press("0").paste(GENESIS).press("enter").text();
    assert!(text.contains("Files or a URL"), "{text}");
}

#[test]
fn the_label_hosts_are_named_before_any_download() {
    let home = Home::new();
    let mut screen = open(&home, "", &[]);
    let text = screen.press("f3 enter").text();
    assert!(text.contains("raw.githubusercontent.com") && text.contains("Esc cancel"), "{text}");
    assert!(screen.app.shell.context.http.sent_since(0).is_empty());
}
