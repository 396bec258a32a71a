//! Finding a reference set by its name or folder.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::Request;
use crate::llm::Task;
use crate::llm::references::ReferenceSet;
use crate::workflow::Context;

/// The name that asks for a zero-shot prompt.
pub const NONE: &str = "none";

/// Holds a folder for each installed set.
pub fn folder(context: &Context) -> PathBuf {
    context.paths.data.join("references")
}

/// The names of the installed sets, the newest first.
pub fn installed(context: &Context) -> Vec<String> {
    let entries = folder(context).read_dir().into_iter().flatten().flatten();
    let sets = entries.filter(|entry| entry.path().is_dir()).filter_map(|entry| {
        let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
        Some((Reverse(entry.metadata().ok()?.modified().ok()), name))
    });
    sets.sorted().map(|(_, name)| name).collect()
}

/// `wanted` is `none`, `demo`, an installed set's name, or a folder.
pub fn open(context: &Context, wanted: &str) -> Result<Option<ReferenceSet>> {
    let installed = installed(context);
    let set = match wanted {
        NONE => return Ok(None),
        ReferenceSet::DEMO => ReferenceSet::demo(context.config.subgraph),
        _ if installed.iter().any(|name| name == wanted) => {
            ReferenceSet::open(&folder(context).join(wanted))
        }
        _ if Path::new(wanted).is_dir() => ReferenceSet::open(Path::new(wanted)),
        _ if Path::new(wanted).is_file() => {
            bail!("{wanted} is a file: name a folder, or add it with `hoplens references import`")
        }
        _ => bail!(
            "{wanted} is no folder, and none of the reference sets: {}",
            installed.iter().map(String::as_str).chain([ReferenceSet::DEMO, NONE]).join(", ")
        ),
    };
    set.map(Some)
}

/// [`usual_for`] a classification from graphs.
pub fn usual(context: &Context, simulated: bool) -> Result<Option<ReferenceSet>> {
    usual_for(context, simulated, &Request::new(context, Task::Classify))
}

/// The set for a request that names none: the run's, the demo's own for simulated data, or else
/// the newest installed one that serves. A free question and a metrics task go without.
pub fn usual_for(
    context: &Context,
    simulated: bool,
    request: &Request,
) -> Result<Option<ReferenceSet>> {
    match (request.task, &context.references) {
        (Task::Question | Task::Metrics, _) => Ok(None),
        (_, Some(wanted)) => open(context, wanted),
        _ if simulated => open(context, ReferenceSet::DEMO),
        _ => {
            let sets = installed(context).into_iter();
            let mut sets = sets.map(|name| ReferenceSet::open(&folder(context).join(name)));
            let is_unfit = |set: &ReferenceSet| check_fit_for(set, simulated, request).is_err();
            sets.find(|set| !set.as_ref().is_ok_and(is_unfit)).transpose()
        }
    }
}

pub fn check_fit_for(set: &ReferenceSet, simulated: bool, request: &Request) -> Result<()> {
    let name = &set.name;
    ensure!(
        simulated || !set.manifest.simulated,
        "the references `{name}` are simulated, and say nothing about real data"
    );
    ensure!(
        set.references.iter().any(|reference| reference.serves(request.from_features)),
        "the references `{name}` have no {}",
        if request.from_features {
            "features, only graphs"
        } else {
            "graphs: classify from features"
        }
    );
    Ok(())
}
