//! How darknet markets, Ponzi schemes, blackmailers and launderers move their coins.

use rand::RngExt;

use super::bank::{Coin, Payment, total};
use super::town::Town;

/// Each order is paid to an escrow address of its own.
pub fn sell(town: &mut Town, market: usize) {
    let buyer = town.local(market, 2);
    let order = (town.bank.fresh(town.markets[market]), town.bank.amount(300_000..9_000_000));
    town.user_pays(buyer, order);
}

/// Gathers the escrows at the main address, and pays the vendors from there.
pub fn pay_vendors(town: &mut Town, market: usize) {
    let main = town.markets[market];
    let coins = town.bank.coins(main).to_vec();
    if coins.len() < 3 {
        return;
    }
    let Some(takings) = town.bank.pay_from(&coins, &[], main) else { return };
    let part = takings.value / 4;
    let mut payouts = vec![(town.launderers[market], part)];
    payouts.extend((0..2).map(|_| (town.bank.open(), town.bank.amount(part / 2..part))));
    town.bank.pay_from(&[takings], &payouts, main);
}

/// For 25 days new money pays old promises. Then the owner leaves with the rest.
pub fn run_ponzi(town: &mut Town, ponzi: usize) {
    let (pot, opening) = (town.ponzis[ponzi], 3 + 5 * ponzi as u32);
    if town.day >= opening + 25 {
        town.bank.pay_from(&town.bank.coins_at(pot), &[], town.launderers[ponzi]);
    } else if town.day >= opening {
        let investor = town.local(ponzi, 0);
        let stake = 1_000_000 * town.bank.rng.random_range(1..=10);
        if town.user_pays(investor, (pot, stake)) {
            town.promises[ponzi].push((town.users[investor], stake * 13 / 10));
        }
        let promises = &mut town.promises[ponzi];
        let pays_out = promises.len() > 5 && town.bank.rng.random_ratio(2, 3);
        if pays_out && town.bank.pay(&promises[..1], pot) {
            promises.remove(0);
        }
    }
}

/// For twelve days strangers pay about the same sum. It lies still, then leaves in one piece.
pub fn extort(town: &mut Town, blackmailer: usize) {
    let (drop, mailing) = (town.blackmailers[blackmailer], 4 + 7 * blackmailer as u32);
    if (mailing..mailing + 12).contains(&town.day) {
        let demand = 2_000_000 + 400_000 * blackmailer as u64;
        let (victim, paid) = (town.anyone(), town.bank.amount(demand..demand + 150_000));
        town.user_pays(victim, (drop, paid));
    } else if town.day == mailing + 20 {
        town.bank.pay_from(&town.bank.coins_at(drop), &[], town.launderers[blackmailer]);
    }
}

/// Fans out to new addresses, moves each part once more, and gathers them at an exchange.
pub fn launder(town: &mut Town, launderer: usize) {
    let front = town.launderers[launderer];
    let dirty = town.bank.coins_at(front);
    let part = total(&dirty) / 6;
    if part < 200_000 {
        return;
    }
    let parts: Vec<Payment> =
        (0..5).map(|_| (town.bank.fresh(front), town.bank.amount(part * 9 / 10..part))).collect();
    let rest = town.bank.fresh(front);
    town.bank.pay_from(&dirty, &parts, rest);
    let moved: Vec<Coin> = (town.bank.coins(front).to_vec().into_iter())
        .filter_map(|coin| {
            let next = town.bank.fresh(front);
            town.bank.pay_from(&[coin], &[], next)
        })
        .collect();
    let account = town.new_account(launderer + town.day as usize);
    town.bank.pay_from(&moved, &[], account);
}
