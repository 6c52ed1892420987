//! Numbers as people write them, read exactly.

use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;

use crate::population::options::Decimal;
use crate::text::{Error, Result};

/// `digits` times ten to the power `exponent`, with no trailing zero in `digits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    digits: i128,
    exponent: i32,
}

/// More significant digits than these are dropped.
const PRECISION: u32 = 36;

/// Reads `1234.5`, `1,234.5`, `1.234,5`, `1 234,5`, `1.2e3` and the like. Where the `decimal` mark
/// is not given, `1.234` has a decimal point and `1,234` is refused as ambiguous.
pub fn parse_number(text: &str, decimal: Option<Decimal>) -> Result<Number> {
    let read = |mark| Number::read(text, mark);
    let number = match decimal {
        Some(mark) => read(mark),
        None if !text.contains(',') => read(Decimal::Point).or_else(|| read(Decimal::Comma)),
        None => match (read(Decimal::Point), read(Decimal::Comma)) {
            (Some(_), Some(_)) => return Err(ambiguous(text)),
            (point, comma) => point.or(comma),
        },
    };
    number.ok_or_else(|| {
        let shown: String = text.chars().take(60).collect();
        match decimal {
            Some(mark) if Number::is_one(text) => {
                Error::new(format!("`{shown}` is not a number with a decimal {mark}"))
                    .hint("write every number the same way, and give --decimal point or --decimal comma")
            }
            _ => Error::new(format!("`{shown}` is not a number")),
        }
    })
}

pub fn ambiguous(text: &str) -> Error {
    Error::new(format!("the mark in `{text}` could set off either thousands or decimals"))
        .hint("say which is the decimal mark: --decimal point or --decimal comma")
}

impl Number {
    fn new(mut digits: i128, mut exponent: i32) -> Self {
        // Division of 128 bits is slow, and ordinary numbers fit in 64.
        let ends_in_zero =
            |digits: i128| i64::try_from(digits).map_or_else(|_| digits % 10 == 0, |small| small % 10 == 0);
        while digits != 0 && ends_in_zero(digits) {
            (digits, exponent) = (digits / 10, exponent + 1);
        }
        Self { digits, exponent: if digits == 0 { 0 } else { exponent } }
    }

    /// The number that `text` is under one decimal mark.
    pub fn read(text: &str, decimal: Decimal) -> Option<Self> {
        if text.is_ascii() {
            return Self::read_ascii(text.as_bytes().trim_ascii(), decimal);
        }
        // NFKC turns full-width digits and no-break spaces into plain ones, but also `²` into `2`.
        let plain = |c: char| match c {
            '−' => Some('-'),
            '’' => Some('\''),
            _ if c.is_ascii() || c.is_whitespace() || ('！'..='～').contains(&c) => c.nfkc().next(),
            _ => None,
        };
        Self::read_ascii(
            text.chars().map(plain).collect::<Option<String>>()?.as_bytes().trim_ascii(),
            decimal,
        )
    }

    /// Whether `text` is a number under either mark.
    pub fn is_one(text: &str) -> bool {
        Self::read(text, Decimal::Point).or_else(|| Self::read(text, Decimal::Comma)).is_some()
    }

    fn read_ascii(text: &[u8], decimal: Decimal) -> Option<Self> {
        let (sign, text) = match text {
            [b'-', rest @ ..] => (-1, rest),
            [b'+', rest @ ..] | rest => (1, rest),
        };
        let (point, thousands) = if decimal == Decimal::Point { (b'.', b',') } else { (b',', b'.') };
        let (text, power) = match text.iter().position(|byte| matches!(byte, b'e' | b'E')) {
            Some(at) => (&text[..at], str::from_utf8(&text[at + 1..]).ok()?.parse::<i16>().ok()?),
            None => (text, 0),
        };
        let (whole, fraction) = match text.iter().position(|&byte| byte == point) {
            Some(at) => (&text[..at], &text[at + 1..]),
            None => (text, &[][..]),
        };
        let sound = is_grouped(whole, thousands) && fraction.iter().all(u8::is_ascii_digit);
        if !sound || (whole.is_empty() && fraction.is_empty()) || text.len() > 1000 {
            return None;
        }
        let mut digits = 0;
        let mut exponent = i32::from(power) - fraction.len() as i32;
        for digit in whole.iter().chain(fraction).filter(|byte| byte.is_ascii_digit()) {
            if digits < 10_i128.pow(PRECISION - 1) {
                digits = digits * 10 + i128::from(digit - b'0');
            } else {
                exponent += 1;
            }
        }
        let number = Self::new(sign * digits, exponent);
        (exponent < 250 || number.to_f64().is_finite()).then_some(number)
    }

