use std::collections::HashMap;
use std::process::Command;

use hoplens::chain::Ledger;
use hoplens::chain::sketch::transaction;
use hoplens::features::{self, COLUMNS};
use hoplens::format::{self, Encoding, Format};
use hoplens::subgraph::Sample;
use itertools::Itertools;
use serde_json::{Value, json};

use super::gaps;
use crate::support::{Home, data};

const RANSOM: &str = "12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw";
const EARLY: &str = "17SkEw2md5avVNyYgj6RiXuQKNwkXaxFyQ";

/// The authors' graphs, each with its row of `index.csv`.
fn authors_graphs() -> Vec<(String, HashMap<String, String>)> {
    let mut index = csv::Reader::from_path(data("llm4tg/index.csv")).unwrap();
    let rows = index.deserialize::<HashMap<String, String>>().map(Result::unwrap);
    let path =
        |row: &HashMap<_, _>| data(&format!("llm4tg/{}/{}.llm4tg", row["label"], row["address"]));
    let graphs = rows.map(|row| (path(&row), row)).collect_vec();
    assert_eq!(graphs.len(), 20);
    graphs
}

fn networkx(args: &[&str]) -> Value {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/graphs/networkx_peer.py");
    let output = Command::new("python3").arg("-B").arg(script).args(args).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
#[ignore = "needs the real data"]
fn the_wannacry_layers_have_the_known_figures() {
    let (home, from) = (Home::new(), data("chain/wannacry"));
    let graph = home.json(&["show", RANSOM, "--from", &from, "--max-nodes", "99999"]);
    let sizes =
        graph["layers"].as_array().unwrap().iter().map(|layer| &layer["size"]).collect_vec();
    assert_eq!(json!(sizes), json!([1, 115, 1653, 227, 2119]));
    assert!(gaps(&graph).contains("no history is loaded for 3,769 of 3,773 addresses"));

    let seed = "n0 address: {in_degree: 113, out_degree: 2, in_value: 17.86713037, \
                out_value: 17.77113037, time_range: 10866183}";
    assert_eq!(home.text(&["show", RANSOM, "--from", &from]).lines().nth(1), Some(seed));
    let capped = home.json(&["show", RANSOM, "--from", &from]);
    assert!(gaps(&capped).contains("cut layer 4 to 1,004 of 2,119 addresses"));
}

#[test]
#[ignore = "needs the real data"]
fn the_authors_files_are_written_back_word_for_word_less_their_float_noise() {
    let (mut long, mut short) = (0, 0);
    for (path, _) in authors_graphs() {
        let original = std::fs::read_to_string(&path).unwrap();
        let convert =
            |text: &str, to| format::export(&Sample::whole(format::read(text).unwrap()), to, &[]);
        let written = convert(&original, Format::Llm4tg);
        for (theirs, ours) in original.split(' ').zip_eq(written.split(' ')).filter(|(a, b)| a != b)
        {
            let sats =
                |word: &str| (word.trim_end_matches(',').parse::<f64>().unwrap() * 1e8).round();
            assert!(theirs.len() > 14 && sats(theirs) == sats(ours), "{path}: {theirs} {ours}");
        }
        for format in [Format::Compact, Format::Graphml] {
            assert_eq!(convert(&convert(&original, format), Format::Llm4tg), written, "{path}");
        }
        long += Encoding::Cl100kBase.count(&written);
        short += Encoding::Cl100kBase.count(&convert(&original, Format::Compact));
    }
    println!("compact takes {short} of LLM4TG's {long} tokens");
    assert!(short * 100 <= long * 33);
}

#[test]
#[ignore = "needs the real data"]
fn token_counts_are_the_authors() {
    let graphs = authors_graphs();
    for (path, row) in &graphs {
        for encoding in [Encoding::Cl100kBase, Encoding::O200kBase] {
            let tokens = encoding.count(&std::fs::read_to_string(path).unwrap());
            assert_eq!(tokens.to_string(), row[&encoding.to_string()], "{path}");
        }
    }
    let (path, row) = &graphs[0];
    assert_eq!(
        Home::new().json(&["tokens", "--text", path])["tokens"].to_string(),
        row["cl100k_base"]
    );
}

#[test]
#[ignore = "needs the real data"]
fn the_authors_folder_imports_with_the_features_of_its_index() {
    let summary = Home::new().json(&["references", "import", &data("llm4tg")]);
    assert_eq!((&summary["graphs"], &summary["feature_rows"]), (&20.into(), &20.into()));
    assert_eq!(summary["subgraph"]["extraction"], "basd");
}

#[test]
#[ignore = "needs the real data"]
fn the_features_have_babds_names_and_a_real_rows_values() {
    let header = std::fs::read_to_string(data("evaluation/babd13_header.csv")).unwrap();
    let ours = COLUMNS.iter().map(|column| column.name).join(",");
    assert_eq!(header.trim(), format!("account,SW,{ours},label"));

    // The row's graph: dust to a hub, all of whose transactions pay it back.
    let star = (2..4000).map(|number| transaction(number, &[("hub", 9)], &[("hub", 8)]));
    let first = transaction(1, &[("root", 546), ("hub", 9)], &[("hub", 8)]);
    let ledger = Ledger::new(star.chain([first]).collect_vec());
    let found = features::of_address(&ledger, ledger.find_address("root").unwrap()).features;
    let expected = std::fs::read(data("evaluation/expected.json")).unwrap();
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    let values = expected["feature_check_star"]["values"].as_object().unwrap();
    assert_eq!(values.len(), 7);
    for (name, value) in values {
        assert!((found.get(name).unwrap() - value.as_f64().unwrap()).abs() < 1e-12, "{name}");
    }
}

#[test]
#[ignore = "needs the real data, and Python with networkx"]
fn networkx_opens_each_export_with_its_values_and_gaps() {
    let (home, from) = (Home::new(), data("chain/wannacry"));
    let show = ["show", RANSOM, "--from", &from, "--max-nodes", "400"];
    let edges = home.json(&show)["edges"].as_array().unwrap().clone();
    let sats: u64 = edges.iter().map(|edge| edge["sats"].as_u64().unwrap()).sum();
    for extension in ["graphml", "gexf", "gml"] {
        let file = home.write(&format!("graph.{extension}"), "");
        home.text(&[&show[..], &["--output", &file]].concat());
        let expected = json!({"nodes": 400, "edges": edges.len(), "sats": sats, "seed": RANSOM});
        let mut found = networkx(&["summary", &file]);
        let notes = found.as_object_mut().unwrap().remove("notes").unwrap();
        assert!(found == expected && notes.to_string().contains("cap of 400"), "{found} {notes}");
    }
    let (ours, theirs) = (home.path().join("graph.graphml"), home.write("resaved.graphml", ""));
    networkx(&["resave", ours.to_str().unwrap(), &theirs]);
    assert_eq!(home.text(&["show", &theirs]), home.text(&show));
}

#[test]
#[ignore = "needs the real data, and Python with networkx and scipy"]
fn the_structural_features_are_those_of_networkx() {
    for (seed, set) in
        [(RANSOM, "chain/wannacry"), (EARLY, "chain/bitcoin-etl/blocks-0-59999.jsonl.gz")]
    {
        let (home, from) = (Home::new(), data(set));
        let file = home.write("tree.graphml", "");
        let tree =
            ["--extraction", "basd", "--hops", "4", "--max-nodes", "3001", "--output", &file];
        home.text(&[&["show", seed, "--from", &from], &tree[..]].concat());
        let (ours, theirs) =
            (home.json(&["features", seed, "--from", &from]), networkx(&["features", &file]));
        assert_eq!(theirs.as_object().unwrap().len(), 16);
        for (name, value) in theirs.as_object().unwrap() {
            assert!(
                (ours[name].as_f64().unwrap() - value.as_f64().unwrap()).abs() < 1e-8,
                "{name}"
            );
        }
    }
}
