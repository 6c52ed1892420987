//! Reads an outline back into the lists and objects that [`readable`](crate::text::readable) wrote.
//!
//! Text can look like an outline without being one. That does no harm, since `readable` turns
//! whatever is read here into the very same text again.

use serde_json::Value;

use crate::text::Object;

/// Anything deeper stays text, which bounds the work on each byte.
const MOST_DEPTH: usize = 12;

/// The list or object of which `text` is the outline. Its scalars are all strings.
pub fn parse(text: &str) -> Option<Value> {
    structure(text, MOST_DEPTH)
}

fn structure(text: &str, depth: usize) -> Option<Value> {
    let depth = depth.checked_sub(1)?;
    if text.starts_with("- ") { list(text, depth) } else { object(text, depth) }
}

fn nested(text: &str, depth: usize) -> Value {
    let text = text.replace("\n  ", "\n");
    structure(&text, depth).unwrap_or(Value::String(text))
}

/// Each line that is not indented, with the indented ones after it.
fn entries(text: &str) -> impl Iterator<Item = &str> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).filter(|&end| !text[end + 1..].starts_with("  "));
    let mut start = 0;
    ends.chain([text.len()]).map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

fn list(text: &str, depth: usize) -> Option<Value> {
    entries(text).map(|entry| Some(nested(entry.strip_prefix("- ")?, depth))).collect()
}

fn object(text: &str, depth: usize) -> Option<Value> {
    let mut members = Object::new();
    for entry in entries(text) {
        let (name, rest) = entry.split_once(':')?;
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-.$@".contains(c)) {
            return None;
        }
        if members.insert(name.to_owned(), member(rest, depth)?).is_some() {
            return None;
        }
    }
    Some(Value::Object(members))
}

/// The value that follows a name's colon.
fn member(rest: &str, depth: usize) -> Option<Value> {
    if let Some(block) = rest.strip_prefix("\n  ") {
        let value = nested(block, depth);
        return (!value.is_string() || block.contains('\n')).then_some(value);
    }
    match rest.strip_prefix(' ') {
        Some(line) if !line.is_empty() && !line.contains('\n') => Some(line.into()),
        _ => rest.is_empty().then(|| "".into()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;
    use crate::text::readable;

    #[test]
    fn an_outline_gives_its_structure_back() {
        let tools =
            json!([{ "name": "shell", "input": { "command": "ls\n\n  pwd", "why": "a: b" } }, "", "done"]);
        assert_eq!(parse(&readable(&tools)), Some(tools));
        assert_eq!(parse("Two words: no outline"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn whatever_is_read_as_an_outline_is_written_back_unchanged(text in "(- |a:|b: |c:\n  |\n|\n  |é| ){1,9}") {
            if let Some(value) = parse(&text) {
                prop_assert_eq!(readable(&value), text);
            }
        }
    }
}
