//! One model's side of a conversation.

use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span, Text};

use crate::llm::answer::readable;
use crate::llm::{Answer, Citation, Conversation, Reading, Status, Verdict};
use crate::text::plain;
use crate::tui::action::Common;
use crate::tui::theme;
use crate::tui::widgets::{Cursor, Pattern, clip, framed, pane, wrap};

#[derive(Default)]
pub(super) struct Column {
    pub model: String,
    /// What has arrived of the reply that is under way.
    arriving: Option<String>,
    /// Until the user scrolls.
    follows: bool,
    /// Counts through the citations of all turns.
    chosen: Option<usize>,
    pattern: Pattern,
    scroll: Cursor,
    /// Empty when they must be made anew.
    rows: Vec<Line<'static>>,
    pub area: Rect,
}

pub(super) fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Confirmed => theme::GOOD,
        Verdict::Wrong => theme::BADGE,
        Verdict::Unverifiable => theme::RELATED,
    }
}

impl Column {
    pub fn new(model: &str) -> Self {
        Self { model: model.into(), ..Self::default() }
    }

    pub fn is_waiting(&self) -> bool {
        self.arriving.is_some()
    }

    pub fn expect_reply(&mut self) {
        (self.arriving, self.follows, self.chosen) = (Some(String::new()), true, None);
        self.rows.clear();
    }

    pub fn receive(&mut self, text: &str) {
        self.arriving.iter_mut().for_each(|arriving| arriving.push_str(text));
        self.rows.clear();
    }

    /// A first reply begins with its verdict, so it is then shown from the top.
    pub fn finish(&mut self, is_first: bool) {
        if self.arriving.take().is_some() && self.follows && is_first {
            self.follows = false;
            self.scroll.scroll(Common::Top);
        }
        self.rows.clear();
    }

    pub fn answers<'a>(&self, conversation: &'a Conversation) -> Vec<&'a Answer> {
        conversation.turns.iter().filter_map(|turn| turn.answer_of(&self.model)).collect()
    }

    fn citations<'a>(&self, conversation: &'a Conversation) -> impl Iterator<Item = &'a Citation> {
        self.answers(conversation).into_iter().flat_map(|answer| &answer.reading.citations)
    }

    pub fn citation<'a>(&self, conversation: &'a Conversation) -> Option<&'a Citation> {
        self.citations(conversation).nth(self.chosen?)
    }

    pub fn step(&mut self, action: Common, conversation: &Conversation) -> bool {
        let last = self.citations(conversation).count().checked_sub(1);
        let earlier = self.answers(conversation).into_iter().rev().skip(1);
        let newest: usize = earlier.map(|answer| answer.reading.citations.len()).sum();
        self.chosen = match (action, self.chosen) {
            (Common::Right, at) => last.map(|last| at.map_or(newest, |at| at + 1).min(last)),
            (Common::Left, at) => at.map_or(last, |at| Some(at.saturating_sub(1))),
            (Common::Back, Some(_)) => None,
            (Common::NextMatch | Common::PreviousMatch, _) => {
                return self.step_match(action == Common::NextMatch);
            }
            _ => {
                let moved = self.scroll.scroll(action);
                self.follows = if moved { action == Common::Bottom } else { self.follows };
                return moved;
            }
        };
        self.follows = false;
        self.lay_out(conversation);
        let is_chosen = |row: &Line| {
            row.iter().any(|span| span.style.has_modifier(theme::SELECTED.add_modifier))
        };
        self.show_row(self.rows.iter().position(is_chosen));
        true
    }

    pub fn search(&mut self, pattern: &Pattern) -> usize {
        self.pattern = pattern.clone();
        let matches = self.matches();
        self.show_row(matches.first().copied());
        matches.len()
    }

    fn step_match(&mut self, forward: bool) -> bool {
        let (mut matches, at) = (self.matches().into_iter(), self.scroll.selected);
        self.show_row(match forward {
            true => matches.find_or_first(|&row| row > at),
            false => matches.by_ref().rev().find_or_first(|&row| row < at),
        });
        true
    }

    fn matches(&self) -> Vec<usize> {
        self.rows.iter().positions(|row| self.pattern.matches(&row.to_string())).collect()
    }

    fn show_row(&mut self, row: Option<usize>) {
        if let Some(row) = row {
            (self.scroll.selected, self.follows) = (row, false);
            self.scroll.window(self.inside(), self.rows.len());
        }
    }

    fn inside(&self) -> Rect {
        self.area.inner(Margin::new(2, 1))
    }

    pub fn draw(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        conversation: &Conversation,
        host: &str,
        focused: bool,
    ) {
        if std::mem::replace(&mut self.area, area).width != area.width || self.rows.is_empty() {
            self.lay_out(conversation);
        }
        let host = self.answers(conversation).last().map_or(host, |answer| &answer.reply.host);
        let host = Line::from(Span::styled(format!(" {host} "), Style::reset())).right_aligned();
        let room = area.width.saturating_sub(self.model.chars().count() as u16 + 5);
        framed(frame, area, pane(&self.model, focused).title(clip(host, room).right_aligned()));
        if self.follows {
            self.scroll.scroll(Common::Bottom);
        }
        let mut found = Vec::new();
        if !self.pattern.is_empty() {
            found.clone_from(&self.rows);
            self.matches().into_iter().for_each(|row| found[row].style = theme::MATCH);
        }
        self.scroll.draw_scrolled(
            frame,
            self.inside(),
            if found.is_empty() { &self.rows } else { &found },
        );
    }

    fn lay_out(&mut self, conversation: &Conversation) {
        let (mut text, mut chosen) = (Text::default(), self.chosen);
        for (number, turn) in (1..).zip(&conversation.turns) {
            if let Some(follow_up) = &turn.follow_up {
                text.extend([
                    Line::default(),
                    Line::styled(format!("› {}", plain(&follow_up.question)), theme::KEY),
                ]);
            }
            match (turn.answer_of(&self.model), &self.arriving) {
                (Some(answer), _) => {
                    text.extend(answer_text(answer, conversation.warnings(turn, answer), chosen));
                    let counts = answer.reply.counts().filter(|_| turn.follow_up.is_none());
                    text.extend(
                        counts
                            .map(|counts| Line::styled(plain(&counts).into_owned(), theme::MUTED)),
                    );
                    chosen = chosen.and_then(|at| at.checked_sub(answer.reading.citations.len()));
                }
                (None, Some(arriving)) if number == conversation.turns.len() => {
                    match arriving.is_empty() {
                        true => text.push_line(Line::styled("waiting…", theme::MUTED)),
                        false => text.extend(Text::from(readable(arriving) + "▍")),
                    }
                }
                (None, _) => text.push_line(Line::styled("no reply", theme::MUTED)),
            }
        }
        self.rows = wrap(text, self.inside().width);
    }
}

