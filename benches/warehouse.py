"""How a 5-hop, 3,000-node subgraph's time grows with the warehouse, on simulated payments.

    warehouse.py load     # generates and loads each size; minutes at the default sizes
    warehouse.py query    # times the subgraphs; seconds

Gaps go to standard error; add 2>/dev/null to see the figures alone.
HOPLENS_TEST_CLICKHOUSE names a server whose cluster is called `test`. Needs duckdb.
"""

import argparse
import hashlib
import json
import os
import statistics
import urllib.request
from pathlib import Path

import duckdb

from measure import HOPLENS, SCRATCH, fastest, report, run

SERVER = os.environ["HOPLENS_TEST_CLICKHOUSE"].split("://")[-1].rstrip("/")
# The third busiest user of each of these circles. They exist at every size from 100,000.
SEEDS = [circle * 500 + 2 for circle in range(10, 200, 10)]

# There are as many users as payments, in circles of 500. A few are very busy, and three payments
# in four stay in the circle. A payment spends the payer's last change and all receipts since.
PAYMENTS = """
CREATE MACRO draw(i, salt) AS md5_number_lower(i || salt) / 18446744073709551616;
CREATE MACRO someone(i, salt, circle) AS circle * 500 + floor(500 * draw(i, salt) ^ 3)::BIGINT;
CREATE MACRO any_circle(i, salt) AS floor(getvariable('count') / 500 * draw(i, salt) ^ 2)::BIGINT;
CREATE MACRO txid(i) AS sha256(i::VARCHAR);
CREATE MACRO fresh(name) AS '1x' || md5(name::VARCHAR);
CREATE MACRO home(owner) AS coalesce(getvariable('seeds')[owner::VARCHAR], fresh('home' || owner));
CREATE MACRO coin(tx, vout, owner, btc) AS
    {spent_transaction_hash: txid(tx), spent_output_index: vout, address: owner, value: btc::DOUBLE};
CREATE TABLE payment AS
    SELECT *, lag(i, 1, -1 - i) OVER own AS previous, 1000 - row_number() OVER own * 0.011 AS change,
        someone(i, 'd', CASE WHEN draw(i, 'c') < 0.75 THEN payer // 500 ELSE any_circle(i, 'e') END) AS payee
    FROM (SELECT i, someone(i, 'a', any_circle(i, 'b')) AS payer FROM range(getvariable('count')) t(i))
    WINDOW own AS (PARTITION BY payer ORDER BY i);
CREATE TABLE spending AS
    SELECT later.i, list(earlier.i ORDER BY earlier.i) AS receipts FROM payment earlier
    ASOF JOIN payment later ON earlier.payee = later.payer AND earlier.i < later.i GROUP BY later.i;
CREATE TABLE ordered AS SELECT * FROM payment LEFT JOIN spending USING (i) ORDER BY i;
CREATE VIEW transactions AS SELECT
    txid(i) AS hash, 400000 + i // 2000 AS block_number, i % 2000 AS index, false AS is_coinbase,
    1456417484 + i // 2000 * 600 AS block_timestamp,
    [coin(previous, 1, fresh(previous), change + 0.011)]
        || [coin(receipt, 0, home(payer), 0.01) FOR receipt IN coalesce(receipts, [])] AS inputs,
    [{address: home(payee), value: 0.01::DOUBLE}, {address: fresh(i), value: change::DOUBLE}] AS outputs
FROM ordered;
"""


def address(user: int) -> str:
    """A valid address, which the command line asks of a seed."""
    body = b"\5" + hashlib.sha1(str(user).encode()).digest()
    number = int.from_bytes(body + hashlib.sha256(hashlib.sha256(body).digest()).digest()[:4], "big")
    digits = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
    return "".join(digits[number // 58**place % 58] for place in reversed(range(34)))


def payments(count: int) -> Path:
    path = SCRATCH / f"payments-{count}.parquet"
    if not path.exists():
        SCRATCH.mkdir(parents=True, exist_ok=True)
        db = duckdb.connect(config={"autoinstall_known_extensions": False})
        db.execute("SET enable_progress_bar = false; SET VARIABLE count = ?", [count])
        db.execute("SET VARIABLE seeds = map(?, ?)", [list(map(str, SEEDS)), list(map(address, SEEDS))])
        db.execute(PAYMENTS).table("transactions").write_parquet(f"{path}.partial")
        Path(f"{path}.partial").rename(path)
    return path


def warehouse(count: int) -> str:
    return f"clickhouse://{SERVER}/bench_{count}"


def load(count: int) -> None:
    done = run(HOPLENS, "warehouse", "load", "--from", payments(count), "--to", warehouse(count), "--cluster", "test", "--json")
    assert json.loads(done.stdout)["transactions"] == count
    sql = f"SELECT sum(bytes_on_disk) FROM cluster('test', system, parts) WHERE active AND database = 'bench_{count}'"
    stored = int(urllib.request.urlopen(f"http://{SERVER}/", sql.encode()).read())
    figures = f"{done.seconds:.0f} s, {stored / count:.0f} bytes a transaction, client {done.megabytes:.0f} MB"
    report(f"load {count:,}", figures, done.megabytes < 300)


def query(count: int) -> float:
    show = [HOPLENS, "show", "--from", warehouse(count), "--format", "json"]
    runs = [fastest(*show, address(seed), repeats=2) for seed in SEEDS]
    full = [done for done in runs if len(json.loads(done.stdout)["nodes"]) == 3000]
    seconds, megabytes = statistics.median(r.seconds for r in full), max(r.megabytes for r in runs)
    figures = f"median {seconds:.3f} s of {len(full)} full subgraphs, client {megabytes:.0f} MB at most"
    report(f"query {count:,}", figures, megabytes < 300)
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["load", "query"])
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000_000, 10_000_000], metavar="TRANSACTIONS")
    args = parser.parse_args()
    if args.step == "load":
        for size in args.sizes:
            load(size)
    else:
        times = [query(size) for size in args.sizes]
        report("growth", f"{times[-1] / times[0]:.2f} times as long", times[-1] <= 2 * times[0])
