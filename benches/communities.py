#!/usr/bin/env python3
"""Community detection beside NetworKit, igraph and DuckDB, on generated days and a real graph.

    communities.py [ROW ...] [--seeds 1 2] [--repeats 3] [--real]

The rows are louvain, leiden, label-propagation, ppr, pipeline and tenfold. Each takes up to a
minute or so, nearly all of it in the peers. Needs numpy, igraph, networkit and duckdb.
"""

import argparse
import json
import sys
import time
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any

from measure import DATA, HOPLENS, SCRATCH, TOOLS, Run, fastest, generated, report, run

sys.path.insert(0, str(TOOLS))
import networkit as nk
import peers

SPEEDUPS = {"louvain": 8, "leiden": 4, "label-propagation": 2}
ROWS = [*SPEEDUPS, "ppr", "pipeline", "tenfold"]
NODES, EDGES = 720_994, 1_560_367
loaded = cache(peers.load)


def day(seed: int, tenfold: bool = False) -> Path:
    name, scale = (f"day-{seed}-tenfold.edges", 10) if tenfold else (f"day-{seed}.edges", 1)
    size = ["--nodes", scale * NODES, "--edges", scale * EDGES]
    return generated(name, sys.executable, TOOLS / "make_day.py", "--seed", seed, *size)


def ours(repeats: int, *flags: object) -> tuple[Run, Any]:
    """The run that detects fastest."""
    runs = [run(HOPLENS, "communities", "--json", *flags) for _ in range(repeats)]
    results = [(one, json.loads(one.stdout)) for one in runs]
    return min(results, key=lambda result: result[1]["detect_seconds"])


@cache
def peer(edges: Path, name: str, repeats: int) -> Any:
    """The peer at its better thread count."""
    records = peers.bench(loaded(edges)[0], name, [1, 2], repeats)
    # A name is matched by any part of it, so `louvain` would go on to `louvain-refine`.
    wanted = [next(records) for _ in range(2 if name.startswith("networkit") else 1)]
    return min(wanted, key=lambda record: record["seconds"])


def disjoint(method: str, edges: Path, repeats: int) -> None:
    theirs = peer(edges, f"networkit/{method}", repeats)
    process, mine = ours(max(repeats, 3), "--edges", edges, "--method", method)
    ratio = theirs["seconds"] / mine["detect_seconds"]
    job = f"{method} on {edges.name}"
    times = f"{mine['detect_seconds']:.4f} s, NetworKit {theirs['seconds']:.4f} s"
    report(job, f"{times} on {theirs['threads']} threads, {ratio:.1f}x", ratio >= SPEEDUPS[method])

    members = SCRATCH / "communities.members"
    ours(1, "--edges", edges, "--method", method, "--membership", members)
    graph, ids = loaded(edges)
    score = peers.score(graph, peers.read_partition(members, ids))
    best, allowed = theirs["modularity"], 0.0
    if method != "label-propagation":
        # Of the peers' methods, the two Leidens reach the highest modularity.
        leidens = [peer(edges, f"{name}/leiden", repeats) for name in ["networkit", "igraph"]]
        best, allowed = max(record["modularity"] for record in [theirs, *leidens]), 0.002
    figures = f"modularity {score['modularity']:.4f}, peer {best:.4f}, {score['disconnected']} in pieces"
    report(job, figures, score["modularity"] >= best - allowed and not score["disconnected"])
    if method == "louvain":
        report(job, f"{process.megabytes:.0f} MB for the whole process", process.megabytes <= 150)


