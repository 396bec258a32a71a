"""Rewrite a Bitcoin Core block or bitcoin-etl rows as Parquet, with pyarrow.

    write_parquet.py aws|aws-spark|bigquery SOURCE OUT
"""

import gzip
import json
import sys
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

Row = dict[str, Any]


def core_coin(coin: Row) -> Row:
    script = coin["scriptPubKey"]
    addresses = [script["address"]] if "address" in script else []
    return {"addresses": addresses, "type": script["type"], "value": round(coin["value"] * 1e8)}


def etl_rows(source: str) -> list[Row]:
    if source.endswith(".gz"):
        return [json.loads(line) for line in gzip.open(source)]
    with open(source) as file:
        block = json.load(file)
    return [
        {
            "hash": tx["txid"],
            "block_number": block["height"],
            "block_timestamp": block["time"],
            "index": index,
            "is_coinbase": index == 0,
            "inputs": [
                core_coin(vin["prevout"])
                | {"spent_transaction_hash": vin["txid"], "spent_output_index": vin["vout"]}
                for vin in tx["vin"]
                if "prevout" in vin
            ],
            "outputs": [
                core_coin(out) | {"index": out["n"], "script_hex": out["scriptPubKey"]["hex"]}
                for out in tx["vout"]
            ],
        }
        for index, tx in enumerate(block["tx"])
    ]


def main(layout: str, source: str, out: str) -> None:
    aws, rows = layout != "bigquery", etl_rows(source)
    for row in rows:
        row["block_timestamp"] *= 1000
        for coin in row["inputs"] + row["outputs"]:
            coin["address"] = next(iter(coin["addresses"]), None)
            coin["value"] = coin["value"] / 1e8 if aws else Decimal(coin["value"])
        if aws and not row["inputs"]:
            row["inputs"] = None
    owner = ("address", pa.string()) if aws else ("addresses", pa.list_(pa.string()))
    coin = [owner, ("type", pa.string()), ("value", pa.float64() if aws else pa.decimal128(38, 9))]
    spent = [("spent_transaction_hash", pa.string()), ("spent_output_index", pa.int64())]
    made = [("index", pa.int64()), ("script_hex", pa.string())]
    schema = pa.schema([
        ("hash", pa.string()), ("block_number", pa.int64()), ("block_timestamp", pa.timestamp("ms")),
        ("index", pa.int64()), ("is_coinbase", pa.bool_()),
        ("inputs", pa.list_(pa.struct(spent + coin))), ("outputs", pa.list_(pa.struct(made + coin))),
    ])  # fmt: skip
    spark = layout == "aws-spark"
    pq.write_table(
        pa.Table.from_pylist(rows, schema),
        out,
        row_group_size=30_000,
        use_deprecated_int96_timestamps=spark,
        use_compliant_nested_type=not spark,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
