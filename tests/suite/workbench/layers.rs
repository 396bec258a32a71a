use std::sync::Mutex;
use std::sync::mpsc::channel;

use hoplens::demo;
use hoplens::tui::headless::Headless;
use ratatui::style::Color;

use super::{context, demo_seed, figure, open};
use crate::replay::{Dialect, Replay};
use crate::support::Home;

fn demo() -> (Home, Headless) {
    let home = Home::new();
    let screen = Headless::demo(home.path()).unwrap();
    (home, screen)
}

#[test]
fn the_layers_screen_at_three_sizes() {
    let (_home, mut screen) = demo();
    insta::assert_snapshot!("layers_80x24", screen.text());
    assert_eq!(screen.style_at("n0 address: {").unwrap().fg, Some(Color::Red));
    insta::assert_snapshot!("layers_120x36", screen.resize(120, 36).press("j j l").text());
    insta::assert_snapshot!("layers_compact_180x30", screen.resize(180, 30).press("esc f").text());
    insta::assert_snapshot!("help_80x24", screen.resize(80, 24).press("?").text());
}

#[test]
fn each_size_key_shows_the_count_that_the_command_gives() {
    let (home, mut screen) = demo();
    for (key, target) in [("+", "70"), ("+", "80"), ("-", "70")] {
        let text = screen.tap(key).text();
        let counted = home.json(&["tokens", demo_seed(), "--from", "demo", "--nodes", target]);
        assert_eq!(counted["tokens"], figure(&text, " tokens"));
        assert_eq!(counted["nodes"], figure(&text, " of 3,000 nodes"));
    }
}

#[test]
fn one_key_fits_the_budget_and_pins_stay() {
    let (_home, mut screen) = demo();
    screen.press("/").type_text("n2999").press("enter p esc B").type_text("2k").press("enter");
    assert!((1700..=2000).contains(&figure(&screen.text(), " tokens")), "{}", screen.text());
    assert!(screen.press("s").type_text("1").press("enter").text().contains("*n2999"));
    assert!(
        screen
            .press("B")
            .type_text("10")
            .press("enter")
            .text()
            .contains("The seed and pins alone take")
    );
}

#[test]
fn an_id_is_a_link_and_a_neighbour_a_new_seed_and_esc_goes_back() {
    let (_home, mut screen) = demo();
    let first = screen.press("j j").text();
    assert!(screen.press("l").text().contains('‹'));
    screen.press("enter y");
    assert!(screen.copied().unwrap().parse::<hoplens::chain::Address>().is_ok());
    assert_eq!(screen.press("esc").text(), first);

    screen.press("/").type_text("n1209").press("enter y");
    let neighbour = screen.copied().unwrap().to_owned();
    assert!(screen.press("enter").text().lines().nth(1).unwrap().contains(&neighbour[..8]));
    let back = screen.press("esc").text();
    assert!(
        back.lines().nth(1).unwrap().contains(&demo_seed()[..8]) && back.contains(&neighbour[..34]),
        "{back}"
    );
}

#[test]
fn search_covers_nodes_outside_the_sample() {
    let (home, mut screen) = demo();
    let shown = home.json(&["show", demo_seed(), "--from", "demo"]);
    let last = shown["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .rfind(|node| node["address"].is_string())
        .unwrap();
    let text = screen.press("/").paste(last["address"].as_str().unwrap()).text();
    assert!(
        text.contains("1 match")
            && text.contains(&format!("{} address", last["id"].as_str().unwrap())),
        "{text}"
    );
}

#[test]
fn an_export_is_what_show_prints_with_its_gaps_and_never_replaces_a_file_unasked() {
    let (home, mut screen) = demo();
    let path = home.write("out.llm4tg", "precious");
    screen.press("e ctrl-u").type_text("out.llm4tg").press("enter");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "precious");
    screen.press("enter");
    let saved = std::fs::read_to_string(&path).unwrap();
    let gaps = saved
        .strip_prefix(&home.text(&["show", demo_seed(), "--from", "demo", "--nodes", "60"]))
        .unwrap();
    assert!(gaps.contains("simulated") && gaps.contains("the sample keeps"), "{gaps}");
    assert!(open(&home, &path, &[]).text().contains("out.llm4tg · graph file"));
}

#[test]
fn pasted_text_is_never_a_shortcut() {
    let (_home, mut screen) = demo();
    let before = screen.text();
    assert_eq!(screen.paste("+++q\n2").text(), before);
}

#[test]
fn the_palette_runs_an_action_that_has_no_key() {
    let home = Home::new();
    home.write("config.toml", "keys.layers.format = []");
    let text = Headless::demo(home.path())
        .unwrap()
        .press(":")
        .type_text("compact format")
        .press("enter")
        .text();
    assert!(text.contains("┏ compact"), "{text}");
}

#[test]
fn the_header_has_room_for_both_the_caches_age_and_the_gravest_gap() {
    let (home, server) = (
        Home::new(),
        Replay::new(Dialect::Blockstream, demo::economy().records.transactions.clone()),
    );
    let capped = server.config().replace("[loading]", "[loading]\nseed_transactions = 25");
    home.write("config.toml", format!("subgraph.hops = 1\n{capped}"));
    home.text(&["show", demo_seed(), "--from", "replay"]);
    let mut screen = open(&home, demo_seed(), &["replay"]);
    let text = screen.text();
    let header: Vec<_> = text.lines().take(2).collect();
    assert!(header[0].contains(" cache "), "{text}");
    assert!(header[1].contains("▲ the seed"), "{text}");
    assert!(screen.resize(120, 24).text().contains("▲ the seed has 25 of 58 transactions"));
}

#[test]
fn layers_appear_as_they_arrive_keys_answer_meanwhile_and_a_cancelled_load_is_a_gap() {
    let (home, server) = (
        Home::new(),
        Replay::new(Dialect::Blockstream, demo::economy().records.transactions.clone()),
    );
    home.write("config.toml", server.config());
    let (release, held) = channel::<()>();
    let held = Mutex::new(held);
    server.misbehave(move |request| {
        if !request.target.contains(demo_seed()) {
            let _ = held.lock().unwrap().recv();
        }
        None
    });
    let source = hoplens::workflow::source::Options::of("replay");
    let mut screen =
        Headless::open(context(&home), hoplens::tui::Opening { source, ..Default::default() })
            .unwrap();
    screen.paste(demo_seed()).tap("enter").wait_for("Layer 1:");
    assert!(screen.tap("+").text().contains("target 70"));
    assert!(screen.tap("!").text().contains("more is still being loaded"));
    screen.tap("esc").press("esc");
    let gaps = screen.press("!").text();
    assert!(gaps.contains("cancel") && gaps.contains("no labels are loaded"), "{gaps}");

    drop(release);
    let before = figure(&screen.press("esc").text(), " nodes ");
    assert!(figure(&screen.press("m").text(), " nodes ") > before);
}
