use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::chain::sketch::{transaction, txid};
use crate::subgraph::sketch::{around, payments};
use crate::subgraph::{NodeId, Sampler};

const READABLE: [Format; 3] = [Format::Llm4tg, Format::Compact, Format::Graphml];

/// A sample as the authors leave it: the headers and id lists name nodes that are gone.
const SAMPLED: &str = "\
Layer 0: 1 address nodes
n0 address: {in_degree: 1, out_degree: 0, in_value: 6e-06, out_value: 0, time_range: 0}
Layer 1: 2 transaction nodes
n2 transaction: {in_degree: 0, out_degree: 9, in_value: 0, out_value: 50.0, in_nodes: [], out_nodes: [n7, n0, n3, n4, n5]}
Layer 2: 4 address nodes
n4 address: {in_degree: 1, out_degree: 2, in_value: 0.3, out_value: 0.25, time_range: 86400}
";

/// As igraph writes BASD's attributes: every one on every node, and each number as a float.
const BASD: &str = r#"<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="a" for="node" attr.name="address"/><key id="i" for="node" attr.name="tx_inputs_count"/>
<key id="o" for="node" attr.name="tx_outputs_count"/><key id="v" attr.name="tx_inputs_value"/>
<key id="w" for="node" attr.name="tx_outputs_value"><default>0</default></key>
<key id="e" for="edge" attr.name="value"/><key id="t" for="edge" attr.name="time"/>
<graph id="G" edgedefault="directed"><desc>a tree</desc>
<node id="n1"><data key="a"></data><data key="i">150</data><data key="o">2.0</data>
  <data key="v">1.5</data><data key="w">1.4999</data></node>
<edge source="n0" target="n1"><data key="e">0.1</data><data key="t">1.6e+09</data></edge>
<node id="n0"><data key="a">seed</data><data key="i">NaN</data></node><node id="n9"/>
<edge source="n0" target="n1"><data key="e">0.2</data><data key="t">1600000000</data></edge>
<edge source="n1" target="n0"><data key="e">5.46e-06</data><data key="t">1600000060</data></edge>
</graph></graphml>"#;

fn converted(text: &str, format: Format) -> String {
    export(&Sample::whole(read(text).unwrap()), format, &[])
}

#[test]
fn a_sampled_file_keeps_its_counts_and_dangling_ids_through_each_format() {
    for format in READABLE {
        assert_eq!(converted(&converted(SAMPLED, format), Format::Llm4tg), SAMPLED, "{format}");
    }
    assert!(converted(SAMPLED, Format::Compact).contains("\n2 0 9 0 -5000000000 >7,0,3-5\n"));
    assert_eq!(read(SAMPLED).unwrap().gaps(), [Gap::missing("the file holds 3 of 7 nodes")]);
}

#[test]
fn sampling_keeps_the_figures_and_names_only_kept_nodes() {
    let sample = Sampler::new(read(SAMPLED).unwrap(), 1).sample(1, &[NodeId(2)]);
    let text = render(&sample, Format::Llm4tg);
    assert_eq!(text.line(2), Some(("Layer 1: 2 transaction nodes", Subject::Layer(1))));
    assert_eq!((text.line_of(Subject::Node(NodeId(2))), text.line_count()), (Some(3), 4));
    assert!(text.text().ends_with("out_value: 50.0, in_nodes: [], out_nodes: [n0]}\n"));
}

#[test]
fn text_as_editors_save_it_reads_the_same() {
    let saved = format!(
        "\u{feff}# mine\n\n{}",
        SAMPLED.replace('\n', " \r\n\r\n").replace(": ", ": \u{a0}")
    );
    assert_eq!(converted(&saved.replace("0.3,", "0.30000000000000004,"), Format::Llm4tg), SAMPLED);
}

#[test]
fn basd_graphml_gives_layers_and_figures() {
    let expected = "Layer 0: 1 address nodes
n0 address: {in_degree: 1, out_degree: 1, in_value: 5.46e-06, out_value: 0.3, time_range: 60}
Layer 1: 1 transaction nodes
n1 transaction: {in_degree: 150, out_degree: 2, in_value: 1.5, out_value: 1.4999, in_nodes: [n0], out_nodes: [n0]}
";
    assert_eq!(converted(BASD, Format::Llm4tg), expected);
    let subgraph = read(BASD).unwrap();
    assert_eq!(subgraph.seed().address(), Some("seed"));
    assert!(matches!(subgraph.gaps(), [gap] if gap.summary.contains("path to n0: 1 node")));
}

