use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

const PER_BTC: u64 = 100_000_000;

/// An amount in satoshis. It displays as `17.86713037 BTC`.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Sats(pub u64);

#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error("{0} is not a possible amount of bitcoin")]
pub struct AmountError(f64);

impl Sats {
    pub const ZERO: Self = Self(0);
    /// No single coin or transaction can hold more.
    pub const ALL_MONEY: Self = Self(21_000_000 * PER_BTC);

    /// Rounds, since truncating turns 0.29 BTC into 28,999,999.
    pub fn from_btc(btc: f64) -> Result<Self, AmountError> {
        let sats = (btc * PER_BTC as f64).round();
        match (0.0..u64::MAX as f64).contains(&sats) {
            true => Ok(Self(sats as u64)),
            false => Err(AmountError(btc)),
        }
    }

    /// For statistics only: money is counted in satoshis.
    pub fn btc(self) -> f64 {
        self.0 as f64 / PER_BTC as f64
    }

    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.0.checked_sub(other.0).map(Self)
    }
}

impl Add for Sats {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Sats {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Sats {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

impl fmt::Display for Sats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}.{:08} BTC", self.0 / PER_BTC, self.0 % PER_BTC))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_rounded_to_the_satoshi() {
        assert_eq!(Sats::from_btc(0.29), Ok(Sats(29_000_000)));
        assert!(Sats::from_btc(-1.0).is_err() && Sats::from_btc(f64::NAN).is_err());
        assert_eq!(Sats(1_000_000_546).to_string(), "10.00000546 BTC");
    }
}
