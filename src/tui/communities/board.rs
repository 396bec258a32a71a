//! Edges, signs and names on a grid of cells.

use itertools::Itertools;
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Offset, Position, Rect};
use ratatui::style::Style;
use ratatui::symbols::Marker;
use ratatui::text::Line;
use ratatui::widgets::canvas;

use crate::community::Picture;
use crate::tui::theme;

/// All the edges of a hub would bury the picture.
const MOST_EXTRA_EDGES: u32 = 12;

/// A column and a row, which may lie outside the pane.
pub type Cell = (i32, i32);

/// The chosen member's path stands out. While the user `explores`, all its edges are drawn.
pub fn draw_edges(
    frame: &mut Frame,
    area: Rect,
    picture: &Picture,
    cells: &[Cell],
    path: &[usize],
    explores: bool,
) {
    let line = |(a, b): (usize, usize), style: Style| {
        let [(x1, y1), (x2, y2)] =
            [a, b].map(|at| (f64::from(cells[at].0), -f64::from(cells[at].1)));
        canvas::Line { x1, y1, x2, y2, color: style.fg.unwrap_or_default() }
    };
    let is_modest = |at: usize| picture.all_edges.degree(at as u32) <= MOST_EXTRA_EDGES;
    let of_chosen =
        path.first().filter(|&&at| explores && is_modest(at)).into_iter().flat_map(|&at| {
            picture.all_edges.neighbours(at as u32).iter().map(move |&other| (at as u32, other))
        });
    let edges = canvas::Canvas::default()
        .marker(Marker::Braille)
        .x_bounds([f64::from(area.left()) - 0.25, f64::from(area.right()) - 0.75])
        .y_bounds([0.625 - f64::from(area.bottom()), 0.375 - f64::from(area.top())])
        .paint(|context| {
            for (a, b) in picture.graph.edges().chain(of_chosen.clone()) {
                context.draw(&line((a as usize, b as usize), theme::MUTED));
            }
            context.layer();
            for ends in path.iter().copied().tuple_windows() {
                context.draw(&line(ends, theme::ACCENT));
            }
        });
    if !area.is_empty() {
        frame.render_widget(edges, area);
    }
}

pub fn position(area: Rect, (x, y): Cell) -> Option<Position> {
    Some(Position::new(x.try_into().ok()?, y.try_into().ok()?)).filter(|&at| area.contains(at))
}

/// Writes over edges, but never over a sign or a name.
pub struct Board<'a> {
    buffer: &'a mut Buffer,
    area: Rect,
    taken: Vec<Rect>,
}

impl<'a> Board<'a> {
    pub fn new(buffer: &'a mut Buffer, area: Rect) -> Self {
        Self { buffer, area, taken: Vec::new() }
    }

    pub fn put(&mut self, cell: Cell, text: Line, only_if_free: bool) -> bool {
        let Some(start) = position(self.area, cell) else { return false };
        let place = Rect::new(start.x, start.y, text.width() as u16, 1);
        let with_margin = Rect { width: place.width + 2, ..place.offset(Offset::new(-1, 0)) };
        let is_blocked =
            only_if_free && self.taken.iter().any(|taken| taken.intersects(with_margin));
        if is_blocked || place.right() > self.area.right() {
            return false;
        }
        self.buffer.set_style(place, Style::reset());
        self.buffer.set_line(place.x, place.y, &text, place.width);
        self.taken.push(place);
        true
    }

    pub fn put_beside(&mut self, (x, y): Cell, name: Line) {
        let width = name.width() as i32;
        let sides = [0, 1, -1]
            .into_iter()
            .flat_map(|down| [x + 2, x - 1 - width, x - width / 2].map(|start| (start, y + down)));
        if position(self.area, (x, y)).is_some() {
            sides.into_iter().any(|cell| self.put(cell, name.clone(), true));
        }
    }
}
