use serde::{Deserialize, Serialize};

use super::{Sats, Txid};

/// A coin's owner as its source spells it: an address, or a stand-in such as `nonstandard…`.
pub type Name = Box<str>;

/// Whether an exporter made the name up for a script that it did not know.
pub fn is_stand_in(name: &str) -> bool {
    name.starts_with("nonstandard")
}

/// Sources give owners by [`Name`]; a ledger holds them by index.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Transaction<Owner = Name> {
    pub txid: Txid,
    /// Blockchain.com's `tx_index`, by which its inputs name their parent.
    pub explorer_id: Option<u64>,
    /// `None` while unconfirmed, or where the source does not say.
    pub height: Option<u32>,
    /// Unix seconds.
    pub time: Option<i64>,
    /// A coinbase has no `inputs`.
    pub coinbase: bool,
    pub inputs: Vec<Input<Owner>>,
    pub outputs: Vec<Output<Owner>>,
    /// How many more the transaction has than the source listed.
    pub omitted_inputs: u32,
    pub omitted_outputs: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Input<Owner = Name> {
    pub spends: Option<Outpoint>,
    pub owner: Option<Owner>,
    /// `None` where the source gave no prevout.
    pub value: Option<Sats>,
    pub script: Script,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Output<Owner = Name> {
    /// Its position on the chain, which differs from that in `outputs` if some are omitted.
    pub vout: u32,
    pub owner: Option<Owner>,
    pub value: Sats,
    pub script: Script,
    /// What the source said of it, if anything.
    pub spent: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Outpoint {
    pub parent: Parent,
    pub vout: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Parent {
    Txid(Txid),
    ExplorerId(u64),
}

/// The kinds of locking script that change how a coin is read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Script {
    #[default]
    Ordinary,
    /// P2PK, which explorers disagree about showing under the key's address.
    PublicKey,
    /// OP_RETURN: it can never be spent.
    Data,
}

impl Input {
    /// Whether the output that it spends may tell more about it.
    pub fn is_vague(&self) -> bool {
        self.value.is_none() || self.owner.as_deref().is_none_or(is_stand_in)
    }
}

impl<Owner> Transaction<Owner> {
    /// The sum of the inputs whose value is known.
    pub fn input_sats(&self) -> Sats {
        self.inputs.iter().filter_map(|input| input.value).sum()
    }

    pub fn output_sats(&self) -> Sats {
        self.outputs.iter().map(|output| output.value).sum()
    }

    pub fn input_count(&self) -> usize {
        self.inputs.len() + self.omitted_inputs as usize
    }

    pub fn output_count(&self) -> usize {
        self.outputs.len() + self.omitted_outputs as usize
    }

    pub fn lacks_prevouts(&self) -> bool {
        self.inputs.iter().any(|input| input.value.is_none())
    }

    pub fn omits_coins(&self) -> bool {
        self.omitted_inputs > 0 || self.omitted_outputs > 0
    }

    /// `None` for a coinbase, and where the source left something out.
    pub fn fee(&self) -> Option<Sats> {
        let known = !(self.coinbase || self.lacks_prevouts() || self.omits_coins());
        self.input_sats().checked_sub(self.output_sats()).filter(|_| known)
    }

    pub fn output(&self, vout: u32) -> Option<&Output<Owner>> {
        let at = self.outputs.binary_search_by_key(&vout, |output| output.vout);
        self.outputs.get(at.ok()?)
    }

    /// The owner of each input that has one; an owner can repeat.
    pub fn payers(&self) -> impl Iterator<Item = &Owner> + Clone {
        self.inputs.iter().filter_map(|input| input.owner.as_ref())
    }

    /// The owner of each output that has one; an owner can repeat.
    pub fn payees(&self) -> impl Iterator<Item = &Owner> + Clone {
        self.outputs.iter().filter_map(|output| output.owner.as_ref())
    }

    pub fn map_owners<New>(&self, mut rename: impl FnMut(&Owner) -> New) -> Transaction<New> {
        let inputs = self.inputs.iter().map(|input| Input {
            spends: input.spends,
            owner: input.owner.as_ref().map(&mut rename),
            value: input.value,
            script: input.script,
        });
        let inputs = inputs.collect();
        let outputs = self.outputs.iter().map(|output| Output {
            vout: output.vout,
            owner: output.owner.as_ref().map(&mut rename),
            value: output.value,
            script: output.script,
            spent: output.spent,
        });
        Transaction {
            txid: self.txid,
            explorer_id: self.explorer_id,
            height: self.height,
            time: self.time,
            coinbase: self.coinbase,
            inputs,
            outputs: outputs.collect(),
            omitted_inputs: self.omitted_inputs,
            omitted_outputs: self.omitted_outputs,
        }
    }
}
