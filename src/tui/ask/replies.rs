//! The seed's conversations, of which one is shown, in a column for each model.

use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::Padding;

use super::column::{Column, verdict_style};
use super::{Ask, Focus};
use crate::llm::{Baseline, Citation, Client, Conversation, Status, Verdict};
use crate::text::{abbreviated, date_time, plain_line};
use crate::tui::action::Common;
use crate::tui::layers::Layers;
use crate::tui::session::find;
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::tui::widgets::{clip, framed, pane, spread, wrap};
use crate::workflow::ask;

/// Columns that would be narrower become tabs.
const NARROWEST: u16 = 36;
/// The classifier's column. Where it would crowd out a model's, it is a row.
const BASELINE_WIDTH: u16 = 26;

#[derive(Default)]
pub(super) struct Replies {
    /// All of the case's, the oldest first.
    all: Vec<Conversation>,
    has_read_case: bool,
    subject: String,
    shown: Option<usize>,
    columns: Vec<Column>,
    pub at: usize,
    first_visible: usize,
}

impl Replies {
    pub fn shown(&self) -> Option<&Conversation> {
        self.all.get(self.shown?)
    }

    pub fn column_count(&self) -> usize {
        self.columns.len()
    }

    pub fn column(&mut self) -> Option<&mut Column> {
        self.columns.get_mut(self.at)
    }

    pub fn citation(&self) -> Option<&Citation> {
        self.columns.get(self.at)?.citation(self.shown()?)
    }

    /// The focused model's replies, with their marks.
    pub fn column_text(&self) -> Option<String> {
        let answers = self.columns.get(self.at)?.answers(self.shown()?);
        Some(answers.iter().map(|answer| answer.reading.marked()).join("\n\n"))
    }

    fn of_subject(&self) -> Vec<usize> {
        self.all.iter().positions(|conversation| conversation.target == self.subject).collect()
    }

    pub fn count(&self) -> usize {
        self.of_subject().len()
    }

    fn show(&mut self, at: Option<usize>) {
        (self.shown, self.at) = (at, 0);
        let models = self.shown().into_iter().flat_map(|conversation| &conversation.models);
        self.columns = models.map(|model| Column::new(&plain_line(model))).collect();
    }

    /// False if there is no such conversation.
    pub fn show_another(&mut self, newer: bool) -> bool {
        let mut others = self.of_subject().into_iter();
        let next = match newer {
            true => others.find(|&at| Some(at) > self.shown),
            false => others.rfind(|&at| Some(at) < self.shown),
        };
        next.map(|at| self.show(Some(at))).is_some()
    }

    /// Takes a conversation that has begun or changed. `asked` are the models of its last turn.
    pub fn update(&mut self, conversation: Conversation, asked: &[String]) {
        let at = self.all.iter().position(|known| known.key() == conversation.key());
        let at = at.unwrap_or(self.all.len());
        self.all.splice(at..self.all.len().min(at + 1), [conversation]);
        let Some(turn) = self.all[at].turns.last() else { return };
        let has_begun = turn.answers.is_empty();
        if has_begun && self.shown != Some(at) && self.all[at].target == self.subject {
            self.show(Some(at));
        }
        let turns = &self.all[at].turns;
        for column in self.columns.iter_mut().filter(|_| self.shown == Some(at)) {
            match turns.last().and_then(|turn| turn.answer_of(&column.model)) {
                None if has_begun && asked.contains(&column.model) => column.expect_reply(),
                None if column.is_waiting() => {}
                _ => column.finish(turns.len() == 1),
            }
        }
    }

    pub fn receive(&mut self, model: &str, text: &str) {
        self.columns
            .iter_mut()
            .filter(|column| column.model == model)
            .for_each(|column| column.receive(text));
    }

    pub fn step(&mut self, action: Common) -> bool {
        let conversation = self.shown.and_then(|at| self.all.get(at));
        let both = self.columns.get_mut(self.at).zip(conversation);
        both.is_some_and(|(column, conversation)| column.step(action, conversation))
    }

    pub fn click(&mut self, at: Position) -> bool {
        let hit = self.columns.iter().position(|column| column.area.contains(at));
        hit.map(|column| self.at = column).is_some()
    }

    pub fn hide(&mut self) {
        self.columns.iter_mut().for_each(|column| column.area.height = 0);
    }

