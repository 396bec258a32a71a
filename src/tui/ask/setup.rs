//! The rows above the prompt: the task, the references, and each model's host, gauge and cost.

use itertools::Itertools;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::order::Draft;
use super::{Action, Ask};
use crate::llm::{Task, dollars};
use crate::text::{counted, grouped};
use crate::tui::action::{Common, Global};
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::tui::widgets::{bar, clip, wrap};
use crate::workflow::ask::Quote;

const LABEL: usize = 14;
/// In place of the gauge, until the server is first contacted.
const UNTOLD: &str = "window unknown";

impl Ask {
    pub(super) fn setup_rows(&self, width: u16, shell: &Shell) -> Vec<Line<'static>> {
        let (wanted, draft) = (&self.drafting.wanted, self.drafting.draft.as_ref());
        let room = width.saturating_sub(LABEL as u16);
        let fitted = |lines: Vec<Line<'static>>| {
            lines.into_iter().flat_map(|line| wrap(line, room)).collect_vec()
        };
        let mut groups = vec![(Action::Task, "Task", vec![clip(self.task_row(shell), room)])];
        if wanted.task != Task::Metrics {
            groups.push((Action::References, "References", fitted(self.reference_rows(shell))));
        }
        let mut models = draft.map_or(Vec::new(), |draft| model_rows(&draft.counts.quotes, room));
        models.extend(fitted(self.model_advice(shell).into_iter().collect()));
        groups.push((Action::Models, "Models", models));

        let mut rows = Vec::new();
        for (action, name, lines) in groups {
            let key = shell.keys.key(action);
            let padding = LABEL.saturating_sub(key.chars().count() + 1);
            let mut label = vec![
                Span::styled(key, theme::KEY),
                Span::styled(format!(" {name:padding$}"), theme::MUTED),
            ];
            for line in lines {
                let spans = std::mem::replace(&mut label, vec![" ".repeat(LABEL).into()]);
                rows.push(Line::from_iter(spans.into_iter().chain(line.spans)));
            }
        }
        rows
    }

    fn task_row(&self, shell: &Shell) -> Line<'static> {
        let wanted = &self.drafting.wanted;
        let size = |draft: &Draft| {
            let (sample, format) =
                (&draft.prompt.sample, shell.context.config.sampling.format.title());
            let whole = counted(sample.subgraph().stated_size(), "node");
            let format = if draft.is_edited { String::new() } else { format!(" in {format}") };
            format!(" · {} of {whole}{format}", grouped(sample.node_count()))
        };
        let detail = match (&self.drafting.draft, wanted.from_features) {
            (_, true) => " from features".into(),
            (draft, false) => draft.as_ref().map(size).unwrap_or_default(),
        };
        let question = if wanted.task == Task::Question {
            format!(" · {}", wanted.question)
        } else {
            String::new()
        };
        Line::from(vec![wanted.task.to_string().bold(), detail.into(), question.into()])
    }

    fn reference_rows(&self, shell: &Shell) -> Vec<Line<'static>> {
        let Some(draft) = &self.drafting.draft else { return vec![Line::default()] };
        let (wanted, shots) = (&self.drafting.wanted, &draft.prompt.shots);
        let how = match &shots.set {
            Some(_) => format!(" · {}", wanted.choice.unwrap_or(shell.context.config.ask.choice)),
            None if wanted.task == Task::Question => String::new(),
            None => format!(" · {} builds a set from your labels", shell.keys.key(Action::Build)),
        };
        let mut rows =
            vec![Line::from(vec![shots.summary().into(), Span::styled(how, theme::MUTED)])];
        rows.extend(draft.extraction.clone().map(|note| Span::styled(note, theme::MUTED).into()));
        rows.extend(shots.warning().map(theme::warning));
        rows.extend(draft.prompt.baseline.as_ref().map(|baseline| baseline.to_string().into()));
        if let skipped @ 1.. = self.drafting.problems().count() {
            let key = shell.keys.key(Global::Gaps);
            rows.push(theme::warning(format!(
                "{} could not be read; {key} names them",
                grouped(skipped)
            )));
        }
        rows
    }

    fn model_advice(&self, shell: &Shell) -> Option<Line<'static>> {
        let key = |action| shell.keys.key(action);
        if self.panel.clients.is_empty() {
            let copy = shell.keys.key(Common::Copy);
            return Some(theme::warning(format!(
                "none yet: {} adds one; {copy} copies the prompt",
                key(Action::AddModel)
            )));
        }
        let quotes = &self.drafting.draft.as_ref()?.counts.quotes;
        let too_small = quotes
            .iter()
            .filter(|quote| quote.refusal.is_some())
            .map(|quote| &quote.model)
            .join(", ");
        match quotes[..] {
            [] => Some(theme::warning(format!("none is ticked; {} chooses", key(Action::Models)))),
            _ if too_small.is_empty() => None,
            _ => Some(theme::warning(format!(
                "too long for {too_small}; {} fits it",
                key(Action::Fit)
            ))),
        }
    }
}

/// In columns. The gauge gives way first, then the figures: the host always shows.
fn model_rows(quotes: &[Quote], width: u16) -> Vec<Line<'static>> {
    let cells = quotes.iter().map(cells).collect_vec();
    let widest =
        |column: usize| cells.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let [name, host, size, cost] = [0, 1, 2, 3].map(widest);
    let gauge = usize::from(width).saturating_sub(name + host + size + cost + 8).min(24);
    let row = |(quote, [model, at, tokens, price]): (&Quote, &[String; 4])| {
        let style = if quote.refusal.is_some() { theme::GAP } else { theme::GOOD };
        let share = quote.room.map_or(0.0, |room| quote.counted.tokens as f64 / room as f64);
        let mut line =
            Line::from(vec![format!("{model:name$}  ").bold(), format!("{at:host$}  ").into()]);
        if gauge >= 4 {
            match quote.room {
                Some(_) => line.extend(bar(share, gauge, style)),
                None if gauge < UNTOLD.len() => line.push_span(" ".repeat(gauge)),
                None => line.push_span(Span::styled(format!("{UNTOLD:gauge$}"), theme::MUTED)),
            }
            line.push_span("  ");
        }
        line.push_span(format!("{tokens:size$}  {price}"));
        wrap(line, width)
    };
    quotes.iter().zip(&cells).flat_map(row).collect()
}

/// A tilde marks a count by another tokenizer than the model's.
fn cells(quote: &Quote) -> [String; 4] {
    let estimate = if quote.counted.estimate { "~" } else { "" };
    let room = quote.room.map_or("tokens".into(), |room| format!("of {}", grouped(room)));
    let cost = quote.highest_cost.map_or("no price".into(), |cost| format!("≤ {}", dollars(cost)));
    [
        quote.model.clone(),
        quote.host.clone(),
        format!("{estimate}{} {room}", grouped(quote.counted.tokens)),
        cost,
    ]
}
