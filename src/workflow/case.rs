//! Finding, opening and replaying cases.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::explore::{Exploration, Target};
use super::{Context, save};
use crate::chain::{Records, Txid};
use crate::community::Method;
use crate::config::Config;
use crate::format::{Encoding, Format};
use crate::http::Sent;
use crate::label::Labels;
use crate::source::Source;
use crate::store::case::{Case, EXTENSION, Entry, ExcludedMerge, Note, Pin, Provenance, Seed};
use crate::subgraph::Reach;

/// What decides the screens, beside the evidence. A case has one, under [`Settings::KEY`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub reach: Reach,
    pub format: Format,
    pub encoding: Encoding,
    pub rng_seed: u64,
    #[serde(default)]
    pub communities: Option<CommunitySettings>,
    /// The seed that was last shown, and its CETraS target.
    pub shown: Option<(String, usize)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct CommunitySettings {
    pub method: Method,
    pub guess_change: bool,
    pub guess_peels: bool,
}

impl Entry for Settings {
    const KIND: &'static str = "settings";
}

impl Settings {
    pub const KEY: &'static str = "workbench";

    pub fn of(config: &Config) -> Self {
        Self {
            reach: config.subgraph,
            format: config.sampling.format,
            encoding: config.sampling.encoding,
            rng_seed: config.rng_seed,
            communities: Some(CommunitySettings {
                method: config.communities.method,
                guess_change: config.wallets.guess_change,
                guess_peels: config.wallets.guess_peels,
            }),
            shown: None,
        }
    }

    pub fn apply(&self, config: &mut Config) {
        config.subgraph = self.reach;
        config.sampling.format = self.format;
        config.sampling.encoding = self.encoding;
        config.rng_seed = self.rng_seed;
        if let Some(CommunitySettings { method, guess_change, guess_peels }) = self.communities {
            config.communities.method = method;
            (config.wallets.guess_change, config.wallets.guess_peels) = (guess_change, guess_peels);
        }
    }
}

impl Entry for Sent {
    const KIND: &'static str = "sent";
}

/// The copy of a graph file that was a seed, under that seed as key.
#[derive(Serialize, Deserialize)]
struct GraphFile {
    sha256: String,
}

impl Entry for GraphFile {
    const KIND: &'static str = "graph file";
}

/// What the analyst has added to a case, by address or txid.
#[derive(Debug, Clone, Default)]
pub struct Annotations {
    pub pins: BTreeSet<String>,
    pub notes: BTreeMap<String, String>,
    pub excluded_merges: BTreeSet<Txid>,
}

impl Annotations {
    pub fn read(case: &Case) -> Result<Self> {
        let notes = case.all::<Note>()?.into_iter().map(|note| (note.key, note.value.text));
        let excluded = case.all::<ExcludedMerge>()?.into_iter().map(|merge| merge.value.txid);
        Ok(Self {
            pins: case.all::<Pin>()?.into_iter().map(|pin| pin.key).collect(),
            notes: notes.collect(),
            excluded_merges: excluded.collect(),
        })
    }
}

/// The case of `--case`, or else the one of this name in the data folder.
pub fn open(context: &Context, name: &str) -> Result<Case> {
    let name = name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    let named = || folder(context).join(format!("{name:.80}.{EXTENSION}"));
    Case::open_or_create(&context.case_file.clone().unwrap_or_else(named))
}

/// The case of `--case`, into which a command records its work.
pub fn named(context: &Context) -> Result<Option<Case>> {
    context.case_file.as_deref().map(Case::open_or_create).transpose()
}

fn folder(context: &Context) -> PathBuf {
    context.paths.data.join("cases")
}

/// The cases in the data folder, with the Unix time of their last change, the newest first.
pub fn recent(context: &Context) -> Vec<(PathBuf, i64)> {
    let files = std::fs::read_dir(folder(context)).into_iter().flatten().flatten();
    let cases = files.filter_map(|file| {
        let changed = jiff::Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()?;
        (file.path().extension()? == EXTENSION).then(|| (changed, file.path()))
    });
    cases.sorted().rev().map(|(changed, path)| (path, changed.as_second())).collect()
}

