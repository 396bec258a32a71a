//! The dialogs that choose the models and the task.

use std::collections::BTreeSet;

use ratatui::text::{Line, Span};

use super::Ask;
use super::drafting::Change;
use super::order::Size;
use crate::config::Model;
use crate::llm::{Client, Task};
use crate::tui::modal::{Picker, Prompt};
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::tui::widgets::typed_number;
use crate::workflow::Context;

/// The configured models, and which of them are asked.
#[derive(Default)]
pub(super) struct Panel {
    configured: Vec<Model>,
    pub clients: Vec<Client>,
    left_out: BTreeSet<String>,
    /// Hosts beyond this machine to which the user has agreed to send prompts.
    pub agreed: BTreeSet<String>,
}

impl Panel {
    /// True if the models have changed.
    pub fn refresh(&mut self, Context { config, http, spending, .. }: &Context) -> bool {
        let changed = self.configured != config.models;
        if changed {
            self.configured = config.models.clone();
            self.clients = config
                .models
                .iter()
                .map(|model| Client::new(model, config, http, spending))
                .collect();
        }
        changed
    }

    pub fn chosen(&self) -> Vec<Client> {
        self.clients
            .iter()
            .filter(|client| !self.left_out.contains(client.name()))
            .cloned()
            .collect()
    }

    pub fn may_contact(&self, client: &Client) -> bool {
        client.is_local() || self.agreed.contains(&client.host())
    }
}

pub(super) fn explained(name: impl std::fmt::Display, meaning: impl Into<String>) -> Line<'static> {
    Line::from(vec![
        format!("{:<24} ", name.to_string()).into(),
        Span::styled(meaning.into(), theme::MUTED),
    ])
}

impl Ask {
    /// Enter ticks or unticks a model, and the list stays open.
    pub(super) fn choose_models(&mut self, at: usize, shell: &mut Shell) {
        if self.panel.clients.is_empty() {
            return super::add_model(shell);
        }
        let row = |(at, client): (usize, &Client)| {
            let tick = if self.panel.left_out.contains(client.name()) { "[ ]" } else { "[x]" };
            (
                explained(format!("{tick} {}", client.name()), client.host()),
                Some((at, client.name().to_owned())),
            )
        };
        let rows =
            self.panel.clients.iter().enumerate().map(row).chain([("Add a model…".into(), None)]);
        let picker = Picker::new("Models to ask", rows, |this: &mut Self, shell, row| {
            let Some((at, name)) = row else { return super::add_model(shell) };
            if !this.panel.left_out.remove(&name) {
                this.panel.left_out.insert(name);
            }
            this.requote(shell);
            this.choose_models(at, shell);
        });
        shell.show(picker.starting_at(at));
    }

    pub(super) fn choose_task(&mut self, shell: &mut Shell) {
        let tasks = [
            ("Classify", "the paper's eight classes, or \"unknown\"", Task::Classify, false),
            ("Classify from features", "the same, from ten BABD features", Task::Classify, true),
            ("Overview", "the two most telling traits", Task::Overview, false),
            ("Free question…", "anything about this graph", Task::Question, false),
            ("Metrics", "figures read off the graph, to test a model", Task::Metrics, false),
        ];
        let rows = tasks
            .map(|(name, meaning, task, features)| (explained(name, meaning), (task, features)));
        let wanted = &self.drafting.wanted;
        let at = rows.iter().position(|(_, task)| *task == (wanted.task, wanted.from_features));
        let picker =
            Picker::new("Task", rows, |this: &mut Self, shell, (task, from_features)| match task {
                Task::Question => this.type_question(shell),
                _ => this.change(Change::Content, shell, move |wanted| {
                    (wanted.task, wanted.from_features) = (task, from_features)
                }),
            });
        shell.show(picker.starting_at(at.unwrap_or(0)));
    }

    pub(super) fn type_question(&mut self, shell: &mut Shell) {
        let prompt =
            Prompt::new("Question about this graph", |this: &mut Self, shell, question| {
                this.change(Change::Content, shell, move |wanted| {
                    (wanted.task, wanted.from_features, wanted.question) =
                        (Task::Question, false, question);
                });
            });
        shell.show(prompt.filled(&self.drafting.wanted.question).checked(not_empty));
    }

    pub(super) fn type_per_class(&mut self, shell: &mut Shell) {
        let prompt = Prompt::new("References of each class", |this: &mut Self, shell, text| {
            this.change(Change::Content, shell, move |wanted| {
                wanted.per_class = typed_number(&text).ok()
            });
        });
        shell.show(prompt.checked(|text| typed_number(text).map(drop)));
    }

    pub(super) fn type_budget(&mut self, shell: &mut Shell) {
        let prompt = Prompt::new("Tokens for the whole prompt", |this: &mut Self, shell, text| {
            let size = Size::Budget(typed_number(&text).unwrap_or(0));
            this.change(Change::Size, shell, move |wanted| wanted.size = size);
        });
        shell.show(prompt.checked(|text| typed_number(text).map(drop)));
    }
}

pub(super) fn not_empty(text: &str) -> anyhow::Result<()> {
    anyhow::ensure!(!text.is_empty(), "type something, or press Esc");
    Ok(())
}
