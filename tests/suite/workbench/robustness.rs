use hoplens::config::Config;
use hoplens::tui::action::Global;
use hoplens::tui::headless::Headless;
use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::demo_seed;
use crate::replay::{Dialect, Replay, Response};
use crate::support::Home;

const TABS: [Global; 6] =
    [Global::Start, Global::Layers, Global::Ask, Global::Communities, Global::Trace, Global::Queue];

/// A small demo in which every request, to whatever host, ends at a local proxy that refuses it.
fn sealed_demo() -> (Home, Replay, Headless) {
    let (home, proxy) = (Home::new(), Replay::new(Dialect::Blockstream, Vec::new()));
    proxy.misbehave(|_| Some(Response::new(403, "sealed")));
    let config = format!(
        "subgraph.max_nodes = 200\nsampling.nodes = 8\nask.graphs_per_class = 1\n\
         [network]\nproxy = 'http://{0}'\nretries = 0\n\
         [[models]]\nname = 'm'\nprovider = 'openai'\nbase_url = 'http://{0}/v1'\nmodel = 'm'\ncontext_tokens = 32000",
        proxy.host()
    );
    home.write("config.toml", config);
    let screen = Headless::demo(home.path()).unwrap();
    (home, proxy, screen)
}

fn keys_of(scopes: &[&str]) -> Vec<String> {
    let keys = Config::default().keys;
    scopes.iter().flat_map(|scope| keys[*scope].values().flatten().cloned().collect_vec()).collect()
}

fn go_to(screen: &mut Headless, tab: Global) {
    while screen.has_dialog() {
        screen.tap("esc");
    }
    screen.tap("esc");
    screen.app.shell.go_to(tab);
}

fn press_random_keys(tab: Global, scope: &str) {
    let (_home, _proxy, mut screen) = sealed_demo();
    let keys = [
        keys_of(&["common", scope, scope]),
        ["?", ":", "!", "C", "esc", "enter", "7", "backspace"].map(Into::into).into(),
    ]
    .concat();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(tab as u64);
    for step in 0..1000 {
        if step % 25 == 0 {
            screen.resize(rng.random_range(38..130), rng.random_range(12..40));
            go_to(&mut screen, tab);
        }
        let key = keys.choose(&mut rng).unwrap();
        // In a dialog it could begin a path outside the test's folder.
        if !(key == "/" && screen.has_dialog()) {
            screen.tap(key).poll();
        }
    }
    go_to(&mut screen, Global::Layers);
    assert!(screen.resize(80, 24).text().contains("[1 Layers]"));
    screen.app.close().unwrap();
}

macro_rules! random_keys {
    ($($scope:ident: $tab:ident),*) => {
        mod a_thousand_random_keys_on {
            $(#[test]
            fn $scope() {
                super::press_random_keys(super::Global::$tab, stringify!($scope));
            })*
        }
    };
}

random_keys!(start: Start, layers: Layers, communities: Communities, ask: Ask, trace: Trace, queue: Queue);

#[test]
fn every_screen_and_dialog_draws_down_to_one_cell() {
    let (_home, _proxy, mut screen) = sealed_demo();
    for (tab, dialog) in TABS.into_iter().cartesian_product(["", "f1", "!", "/", "e"]) {
        go_to(&mut screen, tab);
        screen.wait().press(dialog);
        for (width, height) in
            [1, 2, 39, 40, 41, 60, 250].into_iter().cartesian_product([1, 2, 12, 13, 14, 70])
        {
            let text = screen.resize(width, height).text();
            assert!(
                text.contains(if width < 40 || height < 13 { "T" } else { "hoplens" }) || width < 3,
                "{text}"
            );
        }
    }
}

#[test]
fn escape_sequences_in_a_label_or_a_note_never_reach_the_terminal() {
    let home = Home::new();
    let list = format!(
        "address,label,category\n{},evil\x1b]0;owned\x07\x1b[5m\u{202e},scam\n",
        demo_seed()
    );
    let mut pty = crate::pty::Pty::start(
        &home,
        &["--from", "demo", "--labels", &home.write("list.csv", list)],
    );
    pty.resize(140, 40)
        .wait_for("evil")
        .send("a\x1b[200~see\x1b]0;owned\x07 this\x1b[201~\r")
        .wait_for("note see");
    pty.send("3").wait_for("[3 Communities]").send("q").exit();
    let written = String::from_utf8_lossy(&pty.written);
    assert!(!["\x1b]0", "\x07", "\x1b[5m", "\u{202e}"].iter().any(|bad| written.contains(bad)));
}