    pub fn draw(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        focused: bool,
        clients: &[Client],
        shell: &Shell,
    ) {
        self.hide();
        let Some(conversation) = self.shown.and_then(|at| self.all.get(at)) else { return };
        let visible = usize::from(area.width / NARROWEST).clamp(1, self.columns.len().max(1));
        let last_start = self.columns.len().saturating_sub(visible);
        self.first_visible = self
            .first_visible
            .min(self.at)
            .max((self.at + 1).saturating_sub(visible))
            .min(last_start);
        let mut above = self.heading(conversation, area.width);
        above.extend(
            (visible < self.columns.len()).then(|| clip(self.tabs(conversation), area.width)),
        );
        let has_room = usize::from(area.width.saturating_sub(BASELINE_WIDTH) / NARROWEST)
            >= self.columns.len();
        let baseline = conversation.baseline.as_ref();
        let mut below = verdicts(conversation, baseline.filter(|_| !has_room), area.width);
        below.push(clip(self.citation_row(conversation, shell), area.width));
        let [top, mut middle, bottom] = Layout::vertical([
            Constraint::Length(above.len() as u16),
            Constraint::Min(4),
            Constraint::Length(below.len() as u16),
        ])
        .areas(area);
        frame.render_widget(Text::from(above), top);
        frame.render_widget(Text::from(below), bottom);
        if let Some(baseline) = baseline.filter(|_| has_room) {
            let [models, side] =
                Layout::horizontal([Constraint::Fill(1), BASELINE_WIDTH.into()]).areas(middle);
            draw_baseline(frame, side, baseline);
            middle = models;
        }
        let places = Layout::horizontal(vec![Constraint::Fill(1); visible]).split(middle);
        for ((at, column), place) in
            self.columns.iter_mut().enumerate().skip(self.first_visible).zip(places.iter())
        {
            let host =
                clients.iter().find(|client| client.name() == column.model).map(Client::host);
            column.draw(
                frame,
                *place,
                conversation,
                &host.unwrap_or_default(),
                focused && at == self.at,
            );
        }
    }

    fn heading(&self, conversation: &Conversation, width: u16) -> Vec<Line<'static>> {
        let all = self.of_subject();
        let place = match all.iter().position(|&at| Some(at) == self.shown) {
            Some(place) if all.len() > 1 => format!("{} of {} · ", place + 1, all.len()),
            _ => String::new(),
        };
        let when = Span::styled(
            format!("{place}{} ", date_time(conversation.began.as_second())),
            theme::MUTED,
        );
        let shots = format!(" · {}", plain_line(&conversation.shots.summary()));
        let mut rows =
            vec![spread(vec![format!(" {}", conversation.task).bold(), shots.into()], when, width)];
        rows.extend(
            conversation
                .shots
                .warning()
                .map(|warning| clip(indented(theme::warning(warning)), width)),
        );
        rows
    }

    fn tabs(&self, conversation: &Conversation) -> Line<'static> {
        let tab = |(at, column): (usize, &Column)| {
            let state = match column.answers(conversation).last() {
                _ if column.is_waiting() => "…".into(),
                Some(answer) if answer.reply.status != Status::Complete => theme::GAP_MARK.into(),
                Some(answer) => {
                    answer.reading.ranking.first().map(ToString::to_string).unwrap_or_default()
                }
                None => String::new(),
            };
            let name = if state.is_empty() {
                column.model.clone()
            } else {
                format!("{}: {state}", column.model)
            };
            match at == self.at {
                true => Span::styled(format!(" [{name}]"), theme::KEY),
                false => format!("  {name} ").into(),
            }
        };
        self.columns.iter().enumerate().map(tab).collect()
    }

    /// What the graph says of the chosen citation, or else what the marks mean.
    fn citation_row(&self, conversation: &Conversation, shell: &Shell) -> Line<'static> {
        let mark = |verdict: Verdict| {
            [" ".into(), Span::styled(verdict.symbol().to_string(), verdict_style(verdict))]
        };
        let Some(citation) = self.citation() else {
            let legend = |verdict| {
                mark(verdict)
                    .into_iter()
                    .chain([Span::styled(format!(" {verdict} "), theme::MUTED)])
            };
            let caution = Span::styled(" A reply is a lead, not a finding. ", theme::MUTED);
            return [caution]
                .into_iter()
                .chain(Verdict::ALL.into_iter().flat_map(legend))
                .collect();
        };
        let node = citation.node.map(|id| match conversation.identifiers.get(&id) {
            Some(identifier) => format!("{id} is {}", abbreviated(identifier)),
            None => id.to_string(),
        });
        let jump = node.as_ref().map(|_| format!("{} shows it", shell.keys.key(Common::Open)));
        let parts = [Some(citation.verdict.to_string()), citation.truth.clone(), node, jump];
        let text = format!(" {}", plain_line(&parts.into_iter().flatten().join(" · ")));
        mark(citation.verdict).into_iter().chain([text.into()]).collect()
    }
}

