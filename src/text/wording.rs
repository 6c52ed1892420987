//! Numbers, lists and commands as they stand in a sentence.

use std::borrow::Cow;
use std::fmt::Display;

/// A whole number with commas: `32,525`.
pub fn thousands(number: impl Display) -> String {
    let digits = number.to_string();
    let mut grouped = String::new();
    for (position, digit) in digits.chars().enumerate() {
        let after_digit = grouped.ends_with(|c: char| c.is_ascii_digit());
        if after_digit && (digits.len() - position).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// A count and its regular noun: `1 card`, `1,200 cards`.
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = thousands(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// A fraction as a percentage with one decimal: `86.2%`.
pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", fraction * 100.0)
}

/// `a, b and c`, with `conjunction` before the last item.
pub fn listed(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// As [`listed`], but a long list is cut to its first few items and a count of the rest.
pub fn some_of(items: impl IntoIterator<Item = impl Display>) -> String {
    const MOST_ITEMS: usize = 10;
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(MOST_ITEMS).map(|item| item.to_string()).collect();
    let rest = items.count();
    if rest > 0 {
        shown.push(format!("{} more", thousands(rest)));
    }
    listed(shown, "and")
}

/// A flag and its value, in a command that we print for the user to run.
pub fn shell_flag(flag: &str, value: impl Display) -> String {
    let value = value.to_string();
    let joiner = if value.starts_with('-') { '=' } else { ' ' };
    format!("{flag}{joiner}{}", shell_word(value))
}

/// One argument of a command that we print for the user to run.
pub fn shell_word(word: impl Display) -> String {
    let word = word.to_string().replace('\0', "");
    shlex::try_quote(&word).map(Cow::into_owned).expect("only NUL cannot be quoted")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_read_well() {
        assert_eq!([counted(1, "card"), counted(1_234_567, "card")], ["1 card", "1,234,567 cards"]);
        assert_eq!(thousands(-123), "-123");
        assert_eq!(listed(["a", "b", "c"], "or"), "a, b or c");
        assert_eq!(some_of(1..=1210), "1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 1,200 more");
        assert_eq!(shell_word("my study; rm"), "'my study; rm'");
    }
}
