//! A transaction as one string, so that fetching it costs one read and not one for each column.
//!
//! `docs/warehouse-import.sql` writes the same layout.

use super::wire::{Wire, put_string, take_string};
use crate::chain::{Input, Name, Outpoint, Output, Parent, Script, Transaction};

impl Wire for Transaction {
    fn put(&self, bytes: &mut Vec<u8>) {
        (self.txid, self.explorer_id, self.height, self.time).put(bytes);
        (self.coinbase, self.omitted_inputs, self.omitted_outputs).put(bytes);
        self.inputs.put(bytes);
        self.outputs.put(bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        let (txid, explorer_id, height, time) = Wire::take(bytes)?;
        let (coinbase, omitted_inputs, omitted_outputs) = Wire::take(bytes)?;
        let (inputs, outputs) = Wire::take(bytes)?;
        Some(Self {
            txid,
            explorer_id,
            height,
            time,
            coinbase,
            inputs,
            outputs,
            omitted_inputs,
            omitted_outputs,
        })
    }
}

impl Wire for Input {
    fn put(&self, bytes: &mut Vec<u8>) {
        put_string(&self.spends.map(|coin| parent_bytes(coin.parent)).unwrap_or_default(), bytes);
        self.spends.map_or(0, |coin| coin.vout).put(bytes);
        put_owner(&self.owner, bytes);
        (self.value, self.script).put(bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        let mut parent = take_string(bytes)?;
        let parent = match parent.len() {
            0 => None,
            8 => Some(Parent::ExplorerId(Wire::take(&mut parent)?)),
            _ => Some(Parent::Txid(Wire::take(&mut parent)?)),
        };
        let (vout, owner) = (u32::take(bytes)?, take_owner(bytes)?);
        let (value, script) = Wire::take(bytes)?;
        Some(Self { spends: parent.map(|parent| Outpoint { parent, vout }), owner, value, script })
    }
}

impl Wire for Output {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.vout.put(bytes);
        put_owner(&self.owner, bytes);
        (self.value, self.script, self.spent).put(bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        let (vout, owner) = (u32::take(bytes)?, take_owner(bytes)?);
        let (value, script, spent) = Wire::take(bytes)?;
        Some(Self { vout, owner, value, script, spent })
    }
}

impl Wire for Script {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.push(match self {
            Self::Ordinary => 0,
            Self::PublicKey => 1,
            Self::Data => 2,
        });
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        [Self::Ordinary, Self::PublicKey, Self::Data].get(usize::from(u8::take(bytes)?)).copied()
    }
}

pub fn parent_bytes(parent: Parent) -> Vec<u8> {
    match parent {
        Parent::Txid(txid) => txid.0.into(),
        Parent::ExplorerId(id) => id.to_le_bytes().into(),
    }
}

fn put_owner(owner: &Option<Name>, bytes: &mut Vec<u8>) {
    put_string(owner.as_deref().unwrap_or_default().as_bytes(), bytes);
}

fn take_owner(bytes: &mut &[u8]) -> Option<Option<Name>> {
    let name = str::from_utf8(take_string(bytes)?).ok()?;
    Some((!name.is_empty()).then(|| name.into()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::wire::encode;
    use super::*;
    use crate::chain::sketch::{spending, transaction};

    fn varied() -> Transaction {
        let parent = transaction(1, &[], &[("A", 5); 200]);
        let mut tx = spending(2, &[(&parent, 0), (&parent, 199), (&parent, 7)], &[("B", 4); 130]);
        tx.inputs[1].spends = Some(Outpoint { parent: Parent::ExplorerId(9), vout: 3 });
        tx.inputs[2] = Input { spends: None, owner: None, value: None, script: Script::PublicKey };
        tx.outputs[0].spent = Some(false);
        Transaction { explorer_id: Some(4), height: None, omitted_outputs: 2, ..tx }
    }

    #[test]
    fn a_transaction_comes_back_whole_and_a_part_of_one_never_does() {
        let bytes = encode([&varied()]);
        assert_eq!(Transaction::take(&mut &bytes[..]), Some(varied()));
        assert!((0..bytes.len()).all(|cut| Transaction::take(&mut &bytes[..cut]).is_none()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn whatever_damaged_bytes_give_can_be_stored_again(at in 0..300usize, byte: u8) {
            let mut bytes = encode([&varied()]);
            bytes[at] = byte;
            if let Some(tx) = Transaction::take(&mut &bytes[..]) {
                prop_assert_eq!(Transaction::take(&mut &encode([&tx])[..]), Some(tx));
            }
        }
    }
}
