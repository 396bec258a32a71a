//! The actions of the Ask screen.

use strum::{EnumMessage, IntoStaticStr, VariantArray};

use super::drafting::Change;
use super::order::Size;
use super::sending::{ASKING, is_asking};
use super::{Ask, Focus};
use crate::config::Choice;
use crate::format::Format;
use crate::text::plain;
use crate::tui::action::{Actions, Common, Global, Hint};
use crate::tui::layers::{Layers, next_size};
use crate::tui::modal::Pager;
use crate::tui::shell::Shell;

#[derive(Debug, Clone, Copy, PartialEq, Eq, VariantArray, IntoStaticStr, EnumMessage)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    /// Send the prompt to the ticked models
    Send,
    /// Choose the task
    Task,
    /// Ask a free question about the graph
    Question,
    /// Continue the conversation with a follow-up question
    FollowUp,
    /// Edit the prompt here
    Edit,
    /// Edit the prompt in $EDITOR
    Editor,
    /// Write the prompt anew, without your edits
    Reset,
    /// Show more nodes of each graph in the prompt
    Larger,
    /// Show fewer nodes of each graph in the prompt
    Smaller,
    /// Fit the prompt to the models' windows
    Fit,
    /// Fit the prompt to a number of tokens
    Budget,
    /// Switch the prompt between LLM4TG and the compact format
    Format,
    /// Tick the models to ask
    Models,
    /// Add a model
    AddModel,
    /// Choose the reference set
    References,
    /// Build a reference set from your labels
    Build,
    /// Set the number of references of each class
    PerClass,
    /// Switch between random references and the nearest
    Choice,
    /// Show the conversation before this one
    Older,
    /// Show the conversation after this one
    Newer,
    /// View the prompt that these replies answer
    Sent,
}

impl Actions for Action {
    const SCOPE: &'static str = "ask";
}

impl Ask {
    pub(super) fn perform(&mut self, action: Action, shell: &mut Shell) {
        match action {
            Action::Models => self.choose_models(0, shell),
            Action::AddModel => super::add_model(shell),
            Action::Build => super::sets::build(shell),
            _ if shell.session.exploration.is_none() => shell.say("No seed is open"),
            Action::Send => self.send(shell),
            Action::Task => self.choose_task(shell),
            Action::Question => self.type_question(shell),
            Action::FollowUp => self.type_follow_up(shell),
            Action::Edit | Action::Editor => self.edit(action, shell),
            Action::Reset => self.change(Change::Content, shell, |_| {}),
            Action::Larger | Action::Smaller => self.step_size(action == Action::Larger, shell),
            Action::Fit => self.fit(shell),
            Action::Budget => self.type_budget(shell),
            Action::Format => self.discarding_edits(shell, |_, shell| {
                let format = &mut shell.context.config.sampling.format;
                *format = if *format == Format::Llm4tg { Format::Compact } else { Format::Llm4tg };
                shell.tell(|layers: &mut Layers, shell| layers.show_anew(shell));
            }),
            Action::References => super::sets::choose(shell),
            Action::PerClass => self.type_per_class(shell),
            Action::Choice => {
                let now = self.drafting.wanted.choice.unwrap_or(shell.context.config.ask.choice);
                let other = if now == Choice::Random { Choice::Nearest } else { Choice::Random };
                self.change(Change::Content, shell, move |wanted| wanted.choice = Some(other));
            }
            Action::Older | Action::Newer if is_asking(shell) => {}
            Action::Older | Action::Newer => {
                match self.replies.show_another(action == Action::Newer) {
                    true => self.focus = Focus::Replies,
                    false => shell.say("There is no further conversation about this seed"),
                }
            }
            Action::Sent => match self.replies.shown() {
                Some(conversation) => {
                    let text = plain(conversation.prompt()).into_owned();
                    shell.show(Pager::new("The prompt as it was sent", text));
                }
                None => shell.say("Nothing has been sent for this seed"),
            },
        }
    }

    fn edit(&mut self, action: Action, shell: &mut Shell) {
        let Some(text) = self.settled_draft(shell).map(|draft| draft.prompt.text.clone()) else {
            return;
        };
        self.focus = Focus::Prompt;
        match action {
            Action::Edit => self.page.start_editing(&text),
            _ => shell.edit(text, |this: &mut Self, shell, text| this.take_edit(text, shell)),
        }
    }

    fn step_size(&mut self, larger: bool, shell: &mut Shell) {
        let shown = self.drafting.draft.as_ref().and_then(|draft| draft.prompt.nodes);
        let nodes = match (self.drafting.wanted.size, shown) {
            (Size::Exactly(nodes), Some(_)) | (_, Some(nodes)) => nodes,
            _ => return shell.say("This prompt has no graph to resize"),
        };
        let size =
            Size::Exactly(next_size(nodes, larger).clamp(1, self.drafting.largest().max(nodes)));
        self.change(Change::Size, shell, move |wanted| wanted.size = size);
    }

    /// Only ever shrinks: a window can hold far more than anyone wants to pay for.
    pub(super) fn fit(&mut self, shell: &mut Shell) {
        if self.panel.chosen().is_empty() {
            return self.type_budget(shell);
        }
        let shown = self.drafting.draft.as_ref().and_then(|draft| draft.prompt.nodes);
        let nodes = match self.drafting.wanted.size {
            Size::AtMost(nodes) | Size::Fitted(nodes) | Size::Exactly(nodes) => nodes,
            Size::Budget(_) => shown.unwrap_or(shell.context.config.sampling.nodes.get()),
        };
        self.change(Change::Size, shell, move |wanted| wanted.size = Size::Fitted(nodes));
    }

