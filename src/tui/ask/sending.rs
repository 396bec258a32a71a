//! Sending a prompt or a follow-up, once the user has agreed to its hosts.

use anyhow::Result;
use itertools::Itertools;
use ratatui::text::{Line, Text};

use super::choosing::not_empty;
use super::drafting::{COUNTING, DRAFTING};
use super::{Action, Ask, Focus};
use crate::llm::{Client, WHAT_IS_SENT};
use crate::store::case::Case;
use crate::tui::action::Common;
use crate::tui::jobs::Worker;
use crate::tui::modal::{Pager, Prompt};
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::workflow::ask::{self, Event, Quote};

pub(super) const ASKING: &str = "Asking";

impl Ask {
    pub(super) fn send(&mut self, shell: &mut Shell) {
        let clients = self.panel.chosen();
        if clients.is_empty() {
            return self.choose_models(0, shell);
        }
        self.drafting.send_when_ready =
            shell.progress(DRAFTING).or(shell.progress(COUNTING)).is_some();
        if self.drafting.send_when_ready || is_asking(shell) {
            return;
        }
        let Some(draft) = self.settled_draft(shell) else { return };
        let (subject, prompt) = (draft.subject.clone(), draft.prompt.clone());
        let quotes = draft.counts.quotes.clone();
        if prompt.text.trim().is_empty() {
            return shell.say(format!(
                "The prompt is empty; {} writes it anew",
                shell.keys.key(Action::Reset)
            ));
        }
        if quotes.iter().any(|quote| quote.refusal.is_some()) {
            return self.refuse(quotes, shell);
        }
        self.with_consent(&clients.clone(), quotes, shell, move |_, shell| {
            let case = shell.session.case().cloned();
            let work = move |worker: &Worker| {
                let Worker { context, progress, .. } = worker;
                let quotes = Quote::exact(context, &clients, &prompt.chat(), progress)?;
                let counted = (prompt.text.clone(), quotes.clone());
                worker.post(move |this: &mut Self, _| this.take_quotes(counted));
                if quotes.iter().any(|quote| quote.refusal.is_some()) {
                    return Ok(Some(quotes));
                }
                ask::start(
                    context,
                    subject,
                    &prompt,
                    &clients,
                    progress,
                    relay(worker, case, &clients),
                )?;
                Ok(None)
            };
            shell.try_spawn(ASKING, work, |this: &mut Self, shell, refused| {
                if let Some(quotes) = refused {
                    this.refuse(quotes, shell);
                }
            });
        });
    }

    /// The servers' own counts and windows, if the prompt is still that text.
    fn take_quotes(&mut self, (text, quotes): (String, Vec<Quote>)) {
        if let Some(draft) = self.drafting.draft.as_mut().filter(|draft| draft.prompt.text == text)
        {
            draft.counts.quotes = quotes;
        }
    }

    fn refuse(&mut self, quotes: Vec<Quote>, shell: &mut Shell) {
        self.focus = Focus::Prompt;
        let refusals = quotes.into_iter().filter_map(|quote| quote.refusal);
        let mut text = Text::from_iter(refusals.map(theme::warning));
        let [fit, models] = [Action::Fit, Action::Models].map(|action| shell.keys.key(action));
        text.extend([
            "".into(),
            Line::from(format!(
                "{fit} fits the prompt to the windows; {models} leaves a model out."
            )),
        ]);
        shell.show(Pager::new("Not sent", text).confirm("fit it", Self::fit).also_on(Action::Fit));
    }

    pub(super) fn type_follow_up(&mut self, shell: &mut Shell) {
        if self.replies.shown().is_none() {
            return shell.say("There is no reply to follow up yet");
        }
        if !is_asking(shell) {
            shell.show(Prompt::new("Follow-up question", Self::follow_up).checked(not_empty));
        }
    }

    fn follow_up(&mut self, shell: &mut Shell, question: String) {
        let Some(conversation) = self.replies.shown().cloned() else { return };
        let quote = |client: Client| {
            let quote = Quote::new(&client, &conversation.next_chat(client.name(), &question)?);
            Some((client, quote))
        };
        let (clients, quotes): (Vec<_>, Vec<_>) =
            self.panel.chosen().into_iter().filter_map(quote).unzip();
        self.with_consent(&clients.clone(), quotes, shell, move |_, shell| {
            let case = shell.session.case().cloned();
            let work = move |worker: &Worker| -> Result<_> {
                let relay = relay(worker, case, &clients);
                ask::follow_up(
                    &worker.context,
                    conversation,
                    &question,
                    &clients,
                    &worker.progress,
                    relay,
                )
            };
            shell.try_spawn(ASKING, work, |_: &mut Self, _, _| {});
        });
    }

    /// Asks once for each host that is not this machine.
    fn with_consent(
        &mut self,
        clients: &[Client],
        quotes: Vec<Quote>,
        shell: &mut Shell,
        then: impl FnOnce(&mut Self, &mut Shell) + Send + 'static,
    ) {
        let hosts =
            clients.iter().filter(|client| !self.panel.may_contact(client)).map(Client::host);
        let hosts = hosts.unique().collect_vec();
        if hosts.is_empty() {
            return then(self, shell);
        }
        let mut text =
            Text::from(format!("The prompt leaves this machine, for {}.", hosts.join(" and ")));
        text.extend([theme::warning(WHAT_IS_SENT), Line::default()]);
        text.extend(quotes.iter().map(Quote::to_string));
        shell.show(Pager::new("Send the prompt", text).confirm(
            "send",
            move |this: &mut Self, shell| {
                this.panel.agreed.extend(hosts);
                then(this, shell);
            },
        ));
    }
}

/// Says so, if it is.
pub(super) fn is_asking(shell: &mut Shell) -> bool {
    let is_asking = shell.progress(ASKING).is_some();
    if is_asking {
        shell.say(format!(
            "Replies are still arriving; {} cancels them",
            shell.keys.key(Common::Back)
        ));
    }
    is_asking
}

/// Saves on the job's own thread, so that a reply is kept even if the screen has moved on.
fn relay<'a>(
    worker: &'a Worker,
    case: Option<Case>,
    clients: &[Client],
) -> impl Fn(Event) + use<'a> {
    let asked = clients.iter().map(|client| client.name().to_owned()).collect_vec();
    move |event| match event {
        Event::Text { model, text } => {
            let (model, text) = (model.to_owned(), text.to_owned());
            worker.post(move |this: &mut Ask, _| this.replies.receive(&model, &text));
        }
        Event::Changed(conversation) => {
            let saved = case.as_ref().map(|case| case.put(&conversation.key(), conversation));
            let (conversation, asked) = (conversation.clone(), asked.clone());
            worker.post(move |this: &mut Ask, shell| {
                let has_begun =
                    conversation.turns.last().is_some_and(|turn| turn.answers.is_empty());
                this.replies.update(conversation, &asked);
                if has_begun && this.replies.shown().is_some() && !this.page.is_editing() {
                    this.focus = Focus::Replies;
                }
                if let Some(Err(error)) = saved {
                    shell.fail(&error.context("the reply is not saved in the case"));
                }
            });
        }
    }
}