/// Runs a command, and logs what it sent in the case of `--case`, even if it fails.
pub fn logging_requests<T>(context: &Context, command: impl FnOnce() -> Result<T>) -> Result<T> {
    // A file that is no case is refused before anything is sent.
    context.case_file.as_deref().filter(|path| path.exists()).map(Case::open).transpose()?;
    let outcome = command();
    let requests = context.http.sent_since(0);
    if !requests.is_empty()
        && let Some(case) = named(context)?
    {
        log_sent(&case, &requests)?;
    }
    outcome
}

pub fn log_sent(case: &Case, requests: &[Sent]) -> Result<()> {
    requests.iter().try_for_each(|request| case.append(request).map(drop))
}

/// Makes this a seed of the case of `--case`, if there is one.
pub fn record(context: &Context, source: &str, exploration: &Exploration) -> Result<()> {
    let Some(case) = named(context)? else { return Ok(()) };
    keep(&case, source, exploration)?;
    let target = exploration.target.key();
    case.put(&target, &Seed { target: target.clone() })
}

/// Stores what a seed's screens rest on.
pub fn keep(case: &Case, source: &str, exploration: &Exploration) -> Result<()> {
    let target = exploration.target.key();
    match &exploration.ledger {
        Some(ledger) => {
            case.keep_evidence(&Seed::evidence_key(&target), source, ledger, &exploration.labels)
        }
        None => {
            let content = std::fs::read(exploration.target.to_string())?;
            case.put(&target, &GraphFile { sha256: case.keep_bytes(&content)? })
        }
    }
}

/// A case that stands in for its sources, so that it opens anywhere and contacts nothing.
#[derive(Debug, Clone)]
pub struct Replay {
    case: Case,
    /// All of its evidence together, for what was never opened in it.
    pub source: Source,
    pub labels: Arc<Labels>,
    /// Whether all results rest on the same transactions and labels.
    uniform: bool,
}

impl Replay {
    pub fn new(case: &Case) -> Result<Self> {
        let stored = case.all::<Provenance>()?.into_iter().map(|saved| saved.value);
        let distinct =
            stored.unique_by(|p| (p.ledger_sha256.clone(), p.labels_sha256.clone())).collect_vec();
        let name =
            source_name(distinct.iter().map(|provenance| &provenance.source).unique().join(" + "));
        let (uniform, mut records, mut labels) =
            (distinct.len() <= 1, Records::default(), Labels::default());
        for provenance in distinct {
            let evidence = case.evidence_of(provenance)?;
            records.merge(evidence.records);
            labels.merge(evidence.labels);
        }
        let source = Source::from_records(name, records);
        Ok(Self { case: case.clone(), source, labels: labels.into(), uniform })
    }

    /// The source that the result under `key` rested on. `context` gets its labels.
    pub fn source_for(&self, key: &str, context: &mut Context) -> Result<Source> {
        let own = if self.uniform { None } else { self.case.evidence(key)? };
        let Some(evidence) = own else {
            context.case_labels = Some(self.labels.clone());
            return Ok(self.source.clone());
        };
        context.case_labels = Some(evidence.labels.into());
        Ok(Source::from_records(source_name(evidence.provenance.source), evidence.records))
    }
}

fn source_name(original: String) -> String {
    format!("case from {}", if original.is_empty() { "no source" } else { &original })
}

/// A seed as a case spells it. A graph file is unpacked from the case, never read from that path.
pub fn stored_target(context: &Context, case: &Case, seed: &str) -> Result<Target> {
    let Some(GraphFile { sha256 }) = case.get(seed)? else {
        return Ok(seed.parse().map_or_else(|_| Target::Address(seed.into()), Target::Transaction));
    };
    let content = case.bytes(&sha256)?;
    let name = Path::new(seed).file_name().context("the case names a graph file without a name")?;
    let path = context.paths.cache.join("graphs").join(sha256).join(name);
    save::write(&path, &content)?;
    Ok(Target::File(path))
}
