//! The sample on screen: its size, its text and its token counts.

use itertools::Itertools;
use rayon::prelude::*;

use super::Layers;
use crate::config::{Config, Window};
use crate::format::{self, Encoding, Rendered, Subject};
use crate::subgraph::{NodeId, Sample};
use crate::text::{counted, grouped};
use crate::tui::shell::Shell;
use crate::workflow::explore::{Exploration, Size};

/// Up to this size a resample takes a small part of a frame, so the key's own frame shows it.
const INSTANT_NODES: usize = 6000;

pub(super) struct Shown {
    pub sample: Sample,
    pub text: Rendered,
    pub tokens: usize,
    pub gauges: Vec<Gauge>,
    pub pins: Vec<NodeId>,
    /// A node outside the sample that a link or a search led to. It is kept like a pin.
    pub guest: Option<NodeId>,
    /// The tokens that the seed and the pins need, if that is over the budget asked for.
    over_budget: Option<usize>,
}

pub(super) struct Gauge {
    pub window: Window,
    pub tokens: usize,
}

fn encoding_of(window: &Window, config: &Config) -> Encoding {
    window.encoding.unwrap_or(config.sampling.encoding)
}

fn encodings(config: &Config) -> Vec<Encoding> {
    let of_windows = config.windows().into_iter().map(|window| encoding_of(&window, config));
    of_windows.chain([config.sampling.encoding]).unique().collect()
}

/// Takes some frames the first time, so jobs do it before they hand over.
pub(super) fn load_vocabularies(config: &Config) {
    encodings(config).into_par_iter().for_each(Encoding::load);
}

impl Shown {
    fn new(
        exploration: &Exploration,
        size: Size,
        pins: Vec<NodeId>,
        guest: Option<NodeId>,
        config: &Config,
    ) -> Self {
        let is_sampled = |id| {
            exploration.sample(size, &pins, config.sampling).is_ok_and(|sample| sample.contains(id))
        };
        let guest = guest.filter(|&id| !is_sampled(id));
        let kept = pins.iter().copied().chain(guest).collect_vec();
        let (sample, over_budget) = match exploration.sample(size, &kept, config.sampling) {
            Ok(sample) => (sample, None),
            Err(over) => (over.smallest, Some(over.tokens)),
        };
        let text = format::render(&sample, config.sampling.format);
        let count = |encoding: Encoding| (encoding, encoding.count(text.text()));
        let counts: foldhash::HashMap<_, _> = encodings(config).into_iter().map(count).collect();
        let gauge = |window| Gauge { tokens: counts[&encoding_of(&window, config)], window };
        let gauges = config.windows().into_iter().map(gauge).collect();
        Self {
            sample,
            tokens: counts[&config.sampling.encoding],
            text,
            gauges,
            pins,
            guest,
            over_budget,
        }
    }
}

impl Layers {
    /// Samples at the visit's size, and puts the cursor on `chosen` or as near as it can.
    pub(super) fn resample(&mut self, chosen: Option<NodeId>, shell: &mut Shell) {
        self.sample_with(None, self.shown.as_ref().and_then(|shown| shown.guest), chosen, shell);
    }

    /// After another screen has changed the format or the models.
    pub(in crate::tui) fn show_anew(&mut self, shell: &mut Shell) {
        self.resample(self.chosen(), shell);
    }

    /// Brings a node into the sample if need be, and chooses it.
    pub(super) fn reveal(&mut self, id: NodeId, shell: &mut Shell) {
        let Some(shown) = &self.shown else { return };
        match shown.text.line_of(Subject::Node(id)) {
            Some(line) => self.choose_line(line),
            None => {
                let pin = shell.keys.key(super::Action::Pin);
                shell.say(format!(
                    "{id} is outside the sample and joins it for now; {pin} keeps it"
                ));
                self.sample_with(None, Some(id), Some(id), shell);
            }
        }
    }

    /// The budget's tokens and what they stand for.
    pub(super) fn budget(&self, config: &Config) -> Option<(usize, String)> {
        let smallest = || {
            let window = config.windows().into_iter().min_by_key(|window| window.context_tokens)?;
            let room = config.room_in(&window);
            Some((room, format!("{}'s window less its reply", window.name)))
        };
        self.budget.map(|budget| (budget, "your budget".into())).or_else(smallest)
    }

