//! A trace of any size as a few places, with all of its value on the flows between them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use crate::chain::Sats;
use crate::text::{abbreviated, counted, grouped};
use crate::trace::{Item, Outline, Reason, Trace};

/// What lies past these is drawn as one place.
const COLUMNS: usize = 3;
const PLACES_PER_COLUMN: usize = 4;
/// A transaction with less than this part of the traced value gets no place.
const SMALLEST_PART: u64 = 15;
const NAMED_SERVICES: usize = 5;

#[derive(Debug, Clone, Serialize)]
pub(super) struct Place {
    pub title: String,
    pub sats: Sats,
    pub column: usize,
    /// A reason's name, or `path`.
    pub tone: &'static str,
}

pub(super) struct Digest {
    /// The start first.
    pub places: Vec<Place>,
    pub flows: BTreeMap<(usize, usize), Sats>,
}

impl Digest {
    pub fn new(trace: &Trace) -> Self {
        let title = abbreviated(&trace.question.start.to_string()).into_owned();
        let start = Place { title, sats: trace.traced_sats, column: 0, tone: "path" };
        let mut digest = Self { places: vec![start], flows: BTreeMap::new() };
        let place_of = digest.place_steps(trace);
        let column = digest.next_column();

        let named = trace
            .parts(Reason::Service)
            .into_iter()
            .take(NAMED_SERVICES)
            .map(|(name, _)| name)
            .collect_vec();
        let mut ends = BTreeMap::new();
        let mut end = |digest: &mut Self, reason: Reason, service: Option<&str>| {
            let title: String = match service {
                Some(name) if !named.contains(&name) => "other services".into(),
                Some(name) => super::caption(name),
                None => reason.name().into(),
            };
            let place = Place { title, sats: Sats::ZERO, column, tone: reason.into() };
            *ends
                .entry((reason, service.filter(|name| named.contains(name)).map(str::to_owned)))
                .or_insert_with(|| digest.add(place))
        };
        for coin in &trace.coins {
            let service = coin.service.as_ref().map(|service| &service.label.name[..]);
            let to = coin.to.map(|step| place_of[step]);
            let to = to.or_else(|| Some(end(&mut digest, coin.stop?.reason(), service)));
            // What a starting coin adds to value that came back to it is drawn from the start.
            let carried = coin.traced_sats.checked_sub(coin.fresh_sats).unwrap_or_default();
            if let Some(to) = to {
                digest.carry(0, to, coin.fresh_sats);
                digest.carry(coin.from.map_or(0, |step| place_of[step]), to, carried);
            }
        }
        for (step, &from) in
            trace.steps.iter().zip(&place_of).filter(|(step, _)| step.fee_sats > Sats::ZERO)
        {
            let fees = end(&mut digest, Reason::Fee, None);
            digest.carry(from, fees, step.fee_sats);
        }
        digest
    }

    fn next_column(&self) -> usize {
        1 + self.places.iter().map(|place| place.column).max().unwrap_or(0)
    }

    fn add(&mut self, place: Place) -> usize {
        self.places.push(place);
        self.places.len() - 1
    }

    fn carry(&mut self, from: usize, to: usize, sats: Sats) {
        if from != to && sats > Sats::ZERO {
            *self.flows.entry((from, to)).or_default() += sats;
            self.places[to].sats += sats;
        }
    }

    /// Gives each column's largest transactions a place, a chain of them one, and the rest one.
    fn place_steps(&mut self, trace: &Trace) -> Vec<usize> {
        let mut feeders = vec![Vec::new(); trace.steps.len()];
        for coin in &trace.coins {
            coin.to.zip(coin.from).into_iter().for_each(|(to, from)| feeders[to].push(from));
        }
        let mut next = vec![None; trace.steps.len()];
        for row in Outline::new(trace).0 {
            if let Item::Chain { steps, .. } = row.item {
                steps.windows(2).for_each(|pair| next[pair[0]] = Some(pair[1]));
            }
        }
        let mut place_of: Vec<Option<usize>> = vec![None; trace.steps.len()];
        for column in 1..=COLUMNS {
            let ready = |&step: &usize| {
                place_of[step].is_none()
                    && feeders[step].iter().all(|&from| place_of[from].is_some())
            };
            let ready = (0..trace.steps.len())
                .filter(|&step| {
                    trace.steps[step].traced_sats.0 >= trace.traced_sats.0 / SMALLEST_PART
                })
                .filter(ready);
            for first in ready.k_smallest_by_key(PLACES_PER_COLUMN, |&step| {
                (Reverse(trace.steps[step].traced_sats), step)
            }) {
                let alone = |&step: &usize| {
                    next[step].filter(|&then| feeders[then].iter().all(|&from| from == step))
                };
                let run = std::iter::successors(Some(first), alone).collect_vec();
                let title = match run.len() {
                    1 => format!("tx {:.8}…", trace.steps[first].at.txid.to_string()),
                    hops => format!("chain, {}", counted(hops, "hop")),
                };
                let place = self.add(Place { title, sats: Sats::ZERO, column, tone: "path" });
                run.into_iter().for_each(|step| place_of[step] = Some(place));
            }
        }
        let rest = place_of.iter().filter(|place| place.is_none()).count();
        if rest > 0 {
            let (title, column) = (format!("{} more tx", grouped(rest)), self.next_column());
            self.add(Place { title, sats: Sats::ZERO, column, tone: "path" });
        }
        place_of.into_iter().map(|place| place.unwrap_or(self.places.len() - 1)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::Ledger;
    use crate::trace::{Direction, Question, Rule, Scope, Start, Tracer};
    use crate::wallet::{Rules, Wallets};

    #[test]
    fn all_that_enters_a_place_leaves_it_to_the_right() {
        let economy = crate::demo::economy();
        let ledger = Ledger::new(economy.records.clone());
        let wallets = Wallets::new(&ledger, &Rules::default());
        let tracer = Tracer::new(&ledger, &economy.labels, &wallets);
        let actors = economy.actors.iter().step_by(5).map(|actor| &actor.address);
        for (address, direction) in actors
            .chain([&economy.seed])
            .cartesian_product([Direction::Forward, Direction::Backward])
        {
            let question = Question::new(
                Start::Address(address.clone()),
                direction,
                Scope::unlimited(Rule::Proportional),
            );
            let Digest { places, flows } = Digest::new(&tracer.trace(&question).unwrap());
            assert!(flows.keys().all(|&(from, to)| places[from].column < places[to].column));
            for (at, place) in places.iter().enumerate().filter(|(_, place)| place.tone == "path") {
                let leaving =
                    flows.iter().filter(|((from, _), _)| *from == at).map(|(_, &sats)| sats);
                assert_eq!(leaving.sum::<Sats>(), place.sats, "{}", place.title);
            }
        }
    }
}
