use std::process::Command;

use hoplens::chain::sketch::{address, txid};
use hoplens::store::case::{Case, Note};
use hoplens::triage::{Decision, Queue, Verdict};
use serde_json::json;
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::support::Home;
use crate::trace::{LIVE, setting};

const MARKUP: &str = "<img src=x.png><script>document.title=1</script></style>";

/// The report of a case whose label, note and title are all markup.
fn report() -> (Home, String) {
    let (home, server) = setting(MARKUP);
    let (start, kept) = (address("ransom").to_string(), address("kept").to_string());
    home.text(&[&["trace", &start], &LIVE[..]].concat());
    home.text(&[&["trace", &kept, "--backward"], &LIVE[..]].concat());
    home.text(&[&["exposure", &kept], &LIVE[..]].concat());
    let note = Note { subject: kept.clone(), text: format!("note {MARKUP}\u{202e}") };
    let alerts =
        home.write("alerts.csv", format!("id,address\n{MARKUP},{kept}\nsecond,nonsense\n"));
    home.run(&[&["triage", &alerts], &LIVE[..]].concat()).output().unwrap();
    let case = Case::open(&home.path().join("one.hoplens")).unwrap();
    case.put(&kept, &note).unwrap();
    let queue = &Queue::all(&case).unwrap()[0];
    let row = &queue.alerts.rows[0];
    case.put(&row.key, &Decision::new(Verdict::Escalated, queue, row)).unwrap();
    let asked = server.requests().len();
    home.text(&["report", "one.hoplens", "--output", "one.html", "--title", MARKUP]);
    assert_eq!(server.requests().len(), asked);
    let html = std::fs::read_to_string(home.path().join("one.html")).unwrap();
    assert!(html.contains(&server.host()), "the log of what was sent");
    (home, html)
}

#[test]
fn a_report_holds_the_whole_case_with_foreign_text_escaped() {
    let (_home, html) = report();
    let identifiers = [txid(2).to_string(), txid(3).to_string(), address("deposit").to_string()];
    let words = [
        "0.29900000 BTC",
        "paid by a listed address",
        "1 listed address among",
        "known.csv",
        "note &lt;img",
        "1 escalated",
        "1 invalid",
    ];
    for text in identifiers.iter().map(String::as_str).chain(words) {
        assert!(html.contains(text), "no {text}");
    }
    assert_eq!(html.matches("<svg").count(), 2 + html.matches("id=\"community-").count());
    assert!(
        !["<img", "<script", "\u{202e}", "http://", "https://"]
            .iter()
            .any(|text| html.contains(text))
    );
}

#[test]
fn a_missing_block_is_named_in_the_report() {
    let home = Home::new();
    for height in [100, 101, 103] {
        let coinbase = json!({
            "txid": txid(height), "vin": [{"coinbase": "00"}],
            "vout": [{"value": 50.0, "n": 0, "scriptPubKey": {"address": address("miner")}}],
        });
        let block = json!({"hash": txid(height + 500), "height": height, "time": 1_500_000_000, "nTx": 1, "tx": [coinbase]});
        home.write(&format!("blocks/{height}.json"), block.to_string());
    }
    home.text(&["trace", address("miner").as_str(), "--from", "blocks", "--case", "b.hoplens"]);
    let html = home.text(&["report", "--case", "b.hoplens"]);
    let gaps = html.split("id=\"gaps\"").nth(1).unwrap().split("<h2").next().unwrap();
    assert!(gaps.contains("missing") && gaps.contains("102"), "{gaps}");
    assert!(html.contains("No labels were loaded") && !html.contains("SIMULATED"));
}

#[test]
fn a_report_never_replaces_its_case_or_invents_one() {
    let home = Home::new();
    let seed = hoplens::demo::economy().seed.to_string();
    home.text(&["trace", &seed, "--from", "demo", "--case", "d.hoplens"]);
    assert!(home.error(&["report", "d.hoplens", "-o", "d.hoplens"], 1).contains("is a case"));
    assert!(home.error(&["report", "gone.hoplens"], 1).contains("gone.hoplens"));
    assert!(home.error(&["report", "--case", "gone.hoplens"], 1).contains("gone.hoplens"));
    assert!(home.text(&["report", "d.hoplens"]).contains("SIMULATED DATA"));
}

