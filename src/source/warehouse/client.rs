//! ClickHouse's HTTP interface. Values travel beside the SQL, as a table named `given`.

use std::env;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use futures_util::TryStreamExt;
use reqwest::header::CONTENT_TYPE;
use reqwest::multipart::{Form, Part};
use reqwest::{Method, RequestBuilder, Url};
use secrecy::{ExposeSecret, SecretString};

use super::wire::{Wire, encode};
use crate::config::{Location, Warehousing, host_of};
use crate::http::{Call, Cause, Http, HttpError};
use crate::progress::Progress;

/// A real transaction takes about a third of this.
const BYTES_PER_TRANSACTION: u64 = 2_000;

#[derive(Clone)]
pub struct Client {
    http: Http,
    pub url: Url,
    pub database: String,
    user: Option<String>,
    password: Option<SecretString>,
    pub settings: Warehousing,
    /// The account's settings that we replace in each query.
    overrides: Vec<(String, &'static str)>,
}

/// The rows of `given`.
pub struct Given {
    columns: &'static str,
    rows: Vec<u8>,
}

impl Given {
    pub fn new<'a, T: Wire + 'a>(
        columns: &'static str,
        rows: impl IntoIterator<Item = &'a T>,
    ) -> Self {
        Self { columns, rows: encode(rows) }
    }

    pub fn nothing() -> Self {
        Self { columns: "", rows: Vec::new() }
    }
}

impl Client {
    pub fn new(http: &Http, location: &Location, settings: &Warehousing) -> Result<Self> {
        quoted(&location.database)?;
        let password =
            env::var(&settings.password_env).ok().filter(|password| !password.is_empty());
        Ok(Self {
            http: http.clone(),
            url: location.server.clone(),
            database: location.database.clone(),
            user: location.user.clone(),
            password: password.map(Into::into),
            settings: settings.clone(),
            overrides: Vec::new(),
        })
    }

    pub fn host(&self) -> String {
        host_of(&self.url)
    }

    /// Turns off the settings under which ClickHouse passes a part of a result for the whole.
    pub fn forbid_partial_results(&mut self, progress: &Progress) -> Result<()> {
        let sql = "SELECT name FROM system.settings \
            WHERE name = 'skip_unavailable_shards' AND value NOT IN ('0', 'false') \
            OR name LIKE '%overflow_mode%' AND value IN ('break', 'any')";
        let names: Vec<String> = self.outside().rows(sql, Given::nothing(), progress)?;
        let strict = |name: &str| if name.starts_with("skip") { "0" } else { "throw" };
        self.overrides = names.iter().map(|name| (name.clone(), strict(name))).collect();
        if !names.is_empty() {
            self.outside().rows::<u8>("SELECT 1", Given::nothing(), progress).with_context(
                || format!("the account's {} could hide part of a result", names.join(" and ")),
            )?;
        }
        Ok(())
    }

    /// The same server, for queries that must work before our database exists.
    pub fn outside(&self) -> Self {
        Self { database: String::new(), ..self.clone() }
    }

    /// Whether a ClickHouse server answers here. It is told nothing, not even the account.
    pub fn answers(&self, progress: &Progress) -> Result<bool> {
        let request = self.http.request(Method::GET, self.url.join("ping")?)?;
        let reply =
            self.http.run(progress, self.http.call(request, "a ping").retries(0).bytes())?;
        Ok(reply.is_ok_and(|body| body.trim_ascii() == b"Ok."))
    }

    pub fn execute(&self, sql: String, progress: &Progress) -> Result<()> {
        let request = self.request(&[])?.body(sql);
        self.http
            .run(progress, self.call(request, "the tables' names").bytes())?
            .map_err(plainly)?;
        Ok(())
    }

    pub fn insert(&self, table: &str, rows: Vec<u8>, progress: &Progress) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let sql = format!("INSERT INTO {table} FORMAT RowBinary");
        // Otherwise the server answers before the other shards have their rows.
        let request = self.request(&[("query", &sql), ("insert_distributed_sync", "1")])?;
        self.http
            .run(progress, self.call(request.body(rows), "the data to store").bytes())?
            .map_err(plainly)?;
        Ok(())
    }

