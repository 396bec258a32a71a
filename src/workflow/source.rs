//! Opening what `--from` names.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::Context;
use crate::chain::Records;
use crate::config::{Api, BaseUrlError, Config, Location, Service};
use crate::progress::Progress;
use crate::source::warehouse::Reader;
use crate::source::{CacheUse, Remote, Server, Source, Span, files};

pub const DEMO: &str = "demo";
const ONE_SERVER: &str = "--from names two servers: pick one, with any number of files";
const SIMULATED_ALONE: &str = "the demo is simulated, so it can't be mixed with real sources";

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Files, folders, `demo`, Esplora URLs, or names from the config.
    pub from: Vec<String>,
    pub span: Option<Span>,
    /// Also binds the user's own servers, which the config's budget does not.
    pub max_requests: Option<u32>,
    pub cache: CacheUse,
}

impl Options {
    pub fn of(from: impl Into<String>) -> Self {
        Self { from: vec![from.into()], ..Self::default() }
    }
}

/// A server that the config offers.
#[derive(Debug, Clone, Serialize)]
pub struct Offer {
    pub name: String,
    pub host: String,
    pub api: Api,
    pub own: bool,
}

/// The user's own servers first. Those whose `api` is Core can't look up an address.
pub fn offers(config: &Config) -> Vec<Offer> {
    let offers = config.sources.iter().map(|(name, service)| Offer {
        name: name.clone(),
        host: service.url.to_string(),
        api: service.api,
        own: service.is_own(),
    });
    offers.sorted_by_key(|offer| (!offer.own, offer.api != Api::Esplora)).collect()
}

pub fn how_to_pick(config: &Config) -> String {
    let servers =
        offers(config).into_iter().map(|offer| format!("{} ({})", offer.name, offer.host));
    format!(
        "pick a source with --from: a file, a folder, demo, an Esplora URL, or a server, which \
         learns what you look up: {}",
        servers.format(", ")
    )
}

/// Fails as [`open`] would on a name that is no file and no source, without reading or asking.
pub fn check(config: &Config, options: &Options) -> Result<()> {
    Origins::of(config, &options.from).map(drop)
}

/// Reads the files. A warehouse is asked what it holds; any other server is contacted only for
/// a span, or later by a load.
pub fn open(context: &Context, options: &Options, progress: &Progress) -> Result<Source> {
    let Origins { demo, paths, service, warehouse } = Origins::of(&context.config, &options.from)?;
    if service.as_ref().is_some_and(|service| service.api == Api::Core) && options.span.is_none() {
        bail!("Bitcoin Core can't look up addresses: choose its blocks with --day or --blocks");
    }
    let mut server = service.map(|service| connect(context, service, options)).transpose()?;
    let (local, mut records) = match (demo, paths.is_empty()) {
        (true, _) => (Some(DEMO), crate::demo::economy().records.clone()),
        (false, false) => (Some("files"), files::read(&paths, progress)?),
        (false, true) => (None, Records::default()),
    };
    if let Some(location) = warehouse {
        ensure!(
            options.cache != CacheUse::Offline,
            "a warehouse has no cache for --offline to use"
        );
        let warehouse = super::warehouse::open(context, &location, progress)?;
        records.coverage.simulated = warehouse.is_simulated();
        records.coverage.last_height = warehouse.last_height();
        ensure!(local.is_none() || !warehouse.is_simulated(), SIMULATED_ALONE);
        server = Some(Server { backend: Box::new(Reader::new(warehouse)), budget: None });
    }
    let host = server.as_ref().map(|server| server.backend.host());
    let name = local.map(String::from).into_iter().chain(host).join(" + ");
    let settings = context.config.loading.clone();
    let source = match options.span {
        Some(span) => Source::spanning(span, name, records, server, settings, progress)?,
        None => Source::new(name, records, server, settings),
    };
    source.originals().add_files(&paths);
    Ok(source)
}

pub(super) fn connect(context: &Context, service: Service, options: &Options) -> Result<Server> {
    let settings = context.config.loading.clone();
    let budget = options.max_requests.or((!service.is_own()).then_some(settings.max_requests));
    let remote =
        Remote::new(context.http.clone(), service, settings, &context.paths, options.cache);
    Ok(Server { backend: Box::new(remote?), budget })
}

#[derive(Default)]
pub(super) struct Origins {
    pub demo: bool,
    pub paths: Vec<PathBuf>,
    pub service: Option<Service>,
    pub warehouse: Option<Location>,
}

impl Origins {
    pub fn of(config: &Config, from: &[String]) -> Result<Self> {
        if from.is_empty() {
            bail!(how_to_pick(config));
        }
        let mut origins = Self::default();
        for text in from.iter().unique() {
            let word = text.trim();
            let named = config.sources.iter().find(|(name, service)| {
                word.eq_ignore_ascii_case(name)
                    || word.eq_ignore_ascii_case(&service.url.to_string())
                    || word.trim_end_matches('/')
                        == service.url.url().as_str().trim_end_matches('/')
            });
            let service = match (named, Path::new(text).exists()) {
                _ if word.eq_ignore_ascii_case(DEMO) => {
                    origins.demo = true;
                    continue;
                }
                // Where a file has a server's name, the reading that sends nothing wins.
                (_, true) => {
                    origins.paths.push(text.into());
                    continue;
                }
                _ if Location::is_meant_by(word) => {
                    ensure!(origins.warehouse.replace(word.parse()?).is_none(), ONE_SERVER);
                    continue;
                }
                (Some((_, service)), _) => service.clone(),
                _ if word.contains("://") => Service::esplora(word.parse().context("--from")?),
                // It is not repeated, since it can hold a password.
                _ if word.split_once('@').is_some_and(|(login, _)| login.contains(':')) => {
                    bail!("--from: {BaseUrlError}")
                }
                _ => {
                    let names = config.sources.keys().join(", ");
                    bail!(
                        "{text}: no such file or folder, and not demo, an http:// URL or one of {names}"
                    )
                }
            };
            ensure!(origins.service.replace(service).is_none(), ONE_SERVER);
        }
        let servers = [origins.service.is_some(), origins.warehouse.is_some()];
        ensure!(servers != [true; 2], ONE_SERVER);
        ensure!(
            !origins.demo || (servers == [false; 2] && origins.paths.is_empty()),
            SIMULATED_ALONE
        );
        Ok(origins)
    }
}
