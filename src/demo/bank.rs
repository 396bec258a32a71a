//! Keys, coins and blocks: whatever is asked of the bank, it writes only valid transactions.

use std::collections::BTreeMap;
use std::ops::Range;

use bitcoin::hashes::Hash;
use bitcoin::{PubkeyHash, ScriptBuf, ScriptHash, WPubkeyHash};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::chain::{
    Address, Coverage, Input, Outpoint, Output, Parent, Records, ReportedHistory, Sats, Script,
    Transaction, Txid,
};

pub const DUST: u64 = 546;
const BLOCK_REWARD: u64 = 625_000_000;
const BLOCKS_A_DAY: u32 = 144;
const FIRST_HEIGHT: u32 = 778_750;
/// 1 March 2023.
const FIRST_MIDNIGHT: i64 = 1_677_628_800;

/// All the coins of one owner.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Purse(usize);

/// One address of a purse.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Key(usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Coin {
    tx: usize,
    vout: u32,
    pub key: Key,
    pub value: u64,
}

pub type Payment = (Key, u64);

pub struct Bank {
    pub rng: Xoshiro256PlusPlus,
    block: u32,
    transactions: Vec<Transaction<Key>>,
    keys: Vec<(Address, Purse)>,
    /// The unspent coins of each purse, oldest first.
    coins: Vec<Vec<Coin>>,
}

impl Bank {
    pub fn new() -> Self {
        let rng = Xoshiro256PlusPlus::seed_from_u64(2023);
        Self { rng, block: 0, transactions: Vec::new(), keys: Vec::new(), coins: Vec::new() }
    }

    pub fn begin_day(&mut self, day: u32) {
        self.block = self.block.max(day * BLOCKS_A_DAY);
    }

    /// The first key of a new purse.
    pub fn open(&mut self) -> Key {
        self.coins.push(Vec::new());
        self.add_key(Purse(self.coins.len() - 1))
    }

    /// A new key in the purse of `sibling`.
    pub fn fresh(&mut self, sibling: Key) -> Key {
        self.add_key(self.purse(sibling))
    }

    /// Like real wallets, a purse keeps to one kind of address.
    fn add_key(&mut self, purse: Purse) -> Key {
        let hash: [u8; 20] = self.rng.random();
        let script = match purse.0 % 3 {
            0 => ScriptBuf::new_p2pkh(&PubkeyHash::from_byte_array(hash)),
            1 => ScriptBuf::new_p2wpkh(&WPubkeyHash::from_byte_array(hash)),
            _ => ScriptBuf::new_p2sh(&ScriptHash::from_byte_array(hash)),
        };
        let address = Address::from_script(script.as_bytes()).expect("a standard script");
        self.keys.push((address, purse));
        Key(self.keys.len() - 1)
    }

    fn purse(&self, key: Key) -> Purse {
        self.keys[key.0].1
    }

    pub fn address(&self, key: Key) -> Address {
        self.keys[key.0].0.clone()
    }

    /// The unspent coins in the purse of `key`, oldest first.
    pub fn coins(&self, key: Key) -> &[Coin] {
        &self.coins[self.purse(key).0]
    }

    /// The unspent coins of this very address.
    pub fn coins_at(&self, key: Key) -> Vec<Coin> {
        self.coins(key).iter().filter(|coin| coin.key == key).copied().collect()
    }

    pub fn balance(&self, key: Key) -> u64 {
        total(self.coins(key))
    }

    /// An amount in a range, more often a small one.
    pub fn amount(&mut self, range: Range<u64>) -> u64 {
        let skew = self.rng.random_range(0..1000u64).pow(2);
        range.start + (range.end - range.start) * skew / 1_000_000 + self.rng.random_range(0..999)
    }

    pub fn fee(&mut self, inputs: usize, outputs: usize) -> u64 {
        (11 + 68 * inputs as u64 + 31 * outputs as u64) * self.rng.random_range(4..25)
    }

    pub fn mine(&mut self, to: Key) {
        let fees = self.amount(4_000_000..30_000_000);
        self.spend(&[], &[(to, BLOCK_REWARD + fees)]);
    }

