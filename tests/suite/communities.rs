//! The `communities` command.

use std::fs;

use itertools::Itertools;
use serde_json::json;

use crate::support::{Home, data};

const RANSOM: &str = "12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw";
/// Two cliques of four, joined by one edge, and a pair apart.
const BARBELL: &str = "1 2\n1 3\n1 4\n2 3\n2 4\n3 4\n4 5\n5 6\n5 7\n5 8\n6 7\n6 8\n7 8\n20 30\n";

fn with_barbell() -> Home {
    let home = Home::new();
    home.write("g", BARBELL);
    home
}

fn read(home: &Home, name: &str) -> String {
    fs::read_to_string(home.path().join(name)).unwrap()
}

#[test]
fn an_edge_list_gives_figures_membership_and_exports() {
    let home = with_barbell();
    let saving = ["--membership", "m", "--export", "c.csv", "--export", "c.gexf", "--plots", "p"];
    let found = home.json(&[&["communities", "--edges", "g"][..], &saving].concat());
    for (field, value) in [("nodes", 10), ("edges", 14), ("communities", 3), ("cut_off", 1)] {
        assert_eq!(found[field], value, "{field}");
    }
    let modularity = 13.0 / 14.0 - (2.0 * 169.0 + 4.0) / 784.0;
    assert!((found["modularity"].as_f64().unwrap() - modularity).abs() < 1e-12);
    assert!((found["mean_conductance"].as_f64().unwrap() - 2.0 / 39.0).abs() < 1e-12);
    assert_eq!((&found["labels_checked"], &found["illegal_share"]), (&json!(false), &json!(null)));
    assert_eq!(read(&home, "m"), "1 0\n2 0\n3 0\n4 0\n5 1\n6 1\n7 1\n8 1\n20 2\n30 2\n");
    assert_eq!(read(&home, "c.csv").lines().count(), 11);
    assert_eq!(read(&home, "c.gexf").matches("<edge ").count(), 14);
    assert!(read(&home, "p/size-by-rank.svg").contains("Not checked"));
}

#[test]
fn a_ring_is_cut_alike_for_any_line_order_and_thread_count() {
    let home = Home::new();
    let memberships = [(1, "1"), (7, "8"), (13, "2")].map(|(stride, threads)| {
        let lines = (0..30).map(|line| line * stride % 30).map(|n| format!("{} {n}", (n + 1) % 30));
        home.write("g", lines.collect_vec().join("\n"));
        home.text(&["communities", "--edges", "g", "--threads", threads, "--membership", "m"]);
        read(&home, "m")
    });
    assert!(memberships.iter().all_equal() && memberships[0].lines().count() == 30);
}

#[test]
fn of_two_triangles_and_a_lone_wallet_only_the_labelled_one_is_illegal() {
    let home = Home::new();
    let economy = hoplens::demo::economy();
    let names = economy.actors.iter().map(|actor| actor.address.as_str()).collect_vec();
    let payments = [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3), (6, 6)];
    let lines = payments.iter().enumerate().map(|(at, &(payer, payee))| {
        let coin = |who: usize, value| json!({"scriptpubkey_address": names[who], "value": value});
        let input =
            json!({"txid": format!("{:064}", at + 100), "vout": 0, "prevout": coin(payer, 9000)});
        json!({"txid": format!("{:064}", at + 1), "vin": [input], "vout": [coin(payee, 8000)]})
    });
    home.write("t.jsonl", lines.collect_vec().iter().join("\n"));
    home.write("l.csv", format!("address,category\n{},ransomware\n", names[4]));
    for method in ["louvain", "leiden", "label-propagation"] {
        let found = home.json(&[
            "communities",
            "--from",
            "t.jsonl",
            "--labels",
            "l.csv",
            "--method",
            method,
        ]);
        assert_eq!((&found["communities"], &found["cut_off"]), (&json!(3), &json!(3)));
        let [illegal] = &found["illegal"].as_array().unwrap()[..] else { panic!("{found}") };
        assert_eq!((&illegal["size"], &illegal["listed"]), (&json!(3), &json!([names[4]])));
        assert_eq!(found["illegal_share"], 1.0 / 3.0);
    }
    let unlabelled = home.run(&["communities", "--from", "t.jsonl"]).output().unwrap();
    assert!(String::from_utf8(unlabelled.stdout).unwrap().contains("not checked"));
    assert!(String::from_utf8(unlabelled.stderr).unwrap().contains("no labels are loaded"));
}

