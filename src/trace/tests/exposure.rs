use super::*;
use crate::community::EvidenceClass;

fn scope() -> Scope {
    Scope { dust_sats: Sats(1000), ..Scope::unlimited(Rule::Proportional) }
}

fn exposure(world: &World, name: &str) -> Exposure {
    Screening::new(&world.tracer(), &scope()).exposure(address(name).as_str())
}

fn brief(world: &World, name: &str) -> (Option<EvidenceClass>, Vec<(Kind, Side, u64)>) {
    let exposure = exposure(world, name);
    (exposure.class, exposure.findings.iter().map(|f| (f.kind, f.side, f.sats.0)).collect())
}

fn txids(path: &Path) -> Vec<crate::chain::Txid> {
    path.hops.iter().map(|hop| hop.at.txid).collect()
}

fn funds() -> Transaction {
    transaction(1, &[], &[("listed!", 1_000_000), ("a", 3_000_000), ("exchange 2!", 5_000_000)])
}

#[test]
fn each_class_has_its_direction_amount_share_and_path() {
    let funds = transaction(1, &[], &[("payer", 1_000_000), ("b", 3_000_000), ("mate", 50_000)]);
    let earlier = spending(2, &[(&funds, 0)], &[("victim", 1_000_000)]);
    let ransom = spending(3, &[(&earlier, 0)], &[("listed!", 1_000_000)]);
    let out = spending(4, &[(&ransom, 0), (&funds, 2)], &[("a", 1_050_000)]);
    let onward = spending(5, &[(&out, 0), (&funds, 1)], &[("c", 4_050_000)]);
    let world = World::new(&[&funds, &earlier, &ransom, &out, &onward]);
    let (inbound, outbound) = (Side::Inbound, Side::Outbound);
    assert_eq!(brief(&world, "listed!").0, Some(EvidenceClass::Listed));
    assert_eq!(brief(&world, "mate").0, Some(EvidenceClass::SameWallet));
    assert_eq!(exposure(&world, "mate").wallet.unwrap().joined_by[0].0, txid(4));
    assert_eq!(
        brief(&world, "a"),
        (Some(EvidenceClass::PaidByListed), vec![(Kind::Direct, inbound, 1_000_000)])
    );
    assert_eq!(
        brief(&world, "victim"),
        (Some(EvidenceClass::PaidListed), vec![(Kind::Direct, outbound, 1_000_000)])
    );
    assert_eq!(
        brief(&world, "payer"),
        (Some(EvidenceClass::IndirectFlow), vec![(Kind::Indirect, outbound, 1_000_000)])
    );
    assert_eq!(brief(&world, "b"), (None, vec![]));

    let found = &exposure(&world, "c").findings[0];
    assert_eq!(found.amount(), "0.01000000 BTC, 24.7% of what it received, in 1 transaction");
    assert_eq!(txids(&found.paths[0]), [txid(4), txid(5)]);
    let mut path = found.paths[0].clone();
    assert_eq!(path.timing(), "transfer on 2017-07-14; no designation date is known");
    path.label.designated = Some(jiff::civil::date(2016, 2, 1));
    assert_eq!(
        path.timing(),
        "the transfer of 2017-07-14 came after the designation of 2016-02-01"
    );
    assert_eq!(txids(&exposure(&world, "payer").findings[0].paths[0]), [txid(2), txid(3)]);
}

#[test]
fn a_services_customer_is_not_exposed() {
    let deposit = spending(2, &[(&funds(), 0)], &[("exchange!", 1_000_000)]);
    let same_coin = spending(3, &[(&deposit, 0)], &[("customer", 900_000)]);
    let other_coin = spending(4, &[(&funds(), 2)], &[("another", 800_000)]);
    let world = World::new(&[&funds(), &deposit, &same_coin, &other_coin]);
    assert_eq!(
        brief(&world, "customer"),
        (None, vec![(Kind::ThroughService, Side::Inbound, 900_000)])
    );
    assert_eq!(
        brief(&world, "another"),
        (None, vec![(Kind::ThroughService, Side::Inbound, 800_000)])
    );
    let path = &exposure(&world, "another").findings[0].paths[0];
    assert_eq!(path.hops.iter().map(|hop| hop.follows_by_spend).collect::<Vec<_>>(), [true, false]);

    let tracer = world.tracer();
    let variants = Screening::new(&tracer, &scope()).compare(address("customer").as_str());
    let changed: Vec<_> =
        variants.iter().filter(|variant| variant.answer.class.is_some()).collect();
    assert_eq!((variants.len(), changed.len()), (5, 1));
    assert_eq!(changed[0].name, "without the stop at services");
}

