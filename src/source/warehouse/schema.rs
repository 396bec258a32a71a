//! The tables, and how they are created on one server or on every shard of a cluster.
//!
//! Every table tolerates repeated rows, so a load can be repeated.

use anyhow::{Context, Result, bail, ensure};

use super::client::{Client, Given, quoted};
use super::wire::encode;
use crate::config::BaseUrl;
use crate::progress::Progress;

/// So many rows are spread over the shards at the start, to tell later whether all are there.
pub const MARKERS: u64 = 1024;

/// The tables that lead from a key to the places of transactions.
#[derive(Clone, Copy, strum::EnumIter, strum::EnumCount, strum::IntoStaticStr, strum::Display)]
pub enum Index {
    #[strum(serialize = "by_address")]
    Address,
    #[strum(serialize = "by_name")]
    Name,
    #[strum(serialize = "by_spend")]
    Spend,
    /// Leads to the first place of each of a day's blocks.
    #[strum(serialize = "by_day")]
    Day,
}

struct Table {
    name: &'static str,
    columns: &'static str,
    order: &'static str,
    shard_by: &'static str,
    /// The rows that one look-up reads.
    granule: u32,
}

const fn small(
    name: &'static str,
    columns: &'static str,
    order: &'static str,
    shard_by: &'static str,
) -> Table {
    Table { name, columns, order, shard_by, granule: 1024 }
}

fn tables() -> impl Iterator<Item = Table> {
    let index = |index: Index| {
        small(index.into(), "key UInt64, place UInt64, coins UInt32", "key, place", "key")
    };
    let transactions = Table {
        name: "transactions",
        columns: "place UInt64, name UInt64, time UInt32, coinbase UInt8, incomplete UInt8, \
                  input_sats UInt64, output_sats UInt64, body String",
        // Copies that differ are all kept, and merged when they are read.
        order: "place, cityHash64(body)",
        shard_by: "place",
        granule: 32,
    };
    let others = [
        small("blocks", "height UInt32, size UInt32", "height, size", "height"),
        small(
            "histories",
            "key UInt64, address String, total UInt64, as_of Int64",
            "key, address, total, as_of",
            "key",
        ),
        small(
            "loads",
            "sequence UInt64, source String, finished UInt8, simulated UInt8, gaps String",
            "sequence, source",
            "sequence",
        ),
        small("audits", "sequence UInt64, audit String", "sequence", "sequence"),
        small("markers", "marker UInt64", "marker", "marker"),
        transactions,
    ];
    <Index as strum::IntoEnumIterator>::iter().map(index).chain(others)
}

/// The cluster to spread the tables over.
#[derive(Debug, Clone)]
pub struct Cluster {
    pub name: String,
    /// The HTTP interface of each other shard, where it can't be worked out.
    pub shards: Vec<BaseUrl>,
}

pub fn create(client: &Client, cluster: Option<&Cluster>, progress: &Progress) -> Result<()> {
    progress.stage("Creating the tables", 0);
    let database = quoted(&client.database)?;
    // ClickHouse 18 finds nothing with a bare `IN given` here.
    let sql = "SELECT engine FROM system.tables \
        WHERE name = 'transactions' AND database IN (SELECT database FROM given)";
    let given = Given::new("database String", [&client.database]);
    let engine = client.outside().rows::<String>(sql, given, progress)?.pop();
    let servers = match (cluster, engine.as_deref()) {
        (_, Some(engine)) if !engine.ends_with("ReplacingMergeTree") && engine != "Distributed" => {
            bail!("{} has another table named transactions: choose a new database", client.database)
        }
        (Some(_), Some(engine)) if engine != "Distributed" => {
            bail!(
                "{} is not sharded: leave out --cluster, or choose a new database",
                client.database
            )
        }
        (_, Some(_)) => Vec::new(),
        (Some(cluster), None) => {
            [other_shards(client, cluster, progress)?, vec![client.clone()]].concat()
        }
        (None, None) => vec![client.clone()],
    };
    // This server's `transactions` comes last of all, so that it stands for the rest.
    for server in servers {
        let server = server.outside();
        server.execute(format!("CREATE DATABASE IF NOT EXISTS {database}"), progress)?;
        for table in tables() {
            for sql in table.definitions(&database, cluster)? {
                server.execute(sql, progress)?;
            }
        }
    }
    let first = "SELECT place FROM transactions LIMIT 1";
    if client.rows::<u64>(first, Given::nothing(), progress)?.is_empty() {
        client.insert("markers", encode(&Vec::from_iter(0..MARKERS)), progress)?;
    }
    Ok(())
}

