use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::*;
use crate::community::{Kind, Quality};
use crate::config::Config;

const MOVING: [Method; 3] = [Method::Louvain, Method::Leiden, Method::LabelPropagation];

/// The defaults, but for fewer walks: tests run without optimisation.
fn options(method: Method, settings: &str) -> Options {
    let config =
        Config::parse(&format!("[communities.parameters]\nnode2vec_walks = 5\n{settings}"));
    Options { method, seed: Some(0), ..config.unwrap().detection() }
}

fn found(graph: &Graph, options: &Options) -> Vec<Vec<u32>> {
    detect(graph, options, &Progress::default()).unwrap().iter().map(<[u32]>::to_vec).collect()
}

fn random_graph(nodes: u32, seed: u64, chance: impl Fn(u32, u32) -> f64) -> Graph {
    let mut rng = Rng::seed_from_u64(seed);
    let edges = (0..nodes).tuple_combinations().filter(|&(a, b)| rng.random_bool(chance(a, b)));
    Graph::from_edges(nodes as usize, edges)
}

/// Four groups of twenty.
fn planted(seed: u64) -> (Graph, Vec<Vec<u32>>) {
    let graph = random_graph(80, seed, |a, b| if a / 20 == b / 20 { 0.6 } else { 0.01 });
    (graph, (0..4).map(|group| (20 * group..20 * group + 20).collect()).collect())
}

fn cliques(nodes: usize, sets: &[&[u32]]) -> Graph {
    Graph::from_edges(nodes, sets.iter().flat_map(|set| set.iter().copied().tuple_combinations()))
}

fn jaccard(a: &[u32], b: &[u32]) -> f64 {
    let shared = a.iter().filter(|node| b.contains(node)).count();
    shared as f64 / (a.len() + b.len() - shared) as f64
}

#[test]
fn every_method_finds_planted_groups() {
    for (&method, seed) in Method::ALL.iter().cartesian_product(1..=3) {
        let (graph, groups) = planted(seed);
        // Two stray edges can make a triangle between groups, but hardly a clique of four.
        let found = found(&graph, &options(method, "cpm_clique_size = 4"));
        match method.kind() {
            Kind::Disjoint => assert_eq!(found, groups, "{method} {seed}"),
            Kind::Local => assert!(jaccard(&found[0], &groups[0]) == 1.0, "{method} {found:?}"),
            Kind::Overlapping => {
                for group in &groups {
                    let matched = found.iter().any(|set| jaccard(set, group) >= 0.8);
                    assert!(matched, "{method} {seed} {found:?}");
                }
            }
        }
    }
}

#[test]
fn overlapping_methods_put_a_shared_node_in_both_groups() {
    let sets: [&[u32]; 2] = [&[0, 1, 2, 3, 4, 5, 6], &[6, 7, 8, 9, 10, 11]];
    for method in [Method::Cpm, Method::Demon, Method::Bigclam] {
        assert_eq!(found(&cliques(30, &sets), &options(method, "")), sets, "{method}");
    }
}

#[test]
fn bigclam_keeps_apart_more_groups_than_one_node_may_join() {
    let groups = (0..30).map(|group| (6 * group..6 * group + 6).collect_vec()).collect_vec();
    let inner = groups.iter().flat_map(|group| group.iter().copied().tuple_combinations());
    let graph = Graph::from_edges(181, inner.chain((0..30).map(|group| (6 * group, 180))));
    let mut found = found(&graph, &options(Method::Bigclam, ""));
    found.iter_mut().for_each(|members| members.retain(|&node| node != 180));
    for group in &groups {
        assert!(found.iter().any(|members| jaccard(members, group) >= 0.8), "{found:?}");
    }
}

