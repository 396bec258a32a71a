//! What a job needs of the session.

use anyhow::Result;

use crate::source::Source;
use crate::store::case::Case;
use crate::tui::shell::Shell;
use crate::wallet::Rules;
use crate::workflow::trace::Ground;

pub(super) struct Means {
    pub source: Source,
    pub case: Option<Case>,
    pub replays: bool,
    pub rules: Rules,
}

impl Means {
    pub fn of(shell: &Shell) -> Option<Self> {
        let session = &shell.session;
        Some(Self {
            source: session.source.clone()?,
            case: session.case().cloned(),
            replays: session.replay.is_some(),
            rules: Rules {
                excluded: session.annotations.excluded_merges.clone(),
                ..Rules::default()
            },
        })
    }

    /// A replayed case stands in for the source.
    pub fn ground(&self, key: &str, gather: impl FnOnce() -> Result<Ground>) -> Result<Ground> {
        let case = self.case.as_ref().filter(|_| self.replays);
        let kept = case.map(|case| Ground::kept(case, key, self.rules.clone())).transpose()?;
        kept.flatten().map_or_else(gather, Ok)
    }
}
