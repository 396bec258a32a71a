use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::chain::sketch::{transaction, txid};
use crate::chain::{Ledger, Records, ReportedHistory, Sats, Transaction};

const FULL: Reach = Reach { extraction: Extraction::Full, ..Reach::BASD };

fn grown(records: impl Into<Records>, reach: Reach) -> Subgraph {
    let ledger = Ledger::new(records);
    extract(&ledger, ledger.find_address("seed").unwrap(), None, reach)
}

fn figures(node: &Node) -> (u32, u32, u64, u64) {
    (node.in_degree, node.out_degree, node.in_sats.0, node.out_sats.0)
}

fn summaries(subgraph: &Subgraph) -> String {
    subgraph.gaps().iter().join("; ")
}

/// The seed pays b twice in one transaction, and b pays it back.
fn round_trip() -> Vec<Transaction> {
    vec![
        transaction(1, &[("seed", 60), ("seed", 40)], &[("b", 30), ("b", 20), ("seed", 45)]),
        transaction(4, &[("b", 30)], &[("seed", 29)]),
    ]
}

#[test]
fn an_address_counts_summed_edges_and_a_transaction_its_coins() {
    let subgraph = grown(round_trip(), FULL);
    assert_eq!(figures(subgraph.seed()), (2, 1, 74, 100));
    assert_eq!(subgraph.seed().time_range(), Some(1800));
    assert_eq!(figures(subgraph.find_address("b").unwrap()), (1, 1, 50, 30));
    let first = subgraph.find_transaction(txid(1)).unwrap();
    assert_eq!(figures(first), (2, 3, 100, 95));
    assert_eq!((first.in_nodes(), first.out_nodes()), (&[NodeId(0)][..], &[0, 3].map(NodeId)[..]));
}

#[test]
fn a_basd_tree_keeps_only_the_link_that_found_each_node() {
    let tree = grown(round_trip(), Reach::BASD);
    assert_eq!(figures(tree.find_address("b").unwrap()), (1, 0, 30, 0));
    assert_eq!(figures(tree.seed()), (2, 1, 74, 60));
    assert!(summaries(&tree).contains("BASD tree"));

    let ledger = Ledger::new(sketch::payments(2000, 1));
    let tree = extract(&ledger, ledger.find_address("a0").unwrap(), None, Reach::BASD);
    let links = tree.edges().map(|edge| (edge.from.min(edge.to), edge.from.max(edge.to)));
    assert_eq!((tree.node_count(), links.unique().count()), (3001, 3000));
}

#[test]
fn a_hub_cannot_take_all_of_a_cut_layer() {
    let names = (0..50).map(|number| format!("x{number}")).collect_vec();
    let many = names.iter().zip(100..).map(|(name, sats)| (name.as_str(), sats)).collect_vec();
    let transactions = vec![
        transaction(1, &[("seed", 9000)], &many),
        transaction(2, &[("seed", 3)], &[("c", 1), ("d", 2)]),
    ];
    let subgraph = grown(transactions, Reach { max_nodes: 8, ..FULL });
    let kept = subgraph.nodes().filter_map(Node::address).collect_vec();
    assert_eq!(kept, ["seed", "x47", "x48", "x49", "c", "d"]);
    assert_eq!(subgraph.layers()[2], Layer { size: 5, uncut: 52 });
    assert!(summaries(&subgraph).contains("cut layer 2 to 5 of 52 addresses"));
}

#[test]
fn a_cap_that_falls_between_layers_is_a_gap_and_one_that_cuts_nothing_is_not() {
    let gaps = |max_nodes| summaries(&grown(round_trip(), Reach { max_nodes, ..FULL }));
    assert!(gaps(3).contains("cut layer 2 to 0 of 1 address"));
    assert!(!gaps(4).contains("cap"));
}

#[test]
fn a_seed_alone_does_not_pass_for_unused() {
    let alone = grown(round_trip(), Reach { hops: 0, ..FULL });
    assert_eq!(figures(alone.seed()), (0, 0, 0, 0));
    assert!(summaries(&alone).contains("count none of its transactions"));
}

#[test]
fn absent_and_partial_histories_are_gaps() {
    let gaps = |totals: &[(&str, u64)]| {
        let mut records = Records::from(round_trip());
        let history =
            |&(name, total): &(&str, _)| (name.into(), ReportedHistory { total, as_of: None });
        records.coverage.histories = totals.iter().map(history).collect();
        summaries(&grown(records, FULL))
    };
    assert!(gaps(&[]).starts_with("the seed's history is not loaded"));
    assert!(gaps(&[("seed", 2)]).starts_with("no history is loaded for 1 of 2 addresses"));
    assert_eq!(gaps(&[("seed", 260), ("b", 2)]), "the seed has 2 of 260 transactions");
    assert!(gaps(&[("seed", 2), ("b", 3)]).starts_with("part of the history is loaded for 1 of 2"));
    assert_eq!(gaps(&[("seed", 2), ("b", 2)]), "");
}

