//! The rows of an outline in words.

use super::outline::traced;
use super::{Change, Direction, Item, Onward, Reason, Step, Trace, TracedCoin};
use crate::chain::Sats;
use crate::text::{self, counted};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wording {
    pub title: String,
    pub sats: Sats,
    pub note: String,
    pub ending: Option<Reason>,
    pub listed: bool,
}

impl Item {
    /// `spell` shortens addresses and txids, or leaves them whole.
    pub fn wording(&self, trace: &Trace, spell: &dyn Fn(&str) -> String) -> Wording {
        let plain = |title, sats, notes: Vec<String>| Wording {
            title,
            sats,
            note: notes.join(" · "),
            ending: None,
            listed: false,
        };
        match self {
            Self::Start => {
                let title = spell(&trace.question.start.to_string());
                plain(
                    title,
                    trace.traced_sats,
                    trace.history.iter().map(|h| h.to_string()).collect(),
                )
            }
            Self::Step(step) => {
                let step = &trace.steps[*step];
                let mut notes: Vec<String> = step.at.time.map(text::date).into_iter().collect();
                notes.push(format!("{}→{}", step.inputs, step.outputs));
                notes.extend(step.coinjoin.clone());
                plain(format!("tx {}", spell(&step.at.txid.to_string())), step.traced_sats, notes)
            }
            Self::Chain { steps, peels, passes_listed } => {
                let peeling = steps.iter().filter(|&&step| trace.steps[step].outputs == 2).count();
                let kind = if 2 * peeling > steps.len() { "peel chain" } else { "chain" };
                let ends = |reason| {
                    let coins = peels.iter().map(|&coin| &trace.coins[coin]);
                    coins
                        .filter(|coin| coin.stop.is_some_and(|stop| stop.reason() == reason))
                        .count()
                };
                let notable =
                    [Reason::Service, Reason::Coinjoin].map(|reason| (ends(reason), reason));
                let notable = notable.into_iter().filter(|(count, _)| *count > 0);
                let mut notes: Vec<String> = notable
                    .map(|(count, reason)| format!("{count} at a {}", reason.name()))
                    .collect();
                notes.extend(passes_listed.then(|| "passes a listed address".into()));
                notes
                    .extend((!peels.is_empty()).then(|| format!("{} aside", traced(trace, peels))));
                let title = format!("{kind}, {}", counted(steps.len(), "hop"));
                plain(title, trace.steps[steps[0]].traced_sats, notes)
            }
            Self::Coins { coins, onward } => {
                let all = || coins.iter().map(|&coin| &trace.coins[coin]);
                let first = &trace.coins[coins[0]];
                let listed = all().find(|coin| coin.is_listed());
                let label =
                    listed.unwrap_or(first).label.as_ref().filter(|_| first.service.is_none());
                let mut notes: Vec<String> = first.ending().into_iter().collect();
                if let Onward::Joins(step) = onward {
                    notes.push(format!(
                        "joins tx {}",
                        spell(&trace.steps[*step].at.txid.to_string())
                    ));
                }
                notes.extend(all().find_map(|coin| trace.change_note(coin)).map(Into::into));
                notes.extend((coins.len() > 1).then(|| counted(coins.len(), "coin")));
                notes.extend(label.map(|label| label.name.clone()));
                let title = match all().all(|coin| coin.address == first.address) {
                    true => spell(first.owner()),
                    false => "several addresses".into(),
                };
                Wording {
                    ending: first.stop.map(|stop| stop.reason()),
                    listed: listed.is_some(),
                    ..plain(title, traced(trace, coins), notes)
                }
            }
        }
    }
}

impl Trace {
    pub fn step_that_made(&self, coin: &TracedCoin) -> Option<&Step> {
        let forward = self.question.direction == Direction::Forward;
        Some(&self.steps[if forward { coin.from } else { coin.to }?])
    }

    /// The verdict that a coin is the change of the step that made it, if there is one.
    pub fn change_of(&self, coin: &TracedCoin) -> Option<&Change> {
        let change = self.step_that_made(coin)?.change.as_ref()?;
        (change.vout? == coin.id?.vout).then_some(change)
    }

    fn change_note(&self, coin: &TracedCoin) -> Option<&'static str> {
        self.change_of(coin).map(|change| if change.by_analyst { "change" } else { "change?" })
    }
}
