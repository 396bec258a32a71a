use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use hoplens::config::{Config, Paths};
use hoplens::llm::{Chat, Status};
use hoplens::progress::Progress;
use hoplens::workflow::{Context, ask, models};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{ASK, REPLY, home, problem};
use crate::model_server::{Ending, ModelServer, PROVIDERS, Provider, Stream};
use crate::replay::{Afterwards, Response};

/// One exchange, within this process.
fn send(server: &ModelServer, progress: &Progress, on_text: impl Fn(&str)) -> hoplens::llm::Reply {
    let config =
        Config::parse(&format!("[ask]\npatience_seconds = 1\n{}", server.config("m"))).unwrap();
    let context = Context::new(config, Paths::under("unused".as_ref()));
    let clients = models::clients(&context, &["m".into()]).unwrap();
    let (chats, mut reply) = ([(&clients[0], Chat::new("What is this graph?", None))], None);
    ask::send_all(
        &context,
        &chats,
        progress,
        |_, text| on_text(text),
        |_, came| reply = Some(came),
    )
    .unwrap();
    reply.unwrap()
}

fn assert_ends(server: &ModelServer, status: Status, cause: &str) {
    let reply = send(server, &Progress::default(), |_| {});
    assert!(reply.status == status && reply.problem.as_ref().unwrap().contains(cause), "{reply:?}");
    assert_eq!(server.chats().len(), 1);
}

#[test]
fn a_reply_that_does_not_finish_is_marked_and_never_replayed() {
    for provider in PROVIDERS {
        for (ending, cause) in [
            (Ending::Length, "cut off for length"),
            (Ending::Refused, "refused"),
            (Ending::Error, "reported: overloaded"),
            (Ending::Dropped, "the stream ended"),
        ] {
            assert_ends(&ModelServer::ending(provider, REPLY, ending), Status::Incomplete, cause);
        }
        assert_ends(&ModelServer::saying(provider, " "), Status::Failed, "empty");
    }
}

#[test]
fn a_cut_reply_casts_no_vote_even_if_its_json_is_whole() {
    let server = ModelServer::ending(Provider::Openai, REPLY, Ending::Dropped);
    assert!(problem(&home(&server.config("m")), "incomplete").starts_with("cut off"));
}

#[test]
fn what_is_not_the_protocol_fails() {
    for provider in PROVIDERS {
        for body in
            ["", "<html>Welcome</html>\n", "{\"other\": 1}\n", "data: {\n\n", "data: []\n\n"]
        {
            let server = ModelServer::new(provider, 8192, move |_, _| Response::new(200, body));
            assert_ends(&server, Status::Failed, "");
        }
    }
}

#[test]
fn endless_text_and_an_endless_line_are_cut() {
    for provider in [Provider::Openai, Provider::Ollama] {
        let chatty = ModelServer::new(provider, 8192, |_, stream| {
            let afterwards = Afterwards::Repeat(stream.event("and again, é, "));
            Response::Pieces { pieces: vec![], pause: Duration::ZERO, afterwards }
        });
        assert_ends(&chatty, Status::Incomplete, "more than 65,536 bytes");
        let one_line =
            ModelServer::new(provider, 8192, |_, _| Response::Endless(1 << 20, Duration::ZERO));
        assert_ends(&one_line, Status::Failed, "");
    }
}

#[test]
fn silence_and_mere_pings_end_but_a_slow_reply_does_not() {
    assert_ends(
        &ModelServer::ending(Provider::Gemini, REPLY, Ending::Hanging),
        Status::Incomplete,
        " 1 s",
    );
    let pinging = ModelServer::new(Provider::Anthropic, 8192, |_, _| {
        let afterwards = Afterwards::Repeat("event: ping\ndata: {\"type\": \"ping\"}\n\n".into());
        Response::Pieces { pieces: vec![], pause: Duration::from_millis(20), afterwards }
    });
    assert_ends(&pinging, Status::Failed, " 1 s");
    let slow = ModelServer::new(Provider::Openai, 8192, |_, stream| {
        Stream { text: "word ".repeat(60), pause: Duration::from_millis(25), ..stream }.into()
    });
    assert_eq!(send(&slow, &Progress::default(), |_| {}).status, Status::Complete);
}

