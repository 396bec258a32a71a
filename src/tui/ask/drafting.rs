//! Keeps the prompt in step with the seed, the user's choices and the user's edits.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::order::{Counts, Draft, Filled, Order, Size, Wanted};
use super::{Action, Ask, Focus};
use crate::format::Format;
use crate::llm::anonymous;
use crate::llm::references::ReferenceSet;
use crate::subgraph::NodeId;
use crate::text::plain;
use crate::tui::jobs::Worker;
use crate::tui::modal::Pager;
use crate::tui::shell::Shell;
use crate::workflow::ask::{self, Prepared};
use crate::workflow::explore::Exploration;

pub(super) const DRAFTING: &str = "Writing the prompt";
pub(super) const COUNTING: &str = "Counting the prompt";

#[derive(Default)]
pub(super) struct Drafting {
    pub wanted: Wanted,
    basis: Option<Basis>,
    /// The set last opened, and by what name.
    pub opened: Option<(Option<String>, Arc<ReferenceSet>)>,
    prepared: Option<Arc<Prepared>>,
    pub draft: Option<Draft>,
    /// Why there is no draft.
    pub failure: Option<String>,
    /// The edited drafts of other seeds, until the user comes back to them.
    shelved: HashMap<String, Draft>,
    /// The user pressed the key to send while the prompt was being written.
    pub send_when_ready: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Content,
    Size,
}

/// What the prompt takes from the rest of the workbench.
struct Basis {
    exploration: Arc<Exploration>,
    pins: Vec<NodeId>,
    format: Format,
    nodes: usize,
}

impl Drafting {
    pub fn problems(&self) -> impl Iterator<Item = &String> {
        self.prepared.iter().flat_map(|prepared| &prepared.problems)
    }

    /// The target past which no graph of the prompt grows.
    pub fn largest(&self) -> usize {
        self.prepared.as_ref().map_or(1, |prepared| prepared.composer.largest())
    }

    fn is_edited(&self) -> bool {
        self.draft.as_ref().is_some_and(|draft| draft.is_edited)
    }
}

impl Ask {
    /// An edited prompt stays as it is, with the graph that its ids refer to.
    pub(super) fn follow_session(&mut self, models_changed: bool, shell: &mut Shell) {
        let Some(exploration) = shell.session.exploration.clone() else { return };
        let whole = exploration.subgraph.node_count();
        let sampling = shell.context.config.sampling;
        let nodes = shell
            .session
            .sample
            .as_ref()
            .map_or(sampling.nodes.get(), |s| s.target().unwrap_or(whole));
        let new = Basis { pins: shell.session.pins(), format: sampling.format, nodes, exploration };
        let drafting = &mut self.drafting;
        let (is_same_content, is_same_size) =
            drafting.basis.as_ref().map_or((false, false), |old| {
                let is_same_graph = Arc::ptr_eq(&old.exploration, &new.exploration);
                (
                    is_same_graph && (&old.pins, old.format) == (&new.pins, new.format),
                    old.nodes == nodes,
                )
            });
        if is_same_content && is_same_size && !models_changed {
            return;
        }
        let subject = ask::subject(&new.exploration);
        if drafting.basis.as_ref().is_none_or(|old| ask::subject(&old.exploration) != subject) {
            let left = std::mem::replace(&mut drafting.draft, drafting.shelved.remove(&subject));
            drafting.shelved.extend(
                left.filter(|left| left.is_edited).map(|left| (left.subject.clone(), left)),
            );
            (self.page, drafting.send_when_ready) = Default::default();
            shell.jobs.abandon(|job| job == DRAFTING || job == COUNTING);
        }
        if !is_same_size {
            // References can be larger than a query that is shown whole.
            drafting.wanted.size =
                Size::AtMost(if nodes == whole { nodes.max(sampling.nodes.get()) } else { nodes });
        }
        drafting.prepared.take_if(|_| !is_same_content);
        drafting.basis = Some(new);
        match drafting.is_edited() {
            true => self.requote(shell),
            false => self.redraft(shell),
        }
    }

    /// Asks first if that would discard the user's edits.
    pub(super) fn change(
        &mut self,
        change: Change,
        shell: &mut Shell,
        apply: impl FnOnce(&mut Wanted) + Send + 'static,
    ) {
        self.discarding_edits(shell, move |this, shell| {
            apply(&mut this.drafting.wanted);
            this.drafting.prepared.take_if(|_| change == Change::Content);
            this.redraft(shell);
        });
    }

