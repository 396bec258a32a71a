//! The flow out of, or into, all listed addresses at once. It is computed once for a ledger, and
//! each address then only looks up its own transactions in it.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Hop, Kind};
use crate::chain::{AddressIndex, Sats, TxIndex};
use crate::trace::coin::Coin;
use crate::trace::flow::{Course, Flow};
use crate::trace::{Direction, Heuristic, Scope, Tracer};

/// Someone whom listed coins reach. All of a service's addresses are one party.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Party<'a> {
    Address(AddressIndex),
    Service(&'a str),
}

pub(super) struct Spread<'a> {
    tracer: &'a Tracer<'a>,
    direction: Direction,
    flow: Flow,
    crossing_of: HashMap<TxIndex, usize>,
    /// For each crossing: the arrival that its path runs through, and what that path passes.
    trails: Vec<(usize, Option<Kind>)>,
    /// The leg in which each party first meets the flow.
    first_met: HashMap<Party<'a>, usize>,
}

impl<'a> Spread<'a> {
    /// With `through`, it goes on past services and CoinJoins, to find the paths that do.
    pub fn new(tracer: &'a Tracer<'a>, scope: &Scope, direction: Direction, through: bool) -> Self {
        let mut open = scope.clone();
        open.without.extend([Heuristic::Services, Heuristic::Coinjoins].iter().filter(|_| through));
        let course = Course { direction, scope: &open, stops: &BTreeSet::new(), origin: None };
        let coins = tracer.listed.iter().flat_map(|&address| Coin::held_by(tracer.ledger, address));
        let flow = Flow::follow(tracer, &course, coins.filter(|coin| tracer.exists(coin, scope)));

        let mut trails: Vec<(usize, Option<Kind>)> = Vec::with_capacity(flow.crossings.len());
        for crossing in &flow.crossings {
            let trail = |&at: &usize| {
                let leg = &flow.legs[at];
                let service = tracer.service(leg.coin.owner, scope).map(|_| Kind::ThroughService);
                let before = leg.from.filter(|_| leg.depth > 0).and_then(|from| trails[from].1);
                (at, before.or(service))
            };
            let best = crossing.arrivals.iter().map(trail).max_by_key(|&(at, barrier)| {
                (barrier.is_some(), flow.legs[at].depth == 0, flow.legs[at].traced)
            });
            let (arrival, barrier) = best.expect("a crossing has an arrival");
            let mixes = through && scope.uses(Heuristic::Coinjoins) && tracer.mixes(crossing.tx);
            trails.push((arrival, barrier.or(mixes.then_some(Kind::ThroughCoinjoin))));
        }
        let mut first_met = HashMap::default();
        for (at, leg) in flow.legs.iter().enumerate().filter(|_| !through) {
            if let Some(owner) =
                leg.coin.owner.filter(|_| leg.depth > 0 && !scope.is_dust(leg.traced))
            {
                first_met.entry(Party::of(tracer, owner, scope)).or_insert(at);
            }
        }
        let crossing_of = flow.crossings.iter().enumerate().map(|(at, c)| (c.tx, at)).collect();
        Self { tracer, direction, flow, crossing_of, trails, first_met }
    }

    /// Whether anything stopped the flow that `through` would pass.
    pub fn met_barrier(&self) -> bool {
        use crate::trace::Stop::{Coinjoin, Service};
        self.flow.legs.iter().any(|leg| matches!(leg.to, Err(Service | Coinjoin)))
    }

    /// Traced value that a transaction moves to an address, less what the address put in itself,
    /// and the largest leg that carries it. `None` if the flow does not cross it.
    pub fn moved(&self, tx: TxIndex, address: AddressIndex) -> Option<(Sats, Option<usize>)> {
        let crossing = &self.flow.crossings[*self.crossing_of.get(&tx)?];
        let own = |at: &usize| self.flow.legs[*at].coin.owner == Some(address);
        let traced = |at: usize| self.flow.legs[at].traced;
        let put_in: Sats = crossing.arrivals.iter().copied().filter(own).map(traced).sum();
        let taken = crossing.departures.clone().filter(own);
        let net = taken.clone().map(traced).sum::<Sats>().checked_sub(put_in).unwrap_or_default();
        Some((net, taken.max_by_key(|&at| traced(at))))
    }

    pub fn barrier(&self, leg: usize) -> Option<Kind> {
        self.trails[self.flow.legs[leg].from?].1
    }

    pub fn first_met(&self, party: Party) -> Option<(usize, TxIndex)> {
        let leg = *self.first_met.get(&party)?;
        Some((leg, self.flow.crossings[self.flow.legs[leg].from?].tx))
    }

    /// The listed address behind a leg, and the hops from the leg to it.
    pub fn trail(&self, mut leg: usize, scope: &Scope) -> (Option<AddressIndex>, Vec<Hop>) {
        let (legs, mut hops) = (&self.flow.legs, Vec::new());
        while let Some(from) = legs[leg].from.filter(|_| legs[leg].depth > 0) {
            let arrival = self.trails[from].0;
            let (input, output) = match self.direction {
                Direction::Forward => (&legs[arrival], &legs[leg]),
                Direction::Backward => (&legs[leg], &legs[arrival]),
            };
            let tx = self.flow.crossings[from].tx;
            hops.push(Hop::new(self.tracer, scope, tx, input.coin.owner, &output.coin));
            leg = arrival;
        }
        (legs[leg].coin.owner, hops)
    }
}

impl<'a> Party<'a> {
    pub fn of(tracer: &Tracer<'a>, address: AddressIndex, scope: &Scope) -> Self {
        let label = tracer.service(Some(address), scope).and_then(|service| tracer.label(service));
        label.map_or(Self::Address(address), |label| Self::Service(&label.name))
    }
}
