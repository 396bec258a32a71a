use hoplens::chain::sketch::{address, transaction};
use hoplens::llm::references::ReferenceSet;
use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::gaps;
use crate::replay::{Dialect, Replay, Response};
use crate::support::Home;

const GRAPH: &str = "Layer 0: 1 address nodes
n0 address: {in_degree: 1, out_degree: 0, in_value: 0.5, out_value: 0, time_range: 0}
";

fn opened(summary: &Value) -> ReferenceSet {
    let set = ReferenceSet::open(summary["folder"].as_str().unwrap().as_ref()).unwrap();
    assert_eq!(set.problems, [""; 0]);
    set
}

/// Each reference's class, whether it has a graph, and its `S3`.
fn contents(summary: &Value) -> Vec<(&'static str, bool, Option<f64>)> {
    let references = opened(summary).references.into_iter();
    references
        .map(|r| (r.class.name(), r.graph.is_some(), r.features.and_then(|f| f.get("S3"))))
        .collect()
}

fn babd(rows: &[(&str, &str, &str)]) -> String {
    let rows = rows.iter().map(|(name, s3, label)| format!("{},SA,{s3},{label}\n", address(name)));
    format!("account,SW,S3,label\n{}", rows.format(""))
}

#[test]
fn a_folder_and_a_csv_make_one_set_and_what_is_bad_is_named() {
    let home = Home::new();
    for (class, name) in [("Ponzi", "a"), ("pool", "twice"), ("exchange", "twice")] {
        home.write(&format!("basd/subgraph/{class}/{}.llm4tg", address(name)), GRAPH);
    }
    home.write("basd/subgraph/pool/cut.graphml", "<graphml><graph");
    home.write("basd/subgraph_summary.csv", "address,label,nodes\n");
    let rows = [("a", "0.5", "3"), ("b", "-1", "11"), ("c", "x", "6"), ("d", "1", "12")];
    home.write("babd.csv", babd(&[&rows[..], &[("e", "1", "0"), ("e", "1", "2")]].concat()));
    let summary = home.json(&["references", "import", "basd", "babd.csv"]);
    assert_eq!(contents(&summary), [("ponzi", true, Some(0.5)), ("tumbler", false, Some(-1.0))]);
    let gaps = gaps(&summary);
    for part in
        ["cut.graphml", "babd.csv line 4: S3", "two classes", "other kinds", "no references for"]
    {
        assert!(gaps.contains(part), "{part}: {gaps}");
    }
    assert_eq!(home.json(&["references", "list"])["sets"][0], summary);
}

#[test]
fn a_csv_as_spreadsheets_save_it_gives_the_same_rows() {
    let (home, clean) = (Home::new(), babd(&[("a", "-0.25", "3"), ("b", "1e-05", "Mining Pool")]));
    let semicolons = clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n;;;\r\n");
    for text in
        [clean.clone(), format!("\u{feff}My export\r\n{semicolons}"), clean.replace(',', "\t")]
    {
        let summary = home.json(&["references", "import", &home.write("rows.csv", text)]);
        assert_eq!(
            contents(&summary),
            [("exchange", false, Some(-0.25)), ("pool", false, Some(1e-5))]
        );
    }
}

#[test]
fn a_number_that_could_be_grouped_is_refused() {
    let home = Home::new();
    for (cells, cause) in [("2,471;1", "S1-6: `2,471` is ambiguous"), ("2.471;0,5", "mix commas")] {
        let file =
            home.write("rows.csv", format!("Account;Label;s1_6;S3\n{};3;{cells}", address("a")));
        assert!(home.error(&["references", "import", &file], 1).contains(cause));
    }
}

#[test]
fn the_draw_from_a_large_csv_does_not_depend_on_its_order() {
    let home = Home::new();
    let numbers = (0..40).map(|number| number.to_string()).collect_vec();
    let mut rows = numbers.iter().map(|number| (&**number, &**number, "3")).collect_vec();
    let mut draw = |seed| {
        rows.reverse();
        let file = home.write("rows.csv", babd(&rows));
        contents(&home.json(&[
            "references",
            "import",
            &file,
            "--per-class",
            "4",
            "--rng-seed",
            seed,
        ]))
    };
    let [first, again, other] = ["1", "1", "2"].map(&mut draw);
    assert!(first == again && first != other && first.len() == 4);
}

