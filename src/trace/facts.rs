//! What is known of a coin or a step, each statement with the kind of ground it stands on.

use itertools::Itertools;
use serde::Serialize;

use super::{Direction, Moment, Reason, Step, Stop, Tip, Trace, TracedCoin};
use crate::text::{counted, grouped};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Fact {
    pub basis: Basis,
    pub name: &'static str,
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Chain,
    Label,
    Heuristic,
    Analyst,
}

impl Basis {
    fn fact(self, name: &'static str, value: impl ToString) -> Fact {
        Fact { basis: self, name, value: value.to_string() }
    }
}

impl Trace {
    pub fn coin_facts(&self, coin: &TracedCoin) -> Vec<Fact> {
        use Basis::{Analyst, Chain, Heuristic};
        let (service, rule) = (coin.service.as_deref(), self.question.scope.rule);
        let swept = service.is_some_and(|service| service.swept_to.is_some());
        let stop = |stop: Stop| {
            let basis = match stop.reason() {
                _ if stop.is_chosen() => Analyst,
                Reason::Service | Reason::Coinjoin => Heuristic,
                _ => Chain,
            };
            basis.fact("ends", format!("{}: {}", stop.reason().name(), stop.why()))
        };
        let change = self.change_of(coin).map(|change| match change.by_analyst {
            true => Analyst.fact("change", "marked so by the analyst"),
            false => Heuristic.fact("change?", change.reasons.iter().join("; ")),
        });
        let label = service.map(|service| &service.label).or(coin.label.as_ref());
        let facts = [
            Some(Chain.fact("address", coin.owner())),
            coin.stop.map(stop),
            label.map(|label| Basis::Label.fact("label", label)),
            service.and_then(|service| service.same_wallet_as.as_ref()).map(|labelled| {
                Heuristic.fact("wallet", format!("co-spent with {labelled}, which has the label"))
            }),
            coin.coinjoin.as_ref().map(|kind| Heuristic.fact("shape", kind)),
            change,
            Some(Chain.fact(
                "amount",
                format!("{} ({} sat)", coin.value_sats, grouped(coin.value_sats.0)),
            )),
            (coin.traced_sats != coin.value_sats).then(|| {
                Heuristic.fact("traced", format!("{} by the {rule} rule", coin.traced_sats))
            }),
            coin.id.map(|id| Chain.fact("output", id)),
            coin.made.map(|made| Chain.fact("made", self.mined(made))),
            coin.spent.map(|spent| {
                Chain.fact(
                    if swept { "swept by" } else { "spent by" },
                    format!("{}, {}", spent.txid, spent.when()),
                )
            }),
            service
                .and_then(|service| service.swept_to.as_ref())
                .map(|to| Chain.fact("swept to", to)),
            self.possible_deposits(coin).map(|deposits| {
                Heuristic
                    .fact("deposit?", format!("if the service swept it here itself: {deposits}"))
            }),
        ];
        facts.into_iter().flatten().collect()
    }

    pub fn step_facts(&self, step: &Step) -> Vec<Fact> {
        let coins =
            format!("{}, {}", counted(step.inputs, "input"), counted(step.outputs, "output"));
        let traced = match self.question.direction {
            Direction::Forward => {
                format!("{}, of which {} in fees", step.traced_sats, step.fee_sats)
            }
            Direction::Backward => step.traced_sats.to_string(),
        };
        let mut facts = vec![
            Basis::Chain.fact("txid", step.at.txid),
            Basis::Chain.fact("mined", self.mined(step.at)),
            Basis::Chain.fact("coins", coins),
            Basis::Heuristic.fact("traced", traced),
        ];
        facts.extend(step.coinjoin.as_ref().map(|kind| Basis::Heuristic.fact("shape", kind)));
        facts
    }

    fn mined(&self, at: Moment) -> String {
        match at.height {
            Some(_) => format!(
                "{}, confirmations: {}",
                at.when(),
                Tip::spell_confirmations(self.tip, at.height)
            ),
            None => at.when(),
        }
    }
}
