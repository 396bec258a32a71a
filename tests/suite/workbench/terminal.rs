use super::demo_seed;
use crate::pty::{ENTER, Pty};
use crate::support::Home;

fn start_screen(home: &Home) -> Pty {
    let mut pty = Pty::start(home, &[]);
    pty.wait_for("Recent cases");
    assert!(!pty.is_restored());
    pty
}

#[test]
fn the_terminal_is_restored_however_it_ends() {
    let home = Home::new();
    let endings: [fn(&mut Pty) -> &mut Pty; 5] = [
        |pty| pty.send("\tq"),
        |pty| pty.send("\x03\x03"),
        |pty| pty.signal("TERM"),
        |pty| pty.signal("HUP"),
        |pty| pty.signal("INT"),
    ];
    for end in endings {
        let mut pty = start_screen(&home);
        assert_eq!(pty.screen().mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        pty.send("\x1b[20~").wait_for("Mouse on");
        assert!(end(&mut pty).exit().success());
        assert!(pty.is_restored());
    }
}

#[test]
fn a_failure_at_launch_is_one_line_on_a_restored_terminal() {
    let home = Home::new();
    let broken = home.write("broken.json", "{\"txid\": ");
    let absent = "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa";
    for (from, cause) in [(broken.as_str(), "broken.json"), ("demo", "is not in this source")] {
        let mut pty = Pty::start(&home, &[absent, "--from", from]);
        assert_eq!(pty.exit().exit_code(), 1);
        let text = pty.screen().contents();
        assert!(pty.is_restored() && text.contains(cause) && text.lines().count() == 1, "{text}");
    }
}

#[test]
fn suspending_and_resuming_repeats() {
    let home = Home::new();
    let mut shell = std::process::Command::new("/bin/bash");
    shell.args(["--norc", "-i"]).current_dir(home.path());
    shell.env("HOPLENS_HOME", home.path()).env("PS1", "ready> ").env("HISTFILE", "");
    let mut pty = Pty::run(&shell);
    pty.wait_for("ready>").send(&format!("{}{ENTER}", env!("CARGO_BIN_EXE_hoplens")));
    for typed in ["a", "ab", "abc"] {
        pty.wait_for("Recent cases")
            .send(&typed[typed.len() - 1..])
            .wait_for(&format!("┃ {typed} "));
        pty.send("\x1a").wait_until("the shell", |pty| {
            !pty.screen().alternate_screen() && pty.text().matches("Stopped").count() == typed.len()
        });
        pty.send(&format!("fg{ENTER}"));
    }
    pty.wait_for("┃ abc ")
        .send("\x03")
        .wait_until("the shell", |pty| !pty.screen().alternate_screen());
}

#[test]
fn copying_needs_no_display_and_no_color_leaves_the_marks() {
    let home = Home::new();
    let mut pty = Pty::run(home.process(&["--from", "demo"]).env("NO_COLOR", "1"));
    pty.wait_for("▸! n0").send("y").wait_for("clipboard").send("q").exit();
    let written = String::from_utf8_lossy(&pty.written).into_owned();
    let copied = written.split("\x1b]52;c;").nth(1).unwrap().split('\x1b').next().unwrap();
    assert_eq!(copied.len(), demo_seed().len().div_ceil(3) * 4);
    assert!(!written.contains("\x1b[38;5;"));
}

#[cfg(target_os = "linux")]
#[test]
fn an_idle_workbench_never_wakes() {
    let home = Home::new();
    let mut pty = start_screen(&home);
    pty.wait_for("no address can be screened");
    let threads = format!("/proc/{}/task", pty.process_id());
    let wakes = || -> Vec<String> {
        let status =
            |thread: std::fs::DirEntry| std::fs::read_to_string(thread.path().join("status")).ok();
        let statuses = std::fs::read_dir(&threads).unwrap().flatten().filter_map(status);
        statuses
            .flat_map(|status| {
                status
                    .lines()
                    .filter(|line| line.contains("ctxt"))
                    .map(String::from)
                    .collect::<Vec<_>>()
            })
            .collect()
    };
    let stays_asleep = || {
        let before = wakes();
        std::thread::sleep(std::time::Duration::from_millis(1200));
        !before.is_empty() && before == wakes()
    };
    assert!((0..10).any(|_| stays_asleep()));
}
