//! Counts in a grid, each shaded by its share of its row.

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{COLOURS, FONT, NOTE_HEIGHT, draw_notes, label};

const CELL: (i32, i32) = (124, 44);
const TITLE_HEIGHT: i32 = 48;

#[derive(Debug, Clone)]
pub struct Matrix {
    pub title: String,
    pub columns: Vec<String>,
    /// Each with its name.
    pub rows: Vec<(String, Vec<usize>)>,
    /// Lines of small print.
    pub notes: Vec<String>,
}

impl Matrix {
    pub fn svg(&self) -> Result<String> {
        let corner = |column: i32, row: i32| (16 + column * CELL.0, TITLE_HEIGHT + row * CELL.1);
        let (right, bottom) = corner(self.columns.len() as i32 + 1, self.rows.len() as i32 + 1);
        let (width, height) = (right as u32 + 16, bottom as u32 + 16);
        let mut svg = String::new();
        {
            let size = (width, height + NOTE_HEIGHT * self.notes.len() as u32);
            let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
            page.fill(&WHITE)?;
            page.draw(&Text::new(label(&self.title), (16, 16), (FONT, 22)))?;
            let centred = TextStyle::from((FONT, 16)).pos(Pos::new(HPos::Center, VPos::Center));
            let write = |text: &str, column, row| {
                let (x, y) = corner(column, row);
                page.draw(&Text::new(label(text), (x + CELL.0 / 2, y + CELL.1 / 2), &centred))
            };
            for (column, name) in (1..).zip(&self.columns) {
                write(name, column, 0)?;
            }
            for (row, (name, counts)) in (1..).zip(&self.rows) {
                write(name, 0, row)?;
                let total = counts.iter().sum::<usize>().max(1) as f64;
                for (column, &count) in (1..).zip(counts) {
                    let shade = COLOURS[0].mix(0.7 * count as f64 / total).filled();
                    page.draw(&Rectangle::new(
                        [corner(column, row), corner(column + 1, row + 1)],
                        shade,
                    ))?;
                    write(&count.to_string(), column, row)?;
                }
            }
            draw_notes(&page.split_vertically(height).1, &self.notes)?;
            page.present()?;
        }
        Ok(svg)
    }
}
