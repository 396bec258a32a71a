/// A Bloom filter of one word per look-up. It spares the database nearly all of the addresses that
/// a list lacks, so a million can be screened as cheaply as they can be hashed.
///
/// It is stored, so a change to it needs a new format version.
pub(super) struct Filter(pub Vec<u8>);

const ADDRESSES_PER_WORD: usize = 6;

impl Filter {
    pub fn new<'a>(addresses: impl ExactSizeIterator<Item = &'a str>) -> Self {
        let mut bytes = vec![0; (addresses.len() / ADDRESSES_PER_WORD + 1) * 8];
        let words = bytes.as_chunks_mut().0;
        for address in addresses {
            let (at, bits) = place(address, words.len());
            words[at] = (u64::from_le_bytes(words[at]) | bits).to_le_bytes();
        }
        Self(bytes)
    }

    pub fn may_hold(&self, address: &str) -> bool {
        let words = self.0.as_chunks().0;
        let (at, bits) = place(address, words.len());
        words.get(at).is_none_or(|&word| u64::from_le_bytes(word) & bits == bits)
    }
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
        let addresses: Vec<_> = (0..4000).map(|n| sketch::address(&n.to_string())).collect();
        let (inside, outside) = addresses.split_at(2000);
        let filter = Filter::new(inside.iter().map(|address| address.as_str()));
        assert!(inside.iter().all(|address| filter.may_hold(address.as_str())));
        assert!(outside.iter().filter(|address| filter.may_hold(address.as_str())).count() < 60);
    }

    #[test]
    fn installed_filters_keep_their_meaning() {
        assert_eq!(place("1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa", 1000), (361, 0x1200010a00000));
    }
}
