"""`tokens` against Python with tiktoken, and `features` against NetworkX, on 3,000 real nodes."""

import json
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import networkx as nx
from measure import DATA, HOPLENS, ROOT, fastest, report, run

sys.path.append(str(ROOT / "tests/suite/graphs"))
from networkx_peer import structural_features

CASE = ["12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw", "--from", DATA / "chain/wannacry"]

# tiktoken's own definition of the encoding, with the vocabulary read from disk as its cache would be.
TIKTOKEN = """
import sys, tiktoken, tiktoken.load, tiktoken_ext.openai_public as public
public.load_tiktoken_bpe = lambda *_, **__: tiktoken.load.load_tiktoken_bpe(sys.argv[1])
encoding = tiktoken.Encoding(**public.cl100k_base())
print(len(encoding.encode_ordinary(open(sys.argv[2]).read())))
"""


def vocabulary() -> Path:
    command = ["cargo", "metadata", "--offline", "--format-version=1"]
    packages = json.loads(subprocess.check_output(command, cwd=ROOT))["packages"]
    manifest = next(p["manifest_path"] for p in packages if p["name"] == "tiktoken-rs")
    return Path(manifest).parent / "assets/cl100k_base.tiktoken"


def tokens(folder: Path) -> None:
    whole = folder / "whole.llm4tg"
    whole.write_text(run(HOPLENS, "show", *CASE).stdout)
    theirs = fastest(sys.executable, "-c", TIKTOKEN, vocabulary(), whole, repeats=5)
    for flags in [], ["--text"]:
        ours = fastest(HOPLENS, "tokens", "--json", *flags, whole, repeats=5)
        assert json.loads(ours.stdout)["tokens"] == int(theirs.stdout)
        ratio = theirs.seconds / ours.seconds
        figures = f"{ours.seconds:.3f} s, {ratio:.1f} times as fast as tiktoken ({theirs.seconds:.3f} s)"
        report(" ".join(["tokens", *flags, "FILE"]), figures, ratio >= 2)


def features(folder: Path) -> None:
    tree = folder / "tree.graphml"
    run(HOPLENS, "show", *CASE, "--extraction=basd", "--hops=4", "--max-nodes=3001", "-o", tree)
    graph = nx.read_graphml(tree)
    theirs = min(timeit.repeat(lambda: structural_features(graph), number=1, repeat=2))
    ours = fastest(HOPLENS, "features", *CASE, "--json", repeats=5).seconds
    figures = f"{ours:.3f} s as a whole process, {ours / theirs:.3f} of NetworkX's 16 ({theirs:.2f} s)"
    report(f"148 features of {len(graph)} nodes", figures, ours / theirs <= 0.1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        tokens(Path(scratch))
        features(Path(scratch))
