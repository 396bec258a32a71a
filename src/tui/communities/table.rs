//! The table of communities: its order, its filter and its rows.

use foldhash::HashSet;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::community::Analysis;
use crate::text::{counted, grouped, plain_line};
use crate::tui::theme;
use crate::tui::widgets::{Cursor, clip, framed, pane, placeholder};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Order {
    #[default]
    #[strum(to_string = "illegal first")]
    Rank,
    Size,
    Conductance,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Filter {
    #[default]
    All,
    Illegal,
    #[strum(to_string = "cut off")]
    CutOff,
    Linked,
}

pub struct Table {
    ranked: Vec<u32>,
    by_conductance: Vec<u32>,
    illegal: usize,
    pub order: Order,
    pub reversed: bool,
    pub filter: Filter,
    pub rows: Vec<u32>,
    pub cursor: Cursor,
}

impl Table {
    pub fn new(analysis: &Analysis) -> Self {
        let ranked = analysis.ranked();
        let conductance = |&number: &u32| analysis.quality.cohesion[number as usize].conductance;
        let mut by_conductance = ranked.clone();
        by_conductance.sort_by(|a, b| conductance(a).total_cmp(&conductance(b)));
        Self {
            rows: ranked.clone(),
            ranked,
            by_conductance,
            illegal: analysis.all_illegal().len(),
            order: Order::default(),
            reversed: false,
            filter: Filter::default(),
            cursor: Cursor::default(),
        }
    }

    pub fn chosen(&self) -> Option<u32> {
        self.rows.get(self.cursor.selected).copied()
    }

    /// False if a filter hides it.
    pub fn choose(&mut self, number: u32) -> bool {
        let row = self.rows.iter().position(|&other| other == number);
        row.map(|row| self.cursor.selected = row).is_some()
    }

    /// Applies the order and the filter, keeps only `matching` if given, and goes to the top.
    pub fn arrange(&mut self, analysis: &Analysis, matching: Option<&HashSet<u32>>) {
        self.rows = match self.order {
            Order::Rank => self.ranked.clone(),
            Order::Size => (0..self.ranked.len() as u32).collect(),
            Order::Conductance => self.by_conductance.clone(),
        };
        let is_cut_off = |number: u32| analysis.quality.cohesion[number as usize].cut_edges == 0;
        self.rows.retain(|&number| {
            matching.is_none_or(|matching| matching.contains(&number))
                && match self.filter {
                    Filter::All => true,
                    Filter::Illegal => analysis.illegal(number).is_some(),
                    Filter::CutOff => is_cut_off(number),
                    Filter::Linked => !is_cut_off(number),
                }
        });
        if self.reversed {
            self.rows.reverse();
        }
        self.cursor.selected = 0;
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, analysis: &Analysis, focused: bool) {
        let title = match self.rows.len() == self.ranked.len() && self.filter == Filter::All {
            true => counted(self.rows.len(), "community"),
            false if self.filter == Filter::All => self.share_shown(),
            false => format!("{} {}", self.share_shown(), self.filter),
        };
        let title = format!("{title} · {}", analysis.options.method);
        let guessed = !analysis.users.wallets.guesses().is_empty();
        let guessed =
            Line::from(Span::styled(if guessed { " guesses " } else { "" }, theme::BADGE));
        let verdict = clip(self.verdict(analysis), area.width.saturating_sub(2));
        let inside = framed(
            frame,
            area,
            pane(title, focused).title_bottom(verdict).title_bottom(guessed.right_aligned()),
        );
        let [heading, rows] = Layout::vertical([1.into(), Constraint::Fill(1)]).areas(inside);
        if self.rows.is_empty() {
            let why =
                if self.ranked.is_empty() { "The method found none." } else { "None matches." };
            return placeholder(frame, inside, why);
        }
        let digits = grouped(self.ranked.len()).len().max(3);
        let size_digits = grouped(analysis.communities.members(0).len()).len().max(6);
        let arrow = |order, down| match (self.order == order, down != self.reversed) {
            (false, _) => "",
            (true, true) => "↓",
            (true, false) => "↑",
        };
        let columns = |cells: [String; 4]| {
            let [number, size, listed, conductance] = cells;
            format!("{number:>digits$} {size:>size_digits$} {listed:>7} {conductance:>6}")
        };
        let names = [
            "no.".into(),
            format!("{}size", arrow(Order::Size, true)),
            format!("{}listed", arrow(Order::Rank, true)),
            format!("{}cond.", arrow(Order::Conductance, false)),
        ];
        frame.render_widget(Line::styled(format!("  {}", columns(names)), theme::MUTED), heading);
        let has_room_for_names = usize::from(rows.width) >= digits + size_digits + 26;
        self.cursor.draw(frame, rows, self.rows.len(), focused, |row| {
            let number = self.rows[row];
            let illegal = analysis.illegal(number);
            let unlisted = if analysis.labels.none_loaded() { "?" } else { "-" };
            let figures = columns([
                grouped(number),
                grouped(analysis.communities.members(number).len()),
                illegal.map_or(unlisted.into(), |illegal| grouped(illegal.listed.len())),
                conductance(analysis.quality.cohesion[number as usize].conductance),
            ]);
            let name = illegal.and_then(|it| it.names.first()).filter(|_| has_room_for_names);
            Line::from(vec![
                Span::styled(if illegal.is_some() { "!" } else { " " }, theme::LISTED),
                Span::styled(
                    figures,
                    if illegal.is_some() { Style::new().bold() } else { Style::new() },
                ),
                Span::raw(name.map_or(String::new(), |name| format!("  {}", plain_line(name)))),
            ])
        });
    }

    fn share_shown(&self) -> String {
        format!("{} of {}", grouped(self.rows.len()), grouped(self.ranked.len()))
    }

    fn verdict(&self, analysis: &Analysis) -> Line<'static> {
        let share = 100.0 * self.illegal as f64 / self.ranked.len() as f64;
        let text = match self.illegal {
            _ if analysis.labels.none_loaded() => {
                let mark = Span::styled(format!(" {}", theme::GAP_MARK), theme::GAP);
                return Line::from(vec![
                    mark,
                    Span::styled(" no labels: not screened ", Style::reset()),
                ]);
            }
            0 => " none holds a listed address ".into(),
            illegal if share < 1.0 => format!(" {} illegal ({share:.3}%) ", grouped(illegal)),
            illegal => format!(" {} illegal ({share:.0}%) ", grouped(illegal)),
        };
        Line::from(Span::styled(text, Style::reset()))
    }
}

/// Only a community that is cut off reads as 0.
pub fn conductance(value: f64) -> String {
    match value {
        0.0 => "0".into(),
        ..0.001 => "<.001".into(),
        _ => format!("{value:.3}"),
    }
}
