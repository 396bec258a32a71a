"""Triage of 200 addresses on a day of transactions, against loading that day."""

import json
import random
import re
import sys
import tempfile
from pathlib import Path

from labels import paper_labels
from measure import HOPLENS, TOOLS, fastest, generated, report, run


def some_addresses(day: Path, count: int) -> list[str]:
    """From random places in the file, so busy addresses come up as often as they are used."""
    draws, found = random.Random(1), {}
    with day.open("rb") as file:
        while len(found) < count:
            file.seek(draws.randrange(day.stat().st_size))
            if match := re.search(rb'"scriptpubkey_address":"(\w+)"', file.read(4096)):
                found[match[1].decode()] = None
    return draws.sample(list(found), count)


def main() -> None:
    day = generated("day-1.jsonl", sys.executable, TOOLS / "make_transactions.py", "--seed", 1)
    addresses = some_addresses(day, 2700)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        alerts, labels = home / "alerts.txt", home / "labels.csv"
        alerts.write_text("\n".join(addresses[:200]))
        rows = [f"{address},scam" for address in addresses[190:2190]]
        labels.write_text("\n".join(rows + [f"{address},exchange" for address in addresses[2190:]]))
        run(HOPLENS, "labels", "add", labels, home=home)
        load = fastest(HOPLENS, "inspect", "--from", day, repeats=2)

        def triage(job: str) -> None:
            ours = fastest(HOPLENS, "triage", alerts, "--from", day, "--json", repeats=2, home=home)
            assert json.loads(ours.stdout)["outcomes"]["listed"] >= 10
            ratio = ours.seconds / load.seconds
            figures = f"{ours.seconds:.1f} s and {ours.megabytes:.0f} MB, loading {load.seconds:.1f} s"
            report(job, f"{figures}, ratio {ratio:.2f}", ratio <= 2)

        triage("triage, 2,510 labels")
        run(HOPLENS, "labels", "add", paper_labels(), home=home)
        triage("triage, 2.3 million more labels")


if __name__ == "__main__":
    main()
