pub mod exposure;
mod printed;
mod scope;

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::output::{Outcome, Output, Usage};
use super::source::SourceArgs;
use crate::chain::{Gap, Txid};
use crate::report::{KeptTrace, Movement};
use crate::trace::{
    CoinId, Direction, End, EndRow, Fetched, Payment, PaymentFilter, Question, Scope, Start, Tip,
    Trace, Variant,
};
use crate::workflow::trace::{self, Ground};
use crate::workflow::{Context, case, save};
use scope::{ScopeArgs, replay};

/// Follow coins along their spends, and say where every satoshi ended
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hoplens trace ADDRESS --from mempool --payments --paid 2017-05-12..2017-05-14 --amount 0.1..0.2
  hoplens trace TXID:0 --from mempool --case ransom.hoplens --export freeze.csv
  hoplens trace ADDRESS --from blocks/ --backward --rule fifo")]
pub struct Args {
    /// An address, a txid or txid:vout
    start: String,
    /// Follow the coins to where they came from
    #[arg(long)]
    backward: bool,
    /// List the address's payments, and trace nothing
    #[arg(long, conflicts_with_all = ["backward", "export"])]
    payments: bool,
    /// Only payments of this UTC day, or of FIRST..LAST
    #[arg(long, value_name = "DATES")]
    paid: Option<String>,
    /// Only payments of this amount, or of LEAST..MOST, such as 0.1..0.2 or 5000sat..
    #[arg(long, value_name = "AMOUNTS")]
    amount: Option<String>,
    /// Take this output as its transaction's change (repeatable)
    #[arg(long, value_name = "TXID:VOUT")]
    change: Vec<CoinId>,
    /// Take this transaction to have no change (repeatable)
    #[arg(long, value_name = "TXID")]
    no_change: Vec<Txid>,
    /// Do not follow this output (repeatable)
    #[arg(long, value_name = "TXID:VOUT")]
    stop: Vec<CoinId>,
    /// Drop the change overrides and stops that the case holds for this trace
    #[arg(long)]
    forget_overrides: bool,
    /// Print the whole tree, with peel chains opened
    #[arg(long)]
    unfold: bool,
    /// Write where each coin ended, with full identifiers, as CSV; as JSON if FILE ends in .json
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    trace: &'a Trace,
    deposits: Vec<EndRow>,
    variants: &'a [Variant<Vec<End>>],
    movement: Option<Movement>,
}

#[derive(Serialize)]
struct Payments<'a> {
    payments: Vec<Payment>,
    history: Fetched,
    tip: Option<Tip>,
    simulated: bool,
    gaps: &'a [Gap],
}

impl Args {
    pub fn run(self, context: Context, output: &Output) -> Result<Outcome> {
        let start: Start = self.start.parse()?;
        let filter = self.filter(&start)?;
        let direction = if self.backward { Direction::Backward } else { Direction::Forward };
        let case = case::named(&context)?;
        let (key, rules) = (KeptTrace::key(&start, direction), trace::rules(case.as_ref())?);
        let earlier = case.as_ref().map(|case| case.get::<Question>(&key)).transpose()?.flatten();
        let replayed = replay(case.as_ref(), &key, &self.source, &rules)?;

        let fresh = Question::new(start, direction, context.config.trace.trace_scope());
        let mut question = self.question(match earlier {
            Some(recorded) if replayed.is_some() => recorded,
            Some(Question { change, stops, .. }) => Question { change, stops, ..fresh },
            None => fresh,
        });
        if !filter.is_open() {
            question.payments = filter;
        }
        if self.payments {
            question.scope = Scope { depth: Some(0), ..question.scope };
        }
        let case = case.filter(|_| replayed.is_none());
        let load = || {
            let source = self.source.open(&context, output)?;
            case.as_ref().map(|case| trace::come_back(case, &source, &key)).transpose()?;
            output.with_progress(|progress| {
                let load = &mut source.load();
                trace::load_start(load, &question.start, progress);
                trace::gather(&context, load, std::slice::from_ref(&question), &rules, progress)
            })
        };
        let ground = replayed.map_or_else(load, Ok)?;
        if self.payments {
            return list_payments(&ground, &question, output);
        }

        let traced = output.with_progress(|progress| trace::trace(&ground, &question, progress))?;
        let mut movement = None;
        if let Some(case) = &case {
            movement = trace::movement(case, &ground, &traced.trace)?;
            case.put(&key, &question)?;
            trace::keep_trace(case, &ground, &traced, movement.as_ref())?;
        }
        let (trace, variants) = (&traced.trace, &traced.variants[..]);
        if let Some(path) = &self.export {
            save::write(path, trace::export(trace, path)?.as_bytes())?;
        }
        for unused in trace.unused_overrides() {
            output.note(format!("note: {unused} is not on the traced path"));
        }
        let answer = Answer { trace, deposits: trace.deposits(), variants, movement };
        output.print(&answer, || printed::answer(&answer, self.unfold))?;
        Ok(output.gaps(&trace.gaps))
    }

    fn filter(&self, start: &Start) -> Result<PaymentFilter, Usage> {
        let [dates, amounts] = [&self.paid, &self.amount].map(|text| text.as_deref().unwrap_or(""));
        let filter =
            PaymentFilter::parse(dates, amounts).map_err(|error| Usage(error.to_string()))?;
        match matches!(start, Start::Address(_)) || (filter.is_open() && !self.payments) {
            true => Ok(filter),
            false => Err(Usage("--payments, --paid and --amount need an address".into())),
        }
    }

    fn question(&self, mut question: Question) -> Question {
        if self.forget_overrides {
            (question.change, question.stops) = Default::default();
        }
        question.change.extend(self.no_change.iter().map(|&txid| (txid, None)));
        question.change.extend(self.change.iter().map(|coin| (coin.txid, Some(coin.vout))));
        question.stops.extend(&self.stop);
        Question { scope: self.scope.over(question.scope), ..question }
    }
}

fn list_payments(ground: &Ground, question: &Question, output: &Output) -> Result<Outcome> {
    let (ledger, address, tip) = (&ground.ledger, question.start.to_string(), ground.tip());
    let (payments, history) =
        (question.payments.payments(ledger, &address, tip), Fetched::of(ledger, &address));
    let gaps = ledger.gaps().iter().cloned().chain(question.payments.undated(ledger, &address));
    let gaps: Vec<Gap> = gaps.collect();
    let list =
        Payments { payments, history, tip, simulated: ledger.coverage().simulated, gaps: &gaps };
    output.print(&list, || printed::payments(&list))?;
    Ok(output.gaps(&gaps))
}
