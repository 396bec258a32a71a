//! Plain values, which BigQuery and data frames also write as strings.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

use crate::chain::Txid;

/// A string that borrows from the file unless it has escapes.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// A kind of value that can be made from a number or string.
pub trait Scalar: Sized {
    const EXPECTED: &str;

    fn from_number(number: f64) -> Option<Self>;

    fn from_text(text: &str) -> Option<Self> {
        Self::from_number(text.parse().ok()?)
    }
}

impl Scalar for f64 {
    const EXPECTED: &str = "a number";

    fn from_number(number: f64) -> Option<Self> {
        number.is_finite().then_some(number)
    }
}

impl Scalar for u32 {
    const EXPECTED: &str = "a count or position";

    fn from_number(number: f64) -> Option<Self> {
        Some(number as u32).filter(|&whole| f64::from(whole) == number)
    }
}

impl Scalar for u64 {
    const EXPECTED: &str = "a whole number of at most 53 bits";

    fn from_number(number: f64) -> Option<Self> {
        Some(number as u64).filter(|&whole| whole as f64 == number && whole >> 53 == 0)
    }
}

impl Scalar for bool {
    const EXPECTED: &str = "true or false";

    fn from_number(number: f64) -> Option<Self> {
        u32::from_number(number).filter(|&bit| bit <= 1).map(|bit| bit == 1)
    }

    fn from_text(text: &str) -> Option<Self> {
        [false, true]
            .into_iter()
            .zip(["false", "true"])
            .find_map(|(flag, word)| text.eq_ignore_ascii_case(word).then_some(flag))
    }
}

/// Some explorers give an unconfirmed transaction the height -1.
#[derive(Clone, Copy)]
pub struct Height(pub Option<u32>);

impl Scalar for Height {
    const EXPECTED: &str = "a block height";

    fn from_number(number: f64) -> Option<Self> {
        let height = u32::from_number(number);
        (height.is_some() || number == -1.0).then_some(Self(height))
    }
}

#[derive(Clone, Copy)]
pub struct Time(pub Option<i64>);

impl Scalar for Time {
    const EXPECTED: &str = "Unix time or a time such as 2017-01-25 14:03:00 UTC";

    /// Seconds or, as data frames write it, a finer unit. The chain began in 2009, so the size of
    /// the number tells which.
    fn from_number(number: f64) -> Option<Self> {
        let coarser = [1.0, 1e3, 1e6, 1e9].map(|per_second| (number / per_second).round() as i64);
        let seconds = coarser.into_iter().find(|&seconds| seconds <= u32::MAX.into())?;
        Some(Self(Some(seconds).filter(|&seconds| seconds > 0)))
    }

    fn from_text(text: &str) -> Option<Self> {
        if let Ok(number) = text.parse() {
            return Self::from_number(number);
        }
        let pieces = Pieces::parse(text.trim_end_matches(" UTC")).ok()?;
        let offset = pieces.to_numeric_offset().unwrap_or(Offset::UTC);
        let time = offset.to_timestamp(pieces.date().to_datetime(pieces.time()?)).ok()?;
        Self::from_number(time.as_second() as f64)
    }
}

/// A self-hosted mempool gives a coinbase's input an empty txid.
#[derive(Clone, Copy)]
pub struct ParentId(pub Option<Txid>);

impl Scalar for ParentId {
    const EXPECTED: &str = "a txid";

    fn from_number(_: f64) -> Option<Self> {
        None
    }

    fn from_text(text: &str) -> Option<Self> {
        if text.is_empty() { Some(Self(None)) } else { Some(Self(Some(text.parse().ok()?))) }
    }
}

/// A member that may be absent, null, or written as a string.
#[derive(Clone, Copy)]
pub struct Loose<T>(pub Option<T>);

impl<T> Default for Loose<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl Loose<Height> {
    pub fn get(self) -> Option<u32> {
        self.0?.0
    }
}

impl Loose<ParentId> {
    pub fn get(self) -> Option<Txid> {
        self.0?.0
    }
}

impl Loose<Time> {
    pub fn get(self) -> Option<i64> {
        self.0?.0
    }
}

impl<'de, T: Scalar> Deserialize<'de> for Loose<T> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Self(None))
    }
}

impl<T: Scalar> Loose<T> {
    fn require<E: de::Error>(self, value: Option<T>, found: Unexpected) -> Result<Self, E> {
        value.map(|value| Self(Some(value))).ok_or_else(|| E::invalid_value(found, &self))
    }
}

impl<T: Scalar> Visitor<'_> for Loose<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::EXPECTED)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Self, E> {
        self.require(T::from_text(if flag { "true" } else { "false" }), Unexpected::Bool(flag))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self, E> {
        self.require(T::from_number(number as f64), Unexpected::Unsigned(number))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self, E> {
        self.require(T::from_number(number as f64), Unexpected::Signed(number))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self, E> {
        self.require(T::from_number(number), Unexpected::Float(number))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        self.require(T::from_text(text.trim()), Unexpected::Str(text))
    }
}
