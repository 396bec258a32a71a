use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

/// How to read `01/02/2024`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// What a text can mean as a date, under each order.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Readings {
    day_first: Option<Date>,
    month_first: Option<Date>,
}

impl Readings {
    pub fn of(text: &str) -> Self {
        let text = text.trim();
        if text.is_empty() {
            return Self::default();
        }
        if let Some(date) = unmistakable(text) {
            return Self { day_first: Some(date), month_first: Some(date) };
        }
        let text = without_time(text).replace('-', "/");
        Self {
            day_first: spelled(&text, &["%d/%m/%y", "%d/%m/%Y"]),
            month_first: spelled(&text, &["%m/%d/%y", "%m/%d/%Y"]),
        }
    }

    pub fn is_ambiguous(self) -> bool {
        self.day_first.zip(self.month_first).is_some_and(|(one, other)| one != other)
    }

    /// The order that this date proves its column to have.
    pub fn order(self) -> Option<DateOrder> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(DateOrder::DayFirst),
            (None, Some(_)) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    /// Never a guess.
    pub fn date(self, order: Option<DateOrder>) -> Option<Date> {
        match order {
            _ if !self.is_ambiguous() => self.day_first.or(self.month_first),
            Some(DateOrder::DayFirst) => self.day_first,
            Some(DateOrder::MonthFirst) => self.month_first,
            None => None,
        }
    }
}

fn unmistakable(text: &str) -> Option<Date> {
    const NUMERIC: [&str; 5] = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%y", "%d.%m.%Y"];
    const WORDED: [&str; 7] =
        ["%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%y", "%d-%b-%Y", "%B %d %Y"];
    let unix = || Timestamp::from_second(text.parse().ok().filter(|_| text.len() == 10)?).ok();
    (text.parse().ok().or_else(unix))
        .map(|instant: Timestamp| TimeZone::UTC.to_datetime(instant).date())
        .or_else(|| text.parse().ok().filter(is_plausible))
        .or_else(|| spelled(without_time(text), &NUMERIC))
        .or_else(|| spelled(text, &WORDED))
        .or_else(|| spreadsheet_serial(text))
}

/// The number that a spreadsheet shows for a date whose format was lost; 39,814 is 2009-01-01.
fn spreadsheet_serial(text: &str) -> Option<Date> {
    let days: i32 = text.parse().ok().filter(|days| (39_814..60_000).contains(days))?;
    Date::constant(1899, 12, 30).checked_add(jiff::Span::new().days(days)).ok()
}

fn without_time(text: &str) -> &str {
    text.split([' ', 'T', ',']).next().unwrap_or(text)
}

fn spelled(text: &str, patterns: &[&str]) -> Option<Date> {
    patterns.iter().find_map(|pattern| Date::strptime(pattern, text).ok().filter(is_plausible))
}

/// Keeps a day or a short year from being read as a year.
fn is_plausible(date: &Date) -> bool {
    date.year() >= 1900
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_usual_spelling_gives_the_date() {
        for text in [
            "2021-11-14",
            "20211114",
            "2021-11-14 10:00:00",
            "2021-11-15T01:00:00+03:00",
            "2021/11/14",
            "14.11.2021",
            "14.11.21",
            "14/11/2021 10:00",
            "11/14/21",
            "14-11-2021",
            "14-Nov-21",
            "14 November 2021",
            "Nov 14, 2021",
            "1636880000",
            "44514",
        ] {
            assert_eq!(Readings::of(text).date(None), Some(Date::constant(2021, 11, 14)), "{text}");
        }
    }

    #[test]
    fn an_ambiguous_date_needs_an_order() {
        let readings = Readings::of("1/2/2024");
        assert_eq!(readings.date(None), None);
        assert_eq!(readings.date(Some(DateOrder::DayFirst)), Some(Date::constant(2024, 2, 1)));
    }
}
