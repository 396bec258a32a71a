use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use reqwest::{Method, Url};
use serde::Serialize;

use super::{Import, Imported, files};
use crate::chain::Gap;
use crate::config::{Download, host_of};
use crate::label::{ListProvenance, Standing};
use crate::progress::Progress;
use crate::source::labels::{self, Options, Reading};
use crate::source::table::MAX_BYTES;
use crate::store::labels::Shelf;
use crate::workflow::Context;

#[derive(Debug, Clone, Serialize)]
pub struct Status {
    #[serde(flatten)]
    pub list: ListProvenance,
    pub stale: bool,
}

/// The installed lists. Reads none of their labels, so it is quick at any size.
pub fn installed(context: &Context) -> Result<Vec<Status>> {
    let status = |list| Status { stale: is_stale(context, &list), list };
    Ok(provenances(context)?.into_iter().map(status).collect())
}

fn provenances(context: &Context) -> Result<Vec<ListProvenance>> {
    let lists = Shelf::under(&context.paths.data).lists()?;
    Ok(lists.into_iter().map(|installed| installed.provenance).collect())
}

/// A download is as fresh as it can be on the day it was made; a file only as its own date says.
pub(super) fn is_stale(context: &Context, list: &ListProvenance) -> bool {
    let day = |time: Timestamp| TimeZone::UTC.to_datetime(time).date();
    let since = list.date.filter(|_| !list.downloaded).or(list.installed.map(day));
    let age = since.map_or(0, |since| (day(Timestamp::now()) - since).get_days());
    i64::from(age) > i64::from(context.config.labels.stale_after_days)
}

/// Installs files, but only once all of them have been read. A list replaces the one that has
/// its `name`, or that came from the same path, and no other.
pub fn add(
    context: &Context,
    paths: &[PathBuf],
    name: Option<&str>,
    options: &Options,
    progress: &Progress,
) -> Result<Import> {
    let readings = paths.iter().map(|path| files::read(context, path, options, progress));
    let mut readings: Vec<Reading> = readings.flatten_ok().try_collect()?;
    ensure!(name.is_none() || readings.len() == 1, "--name is for one file at a time");
    let mut known = provenances(context)?;
    for Reading { provenance, .. } in &mut readings {
        let name = name.map_or_else(|| own_name(provenance, &known), Into::into);
        rename(provenance, name);
        known.push(provenance.clone());
    }
    install(context, readings, Vec::new(), progress)
}

fn own_name(new: &ListProvenance, known: &[ListProvenance]) -> String {
    let same_file = |old: &&ListProvenance| {
        old.origin == new.origin || (old.name == new.name && old.sha256 == new.sha256)
    };
    if let Some(earlier) = known.iter().find(same_file) {
        return earlier.name.clone();
    }
    let mut name = new.name.clone();
    for number in 2.. {
        if known.iter().all(|old| old.name != name) {
            break;
        }
        name = format!("{} ({number})", new.name);
    }
    name
}

/// A list with no title of its own is cited by its name.
fn rename(list: &mut ListProvenance, name: String) {
    if list.title == list.name {
        list.title.clone_from(&name);
    }
    list.name = name;
}

/// The hosts that [`update`] would ask. A host may send it on to another.
pub fn update_hosts(context: &Context, names: &[String]) -> Result<Vec<String>> {
    let hosts = downloads(context, names)?.into_iter().map(|(_, url)| host_of(&url));
    Ok(hosts.unique().collect())
}

/// Downloads the config's lists, or those of them in `names`. One that fails keeps its old labels
/// and becomes a gap; if all fail, that is an error.
pub fn update(context: &Context, names: &[String], progress: &Progress) -> Result<Import> {
    let (mut readings, mut gaps) = (Vec::new(), Vec::new());
    for (download, url) in downloads(context, names)? {
        let reading = fetch(context, download, url, progress);
        progress.check()?;
        match reading {
            Ok(reading) => readings.push(reading),
            Err(error) => gaps.push(
                Gap::failure("a label list was not updated")
                    .about(format!("{}: {error:#}", download.name)),
            ),
        }
    }
    if readings.is_empty() {
        let causes = gaps.into_iter().filter_map(|gap| gap.subject).take(3).join("; ");
        bail!("no list was updated, and the installed labels are as they were ({causes})");
    }
    install(context, readings, gaps, progress)
}

