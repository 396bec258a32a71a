//! How exchanges, pools, casinos and tumblers move their coins.

use rand::RngExt;

use super::bank::{Coin, DUST, Payment, total};
use super::town::Town;

pub fn deposit(town: &mut Town, exchange: usize) {
    let user = town.customer(exchange);
    let amount = town.bank.balance(town.users[user]) / town.bank.rng.random_range(2..6);
    if amount > 100_000 {
        town.user_pays(user, (town.accounts[user], amount));
    }
}

/// Spends the deposits together with a coin of the hot wallet, which ties them to it.
pub fn sweep_deposits(town: &mut Town, exchange: usize) {
    let hot = town.exchanges[exchange];
    let (own, mut deposits): (Vec<Coin>, Vec<Coin>) =
        town.bank.coins(hot).iter().partition(|coin| coin.key == hot);
    if !deposits.is_empty() {
        deposits.extend(own.first());
        town.bank.pay_from(&deposits, &[], hot);
    }
}

pub fn pay_withdrawals(town: &mut Town, exchange: usize) {
    let withdrawals: Vec<Payment> = (0..town.bank.rng.random_range(4..14))
        .map(|_| {
            let user = town.customer(exchange);
            (town.users[user], town.bank.amount(1_000_000..30_000_000))
        })
        .collect();
    let hot = town.exchanges[exchange];
    town.bank.pay_from(&town.bank.coins_at(hot), &withdrawals, hot);
}

pub fn mine(town: &mut Town, pool: usize) {
    town.bank.mine(town.pools[pool]);
}

/// Many small shares go to miners, and most of the reward to a farm that keeps it.
pub fn pay_miners(town: &mut Town, pool: usize) {
    let shares: Vec<Payment> = (0..town.bank.rng.random_range(12..24))
        .map(|_| {
            let miner = town.local(pool, 0);
            (town.users[miner], town.bank.amount(300_000..9_000_000))
        })
        .collect();
    let farm = town.bank.open();
    town.bank.pay_from(&town.bank.coins_at(town.pools[pool]), &shares, farm);
}

/// A round stake, answered at once with the winnings or a token amount.
pub fn take_a_bet(town: &mut Town, casino: usize) {
    let (player, table) = (town.local(casino, 1), town.casinos[casino]);
    let stake = 100_000 << town.bank.rng.random_range(0..4);
    if town.user_pays(player, (table, stake)) {
        let won = town.bank.rng.random_ratio(12, 25);
        let answer = if won { stake * 198 / 100 } else { 2 * DUST };
        town.bank.pay(&[(town.users[player], answer)], table);
    }
}

/// Takes a client's coins, shreds them, and pays the client from older shreds at new addresses.
pub fn tumble(town: &mut Town, tumbler: usize) {
    let (client, entry) = (town.local(tumbler, 2), town.tumblers[tumbler]);
    let amount = town.bank.amount(4_000_000..20_000_000);
    if !town.user_pays(client, (entry, amount)) {
        return;
    }
    let taken = town.bank.coins_at(entry);
    let piece = total(&taken) / 7;
    let shreds: Vec<Payment> = (0..town.bank.rng.random_range(4..7))
        .map(|_| (town.bank.fresh(entry), town.bank.amount(piece / 2..piece)))
        .collect();
    let rest = town.bank.fresh(entry);
    town.bank.pay_from(&taken, &shreds, rest);
    for percent in [58, 39] {
        let (exit, change) = (town.bank.fresh(town.users[client]), town.bank.fresh(entry));
        town.bank.pay(&[(exit, amount * percent / 100)], change);
    }
}
