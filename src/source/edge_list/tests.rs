use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn edges(text: &str) -> String {
    let list = EdgeList::parse(text.into()).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    list.graph.edges().map(|(a, b)| format!("{}-{}", list.name(a), list.name(b))).join(" ")
}

fn refusal(text: &str) -> String {
    EdgeList::parse(text.into()).unwrap_err().to_string()
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    for text in [
        "1 2\n2 10\n",
        "10\t2\n\n  2   1  \n1 2\n1 1",
        "# nodes: 3\n% comment\n1 2 # first\n2 10\n",
        "Source,Target\n1,2\n,\n2, 10\n",
        "Payments of 26 January\n\n\"FROM\";\"TO\";\"BTC\"\n\"1\";\"2\";0,5\n\"2\";\"10\";1\n",
        ",weight,source,target\n0,7,1,2\n1,7,2,10\n",
        "```\n1.0 2.0\n2.000000e+00 1.000000e+01\n```\n",
        "left|right\n1|2\n2|10\n",
        "Day 26 of January\n1 2\n2 10\n",
        "1 2 {}\n2 10 {'weight': 3, 'kind': 'a'}\n",
    ] {
        assert_eq!(edges(text), "1-2 2-10", "{text:?}");
    }
}

#[test]
fn nodes_can_be_names_or_huge_numbers() {
    assert_eq!(edges("from,to\nSilk Road,bc1q\n\"A, Ltd\",bc1q\n"), "A, Ltd-bc1q Silk Road-bc1q");
    assert_eq!(edges("18446744073709551615 7\n"), "7-18446744073709551615");
    let list = EdgeList::parse("b c\na b\n".into()).unwrap();
    assert_eq!(["a", "c", "d"].map(|name| list.node_of(name)), [Some(0), Some(2), None]);
}

#[test]
fn what_is_left_out_is_noted() {
    let notes = EdgeList::parse("one two three\n1 2 9\n".into()).unwrap().notes;
    assert!(notes[0].contains("up to line 1") && notes[1].contains("no weights"), "{notes:?}");
}

#[test]
fn a_bad_line_is_refused_with_its_number() {
    for (text, expected) in [
        ("1 2\n\n3\n", "line 3: an edge needs two nodes, not `3`"),
        ("1 2\n2 x\n3 y\n", "line 2: `x` is not a node's number"),
        ("1 x\n2 3\n", "line 1: `x` is not a node's number"),
        ("7\n2 3\n", "line 1: an edge needs two nodes, not `7`"),
        ("1 2\n-2 3\n", "line 2: `-2` is not a node's number"),
        ("1,2\n2,\n", "line 2: an edge needs two nodes, not `2,`"),
        ("1,2\n#N/A,3\n", "line 2: an edge needs two nodes, not `#N/A,3`"),
        ("1.000 2\n", "line 1: `1.000` is not a node's number"),
        ("1 2\n2 1.2E+11\n", "line 2: `1.2E+11` is not a node's number"),
        ("1 2\n2 3 4\n", "line 2: it has 3 columns, but the first edge has 2"),
    ] {
        assert_eq!(refusal(text), expected);
    }
    let long = "1 2\n".repeat(300_000) + "oops\n";
    assert!(refusal(&long.repeat(2)).starts_with("line 300001: "));
}

#[test]
fn an_empty_graph_says_so() {
    for text in ["", "\n# none\n", "source,target\n", "1 1\n"] {
        assert!(refusal(text).starts_with("the graph is empty"), "{text:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_list_is_read_or_refused_in_one_line(
        damage in prop::collection::vec((0..30usize, "[0-9 \t\n,;\"#{éx-]{0,3}"), 1..6),
    ) {
        let mut text = "Title\nsource,target\n1,2\n2,3\n3,1\n".chars().map(String::from).collect_vec();
        damage.into_iter().for_each(|(at, new)| text[at] = new);
        match EdgeList::parse(text.concat()) {
            Ok(list) => {
                prop_assert!(list.graph.nodes().all(|n| list.node_of(&list.name(n)) == Some(n)));
            }
            Err(error) => prop_assert_eq!(error.to_string().lines().count(), 1),
        }
    }
}
