use hoplens::demo;
use hoplens::http::Sent;
use hoplens::store::case::{Case, Note, Original, Pin};
use hoplens::tui::headless::Headless;

use super::{demo_seed, open};
use crate::pty::{ENTER, Pty};
use crate::replay::{Dialect, Replay};
use crate::support::Home;

/// Without the header, which names the source.
fn body(screen: &Headless) -> String {
    screen.text().lines().skip(2).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_copy_gives_the_same_screens_on_another_machine_without_the_server_or_the_labels() {
    let (home, server) = (
        Home::new(),
        Replay::new(Dialect::Blockstream, demo::economy().records.transactions.clone()),
    );
    home.write("config.toml", format!("rng_seed = 9\nsubgraph.hops = 3\n{}", server.config()));
    home.text(&["labels", "add", &home.write("list.txt", demo_seed()), "--category", "ransomware"]);
    let mut screen = open(&home, demo_seed(), &["replay"]);
    screen
        .resize(120, 36)
        .press("+ f a")
        .type_text("first look")
        .press("enter G p g / n 0 enter esc");
    screen.press("3 m").type_text("label-prop").press("enter");
    let layers = body(screen.press("1"));
    let communities = body(screen.press("3"));
    assert!(communities.contains("label-propagation"), "{communities}");
    assert!(layers.contains("note first look") && layers.contains("ransomware"), "{layers}");
    assert!(screen.press("C").text().contains(&format!("requests to {}", server.host())));
    screen.press("enter enter");
    let (copy, asked) = (home.path().join("case.hoplens"), server.requests().len());
    assert_eq!(Case::open(&copy).unwrap().all::<Sent>().unwrap().len(), asked);

    let elsewhere = Home::new();
    let mut replayed = open(&elsewhere, copy.to_str().unwrap(), &[]);
    let without_footer = |text: String| text.rsplit_once('\n').unwrap().0.to_owned();
    assert_eq!(
        without_footer(body(replayed.resize(120, 36).press("g / n 0 enter esc"))),
        without_footer(layers)
    );
    assert_eq!(body(replayed.press("3")), communities);
    assert_eq!(server.requests().len(), asked);
}

#[test]
fn a_kill_loses_at_most_the_last_key() {
    let home = Home::new();
    let mut pty = Pty::start(&home, &["--from", "demo", "--case", "c.hoplens"]);
    pty.wait_for("Layer 0")
        .send(&format!("akept{ENTER}pjjpjp+"))
        .wait_for("target 70")
        .signal("KILL")
        .exit();
    let case = Case::open(&home.path().join("c.hoplens")).unwrap();
    assert_eq!(case.get::<Note>(demo_seed()).unwrap().unwrap().text, "kept");
    assert_eq!(case.all::<Pin>().unwrap().len(), 3);
}

#[test]
fn a_home_that_cannot_be_written_is_said_and_the_work_goes_on() {
    let home = Home::new();
    home.write("data/cases", "a file where the folder should be");
    let mut screen = Headless::demo(home.path()).unwrap();
    assert!(screen.text().contains("nothing that you do will be saved"), "{}", screen.text());
    let text = screen.press("esc p").text();
    assert!(text.contains("NOT SAVED") && text.contains("*n0"), "{text}");
}

#[test]
fn a_graph_file_travels_inside_the_case() {
    let home = Home::new();
    let graph =
        home.write("g.llm4tg", home.text(&["show", demo_seed(), "--from", "demo", "--nodes", "9"]));
    let screen = open(&home, &graph, &[]);
    let before = screen.text();
    screen.app.close().unwrap();
    std::fs::remove_file(graph).unwrap();
    let case = std::fs::read(home.path().join("data/cases/g.hoplens")).unwrap();
    assert!(!String::from_utf8_lossy(&case).contains(home.path().to_str().unwrap()));
    assert_eq!(
        open(&Home::new(), home.path().join("data/cases/g.hoplens").to_str().unwrap(), &[]).text(),
        before
    );
}

#[test]
fn the_case_bundles_each_reply_and_file_as_it_came() {
    let (home, server) = (
        Home::new(),
        Replay::new(Dialect::Blockstream, demo::economy().records.transactions.clone()),
    );
    home.write("config.toml", server.config());
    home.text(&["show", demo_seed(), "--from", "replay", "--hops", "1", "--case", "c.hoplens"]);
    let case = Case::open(&home.path().join("c.hoplens")).unwrap();
    let originals = case.all::<Original>().unwrap();
    assert_eq!(originals.len(), server.requests().len());
    let page = originals
        .iter()
        .map(|saved| case.bytes(&saved.key).unwrap())
        .find(|body| body[0] == b'[')
        .unwrap();

    let screen = open(&home, demo_seed(), &[&home.write("page.json", &page)]);
    let path = screen.app.shell.session.case().unwrap().path().unwrap().to_owned();
    screen.app.close().unwrap();
    let case = Case::open(&path).unwrap();
    let file = case.all::<Original>().unwrap().remove(0);
    assert_eq!((file.value.what.as_str(), case.bytes(&file.key).unwrap()), ("page.json", page));
    home.text(&["report", "--case", path.to_str().unwrap(), "--output", "r.html"]);
    assert!(std::fs::read_to_string(home.path().join("r.html")).unwrap().contains(&file.key));
}