#[test]
fn the_transaction_that_was_asked_for_survives_the_cap() {
    let ledger = Ledger::new(round_trip());
    let (seed, small) = (ledger.find_address("seed").unwrap(), ledger.find_transaction(txid(4)));
    let subgraph = extract(&ledger, seed, small, Reach { max_nodes: 2, ..FULL });
    assert_eq!(subgraph.node(NodeId(1)).unwrap().txid(), Some(txid(4)));
}

#[test]
fn importance_is_the_papers() {
    let (in_sats, out_sats) = (Sats(300_000_000), Sats(100_000_000));
    let node = Node { in_degree: 2, out_degree: 5, in_sats, out_sats, ..Node::blank(NodeId(9), 3) };
    assert!((node.importance() - (5f64.ln() + 2.0 * 8f64.ln()) / 4.0).abs() < 1e-12);
}

#[test]
fn a_node_is_removed_first_with_weight_one_over_its_importance() {
    let rich = transaction(1, &[("seed", 1 << 40)], &[("x", 1 << 40)]);
    let poor = transaction(2, &[("seed", 1)], &[("y", 1)]);
    let subgraph = std::sync::Arc::new(grown(vec![rich, poor], Reach { hops: 1, ..FULL }));
    let [high, low] = [1, 2].map(|id| subgraph.node(NodeId(id)).unwrap().importance());
    let keeps_rich = |seed| Sampler::new(subgraph.clone(), seed).sample(2, &[]).contains(NodeId(1));
    let share = (0..4000).filter(|&seed| keeps_rich(seed)).count() as f64 / 4000.0;
    assert!(high > 4.0 * low && (share - high / (high + low)).abs() < 0.02, "{share}");
}

#[test]
fn listed_addresses_take_half_the_target_and_the_rest_are_counted() {
    let subgraph = sketch::around("a0", sketch::payments(300, 1));
    let is_listed = |address: &str| address.ends_with('7');
    let listed =
        |sample: &Sample| sample.nodes().filter_map(Node::address).filter(|a| is_listed(a)).count();
    let all = listed(&Sample::whole(subgraph.clone()));
    let sampler = Sampler::new(subgraph, 1).favouring(is_listed);
    let sample = sampler.sample(20, &[]);
    assert!(all > 30 && (10..15).contains(&listed(&sample)), "{} of {all}", listed(&sample));
    assert_eq!(sample.listed_left_out(), all - listed(&sample));
    assert!(sample.gap().unwrap().summary.contains("listed addresses"));
    assert_eq!(sampler.sample(2 * all, &[]).listed_left_out(), 0);
}

fn ids(sample: &Sample) -> BTreeSet<NodeId> {
    sample.nodes().map(|node| node.id).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn samples_are_connected_nested_and_repeatable(
        (graph, draw) in (0..1000u64, 0..1000u64),
        (target, more) in (0..120usize, 0..30usize),
        pins in prop::collection::vec((0..150u32).prop_map(NodeId), 0..4),
    ) {
        let subgraph = sketch::around("a0", sketch::payments(60, graph));
        let sampler = || Sampler::new(subgraph.clone(), draw).favouring(|a| a.ends_with('3'));
        let sample = sampler().sample(target, &pins);
        prop_assert_eq!(ids(&sample), ids(&sampler().sample(target, &pins)));
        prop_assert!(ids(&sample).is_subset(&ids(&sampler().sample(target + more, &pins))));
        prop_assert!(sample.node_count() >= target.min(subgraph.node_count()));
        prop_assert!(pins.iter().all(|&pin| sample.contains(pin) || subgraph.node(pin).is_none()));
        prop_assert!(sample.contains(NodeId(0)));
        for node in sample.nodes().skip(1) {
            let ends = subgraph.edges_of(node.id).into_iter().flat_map(|edge| [edge.from, edge.to]);
            let mut kept = ends.filter(|&end| sample.contains(end));
            prop_assert!(kept.any(|end| subgraph.node(end).unwrap().layer + 1 == node.layer));
        }
    }

    #[test]
    fn the_order_of_transactions_does_not_matter(graph in 0..1000u64, max_nodes in 1..80usize) {
        let nodes = |transactions| {
            let ledger = Ledger::new(transactions);
            let seed = ledger.find_address("a0").unwrap();
            extract(&ledger, seed, None, Reach { max_nodes, ..FULL }).nodes().cloned().collect_vec()
        };
        let payments = sketch::payments(40, graph);
        let forwards = nodes(payments.clone());
        prop_assert!(forwards.len() <= max_nodes);
        prop_assert_eq!(forwards, nodes(payments.into_iter().rev().collect_vec()));
    }
}
