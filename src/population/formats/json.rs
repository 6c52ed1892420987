//! JSON as scripts really write it.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::skim::Skimmer;
use crate::population::fault::{DEEPEST_NESTING, SyntaxFault};
use crate::text::{Object, Place, Result};

/// One JSON document. Half a surrogate pair reads as U+FFFD, and `NaN` or `Infinity` as null.
pub fn parse_json(text: &str, place: &Place) -> Result<Value> {
    parse(text).map_err(|fault| fault.error.at(place.offset(text, fault.at)))
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, SyntaxFault> {
    serde_json::from_str(text).or_else(|_| {
        let mended = mend(text);
        serde_json::from_str(&mended).map_err(|error| fault(&mended, &error))
    })
}

/// One row.
pub fn parse_object(row: &str) -> Result<Object, SyntaxFault> {
    if !row.trim_ascii_start().starts_with('{') {
        return Err(not_a_row(0));
    }
    let fields: Object = parse(row)?;
    // serde_json's own limit on nesting is a little higher than ours.
    let mut skimmer = Skimmer::default();
    let shallow = skimmer.skim(row.as_bytes()) || skimmer.skim(line(&fields).as_bytes());
    if shallow { Ok(fields) } else { Err(too_deep(0)) }
}

pub fn not_a_row(at: usize) -> SyntaxFault {
    SyntaxFault::new(at, "expected a row here: a JSON object, such as {\"id\": 1}")
}

/// The text of a valid JSON string, given with its quotes.
pub fn string(quoted: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\\', quoted.as_bytes()).is_none() {
        return Cow::Borrowed(&quoted[1..quoted.len() - 1]);
    }
    Cow::Owned(parse(quoted).unwrap_or_default())
}

pub fn too_deep(at: usize) -> SyntaxFault {
    SyntaxFault::new(at, format!("lists and objects are nested more than {DEEPEST_NESTING} deep"))
}

fn fault(text: &str, error: &serde_json::Error) -> SyntaxFault {
    let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let at = (lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1)).min(text.len());
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    match cause {
        "recursion limit exceeded" => too_deep(at),
        _ if error.is_eof() => SyntaxFault::new(at, "the JSON stops before it is complete"),
        _ => SyntaxFault::new(at, format!("this is not valid JSON: {cause}")),
    }
}

/// Rewrites what JavaScript and Python emit but JSON forbids.
fn mend(text: &str) -> String {
    let mut mended = String::with_capacity(text.len());
    let mut rest = text;
    let mut in_string = false;
    while let Some(next) = rest.chars().next() {
        let word =
            ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| !in_string && rest.starts_with(word));
        let (taken, replacement) = match (next, word) {
            (_, Some(word)) => (word.len(), Some("null")),
            ('\\', _) if in_string => match (code_unit(rest), rest.get(6..).and_then(code_unit)) {
                (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, None),
                (Some(0xD800..=0xDFFF), _) => (6, Some("\\ufffd")),
                _ => (rest.ceil_char_boundary(2), None),
            },
            _ => (next.len_utf8(), None),
        };
        in_string ^= next == '"';
        mended.push_str(replacement.unwrap_or(&rest[..taken]));
        rest = &rest[taken..];
    }
    mended
}

/// The value of the `\uXXXX` that starts `text`.
fn code_unit(text: &str) -> Option<u16> {
    u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok()
}

/// A row as one line of JSON, with its line feed.
pub fn line(fields: &Object) -> String {
    serde_json::to_string(fields).expect("JSON values serialise") + "\n"
}
