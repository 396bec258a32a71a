//! The evidence in words: for the chosen community, and for the chosen member.

use itertools::Itertools;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span, Text};

use super::Action;
use super::browser::{Browser, TESTING};
use super::members::{class_style, mark};
use super::table::conductance;
use crate::community::{Analysis, EvidenceClass, Roster, Route, Step, StepKind};
use crate::text::{abbreviated, counted, date, grouped, plain_line};
use crate::tui::shell::Shell;
use crate::tui::theme;

const NAMES_SHOWN: usize = 4;
/// At each end of a long path. A copy has them all.
const STEPS_SHOWN: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    /// Identifiers are abbreviated.
    Narrow,
    Wide,
    Whole,
}

pub fn of_community(analysis: &Analysis, roster: &Roster, shell: &Shell) -> Text<'static> {
    let mut text = Text::default();
    match analysis.illegal(roster.number) {
        Some(illegal) => {
            let names =
                illegal.names.iter().take(NAMES_SHOWN).map(|name| plain_line(name)).join(", ");
            let more = if illegal.names.len() > NAMES_SHOWN { ", …" } else { "" };
            text.push_line(Line::from(format!("{names}{more}")).bold());
            text.extend(
                illegal.lists.iter().map(|list| plain_line(&list.to_string()).into_owned()),
            );
        }
        None if analysis.labels.none_loaded() => text.push_line(theme::warning(shell.no_labels())),
        None => text.push_line("No member is on the loaded lists."),
    }
    let digits = roster.tally.values().max().map_or(0, |&most| grouped(most).len());
    for (&class, &count) in &roster.tally {
        let sign = match class {
            EvidenceClass::CommunityOnly => Span::raw("○"),
            class => theme::evidence_mark(class),
        };
        let name = match class {
            EvidenceClass::Listed => {
                let listed = analysis.illegal(roster.number).map_or(0, |it| it.listed.len());
                let wallets = if count == 1 { "wallet" } else { "wallets" };
                format!("{wallets} with {}", counted(listed, "listed address"))
            }
            EvidenceClass::PaidListed => "paid one (possible victims)".into(),
            class => class.to_string(),
        };
        text.push_line(vec![sign, format!(" {:>digits$} {name}", grouped(count)).into()]);
    }
    let cohesion = analysis.quality.cohesion[roster.number as usize];
    let inner = counted(cohesion.inner_edges, "edge");
    text.push_line(match cohesion.cut_edges {
        0 => format!("{inner}, cut off from the rest"),
        cut => format!(
            "{inner}, {} out: conductance {}",
            grouped(cut),
            conductance(cohesion.conductance)
        ),
    });
    text.push_line("");
    text.extend(of_run(analysis).into_iter().map(|line| Line::styled(line, theme::MUTED)));
    text
}

fn of_run(analysis: &Analysis) -> Vec<String> {
    let Analysis { users, quality, options, .. } = analysis;
    let (wallets, rules) = (&users.wallets, users.wallets.rules());
    let (nodes, edges) = (users.graph.node_count(), users.graph.edge_count());
    let modularity = quality.modularity.map(|value| format!("modularity {value:.4}, "));
    let some =
        |count: usize, noun, fate| (count > 0).then(|| format!("{} {fate}", counted(count, noun)));
    let lines = [
        Some(format!("In all: {}, {}", counted(nodes, "wallet"), counted(edges, "edge"))),
        Some(format!(
            "{}: {}{} cut off",
            options.method,
            modularity.unwrap_or_default(),
            grouped(quality.cut_off())
        )),
        some(wallets.coinjoins().len(), "CoinJoin", "not merged"),
        some(wallets.guesses().len(), "change output", "merged on a guess"),
        some(rules.excluded.len(), "merge", "excluded by you"),
    ];
    lines.into_iter().flatten().collect()
}

impl Browser {
    pub fn of_member(
        &self,
        roster: &Roster,
        member: u32,
        length: Length,
        shell: &Shell,
    ) -> Text<'static> {
        let Analysis { users, evidence, labels, .. } = &*self.analysis;
        let (node, class) = (roster.nodes[member as usize], roster.classes[member as usize]);
        let (address, strongest) = (self.shown_address(node), self.analysis.representative(node));
        let name = |address| plain_line(self.analysis.address(address)).into_owned();
        let mut text = Text::from(name(address).bold());
        if address != strongest {
            text.push_line(format!("in one wallet with {}:", name(strongest)));
        }
        let sign = mark(&self.analysis, node, class);
        text.push_line(match class {
            Some(class) => vec![sign, Span::styled(format!(" {class}"), class_style(Some(class)))],
            None if labels.none_loaded() => {
                vec![sign, " not screened: no labels are loaded".into()]
            }
            None => vec![sign, " no tie to a listed address was found".into()],
        });
        let labelled =
            [Some(strongest), Some(address), evidence.service(node)].into_iter().flatten();
        let labels = labelled.flat_map(|at| labels.of(self.analysis.address(at))).unique();
        let facts = labels.map(ToString::to_string).chain(evidence.facts(users, strongest));
        text.extend(facts.map(|fact| plain_line(&fact).into_owned()));

