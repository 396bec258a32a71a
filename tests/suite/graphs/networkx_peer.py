"""What NetworkX makes of a graph file: `summary FILE`, `features FILE` or `resave FILE OUT`."""

import json
import sys
from statistics import fmean, pstdev
from xml.etree import ElementTree

import networkx as nx

SEED = "n0"


def summary(graph: nx.DiGraph, path: str) -> dict[str, object]:
    assert graph.is_directed()
    if path.endswith(".gexf"):  # NetworkX passes over the description.
        graph.graph["gaps"] = ElementTree.parse(path).findtext("{*}meta/{*}description")
    return {
        "nodes": len(graph),
        "edges": graph.number_of_edges(),
        "sats": sum(round(value * 1e8) for *_, value in graph.edges(data="value")),
        "seed": graph.nodes[SEED]["address"],
        "notes": graph.graph["gaps"],
    }


def structural_features(graph: nx.DiGraph) -> dict[str, float]:
    features: dict[str, float] = {}
    for at, view in enumerate([graph.degree, graph.in_degree, graph.out_degree]):
        degrees = [degree for _, degree in view]
        features[f"S1-{2 * at + 1}"] = fmean(degrees)
        features[f"S1-{2 * at + 2}"] = pstdev(degrees) / len(graph) ** 0.5
    addresses = list(nx.get_node_attributes(graph, "address"))
    for at, view in enumerate([graph.in_degree, graph.out_degree, graph.degree]):
        features[f"S2-{at + 1}"] = max(view[node] for node in addresses)
    total = dict(graph.degree)
    ends = [(total[a], total[b]) for a, b in graph.edges]
    middle = fmean((j + k) / 2 for j, k in ends) ** 2
    product, squares = fmean(j * k for j, k in ends), fmean(j * j + k * k for j, k in ends)
    distances = [d for _, row in nx.all_pairs_shortest_path_length(graph) for d in row.values() if d]
    return features | {
        "S3": (product - middle) / (squares - middle),
        "S4": nx.betweenness_centrality(graph)[SEED],
        "S5": fmean(distances),
        "S6": max(distances),
        "S7": nx.closeness_centrality(graph.reverse(copy=False), SEED, wf_improved=False),
        "S8": nx.pagerank(graph, tol=1e-10 / len(graph), max_iter=1000)[SEED],
        "S9": nx.density(graph),
    }


def main(job: str, path: str, out: str = "") -> None:
    graph = getattr(nx, f"read_{path.rsplit('.', 1)[1]}")(path)
    if job == "resave":
        nx.write_graphml(graph, out)
    print(json.dumps(structural_features(graph) if job == "features" else summary(graph, path)))


if __name__ == "__main__":
    main(*sys.argv[1:])
