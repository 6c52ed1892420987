//! The parsers of what users type, on the command line and in the new-study form alike.

use std::path::Path;

use super::values::Alias;
use crate::codebook::Kind;
use crate::population::{Decimal, Source, parse_number};
use crate::study::{JoinSpec, Quota, SampleSize};
use crate::text::{FieldList, FieldPath};

/// The error says what was expected.
pub type Parsed<T> = Result<T, &'static str>;

/// A number for the whole population, or for the stratum of that name.
pub type ForStratum<T> = (Option<String>, T);

fn number(text: &str) -> Option<f64> {
    let number = parse_number(text.trim(), None).or_else(|_| parse_number(text.trim(), Some(Decimal::Point)));
    number.ok().map(|number| number.to_f64())
}

pub fn count(text: &str) -> Parsed<u64> {
    let whole = number(text).filter(|count| (1.0..=1e15).contains(count) && count.fract() == 0.0);
    whole.map(|count| count as u64).ok_or("expected a whole number from 1")
}

pub fn percentage(text: &str) -> Parsed<f64> {
    number(text.trim().trim_start_matches('±').trim_end_matches('%'))
        .ok_or("expected a percentage, such as 30")
}

pub fn seed(text: &str) -> Parsed<u64> {
    text.trim().parse().map_err(|_| "a seed is a whole number")
}

/// `160`, a margin as `5%`, `every 9`, or `all`, which gives `None`.
pub fn sample_size(text: &str) -> Parsed<Option<SampleSize>> {
    let text = text.trim().to_lowercase();
    let size = match text.strip_prefix("every") {
        _ if text == "all" => return Ok(None),
        Some(step) => count(step.trim_end_matches(char::is_alphabetic)).map(SampleSize::Every),
        None if text.contains(['%', '±']) => percentage(&text).map(SampleSize::Margin),
        None => count(&text).map(SampleSize::Hits),
    };
    size.map(Some).map_err(|_| "expected a number of cards, a margin as 5%, every 9, or all")
}

/// A value may hold `=` and a number cannot, so the last one divides them.
pub fn quota(text: &str) -> Parsed<(String, Quota)> {
    let (value, quota) =
        text.rsplit_once('=').ok_or("expected a stratum and its quota, as in leg=40 or leg=all")?;
    Ok((value.trim().to_owned(), quota.parse()?))
}

pub fn rule(text: &str) -> Parsed<(String, FieldPath)> {
    let (question, field) =
        text.split_once('=').ok_or("expected a question and a field, as in class=rule")?;
    Ok((question.trim().to_owned(), field.into()))
}

pub fn alias(text: &str) -> Parsed<Alias> {
    let (from, to) = text.rsplit_once('=').ok_or("expected a value and its option, as in waiting=poll")?;
    Ok((from.trim().to_owned(), to.trim().to_owned()))
}

/// `FILE`, or `KEY=FILE`.
pub fn join(text: &str) -> Parsed<JoinSpec<Source>> {
    Ok(match text.split_once('=') {
        Some((key, file)) if !Path::new(text).exists() => {
            JoinSpec { file: Source::path(file), key: FieldList::from(key).fields().to_vec() }
        }
        _ => JoinSpec { file: Source::path(text), key: Vec::new() },
    })
}

/// A question's id, and its name in the files.
pub fn question(text: &str) -> Parsed<(String, String)> {
    let (id, name) = text.split_once('=').unwrap_or((text, text));
    if id.trim().is_empty() || name.trim().is_empty() {
        return Err("expected QUESTION or QUESTION=NAME");
    }
    Ok((id.trim().to_owned(), name.trim().to_owned()))
}

pub fn question_type(text: &str) -> Parsed<(String, Kind)> {
    const EXPECTED: &str =
        "expected a question and one of choice, scale, labels, flag, number and text, as in tags=labels";
    let (id, kind) = text.split_once('=').ok_or(EXPECTED)?;
    Ok((
        id.trim().to_owned(),
        serde_json::from_value(kind.trim().to_lowercase().into()).map_err(|_| EXPECTED)?,
    ))
}

fn for_stratum(text: &str) -> ForStratum<&str> {
    text.rsplit_once('=').map_or((None, text), |(name, number)| (Some(name.trim().to_owned()), number))
}

pub fn population_size(text: &str) -> Parsed<ForStratum<u64>> {
    let (stratum, rows) = for_stratum(text);
    Ok((stratum, count(rows)?))
}

pub fn population_weight(text: &str) -> Parsed<ForStratum<f64>> {
    let (stratum, weight) = for_stratum(text);
    Ok((stratum, number(weight).filter(|weight| *weight > 0.0).ok_or("expected a number above 0")?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_cards_a_margin_a_step_or_all() {
        use SampleSize::*;
        let sizes = ["160", "5%", "±2.5", "every 9th", "All"].map(|text| sample_size(text).unwrap());
        assert_eq!(sizes, [Some(Hits(160)), Some(Margin(5.0)), Some(Margin(2.5)), Some(Every(9)), None]);
        assert!(["0", "2.5", "many", "every"].iter().all(|text| sample_size(text).is_err()));
    }
}
