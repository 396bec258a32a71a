//! Moving through the text: the cursor, links and search.

use itertools::Itertools;
use ratatui::layout::Position;

use super::{Layers, Pane, highlight};
use crate::format::Subject;
use crate::subgraph::{Node, NodeId};
use crate::text::{counted, grouped};
use crate::tui::action::{Common, Global};
use crate::tui::session::subject;
use crate::tui::shell::Shell;
use crate::tui::widgets::Pattern;
use crate::workflow::explore::{Exploration, Target};

const SHIFT_STEP: usize = 24;

impl Layers {
    /// Shows the screen with this node chosen, bringing it into the sample if need be.
    pub fn jump_to(&mut self, id: NodeId, shell: &mut Shell) {
        shell.go_to(Global::Layers);
        match shell
            .session
            .exploration
            .as_ref()
            .and_then(|exploration| exploration.subgraph.node(id))
        {
            Some(_) => {
                self.trail.extend(self.chosen());
                self.focus = Pane::Text;
                self.reveal(id, shell);
            }
            None => shell.say(format!("This graph names {id} but does not hold it")),
        }
    }

    fn chosen_line(&self) -> Option<(&str, Subject)> {
        self.shown.as_ref()?.text.line(self.lines.selected)
    }

    pub(super) fn chosen(&self) -> Option<NodeId> {
        match self.chosen_line()? {
            (_, Subject::Node(id)) => Some(id),
            _ => None,
        }
    }

    pub(super) fn choose_line(&mut self, line: usize) {
        (self.lines.selected, self.link) = (line, None);
        let layer = match self.chosen_line() {
            Some((_, Subject::Layer(layer))) => Some(layer),
            _ => self
                .chosen()
                .and_then(|id| Some(self.shown.as_ref()?.sample.subgraph().node(id)?.layer)),
        };
        self.layers.selected = layer.map_or(self.layers.selected, |layer| layer as usize);
    }

    pub(super) fn navigate(&mut self, action: Common, shell: &mut Shell) -> bool {
        match action {
            Common::NextPane | Common::PreviousPane => {
                let order = [Pane::Layers, Pane::Text, Pane::Detail];
                let step = if action == Common::NextPane { 1 } else { 2 };
                self.focus = order[(self.focus as usize + step) % order.len()];
            }
            Common::Left | Common::Right => self.step_sideways(action == Common::Right),
            Common::Open => self.open_chosen(shell),
            Common::Back => return self.go_back(shell),
            Common::NextMatch | Common::PreviousMatch => {
                let matches = self.matches.clone();
                self.step_among(&matches, action == Common::NextMatch, shell);
            }
            Common::Copy => match (self.aimed_at(), &shell.session.exploration) {
                (Some(id), Some(exploration))
                    if exploration.subgraph.node(id).and_then(Node::identifier).is_some() =>
                {
                    shell.copy(subject(exploration, id));
                }
                _ => shell.copy(self.chosen_line().map_or("", |(line, _)| line)),
            },
            Common::Export => self.export(shell),
            _ => return self.step_vertically(action, shell),
        }
        true
    }

    fn step_vertically(&mut self, action: Common, shell: &mut Shell) -> bool {
        let Some(shown) = &self.shown else { return false };
        match self.focus {
            Pane::Text if self.lines.step(action, shown.text.line_count()) => {
                self.shift *= usize::from(self.link.is_none());
                self.choose_line(self.lines.selected);
            }
            Pane::Layers if self.layers.step(action, shown.sample.subgraph().layers().len()) => {
                self.enter_layer(shell)
            }
            Pane::Detail => return self.detail.step(action),
            _ => return false,
        }
        true
    }

    fn enter_layer(&mut self, shell: &mut Shell) {
        let layer = self.layers.selected;
        let first = self.shown.as_ref().and_then(|shown| {
            let node = shown.sample.nodes().find(|node| node.layer as usize == layer)?;
            shown.text.line_of(Subject::Node(node.id))
        });
        match first {
            Some(line) => self.choose_line(line),
            None => shell.say(format!("The sample keeps no node of layer {layer}")),
        }
    }

    /// Steps through the line's ids or, on a line without any, scrolls.
    fn step_sideways(&mut self, right: bool) {
        self.focus = Pane::Text;
        let Some((line, _)) = self.chosen_line() else { return };
        let (links, width) = (highlight::links(line).count(), line.len());
        match (right, self.link) {
            (true, link) if links > 0 => {
                self.link = Some(link.map_or(0, |link| (link + 1).min(links - 1)))
            }
            (true, _) if self.shift + 2 * SHIFT_STEP < width => self.shift += SHIFT_STEP,
            (true, _) => {}
            (false, Some(link)) => self.link = link.checked_sub(1),
            (false, None) => self.shift = self.shift.saturating_sub(SHIFT_STEP),
        }
    }

