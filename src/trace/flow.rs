//! Carries traced value along spends. Each transaction is visited once, after all that feed it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::HashMap;

use super::coin::{Coin, Sides};
use super::split::{Portion, split};
use super::{CoinId, Direction, Heuristic, Scope, Stop, Tracer};
use crate::chain::{AddressIndex, Sats, Script, TxIndex};

#[derive(Default)]
pub(super) struct Flow {
    pub legs: Vec<Leg>,
    /// In the order of the trace.
    pub crossings: Vec<Crossing>,
}

/// A coin that carries traced value.
pub(super) struct Leg {
    pub coin: Coin,
    pub traced: Sats,
    /// The part that the trace starts with here. A starting coin that traced value comes back to,
    /// as change does, adds only what is new.
    pub fresh: Sats,
    /// Hops from the nearest starting coin.
    pub depth: u32,
    pub from: Option<usize>,
    /// The crossing that it enters, or why it enters none.
    pub to: Result<usize, Stop>,
}

/// A transaction that traced value passes through.
pub(super) struct Crossing {
    pub tx: TxIndex,
    pub arrivals: Vec<usize>,
    pub departures: Range<usize>,
    pub fee: Sats,
}

pub(super) struct Course<'a> {
    pub direction: Direction,
    pub scope: &'a Scope,
    pub stops: &'a BTreeSet<CoinId>,
    /// An address that is traced from, and so is no end even if it is a service's.
    pub origin: Option<AddressIndex>,
}

struct Waiting {
    tx: TxIndex,
    arrivals: Vec<(usize, Portion, usize)>,
    /// Starting coins on the transaction's far side.
    starts: BTreeMap<u32, Coin>,
}

struct Walk<'a> {
    tracer: &'a Tracer<'a>,
    course: &'a Course<'a>,
    flow: Flow,
    waiting: BTreeMap<i64, Waiting>,
    turn: i64,
    accounted: HashMap<AddressIndex, bool>,
}

impl Flow {
    pub fn follow(
        tracer: &Tracer,
        course: &Course,
        starts: impl IntoIterator<Item = Coin>,
    ) -> Self {
        let (flow, waiting, accounted) = Default::default();
        let mut walk = Walk { tracer, course, flow, waiting, turn: i64::MIN, accounted };
        for coin in starts {
            match coin.behind(course.direction) {
                Some((tx, slot)) => drop(walk.wait_for(tx).starts.insert(slot, coin)),
                None => walk.start(coin, Sats::ZERO, None),
            }
        }
        while let Some((turn, waiting)) = walk.waiting.pop_first() {
            walk.turn = turn;
            walk.visit(waiting);
        }
        walk.flow
    }
}