    pub(super) fn navigate(&mut self, action: Common, shell: &mut Shell) -> bool {
        match (action, self.focus) {
            (Common::NextPane | Common::PreviousPane, _) => {
                self.step_pane(action == Common::NextPane)
            }
            (Common::Open, Focus::Prompt) => self.perform(Action::Send, shell),
            (Common::Open, Focus::Replies) => self.jump(shell),
            (Common::Copy, _) => self.chosen_text().into_iter().for_each(|text| shell.copy(text)),
            (Common::Export, _) => self.export(shell),
            (_, Focus::Prompt) => {
                let draft = self.drafting.draft.as_ref();
                return draft.is_some_and(|draft| self.page.step(action, &draft.prompt.text));
            }
            _ if self.replies.step(action) => {}
            (Common::Back, _) if shell.progress(ASKING).is_none() => self.focus = Focus::Prompt,
            _ => return false,
        }
        true
    }

    /// The prompt, then each column, then the prompt again.
    fn step_pane(&mut self, forward: bool) {
        let panes = self.replies.column_count() + 1;
        let now = if self.focus == Focus::Prompt { 0 } else { self.replies.at + 1 };
        match ((now + if forward { 1 } else { panes - 1 }) % panes).checked_sub(1) {
            Some(column) => (self.focus, self.replies.at) = (Focus::Replies, column),
            None => self.focus = Focus::Prompt,
        }
    }

    fn chosen_text(&self) -> Option<String> {
        if self.focus == Focus::Prompt {
            return Some(self.drafting.draft.as_ref()?.prompt.text.clone());
        }
        let identifier =
            || self.replies.shown()?.identifiers.get(&self.replies.citation()?.node?).cloned();
        identifier().or_else(|| self.replies.column_text())
    }

    fn export(&self, shell: &mut Shell) {
        match (self.focus, self.replies.shown().cloned(), self.chosen_text()) {
            (Focus::Replies, Some(conversation), _) => {
                shell.export("Save the replies as text or .json", "replies.txt", move |_, path| {
                    match path
                        .extension()
                        .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
                    {
                        true => Ok(serde_json::to_string_pretty(&conversation)?),
                        false => Ok(conversation.record()),
                    }
                });
            }
            (.., Some(prompt)) => shell.export("Save the prompt", "prompt.txt", |_, _| Ok(prompt)),
            _ => {}
        }
    }

    pub(super) fn footer(&self, shell: &Shell) -> Vec<Hint> {
        let is_asking = shell.progress(ASKING).is_some();
        let has_replies = self.replies.shown().is_some();
        let draft = self.drafting.draft.as_ref();
        let is_too_long =
            draft.is_some_and(|d| d.counts.quotes.iter().any(|quote| quote.refusal.is_some()));
        let hints = match self.focus {
            _ if shell.session.exploration.is_none() => {
                vec![(true, Hint::new(Global::Start, "start"))]
            }
            _ if self.page.is_editing() => vec![(true, Hint::new(Common::Back, "stop editing"))],
            Focus::Prompt => vec![
                (is_asking, Hint::new(Common::Back, "cancel")),
                (self.panel.clients.is_empty(), Hint::new(Action::AddModel, "add a model")),
                (self.panel.clients.is_empty(), Hint::new(Common::Copy, "copy")),
                (is_too_long, Hint::new(Action::Fit, "fit")),
                (!self.panel.clients.is_empty() && !is_asking, Hint::new(Common::Open, "send")),
                (has_replies, Hint::new(Common::NextPane, "replies")),
                (true, Hint::new(Action::Edit, "edit")),
                (draft.is_some_and(|draft| draft.is_edited), Hint::new(Action::Reset, "reset")),
                (true, Hint::new(Action::Question, "question")),
                (true, Hint::pair(Action::Larger, Action::Smaller, "size")),
                (!is_too_long, Hint::new(Action::Fit, "fit")),
                (true, Hint::new(Action::Format, "format")),
                (true, Hint::new(Action::Editor, "$EDITOR")),
                (true, Hint::new(Action::Choice, "nearest/random")),
                (true, Hint::new(Common::Search, "search")),
            ],
            Focus::Replies => vec![
                (is_asking, Hint::new(Common::Back, "cancel")),
                (
                    self.replies.citation().is_some_and(|c| c.node.is_some()),
                    Hint::new(Common::Open, "show node"),
                ),
                (true, Hint::pair(Common::Left, Common::Right, "citations")),
                (true, Hint::new(Common::NextPane, "next")),
                (!is_asking, Hint::new(Action::FollowUp, "follow up")),
                (!is_asking, Hint::new(Common::Back, "prompt")),
                (self.replies.count() > 1, Hint::pair(Action::Older, Action::Newer, "older/newer")),
                (true, Hint::new(Common::Copy, "copy")),
                (true, Hint::new(Common::Export, "export")),
                (true, Hint::new(Action::Sent, "what was sent")),
            ],
        };
        hints.into_iter().filter_map(|(applies, hint)| applies.then_some(hint)).collect()
    }
}
