use std::path::PathBuf;

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;
use itertools::Itertools;
use serde_json::json;

use super::output::{Outcome, Output};
use crate::chain::Address;
use crate::label::{ListProvenance, Standing};
use crate::source::labels::{DateOrder, Options};
use crate::text::{counted, date, plain_line};
use crate::workflow::Context;
use crate::workflow::labels::{self, Answer, Import, Lookup, Status};

/// Install, update, list, remove and look up address labels
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hoplens labels update\n  hoplens labels add scams.csv --category scam"
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Install lists: TagPack, OFAC, Ransomwhere, WalletExplorer, BIP-329, CSV, xlsx or plain text
    #[command(after_help = "Example:\n  hoplens labels add scams.csv --category scam")]
    Add {
        /// Files, or folders of them
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The category of every label in the file, such as sanctions, scam or exchange
        #[arg(long, value_parser = NonEmptyStringValueParser::new())]
        category: Option<String>,
        /// What to call the list, if not by its file; replaces a list of this name
        #[arg(long, value_parser = NonEmptyStringValueParser::new())]
        name: Option<String>,
        /// The heading or number of the column of addresses, where there are several
        #[arg(long)]
        column: Option<String>,
        /// How to read 01/02/2024: day-first or month-first
        #[arg(long, value_name = "ORDER")]
        date_order: Option<DateOrder>,
    },
    /// Download the lists that the config names: OFAC, GraphSense TagPacks and Ransomwhere
    #[command(after_help = "Example:\n  hoplens labels update ofac")]
    Update {
        /// Only these lists
        #[arg(value_name = "NAME")]
        names: Vec<String>,
    },
    /// Show the installed lists, with their origin, date and hash
    #[command(after_help = "Example:\n  hoplens labels list")]
    List,
    /// Remove installed lists
    #[command(after_help = "Example:\n  hoplens labels remove scams.csv")]
    Remove {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
    /// Show every label of some addresses
    #[command(after_help = "Example:\n  hoplens labels lookup 12t9YDPgwueZ9NyMgw519p7AA8isjr6SMw")]
    Lookup {
        #[arg(required = true, value_name = "ADDRESS")]
        addresses: Vec<String>,
    },
}

impl Args {
    pub fn run(self, context: Context, output: &Output) -> Result<Outcome> {
        let context = &context;
        match self.action {
            Action::Add { files, category, name, column, date_order } => {
                let (name, options) = (name.as_deref(), &Options { category, column, date_order });
                let add = |progress: &_| labels::add(context, &files, name, options, progress);
                print_import(&output.with_progress(add)?, output)
            }
            Action::Update { names } => {
                let hosts = labels::update_hosts(context, &names)?;
                output.note(format!("Downloading from {}", hosts.join(", ")));
                let update = |progress: &_| labels::update(context, &names, progress);
                print_import(&output.with_progress(update)?, output)
            }
            Action::List => {
                let lists = labels::installed(context)?;
                output.print(&json!({ "lists": lists }), || match lists.is_empty() {
                    true => labels::NONE_LOADED.into(),
                    false => lists.iter().map(status_text).join("\n"),
                })?;
                Ok(Outcome::Done)
            }
            Action::Remove { names } => {
                let lists = labels::remove(context, &names)?;
                let line = |list: &ListProvenance| {
                    format!("Removed {}: {}", list.name, counted(list.addresses, "address"))
                };
                output.print(&json!({ "removed": lists }), || lists.iter().map(line).join("\n"))?;
                Ok(Outcome::Done)
            }
            Action::Lookup { addresses } => {
                let addresses =
                    addresses.iter().map(|text| text.parse::<Address>()).try_collect()?;
                let lookup = output.with_progress(|p| labels::lookup(context, addresses, p))?;
                output.print(&lookup, || lookup_text(&lookup))?;
                Ok(output.gaps(&lookup.gaps))
            }
        }
    }
}

/// Reads `--labels` before any request is made, and says what those lists lack.
pub fn check_files(context: &Context, output: &Output) -> Result<()> {
    if context.label_files.is_empty() {
        return Ok(());
    }
    for reading in output.with_progress(|progress| labels::of_this_run(context, progress))? {
        for remark in labels::remarks(&reading.provenance, &reading.rejections, 3) {
            output.note(format!("note: {}: {remark}", reading.provenance.name));
        }
    }
    Ok(())
}

fn print_import(import: &Import, output: &Output) -> Result<Outcome> {
    output.print(import, || import.lines().join("\n"))?;
    Ok(output.gaps(&import.gaps))
}

fn status_text(Status { list, stale }: &Status) -> String {
    let dated = list.dated();
    let installed = list.installed.map(|time| date(time.as_second())).unwrap_or_default();
    let stale = if *stale { ", stale" } else { "" };
    let details = [
        format!("{} ({}), {dated}, installed {installed}{stale}", list.title, list.format),
        format!("from {}", list.origin),
        format!("SHA-256 {}", list.sha256),
    ];
    block(format!("{}: {}", list.name, list.tally()), details.into_iter().chain(list.notes.clone()))
}

fn lookup_text(lookup: &Lookup) -> String {
    let text = |Answer { address, listed, labels }: &Answer| {
        let verdict = match (listed, labels.len(), lookup.lists.len()) {
            (true, ..) => "listed".into(),
            (_, 0, 0) => "not checked".into(),
            (_, 0, lists) => format!("no label in {}", counted(lists, "list")),
            (_, labels, _) => counted(labels, "label"),
        };
        let lines = labels.iter().flat_map(|cited| {
            let mark = if cited.label.standing == Standing::Listed { '!' } else { '-' };
            let reference = cited.reference.as_ref().map(|source| format!("  cites {source}"));
            [format!("{mark} {}", cited.label)].into_iter().chain(reference)
        });
        block(format!("{address}: {verdict}"), lines)
    };
    lookup.addresses.iter().map(text).join("\n")
}

/// A heading with its details indented, each on one line whatever foreign text it holds.
fn block(heading: String, details: impl Iterator<Item = String>) -> String {
    let lines = [heading].into_iter().chain(details.map(|detail| format!("  {detail}")));
    lines.map(|line| plain_line(&line).into_owned()).join("\n")
}