/// Runs in the page, once its policy is taken out so that it hides nothing.
const PROBE: &str = "<script>addEventListener('load', () => {
  const inside = text => {
    const [own, svg] = [text, text.ownerSVGElement].map(part => part.getBoundingClientRect());
    return own.left >= svg.left - 1 && own.right <= svg.right + 1 && own.top >= svg.top - 1 && own.bottom <= svg.bottom + 1;
  };
  const all = selector => [...document.querySelectorAll(selector)];
  document.body.textContent = 'PROBE' + JSON.stringify({
    foreign: all('img, [src], link, a:not([href^=\"#\"])').length + document.scripts.length - 1,
    loaded: performance.getEntriesByType('resource').length,
    overflow: document.documentElement.scrollWidth > innerWidth,
    cut_captions: all('svg text').filter(text => !inside(text)).length,
    dead_links: all('a').filter(link => !document.querySelector(link.hash)).length,
    grounds: new Set(all('.legend .tag').map(tag => getComputedStyle(tag).borderColor)).size,
    bands: all('.flow path').some(band => band.getBBox().height > 20),
  }) + 'PROBE';
})</script>";

fn chromium(home: &Home, action: &str, file: &str) -> String {
    use std::os::unix::fs::MetadataExt;
    let is_root = home.path().metadata().unwrap().uid() == 0;
    let quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                 --disable-component-update --disable-sync --no-pdf-header-footer --window-size=760,900";
    let mut browser = Command::new("chromium");
    browser.args(quiet.split_whitespace()).args(is_root.then_some("--no-sandbox"));
    browser.arg("--host-resolver-rules=MAP * ~NOTFOUND");
    browser.arg(format!("--user-data-dir={}", home.path().join("browser").display()));
    let page = format!("file://{}", home.path().join(file).display());
    let output = browser.args([action, &page]).current_dir(home.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs chromium"]
fn a_browser_shows_and_prints_it_and_loads_nothing() {
    let (home, html) = report();
    let open =
        html.lines().filter(|line| !line.contains("Content-Security-Policy")).collect::<Vec<_>>();
    home.write("probed.html", open.join("\n").replace("</head>", &format!("{PROBE}</head>")));
    let page = chromium(&home, "--dump-dom", "probed.html");
    let found: serde_json::Value =
        serde_json::from_str(page.rsplit("PROBE").nth(1).unwrap()).unwrap();
    let expected = json!({
        "foreign": 0, "loaded": 0, "overflow": false, "cut_captions": 0, "dead_links": 0, "grounds": 5, "bands": true,
    });
    assert_eq!(found, expected);
    chromium(&home, "--print-to-pdf=one.pdf", "one.html");
    let pdf = std::fs::read(home.path().join("one.pdf")).unwrap();
    assert!(pdf.starts_with(b"%PDF") && pdf.len() > 20_000);
}

#[test]
fn a_models_reply_is_marked_as_an_opinion_and_escaped() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let event = json!({"choices": [{"delta": {"content": format!("n0 {MARKUP}")}, "finish_reason": "stop"}]});
    let reply = ResponseTemplate::new(200)
        .set_body_raw(format!("data: {event}\n\ndata: [DONE]\n\n"), "text/event-stream");
    let (home, server) = (Home::new(), runtime.block_on(MockServer::start()));
    runtime.block_on(Mock::given(path("/v1/chat/completions")).respond_with(reply).mount(&server));
    let model =
        "[[models]]\nname = 'local'\nprovider = 'openai'\nmodel = 'tiny'\ncontext_tokens = 100000";
    home.write("config.toml", format!("{model}\nbase_url = '{}/v1'", server.uri()));
    let seed = hoplens::demo::economy().seed.to_string();
    home.text(&[
        "ask",
        &seed,
        "Who is it?",
        "--model",
        "local",
        "--from",
        "demo",
        "--case",
        "a.hoplens",
    ]);
    let html = home.text(&["report", "a.hoplens"]);
    let opinion = html.split("class=\"card model").nth(1).unwrap();
    assert!(opinion.contains("&lt;img") && opinion.contains(&seed) && !html.contains("<img"));
    assert!(html.contains("a prompt of") && html.contains("Who is it?"));
}

#[test]
fn a_report_says_what_its_communities_lack() {
    let (home, _server) = setting("Bourse");
    home.text(&[&["show", address("ransom").as_str(), "--hops", "1"], &LIVE[..]].concat());
    assert!(home.text(&["report", "one.hoplens"]).contains("seen only in passing"));
}

#[test]
fn what_is_handed_over_names_no_folder_of_this_machine() {
    let (home, html) = report();
    let folder = home.path().file_name().unwrap().to_str().unwrap();
    let case = std::fs::read(home.path().join("one.hoplens")).unwrap();
    let queue = home.text(&["triage", "--case", "one.hoplens", "--json"]);
    for text in [html, String::from_utf8_lossy(&case).into(), queue] {
        assert!(text.contains("known.csv") && !text.contains(folder));
    }
}
