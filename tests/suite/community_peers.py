"""Checks the community methods and measures against other people's implementations.

    community_peers.py HOPLENS CHECK

Runs in a scratch folder, prints the figures that it compares, and fails on an assertion.
"""

import json
import random
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import combinations
from pathlib import Path
from statistics import mean
from typing import Any

import igraph as ig
import networkit as nk
import networkx as nx
import numpy as np

Sets = list[set[int]]


def ours(graph: nx.Graph, method: str, *flags: str, settings: str = "") -> tuple[Sets, Any]:
    nx.write_edgelist(graph, "graph", data=False)
    Path("settings.toml").write_text(f"[communities.parameters]\n{settings}")
    command = ["communities", "--edges", "graph", "--config", "settings.toml", "--json"]
    command += ["--method", method, "--membership", "members", *flags]
    summary = json.loads(subprocess.check_output([sys.argv[1], *command]))
    pairs = (map(int, line.split()) for line in Path("members").read_text().splitlines())
    return grouped(pairs), summary


def grouped(pairs: Iterable[Iterable[int]]) -> Sets:
    sets = defaultdict(set)
    for node, community in pairs:
        sets[community].add(node)
    return list(sets.values())


def planted(groups: int, size: int, inside: float, outside: float) -> tuple[nx.Graph, Sets]:
    """`inside` and `outside` are a node's mean numbers of edges."""
    chances = inside / (size - 1), outside / (size * (groups - 1))
    graph = nx.planted_partition_graph(groups, size, *chances, seed=1)
    return graph, graph.graph["partition"]


def uneven() -> tuple[nx.Graph, Sets]:
    """An LFR graph: hubs, and communities of many sizes."""
    nk.setNumberOfThreads(1)
    nk.setSeed(1, False)
    generator = nk.generators.LFRGenerator(2000)
    generator.generatePowerlawDegreeSequence(10, 50, -2)
    generator.generatePowerlawCommunitySizeSequence(40, 200, -1)
    generator.setMu(0.25)
    graph = nx.Graph(generator.generate().iterEdges())
    return graph, grouped(enumerate(generator.getPartition().getVector()))


def f1(found: Sets, truth: Sets) -> float:
    """Each set's best match on the other side, averaged both ways."""

    def one_way(some: Sets, others: Sets) -> float:
        return mean(max(2 * len(a & b) / (len(a) + len(b)) for b in others) for a in some)

    return (one_way(found, truth) + one_way(truth, found)) / 2


def keeps_up(method: str, mine: float, theirs: float) -> None:
    print(f"{method}: F1 {mine:.3f}, the peer {theirs:.3f}")
    assert mine >= max(theirs - 0.03, 0.8)


def recovers(method: str, graph: nx.Graph, truth: Sets, peer: Sets) -> Any:
    found, summary = ours(graph, method)
    keeps_up(method, f1(found, truth), f1(peer, truth))
    return summary


def measures() -> None:
    from cdlib import NodeClustering, evaluation

    graph = nx.disjoint_union(nx.powerlaw_cluster_graph(800, 2, 0.5, seed=1), nx.path_graph(4))
    twin = ig.Graph(list(graph.edges))
    for method in ["louvain", "label-propagation", "cpm", "bigclam"]:
        found, summary = ours(graph, method)
        if summary["kind"] == "disjoint":
            label = {node: at for at, members in enumerate(found) for node in members}
            modularity = twin.modularity([label[node] for node in range(len(graph))])
        else:
            clustering = NodeClustering([list(members) for members in found], graph, overlap=True)
            modularity = evaluation.modularity_overlap(graph, clustering).score
        volumes = [sum(twin.degree(members)) for members in found]
        cuts = [v - 2 * twin.subgraph(members).ecount() for members, v in zip(found, volumes)]
        conductance = mean(cut / min(v, 2 * twin.ecount() - v) for cut, v in zip(cuts, volumes))
        print(f"{method}: modularity {modularity:.6f}, conductance {conductance:.6f}")
        assert abs(summary["modularity"] - modularity) < 1e-9
        assert abs(summary["mean_conductance"] - conductance) < 1e-9


def moves() -> None:
    for graph, truth in [planted(20, 50, 12, 4), uneven()]:
        twin = ig.Graph(list(graph.edges))
        for method, peer in [
            ("louvain", twin.community_multilevel()),
            ("leiden", twin.community_leiden("modularity")),
            ("label-propagation", twin.community_label_propagation()),
        ]:
            summary = recovers(method, graph, truth, [set(members) for members in peer])
            assert summary["modularity"] >= twin.modularity(peer) - 0.002


