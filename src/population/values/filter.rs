//! Conditions on rows, which take numbers as numbers and dates as dates.

use std::cmp::Ordering;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::cell::Cell;
use super::date::{Moment, parse_date};
use super::number::{Number, parse_number};
use crate::population::options::{DateOrder, Decimal, ReadOptions};
use crate::text::{Error, FieldPath, Result, bracketed_list, json_list, readable, scalar_text, shell_word};

/// One `--where` condition.
#[derive(Clone, Debug)]
pub struct Filter {
    pub field: FieldPath,
    test: Test,
    is_negated: bool,
    target: String,
    folded: String,
    number: Option<Number>,
    /// The target as a date, with the day first and with the month first.
    moments: Option<[Moment; 2]>,
    decimal: Option<Decimal>,
    date_order: Option<DateOrder>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Test {
    /// Stops at text such as `bug, ui`, of which the target is one item.
    Equals,
    /// Takes such text as one value.
    EqualsWhole,
    Contains,
    /// The outcomes of comparing a row's value with the target that let the row pass.
    Compares(&'static [Ordering]),
}

/// Longer signs come first, since they start with the shorter. Those with `!` are negated.
const SIGNS: [(&str, Test); 10] = [
    ("!==", Test::EqualsWhole),
    ("!=", Test::Equals),
    ("!~", Test::Contains),
    ("<=", Test::Compares(&[Ordering::Less, Ordering::Equal])),
    (">=", Test::Compares(&[Ordering::Greater, Ordering::Equal])),
    ("==", Test::EqualsWhole),
    ("=", Test::Equals),
    ("~", Test::Contains),
    ("<", Test::Compares(&[Ordering::Less])),
    (">", Test::Compares(&[Ordering::Greater])),
];

impl Filter {
    /// The field that a condition tests.
    pub fn field_of(condition: &str) -> Result<FieldPath> {
        split(condition).map(|(field, ..)| field)
    }

    pub fn parse(condition: &str, options: &ReadOptions) -> Result<Self> {
        let (field, (sign, mut test), target) = split(condition)?;
        if test == Test::Equals && options.edition.is_first() {
            test = Test::EqualsWhole;
        }
        // The target is typed by hand, so it need not be written as the file's numbers are.
        let number = parse_number(target, None).or_else(|_| parse_number(target, options.decimal));
        if let Test::Compares(_) = test {
            parse_date(target, options.date_order)?;
            if Number::is_one(target) {
                number.clone()?;
            }
        }
        Ok(Self {
            field,
            test,
            is_negated: sign.starts_with('!'),
            target: target.to_owned(),
            folded: fold(target),
            number: number.ok(),
            moments: readings(target, options.date_order),
            decimal: options.decimal,
            date_order: options.date_order,
        })
    }

    /// Whether it names rows to remove, and so is most likely misspelt if it removes none.
    pub fn is_negated(&self) -> bool {
        self.is_negated
    }

    /// Whether a row with this value passes. An absent value equals the empty target and is in no range.
    pub fn keeps(&self, cell: Option<&Cell>) -> Result<bool> {
        let holds = match (cell, self.test) {
            (None, Test::Compares(_)) => false,
            (None, _) => self.target.is_empty(),
            (Some(cell), Test::Equals | Test::EqualsWhole) => self.equals(cell)?,
            (Some(cell), Test::Contains) => self.is_contained_in(&cell.text),
            (Some(cell), Test::Compares(passes)) => passes.contains(&self.compare(cell)?),
        };
        Ok(holds != self.is_negated)
    }

    fn is_target(&self, text: &str) -> bool {
        if text.is_ascii() { text.eq_ignore_ascii_case(&self.folded) } else { fold(text) == self.folded }
    }

    /// Letter case does not count, and a list equals each of its items.
    fn equals(&self, cell: &Cell) -> Result<bool> {
        if self.is_target(&cell.text) {
            return Ok(true);
        }
        if let Some(items) = json_list(&cell.text) {
            return Ok(items.iter().filter_map(scalar_text).any(|item| self.is_target(item))
                || (items.is_empty() && self.target.is_empty()));
        }
        if let Some(targets) = self.moments
            && let Some(found) = readings(&cell.text, self.date_order)
        {
            let [day_first, month_first] = [0, 1].map(|order| against(found[order], targets[order]).is_eq());
            if day_first != month_first {
                parse_date(&self.target, None)?;
                parse_date(&cell.text, None)?;
            }
            return Ok(day_first);
        }
        if self.test == Test::Equals && self.is_item_of(&cell.text) {
            return Err(self.list_in_doubt(&cell.text));
        }
        // `007` is a code, and not the number 7.
        let is_code = |text: &str| matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let is_number = self.number.is_some() && !is_code(&self.target) && !is_code(&cell.text);
        Ok(is_number && cell.number(self.decimal).ok() == self.number)
    }

    fn is_item_of(&self, text: &str) -> bool {
        if self.target.is_empty() || text.len() <= self.target.len() {
            return false;
        }
        match bracketed_list(text) {
            Some(items) => items.iter().any(|item| self.is_target(item)),
            None => {
                text.split([',', ';', '|']).any(|item| self.is_target(item.trim())) && !Number::is_one(text)
            }
        }
    }

    #[cold]
    fn list_in_doubt(&self, text: &str) -> Error {
        let not = if self.is_negated { "!" } else { "" };
        let [contains, whole] =
            ["~", "=="].map(|sign| shell_word(format!("{}{not}{sign}{}", self.field, self.target)));
        let start: String = text.chars().take(80).collect();
        Error::new(format!(
            "`{}` is `{start}` here, which may be a list that holds `{}`",
            self.field, self.target
        ))
        .hint(format!("give --where {contains} to match any value that contains it"))
        .hint(format!("give --where {whole} to match only the whole value"))
    }

    /// In a list, each item is searched as its own text, without JSON's quotes and escapes.
    fn is_contained_in(&self, text: &str) -> bool {
        let contains = |text: &str| fold(text).contains(&self.folded);
        match json_list(text) {
            Some(items) => items.iter().any(|item| contains(&readable(item))),
            None => contains(text),
        }
    }

    fn compare(&self, cell: &Cell) -> Result<Ordering> {
        let advise = |error: Error| {
            error.hint(format!("to leave such rows out, put --where '{}!=VALUE' first", self.field))
        };
        if let Some(number) = self.number {
            return Ok(cell.number(self.decimal).map_err(advise)?.cmp(&number));
        }
        let Some([moment, _]) = self.moments else { return Ok(fold(&cell.text).cmp(&self.folded)) };
        let no_date =
            || advise(Error::new(format!("`{}` is not a date, as `{}` is", cell.text, self.target)));
        Ok(against(parse_date(&cell.text, self.date_order)?.ok_or_else(no_date)?, moment))
    }
}

/// The field, the sign and the target.
fn split(condition: &str) -> Result<(FieldPath, (&'static str, Test), &str)> {
    let sign_at = |(at, _)| {
        let sign = SIGNS.into_iter().find(|(sign, _)| condition[at..].starts_with(sign))?;
        Some((FieldPath::from(&condition[..at]), sign, condition[at + sign.0.len()..].trim()))
    };
    let parts = condition.char_indices().find_map(sign_at);
    parts.filter(|(field, ..)| !field.as_str().is_empty()).ok_or_else(|| {
        Error::usage(format!("`{condition}` is not a condition"))
            .hint("write FIELD=VALUE, or use !=, ~, <, <=, > or >=; quote it, as in --where 'units>=100'")
    })
}

/// A date with the day first and with the month first. They differ only where its order is in doubt.
fn readings(text: &str, order: Option<DateOrder>) -> Option<[Moment; 2]> {
    if let Some(order) = order {
        return Moment::read(text, order).map(|moment| [moment; 2]);
    }
    let day_first = Moment::read(text, DateOrder::DayFirst);
    let month_first = Moment::read(text, DateOrder::MonthFirst);
    Some([day_first.or(month_first)?, month_first.or(day_first)?])
}

/// A target that is a date alone equals every moment of its day.
fn against(found: Moment, target: Moment) -> Ordering {
    let unit = if target.whole_day { Moment::DAY } else { 1 };
    found.nanoseconds.div_euclid(unit).cmp(&target.nanoseconds.div_euclid(unit))
}

fn fold(text: &str) -> String {
    let is_composed = text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes;
    if is_composed { text.to_lowercase() } else { text.nfc().collect::<String>().to_lowercase() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept<'a>(condition: &str, values: &[&'a str]) -> Vec<&'a str> {
        let filter = Filter::parse(condition, &ReadOptions::default()).unwrap();
        let cell = |text: &'a str| (!text.is_empty()).then(|| Cell { text: text.into(), typed: false });
        values.iter().copied().filter(|text| filter.keeps(cell(text).as_ref()).unwrap()).collect()
    }

    #[test]
    fn numbers_compare_as_numbers_and_codes_as_text() {
        assert_eq!(kept("n >= 10", &["9", "10.0", "1e2", ""]), ["10.0", "1e2"]);
        assert_eq!(kept("n=7", &["7", "7.0", "007", "x"]), ["7", "7.0"]);
    }

    #[test]
    fn a_date_stands_for_its_whole_day() {
        let times = ["2024-03-14T23:59:00Z", "15/03/2024", "2024-03-15T01:00+02:00", "9 Mar 2024"];
        assert_eq!(kept("t<=2024-03-14", &times), [times[0], times[2], times[3]]);
        assert_eq!(kept("t=2024-03-15", &times), [times[1]]);
    }

    #[test]
    fn equality_ignores_case_and_looks_inside_lists() {
        let values = ["Bug", r#"["ui","bug"]"#, "bugs", ""];
        assert_eq!(kept("l=bug", &values), values[..2]);
        assert_eq!(kept("l!=bug", &values), values[2..]);
        assert_eq!(kept("l=", &values), [""]);
    }

    fn refusal(condition: &str, text: &str) -> String {
        let filter = Filter::parse(condition, &ReadOptions::default()).unwrap();
        filter.keeps(Some(&Cell { text: text.into(), typed: false })).unwrap_err().brief()
    }

    #[test]
    fn text_that_may_be_a_list_needs_a_sign_that_says_which() {
        let values = ["Bug", "UI, BUG", "['bug', 'db']", "idea", ""];
        assert!(refusal("l=bug", values[1]).contains("l~bug"));
        assert!(refusal("l!=bug", values[2]).contains("l!~bug"));
        assert_eq!(kept("l~bug", &values), values[..3]);
        assert_eq!(kept("l!~bug", &values), values[3..]);
        assert_eq!(kept("l==bug", &values), values[..1]);
        assert_eq!(kept("n=5", &["1,5", "5"]), ["5"]);
    }

    #[test]
    fn the_order_of_a_date_is_asked_for_only_where_it_decides() {
        assert_eq!(kept("sku=10-11-12", &["10-11-12", "11-10-12", "ab-11-12"]), ["10-11-12"]);
        assert!(refusal("day=01/02/2024", "2024-02-01").contains("--date-order"));
    }
}
