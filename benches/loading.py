"""A 300,000-transaction day of Esplora JSON: `hoplens inspect` against DuckDB's load."""

import json
import sys

from measure import HOPLENS, TOOLS, fastest, generated, report, run


def main(seed: str = "1") -> None:
    day = generated(f"day-{seed}.jsonl", sys.executable, TOOLS / "make_transactions.py", "--seed", seed)
    ours = fastest(HOPLENS, "inspect", "--from", day, "--json")
    peers = [json.loads(run(sys.executable, TOOLS / "pipeline_peer.py", day).stdout) for _ in range(3)]
    peer = min(peer["load_seconds"] for peer in peers)
    assert json.loads(ours.stdout)["addresses"] == peers[0]["addresses"]
    figures = f"{ours.seconds:.2f} s against DuckDB's {peer:.2f} s ({peer / ours.seconds:.1f}x)"
    report("load a day", figures, ours.seconds <= peer)
    report("memory", f"{ours.megabytes:.0f} MB", ours.megabytes < 500)


if __name__ == "__main__":
    main(*sys.argv[1:])
