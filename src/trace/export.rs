//! Where the coins ended, as rows with full identifiers: what a freeze request needs.

use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;

use super::{Direction, Reason, Trace, TracedCoin};
use crate::chain::{Sats, Txid};
use crate::text::inert_cell;

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct EndRow {
    pub reason: &'static str,
    pub traced_sats: Sats,
    pub address: Option<String>,
    pub txid: Option<Txid>,
    pub vout: Option<u32>,
    pub coin_sats: Option<Sats>,
    pub time_utc: Option<Timestamp>,
    pub height: Option<u32>,
    pub confirmations: Option<u32>,
    pub label: Option<String>,
    pub label_source: Option<String>,
    pub label_date: Option<jiff::civil::Date>,
    /// The labelled address, where this one is only inferred to share its wallet.
    pub same_wallet_as: Option<String>,
    /// For a deposit, its later sweep.
    pub spent_by: Option<Txid>,
    pub spent_time_utc: Option<Timestamp>,
    pub swept_to: Option<String>,
    pub possible_deposits: Option<String>,
    pub why: String,
    pub question: String,
}

impl Trace {
    /// A row for each coin that ends and one for all fees, so that they add up as the ends do.
    pub fn end_rows(&self) -> Vec<EndRow> {
        let coins = self.ending_coins().into_iter().filter_map(|at| self.end_row(&self.coins[at]));
        let fees = self.ends.iter().filter(|end| end.reason == Reason::Fee).map(|end| EndRow {
            reason: Reason::Fee.into(),
            traced_sats: end.sats,
            why: format!("paid to miners by {}", end.counted()),
            ..EndRow::default()
        });
        self.with_question(coins.chain(fees))
    }

    /// The coins that reached a service.
    pub fn deposits(&self) -> Vec<EndRow> {
        let forward = self.question.direction == Direction::Forward;
        let coins = self.ending_coins().into_iter().map(|at| &self.coins[at]);
        let deposits = coins.filter(|coin| forward && coin.service.is_some());
        self.with_question(deposits.filter_map(|coin| self.end_row(coin)))
    }

    /// A row that is copied out alone must still say how it was reached.
    fn with_question(&self, rows: impl Iterator<Item = EndRow>) -> Vec<EndRow> {
        let simulated = if self.simulated { "SIMULATED: " } else { "" };
        let question = format!("{simulated}{}, {}", self.question.start, self.terms().join(", "));
        rows.map(|row| EndRow { question: question.clone(), ..row }).collect()
    }

    fn end_row(&self, coin: &TracedCoin) -> Option<EndRow> {
        let (stop, service) = (coin.stop?, coin.service.as_deref());
        let label = service.map(|service| &service.label).or(coin.label.as_ref());
        let utc = |time: Option<i64>| Timestamp::from_second(time?).ok();
        let height = coin.made.and_then(|made| made.height);
        Some(EndRow {
            reason: stop.reason().into(),
            traced_sats: coin.traced_sats,
            address: coin.address.clone(),
            txid: coin.id.map(|id| id.txid),
            vout: coin.id.map(|id| id.vout),
            coin_sats: Some(coin.value_sats),
            time_utc: coin.made.and_then(|made| utc(made.time)),
            height,
            confirmations: self
                .tip
                .filter(|tip| tip.is_current)
                .and_then(|tip| tip.confirmations(height)),
            label: label.map(|label| label.name.clone()),
            label_source: label.map(|label| label.source.clone()),
            label_date: label.and_then(|label| label.date),
            same_wallet_as: service.and_then(|service| service.same_wallet_as.clone()),
            spent_by: coin.spent.map(|spent| spent.txid),
            spent_time_utc: coin.spent.and_then(|spent| utc(spent.time)),
            swept_to: service.and_then(|service| service.swept_to.clone()),
            possible_deposits: self.possible_deposits(coin),
            why: stop.why().into(),
            question: String::new(),
        })
    }

    /// `address (txid:vout)` for each, if the coin looks like the result of a service's own sweep.
    pub fn possible_deposits(&self, coin: &TracedCoin) -> Option<String> {
        let deposits = coin.service.as_ref()?.possible_deposits.iter().map(|&at| &self.coins[at]);
        let spell = |coin: &TracedCoin| match coin.id {
            Some(id) => format!("{} ({id})", coin.owner()),
            None => coin.owner().into(),
        };
        Some(deposits.map(spell).join("; ")).filter(|deposits| !deposits.is_empty())
    }

    /// The end rows, and then a row for each gap.
    pub fn csv(&self) -> csv::Result<Vec<u8>> {
        let gap = |gap: &crate::chain::Gap| EndRow {
            reason: "gap",
            why: gap.to_string(),
            ..EndRow::default()
        };
        let mut writer = csv::Writer::from_writer(Vec::new());
        for mut row in self.end_rows().into_iter().chain(self.gaps.iter().map(gap)) {
            let names = [&mut row.address, &mut row.same_wallet_as, &mut row.swept_to];
            let texts = [&mut row.label, &mut row.label_source, &mut row.possible_deposits];
            for cell in names.into_iter().chain(texts).flatten() {
                *cell = inert_cell(&crate::text::plain_line(cell)).into_owned();
            }
            writer.serialize(row)?;
        }
        writer.into_inner().map_err(|error| error.into_error().into())
    }
}