#[test]
fn neither_input_order_nor_threads_change_a_result() {
    let ring = (0..30).map(|node| (node, (node + 1) % 30)).collect_vec();
    let sparse = random_graph(60, 1, |_, _| 0.05).edges().collect_vec();
    for (&method, mut edges) in Method::ALL.iter().cartesian_product([ring, sparse]) {
        let nodes = edges.iter().map(|&(a, b)| a.max(b) as usize + 1).max().unwrap();
        let [one, eight] = [1, 8].map(|threads| {
            edges.shuffle(&mut Rng::seed_from_u64(threads as u64));
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| found(&Graph::from_edges(nodes, edges.clone()), &options(method, "")))
        });
        assert_eq!(one, eight, "{method}");
    }
}

#[test]
fn another_rng_seed_cuts_a_ring_elsewhere() {
    let ring = Graph::from_edges(60, (0..60).map(|node| (node, (node + 1) % 60)));
    for method in MOVING {
        let [one, two] =
            [1, 2].map(|rng_seed| found(&ring, &Options { rng_seed, ..options(method, "") }));
        assert_ne!(one, two, "{method}");
    }
}

#[test]
fn two_triangles_and_a_lone_node_are_three_communities() {
    let sets: [&[u32]; 3] = [&[0, 2, 4], &[1, 5, 6], &[3]];
    for &method in Method::ALL.iter().filter(|method| method.kind() == Kind::Disjoint) {
        assert_eq!(found(&cliques(7, &sets), &options(method, "")), sets, "{method}");
    }
}

#[test]
fn moved_communities_are_always_connected() {
    for (method, seed) in MOVING.into_iter().cartesian_product(0..60) {
        let hubs_first = |a: u32, _| (1 + seed % 4) as f64 / f64::from(20 + 2 * a);
        let graph = random_graph(120, seed, hubs_first);
        for members in found(&graph, &options(method, "")) {
            assert_eq!(graph.among(&members).components().len(), 1, "{method} {seed}");
        }
    }
}

#[test]
fn propagation_ends_with_every_node_in_its_neighbours_majority() {
    for seed in 0..30 {
        let graph = random_graph(100, seed, |a, _| 2.0 / f64::from(20 + a));
        let all =
            detect(&graph, &options(Method::LabelPropagation, ""), &Progress::default()).unwrap();
        for node in graph.nodes() {
            let votes = graph.neighbours(node).iter().counts_by(|&other| all.of(other));
            assert_eq!(votes.get(all.of(node)), votes.values().max(), "{seed} {node}");
        }
    }
}

#[test]
fn no_method_trips_on_a_degenerate_graph() {
    let star = Graph::from_edges(140, (1..140).map(|leaf| (0, leaf)));
    let path = Graph::from_edges(30, (1..30).map(|node| (node - 1, node)));
    let whole = random_graph(12, 0, |_, _| 1.0);
    let graphs = [cliques(1, &[]), cliques(5, &[]), cliques(2, &[&[0, 1]]), star, path, whole];
    for (&method, graph) in Method::ALL.iter().cartesian_product(&graphs) {
        let all = detect(graph, &options(method, "node2vec_walk_length = 5"), &Progress::default());
        let (all, kind) = (all.unwrap(), method.kind());
        let quality = Quality::of(graph, &all);
        assert!(quality.modularity.iter().chain(&quality.mean_conductance).all(|x| x.abs() <= 1.0));
        assert!(kind != Kind::Disjoint || graph.nodes().all(|node| all.of(node).len() == 1));
        assert!(kind != Kind::Local || all.of(0) == [0]);
    }
    for &method in Method::ALL {
        let all = detect(&Graph::default(), &options(method, ""), &Progress::default());
        let expected =
            if method.kind() == Kind::Local { Err(DetectError::NoSeed(method)) } else { Ok(0) };
        assert_eq!(all.map(|all| all.len()), expected);
    }
}

#[test]
fn spectral_clustering_sees_repeated_eigenvalues_in_a_large_component() {
    // Five equal stars around one centre: the second eigenvalue occurs four times.
    let edges = (0..200).map(|node| (node, if node % 40 == 0 { 200 } else { node / 40 * 40 }));
    let found = found(&Graph::from_edges(201, edges), &options(Method::Spectral, ""));
    assert_eq!(found.iter().map(Vec::len).collect_vec(), [41, 40, 40, 40, 40]);
}

