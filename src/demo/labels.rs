//! What the demo's made-up list knows.

use super::Actor;
use crate::chain::Address;
use crate::label::Standing::{Listed, Service};
use crate::label::{Class, Label, Labels, Standing};

/// The class, which of its actors are known, and their name, category and standing.
const KNOWN: [(Class, &[usize], &str, &str, Standing); 8] = [
    (Class::Blackmail, &[0], "Sextortion", "extortion", Listed),
    (Class::DarknetMarket, &[0, 3], "Market", "darknet market", Listed),
    (Class::Exchange, &[0, 1, 2, 3], "Exchange", "exchange", Service),
    (Class::Gambling, &[0, 1, 2], "Casino", "gambling", Service),
    (Class::Ponzi, &[2], "Ponzi", "scam", Listed),
    (Class::Pool, &[0, 1, 2], "Pool", "pool", Service),
    (Class::Tumbler, &[0], "Tumbler", "sanctions", Listed),
    (Class::Tumbler, &[1, 2], "Tumbler", "mixer", Service),
];

pub fn of(actors: &[Actor], seed: &Address, second: &Address) -> Labels {
    let mut labels = Labels::default();
    let mut add = |address: &Address, name: String, category: &str, standing| {
        let (source, date) = ("Simulated list".into(), Some(jiff::civil::date(2023, 5, 1)));
        let label = Label {
            standing,
            name,
            category: Some(category.into()),
            source,
            date,
            designated: None,
        };
        labels.add(address.as_str(), label);
    };
    for address in [seed, second] {
        add(address, "Demo Locker".into(), "ransomware", Listed);
    }
    for (class, known, name, category, standing) in KNOWN {
        let of_class = actors.iter().filter(|actor| actor.class == class).zip('A'..);
        for (_, (actor, letter)) in of_class.enumerate().filter(|(at, _)| known.contains(at)) {
            add(&actor.address, format!("Demo {name} {letter}"), category, standing);
        }
    }
    labels
}
