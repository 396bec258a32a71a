use std::io::Write;

use hoplens::chain::sketch;
use serde_json::{Value, json};
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::support::{Home, data};

fn address(name: &str) -> String {
    sketch::address(name).to_string()
}

fn counts(import: &Value) -> [u64; 3] {
    ["addresses", "listed", "rejected"].map(|field| import[field].as_u64().unwrap())
}

fn labels_of(home: &Home, address: &str) -> Vec<Value> {
    let lookup = home.json(&["labels", "lookup", address]);
    lookup["addresses"][0]["labels"].as_array().unwrap().clone()
}

fn names(home: &Home) -> Vec<String> {
    let lists = home.json(&["labels", "list"])["lists"].as_array().unwrap().clone();
    lists.iter().map(|list| list["name"].as_str().unwrap().into()).collect()
}

#[test]
fn conflicting_labels_are_all_shown_with_their_provenance() {
    let (home, a) = (Home::new(), address("a"));
    home.write(
        "one.csv",
        format!("address,name,category,date\n{a},Shop,exchange,2020-01-31\nx,,,"),
    );
    home.write("two.txt", format!("{a}\n{a}\n"));
    let added = home.text(&["labels", "add", "one.csv"]);
    assert!(added.contains("rejected line 3: x is not a Bitcoin address"), "{added}");
    assert_eq!(counts(&home.json(&["labels", "add", "two.txt", "--category", "scam"])), [1, 1, 0]);

    let expected = format!(
        "{a}: listed\n  ! Unnamed · scam (two.txt, undated)\n  - Shop · exchange (one.csv, 2020-01-31)\n"
    );
    assert_eq!(home.text(&["labels", "lookup", &a]), expected);
    let lists = &home.json(&["labels", "list"])["lists"];
    assert_eq!([&lists[0]["stale"], &lists[1]["stale"]], [true, false]);
    let file = std::fs::read(home.path().join("one.csv")).unwrap();
    let hash = <bitcoin::hashes::sha256::Hash as bitcoin::hashes::Hash>::hash(&file);
    assert_eq!(lists[0]["sha256"], hash.to_string());

    home.text(&["labels", "remove", "two"]);
    assert_eq!(labels_of(&home, &a).len(), 1);
    assert!(home.error(&["labels", "remove", "one.csv", "two"], 1).contains("two"));
    assert_eq!(names(&home), ["one.csv"]);
}

