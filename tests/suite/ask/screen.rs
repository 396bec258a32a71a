//! The Ask screen.

use hoplens::store::case::Case;
use hoplens::tui::headless::Headless;
use regex::{Captures, Regex};

use super::{GRAPH, REPLY, demo_seed, home};
use crate::model_server::{Ending, ModelServer, Provider, Stream, messages};
use crate::pty::Pty;
use crate::replay::Response;
use crate::support::Home;
use crate::workbench::{figure, open};

const BLACKMAIL: &str = r#"{"result": ["blackmail", "ponzi", "unknown"], "reason": "Many like payments arrive: n0 has in_degree 9999, and n1 is in layer 1. About 40% are round sums, and n99999 is odd."}"#;

fn asking(home: &Home) -> Headless {
    let mut screen = Headless::demo(home.path()).unwrap();
    screen.press("2");
    screen
}

/// With ports and times as zeros.
fn steady(screen: &Headless) -> String {
    let varying = Regex::new(r":\d{5}|\d+\.\d s|\d{4}-\d\d-\d\d \d\d:\d\d").unwrap();
    let zeros = |found: &Captures| found[0].replace(|c: char| c.is_ascii_digit(), "0");
    varying.replace_all(&screen.text(), zeros).into()
}

/// In place of the vendors, so that no slip of a key can reach one.
fn only_preset(server: &ModelServer) -> String {
    let url = server.url().replace("127.0.0.1", "localhost");
    format!(
        "[[model_servers]]\nname = 'Mock'\nprovider = 'openai'\nbase_url = '{url}'\napi_key_env = 'VENDOR_KEY'\n"
    )
}

fn saved_case(home: &Home) -> String {
    let mut cases = home.path().join("data/cases").read_dir().unwrap();
    cases.next().unwrap().unwrap().path().to_str().unwrap().into()
}

#[test]
fn with_no_model_the_prompt_can_be_copied_and_enter_offers_to_add_one() {
    let home = home("");
    let mut screen = asking(&home);
    insta::assert_snapshot!("no_model", screen.text());
    let printed = home.text(&super::on_demo(&["--dry-run"]));
    assert_eq!(screen.press("y").copied(), Some(&printed[..]));
    assert!(screen.press("enter").text().contains("Add a model"));
    assert!(screen.press("esc r").type_text("none").press("enter").text().contains("zero-shot"));
}

