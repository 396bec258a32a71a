//! Amounts as the LLM4TG authors spell them, which is as Python prints a float.

use anyhow::{Context, Result};

use crate::chain::Sats;

const DECIMALS: usize = 8;

/// `0`, `1.0`, `0.00588442`, and `5.46e-06` below 0.0001. Never passes through a float.
pub(super) fn write(text: &mut String, Sats(sats): Sats) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(sats);
    match sats {
        0 => text.push('0'),
        1..10_000 => {
            let (first, rest) = digits.trim_end_matches('0').split_at(1);
            let point = if rest.is_empty() { "" } else { "." };
            text.extend([first, point, rest, ["e-08", "e-07", "e-06", "e-05"][digits.len() - 1]]);
        }
        _ => text.extend(with_point(digits)),
    }
}

/// Always with a point, and never with an exponent.
pub(super) fn decimal(Sats(sats): Sats) -> String {
    with_point(itoa::Buffer::new().format(sats)).concat()
}

fn with_point(digits: &str) -> [&str; 4] {
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(DECIMALS));
    match fraction.trim_end_matches('0') {
        "" => [or_zero(whole), ".", "0", ""],
        figures => [or_zero(whole), ".", &"0000000"[..DECIMALS - fraction.len()], figures],
    }
}

fn or_zero(digits: &str) -> &str {
    if digits.is_empty() { "0" } else { digits }
}

/// Rounds to the satoshi, which drops the noise of summed floats.
pub(super) fn read(text: &str) -> Result<Sats> {
    // A float cannot hold every sum above 90 million BTC, which busy addresses have received.
    let exact = bitcoin::Amount::from_str_in(text, bitcoin::Denomination::Bitcoin);
    let rounded = || Sats::from_btc(text.parse().ok()?).ok();
    let sats = exact.ok().map(|amount| Sats(amount.to_sat())).or_else(rounded);
    sats.with_context(|| format!("`{text:.40}` is not an amount in BTC"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_spelled_as_python_spells_them() {
        for (sats, spelled) in [
            (0, "0"),
            (1, "1e-08"),
            (546, "5.46e-06"),
            (1010, "1.01e-05"),
            (9999, "9.999e-05"),
            (10_000, "0.0001"),
            (29_000_000, "0.29"),
            (5_100_000_000, "51.0"),
            (1_786_713_037, "17.86713037"),
            (9_999_999_999_999_999, "99999999.99999999"),
        ] {
            let mut text = String::new();
            write(&mut text, Sats(sats));
            assert_eq!((text.as_str(), read(spelled).unwrap()), (spelled, Sats(sats)));
        }
    }

    #[test]
    fn float_noise_is_dropped_and_impossible_amounts_are_refused() {
        assert_eq!(read("0.07407391999999999").unwrap(), Sats(7_407_392));
        assert!(["-1", "nan", "inf", "1,5", ""].iter().all(|text| read(text).is_err()));
    }
}
