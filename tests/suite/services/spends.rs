use super::*;
use crate::replay::Dialect;

#[test]
fn every_dialect_follows_a_coin_or_shows_it_unspent() {
    let (a, b, c) = (address("a"), address("b"), address("c"));
    let funding = sketch::transaction(1, &[], &[(&a, 70), (&b, 30)]);
    let spend = sketch::spending(2, &[(&funding, 0)], &[(&c, 69)]);
    for dialect in Dialect::EXPLORERS {
        let server = Replay::new(dialect, vec![funding.clone(), spend.clone()]);
        let (user, progress) = (User::of(&server), &Progress::default());
        let mut load = user.open().unwrap().load();
        load.transactions(&[funding.txid], progress);
        load.spends(&[(funding.txid, 0), (funding.txid, 1)], progress);
        let ledger = load.ledger();
        let at = ledger.find_transaction(funding.txid).unwrap();
        assert_eq!(ledger.transaction(ledger.spend_of(at, 0).unwrap().tx).txid, spend.txid);
        assert_eq!(ledger.transaction(at).outputs[1].spent, Some(false));
        assert_eq!((ledger.gaps(), load.tip(progress)), (&[][..], Some(2)), "{dialect:?}");

        let mut back = user.open().unwrap().load();
        back.transactions(&[spend.txid, sketch::txid(9)], progress);
        let input = back.ledger().transactions().next().unwrap().1.inputs[0].spends.unwrap();
        back.parents(&[input.parent], progress);
        assert!(back.ledger().find_transaction(funding.txid).is_some());
        assert_gap(&back.ledger(), GapKind::Missing, "the source does not know it");
    }
}

#[test]
fn one_sweep_settles_many_coins() {
    let mut all = payments(40);
    let coins: Vec<_> = all.iter().map(|tx| (tx, 0)).collect();
    let sweep = sketch::spending(41, &coins, &[(&address("out"), 9)]);
    let outputs: Vec<_> = all.iter().map(|tx| (tx.txid, 0)).collect();
    all.push(sweep);
    let server = Replay::new(Dialect::Blockstream, all);
    let user = User::of(&server).set("loading", "parallel_requests = 1");
    let mut load = user.open().unwrap().load();
    load.spends(&outputs, &Progress::default());
    assert_eq!((load.ledger().transaction_count(), server.requests().len()), (1, 2));
}
