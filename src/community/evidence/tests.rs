use std::sync::Arc;

use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::EvidenceClass::*;
use super::*;
use crate::chain::Ledger;
use crate::chain::sketch::{spending, transaction};
use crate::label::Label;
use crate::wallet::{Basis, Rules};

const BTC: u64 = 100_000_000;

/// `bad` is listed and `exchange` is a service.
struct Scene(UserGraph, Evidence);

impl Scene {
    fn new(transactions: &[&Transaction], rules: &Rules) -> Self {
        let ledger = Ledger::new(transactions.iter().map(|&tx| tx.clone()).collect::<Vec<_>>());
        let mut labels = Labels::default();
        for (name, standing) in [("bad", Standing::Listed), ("exchange", Standing::Service)] {
            let source = "list".into();
            labels.add(
                name,
                Label {
                    standing,
                    name: name.into(),
                    category: None,
                    source,
                    date: None,
                    designated: None,
                },
            );
        }
        let users = UserGraph::new(Arc::new(ledger), rules);
        let evidence = Evidence::gather(&users, &labels, Sats(1000));
        Self(users, evidence)
    }

    fn of(transactions: &[&Transaction]) -> Self {
        Self::new(transactions, &Rules::default())
    }

    fn class(&self, name: &str) -> Option<EvidenceClass> {
        self.1.class(self.0.ledger.find_address(name).unwrap())
    }

    fn route(&self, name: &str) -> Vec<String> {
        let Self(users, evidence) = self;
        let route = evidence.route(users, users.ledger.find_address(name).unwrap()).unwrap();
        let spell = |step: &Step| {
            let sign = if matches!(step.kind, StepKind::Merge(_)) { "=" } else { ">" };
            [users.ledger.address(step.from), sign, users.ledger.address(step.to)].concat()
        };
        route.steps.iter().map(spell).collect()
    }
}

#[test]
fn payers_takers_and_those_downstream_are_told_apart() {
    let ransom = transaction(1, &[("victim", 3 * BTC)], &[("bad", BTC), ("change", BTC)]);
    let other = transaction(2, &[("victim2", BTC)], &[("sibling", BTC)]);
    let sweep = spending(3, &[(&ransom, 0), (&other, 0)], &[("mule", 2 * BTC)]);
    let onward = spending(4, &[(&sweep, 0)], &[("fence", BTC)]);
    let scene = Scene::of(&[&ransom, &other, &sweep, &onward]);
    let classes = ["bad", "sibling", "mule", "victim", "victim2", "fence"].map(|a| scene.class(a));
    let expected = [Listed, SameWallet, PaidByListed, PaidListed, PaidListed, IndirectFlow];
    assert_eq!(classes, expected.map(Some));
    assert_eq!(scene.class("change"), None);
    assert_eq!(scene.route("fence"), ["bad>mule", "mule>fence"]);
    assert_eq!(scene.route("victim2"), ["bad=sibling", "victim2>sibling"]);
}

#[test]
fn a_flow_follows_the_coin_and_never_goes_back_in_time() {
    let funds = transaction(1, &[], &[("a", BTC), ("a", BTC)]);
    let before = spending(100, &[(&funds, 0)], &[("earlier", BTC)]);
    let tainted = transaction(200, &[("bad", BTC)], &[("a", BTC)]);
    let after = spending(300, &[(&funds, 1)], &[("other coin", BTC)]);
    let scene = Scene::of(&[&funds, &before, &tainted, &after]);
    assert_eq!([scene.class("earlier"), scene.class("other coin")], [None, None]);
}

#[test]
fn a_flow_ends_at_a_service_and_at_a_coinjoin() {
    let paid = transaction(1, &[("bad", 2 * BTC)], &[("deposit", BTC), ("m1", BTC)]);
    let funds = transaction(2, &[], &[("exchange", BTC), ("m2", BTC), ("m3", BTC)]);
    let withdrawal = spending(3, &[(&paid, 0), (&funds, 0)], &[("customer", BTC)]);
    let mixed = [("x", BTC / 2), ("y", BTC / 2), ("z", BTC / 2), ("u", 7000), ("v", 8000)];
    let mix = spending(4, &[(&paid, 1), (&funds, 1), (&funds, 2)], &mixed);
    let scene = Scene::of(&[&paid, &funds, &withdrawal, &mix]);
    assert_eq!(scene.class("deposit"), Some(PaidByListed));
    assert_eq!(["customer", "exchange", "x", "m2"].map(|name| scene.class(name)), [None; 4]);

    let nodes = ["bad", "exchange", "customer"].map(|name| scene.0.node_of(name).unwrap());
    let route = scene.1.route_along(&scene.0, &nodes);
    assert_eq!(route.steps.len(), 2);
    assert_eq!(route.through_service, scene.0.ledger.find_address("exchange"));
}

