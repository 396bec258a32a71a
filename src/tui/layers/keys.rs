//! The actions of the Layers screen.

use clap::ValueEnum;
use strum::{EnumMessage, IntoStaticStr, VariantArray};

use super::loading::Further;
use super::{Layers, Pane};
use crate::format::{self, Encoding, Format};
use crate::subgraph::{Extraction, NodeId};
use crate::text::grouped;
use crate::tui::action::{Actions, Common, Global, Hint};
use crate::tui::modal::Prompt;
use crate::tui::session::subject;
use crate::tui::shell::Shell;
use crate::tui::widgets::typed_number;

#[derive(Debug, Clone, Copy, PartialEq, Eq, VariantArray, IntoStaticStr, EnumMessage)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    /// Keep more nodes in the sample
    Larger,
    /// Keep fewer nodes in the sample
    Smaller,
    /// Type the size of the sample, or "all"
    Size,
    /// Fit the sample to the token budget
    Fit,
    /// Set the token budget
    Budget,
    /// Switch between LLM4TG and the compact format
    Format,
    /// Switch the tokenizer that counts
    Encoding,
    /// Pin the node, so that every sample keeps it
    Pin,
    /// Write a note on the node
    Note,
    /// Copy the whole text
    CopyText,
    /// Go to the next listed address
    NextListed,
    /// Show the address's 148 features
    Features,
    /// Explain the marks beside the nodes
    Legend,
    /// Load more from the server, on a new request budget
    More,
    /// Load the chosen address's history from the server
    Expand,
    /// Set the number of hops
    Hops,
    /// Set the cap on nodes
    MaxNodes,
    /// Switch between the full subgraph and the paper's BASD tree
    Extraction,
}

impl Actions for Action {
    const SCOPE: &'static str = "layers";
}

impl Layers {
    pub(super) fn perform(&mut self, action: Action, shell: &mut Shell) {
        let config = &mut shell.context.config;
        match action {
            Action::Larger | Action::Smaller => self.step_size(action == Action::Larger, shell),
            Action::Size => shell.show(
                Prompt::new("Nodes to keep, or \"all\"", |this: &mut Self, shell, text| {
                    this.set_size(typed_number(&text).unwrap_or(usize::MAX), shell);
                })
                .checked(|text| {
                    if text.eq_ignore_ascii_case("all") {
                        Ok(())
                    } else {
                        typed_number(text).map(drop)
                    }
                }),
            ),
            Action::Fit => self.fit(shell),
            Action::Budget => self.ask_for_budget(shell),
            Action::Format => {
                let compact = config.sampling.format == Format::Compact;
                config.sampling.format = if compact { Format::Llm4tg } else { Format::Compact };
                self.resample(self.chosen(), shell);
            }
            Action::Encoding => {
                self.set_encoding(after::<Encoding>(config.sampling.encoding), shell)
            }
            Action::Pin | Action::Note | Action::Features | Action::Expand => match self.chosen() {
                Some(id) => self.perform_on(id, action, shell),
                None => shell.say("Choose a node first"),
            },
            Action::CopyText => {
                if let (Some(shown), Some(exploration)) = (&self.shown, &shell.session.exploration)
                {
                    let gaps = exploration.gaps_of(&shown.sample);
                    shell.copy(format::export(
                        &shown.sample,
                        shell.context.config.sampling.format,
                        &gaps,
                    ));
                }
            }
            Action::NextListed => self.next_listed(shell),
            Action::Legend => shell.show(super::marks::legend()),
            Action::More if self.has_more() => self.go_further(Further::More, shell),
            Action::More => shell.say("The source has nothing more to load for this seed"),
            Action::Hops => ask_number(
                "Hops: the last layer",
                config.subgraph.hops as usize,
                shell,
                |this, shell, hops| {
                    shell.context.config.subgraph.hops = u32::try_from(hops).unwrap_or(u32::MAX);
                    this.reload(shell);
                },
            ),
            Action::MaxNodes => ask_number(
                "The cap on nodes",
                config.subgraph.max_nodes,
                shell,
                |this, shell, cap| {
                    shell.context.config.subgraph.max_nodes = cap;
                    this.reload(shell);
                },
            ),
            Action::Extraction => {
                config.subgraph.extraction = after::<Extraction>(config.subgraph.extraction);
                self.reload(shell);
            }
        }
    }

