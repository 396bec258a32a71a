//! A trace takes time in proportion to its flow.

use hoplens::chain::sketch::{spending, transaction, txid};
use hoplens::chain::{Ledger, Transaction};
use hoplens::config::{Config, Paths};
use hoplens::label::Labels;
use hoplens::store::case::Case;
use hoplens::trace::{Direction, Outline, Question, Rule, Scope, Start, Trace, Tracer};
use hoplens::tui::headless::Headless;
use hoplens::tui::{Opening, Subject};
use hoplens::wallet::{Rules, Wallets};
use hoplens::workflow::Context;

use crate::timing::{median, report};

const STEPS: u32 = 10_000;

pub fn run() {
    let shapes: [(&str, Link); 2] =
        [("peel chain", peel), ("braid that splits and rejoins", braid)];
    for (name, link) in shapes {
        for rule in [Rule::Proportional, Rule::Fifo] {
            // Equal work on both sides, so that a busy machine slows them alike.
            let [short, long] = [10, 1].map(|parts| {
                let steps = STEPS / parts;
                let ledgers: Vec<Ledger> = (0..parts).map(|_| chain(steps, link)).collect();
                median(15, || {
                    let traces: Vec<Trace> =
                        ledgers.iter().map(|ledger| follow(ledger, rule)).collect();
                    assert!(traces.iter().all(|trace| trace.steps.len() == steps as usize));
                })
            });
            let job = format!("{STEPS}-step {name}, {rule}");
            report(&job, long, "ten of a tenth its length", short, 1.5);
        }
    }
    keys_on_a_long_chain();
}

fn keys_on_a_long_chain() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("chain.hoplens");
    let (case, ledger) = (Case::open_or_create(&path).unwrap(), chain(STEPS, peel).into());
    case.keep_evidence("chain", "a benchmark", &ledger, &Labels::default()).unwrap();
    let context = Context::new(Config::default(), Paths::under(home.path()));
    let opening = Opening { subject: Some(Subject::Case(path)), ..Opening::default() };
    let mut screen = Headless::open(context, opening).unwrap();
    screen.resize(200, 50).press("4 T").paste(&format!("{}:1", txid(0))).press("enter");
    assert!(screen.text().contains("10,000 hops"));
    let keys = "j j z G k pageup c g / r e s 9 enter n N tab j tab z";
    crate::keys::report_slowest(&mut screen, "That peel chain", keys);
}

type Link = fn(u32, &Transaction) -> Transaction;

fn peel(number: u32, last: &Transaction) -> Transaction {
    let (paid, rest) = (format!("paid {number}"), format!("rest {number}"));
    spending(number, &[(last, 1)], &[(&paid, 10_000), (&rest, last.outputs[1].value.0 - 10_200)])
}

fn braid(number: u32, last: &Transaction) -> Transaction {
    let (left, right) = (format!("left {number}"), format!("right {number}"));
    let rest = last.output_sats().0 - 30_200;
    spending(number, &[(last, 0), (last, 1)], &[(&left, 30_000), (&right, rest)])
}

fn chain(steps: u32, link: Link) -> Ledger {
    let mut all = vec![transaction(0, &[], &[("a", 1), ("b", 1_000_000_000)])];
    (1..=steps).for_each(|number| all.push(link(number, &all[all.len() - 1])));
    Ledger::new(all)
}

fn follow(ledger: &Ledger, rule: Rule) -> Trace {
    let (labels, wallets) = (Labels::default(), Wallets::new(ledger, &Rules::default()));
    let question =
        Question::new(Start::Transaction(txid(0)), Direction::Forward, Scope::unlimited(rule));
    let trace = Tracer::new(ledger, &labels, &wallets).trace(&question).unwrap();
    std::hint::black_box(Outline::new(&trace));
    trace
}
