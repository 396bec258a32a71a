//! Finding one payment among those to an address.

use jiff::civil::Date;
use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};

use super::Moment;
use super::coin::Coin;
use crate::chain::{AddressIndex, Gap, Ledger, Sats};

/// Dates are in UTC, and all bounds are inclusive.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PaymentFilter {
    pub since: Option<Date>,
    pub until: Option<Date>,
    pub min_sats: Option<Sats>,
    pub max_sats: Option<Sats>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Payment {
    #[serde(flatten)]
    pub paid: Moment,
    pub vout: u32,
    pub sats: Sats,
    pub confirmations: Option<u32>,
}

/// The last block that we know of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tip {
    pub height: u32,
    /// Otherwise it is only the last block in the source, and confirmations are a lower bound.
    pub is_current: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FilterError {
    #[error("{0} is not an amount; write it as 0.05, 1btc or 546sat")]
    Amount(String),
    #[error("{0} is not a date; write it as 2017-05-12")]
    Date(String),
    #[error("{0} ends before it begins")]
    Reversed(String),
}

/// `0.05`, `1 BTC` or `546 sat`. A bare whole number other than 0 could be either, and is refused.
pub fn parse_amount(text: &str) -> Result<Sats, FilterError> {
    let lower = text.trim().to_ascii_lowercase();
    let digits = lower.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let (number, unit) = (digits.trim(), &lower[digits.len()..]);
    let denomination = match unit {
        "sat" | "sats" | "satoshi" | "satoshis" => Some(bitcoin::Denomination::Satoshi),
        "btc" => Some(bitcoin::Denomination::Bitcoin),
        "" if number.contains('.') || number == "0" => Some(bitcoin::Denomination::Bitcoin),
        _ => None,
    };
    // Satoshis have no fraction, so a comma among them can only group digits.
    let number = if unit.starts_with('s') { number.replace(',', "") } else { number.into() };
    denomination
        .and_then(|unit| bitcoin::Amount::from_str_in(&number, unit).ok())
        .map(|amount| Sats(amount.to_sat()))
        .ok_or_else(|| FilterError::Amount(text.trim().chars().take(100).collect()))
}

fn parse_date(text: &str) -> Result<Date, FilterError> {
    let date = Date::strptime("%Y-%m-%d", text.trim().replace('/', "-"));
    let date = date.ok().filter(|date| date.year() >= 1970);
    date.ok_or_else(|| FilterError::Date(text.trim().chars().take(100).collect()))
}

/// `A..B`, `A..`, `..B`, or `A` for exactly that. An empty text has no bounds.
fn parse_range<T: PartialOrd>(
    text: &str,
    parse: fn(&str) -> Result<T, FilterError>,
) -> Result<(Option<T>, Option<T>), FilterError> {
    let bound = |text: &str| (!text.trim().is_empty()).then(|| parse(text)).transpose();
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    match (bound(low)?, bound(high)?) {
        (Some(low), Some(high)) if low > high => Err(FilterError::Reversed(text.trim().into())),
        bounds => Ok(bounds),
    }
}

impl PaymentFilter {
    /// Each text is a value or a range, such as `2017-05-12..2017-05-14` and `0.1..`.
    pub fn parse(dates: &str, amounts: &str) -> Result<Self, FilterError> {
        let (since, until) = parse_range(dates, parse_date)?;
        let (min_sats, max_sats) = parse_range(amounts, parse_amount)?;
        Ok(Self { since, until, min_sats, max_sats })
    }

    pub fn is_open(&self) -> bool {
        *self == Self::default()
    }

    pub fn terms(&self) -> Vec<String> {
        let terms = [
            self.since.map(|date| format!("paid from {date}")),
            self.until.map(|date| format!("paid until {date}")),
            self.min_sats.map(|sats| format!("at least {sats}")),
            self.max_sats.map(|sats| format!("at most {sats}")),
        ];
        terms.into_iter().flatten().collect()
    }

    /// The transactions that a filter on dates cannot place.
    pub fn undated(&self, ledger: &Ledger, address: &str) -> Option<Gap> {
        self.since.or(self.until)?;
        let activity = ledger.activity(ledger.find_address(address)?).iter();
        let count = activity.filter(|&&tx| ledger.transaction(tx).time.is_none()).count();
        let undated = crate::text::counted(count, "transaction");
        (count > 0)
            .then(|| Gap::missing(format!("the date filter left out {undated} with no time")))
    }

    fn admits(&self, sats: Sats, time: Option<i64>) -> bool {
        let time = time.and_then(|time| Timestamp::from_second(time).ok());
        let day = time.map(|time| TimeZone::UTC.to_datetime(time).date());
        self.min_sats.is_none_or(|least| sats >= least)
            && self.max_sats.is_none_or(|most| sats <= most)
            && self.since.is_none_or(|first| day.is_some_and(|day| day >= first))
            && self.until.is_none_or(|last| day.is_some_and(|day| day <= last))
    }

    /// What others paid to the address: its own change is no payment.
    pub(super) fn coins(&self, ledger: &Ledger, address: AddressIndex) -> Vec<Coin> {
        let mut coins = Vec::new();
        for &tx in ledger.activity(address) {
            let transaction = ledger.transaction(tx);
            if transaction.payers().all(|&payer| payer != address) {
                coins.extend(Coin::outputs(ledger, tx).filter(|coin| {
                    coin.owner == Some(address) && self.admits(coin.value, transaction.time)
                }));
            }
        }
        coins
    }

    /// The payments to an address that pass, the oldest first.
    pub fn payments(&self, ledger: &Ledger, address: &str, tip: Option<Tip>) -> Vec<Payment> {
        let coins = ledger.find_address(address).map(|address| self.coins(ledger, address));
        let payment = |coin: Coin| {
            let (tx, vout) = coin.made?;
            let paid = Moment::of(ledger, tx);
            let confirmations = tip.and_then(|tip| tip.confirmations(paid.height));
            Some(Payment { paid, vout, sats: coin.value, confirmations })
        };
        coins.into_iter().flatten().filter_map(payment).collect()
    }
}

impl Tip {
    /// `current` is what a live source reports.
    pub fn of(ledger: &Ledger, current: Option<u32>) -> Option<Self> {
        Some(Self { height: ledger.last_height().max(current)?, is_current: current.is_some() })
    }

    pub fn confirmations(self, height: Option<u32>) -> Option<u32> {
        Some(self.height.checked_sub(height?)?.saturating_add(1))
    }

    /// `12`, `12+` for a lower bound, or `none known`.
    pub fn spell_confirmations(tip: Option<Self>, height: Option<u32>) -> String {
        let known = tip.and_then(|tip| Some((tip.confirmations(height)?, tip.is_current)));
        match known {
            Some((count, true)) => crate::text::grouped(count),
            Some((count, false)) => format!("{}+", crate::text::grouped(count)),
            None => "none known".into(),
        }
    }
}