        text.push_line(self.stability_line(roster.number, node, shell));
        if class.is_some_and(|class| class != EvidenceClass::Listed) {
            match self.route.as_ref().filter(|(of, _)| *of == (roster.number, member)) {
                Some((_, Some(route))) => text.extend(self.route_lines(route, class, length)),
                Some((_, None)) => {
                    text.push_line("No path to a listed address within the community")
                }
                None => text.push_line("Finding the path…"),
            }
        }
        text
    }

    pub fn wallet_line(&self, node: u32) -> String {
        let users = &self.analysis.users;
        let (addresses, neighbours) = (users.addresses(node).len(), users.graph.degree(node));
        let line =
            format!("{}, {}", counted(addresses, "address"), counted(neighbours, "neighbour"));
        match self.analysis.communities.of(node).len() {
            ..=1 => line,
            several => format!("{line}, in {}", counted(several, "community")),
        }
    }

    fn stability_line(&self, number: u32, node: u32, shell: &Shell) -> Line<'static> {
        match (&self.stability, &self.successors) {
            (Some(stability), Some((of, successors))) if *of == number => {
                let stays = stability.of(successors, node);
                match stays.under_seeds < stays.seeds || stays.without_hubs == Some(false) {
                    true => theme::warning(stays.to_string()),
                    false => stays.to_string().into(),
                }
            }
            _ if shell.progress(TESTING).is_some() => "Testing whether it stays…".into(),
            _ => format!("{} tests whether it stays", shell.keys.key(Action::Stability)).into(),
        }
    }

    fn route_lines(
        &self,
        route: &Route,
        class: Option<EvidenceClass>,
        length: Length,
    ) -> Vec<Line<'static>> {
        let title = match class {
            Some(EvidenceClass::CommunityOnly) => "Path (not a flow of coins)",
            _ => "Path",
        };
        let mut lines = match route.through_service {
            None => vec![Line::from(vec![title.bold(), ": crosses no labelled service".into()])],
            Some(service) => {
                let labels = self.analysis.labels.of(self.analysis.address(service));
                let name = plain_line(labels.first().map_or("", |label| &label.name));
                vec![title.bold().into(), theme::warning(format!("crosses a service: {name}"))]
            }
        };
        let (steps, lines_of) = (&route.steps, |step| self.step_lines(step, length));
        match steps.len().saturating_sub(2 * STEPS_SHOWN) {
            skipped @ 1.. if length != Length::Whole => {
                lines.extend(steps[..STEPS_SHOWN].iter().flat_map(lines_of));
                lines.push(format!("… {} more, which a copy holds", grouped(skipped)).into());
                lines.extend(steps[STEPS_SHOWN + skipped..].iter().flat_map(lines_of));
            }
            _ => lines.extend(steps.iter().flat_map(lines_of)),
        }
        lines
    }

    fn step_lines(&self, step: &Step, length: Length) -> Vec<Line<'static>> {
        let Analysis { users, evidence, .. } = &*self.analysis;
        let spell = |identifier: &str| match length {
            Length::Narrow => abbreviated(&plain_line(identifier)).into_owned(),
            _ => plain_line(identifier).into_owned(),
        };
        let end = |address| {
            let implicated = evidence.class(address).is_some_and(EvidenceClass::implicates);
            let name = Span::raw(spell(self.analysis.address(address)));
            if implicated { name.style(theme::LISTED) } else { name }
        };
        let tx = users.ledger.transaction(step.tx);
        let (sign, what) = match &step.kind {
            StepKind::Payment(sats) => (" → ", sats.to_string()),
            StepKind::Merge(basis) => (" = ", basis.to_string()),
        };
        let when = tx.time.map_or("no date".into(), date);
        let mut lines = vec![
            Line::from(vec![end(step.from), sign.into(), end(step.to)]),
            Line::from(vec![
                format!(" {what} {when} ").into(),
                Span::styled(spell(&tx.txid.to_string()), theme::MUTED),
            ]),
        ];
        lines.extend(
            users.wallets.coinjoins().get(&step.tx).map(|it| theme::warning(it.to_string())),
        );
        lines
    }
}