fn indented(mut line: Line<'static>) -> Line<'static> {
    line.spans.insert(0, " ".into());
    line
}

fn draw_baseline(frame: &mut Frame, area: Rect, baseline: &Baseline) {
    let inside = framed(frame, area, pane(Baseline::NAME, false).padding(Padding::horizontal(1)));
    let mut text: Text =
        (1..).zip(baseline.votes()).map(|(at, vote)| format!("{at}. {vote}")).collect();
    text.extend([Line::default(), Line::styled(baseline.basis(), theme::MUTED)]);
    frame.render_widget(Text::from(wrap(text, inside.width)), inside);
}

/// Where the models agree, once one has voted or all have answered, and what the classifier says.
fn verdicts(
    conversation: &Conversation,
    baseline: Option<&Baseline>,
    width: u16,
) -> Vec<Line<'static>> {
    let all_answered = conversation.turns[0].answers.len() == conversation.models.len();
    let consensus =
        conversation.consensus().filter(|consensus| all_answered || !consensus.votes.is_empty());
    let lines = consensus
        .map(|consensus| Line::from(plain_line(&consensus.to_string()).into_owned()).bold());
    let lines = lines.into_iter().chain(baseline.map(|baseline| baseline.to_string().into()));
    wrap(Text::from_iter(lines), width.saturating_sub(2)).into_iter().map(indented).collect()
}

impl Ask {
    /// Reads the case's conversations once, and shows the seed's latest.
    pub(super) fn find_conversations(&mut self, shell: &mut Shell) {
        let Some(exploration) = &shell.session.exploration else { return };
        let subject = ask::subject(exploration);
        if std::mem::replace(&mut self.replies.subject, subject) != self.replies.subject {
            self.show_latest();
        }
        if let Some(case) = shell.session.case().cloned()
            && !std::mem::replace(&mut self.replies.has_read_case, true)
        {
            let read = move |_: &_| case.all::<Conversation>();
            shell.try_spawn("Reading replies", read, |this: &mut Self, _, saved| {
                if this.replies.all.is_empty() {
                    this.replies.all = saved.into_iter().map(|saved| saved.value).collect();
                    this.show_latest();
                }
            });
        }
    }

    fn show_latest(&mut self) {
        self.replies.show(self.replies.of_subject().pop());
        let has_replies = self.replies.shown.is_some() && !self.page.is_editing();
        self.focus = if has_replies { Focus::Replies } else { Focus::Prompt };
    }

    /// Shows the chosen citation's node in Layers, where it may have another id.
    pub(super) fn jump(&mut self, shell: &mut Shell) {
        let node = self.replies.citation().and_then(|citation| citation.node);
        let (Some(cited), Some(conversation), Some(exploration)) =
            (node, self.replies.shown(), &shell.session.exploration)
        else {
            return shell.say(format!("{} chooses a cited node", shell.keys.key(Common::Right)));
        };
        let identifier = conversation.identifiers.get(&cited);
        let Some(id) = identifier.map_or(Some(cited), |identifier| find(exploration, identifier))
        else {
            let copy = shell.keys.key(Common::Copy);
            return shell.say(format!(
                "{cited} of the prompt is beyond what Layers holds; {copy} copies it"
            ));
        };
        shell.tell(move |layers: &mut Layers, shell| {
            layers.jump_to(id, shell);
            if id != cited {
                shell.say(format!(
                    "{cited} of the prompt is {id} here, in another extraction of the graph"
                ));
            }
        });
    }
}