#[test]
fn replies_stand_side_by_side_with_their_marks_or_in_tabs() {
    let a = ModelServer::saying(Provider::Openai, BLACKMAIL);
    let b = ModelServer::saying(
        Provider::Anthropic,
        r#"{"result": ["ponzi", "blackmail"], "reason": "Unsure."}"#,
    );
    let c = ModelServer::new(Provider::Ollama, 128_000, |_, _| {
        Response::new(404, r#"{"error": "no such model"}"#)
    });
    let home = home(
        &[
            a.config("first"),
            "input_price = 2.5\noutput_price = 10\n".into(),
            b.config("second"),
            c.config("third"),
        ]
        .concat(),
    );
    let mut screen = asking(&home);
    assert!(a.requests().is_empty());
    screen.press("p").type_text("1").press("enter");
    insta::assert_snapshot!("prompt", steady(&screen));
    insta::assert_snapshot!("replies", steady(screen.press("enter")));
    insta::assert_snapshot!("replies_wide", steady(screen.resize(150, 44).press("right right")));
    assert!(screen.resize(60, 24).press("tab tab").text().contains("no such model"));
}

#[test]
fn a_reply_shows_while_it_streams_and_survives_cancelling() {
    let slow = ModelServer::ending(
        Provider::Openai,
        r#"{"result": ["pool"], "reason": "so far"#,
        Ending::Hanging,
    );
    let quick = ModelServer::saying(Provider::Gemini, REPLY);
    let home = home(&(slow.config("slow") + &quick.config("quick")));
    let mut screen = asking(&home);
    screen.tap("enter").wait_for("so far▍").wait_for("one vote: pool");
    assert!(screen.tap("s").text().contains("still arriving"));
    let text = screen.press("esc").text();
    assert!(
        text.contains("cancelled") && text.contains("so far") && text.contains("no vote: slow"),
        "{text}"
    );
}

#[test]
fn the_edited_prompt_is_counted_and_sent_without_addresses() {
    let server = ModelServer::saying(Provider::Openai, REPLY);
    let home = home(&server.config("m"));
    let mut screen = open(&home, demo_seed(), &["demo"]);
    screen.press("2 a").type_text("Why?").press("enter");
    let before = figure(&screen.text(), " tokens");
    screen.press("i").type_text("q 1 Think of ").paste(demo_seed()).press("esc");
    assert!(figure(&screen.text(), " tokens") > before && screen.text().contains("edited"));
    assert!(screen.press("+").text().contains("without your edits"));
    screen.press("esc 1 + 2 enter");
    assert!(messages(&server.chats()[0])[0].ends_with("Why?\nq 1 Think of n0"));
    assert!(!screen.press("u enter").text().contains("edited"));
}

#[test]
fn a_prompt_that_cannot_fit_is_refused_with_the_key_that_fits_it() {
    let server = ModelServer::new(Provider::LlamaCpp, 8192, |_, stream| {
        Stream { text: REPLY.into(), ..stream }.into()
    });
    let home = home(&server.config("m"));
    let mut screen = asking(&home);
    let text = screen.press("enter").text();
    assert!(text.contains("room for 7,168") && text.contains("b fits the prompt"), "{text}");
    assert!(server.chats().is_empty());
    assert!(screen.press("b enter").text().contains("1. pool"));
    assert!(screen.press("esc + + + +").text().contains("too long for m; b fits it"));
}

#[test]
fn a_prompt_leaves_the_machine_only_once_its_host_is_agreed_to() {
    let server = ModelServer::saying(Provider::Ollama, REPLY);
    let home =
        home(&(server.config("m").replace("mock-1", "big:cloud") + &server.config("unticked")));
    let mut screen = asking(&home);
    screen.press("m down enter esc b");
    assert!(screen.press("enter").text().contains("leaves this machine, for Ollama's cloud"));
    assert!(screen.press("esc").app.shell.context.http.sent_since(0).is_empty());
    screen.press("enter enter esc enter");
    assert_eq!(server.chats().len(), 2);
}

#[test]
fn a_cited_id_leads_to_its_node_even_if_the_query_was_extracted_otherwise() {
    let server = ModelServer::saying(Provider::Openai, "Look at n40.");
    let home = home(&server.config("m"));
    let folder = home.write("set/pool/a.llm4tg", GRAPH).replace("/pool/a.llm4tg", "");
    let mut screen = asking(&home);
    screen.press("r").type_text("A folder").press("enter").paste(&folder).press("enter");
    assert!(screen.text().contains("no reference for blackmail") && screen.text().contains("basd"));
    let cited = screen.press("enter right y").copied().unwrap().to_owned();
    let shown = home.json(&["show", demo_seed(), "--from", "demo", "--extraction", "basd"]);
    assert!(shown["nodes"][40]["txid"] == cited || shown["nodes"][40]["address"] == cited);
    assert!(screen.press("enter").text().contains("[1 Layers]"));
    assert_eq!(screen.press("y").copied(), Some(&cited[..]));
}

#[test]
fn a_reopened_case_shows_its_replies_and_can_follow_them_up() {
    let server =
        ModelServer::new(Provider::Openai, 128_000, |chat, stream| match chat.get("temperature") {
            Some(_) => Response::new(400, r#"{"error": {"param": "temperature"}}"#),
            None => Stream {
                text: format!("Answer{}: n0 is in layer 0", messages(chat).len()),
                ..stream
            }
            .into(),
        });
    let home = home(&server.config("m"));
    let mut screen = asking(&home);
    screen.press("enter a").type_text("Who?").press("enter enter");
    screen.app.close().unwrap();

    let mut screen = open(&home, &saved_case(&home), &[]);
    let text = screen.press("2").text();
    assert!(
        text.contains("2 of 2")
            && text.contains("Answer1")
            && text.contains("without a temperature"),
        "{text}"
    );
    assert!(
        screen
            .press("c")
            .type_text("Sure?")
            .press("enter")
            .text()
            .contains("Answer3: n0✓ is in layer 0✓")
    );
    assert!(messages(&server.chats().pop().unwrap())[0].ends_with("Who?\n"));
    assert!(screen.press("[").text().contains("casts no vote"));
    assert!(screen.press("v").text().contains("You are helping"));
}

#[test]
fn the_command_records_in_a_case_without_its_key() {
    let server = ModelServer::saying(Provider::Openai, REPLY);
    let home = home(&(server.config("m") + "api_key_env = 'KEY'"));
    home.run(&super::ASK)
        .args(["--case", "c.hoplens"])
        .env("KEY", "sk-not-a-real-key")
        .assert()
        .success();
    let path = home.path().join("c.hoplens");
    assert_eq!(Case::open(&path).unwrap().all::<hoplens::llm::Conversation>().unwrap().len(), 1);
    assert!(!String::from_utf8_lossy(&std::fs::read(&path).unwrap()).contains("sk-not"));
    assert!(open(&home, path.to_str().unwrap(), &[]).press("2").text().contains("1. pool"));
}

#[test]
fn a_model_is_added_from_its_servers_list() {
    let server = ModelServer::saying(Provider::Openai, REPLY);
    let home = home(&only_preset(&server));
    let mut screen = asking(&home);
    screen.press("M").press("enter ctrl-u").paste(&server.url()).press("enter");
    assert!(!screen.text().contains("VENDOR_KEY") && server.requests().is_empty());
    assert!(screen.type_text("sk-key").press("enter").text().contains("only capitals"));
    assert!(screen.press("ctrl-u enter").text().contains("128,000 tokens"));
    assert!(screen.press("enter enter enter").text().contains("1. pool"));
    assert_eq!(
        home.json(&["ask", "query.llm4tg", "--model", "mock-1"])["replies"][0]["status"],
        "complete"
    );
}

#[test]
fn one_key_builds_references_after_saying_what_it_takes() {
    let home = home("");
    let mut screen = asking(&home);
    assert!(screen.press("S").text().contains("nothing is fetched"));
    assert!(screen.press("enter esc").text().contains("references from simulated"));
}

#[test]
fn features_stand_in_for_graphs() {
    let home = home("");
    let mut screen = asking(&home);
    let prompt = screen.press("t down enter y").copied().unwrap().to_owned();
    assert_eq!(prompt, home.text(&super::on_demo(&["--features", "--dry-run"])));
    assert!(prompt.contains("Reference 40, tumbler: S2-2 = ") && !prompt.contains("Layer 0"));
    assert_eq!(prompt.matches("this is simulated").count(), 1);
}

#[test]
fn random_keys_and_sizes_never_break_a_conversation() {
    use rand::seq::IndexedRandom;
    let server = ModelServer::saying(Provider::Openai, BLACKMAIL);
    let home = home(&(server.config("a") + &server.config("b") + &only_preset(&server)));
    let mut screen = open(&home, &home.write("query.llm4tg", GRAPH), &[]);
    let keys = "enter enter esc esc tab backtab left right j k G g n N / [ ] v c a i u y + - b o t m f x 2 2";
    let keys: Vec<&str> = keys.split(' ').collect();
    let mut rng = <rand::rngs::Xoshiro256PlusPlus as rand::SeedableRng>::seed_from_u64(1);
    screen.press("2 enter");
    for _ in 0..600 {
        let &(width, height) = [(1, 1), (40, 12), (80, 24), (130, 40)].choose(&mut rng).unwrap();
        screen.resize(width, height).press(keys.choose(&mut rng).unwrap());
    }
    assert!(server.chats().len() > 2);
}

#[test]
fn the_workbench_takes_references_from_its_command_line() {
    let home = home("");
    home.write("examples/pool/one.llm4tg", GRAPH);
    let mut terminal = Pty::run(&home.process(&["--from", "demo", "--references", "examples"]));
    terminal.wait_for("Layer 0").send("2").wait_for("1 reference from examples").send("q");
    assert!(terminal.exit().success());

    let refused = home.run(&["--from", "demo", "--references", "gone"]).assert().code(1);
    assert!(String::from_utf8_lossy(&refused.get_output().stderr).contains("gone is no folder"));
}

#[test]
fn there_is_no_verdict_while_the_only_answer_names_no_class() {
    let slow = ModelServer::ending(Provider::Openai, r#"{"reason": "so far"#, Ending::Hanging);
    let vague = ModelServer::saying(Provider::Openai, "Who knows.");
    let home = home(&(slow.config("slow") + &vague.config("vague")));
    let mut screen = asking(&home);
    screen.tap("enter").wait_for("so far").wait_for("names no class");
    assert!(!screen.text().contains("no model cast a vote"));
    assert!(screen.press("esc").text().contains("no model cast a vote"));
}

#[test]
fn a_real_terminal_edits_in_the_users_editor_and_streams() {
    let server = ModelServer::saying(Provider::Openai, REPLY);
    let home = home(&(server.config("a") + &server.config("b")));
    let editor = home.write("editor.sh", "echo 'One more thing.' >> \"$1\"");
    let mut process = home.process(&["query.llm4tg"]);
    let mut terminal = Pty::run(process.env("EDITOR", format!("/bin/sh {editor}")));
    terminal.wait_for("n1 transaction").send("2").wait_for("Prompt ·").send("E").wait_for("edited");
    terminal.send("\r").wait_for("2 models agree: pool").send("q");
    assert!(
        terminal.exit().success() && messages(&server.chats()[0])[0].ends_with("One more thing.\n")
    );
}
