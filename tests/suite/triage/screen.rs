use std::time::Duration;

use hoplens::config::{Config, Paths};
use hoplens::store::case::{Case, Provenance};
use hoplens::tui::headless::Headless;
use hoplens::tui::{Opening, theme};
use hoplens::workflow::Context;
use hoplens::workflow::source::Options;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;

use super::{address, desk};
use crate::model_server::{ModelServer, Provider};
use crate::pty::Pty;
use crate::support::Home;

fn open(home: &Home, file: Option<&str>, from: Option<&str>) -> Headless {
    let paths = Paths::under(home.path());
    let subject = file.map(|file| home.path().join(file).to_str().unwrap().parse().unwrap());
    let opening = Opening {
        subject,
        source: from.map(Options::of).unwrap_or_default(),
        ..Opening::default()
    };
    Headless::open(Context::new(Config::load(&paths).unwrap(), paths), opening).unwrap()
}

fn demo_queue(home: &Home) -> Headless {
    let mut screen = Headless::demo(home.path()).unwrap();
    screen.press("5 enter");
    screen
}

/// The panes, without the header that other screens share.
fn body(screen: &Headless) -> String {
    screen.text().split_inclusive('\n').skip(2).collect()
}

#[test]
fn the_demos_queue_at_two_sizes() {
    let home = Home::new();
    let mut screen = demo_queue(&home);
    insta::assert_snapshot!("queue_80x24", body(&screen));
    insta::assert_snapshot!("queue_160x40", body(screen.resize(160, 40).press("s j j j j j j j")));
}

#[test]
fn one_key_decides_and_moves_on_and_one_undoes() {
    let (home, _server) = desk(8);
    let mut screen = open(&home, Some("alerts.csv"), Some("replay"));
    screen.wait_for("16 of 16 open").wait_for("Row 1 ");
    screen.press("E").wait_for("Row 9 ").press("d").wait_for("14 of 16 open").wait_for("Row 2 ");
    screen.press("u").wait_for("15 of 16 open").wait_for("Row 9 ");
    screen.press("space a").type_text("Call them").press("enter").wait_for("note Call them");
    assert!(!screen.press("u").text().contains("Call them"));
    screen.press("V").wait_for("7 rows marked").press("d").wait_for("8 of 16 open");
    screen.press("u u").wait_for("16 of 16 open").press("u").wait_for("Nothing to undo");
    screen.press("/").type_text("A-6").press("enter b").wait_for("3 rows marked").press("y");
    assert_eq!(screen.copied(), Some(&*address("c5")));

    let out = home.path().join("out.json");
    screen.press("d e ctrl-u").type_text(out.to_str().unwrap()).press("enter");
    let exported: serde_json::Value = serde_json::from_slice(&std::fs::read(out).unwrap()).unwrap();
    assert_eq!([4, 5, 12].map(|row| &exported["rows"][row]["decision"]), ["dismissed"; 3]);
}

#[test]
fn only_the_listed_are_red() {
    let (home, _server) = desk(8);
    let mut screen = open(&home, Some("alerts.csv"), Some("replay"));
    let colours = ["! listed", "< exposed", "> exposed"]
        .map(|text| screen.resize(100, 50).style_at(text).unwrap().fg);
    assert_eq!(colours.map(|colour| colour == theme::LISTED.fg), [true, false, false]);
}

#[test]
fn a_pasted_list_is_matched_here_and_reaches_the_server_only_when_agreed() {
    let (home, server) = desk(8);
    let mut screen = open(&home, None, Some("replay"));
    screen.paste(&format!("{}, {}", address("c1"), address("c0")));
    screen.wait_for("about 2 addresses").wait_for(&server.host());
    screen.press("esc").wait_for("1 listed, 1 incomplete");
    assert!(server.requests().is_empty());
    screen.press("m enter").wait_for("1 listed, 1 exposed");
}

#[test]
fn a_real_list_is_never_screened_against_the_demo() {
    let home = Home::new();
    demo_queue(&home).paste(&address("c1")).wait_for("Files or a URL");
}

#[test]
fn the_queue_resumes_after_a_kill_and_opens_on_another_machine() {
    let (home, server) = desk(8);
    let args = ["alerts.csv", "--from", "replay", "--case", "desk.hoplens"];
    let mut terminal = Pty::start(&home, &args);
    terminal.wait_for("none found");
    // The transactions follow the queue into the case, in the background.
    let case = Case::open(&home.path().join("desk.hoplens")).unwrap();
    let has_evidence = |_| {
        std::thread::sleep(Duration::from_millis(20));
        !case.all::<Provenance>().unwrap().is_empty()
    };
    assert!((0..1000).any(has_evidence));
    terminal.send("EdaSeen\r").wait_for("note Seen");
    terminal.send("?").wait_for("Escalate").signal("KILL").exit();

    let asked = server.requests().len();
    let mut again = Pty::start(&home, &args);
    again.wait_for("14 of 16 open").wait_for("note Seen").wait_for("none found").send("q").exit();
    assert_eq!(server.requests().len(), asked);

    let elsewhere = Home::new();
    elsewhere.write("desk.hoplens", std::fs::read(home.path().join("desk.hoplens")).unwrap());
    let mut copy = open(&elsewhere, Some("desk.hoplens"), None);
    copy.wait_for("14 of 16 open").wait_for("note Seen");
    assert_eq!(body(&copy), body(&open(&home, Some("desk.hoplens"), None)));
    copy.press("enter").wait_for("Layer 0");
}

#[test]
fn the_cost_is_shown_before_a_model_is_asked() {
    let (home, _server) = desk(8);
    let model = ModelServer::saying(Provider::Openai, r#"{"result": ["pool"], "reason": "x"}"#);
    let config = std::fs::read_to_string(home.path().join("config.toml")).unwrap();
    home.write(
        "config.toml",
        format!("{config}{}input_price = 1.0\noutput_price = 2.0", model.config("m")),
    );
    let mut screen = open(&home, Some("alerts.csv"), Some("replay"));
    screen.press("V A").wait_for("5 prompts to each model").wait_for("at most $");
    assert!(screen.press("esc").text().contains("7 marked") && model.chats().is_empty());
    screen.press("A enter").wait_for("Asked about 5 addresses").wait_for("lead: one vote");
    assert_eq!(model.chats().len(), 5);
}

#[test]
fn random_keys_and_sizes_break_nothing() {
    let home = Home::new();
    let mut screen = demo_queue(&home);
    let keys: Vec<_> =
        "j k G g space E d r a u v V b A s O tab esc esc / n N y pagedown x 5".split(' ').collect();
    let mut draws = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..50 {
        let size = [(1, 1), (40, 13), (80, 24), (150, 20)].choose(&mut draws).unwrap();
        screen.resize(size.0, size.1);
        for key in keys.sample(&mut draws, 20) {
            screen.press(key);
        }
    }
    screen.resize(80, 24).press("esc esc esc").wait_for("of 41 open");
}
