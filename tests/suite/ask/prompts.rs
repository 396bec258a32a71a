use hoplens::demo::economy;
use serde_json::json;

use super::{ASK, GRAPH, REPLY, demo_seed, home, on_demo, stderr};
use crate::model_server::{ModelServer, Provider};

const DRY: [&str; 3] = ["ask", "query.llm4tg", "--dry-run"];
const REFERENCE: &str = "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa";

#[test]
fn a_dry_run_prints_the_prompt_and_contacts_nobody() {
    let server = ModelServer::saying(Provider::LlamaCpp, REPLY);
    let home = home(&server.config("m"));
    let args = [&ASK[..], &["--dry-run"]].concat();
    let prompt = home.text(&args);
    assert!(
        prompt.contains(GRAPH)
            && prompt.contains("zero-shot")
            && prompt.contains("largest in_degree: 4, at n1")
    );
    assert!(stderr(&home, &args, 0).contains(&format!("m at {}", server.host())));
    assert!(server.requests().is_empty());
}

#[test]
fn with_no_model_it_says_how_to_add_one() {
    assert!(home("").error(&DRY[..2], 2).contains("[[models]]"));
    let server = ModelServer::saying(Provider::Openai, "");
    assert!(home(&server.config("other")).error(&ASK, 2).contains("yours are other"));
}

#[test]
fn no_prompt_holds_an_address_or_a_txid() {
    let question = format!("Did {} pay {REFERENCE}?", demo_seed());
    let prompt = home("").text(&on_demo(&[&question, "--references", "demo", "--dry-run"]));
    assert!(prompt.ends_with("Did n0 pay [withheld]?\n") && prompt.contains("simulated"));
    assert!(prompt.split(|c: char| !c.is_alphanumeric()).all(|word| word.len() < 20));
}

#[test]
fn a_folder_gives_references_and_its_faults_are_named() {
    let home = home("");
    home.write(&format!("set/Mining_Pool/{REFERENCE}.llm4tg"), GRAPH.replace("0.5", "0.25"));
    home.write("set/Mining_Pool/.DS_Store", "\0");
    home.write("set/exchange/broken.llm4tg", &GRAPH[..90]);
    home.write("set/exchange/the query again.txt", GRAPH);
    home.write("set/wallets/a.llm4tg", GRAPH);
    let args = [&DRY[..], &["--references", "set"]].concat();
    let (asked, notes) = (home.json(&args), stderr(&home, &args, 0));
    assert_eq!(asked["references"]["used"], json!([{"class": "pool", "address": REFERENCE}]));
    let missing = "blackmail, darknet market, exchange, gambling, money laundering, ponzi, tumbler";
    let prompt = asked["prompt"].as_str().unwrap();
    assert!(prompt.contains(missing) && notes.contains(missing) && !prompt.contains(REFERENCE));
    assert_eq!(notes.matches("skipped a reference").count(), 2);
    assert!(
        notes.contains("broken.llm4tg: line 2")
            && notes.contains("`wallets` is none of the classes")
    );
}

#[test]
fn the_query_is_extracted_as_its_references_were() {
    let home = home("");
    home.write("data/references/mine/pool/a.llm4tg", GRAPH);
    let prompt =
        |home: &crate::support::Home| home.text(&on_demo(&["--references", "mine", "--dry-run"]));
    assert!(prompt(&home).contains("a BASD tree"));
    home.write(
        "data/references/mine/set.toml",
        "[subgraph]\nhops = 1\nmax_nodes = 50\nextraction = 'full'",
    );
    assert!(!prompt(&home).contains("BASD") && !prompt(&home).contains("Layer 2"));
    assert_eq!(home.json(&DRY)["references"]["set"], "mine");
}

#[test]
fn the_demo_has_references_of_every_class_for_itself_alone() {
    let (home, actor) = (home(""), economy().actors[0].address.as_str());
    let args = [
        "ask",
        actor,
        "--from",
        "demo",
        "--per-class",
        "5",
        "--choice",
        "nearest",
        "--budget",
        "40000",
        "--dry-run",
    ];
    let asked = home.json(&args);
    let used = asked["references"]["used"].as_array().unwrap();
    assert!(used.len() > 30 && used.iter().all(|shot| shot["address"] != actor));
    assert!((39_000..=40_000).contains(&asked["tokens"].as_u64().unwrap()));
    assert_eq!((&asked["missing_classes"], &asked), (&json!([]), &home.json(&args)));
    assert!(home.error(&[&DRY[..], &["--references", "demo"]].concat(), 1).contains("simulated"));
}

#[test]
fn a_users_template_replaces_ours_and_a_faulty_one_is_named() {
    let home = home("");
    home.write(
        "prompts/classes.txt",
        "\u{feff}Be brief about {{ missing_classes | length }} classes.\r\n",
    );
    assert!(home.text(&DRY).contains("\nBe brief about 8 classes.\nBack each"));
    for faulty in ["\n{% if", "\n{{ adress }}"] {
        home.write("prompts/classes.txt", faulty);
        assert!(home.error(&DRY, 1).contains("classes.txt:2"));
    }
}

#[test]
fn a_metrics_prompt_has_no_facts_and_its_answers_are_marked() {
    let answer =
        json!({"global": {"max_in_degree_node": "n0"}, "nodes": {"n1": {"out_value": 0.7}}});
    let server = ModelServer::saying(Provider::Openai, &answer.to_string());
    let text = home(&server.config("m")).text(&[&ASK[..], &["--task", "metrics"]].concat());
    assert!(
        text.contains("largest in_degree: n0✗[n1]") && text.contains("n1 out_value: 0.7✓"),
        "{text}"
    );
    assert!(!server.chats()[0].to_string().contains("Facts"));
}

#[test]
fn a_question_may_follow_the_models() {
    let server = ModelServer::saying(Provider::Openai, "Nobody.");
    let asked = home(&server.config("m")).json(&[&ASK[..], &["Who paid?"]].concat());
    assert_eq!(
        (&asked["task"], &asked["replies"][0]["text"]),
        (&json!("question"), &json!("Nobody."))
    );
}