def ppr(edges: Path, repeats: int) -> None:
    """Both sides take the same seeds, alpha 0.1 and epsilon 1e-4."""
    flags = ["communities", "--edges", edges, "--compare", "--method", "ppr", "--json"]
    runs = [json.loads(run(HOPLENS, *flags).stdout) for _ in range(max(repeats, 3))]
    mine = min(one["methods"][0]["detect_seconds"] for one in runs)
    graph = nk.Graph(loaded(edges)[0].vcount())
    for u, v in loaded(edges)[0].get_edgelist():
        graph.addEdge(u, v)
    nibble, seeds = nk.scd.PageRankNibble(graph, 0.1, 1e-4), runs[0]["seeds"]

    def per_seed() -> float:
        start = time.perf_counter()
        for seed in seeds:
            nibble.expandOneCommunity(seed)
        return (time.perf_counter() - start) / len(seeds)

    theirs = min(per_seed() for _ in range(max(repeats, 3)))
    figures = f"{mine * 1e3:.3f} ms a seed, NetworKit {theirs * 1e3:.3f} ms, {theirs / mine:.1f}x"
    found = [nibble.expandOneCommunity(seed) for seed in seeds]
    conductance = mean(nk.scd.SetConductance(graph, one).run().getConductance() for one in found)
    figures += f"; conductance {runs[0]['methods'][0]['mean_conductance']:.3f}, peer {conductance:.3f}"
    report(f"ppr on {edges.name}", figures, theirs >= 5 * mine)


def pipeline(seed: int, repeats: int) -> None:
    maker = TOOLS / "make_transactions.py"
    transactions = generated(f"day-{seed}.jsonl", sys.executable, maker, "--seed", seed)
    with transactions.open() as file:
        outputs = (out for _, line in zip(range(1000), file) for out in json.loads(line)["vout"])
        listed = {out["scriptpubkey_address"] for out in outputs if "scriptpubkey_address" in out}
    labels = SCRATCH / "communities-labels.csv"
    labels.write_text("address,category\n" + "".join(f"{a},scam\n" for a in sorted(listed)))
    flags = ["communities", "--from", transactions, "--labels", labels, "--json"]
    # The first run may have to read the file from disk, which the peer then finds cached.
    mine = fastest(HOPLENS, *flags, repeats=repeats + 1)
    assert json.loads(mine.stdout)["illegal"], "the labels mark some community"
    runs = [run(sys.executable, TOOLS / "pipeline_peer.py", transactions) for _ in range(repeats)]
    theirs = min(json.loads(one.stdout)["pipeline_seconds"] for one in runs)
    figures = f"{mine.seconds:.2f} s, DuckDB and NetworKit {theirs:.2f} s, {theirs / mine.seconds:.1f}x"
    report(f"{transactions.name} to labelled communities", figures, theirs >= 2 * mine.seconds)


def tenfold(seed: int, repeats: int) -> None:
    (small, one), (large, ten) = (ours(repeats, "--edges", day(seed, big)) for big in [False, True])
    for what, unit, before, after, most in [
        ("whole process", "s", small.seconds, large.seconds, 15),
        ("detection", "s", one["detect_seconds"], ten["detect_seconds"], 15),
        ("memory", "MB", small.megabytes, large.megabytes, 11),
    ]:
        figures = f"{before:.2f} to {after:.2f} {unit}, {after / before:.1f}x"
        report(f"ten times the graph, {what}", figures, after <= most * before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", metavar="ROW", help="all, unless some are named")
    parser.add_argument("--seeds", type=int, nargs="*", default=[1], help="of the generated days")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--real", action="store_true", help="also run on the real graph")
    args = parser.parse_args()
    if unknown := set(args.rows) - set(ROWS):
        parser.error(f"no row is called {unknown.pop()}; there are {', '.join(ROWS)}")
    SCRATCH.mkdir(parents=True, exist_ok=True)
    real = [DATA / "graphs/orbitaal-2009-2010.edges"] if args.real else []
    for row in args.rows or ROWS:
        if row in ["pipeline", "tenfold"]:
            for seed in args.seeds:
                (pipeline if row == "pipeline" else tenfold)(seed, args.repeats)
            continue
        for edges in [*map(day, args.seeds), *real]:
            if row == "ppr":
                ppr(edges, args.repeats)
            else:
                disjoint(row, edges, args.repeats)


if __name__ == "__main__":
    main()
