//! What the demo's made-up list knows.

use super::Actor;
use crate::chain::Address;
use crate::label::Standing::{Listed, Service};
use crate::label::{Label, Labels, Standing};

/// The class, which of its actors are known, and their name, category and standing.
const KNOWN: [(&str, &[usize], &str, &str, Standing); 8] = [
    ("blackmail", &[0], "Sextortion", "extortion", Listed),
    ("darknet market", &[0, 3], "Market", "darknet market", Listed),
    ("exchange", &[0, 1, 2, 3], "Exchange", "exchange", Service),
    ("gambling", &[0, 1, 2], "Casino", "gambling", Service),
    ("ponzi", &[2], "Ponzi", "scam", Listed),
    ("pool", &[0, 1, 2], "Pool", "pool", Service),
    ("tumbler", &[0], "Tumbler", "sanctions", Listed),
    ("tumbler", &[1, 2], "Tumbler", "mixer", Service),
];

pub fn of(actors: &[Actor], seed: &Address, second: &Address) -> Labels {
    let mut labels = Labels::default();
    let mut add = |address: &Address, name: String, category: &str, standing| {
        let (source, date) = ("Simulated list".into(), Some(jiff::civil::date(2023, 5, 1)));
        let label = Label { standing, name, category: Some(category.into()), source, date };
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
