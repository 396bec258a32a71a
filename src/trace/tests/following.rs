use super::Direction::*;
use super::Reason::*;
use super::*;
use crate::chain::ReportedHistory;

fn ransom() -> [Transaction; 5] {
    let paid = transaction(1, &[("victim", 100_010_000)], &[("ransom", 100_000_000)]);
    let outputs = [("kept", 20_000_000), ("exchange!", 50_000_000), ("mixing", 29_900_000)];
    let mut split = spending(2, &[(&paid, 0)], &outputs);
    split.outputs[0].spent = Some(false);
    let sweep = spending(3, &[(&split, 1)], &[("exchange hot!", 49_990_000)]);
    let payout = spending(4, &[(&sweep, 0)], &[("customer", 49_980_000)]);
    let mix = whirlpool(5, (&split, 2));
    [paid, split, sweep, payout, mix]
}

fn reached(trace: &Trace, name: &str) -> u64 {
    let coins = trace.coins.iter().filter(|coin| coin.owner() == address(name).as_str());
    coins.map(|coin| coin.traced_sats.0).sum()
}

#[test]
fn a_ransom_ends_in_exactly_four_rows_and_names_no_customer() {
    let world = World::new(&ransom().each_ref());
    for rule in [Rule::Proportional, Rule::Fifo] {
        let trace = world.trace(&from("ransom", Forward, rule));
        let expected =
            [(Service, 50_000_000), (Coinjoin, 29_900_000), (Unspent, 20_000_000), (Fee, 100_000)];
        assert_eq!(ends(&trace.ends), expected);
        assert_eq!(trace.end_rows().len(), 4);
        assert!(!serde_json::to_string(&trace).unwrap().contains(address("customer").as_str()));
    }
}

#[test]
fn a_deposit_is_named_with_its_sweep_and_its_labels_source() {
    let deposits = World::new(&ransom().each_ref()).trace(&forward("ransom")).deposits();
    let [deposit] = &deposits[..] else { panic!("{deposits:?}") };
    assert_eq!(
        (deposit.txid, deposit.vout, deposit.spent_by),
        (Some(txid(2)), Some(1), Some(txid(3)))
    );
    assert_eq!(deposit.address, Some(address("exchange!").to_string()));
    assert_eq!(deposit.swept_to, Some(address("exchange hot!").to_string()));
    assert_eq!(deposit.label_source.as_deref(), Some("a list"));
    assert_eq!(deposit.time_utc.unwrap().to_string(), "2017-07-14T03:00:00Z");
}

#[test]
fn a_withdrawal_is_no_sweep_and_its_payee_is_not_named() {
    let [paid, split, ..] = ransom();
    for payee in ["customer", "rival exchange!"] {
        let withdrawal = spending(3, &[(&split, 1)], &[(payee, 49_990_000)]);
        let trace = World::new(&[&paid, &split, &withdrawal]).trace(&forward("ransom"));
        assert_eq!(trace.deposits()[0].spent_by, Some(txid(3)));
        assert!(!serde_json::to_string(&trace).unwrap().contains(address(payee).as_str()));
    }
}

#[test]
fn an_unlabelled_deposit_is_found_by_its_sweep() {
    let paid = transaction(1, &[], &[("ransom", 900), ("exchange!", 100), ("other", 100)]);
    let deposit = spending(2, &[(&paid, 0)], &[("deposit", 900)]);
    let together = spending(3, &[(&deposit, 0), (&paid, 1)], &[("cold", 1000)]);
    let world = World::new(&[&paid, &deposit, &together]);
    let found = &world.trace(&forward("ransom")).deposits()[0];
    assert_eq!(found.address, Some(address("deposit").to_string()));
    assert_eq!(found.same_wallet_as, Some(address("exchange!").to_string()));
    let variants = world.tracer().compare(&forward("ransom")).unwrap();
    let alone = variants.iter().find(|variant| variant.name == "without co-spending").unwrap();
    assert_eq!(ends(&alone.answer), [(NotFollowed, 900)]);

    let gathered = spending(3, &[(&deposit, 0), (&paid, 2)], &[("exchange!", 1000)]);
    let found = &World::new(&[&paid, &deposit, &gathered]).trace(&forward("ransom")).deposits()[0];
    assert_eq!(found.possible_deposits, Some(format!("{} ({}:0)", address("deposit"), txid(2))));
}

#[test]
fn the_rules_divide_mixed_coins_differently() {
    let paid = transaction(1, &[], &[("own", 300), ("stolen", 700)]);
    let mixed = spending(2, &[(&paid, 0), (&paid, 1)], &[("a", 400), ("b", 500)]);
    let world = World::new(&[&paid, &mixed]);
    let shares = |rule| {
        let trace = world.trace(&from("stolen", Forward, rule));
        [reached(&trace, "a"), reached(&trace, "b"), trace.ended(Fee).0]
    };
    assert_eq!(shares(Rule::Proportional), [280, 350, 70]);
    assert_eq!(shares(Rule::Fifo), [100, 500, 100]);
    assert_eq!(shares(Rule::Poison), [400, 500, 100]);
    let origins = |rule| {
        let trace = world.trace(&from("a", Backward, rule));
        [reached(&trace, "own"), reached(&trace, "stolen"), trace.ended(Mined).0]
    };
    assert_eq!(origins(Rule::Proportional), [120, 280, 400]);
    assert_eq!(origins(Rule::Fifo), [300, 100, 400]);
}

