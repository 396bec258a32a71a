//! The pane about the chosen node: its facts, then its edges as links.

use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::facts::Facts;
use super::marks::Marks;
use super::sampling::Shown;
use crate::subgraph::{Edge, Kind, NodeId};
use crate::text::{abbreviated, counted, date};
use crate::tui::action::Common;
use crate::tui::theme;
use crate::tui::widgets::{Cursor, framed, pane, placeholder, spread, wrap};

#[derive(Default)]
pub(super) struct Detail {
    cursor: Cursor,
    /// As last drawn: the node, how many rows its facts took, and its edges.
    node: Option<NodeId>,
    fact_rows: usize,
    edges: Vec<Edge>,
}

impl Detail {
    fn len(&self) -> usize {
        self.fact_rows + self.edges.len()
    }

    pub fn step(&mut self, action: Common) -> bool {
        self.cursor.step(action, self.len())
    }

    pub fn click(&mut self, at: Position) -> bool {
        self.cursor.click(at, self.len())
    }

    /// The node at the other end of the chosen edge.
    pub fn link(&self) -> Option<NodeId> {
        let edge = self.edges.get(self.cursor.selected.checked_sub(self.fact_rows)?)?;
        Some(if Some(edge.to) == self.node { edge.from } else { edge.to })
    }

    pub fn draw(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        marks: &Marks,
        shown: &Shown,
        chosen: Option<NodeId>,
        focused: bool,
    ) {
        let subgraph = shown.sample.subgraph();
        if self.node != chosen {
            let edges = chosen.map(|id| subgraph.edges_of(id)).unwrap_or_default();
            *self = Self { node: chosen, edges, ..Self::default() };
        }
        let Some(node) = chosen.and_then(|id| subgraph.node(id)) else {
            let inside = framed(frame, area, pane("Details", focused));
            return placeholder(frame, inside, Line::styled("Choose a node's line.", theme::MUTED));
        };
        let pinned = if shown.pins.contains(&node.id) { " · pinned" } else { "" };
        let standing =
            Line::from(format!(" importance {:.1}{pinned} ", node.importance())).right_aligned();
        let inside = framed(
            frame,
            area,
            pane(format!("{} {}", node.id, node.kind()), focused).title(standing),
        );
        let width = inside.width.saturating_sub(1);
        let mut facts = wrap(Facts { marks, node, edges: &self.edges, width }.lines(), width);
        facts.push(Line::from(counted(self.edges.len(), "edge") + " in these layers").bold());
        self.fact_rows = facts.len();

        let row = |at: usize| match at.checked_sub(facts.len()) {
            None => facts[at].clone(),
            Some(edge) => link_row(self.edges[edge], node.id, marks, width),
        };
        let len = facts.len() + self.edges.len();
        match focused {
            true => self.cursor.draw(frame, inside, len, true, row),
            false => {
                self.cursor = Cursor::default();
                self.cursor.draw_unchosen(frame, inside, len, row);
            }
        }
    }
}

fn link_row(edge: Edge, own: NodeId, marks: &Marks, width: u16) -> Line<'static> {
    let (direction, other) = if edge.to == own { ("from", edge.from) } else { ("to  ", edge.to) };
    let node = marks.exploration.subgraph.node(other);
    let name = match (node.map(|node| node.kind()), edge.time) {
        (Some(Kind::Transaction), Some(time)) => date(time),
        _ => abbreviated(&node.and_then(|node| node.identifier()).unwrap_or_default()).into(),
    };
    let left = Line::from(vec![
        Span::styled(format!("{direction} "), theme::MUTED),
        marks.mark(other),
        Span::styled(format!(" {other:<6}"), marks.id_style(other)),
        name.into(),
    ]);
    spread(left, edge.sats.map(|sats| sats.to_string()).unwrap_or_default(), width.min(56))
}
