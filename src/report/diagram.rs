//! The geometry of a trace's flow diagram: bands as wide as the value that they carry.

use std::collections::BTreeMap;

use serde::Serialize;

use super::digest::{Digest, Place};
use crate::chain::Sats;
use crate::trace::{Direction, Trace};

const WIDTH: f64 = 900.0;
/// Beside the last column, for its captions.
const MARGIN: f64 = 200.0;
const BAR: f64 = 10.0;
/// The height of the fullest column's value, and of the thinnest band that still shows.
const FULL: f64 = 190.0;
const THINNEST: f64 = 1.0;
const CAPTION: f64 = 36.0;
const LANE_GAP: f64 = 4.0;

#[derive(Serialize)]
pub(super) struct Diagram {
    width: f64,
    height: f64,
    /// Money runs from left to right, so a backward trace starts on the right.
    mirrored: bool,
    bars: Vec<Bar>,
    bands: Vec<Band>,
}

#[derive(Serialize)]
struct Bar {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    caption_x: f64,
    caption_y: f64,
    #[serde(flatten)]
    place: Place,
    amount: String,
}

#[derive(Serialize)]
struct Band {
    outline: String,
    tone: &'static str,
}

/// A place in its own column, or the lane that carries value to it through an earlier one.
type Cell = (usize, usize);

#[derive(Default, Clone, Copy)]
struct Slot {
    top: f64,
    height: f64,
    filled_in: f64,
    filled_out: f64,
}

impl Diagram {
    pub fn new(trace: &Trace) -> Self {
        let Digest { places, flows } = Digest::new(trace);
        let last = places.iter().map(|place| place.column).max().unwrap_or(0).max(1);
        let mut segments: BTreeMap<(Cell, Cell), Sats> = BTreeMap::new();
        for (&(from, to), &sats) in &flows {
            for column in places[from].column..places[to].column {
                let source = if column == places[from].column { from } else { to };
                *segments.entry(((column, source), (column + 1, to))).or_default() += sats;
            }
        }
        let leaving =
            |column| segments.iter().filter(move |((from, _), _)| from.0 == column).map(|s| *s.1);
        let fullest =
            (0..last).map(|column| leaving(column).sum::<Sats>().0).max().unwrap_or(0).max(1);
        let thickness = |sats: Sats| (FULL * sats.0 as f64 / fullest as f64).max(THINNEST);
        let segments: Vec<_> =
            segments.iter().map(|(&(from, to), &sats)| (from, to, thickness(sats))).collect();
        let mut slots = stack(&segments, &places, last);

        let mirrored = trace.question.direction == Direction::Backward;
        let flip = |x: f64| if mirrored { WIDTH - x } else { x };
        let left = |column: usize| (WIDTH - MARGIN - BAR) * column as f64 / last as f64;
        let mut ordered = segments;
        ordered.sort_by(|a, b| {
            (slots[&a.0].top + slots[&a.1].top).total_cmp(&(slots[&b.0].top + slots[&b.1].top))
        });
        let band = |(from, to, width): (Cell, Cell, f64)| {
            let (y0, y1) =
                (slots[&from].top + slots[&from].filled_out, slots[&to].top + slots[&to].filled_in);
            slots.entry(from).and_modify(|slot| slot.filled_out += width);
            slots.entry(to).and_modify(|slot| slot.filled_in += width);
            let (x0, x1) = (flip(left(from.0)), flip(left(to.0)));
            let (middle, z0, z1) = (x0.midpoint(x1), y0 + width, y1 + width);
            let upper =
                format!("M{x0:.1} {y0:.1}C{middle:.1} {y0:.1} {middle:.1} {y1:.1} {x1:.1} {y1:.1}");
            let lower =
                format!("V{z1:.1}C{middle:.1} {z1:.1} {middle:.1} {z0:.1} {x0:.1} {z0:.1}Z");
            Band { outline: upper + &lower, tone: places[to.1].tone }
        };
        let bands = ordered.into_iter().map(band).collect();
        let bar = |(at, place): (usize, Place)| {
            let (slot, x) = (slots.get(&(place.column, at))?, left(place.column));
            let (caption_x, caption_y) = match place.column == last {
                true => (x + BAR + 8.0, slot.top + slot.height / 2.0 - 2.0),
                false => (x, slot.top - 19.0),
            };
            Some(Bar {
                x: flip(x).min(flip(x + BAR)),
                y: slot.top,
                width: BAR,
                height: slot.height,
                caption_x: flip(caption_x),
                caption_y,
                amount: place.sats.to_string(),
                place,
            })
        };
        let bars = places.into_iter().enumerate().filter_map(bar).collect();
        let bottom = slots.values().map(|slot| slot.top + slot.height).fold(0.0, f64::max);
        Self { width: WIDTH, height: bottom + CAPTION / 2.0, mirrored, bars, bands }
    }
}

/// Stacks each column in the order of where its value comes from, so that few bands cross.
fn stack(segments: &[(Cell, Cell, f64)], places: &[Place], last: usize) -> BTreeMap<Cell, Slot> {
    let mut slots: BTreeMap<Cell, Slot> = BTreeMap::new();
    for column in 0..=last {
        // For each cell: the width that enters, its sum of source positions, and the width that leaves.
        let mut cells: BTreeMap<Cell, [f64; 3]> = BTreeMap::new();
        for &(from, to, width) in segments {
            if to.0 == column {
                let [entering, pull, _] = cells.entry(to).or_default();
                *entering += width;
                *pull += width * (slots[&from].top + slots[&from].height / 2.0);
            } else if from.0 == column {
                cells.entry(from).or_default()[2] += width;
            }
        }
        let mut cells: Vec<_> = cells.into_iter().collect();
        cells.sort_by_key(|&(_, [entering, pull, _])| {
            (pull / entering.max(THINNEST)).round() as i64
        });
        let mut top = 0.0;
        for (cell, [entering, _, leaving]) in cells {
            top += if places[cell.1].column == column || top == 0.0 { CAPTION } else { LANE_GAP };
            let height = entering.max(leaving);
            slots.insert(cell, Slot { top, height, ..Slot::default() });
            top += height;
        }
    }
    slots
}