#[test]
fn cliques_percolate_through_all_but_one_node() {
    let graph = cliques(10, &[&[0, 1, 2, 3], &[2, 3, 4], &[4, 5, 6], &[7, 8]]);
    let with = |k| found(&graph, &options(Method::Cpm, &format!("cpm_clique_size = {k}")));
    assert_eq!(with(2), [vec![0, 1, 2, 3, 4, 5, 6], vec![7, 8]]);
    assert_eq!(with(3), [vec![0, 1, 2, 3, 4], vec![4, 5, 6]]);
    assert_eq!(with(4), [[0, 1, 2, 3]]);
    assert!(with(5).is_empty());
}

#[test]
fn local_scores_are_within_epsilon_of_the_exact_series() {
    let (graph, epsilon, progress) = (planted(1).0, 1e-4, &Progress::default());
    let exact = |chances: Vec<f64>, resting: f64| {
        let mut walk = graph.nodes().map(|node| f64::from(node == 0)).collect_vec();
        let mut sum = vec![0.0; walk.len()];
        for chance in chances {
            sum.iter_mut().zip(&walk).for_each(|(sum, mass)| *sum += chance * mass);
            let share = |&n: &u32| walk[n as usize] / f64::from(graph.degree(n));
            let arriving = |node| graph.neighbours(node).iter().map(share).sum::<f64>();
            walk = (graph.nodes().zip(&walk))
                .map(|(node, mass)| resting * mass + (1.0 - resting) * arriving(node))
                .collect();
        }
        sum
    };
    let geometric = (0..300).map(|step| 0.1 * 0.9f64.powi(step)).collect();
    let poisson = (0..60).map(|k| (1..=k).fold((-5f64).exp(), |p, i| p * 5.0 / f64::from(i)));
    for (scores, exact) in [
        (local::pagerank(&graph, 0, 0.1, epsilon, progress), exact(geometric, 0.5)),
        (local::heat_kernel(&graph, 0, 5.0, epsilon, progress), exact(poisson.collect(), 0.0)),
    ] {
        for (node, exact) in graph.nodes().zip(exact) {
            let short = exact - scores.as_ref().unwrap().get(&node).unwrap_or(&0.0);
            assert!((-1e-12..=epsilon * f64::from(graph.degree(node))).contains(&short), "{node}");
        }
    }
}

#[test]
fn a_hub_as_the_seed_still_reaches_its_customers() {
    let edges = (1..3000).map(|leaf| (0, leaf)).chain((3000..9000).map(|n| (n, n + 1)));
    let graph = Graph::from_edges(9001, edges.chain([(0, 3000)]));
    for method in [Method::Ppr, Method::HeatKernel] {
        let found = found(&graph, &options(method, "local_epsilon = 0.01"));
        assert!((3000..3010).contains(&found[0].len()), "{method} {}", found[0].len());
    }
}

#[test]
fn every_method_can_be_cancelled() {
    let progress = Progress::default();
    progress.cancel();
    for &method in Method::ALL {
        let result = detect(&planted(1).0, &options(method, ""), &progress);
        assert_eq!(result, Err(Cancelled.into()), "{method}");
    }
}

#[test]
fn a_costly_run_is_announced_or_refused_before_it_starts() {
    let graph = random_graph(100, 0, |_, _| 1.0);
    assert_eq!(Estimate::of(&graph, &options(Method::Cpm, "")).notice(), None);
    let huge = options(Method::Cpm, "cpm_clique_size = 9");
    assert!(Estimate::of(&graph, &huge).notice().unwrap().starts_with("cpm needs about"));
    let refusal = detect(&graph, &huge, &Progress::default()).unwrap_err();
    assert!(refusal.to_string().contains("max_megabytes"), "{refusal}");
}
