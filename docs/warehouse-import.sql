-- Has ClickHouse load one month of AWS's public Bitcoin data by itself. See warehouse.md.
-- It needs a current ClickHouse, and the tables of `hoplens warehouse create`.

SET insert_distributed_sync = 1;

-- Every result shows a gap from here until `hoplens warehouse audit`.
INSERT INTO loads
SELECT greatest((SELECT max(sequence) FROM loads), (SELECT max(sequence) FROM audits)) + 1, 'SQL import', 0, 0, 'null';

CREATE OR REPLACE VIEW import AS
SELECT
    toFixedString(unhex(assumeNotNull(hash)), 32) AS txid,
    sipHash64(txid) AS name,
    toUInt32(assumeNotNull(block_number)) AS height,
    bitOr(bitShiftLeft(toUInt64(height), 40), bitAnd(name, 0xFFFFFFFFFF)) AS place,
    toUInt32(toUnixTimestamp(assumeNotNull(block_timestamp))) AS time,
    toUInt32(ifNull(index + 1, 0)) AS least_size,
    toUInt8(assumeNotNull(is_coinbase)) AS coinbase,
    -- Amounts are BTC doubles, so they are rounded: truncation would lose a satoshi of 0.29.
    CAST(arrayMap(coin -> (
        unhex(ifNull(coin.spent_transaction_hash, '')),
        ifNull(coin.spent_output_index, 0),
        ifNull(coin.address, ''),
        round(coin.value * 1e8),
        multiIf(coin.type = 'pubkey', 1, coin.type = 'nulldata', 2, 0)
    ), arrayFilter(coin -> NOT coinbase, inputs)), 'Array(Tuple(String, UInt32, String, Nullable(UInt64), UInt8))') AS spent,
    CAST(arrayMap(coin -> (
        coin.index,
        ifNull(coin.address, ''),
        round(coin.value * 1e8),
        multiIf(coin.type = 'pubkey', 1, coin.type = 'nulldata', 2, 0),
        NULL
    ), outputs), 'Array(Tuple(UInt32, String, UInt64, UInt8, Nullable(UInt8)))') AS made,
    toUInt32(NOT coinbase AND empty(spent)) AS omitted_inputs,
    length(spent) + length(made) AS coins
FROM s3('https://aws-public-blockchain.s3.amazonaws.com/v1.0/btc/transactions/date=2017-01-*/*.parquet', NOSIGN, 'Parquet');

INSERT INTO blocks SELECT height, max(least_size) FROM import GROUP BY height;

INSERT INTO by_address
SELECT sipHash64(owner), place, coins FROM import
ARRAY JOIN arrayDistinct(arrayConcat(spent.3, made.2)) AS owner WHERE owner != '';

INSERT INTO by_name SELECT name, place, coins FROM import;

INSERT INTO by_spend
SELECT sipHash64(coin.1) + coin.2, place, coins FROM import ARRAY JOIN spent AS coin WHERE coin.1 != '';

INSERT INTO by_day SELECT DISTINCT intDiv(time, 86400), bitShiftLeft(toUInt64(height), 40), 0 FROM import;

INSERT INTO transactions
SELECT
    place, name, time, coinbase,
    omitted_inputs > 0 OR arrayExists(coin -> coin.4 IS NULL, spent),
    arraySum(coin -> ifNull(coin.4, 0), spent),
    arraySum(coin -> coin.3, made),
    formatRow('RowBinary', txid, CAST(NULL, 'Nullable(UInt64)'), toNullable(height), toNullable(toInt64(time)),
        coinbase, omitted_inputs, toUInt32(0), spent, made)
FROM import;
