//! How numbers, dates, identifiers and foreign text are spelled for people.

use std::borrow::Cow;

use jiff::Timestamp;

/// Foreign text without what could steer a terminal or reorder what it shows. Line breaks stay.
pub fn plain(text: &str) -> Cow<'_, str> {
    replace_controls(text, |c| c != '\n' && steers(c))
}

/// As [`plain`], on one line.
pub fn plain_line(text: &str) -> Cow<'_, str> {
    replace_controls(text, steers)
}

fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn replace_controls(text: &str, unwanted: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&unwanted) {
        return text.into();
    }
    let replace = |c| match c {
        _ if !unwanted(c) => Some(c),
        '\t' | '\n' => Some(' '),
        _ => None,
    };
    text.chars().filter_map(replace).collect()
}

/// A CSV cell that a spreadsheet shows as text, never runs as a formula.
pub fn inert_cell(text: &str) -> Cow<'_, str> {
    match text.trim_start().starts_with(['=', '+', '-', '@']) {
        true => format!("'{text}").into(),
        false => text.into(),
    }
}

/// Only the letters and digits, in lower case: how headings and categories are compared.
pub fn keyword(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: impl TryInto<u64>) -> String {
    let mut digits = number.try_into().unwrap_or(u64::MAX).to_string();
    for at in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// `1 address`, `1,200 addresses`.
pub fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    let after_consonant = |stem: &&str| !stem.ends_with(['a', 'e', 'o']);
    match noun.strip_suffix('y').filter(after_consonant) {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) => format!("{} {stem}ies", grouped(number)),
        None if noun.ends_with(['s', 'x']) || noun.ends_with("ch") => {
            format!("{} {noun}es", grouped(number))
        }
        None => format!("{} {noun}s", grouped(number)),
    }
}

/// Both ends of an address or txid, for places where the whole does not fit.
pub fn abbreviated(identifier: &str) -> Cow<'_, str> {
    let tail = identifier.len().saturating_sub(5);
    match (identifier.get(..8), identifier.get(tail..)) {
        (Some(start), Some(end)) if identifier.len() > 14 => format!("{start}…{end}").into(),
        _ => identifier.into(),
    }
}

/// Unix seconds as `2017-05-12`, in UTC.
pub fn date(seconds: i64) -> String {
    spell_time(seconds, "%Y-%m-%d")
}

/// Unix seconds as `2017-05-12 14:03 UTC`.
pub fn date_time(seconds: i64) -> String {
    spell_time(seconds, "%Y-%m-%d %H:%M UTC")
}

fn spell_time(seconds: i64, pattern: &str) -> String {
    match Timestamp::from_second(seconds) {
        Ok(time) => time.strftime(pattern).to_string(),
        Err(_) => format!("Unix time {seconds}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn foreign_text_cannot_steer_a_terminal() {
        assert_eq!(plain("a\x1b[2J\u{9b}\u{202e}b\r\n\tc"), "a[2Jb\n c");
        assert_eq!(plain_line("a\nb\x07"), "a b");
    }

    #[test]
    fn formulas_stay_text() {
        assert_eq!(inert_cell(" =1+1"), "' =1+1");
        assert_eq!(inert_cell("a=1"), "a=1");
    }

    #[test]
    fn numbers_are_grouped_and_nouns_agree() {
        let spelled = [0, 999, 1000, 123_456, 1_234_567].map(grouped);
        assert_eq!(spelled, ["0", "999", "1,000", "123,456", "1,234,567"]);
        assert_eq!(counted(1, "address"), "1 address");
        assert_eq!(counted(1200, "address"), "1,200 addresses");
        assert_eq!(counted(2, "history"), "2 histories");
        assert_eq!(counted(0, "day"), "0 days");
    }

    #[test]
    fn times_are_utc() {
        assert_eq!(date_time(1_485_388_799), "2017-01-25 23:59 UTC");
    }
}
