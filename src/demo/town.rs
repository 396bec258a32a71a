//! Who lives in the economy, and what each day brings.

use std::array;

use rand::RngExt;
use rand::seq::SliceRandom;

use super::bank::{Bank, Key, Payment};
use super::ransom::Ransom;
use super::{Actor, crime, ransom, services};
use crate::label::Class;

const DAYS: u32 = 60;
const CIRCLES: usize = 15;
const CIRCLE: usize = 32;
pub const PER_CLASS: usize = 5;

/// Something that the actor with this number does.
pub type Deed = fn(&mut Town, usize);

/// Each deed, with how often each actor of its class does it in ten days.
const ROUTINE: [(Deed, u32); 13] = [
    (Town::pay_a_neighbour, 44),
    (services::deposit, 8),
    (services::sweep_deposits, 2),
    (services::pay_withdrawals, 4),
    (services::mine, 4),
    (services::pay_miners, 2),
    (services::take_a_bet, 9),
    (services::tumble, 2),
    (crime::sell, 9),
    (crime::pay_vendors, 2),
    (crime::run_ponzi, 9),
    (crime::extort, 12),
    (crime::launder, 1),
];

pub struct Town {
    pub bank: Bank,
    pub day: u32,
    /// Each user's reused address. They pay mostly within their circle.
    pub users: Vec<Key>,
    /// Each user's deposit address, at the exchange of their circle.
    pub accounts: Vec<Key>,
    pub blackmailers: [Key; PER_CLASS],
    pub markets: [Key; PER_CLASS],
    pub exchanges: [Key; PER_CLASS],
    pub casinos: [Key; PER_CLASS],
    pub launderers: [Key; PER_CLASS],
    pub ponzis: [Key; PER_CLASS],
    pub pools: [Key; PER_CLASS],
    pub tumblers: [Key; PER_CLASS],
    /// What each Ponzi scheme has promised, oldest first.
    pub promises: [Vec<Payment>; PER_CLASS],
    pub ransom: Ransom,
}

impl Town {
    pub fn found() -> Self {
        let mut bank = Bank::new();
        let ransom = Ransom::new(&mut bank);
        let [blackmailers, markets, exchanges, casinos, launderers, ponzis, pools, tumblers] =
            array::from_fn(|_| array::from_fn::<_, PER_CLASS, _>(|_| bank.open()));
        let users: Vec<Key> = (0..CIRCLES * CIRCLE).map(|_| bank.open()).collect();
        let accounts = (0..users.len()).map(|user| bank.fresh(exchanges[exchange_of(user)]));
        Self {
            accounts: accounts.collect(),
            bank,
            day: 0,
            users,
            blackmailers,
            markets,
            exchanges,
            casinos,
            launderers,
            ponzis,
            pools,
            tumblers,
            promises: Default::default(),
            ransom,
        }
    }

    pub fn actors(&self) -> Vec<Actor> {
        let by_class = [
            self.blackmailers,
            self.markets,
            self.exchanges,
            self.casinos,
            self.launderers,
            self.ponzis,
            self.pools,
            self.tumblers,
        ];
        let actors = Class::ALL.into_iter().zip(by_class).flat_map(|(class, keys)| {
            keys.map(|key| Actor { class, address: self.bank.address(key) })
        });
        actors.collect()
    }

    pub fn live(&mut self) {
        self.hand_out_savings();
        for day in 1..DAYS {
            self.day = day;
            self.bank.begin_day(day);
            let mut agenda = ransom::agenda(day);
            for (deed, in_ten_days) in ROUTINE {
                for actor in 0..PER_CLASS {
                    let times = (in_ten_days + self.bank.rng.random_range(0..10)) / 10;
                    agenda.extend((0..times).map(|_| (deed, actor)));
                }
            }
            agenda.shuffle(&mut self.bank.rng);
            for (deed, actor) in agenda {
                deed(self, actor);
            }
        }
    }

    /// Lone miners sell to the exchanges, where everyone else buys.
    fn hand_out_savings(&mut self) {
        for actor in 0..PER_CLASS {
            let miner = self.bank.open();
            (0..12).for_each(|_| self.bank.mine(miner));
            self.bank.pay_from(&self.bank.coins_at(miner), &[], self.exchanges[actor]);
            let floats = [self.casinos[actor], self.tumblers[actor]];
            let floats = floats.map(|key| (key, self.bank.amount(100_000_000..200_000_000)));
            self.bank.pay(&floats, self.exchanges[actor]);
        }
        for first in (0..self.users.len()).step_by(CIRCLE / 2) {
            let buyers = self.users[first..first + CIRCLE / 2].iter();
            let bought: Vec<Payment> =
                buyers.map(|&user| (user, self.bank.amount(20_000_000..90_000_000))).collect();
            self.bank.pay(&bought, self.exchanges[exchange_of(first)]);
        }
    }

    /// A user of one of the three circles that favour this actor. A few are far busier than most.
    pub fn customer(&mut self, actor: usize) -> usize {
        let circle = actor + PER_CLASS * self.bank.rng.random_range(0..CIRCLES / PER_CLASS);
        self.member(circle)
    }

    /// A user of the one circle in which the actor is known.
    pub fn local(&mut self, actor: usize, district: usize) -> usize {
        self.member(actor + PER_CLASS * district)
    }

    pub fn anyone(&mut self) -> usize {
        self.bank.rng.random_range(0..self.users.len())
    }

    fn member(&mut self, circle: usize) -> usize {
        circle * CIRCLE + self.bank.rng.random_range(0..CIRCLE * CIRCLE).pow(2) / CIRCLE.pow(3)
    }

    /// One user in three takes change at the reused address, the others at a new one.
    pub fn user_pays(&mut self, user: usize, payment: Payment) -> bool {
        let home = self.users[user];
        let change = if user % 9 < 3 { home } else { self.bank.fresh(home) };
        self.bank.pay(&[payment], change)
    }

    /// A new account at an exchange, for money that its owner wants gone.
    pub fn new_account(&mut self, exchange: usize) -> Key {
        self.bank.fresh(self.exchanges[exchange % PER_CLASS])
    }

    fn pay_a_neighbour(&mut self, actor: usize) {
        let payer = self.customer(actor);
        let stays_in_circle = self.bank.rng.random_ratio(19, 20);
        let payee = if stays_in_circle { self.member(payer / CIRCLE) } else { self.anyone() };
        let price = self.bank.amount(50_000..6_000_000) / 10_000 * 10_000;
        if payer != payee {
            self.user_pays(payer, (self.users[payee], price));
        }
    }
}

fn exchange_of(user: usize) -> usize {
    user / CIRCLE % PER_CLASS
}