    /// Pays from the oldest coins in the purse of `change`, leaving dust alone. Does nothing if
    /// they do not suffice.
    pub fn pay(&mut self, payments: &[Payment], change: Key) -> bool {
        let needed = payments.iter().map(|payment| payment.1).sum::<u64>() + 60_000;
        let mut chosen = Vec::new();
        for &coin in self.coins(change).iter().filter(|coin| coin.value > DUST) {
            if total(&chosen) < needed {
                chosen.push(coin);
            }
        }
        !payments.is_empty() && self.pay_from(&chosen, payments, change).is_some()
    }

    /// Spends exactly these coins, and gives the coin that holds the rest.
    pub fn pay_from(&mut self, coins: &[Coin], payments: &[Payment], rest: Key) -> Option<Coin> {
        let paid = payments.iter().map(|payment| payment.1).sum::<u64>();
        let cost = paid + self.fee(coins.len(), payments.len() + 1);
        let left = total(coins).checked_sub(cost).filter(|&left| left > DUST)?;
        self.spend(coins, &[payments, &[(rest, left)]].concat());
        self.coins(rest).iter().rfind(|coin| (coin.key, coin.value) == (rest, left)).copied()
    }

    /// Writes a transaction in a block of its own, with its outputs in a random order.
    pub fn spend(&mut self, coins: &[Coin], payments: &[Payment]) {
        let mut payments = payments.to_vec();
        payments.shuffle(&mut self.rng);
        let inputs = coins.iter().map(|&coin| self.take(coin)).collect();
        let outputs = (0..).zip(payments).map(|(vout, payment)| self.give(vout, payment)).collect();
        self.block += self.rng.random_range(1..=2);
        let late = self.rng.random_range(0..500);
        self.transactions.push(Transaction {
            txid: Txid(self.rng.random()),
            explorer_id: None,
            height: Some(FIRST_HEIGHT + self.block),
            time: Some(FIRST_MIDNIGHT + 600 * i64::from(self.block) + late),
            coinbase: coins.is_empty(),
            inputs,
            outputs,
            omitted_inputs: 0,
            omitted_outputs: 0,
        });
    }

    fn take(&mut self, coin: Coin) -> Input<Key> {
        let purse = self.purse(coin.key);
        self.coins[purse.0].retain(|&held| held != coin);
        let parent = &mut self.transactions[coin.tx];
        parent.outputs[coin.vout as usize].spent = Some(true);
        Input {
            spends: Some(Outpoint { parent: Parent::Txid(parent.txid), vout: coin.vout }),
            owner: Some(coin.key),
            value: Some(Sats(coin.value)),
            script: Script::Ordinary,
        }
    }

    fn give(&mut self, vout: u32, (key, value): Payment) -> Output<Key> {
        let purse = self.purse(key);
        self.coins[purse.0].push(Coin { tx: self.transactions.len(), vout, key, value });
        let (owner, value) = (Some(key), Sats(value));
        Output { vout, owner, value, script: Script::Ordinary, spent: Some(false) }
    }

    pub fn into_records(self) -> Records {
        let name = |key: &Key| self.keys[key.0].0.as_str().into();
        let mut totals = vec![0; self.keys.len()];
        for tx in &self.transactions {
            let mut keys: Vec<usize> = tx.payers().chain(tx.payees()).map(|key| key.0).collect();
            keys.sort_unstable();
            keys.dedup();
            keys.into_iter().for_each(|key| totals[key] += 1);
        }
        let histories: BTreeMap<_, _> = (0..)
            .zip(totals)
            .filter(|&(_, total)| total > 0)
            .map(|(key, total)| (name(&Key(key)), ReportedHistory { total, as_of: None }))
            .collect();
        Records {
            transactions: self.transactions.iter().map(|tx| tx.map_owners(name)).collect(),
            coverage: Coverage { histories, simulated: true, ..Coverage::default() },
        }
    }
}

pub fn total(coins: &[Coin]) -> u64 {
    coins.iter().map(|coin| coin.value).sum()
}
