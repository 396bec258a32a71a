//! One row per address and community.

use std::io;

use itertools::Itertools;

use super::Export;
use crate::text::{inert_cell, plain_line};

const HEADER: [&str; 10] = [
    "community",
    "size",
    "listed",
    "conductance",
    "address",
    "wallet",
    "wallet_guessed",
    "evidence",
    "labels",
    "caveats",
];

pub fn render(export: Export) -> io::Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(HEADER)?;
    let cell = |text: &str| inert_cell(&plain_line(text)).into_owned();
    // They are about the whole file, and only the first row carries them.
    let mut caveats = cell(&export.caveats());
    for number in export.ranked() {
        let size = export.communities.members(number).len();
        let conductance = export.quality.cohesion[number as usize].conductance;
        for member in export.members(number) {
            table.serialize((
                (number, size, export.listed_count(number), conductance),
                (cell(member.address), cell(member.wallet), member.guessed, member.evidence),
                (cell(&member.labels.iter().join("; ")), std::mem::take(&mut caveats)),
            ))?;
        }
    }
    if !caveats.is_empty() {
        table.write_record([""; HEADER.len() - 1].into_iter().chain([caveats.as_str()]))?;
    }
    table.into_inner().map_err(|error| error.into_error())
}