#[test]
fn dust_and_refunds_do_not_make_a_recipient() {
    let ransom = transaction(1, &[("victim", BTC)], &[("bad", BTC)]);
    let sent = spending(2, &[(&ransom, 0)], &[("victim", BTC / 10), ("stranger", 546)]);
    let spent = spending(3, &[(&sent, 1)], &[("shop", BTC)]);
    let scene = Scene::of(&[&ransom, &sent, &spent]);
    let classes = ["victim", "stranger", "shop"].map(|name| scene.class(name));
    assert_eq!(classes, [Some(PaidListed), Some(Dust), None]);
    let victim = scene.0.ledger.find_address("victim").unwrap();
    assert_eq!(scene.1.facts(&scene.0, victim).len(), 2);
}

#[test]
fn a_refund_to_another_address_leaves_the_wallet_a_payer() {
    let joined = transaction(1, &[("victim", 9000), ("spare", 9000)], &[("shop", 9000)]);
    let ransom = transaction(2, &[("victim", BTC)], &[("bad", BTC)]);
    let refund = spending(3, &[(&ransom, 0)], &[("spare", BTC / 10)]);
    let scene = Scene::of(&[&joined, &ransom, &refund]);
    assert_eq!(scene.1.strongest(scene.0.node_of("spare").unwrap()).unwrap().0, PaidListed);
}

#[test]
fn a_guess_never_implicates_and_never_relabels_a_victim() {
    let ransom = transaction(1, &[("victim", 3 * BTC)], &[("bad", BTC + 7), ("shop", BTC)]);
    let spent = spending(2, &[(&ransom, 0)], &[("host", BTC / 2), ("change", 12_345)]);
    let scene = Scene::new(&[&ransom, &spent], &Rules { guess_change: true, ..Rules::default() });
    assert_eq!(scene.0.node_of("victim"), scene.0.node_of("bad"));
    assert_eq!(scene.class("victim"), Some(PaidListed));
    assert_eq!(scene.class("change"), Some(GuessedWallet));
    assert!(!GuessedWallet.implicates());
}

#[test]
fn a_listed_account_at_a_service_does_not_mark_its_other_customers() {
    let sweep = transaction(1, &[("bad", BTC), ("exchange", BTC)], &[("exchange", 2 * BTC)]);
    let withdrawal = spending(2, &[(&sweep, 0)], &[("customer", BTC)]);
    let deposit = transaction(3, &[("saver", BTC)], &[("exchange", BTC)]);
    let scene = Scene::of(&[&sweep, &withdrawal, &deposit]);
    assert_eq!([scene.class("customer"), scene.class("saver")], [None, None]);
    assert!(!scene.class("exchange").unwrap().implicates());
}

/// Thirty transactions among sixteen names, each spending unspent outputs of earlier ones.
fn random_transactions(seed: u64) -> Vec<Transaction> {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let names: Vec<&str> = "bad exchange a b c d e f g h i j k l m n".split(' ').collect();
    let (mut all, mut unspent): (Vec<Transaction>, Vec<(usize, u32)>) = Default::default();
    for number in 0..30 {
        let outputs: Vec<_> = (0..rng.random_range(1..=4))
            .map(|_| (*names.choose(rng).unwrap(), *[546, BTC, BTC + 7].choose(rng).unwrap()))
            .collect();
        unspent.shuffle(rng);
        let spent =
            unspent.split_off(unspent.len().saturating_sub(*[1, 1, 1, 1, 2].choose(rng).unwrap()));
        let coins: Vec<_> = spent.into_iter().map(|(tx, vout)| (&all[tx], vout)).collect();
        let tx = spending(number, &coins, &outputs);
        unspent.extend((0..outputs.len() as u32).map(|vout| (all.len(), vout)));
        all.push(tx);
    }
    all
}

#[test]
fn every_route_is_an_unbroken_chain_of_real_transactions_from_a_listed_address() {
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..300 {
        let rules = Rules { guess_change: seed % 4 == 0, ..Rules::default() };
        let Scene(users, evidence) =
            Scene::new(&random_transactions(seed).iter().collect_vec(), &rules);
        for (address, _) in users.ledger.addresses() {
            let Some(class) = evidence.class(address) else { continue };
            seen.insert(class);
            let mut at = evidence.listed()[0];
            let mut last_payment = None;
            for Step { tx: index, from, to, kind } in evidence.route(&users, address).unwrap().steps
            {
                let tx = users.ledger.transaction(index);
                let (pays, is_paid) =
                    (|it| tx.payers().contains(&it), |it| tx.payees().contains(&it));
                match kind {
                    StepKind::Payment(_) => assert!(pays(from) && is_paid(to)),
                    StepKind::Merge(Basis::Guess(_)) => assert!(!class.implicates()),
                    StepKind::Merge(_) => assert!(pays(from) && pays(to)),
                }
                let is_payment = matches!(kind, StepKind::Payment(_));
                assert!(!is_payment || last_payment.replace(index) < Some(index), "seed {seed}");
                let (near, far) =
                    if is_payment && class == PaidListed { (to, from) } else { (from, to) };
                assert_eq!(std::mem::replace(&mut at, far), near, "seed {seed}");
            }
            assert_eq!(at, address, "seed {seed}");
        }
    }
    assert_eq!(seen.len(), EvidenceClass::ALL.len() - 1, "all that need no community");
}
