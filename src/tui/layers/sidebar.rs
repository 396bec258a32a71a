//! The layer counts, and the CETraS pane with its gauges.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};

use super::sampling::{Gauge, Shown};
use crate::config::Config;
use crate::text::{counted, grouped};
use crate::tui::theme;
use crate::tui::widgets::{Cursor, bar, framed, pane, spread, wrap};

pub(super) fn draw_layers(
    frame: &mut Frame,
    area: Rect,
    shown: &Shown,
    cursor: &mut Cursor,
    focused: bool,
) {
    let inside = framed(frame, area, pane("Layers", focused));
    let (layers, kept) = (shown.sample.subgraph().layers(), shown.sample.kept_by_layer());
    cursor.draw(frame, inside, layers.len(), focused, |number| {
        let kind = if number % 2 == 0 { "addr" } else { "tx" };
        let cut = if layers[number].uncut > layers[number].size { theme::GAP_MARK } else { " " };
        let counts = Line::from(vec![
            grouped(kept[number]).into(),
            Span::styled(format!("/{}", grouped(layers[number].size)), theme::MUTED),
            Span::styled(cut, theme::GAP),
        ]);
        spread(format!("{number} {kind}"), counts, inside.width.saturating_sub(1))
    });
}

pub(super) fn draw_cetras(
    frame: &mut Frame,
    area: Rect,
    shown: &Shown,
    target: usize,
    config: &Config,
) {
    let inside = framed(frame, area, pane("CETraS", false));
    let (width, whole) = (inside.width, shown.sample.subgraph().node_count());
    let nodes = format!(" of {}", counted(shown.sample.subgraph().stated_size(), "node"));
    let mut lines = vec![
        slider(target, whole, width),
        Line::from(vec![grouped(shown.sample.node_count()).bold(), nodes.into()]),
        spread(
            counted(shown.tokens, "token").bold(),
            Span::styled(config.sampling.encoding.to_string().replace("_base", ""), theme::MUTED),
            width,
        ),
    ];
    if let left_out @ 1.. = shown.sample.listed_left_out() {
        lines.extend(wrap(theme::warning(format!("{} listed left out", grouped(left_out))), width));
    }
    let room = usize::from(inside.height).saturating_sub(lines.len());
    let roomy = room > 2 * shown.gauges.len();
    lines.extend(roomy.then(Line::default));
    for gauge in &shown.gauges {
        lines.push(gauge_label(gauge, width));
        lines.extend(
            roomy.then(|| Line::from_iter(bar(share(gauge), width.into(), gauge_style(gauge)))),
        );
    }
    Cursor::default().draw_scrolled(frame, inside, &lines);
}

/// Logarithmic, as the steps of the size keys are.
fn slider(target: usize, whole: usize, width: u16) -> Line<'static> {
    let label = match target >= whole {
        true => "target all ".into(),
        false => format!("target {} ", grouped(target)),
    };
    let length = usize::from(width).saturating_sub(label.len()).max(1);
    let share = if target >= whole { 1.0 } else { (target as f64).ln() / (whole as f64).ln() };
    let knob = (share * (length - 1) as f64) as usize;
    let (before, after) = ("━".repeat(knob) + "●", "─".repeat(length - 1 - knob));
    Line::from(vec![
        label.into(),
        Span::styled(before, theme::ACCENT),
        Span::styled(after, theme::MUTED),
    ])
}

fn share(gauge: &Gauge) -> f64 {
    gauge.tokens as f64 / gauge.window.context_tokens as f64
}

fn gauge_style(gauge: &Gauge) -> Style {
    if share(gauge) > 1.0 { theme::GAP } else { theme::GOOD }
}

/// A tilde marks a model whose own tokenizer we lack.
fn gauge_label(gauge: &Gauge, width: u16) -> Line<'static> {
    let estimate = if gauge.window.encoding.is_none() { "~" } else { "" };
    let figure = match share(gauge) > 1.0 {
        true => Span::styled(format!("{} over", theme::GAP_MARK), theme::GAP),
        false => format!("{estimate}{}%", (share(gauge) * 100.0).ceil()).into(),
    };
    spread(gauge.window.name.clone(), figure, width)
}