fn downloads<'a>(context: &'a Context, names: &[String]) -> Result<Vec<(&'a Download, Url)>> {
    let all = &context.config.labels.downloads;
    ensure!(!all.is_empty(), "the config names no list under labels.downloads");
    if let Some(twice) = all.iter().map(|download| &download.name).duplicates().next() {
        bail!("the config has two downloads called {twice}");
    }
    if let Some(unknown) = names.iter().find(|&name| all.iter().all(|known| &known.name != name)) {
        let known = all.iter().map(|download| &download.name).join(", ");
        bail!("the config has no download called {unknown}; it has {known}");
    }
    let chosen = all.iter().filter(|download| names.is_empty() || names.contains(&download.name));
    let located = |download: &'a Download| {
        let url = download.url.parse().with_context(|| format!("the URL of {}", download.name))?;
        Ok((download, url))
    };
    chosen.map(located).collect()
}

fn fetch(context: &Context, download: &Download, url: Url, progress: &Progress) -> Result<Reading> {
    progress.stage(format!("Downloading {} from {}", download.name, host_of(&url)), 0);
    // The rest of a URL can hold credentials, which must not reach a case or a report.
    let origin = format!("{}{}", url.origin().ascii_serialization(), url.path());
    let file_name = url.path().rsplit('/').next().unwrap_or_default().to_owned();
    let http = &context.http;
    let what = format!("a request for the label list {}", download.name);
    let call = http.call(http.request(Method::GET, url)?, what);
    let bytes = http.run(progress, call.limit(MAX_BYTES).following_redirects().bytes())??;
    let options = Options { category: download.category.clone(), ..Options::default() };
    let rules = &context.config.labels.rules;
    let mut reading = labels::parse(&file_name, bytes.into(), &options, rules, progress)?;
    rename(&mut reading.provenance, download.name.clone());
    (reading.provenance.origin, reading.provenance.downloaded) = (origin, true);
    let taken = |old: &ListProvenance| old.name == download.name && !old.downloaded;
    ensure!(!provenances(context)?.iter().any(taken), "a list that you added has this name");
    Ok(reading)
}

fn install(
    context: &Context,
    readings: Vec<Reading>,
    gaps: Vec<Gap>,
    progress: &Progress,
) -> Result<Import> {
    let (addresses, listed) = distinct(context, &readings);
    let rejected = readings.iter().map(|reading| reading.provenance.rejected).sum();
    let (shelf, before) = (Shelf::under(&context.paths.data), provenances(context)?);
    let mut lists = Vec::new();
    for Reading { list, mut provenance, rejections } in readings {
        provenance.installed = Some(Timestamp::from_second(Timestamp::now().as_second())?);
        shelf.install(&list, &provenance, progress)?;
        let replaced =
            before.iter().find(|old| old.name == provenance.name).map(|old| old.addresses);
        lists.push(Imported { list: provenance, rejections, replaced });
    }
    Ok(Import { addresses, listed, rejected, lists, gaps })
}

/// The addresses, and the listed ones, counted once however many lists hold them.
fn distinct(context: &Context, readings: &[Reading]) -> (u64, u64) {
    if let [only] = readings {
        return (only.provenance.addresses, only.provenance.listed);
    }
    let lists = readings.iter().map(|Reading { list, .. }| {
        let is_listed = |claim| context.config.labels.rules.standing(claim) == Standing::Listed;
        let listed = list.claims().iter().map(is_listed).collect_vec();
        list.entries().map(move |(address, claim)| (address, listed[claim]))
    });
    let merged = lists.kmerge_by(|a, b| a.0 < b.0);
    let once = merged.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 || b.1)) } else { Err((a, b)) });
    once.fold((0, 0), |(all, listed), entry| (all + 1, listed + u64::from(entry.1)))
}

/// Removes all of the named lists, or none if one is unknown. A name can be given as the path of
/// the list's file, without its extension, or as its title.
pub fn remove(context: &Context, names: &[String]) -> Result<Vec<ListProvenance>> {
    let known = provenances(context)?;
    let find = |name: &String| {
        let path = std::path::absolute(name).map(|path| path.display().to_string()).ok();
        let also_called = |list: &&ListProvenance| {
            let stem = list.name.split('.').next().unwrap_or_default();
            [stem, &list.title].contains(&name.as_str()) || path.as_ref() == Some(&list.origin)
        };
        let exact = known.iter().find(|list| &list.name == name);
        let list = exact.or_else(|| known.iter().filter(also_called).exactly_one().ok());
        list.cloned().with_context(|| {
            format!("no one list is called {name}: `hoplens labels list` has their names")
        })
    };
    let lists: Vec<_> = names.iter().map(find).try_collect()?;
    let lists = lists.into_iter().unique_by(|list| list.name.clone()).collect_vec();
    for list in &lists {
        Shelf::under(&context.paths.data).remove(&list.name)?;
    }
    Ok(lists)
}