#[test]
fn a_broken_file_names_its_fault() {
    let huge_range = converted(SAMPLED, Format::Compact).replace("3-5", "3-4000000000");
    for (text, cause) in [
        (SAMPLED.replace("86400}", "86"), "line 6: the line is cut off"),
        (SAMPLED.replace("0.25", "-1"), "line 6: `-1` is not an amount"),
        (SAMPLED.replace("in_degree: 0, ", ""), "line 4: `in_degree` is missing"),
        (SAMPLED.replace("n4 address", "n0 address"), "n0 appears twice"),
        (SAMPLED.replace("Layer 2", "Layer 4"), "line 5: layer 4 comes before layer 2"),
        (SAMPLED.replace("n7", "n2"), "n2 is linked to n2"),
        (huge_range, "limit of 20,000,000 ids"),
        (BASD.replace("</graph>", ""), "line 13: "),
        (BASD.replace("n0", "n5"), "the seed must be n0"),
        (BASD.replace("\"directed", "\"undirected"), "undirected"),
        (BASD.replace("tx_inputs_count", "weight"), "n1: a transaction needs `tx_inputs_count`"),
        ("{\"txs\": []}".into(), "not a graph"),
        (" \n".into(), "holds no graph"),
    ] {
        let error = format!("{:#}", read(&text).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn deep_nesting_and_entities_do_no_harm() {
    let nested = format!("{}{}", "<x>".repeat(50_000), "</x>".repeat(50_000));
    for place in ["<desc>", "<graph id", "<data key=\"a\">seed"] {
        let text = BASD.replace(place, &format!("{nested}{place}"));
        assert!(read(&text).is_ok_and(|graph| graph.node_count() == 2), "{place}");
    }
    let entity = r#"<!DOCTYPE graphml [<!ENTITY a SYSTEM "secret.txt">]><graphml "#;
    assert!(read(&BASD.replace("<graphml ", entity).replace("seed", "&a;")).is_err());
}

#[test]
fn a_model_sees_no_address_or_txid_in_any_format() {
    let sample = Sample::whole(around("secret", vec![transaction(1, &[], &[("secret", 5)])]));
    let names = |text: &str| ["secret", &txid(1).to_string()].map(|name| text.contains(name));
    for format in Format::ALL {
        assert_eq!(names(render(&sample, format).text()), [false; 2], "{format}");
        assert_eq!(names(&export(&sample, format, &[])), [!format.is_layered(); 2], "{format}");
    }
}

#[test]
fn gaps_reach_every_export_and_come_back() {
    let sample = Sample::whole(around("a0", payments(5, 1)));
    let gaps = [Gap::failure("25 of 260 came").about("<a> & \"b\""), Gap::limit("the cap")];
    for format in Format::ALL {
        assert!(export(&sample, format, &gaps).contains("25 of 260 came"), "{format}");
    }
    for format in READABLE {
        assert_eq!(read(&export(&sample, format, &gaps)).unwrap().gaps(), gaps, "{format}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_sample_converts_back_to_the_same_llm4tg(graph in 0..1000u64, target in 1..80usize) {
        let sample = Sampler::new(around("a0", payments(30, graph)), 1).sample(target, &[]);
        let expected = render(&sample, Format::Llm4tg).into_text();
        for format in READABLE {
            prop_assert_eq!(&converted(&export(&sample, format, &[]), Format::Llm4tg), &expected);
        }
    }

    #[test]
    fn a_fitted_sample_is_within_budget_and_the_next_is_not(
        graph in 0..1000u64,
        budget in 0..4000usize,
        format in prop::sample::select(&[Format::Llm4tg, Format::Compact][..]),
    ) {
        let sampler = Sampler::new(around("a0", payments(40, graph)), 1);
        let (pins, encoding) = (&[NodeId(20)], Encoding::Cl100kBase);
        let cost = |sample: &Sample| encoding.count(render(sample, format).text());
        match sampler.fit(budget, pins, cost) {
            Err(over) => prop_assert!(cost(&sampler.sample(1, pins)) > budget && over.tokens > budget),
            Ok(sample) => {
                let next = sampler.sample(sample.target().unwrap() + 1, pins);
                prop_assert!(cost(&sample) <= budget);
                prop_assert!(cost(&next) > budget || next.target() == sample.target());
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_gives_a_usable_graph(
        original in 0..4usize,
        edits in prop::collection::vec(
            (any::<prop::sample::Index>(), 0..9usize, r#"[0-9]{1,20}|[-n:,<>/\[\]" \né]{0,2}"#),
            1..3,
        ),
    ) {
        let mut text = READABLE.get(original).map_or(BASD.into(), |&to| converted(SAMPLED, to));
        for (at, length, insert) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), &insert);
        }
        if let Ok(subgraph) = read(&text) {
            let whole = Sample::whole(subgraph);
            prop_assert!(Sampler::new(whole.subgraph().clone(), 1).sample(2, &[]).node_count() > 0);
            let expected = export(&whole, Format::Llm4tg, &[]);
            prop_assert_eq!(converted(&export(&whole, Format::Compact, &[]), Format::Llm4tg), expected);
        }
    }
}
