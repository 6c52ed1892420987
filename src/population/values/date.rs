//! Dates and times as trackers, spreadsheets and people write them.

use jiff::civil::{Date, DateTime, Time};

use crate::population::options::DateOrder;
use crate::text::{Error, Result};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// A point in time. One that names no zone is taken as UTC, so that no result depends on the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// Since the start of 1970 in UTC.
    pub nanoseconds: i128,
    /// Whether it was a date alone, which stands for its whole day.
    pub whole_day: bool,
}

/// The moment that `text` names, or `None` if it is no date. Fails on `01/02/2024` without an `order`.
pub fn parse_date(text: &str, order: Option<DateOrder>) -> Result<Option<Moment>> {
    if let Some(order) = order {
        return Ok(Moment::read(text, order));
    }
    match (Moment::read(text, DateOrder::DayFirst), Moment::read(text, DateOrder::MonthFirst)) {
        (Some(day_first), Some(month_first)) if day_first != month_first => {
            Err(Error::new(format!("`{text}` could have either the day or the month first"))
                .hint("say which: --date-order dmy or --date-order mdy"))
        }
        (day_first, month_first) => Ok(day_first.or(month_first)),
    }
}

impl Moment {
    pub const DAY: i128 = 86_400_000_000_000;

    pub fn read(text: &str, order: DateOrder) -> Option<Self> {
        if text.len() > 100 {
            return None;
        }
        // JavaScript ends a date with its zone's name in brackets.
        let text = text.split('(').next()?.trim();
        let clock =
            text.find(':').map(|colon| text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let (day, clock) = text.split_at(clock.unwrap_or(text.len()));
        let (time, offset) = if clock.is_empty() { (Time::midnight(), 0) } else { time(clock)? };
        let since =
            date(day, order)?.to_datetime(time).duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0));
        Some(Self {
            nanoseconds: since.as_nanos() - i128::from(offset) * 1_000_000_000,
            whole_day: clock.is_empty(),
        })
    }
}

fn date(text: &str, order: DateOrder) -> Option<Date> {
    let mut numbers = [(0, 0); 3];
    let mut count = 0;
    let mut month = None;
    for part in text.split([' ', '-', '/', '.', ',', '\u{a0}']).filter(|part| !part.is_empty()) {
        let (digits, word) = part.split_at(part.bytes().take_while(u8::is_ascii_digit).count());
        let is = |name: &&str| {
            word.len() >= 3 && name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        if !digits.is_empty() {
            *numbers.get_mut(count)? = (digits.parse::<i16>().ok()?, digits.len());
            count += 1;
        }
        if let Some(position) = MONTHS.iter().position(is) {
            month = Some(position as i16 + 1);
        } else if !["", "T", "t", "at", "st", "nd", "rd", "th"].contains(&word) && !WEEKDAYS.iter().any(is) {
            return None;
        }
    }
    // `2.1.39` is a version, where `02.01.39` is a date.
    let lengths = numbers.map(|(_, length)| length);
    if month.is_none() && text.contains('.') && lengths.contains(&1) && !lengths.contains(&4) {
        return None;
    }
    let (year, month, day) = match (month, &numbers[..count]) {
        (Some(month), &[year @ (_, 4), day] | &[day, year]) => (year, month, day.0),
        (None, &[year @ (_, 4), month, day]) => (year, month.0, day.0),
        (None, &[day, month, year]) if order == DateOrder::DayFirst => (year, month.0, day.0),
        (None, &[month, day, year]) => (year, month.0, day.0),
        _ => return None,
    };
    // Two digits follow POSIX: 69 to 99 are in the twentieth century.
    let year = match year {
        (year, 4) => year,
        (year, 2) => year + if year < 69 { 2000 } else { 1900 },
        _ => return None,
    };
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
}

/// A time of day, and its zone's offset in seconds.
fn time(text: &str) -> Option<(Time, i32)> {
    let (clock, rest) =
        text.split_at(text.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b':' | b'.')).count());
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, ""));
    let mut parts = clock.split(':').map(|part| part.parse::<i8>().ok());
    let mut hour = parts.next()??;
    let minute = parts.next()??;
    let second = parts.next().unwrap_or(Some(0))?;
    let digits = fraction.bytes().chain(std::iter::repeat(b'0')).take(9);
    let nanosecond = digits
        .map(|digit| char::from(digit).to_digit(10))
        .try_fold(0, |sum, digit| Some(sum * 10 + digit? as i32))?;

    let mut zone = rest.trim();
    for word in ["am", "pm", "z", "utc", "gmt"] {
        if zone.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word)) {
            zone = zone[word.len()..].trim_start();
            match word {
                "am" if hour <= 12 => hour %= 12,
                "pm" if hour <= 12 => hour = hour % 12 + 12,
                _ => {}
            }
        }
    }
    Some((Time::new(hour, minute, second, nanosecond).ok()?, offset(zone.trim_end_matches(" UTC"))?))
}

fn offset(zone: &str) -> Option<i32> {
    let (sign, digits) = match zone.split_at_checked(1) {
        None => return zone.is_empty().then_some(0),
        Some(("+", digits)) => (1, digits),
        Some(("-", digits)) => (-1, digits),
        Some(_) => return None,
    };
    let (hours, minutes) = digits.split_once(':').or(digits.split_at_checked(2)).unwrap_or((digits, ""));
    let minutes = if minutes.is_empty() { 0 } else { minutes.parse::<u8>().ok()? };
    Some(sign * (i32::from(hours.parse::<u8>().ok()?) * 3600 + i32::from(minutes) * 60))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(text: &str, order: Option<DateOrder>) -> Option<i128> {
        parse_date(text, order).unwrap().map(|moment| moment.nanoseconds / 1_000_000_000)
    }

    #[test]
    fn every_usual_spelling_gives_the_same_moment() {
        for text in [
            "2024-03-14T15:05:00Z",
            "2024-03-14 15:05:00.250",
            "2024-03-14T20:35:00+05:30",
            "2024-03-14 11:05 -0400",
            "2024/3/14 15:05",
            "14.03.2024 15:05",
            "3/14/2024 3:05 PM",
            "14/Mar/24 3:05 PM",
            "March 14th, 2024 at 3:05pm",
            "Thu, 14 Mar 2024 15:05:00 GMT",
            "Thu Mar 14 2024 16:05:00 GMT+0100 (Central European Standard Time)",
        ] {
            // date -u -d '2024-03-14 15:05' +%s
            assert_eq!(seconds(text, None), Some(1_710_428_700), "{text}");
        }
    }

    #[test]
    fn an_ambiguous_date_needs_its_order() {
        assert!(parse_date("01/02/1970", None).unwrap_err().to_string().contains("--date-order"));
        assert_eq!(seconds("01/02/1970", Some(DateOrder::MonthFirst)), Some(86_400));
        assert_eq!(seconds("01/02/1970", Some(DateOrder::DayFirst)), Some(31 * 86_400));
    }

    #[test]
    fn other_text_is_no_date() {
        for text in ["", "leg", "2.1.39", "2024-02-30", "12:30", "May", "2024-03-14 25:00", "run 3-14-2024"] {
            assert_eq!(seconds(text, None), None, "{text}");
        }
    }
}