def spectral() -> None:
    from sklearn.cluster import SpectralClustering

    graph, truth = planted(6, 50, 10, 2)
    values = np.sort(nx.normalized_laplacian_spectrum(graph))
    k = int(np.argmax(np.diff(values[:25]))) + 1
    model = SpectralClustering(k, affinity="precomputed", random_state=1)
    peer = grouped(zip(graph, model.fit_predict(nx.to_numpy_array(graph))))
    assert recovers("spectral", graph, truth, peer)["communities"] == k


def node2vec() -> None:
    from gensim.models import Word2Vec
    from sklearn.cluster import DBSCAN

    graph, truth = planted(6, 40, 12, 1)
    twin = ig.Graph(list(graph.edges))
    walks = [twin.random_walk(node, 39) for node in random.sample(list(graph), len(graph)) * 10]
    model = Word2Vec(walks, vector_size=32, window=5, sg=1, sample=0, epochs=1, workers=1)
    vectors = [model.wv.get_vector(node, norm=True) for node in graph]

    def clusters(radius: float) -> Sets:
        labels = DBSCAN(eps=radius, min_samples=5).fit_predict(np.array(vectors))
        # Noise is -1; each such node stays alone.
        return grouped((node, at if at >= 0 else -1 - node) for node, at in zip(graph, labels))

    grid = [clusters(0.7 * step / 20) for step in range(1, 21)]
    recovers("node2vec", graph, truth, max(grid, key=partial(nx.community.modularity, graph)))


def cpm() -> None:
    graph = nx.disjoint_union(nx.powerlaw_cluster_graph(400, 4, 0.7, seed=1), planted(4, 25, 12, 2)[0])
    for k in [2, 3, 4, 5]:
        found, _ = ours(graph, "cpm", settings=f"cpm_clique_size = {k}")
        print(f"cpm: {len(found)} communities of {k}-cliques")
        assert set(map(frozenset, found)) == set(nx.community.k_clique_communities(graph, k))


def overlapping() -> None:
    from cdlib import algorithms

    # Eight groups of 30 in a ring, each sharing four nodes with the next.
    truth = [{(26 * group + at) % 208 for at in range(30)} for group in range(8)]
    peers = {
        "demon": lambda graph: algorithms.demon(graph, epsilon=0.75, min_com_size=2),
        "bigclam": lambda graph: algorithms.big_clam(graph, dimensions=8, iterations=50),
    }
    graphs = [nx.gnp_random_graph(208, 0.003, seed=seed) for seed in range(4)]
    for graph, chance in zip(graphs, [0.35, 0.4, 0.5, 0.6]):
        pairs = (pair for members in truth for pair in combinations(sorted(members), 2))
        graph.add_edges_from(pair for pair in pairs if random.random() < chance)
    for method, peer in peers.items():
        mine = mean(f1(ours(graph, method)[0], truth) for graph in graphs)
        theirs = mean(f1(list(map(set, peer(graph).communities)), truth) for graph in graphs)
        keeps_up(method, mine, theirs)


def local() -> None:
    from scipy.linalg import expm

    graph, truth = planted(10, 40, 10, 2)
    twin = nk.nxadapter.nx2nk(graph)
    adjacency = nx.to_numpy_array(graph, range(len(graph)))
    degrees = adjacency.sum(axis=1)
    heat = expm(-5 * (np.eye(len(graph)) - adjacency / degrees[:, None]))

    def exact_heat(seed: int) -> set[int]:
        order = np.argsort(-heat[seed] / degrees).tolist()
        sizes = range(1, int(np.searchsorted(np.cumsum(degrees[order]), twin.numberOfEdges(), "right")) + 1)
        return min((set(order[:size]) for size in sizes), key=lambda s: nx.conductance(graph, s))

    nibble = nk.scd.PageRankNibble(twin, 0.1, 1e-4)
    for method, peer in [("ppr", nibble.expandOneCommunity), ("heat-kernel", exact_heat)]:
        seeds = range(0, len(graph), 40)
        found = [ours(graph, method, "--seed", str(seed))[0][0] for seed in seeds]
        mine = mean(nx.conductance(graph, members) for members in found)
        theirs = mean(nx.conductance(graph, set(peer(seed))) for seed in seeds)
        held = mean(len(members & group) / len(group) for members, group in zip(found, truth))
        print(f"{method}: conductance {mine:.4f}, the peer {theirs:.4f}; holds {held:.2f} of the group")
        assert mine <= theirs + 0.01 and held >= 0.9


if __name__ == "__main__":
    random.seed(1)
    np.random.seed(1)
    CHECKS = [measures, moves, spectral, node2vec, cpm, overlapping, local]
    {check.__name__: check for check in CHECKS}[sys.argv[2]]()
