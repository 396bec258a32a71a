//! Answers a question: finds its starting coins, follows them, and names what was found.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::coin::Coin;
use super::flow::{Course, Crossing, Flow, Leg};
use super::{
    Change, CoinId, Direction, End, Fetched, Heuristic, Moment, Question, Reason, Scope, Service,
    Start, Step, Stop, Trace, TracedCoin, Tracer,
};
use crate::chain::{AddressIndex, Gap, Parent, Sats};
use crate::text::counted;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TraceError {
    #[error("the source does not hold {0}")]
    Absent(String),
    #[error("the source holds the transaction, but not its output {0}")]
    NoOutput(String),
    #[error("no payment to {0} in the source passes the filter")]
    NoPayment(String),
    #[error("{0} is not known to exist by block {1}")]
    TooLate(String, u32),
    #[error("a filter on payments needs an address to start from")]
    FilterWithoutAddress,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Want {
    Spend(CoinId),
    Parent(Parent),
}

/// The same question, with one assumption changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Variant<Answer> {
    pub name: String,
    pub answer: Answer,
}

impl Scope {
    /// Under a second rule, and without each heuristic that is in force.
    pub(super) fn variants(&self) -> Vec<(String, Self)> {
        let rule = self.rule.second();
        let mut variants = vec![(format!("{rule} rule"), Self { rule, ..self.clone() })];
        for heuristic in Heuristic::iter().filter(|&heuristic| self.uses(heuristic)) {
            if heuristic != Heuristic::Dust || self.dust_sats > Sats::ZERO {
                let mut scope = self.clone();
                scope.without.insert(heuristic);
                variants.push((format!("without {}", heuristic.name()), scope));
            }
        }
        variants
    }
}

