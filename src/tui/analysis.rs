//! Keeping the session's communities in step with its ledger and labels.

use std::sync::Arc;

use super::layers::Layers;
use super::shell::Shell;
use crate::workflow::communities;

pub const ANALYSING: &str = "Finding communities";

impl Shell {
    /// Called when the exploration is replaced. Seeds of the same files share one analysis.
    pub(super) fn update_analysis(&mut self) {
        self.jobs.abandon(|job| job == ANALYSING);
        let exploration = self.session.exploration.clone();
        let previous = self.session.analysis.take();
        let Some((ledger, exploration)) = exploration.and_then(|it| Some((it.ledger.clone()?, it)))
        else {
            return;
        };
        self.session.analysis = previous.filter(|analysis| {
            Arc::ptr_eq(&analysis.users.ledger, &ledger)
                && analysis.labels == exploration.labels
                && analysis.options.seed.is_none()
        });
        if self.session.analysis.is_some() {
            return;
        }
        let rules = self
            .context
            .config
            .wallet_rules(self.session.annotations.excluded_merges.iter().copied());
        self.try_spawn(
            ANALYSING,
            move |worker| {
                let (labels, seed) = (exploration.labels.clone(), exploration.seed.as_deref());
                communities::analyse(
                    &worker.context,
                    ledger,
                    labels,
                    &rules,
                    seed,
                    &worker.progress,
                )
            },
            |_: &mut Layers, shell, analysis| shell.session.analysis = Some(analysis),
        );
    }
}
