//! The four steps of the main job, by keyboard in a real terminal.

use super::{demo_seed, figure};
use crate::model_server::{ModelServer, Provider, messages};
use crate::pty::{ENTER, ESC, Pty};
use crate::support::{Home, data};

/// `on_screen` is what the seed's details must show.
fn do_the_main_job(args: &[&str], on_screen: &[&str]) {
    let home = Home::new();
    let reply = |class| {
        format!(r#"{{"result": ["{class}", "tumbler", "ponzi"], "reason": "many small payments"}}"#)
    };
    let servers =
        ["blackmail", "gambling"].map(|class| ModelServer::saying(Provider::Openai, &reply(class)));
    home.write("config.toml", servers[0].config("first") + "\n" + &servers[1].config("second"));
    let mut pty = Pty::start(&home, args);
    pty.resize(150, 40).wait_for("illegal: ");
    for text in on_screen {
        pty.wait_for(text);
    }
    let seed = &args[0][..8];
    pty.send(&format!("/n1209{ENTER}")).wait_for("n1209 address").send(ENTER);
    pty.wait_until("another seed", |pty| !pty.text().lines().nth(1).unwrap().contains(seed));
    pty.send(ESC).wait_for(&format!("\n {seed}"));

    pty.send("+").wait_for("target 70");
    pty.send(&format!("B2000{ENTER}")).wait_for("Fitted to 2,000 tokens");
    assert!((1500..=2000).contains(&figure(&pty.text(), " tokens  ")));

    pty.send("2")
        .wait_for("Enter send")
        .wait_until("a prompt", |pty| pty.text().matches(" tokens").count() > 0);
    assert!(servers.iter().all(|server| server.chats().is_empty()));
    pty.send(ENTER)
        .wait_until("two replies", |pty| pty.text().matches("many small payments").count() == 2);
    for server in &servers {
        let prompt = messages(&server.chats()[0]).concat();
        assert!(prompt.contains("Layer 0: 1 address nodes") && !prompt.contains(args[0]));
    }

    pty.send("3")
        .wait_for("[3 Communities]")
        .wait_for("paid one (possible victims)")
        .wait_for("paid listed");
    assert!(pty.send("q").exit().success() && pty.is_restored());
}

#[test]
fn on_the_demo() {
    do_the_main_job(&[demo_seed(), "--from", "demo"], &["SIMULATED", "! n0 address"]);
}

#[test]
#[ignore = "needs the real data"]
fn on_wannacry() {
    let (chain, labels) = (data("chain/wannacry"), data("labels/tagpacks/ransomware.yaml"));
    do_the_main_job(
        &["12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw", "--from", &chain, "--labels", &labels],
        &[
            "in 17.86713037 BTC 113 tx  out 17.77113037 BTC 2 tx",
            "/1,653",
            "/227",
            "! Wannacry · ransomware",
        ],
    );
}
