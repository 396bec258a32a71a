//! Size and conductance by rank, with the illegal communities marked.

use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::symbols::Marker;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Axis, Chart, Dataset, GraphType};

use crate::community::Analysis;
use crate::text::grouped;
use crate::tui::theme;
use crate::tui::widgets::{framed, pane};

/// Points closer than this share of an axis are drawn once.
const GRAIN: [f64; 2] = [1.0 / 300.0, 1.0 / 80.0];

/// From 0 to 1 on both axes.
type Point = (f64, f64);

type Height = Box<dyn Fn(&Analysis, u32) -> f64 + Send>;

pub struct Plots([Plot; 2]);

struct Plot {
    title: &'static str,
    height: Height,
    labels: [String; 2],
    others: Vec<Point>,
    illegal: Vec<Point>,
}

impl Plots {
    pub fn new(analysis: &Analysis) -> Self {
        let largest = analysis.communities.iter().next().map_or(1, <[u32]>::len);
        let size: Height =
            Box::new(move |it, number| log_share(it.communities.members(number).len(), largest));
        let highest = analysis.quality.cohesion.iter().map(|it| it.conductance).fold(0.1, f64::max);
        let top = (10.0 * highest).ceil() / 10.0;
        let conductance: Height =
            Box::new(move |it, number| it.quality.cohesion[number as usize].conductance / top);
        Self([
            Plot::new(analysis, "size, log", size, ["1".into(), grouped(largest)]),
            Plot::new(analysis, "conductance", conductance, ["0".into(), top.to_string()]),
        ])
    }

    pub fn draw(
        &self,
        frame: &mut Frame,
        area: Rect,
        analysis: &Analysis,
        chosen: Option<u32>,
        focused: bool,
    ) {
        let key = Line::from(vec![
            Span::styled(" !", theme::LISTED),
            Span::styled(" illegal ", Style::reset()),
            Span::styled("◆", theme::KEY),
            Span::styled(" chosen ", Style::reset()),
        ]);
        let inside = framed(frame, area, pane("By rank of size, log", focused).title_bottom(key));
        let halves = [Constraint::Fill(1); 2];
        let areas: [Rect; 2] = match inside.width > inside.height * 4 {
            true => Layout::horizontal(halves).spacing(1).areas(inside),
            false => Layout::vertical(halves).areas(inside),
        };
        for (plot, area) in self.0.iter().zip(areas) {
            plot.draw(frame, area, analysis, chosen);
        }
    }
}

impl Plot {
    fn new(analysis: &Analysis, title: &'static str, height: Height, labels: [String; 2]) -> Self {
        let mut plot = Self { title, height, labels, others: Vec::new(), illegal: Vec::new() };
        let points = |illegal: bool| {
            let numbers = 0..analysis.communities.len() as u32;
            let chosen = numbers.filter(|&number| analysis.illegal(number).is_some() == illegal);
            let points = chosen.map(|number| plot.point(analysis, number));
            points.unique_by(|&(x, y)| ((x / GRAIN[0]) as u32, (y / GRAIN[1]) as u32)).collect()
        };
        (plot.others, plot.illegal) = (points(false), points(true));
        plot
    }

    /// Communities are numbered by size, so the number gives the rank.
    fn point(&self, analysis: &Analysis, number: u32) -> Point {
        let rank = log_share(number as usize + 1, analysis.communities.len());
        (rank, (self.height)(analysis, number))
    }

    fn draw(&self, frame: &mut Frame, area: Rect, analysis: &Analysis, chosen: Option<u32>) {
        let chosen = chosen.map(|number| self.point(analysis, number));
        let layers = [
            (&self.others[..], Marker::Braille, Style::new()),
            (&self.illegal[..], Marker::Custom('!'), theme::LISTED),
            (chosen.as_slice(), Marker::Custom('◆'), theme::KEY),
        ];
        let datasets = layers.map(|(points, marker, style)| {
            Dataset::default()
                .data(points)
                .graph_type(GraphType::Scatter)
                .marker(marker)
                .style(style)
        });
        let axis = |labels: [String; 2]| {
            Axis::default().bounds([0.0, 1.0]).labels(labels).style(theme::MUTED)
        };

        let chart = Chart::new(datasets.into())
            .x_axis(axis(["1".into(), grouped(analysis.communities.len())]))
            .y_axis(axis(self.labels.clone()));
        let [title, below] = Layout::vertical([1.into(), Constraint::Fill(1)]).areas(area);
        frame.render_widget(Line::from(self.title).centered(), title);
        frame.render_widget(chart, below);
    }
}

fn log_share(value: usize, most: usize) -> f64 {
    (value as f64).ln() / (most.max(2) as f64).ln()
}