#[test]
fn the_demo_is_marked_and_shows_its_evidence() {
    let text = Home::new().text(&["communities", "--from", "demo"]);
    for part in ["edges, simulated", "3 listed addresses among", "Simulated list, 2023-05-01"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn a_local_method_names_the_seeds_community() {
    for method in ["ppr", "heat-kernel"] {
        let found = with_barbell().json(&[
            "communities",
            "--edges",
            "g",
            "--method",
            method,
            "--seed",
            "7",
        ]);
        assert_eq!(found["members"], json!(["5", "6", "7", "8"]));
        assert_eq!(
            (&found["modularity"], &found["mean_conductance"]),
            (&json!(null), &json!(1.0 / 13.0))
        );
    }
}

#[test]
fn a_comparison_has_every_method_and_its_plots() {
    let home = with_barbell();
    let found = home.json(&["communities", "--edges", "g", "--compare", "--plots", "p"]);
    let methods = found["methods"].as_array().unwrap();
    let of = |name: &str| methods.iter().find(|score| score["method"] == name).unwrap();
    assert_eq!(methods.len(), 10);
    // With the paper's cliques of two, the communities are the components.
    assert_eq!(
        (&of("cpm")["communities"], &of("cpm")["mean_conductance"]),
        (&json!(2), &json!(0.0))
    );
    assert_eq!(of("ppr")["communities"], 10, "one for each node, since there are under 100");
    for plot in ["time", "overlapping-modularity", "conductance"] {
        assert!(read(&home, &format!("p/{plot}.svg")).contains("bigclam"));
    }
    let disjoint = read(&home, "p/modularity.svg");
    assert!(disjoint.contains("leiden") && !disjoint.contains("bigclam"));
}

#[test]
fn a_costly_method_is_announced_left_out_or_refused() {
    let home = with_barbell();
    let found = home.json(&[
        "communities",
        "--edges",
        "g",
        "--compare",
        "--method",
        "cpm",
        "--max-seconds",
        "0",
    ]);
    assert!(found["methods"] == json!([]) && found["gaps"].to_string().contains("cpm needs about"));
    home.write("config.toml", "[communities.parameters]\nnotice_seconds = 0");
    let run = home.run(&["communities", "--edges", "g"]).output().unwrap();
    assert!(run.status.success() && run.stderr.starts_with(b"note: louvain needs about 1 second"));
    home.write("config.toml", "[communities.parameters]\nmax_megabytes = 0");
    assert!(home.error(&["communities", "--edges", "g"], 1).contains("max_megabytes"));
}

#[test]
fn bad_input_gets_one_clear_line() {
    let home = with_barbell();
    home.write("bad", "1 2\r\n2 three\r\n");
    home.write("empty", "");
    home.write("c.toml", "[communities.parameters]\ncpm_clique_size = 1");
    for (args, status, cause) in [
        ("bad", 1, "bad: line 2: `three`"),
        ("empty", 1, "empty: it is empty"),
        ("absent", 1, "absent: No such file"),
        ("g --method ppr", 2, "--seed"),
        ("g --method ppr --seed 9", 1, "9 is not in the graph"),
        ("g --method cpm,demon", 2, "--compare"),
        ("g --export out.txt", 2, ".csv, .json or .gexf"),
        ("g --membership ./g", 2, "would be overwritten"),
        ("g --config c.toml", 1, "line 2: "),
    ] {
        let args = ["communities", "--edges"].into_iter().chain(args.split(' ')).collect_vec();
        let error = home.error(&args, status);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
#[ignore = "needs the real data"]
fn the_wannacry_addresses_make_their_communities_illegal() {
    let (from, labels) = (data("chain/wannacry"), data("labels/tagpacks/ransomware.yaml"));
    let found = Home::new().json(&["communities", "--from", &from, "--labels", &labels]);
    let illegal = found["illegal"].as_array().unwrap();
    let listed = illegal.iter().flat_map(|one| one["listed"].as_array().unwrap()).collect_vec();
    assert!(listed.len() == 3 && listed.contains(&&json!(RANSOM)), "{found}");
}

#[test]
#[ignore = "needs the real data"]
fn a_real_graph_reaches_the_peers_modularity_with_any_seed() {
    let edges = data("graphs/orbitaal-2009-2010.edges");
    // The best peer reaches 0.8987, and NetworKit's label propagation 0.7884.
    for (method, least) in [("louvain", 0.8967), ("leiden", 0.8967), ("label-propagation", 0.7884)]
    {
        for seed in ["1", "2", "3"] {
            let found = Home::new().json(&[
                "communities",
                "--edges",
                &edges,
                "--method",
                method,
                "--rng-seed",
                seed,
            ]);
            assert_eq!(found["nodes"], 48_074);
            assert!(found["modularity"].as_f64().unwrap() >= least, "{found}");
        }
    }
}

macro_rules! agree_with_peers {
    ($($check:ident),*) => {
        mod peers {
            $(
                #[test]
                #[ignore = "needs Python with igraph, networkit, cdlib, gensim and scikit-learn"]
                fn $check() {
                    super::check_against_peers(stringify!($check));
                }
            )*
        }
    };
}

agree_with_peers!(measures, moves, spectral, node2vec, cpm, overlapping, local);

fn check_against_peers(check: &str) {
    let home = Home::new();
    let mut python = std::process::Command::new("python3");
    python.args(["-c", include_str!("community_peers.py"), env!("CARGO_BIN_EXE_hoplens"), check]);
    python.env("HOPLENS_HOME", home.path()).env("PYTHONHASHSEED", "1").current_dir(home.path());
    assert!(python.status().unwrap().success());
}