#[test]
fn without_labels_a_lookup_says_that_nothing_was_checked() {
    let home = Home::new();
    let output = home.run(&["labels", "lookup", &address("a")]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("not checked"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("labels update"));
}

#[test]
fn labels_for_one_run_say_what_they_lack_and_install_nothing() {
    let (home, a) = (Home::new(), address("a"));
    home.write("mine.csv", format!("address,label\n{a},\x1b[2JBob\noops,Al"));
    let output = home.run(&["labels", "lookup", &a, "--labels", "mine.csv"]).output().unwrap();
    let (out, notes) =
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert!(out.contains("- [2JBob · no category"), "{out}");
    assert!(notes.contains("line 3: oops") && notes.contains("never listed"), "{notes}");
    assert!(names(&home).is_empty());
    assert!(home.error(&["labels", "list", "--labels", "gone.csv"], 1).contains("gone.csv"));
}

#[test]
fn a_list_replaces_only_its_own_earlier_version() {
    let home = Home::new();
    for (file, name) in [("x/list.txt", "a"), ("y/list.txt", "b"), ("x/list.txt", "c")] {
        home.write(file, address(name));
        home.text(&["labels", "add", file]);
    }
    assert_eq!(names(&home), ["list.txt", "list.txt (2)"]);
    assert_eq!(["a", "b", "c"].map(|name| labels_of(&home, &address(name)).len()), [0, 1, 1]);
}

#[test]
fn a_failed_import_leaves_the_old_labels_whole() {
    let home = Home::new();
    home.write("list.txt", address("a"));
    home.text(&["labels", "add", "list.txt"]);
    home.write("list.txt", "address\noops");
    home.write("good.txt", address("b"));
    assert!(home.error(&["labels", "add", "good.txt", "list.txt"], 1).contains("list.txt: "));
    assert_eq!(names(&home), ["list.txt"]);
    assert_eq!(labels_of(&home, &address("a")).len(), 1);
}

#[test]
fn a_kill_while_writing_leaves_the_old_labels_whole() {
    let home = Home::new();
    home.write("list.txt", address("a"));
    home.text(&["labels", "add", "list.txt"]);
    let b = address("b");
    home.write("list.txt", (0..30_000).map(|n| format!("{b},name {n}\n")).collect::<String>());
    let mut child = home.process(&["labels", "add", "list.txt"]).spawn().unwrap();
    while std::fs::read_dir(home.path().join("data/labels")).unwrap().count() < 2 {
        assert!(child.try_wait().unwrap().is_none(), "the import ended before it was seen writing");
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(labels_of(&home, &address("a")).len(), 1);
}

#[test]
fn a_change_to_the_mapping_reaches_installed_lists() {
    let (home, a) = (Home::new(), address("a"));
    home.write("list.csv", format!("{a},mixer"));
    assert_eq!(counts(&home.json(&["labels", "add", "list.csv"])), [1, 0, 0]);
    home.write("config.toml", "[labels.rules.categories]\nmixer = 'listed'");
    assert_eq!(labels_of(&home, &a)[0]["standing"], "listed");
}

#[test]
fn a_small_file_that_unpacks_past_the_limit_is_refused() {
    let home = Home::new();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&[b'a'; 1 << 20]).unwrap();
    home.write("bomb.gz", gzip.finish().unwrap().repeat(4096));
    let mut capped = std::process::Command::new("sh");
    capped.args([
        "-c",
        "ulimit -d 400000 && exec \"$0\" labels add bomb.gz",
        env!("CARGO_BIN_EXE_hoplens"),
    ]);
    let output = capped.env("HOPLENS_HOME", home.path()).current_dir(home.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("more than 512 MiB"));
}

#[tokio::test]
async fn a_failed_download_keeps_its_old_labels_and_the_others_are_updated() {
    let (home, server) = (Home::new(), MockServer::start().await);
    let serve = async |route: &str, status: u16, body: String| {
        let reply = ResponseTemplate::new(status).set_body_string(body);
        Mock::given(path(route)).respond_with(reply).mount(&server).await;
    };
    let url = server.uri();
    home.write(
        "config.toml",
        format!(
            "[labels]\ndownloads = [{{ name = 'bare', url = '{url}/bare?key=secret', category = 'scam' }},\
             {{ name = 'ransom', url = '{url}/export' }}]"
        ),
    );
    let ransom = |name| json!({"result": [{"address": address(name), "blockchain": "bitcoin", "family": "X"}]});
    serve("/bare", 200, address("a")).await;
    serve("/export", 200, ransom("a").to_string()).await;
    assert_eq!(counts(&home.json(&["labels", "update"])), [1, 1, 0]);
    assert!(!home.text(&["labels", "list"]).contains("secret"));

    server.reset().await;
    serve("/bare", 200, "<html>Try later</html>".into()).await;
    serve("/export", 200, ransom("b").to_string()).await;
    let output = home.run(&["labels", "update"]).assert().code(3).get_output().clone();
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(
        notes.starts_with("Downloading from 127.0.0.1") && notes.contains("bare: it is a web page"),
        "{notes}"
    );
    assert_eq!(labels_of(&home, &address("a"))[0]["source"], "bare");
    assert_eq!(labels_of(&home, &address("b"))[0]["source"], "Ransomwhere");

    server.reset().await;
    home.run(&["labels", "update"]).assert().code(1);
    assert_eq!(names(&home), ["bare", "ransom"]);
}

#[test]
#[ignore = "needs the real label lists"]
fn the_published_lists_give_their_counts() {
    for (file, expected) in [
        // 384 are tagged BTC, and three more Bitcoin addresses USDT.
        ("tagpacks/ofac.yaml", [387, 387, 1]),
        ("tagpacks/hydra.yaml", [117, 117, 0]),
        ("tagpacks/blender_io.yaml", [45, 45, 0]),
        ("tagpacks/demo.yaml", [1, 0, 0]),
        ("ofac/sanctioned_addresses_XBT.txt", [434, 434, 1]),
        ("ofac/sanctioned_addresses_XBT.json", [434, 434, 1]),
        ("other/ponzi_32.csv", [32, 0, 0]),
    ] {
        let import = Home::new().json(&["labels", "add", &data(&format!("labels/{file}"))]);
        assert_eq!(counts(&import), expected, "{file}");
    }
    let home = Home::new();
    home.text(&["labels", "add", &data("labels/tagpacks/ransomware.yaml")]);
    let wannacry = &labels_of(&home, "12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw")[0];
    assert_eq!([&wannacry["standing"], &wannacry["category"]], ["listed", "ransomware"]);
}
