//! The Communities screen on a user graph of over a million wallets.

use std::sync::Arc;

use hoplens::chain::{Ledger, sketch};
use hoplens::community::Method;
use hoplens::label::{Label, Labels, Standing};
use hoplens::progress::Progress;
use hoplens::tui::headless::Headless;
use hoplens::wallet::Rules;
use hoplens::workflow::communities;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::keys::report_slowest;
use crate::timing::once;

const PAYMENTS: u32 = 800_000;
const CIRCLE: f64 = 2000.0;
const KEYS: &str = "j j k G g s j s S S s f f f f p p enter c c j G pageup tab l j + + - ] z z esc esc \
                    / 0 0 0 0 1 enter n N esc / m a r k enter n n esc";

fn name(user: u32) -> String {
    format!("{user:010}{:024x}", u64::from(user) * 0x9e37_79b9)
}

/// Users pay mostly within their circle, where a few are busy, and take change at a new address.
fn ledger() -> Ledger {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let payments = (0..PAYMENTS).map(|number| {
        let circle = rng.random_range(0..200);
        let other = if rng.random_bool(0.9) { circle } else { rng.random_range(0..200) };
        let [payer, payee] = [circle, other].map(|circle: u32| {
            name(circle * CIRCLE as u32 + (CIRCLE * rng.random::<f64>().powi(3)) as u32)
        });
        let change = name(1_000_000 + number);
        sketch::transaction(number, &[(&payer, 90_000)], &[(&payee, 50_000), (&change, 39_000)])
    });
    Ledger::new(payments.collect::<Vec<_>>())
}

pub fn run() {
    let (home, progress) = (tempfile::tempdir().unwrap(), &Progress::default());
    let mut screen = Headless::demo(home.path()).unwrap();
    let context = &screen.resize(200, 50).app.shell.context.clone();
    let users = communities::user_graph(ledger().into(), &Rules::default(), progress).unwrap();
    let mut labels = Labels::default();
    for user in (0..400_000).step_by(397) {
        let (standing, source) = (Standing::Listed, "list".into());
        let label = Label {
            standing,
            name: "market".into(),
            category: None,
            source,
            date: None,
            designated: None,
        };
        labels.add(&name(user), label);
    }
    let labels = Arc::new(labels);
    for method in [Method::Louvain, Method::LabelPropagation] {
        let options = communities::options(context, &users, method, None).unwrap();
        let found = communities::detect(context, users.clone(), labels.clone(), options, progress);
        let analysis = found.unwrap();
        let (nodes, count) = (users.graph.node_count(), analysis.communities.len());
        screen.app.shell.session.analysis = Some(analysis);
        let shown = once(|| screen.tap("3").wait().has_dialog());
        println!("  {method}: {nodes} wallets, {count} communities, first picture in {shown:.2?}");
        report_slowest(screen.wait(), method.into(), KEYS);
    }
}
