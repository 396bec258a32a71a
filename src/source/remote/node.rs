//! Bitcoin Core over JSON-RPC. It has blocks, but no index of addresses.

use anyhow::{Context, Result};
use bitcoin::BlockHash;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::asker::{Asker, Fault, Query};
use super::blocks::{Block, Header, about_block};
use crate::http::{Cause, HttpError};
use crate::source::backend::Shortfall;
use crate::source::files;

/// Its answer to a height above the tip.
const OUT_OF_RANGE: i32 = -8;

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    code: i32,
    message: String,
}

impl From<Refusal> for Shortfall {
    fn from(refusal: Refusal) -> Self {
        match refusal.code {
            OUT_OF_RANGE => Self::Unknown,
            _ => Self::Failed(format!("the node says: {:.200}", refusal.message)),
        }
    }
}

fn refusal_in(cause: &Cause) -> Option<Refusal> {
    let Cause::Status { body, .. } = cause else { return None };
    serde_json::from_str::<Envelope>(body).ok()?.error
}

/// A node sends its considered refusals as status 500, and asking again would not change them.
pub(super) fn is_answer(cause: &Cause) -> bool {
    refusal_in(cause).is_some()
}

fn query(method: &str, parameters: Value, what: String) -> Query {
    let rpc = json!({ "jsonrpc": "1.0", "id": "hoplens", "method": method, "params": parameters });
    Query { rpc: Some(rpc), what, ..Query::default() }
}

async fn call<T>(
    asker: &Asker<'_>,
    query: Query,
    read: impl Fn(&str) -> Result<T>,
) -> Result<T, Fault> {
    let read = |body: &[u8]| match serde_json::from_slice(body)? {
        Envelope { error: Some(refusal), .. } => Err(Shortfall::from(refusal).into()),
        Envelope { result, .. } => read(result.context("it has no result")?.get()),
    };
    asker.ask(query, read).await.map_err(|fault| match &fault {
        _ if fault.status() == Some(401) => {
            asker.wrong("refuses the login: check cookie_file, or user and password_env")
        }
        Fault::Http(HttpError { cause, .. }) => {
            refusal_in(cause).map_or(fault.clone(), |refusal| Fault::Short(refusal.into()))
        }
        Fault::Short(_) => fault,
    })
}

pub(super) async fn tip(asker: &Asker<'_>) -> Result<u32, Fault> {
    let query = query("getblockcount", json!([]), "the newest block".into());
    call(asker, query, |json| Ok(serde_json::from_str(json)?)).await
}

async fn hash(asker: &Asker<'_>, height: u32) -> Result<BlockHash, Fault> {
    let query = query("getblockhash", json!([height]), about_block(height)).kept();
    call(asker, query, |json| Ok(serde_json::from_str(json)?)).await
}

pub(super) async fn header(asker: &Asker<'_>, height: u32) -> Result<Header, Fault> {
    let query = query("getblockheader", json!([hash(asker, height).await?]), about_block(height));
    call(asker, query.continuing("header"), |json| serde_json::from_str::<Header>(json)?.at(height))
        .await
}

pub(super) async fn block(asker: &Asker<'_>, height: u32) -> Result<Block, Fault> {
    let query = query("getblock", json!([hash(asker, height).await?, 3]), about_block(height));
    let read = |json: &str| {
        let header = serde_json::from_str::<Header>(json)?.at(height)?;
        Ok(Block { header, records: files::parse(json.as_bytes())? })
    };
    call(asker, query.continuing("whole"), read).await
}
