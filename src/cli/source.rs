//! The flags that choose where transactions come from.

use std::ops::Deref;
use std::path::PathBuf;

use anyhow::Result;

use super::output::{Output, Usage};
use crate::source::{CacheUse, Source, Span};
use crate::store::case::Case;
use crate::workflow::Context;
use crate::workflow::source::{self, Options};

#[derive(Debug, Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Source", about = None, long_about = None)]
pub struct SourceArgs {
    /// A file, a folder, demo, an Esplora or clickhouse:// URL, or a source's name in the config (repeatable)
    #[arg(long, value_name = "SOURCE")]
    pub from: Vec<String>,
    /// Only the blocks of this UTC day, such as 2017-01-25
    #[arg(long, value_name = "DATE", value_parser = Span::day, conflicts_with = "blocks")]
    day: Option<Span>,
    /// Only these blocks, both ends included, such as 450000..450143
    #[arg(long, value_name = "A..B", value_parser = Span::blocks)]
    blocks: Option<Span>,
    /// What one load may ask of a server
    #[arg(long, value_name = "N")]
    max_requests: Option<u32>,
    /// Use only the cache, and ask the server nothing
    #[arg(long, conflicts_with = "refresh")]
    offline: bool,
    /// Ask again for what is cached, to pick up new and reorganised transactions
    #[arg(long)]
    refresh: bool,
}

impl SourceArgs {
    pub fn options(&self) -> Options {
        Options {
            from: self.from.clone(),
            span: self.day.or(self.blocks),
            max_requests: self.max_requests,
            cache: match (self.offline, self.refresh) {
                (true, _) => CacheUse::Offline,
                (_, true) => CacheUse::Refresh,
                _ => CacheUse::Normal,
            },
        }
    }

    /// Without `--from`, says how to pick a source.
    pub fn required(&self, context: &Context) -> Result<Options> {
        if self.from.is_empty() {
            return Err(Usage(source::how_to_pick(&context.config)).into());
        }
        Ok(self.options())
    }

    /// Opens the source under a progress bar.
    pub fn open<'a>(&self, context: &Context, output: &'a Output) -> Result<Noted<'a>> {
        let options = self.required(context)?;
        let source = output.with_progress(|progress| source::open(context, &options, progress))?;
        Ok(Noted { source, output, case_file: context.case_file.clone() })
    }
}

/// A source whose notes, such as the age of cached replies, are printed when the command ends.
/// What it read then goes into the case, if the command made one.
pub struct Noted<'a> {
    source: Source,
    output: &'a Output,
    case_file: Option<PathBuf>,
}

impl Deref for Noted<'_> {
    type Target = Source;

    fn deref(&self) -> &Source {
        &self.source
    }
}

impl Drop for Noted<'_> {
    fn drop(&mut self) {
        if let Some(path) = self.case_file.as_deref().filter(|path| path.exists())
            && let Some(keep) = self.source.originals().take()
            && let Err(error) = Case::open(path).and_then(|case| keep(&case))
        {
            self.output.note(format!("warning: the case lacks the source's originals: {error:#}"));
        }
        for note in self.source.notes() {
            self.output.note(format!("note: {note}"));
        }
    }
}
