//! The numbers by which transactions are sorted and found.
//!
//! They are hashes, so two things can share one. That only fetches a transaction too many.

use std::ops::RangeInclusive;

use bitcoin::hashes::siphash24;

use super::body::parent_bytes;
use crate::chain::{Outpoint, Parent, Transaction};

/// A transaction's height, followed by these many bits of its name's key.
pub type Place = u64;
const NAME_BITS: u32 = 40;
/// [`height`] in SQL.
pub const HEIGHT_SQL: &str = "toUInt32(bitShiftRight(place, 40))";
/// Stands for the height of a transaction that has none.
pub const UNPLACED: u32 = (1 << (Place::BITS - NAME_BITS)) - 1;

pub fn place(tx: &Transaction) -> Place {
    let name = name(Parent::Txid(tx.txid));
    first_place(tx.height.unwrap_or(UNPLACED)) | (name % (1 << NAME_BITS))
}

pub fn first_place(height: u32) -> Place {
    Place::from(height.min(UNPLACED)) << NAME_BITS
}

pub fn height(place: Place) -> u32 {
    (place >> NAME_BITS) as u32
}

/// The first and last place in these blocks.
pub fn places(heights: RangeInclusive<u32>) -> (Place, Place) {
    (first_place(*heights.start()), first_place(*heights.end()) | ((1 << NAME_BITS) - 1))
}

pub fn address(name: &str) -> u64 {
    hash(name.as_bytes())
}

pub fn name(parent: Parent) -> u64 {
    hash(&parent_bytes(parent))
}

pub fn spend(coin: Outpoint) -> u64 {
    name(coin.parent).wrapping_add(coin.vout.into())
}

pub fn day(time: i64) -> u64 {
    time.max(0) as u64 / 86_400
}

/// The same as ClickHouse's `sipHash64`.
fn hash(bytes: &[u8]) -> u64 {
    siphash24::Hash::hash_to_u64_with_keys(0, 0, bytes)
}