impl Tracer<'_> {
    pub fn trace(&self, question: &Question) -> Result<Trace, TraceError> {
        let flow = self.flow(question, &question.scope)?;
        let history = match &question.start {
            Start::Address(address) => Some(Fetched::of(self.ledger, address.as_str())),
            _ => None,
        };
        let mut gaps = self.standing_gaps();
        gaps.extend(history.and_then(|history| history.gap(&question.start.to_string())));
        gaps.extend(question.payments.undated(self.ledger, &question.start.to_string()));
        gaps.extend(unfollowed(&flow, question.direction));
        gaps.sort_by_key(|gap| gap.kind);
        Ok(Trace {
            question: question.clone(),
            traced_sats: flow.legs.iter().map(|leg| leg.fresh).sum(),
            ends: ends(&flow),
            steps: flow.crossings.iter().map(|at| self.step(at, &flow, question)).collect(),
            coins: flow.legs.iter().map(|leg| self.coin(leg, &flow, question)).collect(),
            history,
            tip: self.tip(),
            simulated: self.ledger.coverage().simulated,
            gaps,
        })
    }

    /// Where the coins end under a second rule, and without each heuristic.
    pub fn compare(&self, question: &Question) -> Result<Vec<Variant<Vec<End>>>, TraceError> {
        let vary =
            |(name, scope)| Ok(Variant { name, answer: ends(&self.flow(question, &scope)?) });
        question.scope.variants().into_iter().map(vary).collect()
    }

    /// What a live source should be asked for next, each with the traced value that waits on it.
    pub fn wants(&self, question: &Question) -> Vec<(Want, Sats)> {
        let forward = question.direction == Direction::Forward;
        let want = |leg: &Leg| match leg.to.err()? {
            Stop::OriginMissing => Some(Want::Parent(leg.coin.outpoint(self.ledger)?.parent)),
            // A file's word that a coin is unspent is only as new as the file.
            Stop::SpendUnknown
            | Stop::SpendMissing
            | Stop::ReportedUnspent
            | Stop::NoSpendInHistory => leg.coin.id(self.ledger).map(Want::Spend),
            Stop::Service if forward && leg.coin.spent.is_none() => {
                leg.coin.id(self.ledger).map(Want::Spend)
            }
            _ => None,
        };
        let flow =
            self.flow(question, &question.scope).ok().filter(|_| question.scope.depth != Some(0));
        let legs = flow.unwrap_or_default().legs;
        legs.iter().filter_map(|leg| Some((want(leg)?, leg.traced))).collect()
    }

    /// What a trace would leave unfollowed, and why.
    pub fn unfollowed(&self, question: &Question) -> Result<Vec<Gap>, TraceError> {
        Ok(unfollowed(&self.flow(question, &question.scope)?, question.direction).collect())
    }

    fn origin(&self, question: &Question) -> Option<AddressIndex> {
        match &question.start {
            Start::Address(address) => self.ledger.find_address(address.as_str()),
            _ => None,
        }
    }

    fn flow(&self, question: &Question, scope: &Scope) -> Result<Flow, TraceError> {
        let (direction, stops, origin) =
            (question.direction, &question.stops, self.origin(question));
        let course = Course { direction, scope, stops, origin };
        Ok(Flow::follow(self, &course, self.starts(question)?))
    }

    fn starts(&self, question: &Question) -> Result<Vec<Coin>, TraceError> {
        let (ledger, Question { start, payments, scope, .. }) = (self.ledger, question);
        let absent = || TraceError::Absent(start.to_string());
        let held = |txid| ledger.find_transaction(txid).ok_or_else(absent);
        let mut coins = match start {
            Start::Address(_) if payments.is_open() => {
                Coin::held_by(ledger, self.origin(question).ok_or_else(absent)?)
            }
            Start::Address(_) => payments.coins(ledger, self.origin(question).ok_or_else(absent)?),
            _ if !payments.is_open() => return Err(TraceError::FilterWithoutAddress),
            Start::Transaction(txid) => Coin::outputs(ledger, held(*txid)?).collect(),
            Start::Coin(id) => {
                let coin = Coin::of_output(ledger, held(id.txid)?, id.vout);
                vec![coin.ok_or_else(|| TraceError::NoOutput(id.to_string()))?]
            }
        };
        if coins.is_empty() && !payments.is_open() {
            return Err(TraceError::NoPayment(start.to_string()));
        }
        coins.retain(|coin| self.exists(coin, scope));
        match scope.at_height {
            Some(height) if coins.is_empty() => Err(TraceError::TooLate(start.to_string(), height)),
            _ => Ok(coins),
        }
    }

    fn step(&self, crossing: &Crossing, flow: &Flow, question: &Question) -> Step {
        let transaction = self.ledger.transaction(crossing.tx);
        let change = match question.change.get(&transaction.txid) {
            Some(&vout) => Some(Change { vout, by_analyst: true, reasons: Vec::new() }),
            None => self.guess_change(crossing.tx),
        };
        Step {
            at: Moment::of(self.ledger, crossing.tx),
            inputs: transaction.input_count(),
            outputs: transaction.output_count(),
            traced_sats: crossing.arrivals.iter().map(|&leg| flow.legs[leg].traced).sum(),
            fee_sats: crossing.fee,
            change,
            coinjoin: self.coinjoin_name(crossing.tx),
        }
    }

    fn coin(&self, leg: &Leg, flow: &Flow, question: &Question) -> TracedCoin {
        let (ledger, coin, stop) = (self.ledger, &leg.coin, leg.to.err());
        let address = coin.owner.map(|owner| ledger.address(owner));
        let mixer = coin.ahead(question.direction).filter(|_| stop == Some(Stop::Coinjoin));
        TracedCoin {
            id: coin.id(ledger),
            address: address.map(Into::into),
            value_sats: coin.value,
            traced_sats: leg.traced,
            fresh_sats: leg.fresh,
            made: coin.made.map(|(tx, _)| Moment::of(ledger, tx)),
            spent: coin.spent.map(|(tx, _)| Moment::of(ledger, tx)),
            from: leg.from,
            to: leg.to.ok(),
            stop,
            label: address.and_then(|address| self.labels.of(address).first().cloned()),
            service: self.deposit(leg, flow, question).map(Box::new),
            coinjoin: mixer.and_then(|(tx, _)| self.coinjoin_name(tx)),
        }
    }

    fn deposit(&self, leg: &Leg, flow: &Flow, question: &Question) -> Option<Service> {
        let (ledger, scope) = (self.ledger, &question.scope);
        let labelled =
            self.service(leg.coin.owner, scope).filter(|_| leg.to == Err(Stop::Service))?;
        let forward = question.direction == Direction::Forward;
        let label = self.label(labelled)?;
        // Any other payee may be a customer who withdrew, and must not be named.
        let swept_to = leg.coin.spent.filter(|_| forward).and_then(|(spend, _)| {
            let outputs = ledger.transaction(spend).outputs.iter();
            let payee = outputs.max_by_key(|output| output.value)?.owner;
            let payees_label = self.label(self.service(payee, scope)?)?;
            payee.filter(|_| payees_label.name == label.name)
        });
        // A sweep gathers several customers' coins, and pays nobody but the service.
        let sweep = leg.from.map(|at| &flow.crossings[at]).filter(|crossing| {
            let tx = ledger.transaction(crossing.tx);
            forward && tx.outputs.len() == 1 && tx.inputs.len() > crossing.arrivals.len()
        });
        Some(Service {
            label: label.clone(),
            same_wallet_as: (Some(labelled) != leg.coin.owner)
                .then(|| ledger.address(labelled).into()),
            swept_to: swept_to.map(|owner| ledger.address(owner).into()),
            possible_deposits: sweep.map_or_else(Vec::new, |sweep| sweep.arrivals.clone()),
        })
    }
}

fn stopped(flow: &Flow) -> impl Iterator<Item = (Stop, Sats)> {
    flow.legs.iter().filter_map(|leg| Some((leg.to.err()?, leg.traced)))
}

fn tally<Key: Ord>(amounts: impl Iterator<Item = (Key, Sats)>) -> BTreeMap<Key, (Sats, usize)> {
    let mut tally: BTreeMap<Key, (Sats, usize)> = BTreeMap::new();
    for (key, sats) in amounts.filter(|(_, sats)| *sats > Sats::ZERO) {
        let (sum, count) = tally.entry(key).or_default();
        (*sum, *count) = (*sum + sats, *count + 1);
    }
    tally
}

fn ends(flow: &Flow) -> Vec<End> {
    let coins = stopped(flow).map(|(stop, sats)| (stop.reason(), sats));
    let fees = flow.crossings.iter().map(|crossing| (Reason::Fee, crossing.fee));
    let ends = tally(coins.chain(fees)).into_iter();
    ends.map(|(reason, (sats, count))| End { reason, sats, count }).collect()
}

fn unfollowed(flow: &Flow, direction: Direction) -> impl Iterator<Item = Gap> {
    let causes = tally(stopped(flow).filter(|(stop, _)| stop.reason() == Reason::NotFollowed));
    causes.into_iter().map(move |(stop, (sats, count))| {
        let summary = format!(
            "not followed {direction}, {sats} in {}: {}",
            counted(count, "coin"),
            stop.why()
        );
        if stop.is_chosen() { Gap::limit(summary) } else { Gap::missing(summary) }
    })
}
