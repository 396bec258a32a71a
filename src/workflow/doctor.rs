//! Checking the set-up. Only the sources and models that the user names are contacted.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::source::{self, Options, Origins};
use super::{Context, labels};
use crate::config::{Model, Provider, host_of};
use crate::http::Allowance;
use crate::llm::{Client, Connection, Templates};
use crate::progress::Progress;
use crate::source::CacheUse;
use crate::source::backend::Job;
use crate::store::cache::Cache;
use crate::text::{counted, grouped};

/// Enough for a tip and a header, with their retries.
const PROBE_REQUESTS: u32 = 8;

#[derive(Debug, Clone, Serialize)]
pub struct Check {
    pub subject: String,
    pub state: State,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum State {
    Ok,
    /// Not checked, or worth the user's attention.
    Note,
    Failed,
}

impl Check {
    fn of(subject: impl Into<String>, result: Result<String>) -> Self {
        match result {
            Ok(detail) => Self { subject: subject.into(), state: State::Ok, detail },
            Err(error) => {
                Self { subject: subject.into(), state: State::Failed, detail: format!("{error:#}") }
            }
        }
    }

    fn note(subject: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { subject: subject.into(), state: State::Note, detail: detail.into() }
    }
}

pub fn examine(
    context: &Context,
    from: &[String],
    models: &[String],
    progress: &Progress,
) -> Vec<Check> {
    let paths = &context.paths;
    let config = match paths.config_file.exists() {
        true => format!("loaded {}", paths.config_file.display()),
        false => format!("the defaults; yours would be {}", paths.config_file.display()),
    };
    let templates = Templates::load(&paths.config).map(|_| "the templates load".into());
    let mut checks = vec![
        Check::of("config", Ok(config)),
        Check::of("prompts", templates),
        Check::of("data", writable(&paths.data).map(|()| paths.data.display().to_string())),
        Check::of("cache", cache(context)),
        Check::of("proxy", proxy(context)),
    ];
    checks.extend(label_lists(context));
    checks.extend(sources(context, from, progress));
    checks.extend(language_models(context, models, progress));
    checks
}

/// Creates nothing that stays.
fn writable(folder: &Path) -> Result<()> {
    let folder = std::path::absolute(folder)?;
    let nearest = folder.ancestors().find(|folder| folder.exists()).unwrap_or(&folder);
    let probe = tempfile::tempfile_in(nearest).map_err(|error| std::io::Error::from(error.kind()));
    probe.map(drop).with_context(|| format!("{} can't be written to", nearest.display()))
}

fn cache(context: &Context) -> Result<String> {
    writable(&context.paths.cache)?;
    let path = Cache::path(&context.paths);
    let Ok(file) = path.metadata() else { return Ok(format!("{}, empty", path.display())) };
    Cache::open(&path)
        .with_context(|| format!("{} is unusable, and safe to delete", path.display()))?;
    Ok(format!("{}, {} kB", path.display(), grouped(file.len() / 1000)))
}

fn proxy(context: &Context) -> Result<String> {
    let (proxies, network) = (context.http.proxies()?, &context.config.network);
    let list = proxies.iter().dedup().join(", ");
    Ok(match (&network.proxy, &network.direct_hosts[..]) {
        _ if proxies.is_empty() => "none: servers see this machine's address".into(),
        (None, _) => format!("{list}, for the requests that the environment's variables cover"),
        (Some(_), []) => format!("{list}, for every request"),
        (Some(_), direct) => format!("{list}, except to {}", direct.join(", ")),
    })
}

fn label_lists(context: &Context) -> Vec<Check> {
    let describe = |status: labels::Status| {
        let (subject, tally) = (format!("labels {}", status.list.name), status.list.tally());
        match status.stale {
            true => Check::note(subject, format!("{tally}; it may be out of date")),
            false => Check::of(subject, Ok(tally)),
        }
    };
    let installed = match labels::installed(context) {
        Ok(lists) if lists.is_empty() => {
            vec![Check::note("labels", "none installed: see `hoplens labels update` and `add`")]
        }
        Ok(lists) => lists.into_iter().map(describe).collect(),
        Err(error) => vec![Check::of("labels", Err(error))],
    };
    let for_this_run = context.label_files.iter();
    let for_this_run =
        for_this_run.map(|path| Check::of("labels", Ok(format!("loaded {}", path.display()))));
    installed.into_iter().chain(for_this_run).collect()
}

fn sources(context: &Context, from: &[String], progress: &Progress) -> Vec<Check> {
    if !from.is_empty() {
        return from
            .iter()
            .map(|text| Check::of("source", probe_source(context, text, progress)))
            .collect();
    }
    let unasked = |source::Offer { name, host, api, .. }| {
        Check::note(format!("source {name}"), format!("{api} at {host}; --from {name} contacts it"))
    };
    source::offers(&context.config).into_iter().map(unasked).collect()
}

fn probe_source(context: &Context, text: &str, progress: &Progress) -> Result<String> {
    let options = Options { cache: CacheUse::Refresh, ..Options::of(text) };
    let Some(service) = Origins::of(&context.config, &options.from)?.service else {
        let inspection = super::inspect::inspect(context, &options, progress)?;
        let transactions = counted(inspection.totals.transactions, "transaction");
        let gaps = inspection.gaps.iter().map(|gap| format!("; gap: {}", gap.summary));
        return Ok(format!("{text} holds {transactions}{}", gaps.format("")));
    };
    let backend = source::connect(context, service, &options)?.backend;
    progress.stage(format!("Asking {}", backend.host()), 0);
    let job = Job { progress, allowance: &Allowance::new(PROBE_REQUESTS), repeatable: false };
    Ok(format!("{} answers, at block {}", backend.host(), grouped(backend.check(&job)?)))
}

fn language_models(context: &Context, names: &[String], progress: &Progress) -> Vec<Check> {
    let models = &context.config.models;
    let probed = names.iter().map(|name| {
        let model = models.iter().find(|model| model.name.eq_ignore_ascii_case(name));
        let model = model.context("the config has no model of this name");
        Check::of(
            format!("model {name}"),
            model.and_then(|model| probe_model(context, model, progress)),
        )
    });
    let unasked = |Model { name, model, base_url, .. }: &Model| {
        let detail = format!("{model} at {}; --model {name} contacts it", host_of(base_url));
        Check::note(format!("model {name}"), detail)
    };
    match (names, &models[..]) {
        ([], []) => {
            vec![Check::note("models", "none: add one on the Ask screen, or in the config")]
        }
        ([], _) => models.iter().map(unasked).collect(),
        _ => probed.collect(),
    }
}

/// Asks for the list of models and the window. No prompt is sent, so it costs nothing.
fn probe_model(context: &Context, model: &Model, progress: &Progress) -> Result<String> {
    let client = Client::new(model, &context.config, &context.http, &context.spending);
    progress.stage(format!("Asking {}", client.host()), 0);
    let offered =
        context.http.run(progress, Connection::new(model.server(), &context.http).models())??;
    context.http.run(progress, client.learn())??;
    let names = offered.iter().map(|offer| offer.model.trim_end_matches(":latest"));
    let listed = names.clone().contains(&model.model.trim_end_matches(":latest"));
    // Other servers answer to aliases, or to any name at all.
    ensure!(
        listed || model.provider != Provider::Ollama,
        "{} has no {}; it has {}",
        client.host(),
        model.model,
        names.take(10).join(", ")
    );
    let window =
        client.window().map_or("unknown: set context_tokens".into(), |n| counted(n, "token"));
    let caveat =
        if listed { String::new() } else { format!(", but does not list {}", model.model) };
    Ok(format!("{} answers{caveat}; the window is {window}", client.host()))
}