    pub fn rows<T: Wire>(&self, sql: &str, given: Given, progress: &Progress) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.for_each(sql, given, progress, |row| {
            rows.push(row);
            Ok(())
        })?;
        Ok(rows)
    }

    pub fn row<T: Wire>(&self, sql: &str, given: Given, progress: &Progress) -> Result<T> {
        let row = self.rows(sql, given, progress)?.pop();
        row.with_context(|| format!("{} sent an empty reply", self.host()))
    }

    pub fn for_each<T: Wire>(
        &self,
        sql: &str,
        given: Given,
        progress: &Progress,
        mut each: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let limit =
            self.settings.max_transactions.max(100_000).saturating_mul(BYTES_PER_TRANSACTION);
        self.http.run(progress, async {
            let call = self.call(self.query(sql, given).await?, "what is looked up");
            let mut reply = call.limit(limit).send().await.map_err(plainly)?;
            let (mut pending, mut wanted) = (Vec::new(), 0);
            loop {
                let chunk = reply.chunk().await?;
                pending.extend_from_slice(chunk.as_deref().unwrap_or_default());
                if pending.len() >= wanted || chunk.is_none() {
                    let (mut ahead, mut used) = (&pending[..], 0);
                    while let Some(row) = T::take(&mut ahead) {
                        used = pending.len() - ahead.len();
                        each(row)?;
                    }
                    pending.drain(..used);
                    // A long row is not tried again until twice as much of it has come.
                    wanted = 2 * pending.len();
                }
                if chunk.is_none() {
                    ensure!(
                        pending.is_empty(),
                        "{} sent a reply that is not ClickHouse's",
                        self.host()
                    );
                    return Ok(());
                }
            }
        })?
    }

    async fn query(&self, sql: &str, given: Given) -> Result<RequestBuilder> {
        let sql = format!("{sql} FORMAT RowBinary");
        if given.columns.is_empty() {
            return Ok(self.request(&[])?.body(sql));
        }
        let form = Form::new().part("given", Part::bytes(given.rows).file_name("given"));
        let kind = format!("multipart/form-data; boundary={}", form.boundary());
        let parts: Vec<Bytes> = form.into_stream().try_collect().await?;
        let described =
            [("given_structure", given.columns), ("given_format", "RowBinary"), ("query", &sql)];
        Ok(self.request(&described)?.header(CONTENT_TYPE, kind).body(parts.concat()))
    }

    fn request(&self, parameters: &[(&str, &str)]) -> Result<RequestBuilder> {
        let Warehousing { password_env, unencrypted_hosts, .. } = &self.settings;
        let trusted = unencrypted_hosts.iter().any(|host| Some(&**host) == self.url.host_str());
        ensure!(
            self.password.is_none() || self.url.scheme() == "https" || trusted,
            "{password_env} would reach {} unencrypted: use clickhouses://, or list the host in \
             warehouse.unencrypted_hosts",
            self.host()
        );
        // Without waiting for the end, a late failure would come as status 200 with fewer rows.
        let mut request = (self.http.request(Method::POST, self.url.clone())?)
            .query(&[("wait_end_of_query", "1")])
            .query(&self.overrides)
            .query(parameters);
        if !self.database.is_empty() {
            request = request.query(&[("database", &self.database)]);
        }
        if self.user.is_some() || self.password.is_some() {
            let password = self.password.as_ref().map_or("", |secret| secret.expose_secret());
            request = request.basic_auth(self.user.as_deref().unwrap_or("default"), Some(password));
        }
        Ok(request)
    }

    fn call(&self, request: RequestBuilder, what: &str) -> Call<'_> {
        let patience = Duration::from_secs(self.settings.patience_seconds.get().into());
        let password = self.password.as_ref().map_or("", |secret| secret.expose_secret());
        // ClickHouse answers 500 to mistakes too, so one retry is enough: for a closed connection.
        self.http.call(request, what).patience(patience).retries(1).hiding(password)
    }
}

/// ClickHouse buries a lost shard, and its address, in nested exceptions.
fn plainly(mut error: HttpError) -> HttpError {
    if let Cause::Status { body, .. } = &mut error.cause
        && let Some((_, log)) = body.split_once("All connection tries failed")
    {
        let first = log.split_once("Exception: ").and_then(|(_, rest)| rest.split_once(')'));
        let why = first.map(|(why, _)| format!(": {why})")).unwrap_or_default();
        *body = format!("a shard can't be reached{why}");
    }
    error
}

/// A database's or cluster's name for a definition, where SQL has no way to pass a value.
pub fn quoted(name: &str) -> Result<String> {
    let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    ensure!(plain && !name.is_empty(), "\"{name:.100}\" may hold only letters, digits, _ and -");
    Ok(format!("`{name}`"))
}
