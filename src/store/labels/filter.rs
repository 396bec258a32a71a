//! A Bloom filter of one word per look-up. It spares the database nearly all of the addresses that
//! a list lacks, so a million can be screened as cheaply as they can be hashed.
//!
//! It is stored, so a change to it needs a new format version.

use rayon::prelude::*;

const ADDRESSES_PER_WORD: usize = 6;
/// A part fits one database page, so that a few addresses read little and hold less.
const WORDS_PER_PART: usize = 500;

/// The filter's parts, in order.
pub(super) fn build<'a>(addresses: impl ExactSizeIterator<Item = &'a str>) -> Vec<Vec<u8>> {
    let parts = addresses.len() / ADDRESSES_PER_WORD / WORDS_PER_PART + 1;
    let mut words = vec![0u64; parts * WORDS_PER_PART];
    for address in addresses {
        let (at, bits) = place(address, words.len());
        words[at] |= bits;
    }
    let bytes = |part: &[u64]| part.iter().flat_map(|word| word.to_le_bytes()).collect();
    words.chunks(WORDS_PER_PART).map(bytes).collect()
}

/// Those of `addresses` that the list may hold. `read` gives one of its `parts`, each at most once.
pub(super) fn sift<'a, E>(
    addresses: &[&'a str],
    parts: usize,
    mut read: impl FnMut(usize) -> Result<Vec<u8>, E>,
) -> Result<Vec<&'a str>, E> {
    let locate = |&address: &&'a str| (place(address, parts * WORDS_PER_PART), address);
    let mut places: Vec<_> = addresses.par_iter().map(locate).collect();
    let part_of = |((at, _), _): &((usize, u64), &str)| at / WORDS_PER_PART;
    places.par_sort_unstable_by_key(part_of);
    let mut candidates = Vec::new();
    for run in places.chunk_by(|a, b| part_of(a) == part_of(b)) {
        let part = read(part_of(&run[0]))?;
        for &((at, bits), address) in run {
            let word = part.as_chunks().0.get(at % WORDS_PER_PART);
            if word.is_none_or(|&word| u64::from_le_bytes(word) & bits == bits) {
                candidates.push(address);
            }
        }
    }
    Ok(candidates)
}

/// An address ends in its checksum, so its last bytes only need spreading over the word.
fn place(address: &str, words: usize) -> (usize, u64) {
    let tail = address.as_bytes().last_chunk().map_or(0, |&tail| u64::from_le_bytes(tail));
    let product = u128::from(tail) * 0x9e37_79b9_7f4a_7c15;
    let hash = (product >> 64) as u64 ^ product as u64;
    let at = ((hash >> 32) * words as u64) >> 32;
    (at as usize, (0..5).fold(0, |bits, n| bits | 1 << (hash >> (6 * n) & 63)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::sketch;

    #[test]
    fn it_holds_all_its_addresses_and_few_others() {
        let addresses: Vec<_> = (0..7000).map(|n| sketch::address(&n.to_string())).collect();
        let addresses: Vec<_> = addresses.iter().map(|address| address.as_str()).collect();
        let (inside, outside) = addresses.split_at(5000);
        let parts = build(inside.iter().copied());
        let passing =
            |some| sift(some, parts.len(), |at| parts.get(at).cloned().ok_or(())).unwrap().len();
        assert_eq!((parts.len(), passing(inside)), (2, 5000));
        assert!(passing(outside) < 60);
    }

    #[test]
    fn installed_filters_keep_their_meaning() {
        assert_eq!(place("1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa", 1000), (361, 0x1200010a00000));
    }
}