#[test]
fn a_set_is_never_overwritten_or_left_in_part() {
    let home = Home::new();
    let good = home.write("good.csv", babd(&[("a", "1", "3")]));
    let bad = home.write("bad.csv", babd(&[("a", "x", "3")]));
    let summary = home.json(&["references", "import", &good, "--name", "mine"]);
    let refusal = |file, name| home.error(&["references", "import", file, "--name", name], 1);
    assert!(
        refusal(&good, "mine").contains("is taken") && refusal(&good, "../up").contains("letters")
    );
    assert!(refusal(&bad, "other").contains("bad.csv line 2"));
    assert_eq!(home.path().join("data/references").read_dir().unwrap().count(), 1);
    assert_eq!(contents(&summary).len(), 1);

    home.write("data/references/mine/set.toml", "version = 99\nnovelty = true");
    assert!(gaps(&home.json(&["references", "list"])).contains("a newer hoplens"));
    home.text(&["references", "remove", "mine"]);
    assert_eq!(home.path().join("data/references").read_dir().unwrap().count(), 0);
}

/// Two used and one unused ransom address, and an exchange's.
fn labelled_world() -> (Home, Replay) {
    let paid = |(n, name)| {
        transaction(n, &[(address("payer").as_str(), 9)], &[(address(name).as_str(), 8)])
    };
    let server =
        Replay::new(Dialect::Blockstream, (1..).zip(["r1", "r2", "x"]).map(paid).collect());
    let labels =
        [("r1", "ransomware"), ("r2", "Ransomware"), ("r3", "extortion"), ("x", "exchange")];
    let rows = labels.map(|(name, category)| format!("{},{category}\n", address(name)));
    let home = Home::new();
    home.write("config.toml", server.config());
    home.write("known.csv", format!("address,category\n{}", rows.concat()));
    (home, server)
}

#[test]
fn a_plan_fetches_nothing_and_a_build_passes_over_unused_addresses() {
    let (home, server) = labelled_world();
    let build = ["references", "build", "--from", "replay", "--per-class", "2"];
    assert!(home.error(&build, 1).contains("no labels are loaded"));
    let plan = home.text(&[&build[..], &["--labels", "known.csv", "--dry-run"]].concat());
    for part in ["2 blackmail, 1 exchange", &server.host(), "180 in all", "darknet market"] {
        assert!(plan.contains(part), "{part}: {plan}");
    }
    assert!(server.requests().is_empty());
    for more in [&["--labels", "known.csv"][..], &["--extraction", "basd"]] {
        home.text(&["labels", "add", "known.csv"]);
        let summary = home.json(&[&build[..], more].concat());
        assert_eq!((&summary["graphs"], &summary["feature_rows"]), (&3.into(), &3.into()));
        let set = opened(&summary);
        let graph = set.references[0].graph.as_ref().unwrap().load().unwrap();
        assert_eq!((graph.node_count(), graph.seed().in_sats.0), (7, 8));
        assert_eq!(set.manifest.subgraph.extraction.to_string() == "basd", more[1] == "basd");
    }
}

#[test]
fn a_reference_that_the_server_fails_on_is_named_and_the_rest_are_kept() {
    let (home, server) = labelled_world();
    let list = format!("address;class\n{};ponzi\n{};pool\n", address("r1"), address("x"));
    server.misbehave(|request| {
        request.target.contains(address("r1").as_str()).then(|| Response::new(400, "no"))
    });
    let args = ["references", "build", &home.write("list.csv", list), "--from", "replay", "--json"];
    let output = home.run(&args).assert().code(3).get_output().stdout.clone();
    let summary: Value = serde_json::from_slice(&output).unwrap();
    assert!(matches!(contents(&summary)[..], [("pool", true, Some(_))]));
    assert!(gaps(&summary).contains(address("r1").as_str()));
}

#[test]
fn a_set_from_the_demo_is_marked_as_simulated() {
    let args = ["references", "build", "--from", "demo", "--per-class", "1", "--hops", "1"];
    assert!(opened(&Home::new().json(&args)).manifest.simulated);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_csv_gives_only_finite_features(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, r#"[-,;"\r\n0-9eé]{0,5}"#), 1..4),
    ) {
        let mut bytes = babd(&[("a", "0.5", "3"), ("b", "1e9", "10")]).into_bytes();
        for (at, length, insert) in edits {
            let start = at.index(bytes.len());
            bytes.splice(start..(start + length).min(bytes.len()), insert.bytes());
        }
        let home = Home::new();
        home.write("features.csv", bytes);
        for reference in ReferenceSet::open(home.path()).into_iter().flat_map(|set| set.references) {
            prop_assert!(reference.features.unwrap().iter().filter_map(|(_, value)| value).all(f64::is_finite));
        }
    }
}