impl Walk<'_> {
    fn turn_of(&self, tx: TxIndex) -> i64 {
        let rank = i64::from(self.tracer.order.rank(tx));
        if self.course.direction == Direction::Forward { rank } else { -rank }
    }

    fn wait_for(&mut self, tx: TxIndex) -> &mut Waiting {
        let empty = || Waiting { tx, arrivals: Vec::new(), starts: BTreeMap::new() };
        self.waiting.entry(self.turn_of(tx)).or_insert_with(empty)
    }

    fn visit(&mut self, Waiting { tx, arrivals, mut starts }: Waiting) {
        if !arrivals.is_empty() {
            match self.open(tx) {
                Ok(sides) => self.cross(tx, sides, arrivals, &mut starts),
                Err(stop) => {
                    arrivals.iter().for_each(|&(.., leg)| self.flow.legs[leg].to = Err(stop))
                }
            }
        }
        starts.into_values().for_each(|coin| self.start(coin, Sats::ZERO, None));
    }

    fn open(&self, tx: TxIndex) -> Result<Sides, Stop> {
        if self.tracer.ledger.transaction(tx).coinbase {
            return Err(Stop::Mined);
        }
        if self.course.scope.uses(Heuristic::Coinjoins) && self.tracer.mixes(tx) {
            return Err(Stop::Coinjoin);
        }
        Sides::of(self.tracer.ledger, tx).ok_or(Stop::Incomplete)
    }

    fn cross(
        &mut self,
        tx: TxIndex,
        Sides { inputs, outputs, fee }: Sides,
        mut arrivals: Vec<(usize, Portion, usize)>,
        starts: &mut BTreeMap<u32, Coin>,
    ) {
        let forward = self.course.direction == Direction::Forward;
        let (near, far) = if forward { (inputs, outputs) } else { (outputs, inputs) };
        let values = |coins: &[Coin]| coins.iter().map(|coin| coin.value).collect::<Vec<_>>();
        let mut far_values = values(&far);
        far_values.extend(forward.then_some(fee));
        arrivals.sort_unstable_by_key(|&(slot, ..)| slot);
        let (arrivals, legs): (Vec<_>, Vec<_>) =
            arrivals.into_iter().map(|(slot, portion, leg)| ((slot, portion), leg)).unzip();
        let portions = split(self.course.scope.rule, &values(&near), &arrivals, &far_values);
        let fee = portions.get(far.len()).map_or(Sats::ZERO, |portion| portion.sats);

        let (crossing, first) = (self.flow.crossings.len(), self.flow.legs.len());
        let depth = 1 + legs.iter().map(|&leg| self.flow.legs[leg].depth).min().unwrap_or(0);
        legs.iter().for_each(|&leg| self.flow.legs[leg].to = Ok(crossing));
        for ((slot, coin), portion) in (0..).zip(far).zip(portions) {
            let from = (portion.sats > Sats::ZERO).then_some(crossing);
            if starts.remove(&slot).is_some() {
                self.start(coin, portion.sats, from);
            } else if from.is_some() {
                self.send(coin, portion, Sats::ZERO, depth, from);
            }
        }
        let departures = first..self.flow.legs.len();
        self.flow.crossings.push(Crossing { tx, arrivals: legs, departures, fee });
    }

    fn start(&mut self, coin: Coin, returned: Sats, from: Option<usize>) {
        if coin.value > Sats::ZERO {
            let whole = Portion::whole(coin.value, self.course.scope.rule);
            self.send(coin, whole, Sats(coin.value.0 - returned.0), 0, from);
        }
    }

    fn send(&mut self, coin: Coin, portion: Portion, fresh: Sats, depth: u32, from: Option<usize>) {
        let (leg, traced) = (self.flow.legs.len(), portion.sats);
        let to = self.next(&coin, traced, depth).map(|(tx, slot)| {
            self.wait_for(tx).arrivals.push((slot as usize, portion, leg));
            // Set when the transaction's turn comes.
            usize::MAX
        });
        self.flow.legs.push(Leg { coin, traced, fresh, depth, from, to });
    }

    fn next(&mut self, coin: &Coin, traced: Sats, depth: u32) -> Result<(TxIndex, u32), Stop> {
        let (ledger, Course { direction, scope, stops, origin }) =
            (self.tracer.ledger, self.course);
        if coin.owner != *origin && self.tracer.service(coin.owner, scope).is_some() {
            return Err(Stop::Service);
        }
        let ahead = match (coin.ahead(*direction), direction) {
            (Some(ahead), _) => Ok(ahead),
            (None, Direction::Backward) => Err(Stop::OriginMissing),
            (None, Direction::Forward) => Err(self.without_spend(coin)),
        };
        let ahead = ahead.and_then(|(tx, slot)| match ledger.transaction(tx).height {
            _ if self.turn_of(tx) <= self.turn => Err(Stop::Circular),
            height if scope.covers(height) => Ok((tx, slot)),
            Some(_) if *direction == Direction::Forward => Err(Stop::SpentAfterHeight),
            _ => Err(Stop::NoHeight),
        });
        match ahead {
            Err(stop) if stop.reason() == super::Reason::Unspent => Err(stop),
            _ if coin.id(ledger).is_some_and(|id| stops.contains(&id)) => Err(Stop::Analyst),
            _ if depth > 0 && scope.is_dust(traced) => Err(Stop::Dust),
            _ if scope.depth.is_some_and(|limit| depth >= limit) => Err(Stop::Depth),
            ahead => ahead,
        }
    }

    /// Holding no spend of a coin does not make it unspent: that needs evidence.
    fn without_spend(&mut self, coin: &Coin) -> Stop {
        let ledger = self.tracer.ledger;
        let output = coin.made.and_then(|(tx, vout)| ledger.transaction(tx).output(vout));
        match output.map(|output| (output.script, output.spent)) {
            Some((Script::Data, _)) => Stop::Unspendable,
            Some((_, Some(true))) => Stop::SpendMissing,
            Some((_, Some(false))) => Stop::ReportedUnspent,
            // Explorers leave the spend of a P2PK coin out of its address's history.
            Some((Script::Ordinary, None))
                if coin.owner.is_some_and(|at| self.accounts_for(at)) =>
            {
                Stop::NoSpendInHistory
            }
            _ => Stop::SpendUnknown,
        }
    }

    /// Whether we hold an address's whole history, and know which coin each of its spends took.
    fn accounts_for(&mut self, address: AddressIndex) -> bool {
        let ledger = self.tracer.ledger;
        let linked = |&tx: &TxIndex| {
            let transaction = ledger.transaction(tx);
            let mut inputs = (0..).zip(&transaction.inputs);
            transaction.omitted_inputs == 0
                && inputs.all(|(place, input)| {
                    input.owner != Some(address)
                        || Coin::of_input(ledger, tx, place).is_some_and(|coin| coin.made.is_some())
                })
        };
        *self.accounted.entry(address).or_insert_with(|| {
            // A history that lacks a transaction which we hold is out of date.
            let activity = ledger.activity(address);
            let reported = ledger.coverage().histories.get(ledger.address(address));
            reported.is_some_and(|history| history.total == activity.len() as u64)
                && activity.iter().all(linked)
        })
    }
}