    fn linked(&self) -> Option<NodeId> {
        match self.focus {
            Pane::Detail => self.detail.link(),
            _ => highlight::links(self.chosen_line()?.0).nth(self.link?).map(|(_, id)| id),
        }
    }

    fn aimed_at(&self) -> Option<NodeId> {
        self.linked().or(self.chosen())
    }

    fn open_chosen(&mut self, shell: &mut Shell) {
        let Some(exploration) = shell.session.exploration.clone() else { return };
        match (
            self.focus,
            self.linked(),
            self.chosen().and_then(|id| exploration.subgraph.node(id)),
        ) {
            (Pane::Layers, ..) => self.focus = Pane::Text,
            (_, Some(id), _) => {
                self.shift = 0;
                self.jump_to(id, shell);
            }
            (_, None, None) => {}
            (_, None, Some(node)) if node.layer == 0 && exploration.ledger.is_some() => {
                shell.say("This is the seed")
            }
            (_, None, Some(node)) => match Target::of(node) {
                Some(target) => shell.open_seed(target),
                None => {
                    shell.say(format!("The file does not say which {} {} is", node.kind(), node.id))
                }
            },
        }
    }

    fn go_back(&mut self, shell: &mut Shell) -> bool {
        if self.cancel_loading(shell) {
            return true;
        }
        if self.link.is_some() || !self.pattern.is_empty() {
            (self.link, self.shift, self.pattern, self.matches) = Default::default();
            return true;
        }
        match self.trail.pop() {
            Some(id) => self.reveal(id, shell),
            None => return self.leave_visit(shell),
        }
        true
    }

    pub(super) fn choose_at(&mut self, at: Position, shell: &mut Shell) {
        let Some(shown) = &self.shown else { return };
        if self.lines.click(at, shown.text.line_count()) {
            self.focus = Pane::Text;
            self.choose_line(self.lines.selected);
        } else if self.layers.click(at, shown.sample.subgraph().layers().len()) {
            self.focus = Pane::Layers;
            self.enter_layer(shell);
        } else if self.detail.click(at) {
            self.focus = Pane::Detail;
        }
    }

    pub(super) fn find(&mut self, pattern: &Pattern, shell: &mut Shell) -> Option<usize> {
        let exploration = shell.session.exploration.clone()?;
        let shown = self.shown.as_ref()?;
        // An id stands for its node, not for every line that lists it or every longer id.
        let by_id = pattern.as_str().parse().ok().and_then(|id| exploration.subgraph.node(id));
        self.matches = match by_id {
            _ if pattern.is_empty() => Vec::new(),
            Some(node) => vec![node.id],
            None => super::search::matching(&exploration, pattern, shell),
        };
        self.pattern = pattern.clone();
        let is_shown = |id: &&NodeId| shown.sample.contains(**id) && shown.guest != Some(**id);
        let stays = self.chosen().filter(|id| self.matches.contains(id));
        if let Some(first) =
            stays.or(self.matches.iter().find(is_shown).or(self.matches.first()).copied())
        {
            self.focus = Pane::Text;
            self.reveal(first, shell);
        }
        Some(self.matches.len())
    }

    pub(super) fn match_count(&self) -> String {
        let matches = counted(self.matches.len(), "match");
        match self.matches.iter().position(|&id| Some(id) == self.chosen()) {
            Some(at) => format!("{} of {matches}", grouped(at + 1)),
            None => matches,
        }
    }

    pub(super) fn next_listed(&mut self, shell: &mut Shell) {
        let Some(exploration) = shell.session.exploration.clone() else { return };
        let Exploration { subgraph, labels, .. } = exploration.as_ref();
        let listed = subgraph
            .nodes()
            .filter(|node| node.address().is_some_and(|name| labels.is_listed(name)));
        match listed.map(|node| node.id).collect_vec() {
            _ if labels.none_loaded() => shell.say(shell.no_labels()),
            listed if listed.is_empty() => {
                shell.say("None of these layers' addresses is on the loaded lists")
            }
            listed => self.step_among(&listed, true, shell),
        }
    }

    /// Goes to the next of `nodes`, which are in the subgraph's order, and around at the end.
    fn step_among(&mut self, nodes: &[NodeId], forward: bool, shell: &mut Shell) {
        let Some(subgraph) = self.shown.as_ref().map(|shown| shown.sample.subgraph()) else {
            return;
        };
        let here = self.chosen().and_then(|id| subgraph.position(id));
        let next = match forward {
            true => nodes.iter().find(|&&id| subgraph.position(id) > here).or(nodes.first()),
            false => nodes.iter().rfind(|&&id| subgraph.position(id) < here).or(nodes.last()),
        };
        if let Some(&id) = next {
            self.reveal(id, shell);
        }
    }
}