    fn perform_on(&mut self, id: NodeId, action: Action, shell: &mut Shell) {
        let Some(exploration) = shell.session.exploration.clone() else { return };
        let subject = subject(&exploration, id);
        let is_address = exploration.subgraph.node(id).is_some_and(|node| node.address().is_some());
        match action {
            Action::Pin => {
                shell.toggle_pin(subject);
                self.resample(Some(id), shell);
            }
            Action::Note => shell.edit_note(subject),
            Action::Features => super::features::show(exploration, id, shell),
            _ if !is_address || exploration.ledger.is_none() => {
                shell.say("This needs an address from a source")
            }
            _ if self.host().is_none() => {
                shell.say("Only a server can be asked for more of a history")
            }
            _ => self.go_further(Further::Expand(subject), shell),
        }
    }

    pub(super) fn ask_for_budget(&mut self, shell: &mut Shell) {
        let budget = self.budget(&shell.context.config).map_or(0, |(tokens, _)| tokens);
        ask_number("Token budget", budget, shell, |this, shell, tokens| {
            this.budget = Some(tokens);
            this.fit(shell);
        });
    }

    pub(super) fn export(&self, shell: &mut Shell) {
        let (Some(shown), Some(exploration)) = (&self.shown, shell.session.exploration.clone())
        else {
            return;
        };
        let (sample, format) = (shown.sample.clone(), shell.context.config.sampling.format);
        let name = format!("{}.{format}", exploration.seed.as_deref().unwrap_or("graph"));
        let title = "Save as .llm4tg, .compact, .graphml, .gexf, .gml or .json";
        shell.export(title, &name, move |_, path| {
            let named = Format::of_path(path);
            Ok(format::export(&sample, named.unwrap_or(format), &exploration.gaps_of(&sample)))
        });
    }

    fn has_more(&self) -> bool {
        self.visits.last().is_some_and(|visit| visit.arrival.has_more)
    }

    fn host(&self) -> Option<&str> {
        self.visits.last()?.arrival.host()
    }

    pub(super) fn footer(&self, shell: &Shell) -> Vec<Hint> {
        if self.shown.is_none() {
            return vec![
                Hint::new(Global::Start, "open an address"),
                Hint::new(Global::Quit, "quit"),
            ];
        }
        let follows = self.link.is_some() || self.focus == Pane::Detail;
        let back = match () {
            () if self.is_loading(shell) => Some("cancel"),
            () => (!self.trail.is_empty() || self.visits.len() > 1).then_some("back"),
        };
        let hints = [
            (!self.pattern.is_empty())
                .then(|| Hint::pair(Common::NextMatch, Common::PreviousMatch, self.match_count())),
            back.map(|text| Hint::new(Common::Back, text)),
            self.has_more().then(|| Hint::new(Action::More, "load more")),
            Some(Hint::pair(Action::Larger, Action::Smaller, "size")),
            Some(Hint::new(Action::Fit, "fit budget")),
            Some(Hint::new(Action::Format, "format")),
            Some(Hint::new(Action::Pin, "pin")),
            Some(Hint::new(Common::Open, if follows { "follow" } else { "open" })),
            Some(Hint::new(Common::Search, "search")),
            Some(Hint::new(Common::Copy, "copy")),
            self.host().map(|_| Hint::new(Action::Expand, "expand")),
            Some(Hint::pair(Common::Left, Common::Right, "ids")),
            Some(Hint::new(Common::NextPane, "pane")),
            Some(Hint::new(Common::Export, "export")),
            Some(Hint::new(Action::Note, "note")),
            Some(Hint::new(Action::Legend, "marks")),
        ];
        hints.into_iter().flatten().collect()
    }
}

fn after<T: ValueEnum + PartialEq + Copy>(current: T) -> T {
    let mut cycle = T::value_variants().iter().cycle().skip_while(|&&value| value != current);
    cycle.nth(1).copied().unwrap_or(current)
}

fn ask_number(
    title: &str,
    current: usize,
    shell: &mut Shell,
    done: fn(&mut Layers, &mut Shell, usize),
) {
    let prompt =
        Prompt::new(format!("{title} (now {})", grouped(current)), move |this, shell, text| {
            typed_number(&text).into_iter().for_each(|number| done(this, shell, number));
        });
    shell.show(prompt.checked(|text| typed_number(text).map(drop)));
}
