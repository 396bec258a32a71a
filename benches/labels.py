"""Importing the paper's 2,313,344 labels, and what having them installed costs each run."""

import csv
import hashlib
import json
import random
import sys
import tempfile
from pathlib import Path

from measure import DATA, HOPLENS, fastest, generated, report, run

COUNT = 2_313_344
MARKETS = ["AlphaBayMarket", "SilkRoadMarketplace", "AgoraMarket", "EvolutionMarket"]
DIGITS = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
SEED = "12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw"


def address(draws: random.Random) -> str:
    payload = draws.choice([b"\x00", b"\x05"]) + draws.randbytes(20)
    payload += hashlib.sha256(hashlib.sha256(payload).digest()).digest()[:4]
    number, text = int.from_bytes(payload, "big"), ""
    while number:
        number, digit = divmod(number, 58)
        text = DIGITS[digit] + text
    return "1" * (len(payload) - len(payload.lstrip(b"\x00"))) + text


def write_labels() -> None:
    draws, table = random.Random(1), csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["address", "label", "category"])
    table.writerows((address(draws), draws.choice(MARKETS), "darknet market") for _ in range(COUNT))


def paper_labels() -> Path:
    """As many made-up addresses as the paper has real ones."""
    return generated("labels.csv", sys.executable, __file__, "--write")


def main() -> None:
    labels = paper_labels()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        peer = run(
            "sqlite3",
            home / "peer.sqlite",
            "CREATE TABLE labels (address TEXT PRIMARY KEY, label, category) WITHOUT ROWID",
            f".import --csv --skip 1 {labels} labels",
        )
        ours = run(HOPLENS, "labels", "add", labels, "--json", home=home)
        assert json.loads(ours.stdout)["listed"] == COUNT
        ratio = ours.seconds / peer.seconds
        figures = f"{ours.seconds:.1f} s, sqlite3 {peer.seconds:.1f} s, ratio {ratio:.2f}"
        report("import", figures, ratio <= 2)
        report("import memory", f"{ours.megabytes:.0f} MB", ours.megabytes < 500)

        case = ["--from", DATA / "chain/wannacry"]
        for job, command in {
            "start-up, labels list": ["labels", "list"],
            "start-up, show": ["show", SEED, *case],
            "start-up, communities": ["communities", *case],
        }.items():
            bare = fastest(HOPLENS, *command, repeats=20).seconds
            full = fastest(HOPLENS, *command, repeats=20, home=home).seconds
            figures = f"{full * 1e3:.1f} ms, without labels {bare * 1e3:.1f} ms"
            report(job, f"{figures}, ratio {full / bare:.2f}", full <= 1.2 * bare)


if __name__ == "__main__":
    write_labels() if "--write" in sys.argv else main()
