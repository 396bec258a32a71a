use std::sync::Arc;

use super::EvidenceClass::*;
use super::*;
use crate::chain::Ledger;
use crate::chain::sketch::{spending, transaction};
use crate::label::Label;
use crate::wallet::Rules;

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