#[test]
fn cancelling_keeps_what_has_arrived() {
    let (server, progress) =
        (ModelServer::ending(Provider::Openai, "so far", Ending::Hanging), Progress::default());
    let reply = send(&server, &progress, |text| {
        if text == "far" {
            progress.cancel()
        }
    });
    assert_eq!(
        (reply.status, &reply.text[..], reply.problem),
        (Status::Incomplete, "so far", Some("cancelled".into()))
    );
}

#[test]
fn a_busy_server_is_asked_again() {
    let attempts = AtomicUsize::new(0);
    let server = ModelServer::new(Provider::Anthropic, 8192, move |_, stream| {
        match attempts.fetch_add(1, SeqCst) {
            0 => Response::new(429, "").header("retry-after-ms", "5"),
            1 => Response::new(529, ""),
            _ => Stream { text: REPLY.into(), ..stream }.into(),
        }
    });
    assert_eq!(home(&server.config("m")).json(&ASK)["replies"][0]["ranking"][0], "pool");
}

#[test]
fn escape_sequences_never_reach_the_terminal() {
    let text = "\x1b]52;c;x\x07{\"result\": [\"pool\"], \"reason\": \"\\u001b[2J\\u009b gone\"}";
    let server = ModelServer::saying(Provider::Openai, text);
    let printed = home(&server.config("m")).text(&ASK);
    assert!(printed.contains("gone") && !printed.contains(['\x1b', '\x07', '\u{9b}']));
}

#[test]
fn a_garbled_stream_always_ends_in_a_reply() {
    for provider in PROVIDERS {
        let seeds = AtomicUsize::new(0);
        let server = ModelServer::new(provider, 8192, move |_, stream| {
            let Response::Pieces { pieces, .. } = Stream { text: REPLY.into(), ..stream }.into()
            else {
                unreachable!()
            };
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(seeds.fetch_add(1, SeqCst) as u64);
            let mut bytes = pieces.concat().into_bytes();
            for _ in 0..3 {
                let at = rng.random_range(0..bytes.len());
                let junk: [&[u8]; 6] =
                    [b"", b"\n", b"\xff", b"99999999999999999999", b"null", b"\x1b"];
                bytes.splice(at..=at, junk[rng.random_range(0..junk.len())].iter().copied());
            }
            Response::new(200, bytes)
        });
        for _ in 0..12 {
            let reply = send(&server, &Progress::default(), |text| assert!(!text.contains('\x1b')));
            assert_eq!(reply.status == Status::Complete, reply.problem.is_none());
        }
    }
}

#[test]
fn ctrl_c_prints_the_replies_that_have_arrived() {
    let ((arrive, arrived), (_held, hold)) = (mpsc::channel(), mpsc::channel::<()>());
    let (count, hold) = (AtomicUsize::new(0), Mutex::new(hold));
    let server = ModelServer::new(Provider::Openai, 128_000, move |_, stream| {
        if count.fetch_add(1, SeqCst) == 1 {
            arrive.send(()).unwrap();
            hold.lock().unwrap().recv_timeout(Duration::from_secs(5)).ok();
        }
        Stream { text: REPLY.into(), ..stream }.into()
    });
    let home = home(&server.config("m"));
    let mut process = home.process(&ASK);
    process.args(["--then", "Why?", "--json"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let child = process.spawn().unwrap();
    arrived.recv_timeout(Duration::from_secs(120)).unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    let asked: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(asked["replies"][0]["status"], "complete");
    assert_eq!(asked["follow_ups"][0]["replies"][0]["problem"], "cancelled");
}
