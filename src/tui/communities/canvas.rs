//! The picture of a community: edges in braille, a sign for each wallet, and names where they fit.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};

use super::board::{Board, Cell, draw_edges, position};
use super::browser::View;
use super::members::mark;
use crate::community::{Analysis, EvidenceClass, Picture, Spot};
use crate::text::{abbreviated, grouped, plain_line};
use crate::tui::theme;
use crate::tui::widgets::clip;

/// A picture stays readable up to this many wallets for each cell of its pane's side.
const DENSITY: f64 = 1.6;
const ZOOMS: [f64; 5] = [1.0, 1.6, 2.5, 4.0, 6.0];
const LONGEST_NAME: u16 = 18;
const NAMES_KEPT_CLEAR: usize = 4;

#[derive(Default)]
pub struct Canvas {
    zoom: usize,
    /// How many steps larger or smaller a picture is wanted than the pane suits.
    more: isize,
    /// What was last drawn: which picture of how many, where, and each member's cell.
    level: (usize, usize),
    area: Rect,
    cells: Vec<(u32, Cell)>,
}

impl Canvas {
    pub fn zoom(&mut self, steps: isize) {
        self.zoom = self.zoom.saturating_add_signed(steps).min(ZOOMS.len() - 1);
    }

    /// False if it was not zoomed.
    pub fn reset_zoom(&mut self) -> bool {
        std::mem::take(&mut self.zoom) > 0
    }

    /// False if there is no such picture.
    pub fn show_more(&mut self, steps: isize) -> bool {
        let (level, levels) = self.level;
        let exists = level.checked_add_signed(steps).is_some_and(|level| level < levels);
        self.more += if exists { steps } else { 0 };
        exists
    }

    /// The nearest drawn member in a direction from the first of `path` that is drawn.
    pub fn neighbour(&self, mut path: impl Iterator<Item = u32>, (dx, dy): Cell) -> Option<u32> {
        let cell_of = |member| self.cells.iter().find(|it| it.0 == member).map(|it| it.1);
        let (x, y) = path.find_map(cell_of).or(self.cells.first().map(|it| it.1))?;
        let ahead = self.cells.iter().filter_map(|&(member, (to_x, to_y))| {
            // A cell is twice as tall as it is wide.
            let (across, down) = (to_x - x, 2 * (to_y - y));
            let (forward, aside) = (across * dx + down * dy, (across * dy + down * dx).abs());
            (forward > 0).then_some((forward + 2 * aside, member))
        });
        ahead.min().map(|(_, member)| member)
    }

    pub fn member_at(&self, at: Position) -> Option<u32> {
        let distance = |(x, y): Cell| (x - i32::from(at.x)).abs() + 2 * (y - i32::from(at.y)).abs();
        let nearest = self.cells.iter().min_by_key(|it| distance(it.1));
        nearest.filter(|_| self.area.contains(at)).map(|it| it.0)
    }

    /// Forgets where it was, so that a click there no longer reaches it.
    pub fn hide(&mut self) {
        self.area = Rect::ZERO;
    }

    /// Returns what the picture leaves out, in words.
    pub fn draw(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        analysis: &Analysis,
        view: &View,
        chosen: u32,
        explores: bool,
    ) -> String {
        let room = (DENSITY * f64::from(area.area()).sqrt()) as usize;
        let suited = view.pictures.iter().rposition(|it| it.spots.len() <= room).unwrap_or(0);
        let level = suited.saturating_add_signed(self.more).min(view.pictures.len() - 1);
        let picture = &view.pictures[level];
        let path = view.roster.path(chosen).filter_map(|at| picture.spot_of(at)).collect_vec();
        let cells = self.place(analysis, picture, area, path.first().copied());
        draw_edges(frame, area, picture, &cells, &path, explores);

        let mut board = Board::new(frame.buffer_mut(), area);
        for (at, (spot, &cell)) in picture.spots.iter().zip(&cells).enumerate() {
            let mut sign = mark(analysis, spot.node, spot.class).bold();
            if path.first() == Some(&at) {
                sign = sign.patch_style(theme::SELECTED);
            }
            board.put(cell, sign.into(), false);
        }
        let named = picture.spots.iter().zip(&cells).filter_map(|(spot, &cell)| {
            let (urgency, name) = self.name(analysis, picture, spot, spot.member == chosen)?;
            Some((urgency, Reverse(spot.folded), cell, name))
        });
        for (.., cell, name) in named.sorted_by_key(|it| (it.0, it.1)) {
            board.put_beside(cell, name);
        }

        (self.level, self.area) = ((level, view.pictures.len()), area);
        self.cells = picture.spots.iter().map(|spot| spot.member).zip(cells).collect();
        let zoom = (self.zoom > 0).then(|| format!("×{}", ZOOMS[self.zoom]));
        let (spots, members) = (grouped(picture.spots.len()), grouped(view.roster.nodes.len()));
        let drawn = (picture.hidden > 0).then(|| format!("{spots} of {members} drawn"));
        let thinned = (picture.graph != picture.all_edges).then(|| "paths only".into());
        let folded = picture.spot_of(chosen).is_none().then(|| "chosen hidden".into());
        [zoom, drawn, thinned, folded].into_iter().flatten().join(", ")
    }

