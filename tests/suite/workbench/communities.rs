use hoplens::tui::headless::Headless;
use ratatui::style::Color;
use serde_json::Value;

use super::{context, demo_seed, open};
use crate::support::{Home, data};

fn demo(home: &Home) -> Headless {
    let mut screen = Headless::demo(home.path()).unwrap();
    screen.press("3");
    screen
}

#[track_caller]
fn assert_shows(screen: &Headless, text: &str) {
    assert!(screen.text().contains(text), "no {text:?} in\n{}", screen.text());
}

/// Saves the chosen community, and gives the file's text.
fn export(screen: &mut Headless, home: &Home, name: &str) -> String {
    let path = home.path().join(name);
    screen.press("e enter ctrl-u").paste(path.to_str().unwrap()).press("enter");
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn the_communities_screen_at_three_sizes() {
    let home = Home::new();
    let mut screen = demo(&home);
    insta::assert_snapshot!("communities_80x24", screen.text());
    insta::assert_snapshot!("communities_plots_80x24", screen.press("p s s").text());
    let wide = screen.press("p s .").resize(160, 45).press("enter c c c");
    insta::assert_snapshot!("communities_160x45", wide.text());
    insta::assert_snapshot!(
        "communities_zoomed_120x36",
        screen.resize(120, 36).press("tab z + +").text()
    );
}

#[test]
fn a_victim_is_not_red_and_shows_its_payment() {
    let home = Home::new();
    let mut screen = demo(&home);
    assert_eq!(screen.style_at("listed Demo").unwrap().fg, Some(Color::Red));
    screen.press("enter c c y");
    let victim = screen.copied().unwrap().to_owned();
    for text in ["possible victim", "paid to listed: ", "stays under "] {
        assert_shows(&screen, text);
    }
    assert_ne!(screen.style_at(&victim).unwrap().fg, Some(Color::Red));
    screen.press("tab tab y");
    assert!(screen.copied().unwrap().contains(&format!("{victim} → ")));
    screen.press("enter");
    assert_shows(&screen, "[1 Layers]");
    assert_eq!(screen.app.shell.session.exploration.as_ref().unwrap().seed, Some(victim.into()));
}

#[test]
fn a_search_narrows_the_table_and_finds_the_member() {
    let home = Home::new();
    let mut screen = demo(&home);
    screen.press("/").type_text("market d").press("enter enter");
    assert_shows(&screen, "1 of 27");
    assert_shows(&screen, "Demo Market D · darknet market");
    screen.press("esc /").type_text(&demo_seed()[..7]).press("enter y");
    assert_eq!(screen.copied(), Some(demo_seed()));
    screen.press("esc f");
    assert_shows(&screen, " of 27 illegal");
}

#[test]
fn an_excluded_merge_parts_the_wallet_and_is_kept_in_the_case() {
    let home = Home::new();
    let mut screen = demo(&home);
    assert_shows(screen.press("enter"), "3 addresses");
    assert_shows(screen.press("w enter"), "One wallet, through 1 transaction.");
    assert_shows(screen.press("enter enter"), "1 address,");
    let case =
        screen.app.shell.session.case().unwrap().path().unwrap().to_str().unwrap().to_owned();
    screen.app.close().unwrap();

    let wallet = home.json(&["clusters", demo_seed(), "--from", "demo", "--case", &case]);
    assert_eq!(wallet["wallets"][0]["size"], 1);
    let mut screen = open(&home, &case, &[]);
    assert_shows(screen.press("3 enter"), "1 address,");
    assert_shows(screen.press("x enter"), "3 addresses");
}

#[test]
fn the_method_and_the_guesses_can_be_changed() {
    let home = Home::new();
    let mut screen = demo(&home);
    assert_shows(screen.press("m").type_text("ppr").press("enter"), "1 community · ppr");
    assert_shows(screen.press("m").type_text("leiden").press("enter"), "· leiden");
    assert_shows(screen.press("u down enter"), " guesses ");
    assert_shows(&screen, "· leiden");
}

#[test]
fn a_community_exports_in_three_formats_with_its_evidence() {
    let home = Home::new();
    let mut screen = demo(&home);
    let json: Value = serde_json::from_str(&export(&mut screen, &home, "one.json")).unwrap();
    let community = &json["communities"][0];
    assert_eq!((&json["simulated"], &community["illegal"]), (&true.into(), &true.into()));
    assert!(community["listed"].as_array().unwrap().contains(&demo_seed().into()));

    let csv = export(&mut screen, &home, "one.CSV");
    assert_eq!(csv.lines().count(), community["members"].as_array().unwrap().len() + 1);
    assert!(csv.contains("simulated data") && csv.contains(",paid_listed,"));
    let gexf = export(&mut screen, &home, "one.gexf");
    assert_eq!(gexf.matches("<node ").count(), community["size"]);
}

#[test]
#[ignore = "needs the real data"]
fn around_wannacry_only_the_ransom_addresses_are_red() {
    let (home, seed) = (Home::new(), "12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw");
    let mut unlabelled = open(&home, seed, &[&data("chain/wannacry")]);
    assert_shows(unlabelled.press("3"), "no labels: not screened");
    assert!(!unlabelled.text().contains("illegal"));

    let mut context = context(&home);
    context.label_files = vec![data("labels/tagpacks/ransomware.yaml").into()];
    let opening = hoplens::tui::Opening {
        subject: Some(seed.parse().unwrap()),
        source: hoplens::workflow::source::Options::of(data("chain/wannacry")),
        ..Default::default()
    };
    let mut screen = Headless::open(context, opening).unwrap();
    assert_shows(screen.press("3"), "Ransomware Tagpack, 2021-11-14");
    let analysis = screen.app.shell.session.analysis.clone().unwrap();
    let addresses = analysis.users.ledger.addresses();
    let classes: Vec<_> = addresses.filter_map(|(at, _)| analysis.evidence.class(at)).collect();
    assert_eq!(classes.iter().filter(|class| class.implicates()).count(), 3);
    assert!(classes.iter().filter(|class| class.short_name() == "paid listed").count() > 400);
}
