//! The demo's case: victims pay three addresses, and the takings leave down a peel chain.

use super::bank::{Bank, Coin, DUST, Key, Payment};
use super::town::{Deed, Town};

const PEELS: usize = 40;

pub struct Ransom {
    pub seed: Key,
    /// On the list, like the seed.
    pub second: Key,
    /// On no list: only the cash-out ties it to the others.
    third: Key,
    /// What is left at the end of the peel chain.
    remainder: Option<Coin>,
    peels: usize,
    /// The peel that is bound for the CoinJoin.
    to_mix: Key,
}

impl Ransom {
    pub fn new(bank: &mut Bank) -> Self {
        let seed = bank.open();
        let [second, third, to_mix] = [(); 3].map(|()| bank.fresh(seed));
        Self { seed, second, third, remainder: None, peels: 0, to_mix }
    }
}

/// What happens in the case on a day, each step with its number within the day.
pub fn agenda(day: u32) -> Vec<(Deed, usize)> {
    let (step, times): (Deed, usize) = match day {
        12..=14 => (victim_pays, 18),
        15..=24 => (victim_pays, (26 - day as usize) / 2),
        27 => (send_dust, 1),
        30 => (cash_out, 1),
        31..=50 => (peel, PEELS / 20),
        52 => (mix, 1),
        // Too late for the cash-out, so these stay unspent.
        54 | 57 => (victim_pays, 1),
        _ => return Vec::new(),
    };
    (0..times).map(|number| (step, number)).collect()
}

fn victim_pays(town: &mut Town, number: usize) {
    let Ransom { seed, second, third, .. } = town.ransom;
    let to = [seed, seed, second, seed, third][number % 5];
    let (victim, paid) = (town.anyone(), town.bank.amount(7_800_000..8_600_000));
    town.user_pays(victim, (to, paid));
}

/// A sanctioned tumbler sends dust to strangers, and to the seed.
fn send_dust(town: &mut Town, _: usize) {
    let tumbler = town.tumblers[0];
    let mut dust: Vec<Payment> = town.users.iter().step_by(40).map(|&user| (user, DUST)).collect();
    dust.push((town.ransom.seed, DUST));
    town.bank.pay(&[(tumbler, 1_000_000)], tumbler);
    town.bank.pay_from(&town.bank.coins_at(tumbler), &dust, tumbler);
}

fn cash_out(town: &mut Town, _: usize) {
    let seed = town.ransom.seed;
    let takings = town.bank.coins(seed).iter().filter(|coin| coin.value > DUST);
    let takings: Vec<Coin> = takings.copied().collect();
    let first = town.bank.fresh(seed);
    town.ransom.remainder = town.bank.pay_from(&takings, &[], first);
}

fn peel(town: &mut Town, _: usize) {
    let (Some(coin), number) = (town.ransom.remainder, town.ransom.peels) else { return };
    let (to, amount) = match number {
        9 => (town.ransom.to_mix, 50_400_000),
        17 => (town.tumblers[1], 30_000_000),
        25 => (town.launderers[0], 40_000_000),
        _ if number % 8 == 6 => (town.bank.open(), 5_000_000),
        _ => (town.new_account(number % 2), town.bank.amount(8_000_000..20_000_000)),
    };
    let next = town.bank.fresh(town.ransom.seed);
    town.ransom.remainder = town.bank.pay_from(&[coin], &[(to, amount / 100_000 * 100_000)], next);
    town.ransom.peels += 1;
}

/// A JoinMarket round with four makers, who have just bought their coins.
fn mix(town: &mut Town, _: usize) {
    const DENOMINATION: u64 = 50_000_000;
    let mut coins = town.bank.coins_at(town.ransom.to_mix);
    for exchange in 1..=4 {
        let bought = (town.bank.open(), town.bank.amount(60_000_000..150_000_000));
        town.bank.pay(&[bought], town.exchanges[exchange]);
        coins.extend(town.bank.coins_at(bought.0));
    }
    let mut outputs = Vec::new();
    for coin in &coins {
        outputs.push((town.bank.fresh(coin.key), DENOMINATION));
        outputs.push((town.bank.fresh(coin.key), coin.value - DENOMINATION - 2_000));
    }
    town.bank.spend(&coins, &outputs);
}
