//! A community and its picture, as the template reads them.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::community::{Analysis, EvidenceClass, Picture, Roster, Spot};
use crate::text::{abbreviated, counted, grouped};

const SPOTS: usize = 120;
const LISTED_ADDRESSES: usize = 50;
/// More captions than these would cover each other.
const CAPTIONS: usize = 8;
const SIZE: (f64, f64) = (900.0, 380.0);
const MARGIN: (f64, f64) = (100.0, 32.0);

/// `subjects` are the case's own addresses in it.
pub(super) fn view(analysis: &Analysis, number: u32, subjects: &[&str], rng_seed: u64) -> Value {
    let roster = Roster::new(analysis, number);
    let picture = Picture::new(&roster, SPOTS, rng_seed);
    let place = |spot: &Spot| {
        let scale = |at: f64, size: f64, margin: f64| (margin + at * (size - 2.0 * margin)).round();
        [scale(spot.x, SIZE.0, MARGIN.0), scale(spot.y, SIZE.1, MARGIN.1)]
    };
    let subject = |spot: &Spot| {
        subjects.iter().find(|&&name| analysis.users.node_of(name) == Some(spot.node))
    };
    let caption = |spot: &Spot| match subject(spot) {
        Some(address) => Some(abbreviated(address).into_owned()),
        None => analysis.label(spot.node).map(super::caption),
    };
    let by_weight = picture
        .spots
        .iter()
        .sorted_by_key(|spot| (subject(spot).is_none(), spot.class.is_none(), spot.class));
    let mut captions: Vec<([f64; 2], String)> = Vec::new();
    for (at, text) in by_weight.filter_map(|spot| Some((place(spot), caption(spot)?))) {
        let apart = |(other, _): &([f64; 2], _)| {
            (other[0] - at[0]).abs() > 150.0 || (other[1] - at[1]).abs() > 16.0
        };
        if captions.len() < CAPTIONS && captions.iter().all(apart) {
            captions.push((at, text));
        }
    }
    let spots = picture.spots.iter().map(|spot| {
        json!({ "at": place(spot), "class": spot.class, "symbol": spot.class.map(EvidenceClass::symbol) })
    });
    let edges =
        picture.graph.edges().map(|(a, b)| [a, b].map(|end| place(&picture.spots[end as usize])));
    let classes = roster.tally.iter().map(|(class, &count)| {
        json!({ "class": class, "symbol": class.symbol(), "name": class.to_string(), "wallets": grouped(count) })
    });
    let illegal = analysis.illegal(number);
    let listed = illegal.map_or(&[][..], |illegal| &illegal.listed);
    let named = listed.iter().take(LISTED_ADDRESSES).map(|&at| {
        let address = analysis.address(at);
        json!({ "address": address, "labels": analysis.labels.of(address).iter().join("; ") })
    });
    let size = counted(roster.nodes.len(), "wallet");
    let standing = match illegal {
        Some(illegal) => illegal.share(),
        None if analysis.labels.none_loaded() => format!("{size}; no labels are loaded"),
        None => format!("{size}; the loaded lists name none of them"),
    };
    json!({
        "subjects": subjects,
        "standing": standing,
        "is_illegal": illegal.is_some(),
        "method": format!("{}, random seed {rng_seed}", analysis.options.method),
        "among": counted(analysis.users.ledger.transaction_count(), "transaction"),
        "listed": named.collect_vec(),
        "more_listed": super::more(listed.len(), LISTED_ADDRESSES, "listed address"),
        "classes": classes.collect_vec(),
        "size": SIZE,
        "spots": spots.collect_vec(),
        "edges": edges.collect_vec(),
        "captions": captions,
        "hidden": (picture.hidden > 0).then(|| counted(picture.hidden, "wallet")),
    })
}
