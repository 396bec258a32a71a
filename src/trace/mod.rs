//! Following coins along actual spends.

mod answer;
mod coin;
mod export;
mod exposure;
mod facts;
mod flow;
mod follow;
mod moves;
mod order;
mod outline;
mod payments;
mod question;
mod split;
mod stop;
mod tracer;
mod wording;

pub use answer::{Change, End, Fetched, Moment, Service, Step, Trace, TracedCoin};
pub use export::EndRow;
pub use exposure::{
    Exposure, Finding, Hop, Kind, Path, Screening, SharedCommunity, SharedWallet, Side, Verdict,
};
pub use facts::{Basis, Fact};
pub use follow::{TraceError, Variant, Want};
pub use moves::Move;
pub use outline::{Item, Onward, Outline, Row};
pub use payments::{FilterError, Payment, PaymentFilter, Tip, parse_amount};
pub use question::{CoinId, Direction, Heuristic, Question, Rule, Scope, Start, StartError};
pub use stop::{Reason, Stop};
pub use tracer::Tracer;
pub use wording::Wording;

use crate::chain::Sats;

fn share(part: Sats, whole: Sats) -> f64 {
    part.0 as f64 / whole.0.max(1) as f64
}

/// Never rounds a part to nothing or to the whole.
pub fn percent(share: f64) -> String {
    match share {
        0.0 | 1.0 => format!("{:.0}%", 100.0 * share),
        ..0.001 => "<0.1%".into(),
        0.999.. => ">99.9%".into(),
        _ => format!("{:.1}%", 100.0 * share),
    }
}

#[cfg(test)]
mod tests;