fn answer_text(answer: &Answer, warnings: Vec<String>, chosen: Option<usize>) -> Text<'static> {
    let Answer { reply, reading } = answer;
    let mut text = Text::default();
    if reply.status != Status::Complete {
        text.push_line(Span::styled(format!(" {} ", reply.status), theme::BADGE));
    }
    text.extend(warnings.iter().map(|warning| theme::warning(plain(warning))));
    if !reading.text.is_empty() {
        let mut prose = marked(reading, chosen);
        if !reading.ranking.is_empty() {
            prose.lines[0] = std::mem::take(&mut prose.lines[0]).bold();
        }
        text.extend(prose);
    }
    let accounts = [reading.tally(), Some(reply.accounts())];
    text.push_line("");
    text.extend(
        accounts
            .into_iter()
            .flatten()
            .map(|line| Line::styled(plain(&line).into_owned(), theme::MUTED)),
    );
    text
}

fn marked(reading: &Reading, chosen: Option<usize>) -> Text<'static> {
    let chosen = chosen.and_then(|at| reading.citations.get(at));
    let mut text = Text::from(Line::default());
    for (piece, citation) in reading.pieces() {
        let is_chosen = citation.is_some() && citation == chosen;
        let style = match citation {
            _ if is_chosen => theme::SELECTED,
            Some(citation) if citation.node.is_some() && piece.starts_with(['n', 'N']) => {
                theme::ACCENT
            }
            _ => Style::new(),
        };
        for (at, line) in plain(piece).split('\n').enumerate() {
            if at > 0 {
                text.push_line("");
            }
            text.push_span(Span::styled(line.to_owned(), style));
        }
        if let Some(citation) = citation {
            text.push_span(Span::styled(
                plain(&citation.mark()).into_owned(),
                verdict_style(citation.verdict),
            ));
        }
    }
    text
}
