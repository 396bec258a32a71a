//! Line, scatter and bar plots as SVG.

mod axis;
mod matrix;

use anyhow::Result;
use itertools::Itertools;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::text::plain_line;
pub use axis::Axis;
pub use matrix::Matrix;

const FONT: &str = "sans-serif";
const HEIGHT: u32 = 480;
const LEGEND_WIDTH: u32 = 230;
const NOTE_HEIGHT: u32 = 18;
const RED: RGBColor = RGBColor(204, 0, 0);
const GREY: RGBColor = RGBColor(110, 110, 110);
/// Told apart with any colour vision. Red is kept for [`Mark::Alarm`].
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(51, 34, 136),
    RGBColor(60, 60, 60),
];

#[derive(Debug, Clone)]
pub struct Plot {
    title: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    notes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Line,
    Dots,
    /// Red crosses.
    Alarm,
    /// On [`Axis::names`]. Several series stand side by side.
    Bars,
    /// A dashed line across the plot, at each point's height.
    Limit,
}

#[derive(Debug, Clone)]
struct Series {
    name: String,
    mark: Mark,
    points: Vec<(f64, f64)>,
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

impl Plot {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, series: Vec::new(), notes: Vec::new() }
    }

    /// Later series are drawn on top. One with no name stays out of the legend.
    pub fn series(
        mut self,
        name: impl Into<String>,
        mark: Mark,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let held =
            |&(x, y): &(f64, f64)| (mark == Mark::Limit || self.x.holds(x)) && self.y.holds(y);
        let points = points.into_iter().filter(held).collect();
        self.series.push(Series { name: name.into(), mark, points });
        self
    }

    /// One bar for each of the x axis's names.
    pub fn bars(self, name: impl Into<String>, heights: impl IntoIterator<Item = f64>) -> Self {
        self.series(name, Mark::Bars, (0..).map(f64::from).zip(heights))
    }

    /// A line of small print under the plot, such as a gap.
    pub fn note(mut self, note: impl ToString) -> Self {
        self.notes.push(note.to_string());
        self
    }

    pub fn svg(&self) -> Result<String> {
        let mut svg = String::new();
        let legend = if self.series.iter().all(|s| s.name.is_empty()) { 0 } else { LEGEND_WIDTH };
        let width = self.x.names_width().max(720);
        let height = HEIGHT + NOTE_HEIGHT * self.notes.len() as u32;
        {
            let page =
                SVGBackend::with_string(&mut svg, (width + legend, height)).into_drawing_area();
            page.fill(&WHITE)?;
            let (top, foot) = page.split_vertically(HEIGHT);
            let (chart, side) = top.split_horizontally(width);
            self.draw_chart(&chart)?;
            self.draw_legend(&side)?;
            draw_notes(&foot, &self.notes)?;
            page.present()?;
        }
        Ok(svg)
    }

    fn coloured(&self) -> impl Iterator<Item = (&Series, RGBColor)> {
        let mut colours = COLOURS.into_iter().cycle();
        self.series.iter().map(move |series| match series.mark {
            Mark::Alarm => (series, RED),
            _ => (series, colours.next().unwrap_or(GREY)),
        })
    }

    fn draw_chart(&self, area: &Area) -> Result<()> {
        let placed = self.series.iter().filter(|series| series.mark != Mark::Limit);
        let x = self.x.spanning(placed.flat_map(|series| &series.points).map(|point| point.0));
        let y = self.y.spanning(self.series.iter().flat_map(|s| &s.points).map(|point| point.1));
        let (across, floor) = (x.span.clone(), y.span.start.max(0.0));
        let mut chart = ChartBuilder::on(area)
            .caption(label(&self.title), (FONT, 22))
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(88)
            .build_cartesian_2d(x, y)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.08))
            .label_style((FONT, 15))
            .x_desc(label(&self.x.title))
            .y_desc(label(&self.y.title))
            .draw()?;

        let bar =
            0.8 / self.series.iter().filter(|series| series.mark == Mark::Bars).count() as f64;
        let mut offset = -0.4;
        for (series, colour) in self.coloured() {
            // Points that share a pixel are drawn once, so a million of them make a small file.
            let points = series.points.iter().copied();
            let points = points.unique_by(|point| chart.backend_coord(point)).collect_vec();
            let (points, stroke, fill) =
                (points.into_iter(), colour.stroke_width(2), colour.filled());
            match series.mark {
                Mark::Line => chart.draw_series(LineSeries::new(points, stroke)),
                Mark::Dots => chart.draw_series(points.map(|at| Circle::new(at, 3, fill))),
                Mark::Alarm => chart.draw_series(points.map(|at| Cross::new(at, 4, stroke))),
                Mark::Limit => chart.draw_series(points.flat_map(|(_, y)| {
                    DashedLineSeries::new([(across.start, y), (across.end, y)], 6, 4, colour.into())
                })),
                Mark::Bars => {
                    let left = offset;
                    offset += bar;
                    let corners = points.map(|(x, y)| [(x + left, floor), (x + offset, y)]);
                    chart.draw_series(corners.map(|corners| Rectangle::new(corners, fill)))
                }
            }?;
        }
        Ok(())
    }

    /// Beside the plot, where it hides no data.
    fn draw_legend(&self, area: &Area) -> Result<()> {
        let named = self.coloured().filter(|(series, _)| !series.name.is_empty());
        for (y, (series, colour)) in (56..).step_by(22).zip(named) {
            let symbol = match series.mark {
                Mark::Line => "━",
                Mark::Dots => "●",
                Mark::Alarm => "✕",
                Mark::Bars => "■",
                Mark::Limit => "- -",
            };
            area.draw(&Text::new(symbol, (0, y), (FONT, 16).into_font().color(&colour)))?;
            area.draw(&Text::new(label(&series.name), (22, y), (FONT, 16)))?;
        }
        Ok(())
    }
}

fn draw_notes(area: &Area, notes: &[String]) -> Result<()> {
    for (y, note) in (0..).step_by(NOTE_HEIGHT as usize).zip(notes) {
        area.draw(&Text::new(label(note), (16, y), (FONT, 14).into_font().color(&GREY)))?;
    }
    Ok(())
}

fn label(text: impl AsRef<str>) -> String {
    plain_line(text.as_ref()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn foreign_names_stay_text_and_bars_are_labelled() {
        let plot = Plot::new("<script>", Axis::names(["louvain", "leiden"]), Axis::linear("share"));
        let svg = plot.bars("a & b", [0.3, f64::NAN]).note("one gap").svg().unwrap();
        for text in ["&lt;script&gt;", "louvain", "leiden", "a &amp; b", "one gap", "\n0.3\n"] {
            assert!(svg.contains(text), "{text}");
        }
    }

    #[test]
    fn many_points_make_a_small_file_and_none_make_an_empty_plot() {
        let plot = Plot::new("ranks", Axis::logarithmic("rank"), Axis::logarithmic("size"));
        assert!(!plot.svg().unwrap().contains("<circle"));
        let points = (0..50_000).map(|rank| (f64::from(rank), 1e5 / f64::from(rank)));
        let circles = plot.series("", Mark::Dots, points).svg().unwrap().matches("<circle").count();
        assert!((300..2000).contains(&circles), "{circles}");
    }
}