#[test]
fn change_that_returns_to_the_start_counts_once() {
    let paid = transaction(1, &[], &[("a", 1000)]);
    let first = spending(2, &[(&paid, 0)], &[("shop", 300), ("a", 690)]);
    let second = spending(3, &[(&first, 1)], &[("shop", 680)]);
    let world = World::new(&[&paid, &first, &second]);
    let trace = world.trace(&forward("a"));
    assert_eq!(
        (trace.traced_sats.0, ends(&trace.ends)),
        (1000, vec![(Fee, 20), (NotFollowed, 980)])
    );
    assert_eq!(ends(&world.trace(&from("a", Backward, Rule::Fifo)).ends), [(Mined, 1000)]);
}

#[test]
fn a_coin_counts_once_whichever_of_its_ends_the_source_holds() {
    let unseen = transaction(1, &[], &[("a", 500)]);
    let spends_unseen = spending(2, &[(&unseen, 0)], &[("b", 500)]);
    let paid = transaction(3, &[], &[("a", 70)]);
    let unlinked = transaction(4, &[("a", 70)], &[("c", 70)]);
    let trace = World::new(&[&spends_unseen, &paid, &unlinked]).trace(&forward("a"));
    assert_eq!([trace.traced_sats.0, reached(&trace, "b"), reached(&trace, "c")], [570, 500, 70]);
}

#[test]
fn unspent_needs_evidence() {
    let stop = |spent, total: Option<u64>| {
        let mut paid = transaction(1, &[], &[(address("a").as_str(), 9)]);
        paid.outputs[0].spent = spent;
        let mut records = crate::chain::Records::from(vec![paid]);
        let history = total
            .map(|total| (address("a").as_str().into(), ReportedHistory { total, as_of: None }));
        records.coverage.histories.extend(history);
        World::of(Ledger::new(records), Labels::default()).trace(&forward("a")).coins[0]
            .stop
            .unwrap()
    };
    assert_eq!(stop(None, None), Stop::SpendUnknown);
    assert_eq!(stop(None, Some(2)), Stop::SpendUnknown);
    assert_eq!(stop(Some(true), Some(1)), Stop::SpendMissing);
    assert_eq!(stop(None, Some(1)), Stop::NoSpendInHistory);
    assert_eq!(stop(Some(false), None), Stop::ReportedUnspent);
}

#[test]
fn limits_are_gaps_and_a_block_height_turns_the_clock_back() {
    let world = World::new(&ransom().each_ref());
    let mut question = forward("ransom");
    question.scope.at_height = Some(1);
    assert_eq!(ends(&world.trace(&question).ends), [(Unspent, 100_000_000)]);
    question.scope = Scope { depth: Some(1), ..Scope::unlimited(Rule::Fifo) };
    let trace = world.trace(&question);
    assert_eq!(trace.ended(NotFollowed).0, 29_900_000);
    assert!(trace.gaps.iter().any(|gap| gap.summary.contains("depth limit")));
    question.stops.insert(CoinId { txid: txid(1), vout: 0 });
    assert_eq!(world.trace(&question).coins[0].stop, Some(Stop::Analyst));
}

#[test]
fn false_records_end_the_trace_with_the_sum_intact() {
    let stand_in = transaction(2, &[], &[("a", 9)]);
    let first = spending(1, &[(&stand_in, 0)], &[("b", 9)]);
    let circle = spending(2, &[(&first, 0)], &[("a", 9)]);
    let inflated = spending(2, &[(&first, 0)], &[("c", 10)]);
    for (second, stop) in [(&circle, Stop::Circular), (&inflated, Stop::Incomplete)] {
        let first = if stop == Stop::Circular { &first } else { &transaction(1, &[], &[("b", 9)]) };
        let trace = World::new(&[first, second]).trace(&forward("b"));
        assert_eq!(ends(&trace.ends), [(NotFollowed, 9)]);
        assert!(trace.coins.iter().any(|coin| coin.stop == Some(stop)));
    }
}

fn peel_chain(length: u32) -> World {
    let mut chain = vec![transaction(0, &[], &[("x", 1), ("rest 0", 1_000_000_000)])];
    for n in 1..=length {
        let rest = format!("rest {n}");
        let outputs = [("exchange!", 10_000), (&rest[..], 1_000_000_000 - 10_001 * u64::from(n))];
        let peel = spending(n, &[(&chain[n as usize - 1], 1)], &outputs);
        // Within one block the ledger orders by txid, so children come before parents.
        chain.push(Transaction { height: Some(1), time: None, ..peel });
    }
    World::new(&chain.iter().collect::<Vec<_>>())
}