    pub(super) fn discarding_edits(
        &mut self,
        shell: &mut Shell,
        then: impl FnOnce(&mut Self, &mut Shell) + Send + 'static,
    ) {
        let go_on = move |this: &mut Self, shell: &mut Shell| {
            this.focus = Focus::Prompt;
            this.drafting.draft.take_if(|draft| draft.is_edited);
            then(this, shell);
        };
        match self.drafting.is_edited() {
            true => {
                let pager =
                    Pager::new("Edited prompt", "This writes the prompt anew, without your edits.");
                shell.show(pager.confirm("discard them", go_on));
            }
            false => go_on(self, shell),
        }
    }

    fn redraft(&mut self, shell: &mut Shell) {
        let Drafting { wanted, basis: Some(basis), opened, prepared, .. } = &self.drafting else {
            return;
        };
        let clients = self.panel.chosen();
        let size = match wanted.size {
            Size::Fitted(nodes) if !clients.iter().all(|c| self.panel.may_contact(c)) => {
                Size::AtMost(nodes)
            }
            size => size,
        };
        let order = Order {
            exploration: basis.exploration.clone(),
            pins: basis.pins.clone(),
            opened: opened.clone().filter(|(name, _)| *name == wanted.set).map(|(_, set)| set),
            prepared: prepared.clone(),
            wanted: Wanted { size, ..wanted.clone() },
            clients,
        };
        // Only the key that fits may contact a server, not whatever changes later.
        if let Size::Fitted(nodes) = wanted.size {
            self.drafting.wanted.size = Size::AtMost(nodes);
        }
        shell.jobs.abandon(|job| job == COUNTING);
        shell.spawn(DRAFTING, move |worker| order.fill(worker), Self::adopt);
    }

    fn adopt(&mut self, shell: &mut Shell, filled: Result<Filled>) {
        let drafting = &mut self.drafting;
        let send = std::mem::take(&mut drafting.send_when_ready);
        match filled {
            Ok(Filled { set, prepared, draft }) => {
                drafting.opened = set.map(|set| (drafting.wanted.set.clone(), set));
                (drafting.prepared, drafting.draft, drafting.failure) =
                    (Some(prepared), Some(draft), None);
                self.page.stop_editing();
                if send {
                    self.send(shell);
                }
            }
            Err(error) => (drafting.draft, drafting.failure) = (None, Some(format!("{error:#}"))),
        }
    }

    /// The user's text becomes the prompt, with node ids in place of addresses and txids.
    pub(super) fn take_edit(&mut self, text: String, shell: &mut Shell) {
        let Some(draft) = &mut self.drafting.draft else { return };
        let text = plain(&text);
        let cleared = anonymous(&text, draft.prompt.sample.subgraph());
        if cleared != text {
            shell.say("An address or txid is sent as its node id, or else withheld");
        }
        if cleared != draft.prompt.text {
            (draft.prompt.text, draft.is_edited) = (cleared, true);
            shell.jobs.abandon(|job| job == DRAFTING);
            self.requote(shell);
        }
    }

    /// Counts the prompt again for the chosen models, and refits it if it follows their windows.
    pub(super) fn requote(&mut self, shell: &mut Shell) {
        let Some(draft) = self.drafting.draft.as_ref().filter(|draft| draft.is_edited) else {
            return self.redraft(shell);
        };
        let (prompt, clients) = (draft.prompt.clone(), self.panel.chosen());
        let count = move |worker: &Worker| Counts::of(&prompt, &clients, &worker.context);
        shell.spawn(COUNTING, count, |this: &mut Self, shell, counts| {
            if let Some(draft) = &mut this.drafting.draft {
                draft.counts = counts;
            }
            if this.drafting.send_when_ready {
                this.send(shell);
            }
        });
    }

    /// The draft, unless it is being written, which is then said.
    pub(super) fn settled_draft(&self, shell: &mut Shell) -> Option<&Draft> {
        let draft = self.drafting.draft.as_ref().filter(|_| shell.progress(DRAFTING).is_none());
        if draft.is_none() {
            shell.say(format!(
                "There is no prompt yet; {} chooses the task",
                shell.keys.key(Action::Task)
            ));
        }
        draft
    }
}
