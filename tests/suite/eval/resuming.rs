//! No paid reply is lost, or paid for twice.

use std::fs;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Barrier, Mutex};
use std::time::Duration;

use super::{CLASSIFY, classified, has_gap, home, sent, server, with};
use crate::model_server::{Ending, ModelServer, Provider, Stream, messages};
use crate::replay::Response;

/// It tells when its third prompt has come, and answers that one only when told to.
fn pausing() -> (ModelServer, Receiver<()>, Sender<()>) {
    let ((arrive, arrived), (release, released)) = (channel(), channel());
    let (count, released) = (AtomicUsize::new(0), Mutex::new(released));
    let model = server(move |prompt| {
        if count.fetch_add(1, SeqCst) == 2 {
            arrive.send(()).unwrap();
            released.lock().unwrap().recv().ok();
        }
        classified(prompt)
    });
    (model, arrived, release)
}

#[test]
fn a_killed_run_goes_on_and_a_second_writer_is_refused() {
    let (model, arrived, release) = pausing();
    let home = home(&model.config("m"));
    let args = with(&CLASSIFY, &["--yes"]);
    let mut child = home.process(&args).stderr(Stdio::null()).spawn().unwrap();
    arrived.recv_timeout(Duration::from_secs(120)).unwrap();
    home.run(&args).assert().code(1);
    child.kill().unwrap();
    child.wait().unwrap();
    release.send(()).unwrap();
    let file = home.path().join("run.jsonl");
    let kept = fs::read_to_string(&file).unwrap();
    fs::write(&file, format!("{kept}{}", &kept[..100])).unwrap();

    assert!(home.text(&CLASSIFY).contains("2 already answered"));
    let scores = sent(&home, &CLASSIFY, 0);
    assert_eq!([&scores["runs"]["m"]["top1_correct"], &scores["runs"]["m"]["n"]], [6, 6]);
    assert!(has_gap(&scores, "line 3 is cut short"), "{scores}");
    sent(&home, &CLASSIFY, 0);
    assert_eq!(model.chats().len(), 7);
}

#[test]
fn ctrl_c_waits_for_the_reply_under_way() {
    let (model, arrived, release) = pausing();
    let home = home(&model.config("m"));
    let mut process = home.process(&with(&CLASSIFY, &["--yes"]));
    let child = process.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    arrived.recv_timeout(Duration::from_secs(120)).unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    release.send(()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("m has answered 3 of 6 questions"));
    assert_eq!((output.status.code(), model.chats().len()), (Some(3), 3));
}

#[test]
fn models_are_asked_at_once() {
    let both = Arc::new(Barrier::new(2));
    let [first, second] = [both.clone(), both].map(|both| {
        server(move |prompt| {
            both.wait();
            classified(prompt)
        })
    });
    let home =
        home(&format!("[ask]\npatience_seconds = 20\n{}{}", first.config("m"), second.config("n")));
    let runs = &sent(&home, &with(&CLASSIFY, &["n"]), 0)["runs"];
    assert_eq!([&runs["m"]["top1_correct"], &runs["n"]["top1_correct"]], [6, 6]);
}

#[test]
fn a_failing_server_is_left_alone_and_a_cut_reply_is_paid_for_again_only_on_request() {
    let count = AtomicUsize::new(0);
    let model = ModelServer::new(Provider::Openai, 128_000, move |chat, stream| {
        let text = classified(messages(chat)[0]).to_string();
        match count.fetch_add(1, SeqCst) {
            0..5 => Response::new(500, "down"),
            5 => Stream { text, ending: Ending::Dropped, ..stream }.into(),
            _ => Stream { text, ..stream }.into(),
        }
    });
    let home = home(&model.config("m"));
    let failed = sent(&home, &CLASSIFY, 3);
    assert!(failed["runs"]["m"].is_null() && has_gap(&failed, "m has answered 0 of 6"), "{failed}");
    assert_eq!(model.chats().len(), 5);
    for (more, right, chats) in [(&[][..], 5, 11), (&[], 5, 11), (&["--retry"], 6, 12)] {
        assert_eq!(sent(&home, &with(&CLASSIFY, more), 0)["runs"]["m"]["top1_correct"], right);
        assert_eq!(model.chats().len(), chats);
    }
}

#[test]
fn a_file_grows_with_its_own_run_only() {
    let model = server(classified);
    let home = home(&model.config("m"));
    sent(&home, &with(&CLASSIFY, &["--limit", "2"]), 0);
    assert_eq!(sent(&home, &CLASSIFY, 0)["runs"]["m"]["n"], 6);
    assert_eq!(model.chats().len(), 6);

    let refusal = |more: &[&str]| home.error(&with(&with(&CLASSIFY, &["--yes"]), more), 1);
    assert!(refusal(&["--rng-seed", "2"]).contains("seed 1; give this run another --out"));
    home.write("prompts/classes.txt", "Guess.");
    assert!(refusal(&[]).contains("another prompt"));
    home.write("run.jsonl", "my notes\n");
    assert!(refusal(&[]).contains("not a file of `eval run`"));
    assert_eq!(fs::read_to_string(home.path().join("run.jsonl")).unwrap(), "my notes\n");
}

#[test]
fn a_reply_that_the_disk_refuses_is_printed_and_no_more_is_paid() {
    let model = server(classified);
    let home = home(&model.config("m"));
    let hoplens = home.process(&with(&CLASSIFY, &["--yes"]));
    let mut limited = Command::new("/bin/sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" \"$@\""])
        .arg(hoplens.get_program());
    limited.args(hoplens.get_args()).env_clear().env("HOPLENS_HOME", home.path());
    let output = limited.current_dir(home.path()).output().unwrap();
    assert_eq!((output.status.code(), model.chats().len()), (Some(1), 1));

    let said = String::from_utf8(output.stderr).unwrap();
    home.write("run.jsonl", said.lines().find(|line| line.starts_with('{')).unwrap());
    assert_eq!(sent(&home, &CLASSIFY, 0)["runs"]["m"]["top1_correct"], 6);
    assert_eq!(model.chats().len(), 6);
}
