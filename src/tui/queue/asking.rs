//! Asking models about some rows: which models, then the cost, then the replies as they come.

use std::sync::Arc;

use itertools::Itertools;
use ratatui::text::Text;

use super::Queue;
use crate::text::counted;
use crate::tui::action::Global;
use crate::tui::jobs::Worker;
use crate::tui::modal::{Pager, Picker};
use crate::tui::shell::Shell;
use crate::workflow::ask::sets;
use crate::workflow::triage::{self, Asking, Plan};

const ASKING: &str = "Asking about the queue";

impl Queue {
    pub(super) fn pick_models(&self, shell: &mut Shell) {
        let names =
            shell.context.config.models.iter().map(|model| model.name.clone()).collect_vec();
        match names.len() {
            _ if shell.progress(ASKING).is_some() => shell.say("The models are still being asked"),
            0 => shell.say(format!(
                "No model is set up: add one on the Ask screen ({})",
                shell.keys.key(Global::Ask)
            )),
            1 => self.quote(names, shell),
            _ => {
                let each = names.iter().map(|name| (name.clone(), vec![name.clone()]));
                let choices = each.chain([(format!("All: {}", names.join(", ")), names.clone())]);
                shell.show(Picker::new("Ask", choices, |this: &mut Self, shell, names| {
                    this.quote(names, shell)
                }));
            }
        }
    }

    fn quote(&self, models: Vec<String>, shell: &mut Shell) {
        let (Some(view), Some(case)) = (&self.view, shell.session.case().cloned()) else { return };
        let addresses = self
            .targets()
            .into_iter()
            .filter_map(|row| Some(view.alert(row).valid()?.into()))
            .collect();
        let (queue, ledger, saved) =
            (Arc::clone(&view.queue), view.ledger.clone(), shell.session.saved());
        let kept_ledger = move |queue: &_| {
            saved();
            triage::kept_ledger(&case, queue)
        };
        let plan = move |Worker { context, progress, .. }: &Worker| {
            let ledger = ledger.map_or_else(|| kept_ledger(&queue), Ok)?;
            let references = sets::usual(context, queue.simulated)?;
            triage::plan(context, &ledger, Asking { addresses, models, references }, progress)
        };
        shell.try_spawn(ASKING, plan, |_: &mut Self, shell, plan| {
            let quote = Text::from_iter(plan.quote(&shell.context));
            shell.show(
                Pager::new("Ask models", quote).confirm_on_shell("send", |shell| send(plan, shell)),
            );
        });
    }
}

fn send(plan: Plan, shell: &mut Shell) {
    let prompts = plan.prompts();
    let ask = move |worker: &Worker| {
        triage::ask_all(&worker.context, &plan, &worker.progress, |heard| {
            worker.post(|this: &mut Queue, shell| {
                this.work.opinions.insert(heard.address.clone(), heard.opinion.clone());
                shell.session.save(move |case| heard.keep(case));
            });
        })
    };
    shell.try_spawn(ASKING, ask, move |this: &mut Queue, shell, unasked| {
        let asked = counted(prompts - unasked, "address");
        if unasked > 0 {
            return shell.say(format!("Stopped after {asked}: {unasked} not asked about"));
        }
        this.view.iter_mut().for_each(|view| view.marked.clear());
        shell.say(format!("Asked about {asked}; a reply is a lead, and changes no rank"));
    });
}
