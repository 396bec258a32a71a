use hoplens::chain::sketch::txid;
use hoplens::config::{Config, Paths};
use hoplens::tui::headless::Headless;
use hoplens::tui::{Opening, theme};
use hoplens::workflow::Context;
use hoplens::workflow::source::Options;
use insta::assert_snapshot;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;

use crate::support::Home;
use crate::trace::setting;

fn demo(home: &Home) -> Headless {
    let mut screen = Headless::demo(home.path()).unwrap();
    screen.press("4");
    screen
}

fn open(home: &Home, subject: &str, source: Options) -> Headless {
    let paths = Paths::under(home.path());
    let mut context = Context::new(Config::load(&paths).unwrap(), paths);
    context.case_file = Some(home.path().join("one.hoplens"));
    let subject = Some(subject.parse().unwrap());
    Headless::open(context, Opening { subject, source, ..Opening::default() }).unwrap()
}

#[track_caller]
fn shows(screen: &Headless, text: &str) {
    assert!(screen.text().contains(text), "no {text:?} in\n{}", screen.text());
}

#[test]
fn the_demos_ransom_narrow_and_wide() {
    let home = Home::new();
    let mut screen = demo(&home);
    assert_snapshot!("narrow", screen.text());
    assert_eq!(screen.style_at("! ").and_then(|style| style.fg), theme::LISTED.fg);
    screen.resize(140, 40).press("tab enter enter");
    assert_snapshot!("wide_at_a_deposit", screen.text());
    assert_snapshot!("backward", screen.resize(80, 24).press("d").text());
}

#[test]
fn one_payment_is_found_traced_and_left_again() {
    let home = Home::new();
    let mut screen = demo(&home);
    screen.press("f").type_text("546").press("enter");
    shows(&screen, "546sat");
    screen.press("ctrl-u").type_text("0.01..").press("enter p");
    assert_snapshot!("payments", screen.text());
    screen.press("enter");
    assert!(!screen.text().contains("at least 0.01000000 BTC"));
    shows(screen.press("esc"), "at least 0.01000000 BTC");
}

#[test]
fn an_output_is_traced_corrected_screened_exported_and_reopened_offline() {
    let (home, server) = setting("Bourse");
    let mut screen = open(&home, &format!("{}:0", txid(1)), Options::of("replay"));
    shows(&screen, "service: Bourse");
    screen
        .press("/")
        .type_text("unspent")
        .press("enter c r a")
        .type_text("watch it")
        .press("enter x");
    shows(&screen, "paid by a listed address");
    let [csv, html] = ["ends.csv", "case.html"].map(|name| home.path().join(name));
    screen.press("esc e ctrl-u").paste(csv.to_str().unwrap()).press("enter");
    screen.press("R ctrl-u").paste(html.to_str().unwrap()).press("enter");
    assert!(std::fs::read_to_string(csv).unwrap().contains("service,50000000,"));
    assert!(std::fs::read_to_string(html).unwrap().contains("watch it"));
    let body = |screen: &mut Headless| {
        screen.press("G").text().lines().skip(2).collect::<Vec<_>>().join("\n")
    };
    let before = body(&mut screen);
    assert!(before.contains("fifo rule · any depth · 1 change override"), "{before}");
    screen.app.close().unwrap();

    let asked = server.requests().len();
    let mut screen =
        open(&home, home.path().join("one.hoplens").to_str().unwrap(), Options::default());
    assert_eq!((body(&mut screen), server.requests().len()), (before, asked));
}

#[test]
fn random_keys_at_any_size_never_panic() {
    let keys = "j j j k l h G g enter enter tab esc z d r t c s p L S D n y pagedown";
    let keys: Vec<&str> = keys.split(' ').collect();
    let (home, rng) = (Home::new(), &mut Xoshiro256PlusPlus::seed_from_u64(1));
    let mut screen = demo(&home);
    for (width, height) in [(80, 24), (40, 13), (1, 1), (200, 60), (43, 14), (120, 13)] {
        screen.resize(width, height);
        (0..50).for_each(|_| _ = screen.press(keys.choose(rng).unwrap()));
    }
    shows(screen.resize(80, 24).press("esc esc 4"), "[4 Trace]");
    screen.app.close().unwrap();
}