    /// Zooms about the chosen spot, and moves a spot whose cell is taken to a free one nearby.
    /// The first listed spots keep room for their names.
    fn place(
        &self,
        analysis: &Analysis,
        picture: &Picture,
        area: Rect,
        chosen: Option<usize>,
    ) -> Vec<Cell> {
        let (zoom, inner) = (ZOOMS[self.zoom], area.inner(Margin::new(2, 0)));
        let centre = chosen.map_or([0.5; 2], |at| [picture.spots[at].x, picture.spots[at].y]);
        let [x, y] = centre.map(|centre| centre.clamp(0.5 / zoom, 1.0 - 0.5 / zoom));
        let scale = |value: f64, centre: f64, start: u16, length: u16| {
            let share = 0.5 + (value - centre) * zoom;
            i32::from(start) + (share * f64::from(length.saturating_sub(1))).round() as i32
        };
        let nearby =
            (-3..=3).cartesian_product(-2..=2).sorted_by_key(|(x, y): &Cell| x * x + 4 * y * y);
        let mut cells = vec![(0, 0); picture.spots.len()];
        let mut taken: Vec<(i32, RangeInclusive<i32>)> = Vec::new();
        let is_listed = |spot: &Spot| spot.class == Some(EvidenceClass::Listed);
        for (at, spot) in picture.spots.iter().enumerate().sorted_by_key(|it| !is_listed(it.1)) {
            let own =
                (scale(spot.x, x, inner.x, inner.width), scale(spot.y, y, inner.y, inner.height));
            let is_free = |&cell: &Cell| {
                position(area, cell).is_some() == position(area, own).is_some()
                    && !taken
                        .iter()
                        .any(|(row, columns)| *row == cell.1 && columns.contains(&cell.0))
            };
            let free = nearby.clone().map(|(x, y)| (own.0 + x, own.1 + y)).find(is_free);
            let (x, y) = free.unwrap_or(own);
            let is_named = is_listed(spot) && taken.len() < NAMES_KEPT_CLEAR;
            let name = self.name(analysis, picture, spot, false).filter(|_| is_named);
            taken.push((y, x - 1..=x + name.map_or(1, |(_, name)| name.width() as i32 + 2)));
            cells[at] = (x, y);
        }
        cells
    }

    /// What to write beside a spot, after how much it matters, since not all will fit.
    fn name(
        &self,
        analysis: &Analysis,
        picture: &Picture,
        spot: &Spot,
        chosen: bool,
    ) -> Option<(u8, Line<'static>)> {
        let address = || abbreviated(analysis.address(analysis.representative(spot.node)));
        let implicated = spot.class.is_some_and(EvidenceClass::implicates);
        let (urgency, name, style) = match analysis.label(spot.node) {
            Some(label) if implicated => (1, label.into(), theme::LISTED),
            Some(label) => (2, label.into(), theme::SERVICE),
            None if chosen => (0, address(), theme::KEY),
            None if self.zoom > 1 => (4, address(), Style::new()),
            None if spot.folded >= (picture.hidden / 10).max(3) => (3, "".into(), Style::new()),
            None => return None,
        };
        let mut line =
            clip(Span::styled(plain_line(&name).into_owned(), style).into(), LONGEST_NAME);
        if spot.folded > 0 {
            let gap = if name.is_empty() { "" } else { " " };
            line.push_span(format!("{gap}+{}", grouped(spot.folded)));
        }
        Some((if chosen { 0 } else { urgency }, line))
    }
}