    pub(super) fn fit(&mut self, shell: &mut Shell) {
        match self.budget(&shell.context.config) {
            Some(budget) => self.sample_with(Some(budget), None, self.chosen(), shell),
            None => self.ask_for_budget(shell),
        }
    }

    pub(super) fn step_size(&mut self, larger: bool, shell: &mut Shell) {
        let Some(visit) = self.visits.last_mut() else { return };
        let whole = visit.arrival.exploration.subgraph.node_count();
        visit.nodes = next_size(visit.nodes.min(whole), larger).clamp(1, whole);
        self.sample_with(None, None, self.chosen(), shell);
    }

    pub(super) fn set_size(&mut self, nodes: usize, shell: &mut Shell) {
        self.visits.last_mut().into_iter().for_each(|visit| visit.nodes = nodes);
        self.sample_with(None, None, self.chosen(), shell);
    }

    pub(super) fn set_encoding(&mut self, encoding: Encoding, shell: &mut Shell) {
        shell.spawn(
            "Unpacking a vocabulary",
            move |_| encoding.load(),
            move |this: &mut Self, shell, ()| {
                shell.context.config.sampling.encoding = encoding;
                this.resample(this.chosen(), shell);
            },
        );
    }

    pub(super) fn sample_with(
        &mut self,
        budget: Option<(usize, String)>,
        guest: Option<NodeId>,
        chosen: Option<NodeId>,
        shell: &mut Shell,
    ) {
        let Some(visit) = self.visits.last() else { return };
        let (exploration, pins) = (visit.arrival.exploration.clone(), shell.session.pins());
        let whole = exploration.subgraph.node_count();
        let size = match &budget {
            Some((tokens, _)) => Size::Budget(*tokens),
            None if visit.nodes >= whole => Size::Whole,
            None => Size::Nodes(visit.nodes),
        };
        let is_instant = whole <= INSTANT_NODES && budget.is_none();
        let sample = move |config: &Config| Shown::new(&exploration, size, pins, guest, config);
        let adopt = move |this: &mut Self, shell: &mut Shell, shown| {
            this.adopt(shown, budget, chosen, shell)
        };
        shell.jobs.abandon(|job| job == "Sampling");
        match is_instant {
            true => {
                let shown = sample(&shell.context.config);
                adopt(self, shell, shown);
            }
            false => shell.spawn("Sampling", move |worker| sample(&worker.context.config), adopt),
        }
    }

    fn adopt(
        &mut self,
        shown: Shown,
        budget: Option<(usize, String)>,
        chosen: Option<NodeId>,
        shell: &mut Shell,
    ) {
        let Some(visit) = self.visits.last_mut() else { return };
        let subgraph = shown.sample.subgraph();
        if let Some((tokens, meaning)) = budget {
            visit.nodes = shown.sample.target().unwrap_or(subgraph.node_count());
            shell.say(match shown.over_budget {
                Some(needed) => format!(
                    "The seed and pins alone take {}, over the budget of {}",
                    counted(needed, "token"),
                    grouped(tokens)
                ),
                None => format!("Fitted to {}: {meaning}", counted(tokens, "token")),
            });
        }
        let place = chosen.and_then(|id| subgraph.position(id));
        let nearest = shown.text.lines().positions(
            |(_, subject)| matches!(subject, Subject::Node(id) if subgraph.position(id) <= place),
        );
        let line = nearest.last().unwrap_or(self.lines.selected);
        shell.session.shown = Some((visit.arrival.exploration.target.key(), visit.nodes));
        shell.save_settings();
        shell.session.sample = Some(shown.sample.clone());
        self.shown = Some(shown);
        self.choose_line(line);
    }
}

/// Round numbers, a tenth to a third apart, and the same ones up and down.
pub fn next_size(size: usize, larger: bool) -> usize {
    let below = if larger { size } else { size.saturating_sub(1) }.max(1);
    let magnitude = 10usize.pow(below.ilog10());
    let step = if below < 3 * magnitude { (magnitude / 5).max(1) } else { magnitude };
    below / step * step + if larger { step } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::next_size;

    #[test]
    fn a_step_down_undoes_a_step_up() {
        let sizes: Vec<usize> =
            std::iter::successors(Some(1), |&size| Some(next_size(size, true))).take(60).collect();
        assert!(
            sizes.windows(2).all(|pair| pair[0] < pair[1] && next_size(pair[1], false) == pair[0])
        );
        assert_eq!([next_size(60, true), next_size(67, true), next_size(67, false)], [70, 70, 60]);
    }
}