    pub fn to_f64(self) -> f64 {
        format!("{}e{}", self.digits, self.exponent).parse().expect("digits and an exponent make a float")
    }

    pub fn is_negative(self) -> bool {
        self.digits < 0
    }

    /// The size in billionths, to the nearest but never 0 unless the number is. `None` if too large.
    pub fn billionths(self) -> Option<u128> {
        let digits = self.digits.unsigned_abs();
        let shift = self.exponent + 9;
        let scale = 10_u128.checked_pow(shift.unsigned_abs());
        if shift >= 0 {
            return digits.checked_mul(scale?);
        }
        Some(scale.map_or(0, |scale| (digits + scale / 2) / scale).max(1))
    }
}

/// Whether `whole` is plain digits, or digits in groups of three (or of two, as in India) with one
/// mark between them.
fn is_grouped(whole: &[u8], thousands: u8) -> bool {
    let Some(&mark) = whole.iter().find(|byte| !byte.is_ascii_digit()) else { return true };
    let groups: Vec<&[u8]> = whole.split(|&byte| byte == mark).collect();
    let [first, middle @ .., last] = &groups[..] else { return false };
    let all_of = |size| middle.iter().all(|group| group.len() == size);
    [thousands, b' ', b'\''].contains(&mark)
        && groups.iter().all(|group| group.iter().all(u8::is_ascii_digit))
        && matches!(first, [b'1'..=b'9', ..])
        && last.len() == 3
        && ((first.len() <= 3 && all_of(3)) || (first.len() <= 2 && all_of(2)))
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        // The power of ten, then the digits padded to one length.
        let size = |number: &Self| {
            let length = number.digits.unsigned_abs().checked_ilog10().map_or(0, |log| log + 1);
            let padded = number.digits * 10_i128.pow(PRECISION - length);
            let sign = number.digits.signum() as i32;
            (sign, sign * (number.exponent + length as i32), padded)
        };
        size(self).cmp(&size(other))
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        parse_number(text, None).unwrap()
    }

    #[test]
    fn every_usual_spelling_gives_the_same_number() {
        let spellings =
            ["123456.5", " +123,456.50 ", "123.456,5", "123\u{202f}456,5", "123’456.5", "1,23,456.5"];
        for text in spellings.into_iter().chain(["1.234565E+5", "１２３４５６.５"]) {
            assert_eq!(number(text).to_f64(), 123_456.5, "{text}");
        }
        assert_eq!(number("−0,125").to_f64(), -0.125);
    }

    #[test]
    fn an_ambiguous_comma_needs_the_decimal_mark() {
        assert!(parse_number("1,234", None).unwrap_err().to_string().contains("--decimal"));
        assert_eq!(parse_number("1,234", Some(Decimal::Point)).unwrap().to_f64(), 1234.0);
        assert_eq!(parse_number("1,234", Some(Decimal::Comma)).unwrap().to_f64(), 1.234);
    }

    #[test]
    fn other_text_is_no_number() {
        for text in
            ["", ".", "-", "NaN", "inf", "1e999", "12 34", "1,2,3", "5 kg", "10²", "1.2.3", "0x10", "e5"]
        {
            assert!(parse_number(text, None).is_err(), "{text}");
        }
    }

    #[test]
    fn nine_places_are_exact_and_a_positive_number_stays_positive() {
        let billionths = ["0.1", "1.0000000015", "1e-300", "0", "1e40"].map(|text| number(text).billionths());
        assert_eq!(billionths, [Some(100_000_000), Some(1_000_000_002), Some(1), Some(0), None]);
    }

    #[test]
    fn order_is_exact_beyond_a_float() {
        let rising =
            ["-1e3", "-20", "-3", "-0.5", "0", "1e-20", "9", "10", "9007199254740992", "9007199254740993"];
        assert!(rising.map(number).is_sorted_by(|a, b| a < b));
    }
}