/// Merges each index into one part, since a look-up costs a read in every part.
pub fn compact(client: &Client, cluster: Option<&Cluster>, progress: &Progress) -> Result<()> {
    progress.stage("Merging the indexes", 0);
    let (others, suffix) = match cluster {
        Some(cluster) => (other_shards(client, cluster, progress)?, "_shard"),
        None => (Vec::new(), ""),
    };
    for server in others.iter().chain([client]) {
        for index in [Index::Address, Index::Name, Index::Spend] {
            server.execute(format!("OPTIMIZE TABLE {index}{suffix} FINAL"), progress)?;
        }
    }
    Ok(())
}

impl Table {
    fn definitions(&self, database: &str, cluster: Option<&Cluster>) -> Result<Vec<String>> {
        let Self { name, columns, order, shard_by, granule } = self;
        let create =
            |name: &str| format!("CREATE TABLE IF NOT EXISTS {database}.{name} ({columns})");
        let stored = |name: &str| {
            let engine = format!("ReplacingMergeTree ORDER BY ({order})");
            format!("{} ENGINE = {engine} SETTINGS index_granularity = {granule}", create(name))
        };
        let Some(cluster) = cluster else { return Ok(vec![stored(name)]) };
        let (cluster, shard) = (quoted(&cluster.name)?, format!("{name}_shard"));
        let spread = format!("Distributed({cluster}, {database}, {shard}, {shard_by})");
        Ok(vec![stored(&shard), format!("{} ENGINE = {spread}", create(name))])
    }
}

/// Without ZooKeeper there is no `ON CLUSTER`, so each shard is told by itself. A cluster lists only
/// native ports; a shard's HTTP port is taken to lie as far from its own as this server's does.
fn other_shards(client: &Client, cluster: &Cluster, progress: &Progress) -> Result<Vec<Client>> {
    let name = &cluster.name;
    let sql =
        "SELECT host_name, port, is_local, replica_num FROM system.clusters WHERE cluster IN given";
    let members: Vec<(String, u16, bool, u32)> =
        client.outside().rows(sql, Given::new("cluster String", [name]), progress)?;
    ensure!(!members.is_empty(), "{} knows no cluster named {name}", client.host());
    ensure!(
        members.iter().all(|&(.., replica)| replica == 1),
        "{name} has replicas, which would not all get the data: name a cluster of one server a shard"
    );
    let at = |url| {
        let mut shard = client.clone();
        shard.url = url;
        shard
    };
    if !cluster.shards.is_empty() {
        return cluster.shards.iter().map(|url| Ok(at(url.url().join("/")?))).collect();
    }
    let http_port = client.url.port_or_known_default().unwrap_or_default();
    let own_port = members.iter().find_map(|&(_, port, local, _)| local.then_some(port));
    let others = members.iter().filter(|(_, _, local, _)| !local).map(|(host, port, ..)| {
        let port = own_port.map_or(http_port, |own| http_port.wrapping_add(port.wrapping_sub(own)));
        let host = if host.contains(':') { format!("[{host}]") } else { host.clone() };
        let url = format!("{}://{host}:{port}", client.url.scheme());
        let shard = at(url.parse().with_context(|| format!("{name}'s server {host}"))?);
        ensure!(
            shard.answers(progress)?,
            "no shard of {name} answers at {}: start it, or give each shard's URL with --shard",
            shard.host()
        );
        Ok(shard)
    });
    others.collect()
}