#[test]
fn a_coinjoin_passes_on_no_exposure_and_no_shared_wallet() {
    let mix = whirlpool(2, (&funds(), 0));
    let later = spending(3, &[(&mix, 0)], &[("shop", 900_000)]);
    let world = World::new(&[&funds(), &mix, &later]);
    assert_eq!(brief(&world, "m1"), (None, vec![(Kind::ThroughCoinjoin, Side::Inbound, 999_000)]));
    assert_eq!(
        brief(&world, "shop"),
        (None, vec![(Kind::ThroughCoinjoin, Side::Inbound, 900_000)])
    );
    assert_eq!(brief(&world, "p1").0, None);
}

#[test]
fn nothing_flows_against_time_or_through_other_coins() {
    let late = spending(200, &[(&funds(), 0)], &[("a", 1_000_000)]);
    for (height, kind) in [(100, Kind::AgainstTime), (300, Kind::OtherCoins)] {
        let pays = spending(height, &[(&funds(), 1)], &[("b", 3_000_000)]);
        let world = World::new(&[&funds(), &pays, &late]);
        assert_eq!(brief(&world, "b"), (None, vec![(kind, Side::Inbound, 3_000_000)]));
    }
}

#[test]
fn dust_is_shown_as_dust_and_goes_no_further() {
    let dust = spending(2, &[(&funds(), 0)], &[("a", 546), ("listed!", 990_000)]);
    let swept = spending(3, &[(&dust, 0), (&funds(), 1)], &[("b", 3_000_000)]);
    let world = World::new(&[&funds(), &dust, &swept]);
    assert_eq!(brief(&world, "a"), (None, vec![(Kind::Dust, Side::Inbound, 546)]));
    assert_eq!(exposure(&world, "a").findings[0].title(), "inbound dust");
    assert_eq!(brief(&world, "b"), (None, vec![]));
}

#[test]
fn a_listed_customer_does_not_make_a_services_wallet_listed() {
    let sweep =
        spending(2, &[(&funds(), 0), (&funds(), 1), (&funds(), 2)], &[("exchange!", 9_000_000)]);
    let found = exposure(&World::new(&[&funds(), &sweep]), "a");
    assert_eq!((found.class, found.wallet.unwrap().service), (None, Some("exchange".into())));
}

#[test]
fn the_recorded_height_and_depth_bound_the_search_and_nothing_is_called_clean() {
    let first = spending(2, &[(&funds(), 0)], &[("b", 1_000_000)]);
    let second = spending(3, &[(&first, 0)], &[("c", 1_000_000)]);
    let world = World::new(&[&funds(), &first, &second]);
    let tracer = world.tracer();
    let headline =
        |scope| Screening::new(&tracer, &scope).exposure(address("c").as_str()).headline();
    assert_eq!(headline(scope()), "indirect flow");
    assert!(headline(Scope { at_height: Some(2), ..scope() }).starts_with("incomplete"));
    assert!(headline(Scope { depth: Some(1), ..scope() }).starts_with("incomplete"));
    assert!(exposure(&World::new(&[&second]), "c").headline().contains("no labels"));

    let mut bystander = exposure(&world, "a");
    bystander.add_community(SharedCommunity { wallets: 3, listed_addresses: 1 });
    assert_eq!(bystander.headline(), "incomplete: same community only, in a partial history");
}

#[test]
fn a_refund_does_not_turn_a_victim_into_a_recipient() {
    let ransom = spending(2, &[(&funds(), 1)], &[("listed!", 3_000_000)]);
    let refund = spending(3, &[(&funds(), 0)], &[("a", 1_000_000)]);
    let (class, findings) = brief(&World::new(&[&funds(), &ransom, &refund]), "a");
    assert_eq!((class, findings.len()), (Some(EvidenceClass::PaidListed), 2));
}