#[test]
fn a_long_peel_chain_is_followed_and_folds_into_one_row() {
    let trace = peel_chain(10_000).trace(&forward("rest 0"));
    assert_eq!(
        ends(&trace.ends),
        [(Service, 100_000_000), (Fee, 10_000), (NotFollowed, 899_990_000)]
    );
    let outline = Outline::new(&trace);
    assert_eq!(outline.0.iter().map(|row| row.depth).max(), Some(4));
    let folded = outline.visible(|row| matches!(outline.0[row].item, Item::Chain { .. }));
    let last = outline.0[folded[2]].item.wording(&trace, &str::to_owned);
    assert_eq!((folded.len(), &last.title[..]), (3, "peel chain, 10,000 hops"));
}

#[test]
fn change_is_suggested_with_reasons_and_an_override_moves_no_satoshi() {
    let world = peel_chain(8);
    let mut question = forward("rest 0");
    let guessed = world.trace(&question);
    let change = guessed.steps[3].change.clone().unwrap();
    assert!(change.vout == Some(1) && change.reasons[0].contains("peel chain"));
    question.change.insert(txid(4), Some(0));
    let overridden = world.trace(&question);
    assert_eq!(overridden.ends, guessed.ends);
    let chains = |trace| {
        Outline::new(trace).0.iter().filter(|row| matches!(row.item, Item::Chain { .. })).count()
    };
    assert_eq!((chains(&guessed), chains(&overridden)), (1, 2));
}

#[test]
fn payments_are_found_by_date_and_amount() {
    let payments = [(1, 500), (200, 500), (201, 700)]
        .map(|(n, sats)| transaction(n, &[("v", 900)], &[("a", sats)]));
    let world = World::new(&payments.each_ref());
    let filter = PaymentFilter::parse("2017-07-15", "..600 sat").unwrap();
    let found =
        filter.payments(&world.ledger, address("a").as_str(), Tip::of(&world.ledger, Some(209)));
    assert_eq!(
        found.iter().map(|p| (p.paid.txid, p.confirmations)).collect::<Vec<_>>(),
        [(txid(200), Some(10))]
    );
    assert_eq!(world.trace(&Question { payments: filter, ..forward("a") }).traced_sats.0, 500);
}

#[test]
fn amounts_are_read_as_typed_and_refused_where_ambiguous() {
    for text in ["0.29", " 0.29 BTC ", "0.29btc", "29,000,000 sats", "29000000sat"] {
        assert_eq!(parse_amount(text), Ok(Sats(29_000_000)), "{text}");
    }
    for text in ["546", "0,29", "1.5 sat", "-1 btc", "0.123456789", "1e9", "5 eur"] {
        assert!(parse_amount(text).is_err(), "{text}");
    }
    assert!(PaymentFilter::parse("2017-05-14..2017-05-12", "").is_err());
    assert!(PaymentFilter::parse("12/05/17", "").is_err());
}

#[test]
fn a_later_trace_says_what_moved_and_what_was_reorganised() {
    let [paid, split, sweep, _, mix] = ransom();
    let earlier = World::new(&[&paid, &split, &sweep, &mix]).trace(&forward("ransom"));
    let cashed = spending(9, &[(&split, 0)], &[("elsewhere", 19_000_000)]);
    let again = transaction(8, &[("victim", 9)], &[("ransom", 8)]);
    let world =
        World::new(&[&paid, &Transaction { height: Some(3), ..split }, &cashed, &again, &mix]);
    let now = world.trace(&forward("ransom"));
    let moves = now.moves_since(&earlier, &world.ledger);
    assert!(
        matches!(
            moves[..],
            [
                Move::Spent { traced_sats: Sats(20_000_000), was_unspent: true, .. },
                Move::Paid { sats: Sats(8), .. },
                Move::Reorganised { from_height: 2, to_height: Some(3), .. }
            ]
        ),
        "{moves:?}"
    );
    assert_eq!(now.moves_since(&now, &world.ledger), []);
}

#[test]
fn a_label_that_looks_like_a_formula_stays_text_in_the_export() {
    let paid = transaction(1, &[], &[("=cmd()!", 9)]);
    let question = Question { start: Start::Transaction(txid(1)), ..forward("") };
    let csv = String::from_utf8(World::new(&[&paid]).trace(&question).csv().unwrap()).unwrap();
    assert!(csv.contains(",'=cmd(),") && csv.contains(&txid(1).to_string()), "{csv}");
}

#[test]
fn all_that_passes_a_listed_address_is_counted_once() {
    let paid = transaction(1, &[], &[("listed!", 600), ("listed!", 400)]);
    let first = spending(2, &[(&paid, 0), (&paid, 1)], &[("a", 300), ("listed!", 700)]);
    let second = spending(3, &[(&first, 1)], &[("a", 700)]);
    let trace = World::new(&[&paid, &first, &second]).trace(&from("a", Backward, Rule::Fifo));
    assert!(trace.listed_on_path()[0].starts_with("0.00001000 BTC through"));
}
